"""What if? A grid of the model's heads, above the translations with and without the chosen ones."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSplitter, QWidget

from beamscope.engine.ablation import describe, named_heads, shortest_names
from beamscope.engine.alignment.attention import head_shapes
from beamscope.engine.analysis.settings import signature_line
from beamscope.engine.trace import Trace
from beamscope.engine.worker.messages import Task
from beamscope.gui.compare.head_grid import HeadGrid
from beamscope.gui.compare.runs_view import RunsView
from beamscope.gui.compare.what_if import WhatIf, with_heads_off
from beamscope.gui.export.figure import Caption, quoted
from beamscope.gui.session.session import Session
from beamscope.gui.widgets.actions import Action, ActionButton
from beamscope.gui.widgets.card import card
from beamscope.gui.widgets.layouts import hbox, vbox
from beamscope.gui.widgets.text import ElidedLabel, plain_label

_INVITATION = "Click a head, a layer's name or a grid's title to switch it off."


def what_if_caption(runs: list[Trace]) -> Caption:
    title = "What if these heads were off?"
    if not runs:
        return Caption(title)
    lines = [quoted("Source", runs[0].source)]
    if names := runs[-1].signature.decoding.heads_off:
        lines.append(f"Heads off: {describe(names)}")
    return Caption(title, lines, f"In every run: {signature_line(*runs)}")


class WhatIfPage(QWidget):
    """While it is visible, it follows the sentence that Explore inspects."""

    complained = Signal(str)
    pin_wanted = Signal(object)  # A list of Traces.
    lesson_wanted = Signal(object)  # The same.
    show_wanted = Signal(object)  # A Trace, in Explore.

    def __init__(self, session: Session, export: Action) -> None:
        super().__init__()
        self._session = session
        self._task: Task | None = None  # With every head on.
        self.what_if = WhatIf(session, self)
        self.grid, self.runs = HeadGrid(), RunsView()
        self.runs.setAccessibleName("The translation with every head, and with heads off")
        self.source, self.status = plain_label(wrap=True), ElidedLabel("muted")
        self.all_on = Action(self, "All heads on", lambda: self.switch_off(()), picture="return")
        self.pin = Action(self, "Pin both", lambda: self.pin_wanted.emit(self.what_if.runs), picture="pin")
        self.add_to_lesson = Action(
            self, "Add to my lesson", lambda: self.lesson_wanted.emit(self.what_if.runs)
        )
        self.show_run = Action(self, "Show in Explore", self._show, picture="inspect")
        self._both = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=6)
        self._lay_out(export)

        self.grid.toggled.connect(self._translate)
        self.runs.opened.connect(self.show_run.trigger)
        self.what_if.changed.connect(self.refresh)
        session.changed.connect(self.follow)

    def follow(self) -> None:
        """Take up the inspected sentence. The same heads stay off for as long as the model is the same."""
        trace, task = self._session.trace, self._session.task
        if not self.isVisible():
            return
        if not (trace and task and trace.finished and trace.steps):
            if self._task is None:
                self.grid.display({}, frozenset(), "Translate a sentence in the main window first.")
                self.refresh()
            return
        if (intact := with_heads_off(task, ())) == self._task:
            return
        shapes = head_shapes(trace)
        is_same_model = (
            self._task and self._task.model.name == intact.model.name and shapes == self.grid.shapes
        )
        off = self.grid.off if is_same_model else frozenset()
        self._task = intact
        self.grid.display(shapes, off, "" if shapes else "This model has no attention heads to switch off.")
        self._fit_grid()
        self._translate()

    def switch_off(self, names: tuple[str, ...]) -> None:
        """These heads, and no others."""
        grid = self.grid
        grid.display(grid.shapes, named_heads(names, grid.shapes), grid.message)
        self._translate()

    def caption(self) -> Caption:
        return what_if_caption(self.what_if.runs)

    def refresh(self) -> None:
        what_if, runs = self.what_if, self.what_if.runs
        self.runs.show_runs(runs, "The translations appear here.")
        if runs:
            self.runs.choose(len(runs) - 1)
        self.source.setText(quoted("Source", self._task.text) if self._task else "")
        self.status.setText("Translating…" if what_if.is_running else _INVITATION if self.grid.shapes else "")
        self.all_on.setEnabled(bool(self.grid.off))
        for action in (self.pin, self.add_to_lesson):
            action.setEnabled(len(runs) == 2)
        self.show_run.setEnabled(bool(runs))
        self.complained.emit(what_if.problem)

    def _translate(self) -> None:
        if self._task:
            self.what_if.start(self._task, shortest_names(self.grid.off, self.grid.shapes))

    def _show(self) -> None:
        if self.runs.current is not None:
            self.show_wanted.emit(self.what_if.runs[self.runs.current])

    def _fit_grid(self) -> None:
        """The grid gets the height that it needs, up to half of the page."""
        whole = sum(self._both.sizes())
        wanted = min(round(self.grid.needed_height + self.grid.em * 0.6), whole // 2)
        self._both.setSizes([wanted, whole - wanted])

    def _lay_out(self, export: Action) -> None:
        buttons = (
            ActionButton(each, labelled=True)
            for each in (self.all_on, self.show_run, self.pin, self.add_to_lesson, export)
        )
        for label in (self.source, self.status):
            label.setContentsMargins(6, 0, 0, 0)
        below = QWidget()
        vbox(self.source, (card(self.runs), 1), on=below, margins=0)
        self._both.addWidget(card(self.grid))
        self._both.addWidget(below)
        self._both.setStretchFactor(1, 1)
        vbox(hbox((self.status, 1), *buttons), (self._both, 1), on=self, margins=0)
