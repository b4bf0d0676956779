"""The Head panel: which attention, which head and which query the board works through."""

from typing import get_args

from PySide6.QtWidgets import QComboBox

from beamscope.engine.alignment.attention import Kind, model_lacks
from beamscope.engine.alignment.telling import attended_token, head_counts, telling_head
from beamscope.engine.analysis.units import Branch
from beamscope.engine.findings import AttentionHead, HeadKind, HeadQuestion
from beamscope.engine.trace import Trace
from beamscope.gui.inspection.head_board import HeadBoard
from beamscope.gui.inspection.inside import finished_branch, token_label
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.inspection.panel import DockSpec, Panel
from beamscope.gui.widgets.naming import described

_KINDS: tuple[HeadKind, ...] = get_args(HeadKind)


class HeadPanel(HeadBoard, Panel):
    DOCK = DockSpec("head", "Head", row=1, column=1, width=0.79, tab=5)

    def __init__(self, inspection: Inspection) -> None:
        super().__init__(inspection)
        self.kind, self.source, self.layer, self.head = (
            described(QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents), name)
            for name in ("Which attention", "The source token that asks", "Layer", "Head")
        )
        self.controls = [self.source, self.kind, self.layer, self.head]
        self.kind.addItems([kind.capitalize() for kind in _KINDS])
        self.source.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.source.setMinimumContentsLength(8)
        self.source.hide()
        # The encoder's query, if the user chose one. It holds for as long as the same token is on show.
        self._asking: int | None = None
        self._asked_at: tuple[Trace | None, int | None] = None, None
        self.kind.activated.connect(self.refresh)
        self.source.activated.connect(self._choose_source)
        self.layer.activated.connect(self._choose_head)
        self.head.activated.connect(self._choose_head)

    @property
    def shown_as(self) -> tuple[HeadKind, int | None]:
        """The kind of attention, and the source token that the user chose as the encoder's query."""
        trace, focus = self._place
        is_current = self._asked_at[0] is trace and self._asked_at[1] == focus
        kind = "decoder" if trace and trace.started.decoder_only else _KINDS[self.kind.currentIndex()]
        return kind, self._asking if is_current else None

    def show_as(self, kind: HeadKind, source_token: int | None = None) -> None:
        self.kind.setCurrentIndex(_KINDS.index(kind))
        self._asking, self._asked_at = source_token, self._place

    @property
    def _place(self) -> tuple[Trace | None, int | None]:
        focus = self._inspection.focus
        return self._inspection.trace, focus.id if focus else None

    def refresh(self) -> None:
        inspection, (kind, asking) = self._inspection, self.shown_as
        is_ready = self.is_ready("One attention head is worked through here, with the model's own numbers.")
        branch = finished_branch(inspection) if is_ready else None
        if branch and model_lacks(branch.trace, Kind.SOURCE) and model_lacks(branch.trace, Kind.DECODER):
            self.message, branch = "This model has no attention, so it has no head to work through.", None
            inspection.questions.withdraw(self)
        self.kind.setVisible(bool(branch and not branch.trace.started.decoder_only))
        self.source.setVisible(bool(branch) and kind == "encoder")
        for box in (self.layer, self.head):
            box.setVisible(bool(branch))
        if branch is None or inspection.focus is None:
            self.display(None, 0)
            return
        query = inspection.focus.depth - 1
        if kind == "encoder":
            length = len(branch.trace.started.source_tokens)
            query = attended_token(branch, query) if asking is None or asking >= length else asking
            self._list_source(branch, query)
        layer, head = telling_head(branch, kind, inspection.layer, inspection.head)
        layers, heads = head_counts(branch, kind)
        _fill(self.layer, [f"Layer {index + 1}" for index in range(layers)], layer)
        _fill(self.head, [f"Head {index + 1}" for index in range(heads)], head)
        tokens = tuple(node.piece.id for node in branch.nodes)
        self.display(self.ask(HeadQuestion(tokens, kind, layer, head), AttentionHead), query)

    def key_clicked(self, key: int) -> None:
        if self.shown_as[0] == "encoder":
            self._choose_source(key)

    def stepped(self, across: int, down: int) -> bool:
        wanted, branch = self.query + across, self._inspection.branch
        if not across or self.found is None or branch is None:
            return False
        if self.shown_as[0] == "encoder":
            self._choose_source(min(max(wanted, 0), len(self.found.query_tokens) - 1))
        elif 0 <= wanted < len(branch.nodes):
            self._inspection.choose_token(branch.nodes[wanted].id)
        return True

    def _list_source(self, branch: Branch, query: int) -> None:
        pieces, subwords = [t.piece for t in branch.trace.started.source_tokens], self._inspection.subwords
        _fill(self.source, [token_label(p, pieces[:i], subwords) for i, p in enumerate(pieces)], query)

    def _choose_source(self, token: int) -> None:
        self.show_as("encoder", token)
        self.refresh()

    def _choose_head(self) -> None:
        self._inspection.choose_head(self.layer.currentIndex(), self.head.currentIndex())


def _fill(box: QComboBox, items: list[str], current: int) -> None:
    if [box.itemText(index) for index in range(box.count())] != items:
        box.clear()
        box.addItems(items)
    box.setCurrentIndex(current)
