"""The alignment panel: word links or raw attention, which head, and how it is drawn."""

from typing import get_args

from PySide6.QtWidgets import QComboBox, QStackedWidget

from beamscope.engine.ablation import name_of, named_heads
from beamscope.engine.alignment.attention import (
    Kind,
    ablation_kind,
    all_heads,
    attention_shape,
    head_shapes,
    model_lacks,
)
from beamscope.engine.analysis.units import Branch
from beamscope.engine.lessonfile import Drawing
from beamscope.gui.inspection.attention_canvas import AttentionCanvas
from beamscope.gui.inspection.attention_heatmap import AttentionHeatmap
from beamscope.gui.inspection.attention_links import AttentionLinks
from beamscope.gui.inspection.attention_overview import AttentionOverview
from beamscope.gui.inspection.empty import why_empty, why_no_links
from beamscope.gui.inspection.evidence_matrix import EvidenceMatrix
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.inspection.panel import DockSpec, Panel
from beamscope.gui.widgets.actions import Action, ActionButton
from beamscope.gui.widgets.naming import described
from beamscope.gui.widgets.vector_view import VectorView

_KINDS = {Kind.SOURCE: "Cross", Kind.ENCODER: "Encoder", Kind.DECODER: "Decoder"}
_DRAWINGS: tuple[Drawing, ...] = get_args(Drawing)  # In the order of the canvases.
_CAPTIONS = {
    Kind.SOURCE: "Raw cross-attention",
    Kind.ENCODER: "Raw encoder self-attention",
    Kind.DECODER: "Raw masked decoder self-attention",
}
_ONTO_SOURCE = "Raw self-attention onto the source span (no cross-attention in this model)"
_HOW_LINES_READ = ". Lower words attend to upper ones; lines to grey tokens are left out"
_LACKING = {
    Kind.SOURCE: "This model has no attention to the source.",
    Kind.ENCODER: "This model's encoder has no self-attention.",
    Kind.DECODER: "This model's decoder has no self-attention.",
}
_NOT_RECORDED = {
    Kind.ENCODER: "Encoder self-attention is recorded for sources of up to 256 tokens.",
    None: "Attention is recorded up to 1 GB a sentence, which this search passed. Step back to see it.",
}


class AttentionPanel(QStackedWidget, Panel):
    DOCK = DockSpec("attention", "Alignment", row=1, column=1, width=0.79)

    def __init__(self, inspection: Inspection) -> None:
        super().__init__()
        self._inspection = inspection
        self.links = AttentionLinks(inspection)
        self.heatmap = AttentionHeatmap(inspection)
        self.overview = AttentionOverview(inspection)
        self.evidence = EvidenceMatrix(inspection)
        self.drawing, self.kind, self.layer, self.head = (
            described(QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents), name)
            for name in ("How it is drawn", "Which attention", "Layer", "Head")
        )
        self.raw = Action(
            self,
            "Raw &attention",
            lambda: inspection.set_raw(self.raw.isChecked()),
            keys="Ctrl+L",
            checked=False,
        )
        self._switch = ActionButton(self.raw)
        self.what_if = ActionButton(Action(self, "What if…", self._ask_what_if))
        self.what_if.defaultAction().setIconText("What if…")  # Qt would drop the "…".
        self.what_if.setToolTip("Switch off attention heads, and translate again")
        self.controls = [self.what_if, self.kind, self.layer, self.head, self.drawing, self._switch]
        canvases = self.links, self.heatmap, self.overview, self.evidence
        for name, canvas in zip(("Lines", "Heatmap", "All heads", "Evidence"), canvases, strict=True):
            self.drawing.addItem(name)
            self.addWidget(canvas)
            canvas.setAccessibleName(f"Alignment: {name.lower()}")
        self.vector = described(VectorView(), "Alignment: the one vector")
        self.addWidget(self.vector)
        self.kind.addItems(list(_KINDS.values()))
        self._fill(self.layer, "layer", 0, None)
        self._fill(self.head, "head", 0, None)
        self.drawing.currentIndexChanged.connect(self.refresh)
        self.kind.currentIndexChanged.connect(self.refresh)
        self.layer.activated.connect(self._choose_head)
        self.head.activated.connect(self._choose_head)
        self.overview.opened.connect(self._open_head)

    @property
    def shown_as(self) -> tuple[Kind, Drawing]:
        is_raw = self._inspection.raw or self.raw.isChecked()  # A model without word links is always raw.
        kind = list(_KINDS)[self.kind.currentIndex()] if is_raw else Kind.LINKS
        return kind, _DRAWINGS[self.drawing.currentIndex()]

    def show_as(self, kind: Kind, drawing: Drawing) -> None:
        is_raw = kind is not Kind.LINKS
        self._inspection.set_raw(is_raw)
        self.raw.setChecked(is_raw)
        self.kind.setCurrentIndex(list(_KINDS).index(kind) if is_raw else 0)
        self.drawing.setCurrentIndex(_DRAWINGS.index(drawing))

    def refresh(self) -> None:
        inspection, branch = self._inspection, self._inspection.branch
        self.setCurrentIndex(self.drawing.currentIndex())
        canvas = self.currentWidget()
        assert isinstance(canvas, AttentionCanvas)
        self.setFocusProxy(canvas)
        if branch and (shape := attention_shape(branch)):
            self._fill(self.layer, "layer", shape[0], inspection.layer)
            self._fill(self.head, "head", shape[1], inspection.head)
        excuse = why_no_links(inspection)
        is_raw = inspection.raw or bool(excuse)
        self.raw.setChecked(is_raw)
        is_attention = canvas is not self.evidence
        self.raw.setEnabled(is_attention and not excuse)
        self.kind.setVisible(is_raw and is_attention)
        for box in (self.layer, self.head):
            box.setVisible(is_raw and is_attention and canvas is not self.overview)
        self.what_if.setVisible(canvas is self.overview)
        message = why_empty(inspection, "Which words translate which appears here.")
        if not is_attention:
            self.evidence.refresh()
        elif message or branch is None:
            canvas.display(None, message)
        elif (vector := branch.trace.started.source_vector) is not None:
            self._show_vector(vector.tolist(), len(branch.trace.started.source_tokens))
        elif is_raw or canvas is self.overview:
            self._show_raw(canvas, branch, list(_KINDS)[self.kind.currentIndex() if is_raw else 0], excuse)
        elif (links := inspection.attention(Kind.LINKS)) and (heads := branch.trace.started.calibration):
            canvas.display(links, f"Word links, by probability, from {len(heads.heads)} calibrated heads")
        else:
            canvas.display(None, _NOT_RECORDED[None] if branch.text else "No word has been written yet.")

    def _show_vector(self, vector: list[float], tokens: int) -> None:
        self.vector.display(vector, tokens)
        self.setCurrentWidget(self.vector)
        self.setFocusProxy(self.vector)
        for control in (self.what_if, self.kind, self.layer, self.head):
            control.hide()

    def _show_raw(self, canvas: AttentionCanvas, branch: Branch, kind: Kind, excuse: str) -> None:
        inspection, decoder_only = self._inspection, branch.trace.started.decoder_only
        self.kind.setItemText(0, "Source" if decoder_only else _KINDS[Kind.SOURCE])
        if decoder_only and kind is Kind.ENCODER:
            canvas.display(None, "This model is decoder-only, so it has no encoder.")
            return
        if model_lacks(branch.trace, kind):
            canvas.display(None, _LACKING[kind])
            return
        caption = _ONTO_SOURCE if decoder_only and kind is Kind.SOURCE else _CAPTIONS[kind]
        if canvas is self.overview:
            attention = all_heads(branch, kind, inspection.subwords)
            which = (
                "every head" if excuse or kind is not Kind.SOURCE else "links use ● on time, ○ a step late"
            )
        else:
            attention, which = inspection.attention(kind), _which(inspection.layer, inspection.head)
            which += _note_of_heads_off(branch, kind, inspection.layer, inspection.head)
        if canvas is self.links:
            which += _HOW_LINES_READ
        canvas.display(
            attention,
            f"{caption}, {which}. {excuse}".strip(". ")
            if attention
            else _NOT_RECORDED.get(kind, _NOT_RECORDED[None]),
        )

    def _ask_what_if(self) -> None:
        """About the chosen head or layer, if there is one."""
        inspection = self._inspection
        if inspection.trace and inspection.layer is not None:
            indices = (index for index in (inspection.layer, inspection.head) if index is not None)
            inspection.what_if_wanted.emit(
                (name_of(ablation_kind(inspection.trace, self.shown_as[0]), *indices),)
            )
        else:
            inspection.what_if_wanted.emit(())

    def _open_head(self) -> None:
        if not self.raw.isChecked():
            self.kind.setCurrentIndex(0)
        self._inspection.set_raw(True)
        self.drawing.setCurrentIndex(1)

    def _fill(self, box: QComboBox, noun: str, count: int, current: int | None) -> None:
        if box.count() != count + 1:
            box.clear()
            box.addItems([f"All {noun}s", *(f"{noun.capitalize()} {number + 1}" for number in range(count))])
        box.setCurrentIndex(0 if current is None else current + 1)

    def _choose_head(self) -> None:
        layer, head = (
            box.currentIndex() - 1 if box.currentIndex() > 0 else None for box in (self.layer, self.head)
        )
        self._inspection.choose_head(layer, head)


def _note_of_heads_off(branch: Branch, kind: Kind, layer: int | None, head: int | None) -> str:
    """Empty unless the weights on show include those of a head that is switched off."""
    trace = branch.trace
    if not (names := trace.signature.decoding.heads_off):
        return ""
    off = (each for each in named_heads(names, head_shapes(trace)) if each.kind == ablation_kind(trace, kind))
    if not any(layer in (None, each.layer) and head in (None, each.number) for each in off):
        return ""
    return " (some are off, and have no effect)" if None in (layer, head) else " (off, so it has no effect)"


def _which(layer: int | None, head: int | None) -> str:
    if layer is None:
        return "mean of all layers and heads" if head is None else f"head {head + 1}, mean of all layers"
    return f"layer {layer + 1}, " + ("mean of its heads" if head is None else f"head {head + 1}")
