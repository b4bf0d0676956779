"""A run as it learns: its curves, and one probe sentence at one checkpoint."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QFrame, QLayout, QSlider, QWidget

from beamscope.engine.training.history import Checkpoint, Probe
from beamscope.engine.training.runs import Run
from beamscope.gui.export.dialog import ExportDialog
from beamscope.gui.export.figure import Caption, quoted
from beamscope.gui.lab.attention_view import AttentionView
from beamscope.gui.lab.curves import BleuCurves, LossCurves
from beamscope.gui.lab.forcing_view import ForcingView
from beamscope.gui.lab.wording import checkpoint_text, pairs_text, recipe_text
from beamscope.gui.widgets.actions import Action, ActionButton
from beamscope.gui.widgets.canvas import Canvas
from beamscope.gui.widgets.card import card
from beamscope.gui.widgets.layouts import hbox, vbox
from beamscope.gui.widgets.naming import described, styled
from beamscope.gui.widgets.paragraph import WrappedLabel
from beamscope.gui.widgets.text import ElidedLabel, plain_label
from beamscope.gui.widgets.theme import appearance
from beamscope.gui.widgets.vector_view import VectorView


class WatchPage(QWidget):
    complained = Signal(str)  # Why an export failed; empty when another begins.
    exported = Signal(str)  # A message that names the file.

    def __init__(self, heading: QLayout) -> None:
        super().__init__()
        self.run: Run | None = None
        self.exports: dict[Canvas, Action] = {}
        self._runs: Sequence[Run] = ()
        self._shown: Probe | None = None
        self._cards: dict[Canvas, QFrame] = {}
        self.loss, self.bleu = LossCurves(), BleuCurves()
        self.attention, self.vector, self.forcing = AttentionView(), VectorView(), ForcingView()
        self.slider = described(
            QSlider(Qt.Orientation.Horizontal),
            "Checkpoint",
            "Go back through the checkpoints. At its right end, it follows the run",
        )
        self.slider.setPageStep(4)
        self.figures = ElidedLabel("muted")
        self.sentence = described(QComboBox(), "Probe sentence")
        self.sentence.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.reference, self.output = WrappedLabel("Reference"), WrappedLabel("Output")
        self._verdict = plain_label(style="muted")
        self._lay_out(heading)
        self.slider.valueChanged.connect(lambda: self._redraw())
        self.sentence.currentIndexChanged.connect(lambda: self._redraw())
        for curves in (self.loss, self.bleu):
            curves.step_chosen.connect(self._go_to_step)
        appearance().changed.connect(self._restyle)

    @property
    def checkpoint(self) -> Checkpoint:
        assert self.run is not None
        return self.run.history.checkpoints[self.slider.value()]

    @property
    def probe(self) -> Probe:
        return self.checkpoint.probes[self.sentence.currentIndex()]

    def display(self, run: Run, others: Sequence[Run]) -> None:
        """Show a run's history as it now is, with the curves of `others` beside its own."""
        is_following = run is not self.run or self.slider.value() == self.slider.maximum()
        with QSignalBlocker(self.slider), QSignalBlocker(self.sentence):
            self.slider.setMaximum(len(run.history.checkpoints) - 1)
            if is_following:
                self.slider.setValue(self.slider.maximum())
            if run is not self.run:
                self._list_sentences(run.history.checkpoints[0].probes)
        self.run, self._runs = run, [run, *others]
        self._redraw()

    def _list_sentences(self, probes: Sequence[Probe]) -> None:
        chosen = self.sentence.currentIndex() if self.run else len(probes) // 2
        is_multilingual = len({each.direction for each in probes}) > 1
        self.sentence.clear()
        for each in probes:
            pair = pairs_text((each.direction,))
            self.sentence.addItem(f"{pair}:  {each.source}" if is_multilingual else each.source)
        self.sentence.setCurrentIndex(min(chosen, len(probes) - 1))

    def _go_to_step(self, step: int) -> None:
        if self.run:
            self.slider.setValue([each.step for each in self.run.history.checkpoints].index(step))

    def _restyle(self) -> None:
        self._shown = None
        self._redraw()

    def _redraw(self) -> None:
        if self.run is None:
            return
        checkpoint, probe = self.checkpoint, self.probe
        for curves in (self.loss, self.bleu):
            curves.display(self._runs, checkpoint.step)
        self.figures.setText(checkpoint_text(checkpoint))
        if probe is self._shown:
            return
        self._shown = probe
        self.reference.setText(probe.reference)
        self.output.setText(probe.output or "(empty)")
        self._verdict.setText("Output ✓" if probe.output == probe.reference else "Output")
        self.attention.display(probe)
        self.vector.display(probe.vector, len(probe.source_tokens))
        for view, is_used in ((self.attention, not probe.vector), (self.vector, bool(probe.vector))):
            self._cards[view].setVisible(is_used)
            self.exports[view].setVisible(is_used)
        # One scale for all checkpoints, so that the bars are seen to shrink.
        index, checkpoints = self.sentence.currentIndex(), self.run.history.checkpoints
        self.forcing.display(probe, max(max(each.probes[index].cross_entropies) for each in checkpoints))

    def _lay_out(self, heading: QLayout) -> None:
        loss = self._card(self.loss, "Loss, in nats per token", self._curves_caption)
        bleu = self._card(self.bleu, "BLEU on held-out sentences", self._curves_caption)
        attention = self._card(self.attention, "Attention", self._probe_caption)
        vector = self._card(self.vector, "The one vector", self._probe_caption)
        forcing = self._card(self.forcing, "Teacher forcing", self._probe_caption)
        chooser = styled(QFrame(), "card")
        rows = QFormLayout(chooser)
        rows.setContentsMargins(10, 5, 10, 5)
        rows.setVerticalSpacing(3)
        rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        rows.addRow(plain_label("Checkpoint", "muted"), hbox((self.slider, 1), (self.figures, 1), spacing=12))
        rows.addRow(plain_label("Source", "muted"), self.sentence)
        rows.addRow(plain_label("Reference", "muted"), self.reference)
        rows.addRow(self._verdict, self.output)
        column = vbox(heading, on=self, margins=0, spacing=6)
        column.addLayout(hbox((loss, 1), (bleu, 1), spacing=6), 3)
        column.addWidget(chooser)
        column.addLayout(hbox((attention, 5), (vector, 5), (forcing, 6), spacing=6), 5)

    def _card(self, view: Canvas, title: str, caption: Callable[[str], Caption]) -> QFrame:
        export = partial(self._export, view, partial(caption, title))
        self.exports[view] = Action(self, f"Export “{title}”…", export, picture="export")
        self._cards[view] = card(view, title, ActionButton(self.exports[view]))
        return self._cards[view]

    def _curves_caption(self, title: str) -> Caption:
        return Caption(title, signature="\n".join(map(_signature, self._runs)))

    def _probe_caption(self, title: str) -> Caption:
        probe = self.probe
        texts = {"Source": probe.source, "Reference": probe.reference, "Output": probe.output}
        lines = [quoted(name, text) for name, text in texts.items()]
        return Caption(title, lines, f"{_signature(self._runs[0])}\n{checkpoint_text(self.checkpoint)}")

    @cached_property
    def dialog(self) -> ExportDialog:
        return ExportDialog(self, self.complained.emit)

    def _export(self, view: Canvas, caption: Callable[[], Caption]) -> None:
        if path := self.dialog.offer(caption, view):
            self.exported.emit(f"Exported {path}")


def _signature(run: Run) -> str:
    return f"{run.name}: {recipe_text(run.history.recipe)}"
