"""The Compare window: pinned runs, the sweep, and what if."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QHBoxLayout, QStackedWidget, QTabBar, QWidget

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.registry import TRACE
from beamscope.engine.trace import Trace
from beamscope.engine.worker.messages import Failure, Task
from beamscope.engine.worker.requests import RecordSearch
from beamscope.gui.compare.pins import Pins, ask_where_to_save
from beamscope.gui.compare.runs_view import RunsView, shared_source
from beamscope.gui.compare.sweep_page import SweepPage
from beamscope.gui.compare.what_if_page import WhatIfPage
from beamscope.gui.export.dialog import ExportDialog
from beamscope.gui.session.session import Session
from beamscope.gui.widgets.actions import Action, ActionButton
from beamscope.gui.widgets.banner import Banner
from beamscope.gui.widgets.card import card
from beamscope.gui.widgets.choosing import file_to_open
from beamscope.gui.widgets.layouts import hbox, vbox
from beamscope.gui.widgets.side_window import SideWindow
from beamscope.gui.widgets.text import ElidedLabel
from beamscope.gui.widgets.theme import appearance

_Key = QKeySequence.StandardKey


class CompareWindow(SideWindow):
    """Closing it keeps the pins, and lets a sweep go on."""

    show_wanted = Signal(str, object)  # A run's name and its Trace, in Explore.

    def __init__(self, pins: Pins, pin: Action, session: Session, parent: QWidget) -> None:
        super().__init__(parent, "Compare", QSize(1300, 640))
        self._pins, self._session = pins, session
        self.problem, self.note = Banner(problem=True), ElidedLabel("muted")
        self.runs, self.source = RunsView(), ElidedLabel()
        self.show_run = Action(self, "Show in Explore", self._on_current(self._show_pin), picture="inspect")
        self.baseline = Action(self, "Make baseline", self._on_current(self._put_first), picture="start")
        self.remove = Action(self, "Remove", self._on_current(pins.remove), keys=_Key.Delete, picture="close")
        self.open = Action(self, "Open…", self._ask_to_open, keys=_Key.Open)
        self.save = Action(self, "Save…", self._ask_to_save, keys=_Key.Save)
        self.export = Action(self, "Export…", self._export, keys="Ctrl+Shift+E", picture="export")
        self.sweep = SweepPage(session, self.export)
        self.what_if = WhatIfPage(session, self.export)
        self.tabs, self._pages = QTabBar(drawBase=False, expanding=False), QStackedWidget()
        self._lay_out(pin)
        self.show_run.setShortcuts([QKeySequence(Qt.Key.Key_Return), QKeySequence(Qt.Key.Key_Enter)])
        self.addAction(pin)

        self.runs.opened.connect(self.show_run.trigger)
        self.sweep.complained.connect(self.problem.say)
        self.sweep.pin_wanted.connect(self._pin_search)
        self.what_if.complained.connect(self.problem.say)
        self.what_if.pin_wanted.connect(self._pin_runs)
        self.what_if.show_wanted.connect(lambda trace: self.show_wanted.emit("This run", trace))
        self.tabs.currentChanged.connect(self._turn_to)
        pins.changed.connect(self._clear_messages)
        session.changed.connect(self.sweep.refresh_controls)
        for signal in (pins.changed, appearance().changed):
            signal.connect(self._refresh)
        self._refresh()

    @cached_property
    def dialog(self) -> ExportDialog:
        return ExportDialog(self, self.problem.say)

    def show_page(self, page: QWidget | None) -> None:
        """None is the page of pinned runs."""
        self.tabs.setCurrentIndex(self._pages.indexOf(page) if page else 0)
        self.bring_up()
        self.what_if.follow()
        self._focus_page()

    def open_file(self, path: Path) -> None:
        self._attempt(lambda: self._pins.load(path, self), f"The runs of {path.name} are pinned.")

    def save_file(self, path: Path) -> None:
        self._attempt(lambda: self._pins.save(path, self), f"Saved {path}")

    def _lay_out(self, pin: Action) -> None:
        bar = QHBoxLayout()
        for action in (pin, self.show_run, self.baseline, self.remove):
            bar.addWidget(ActionButton(action, labelled=True))
        bar.addStretch()
        for action in (self.open, self.save, self.export):
            action.setIconText(action.text())  # Qt would drop the "…".
            bar.addWidget(ActionButton(action, labelled=True))
        pinned = QWidget()
        vbox(bar, self.source, (card(self.runs), 1), on=pinned, margins=0)
        self.source.setContentsMargins(6, 0, 0, 0)
        for title, widget in (("&Pinned runs", pinned), ("&Sweep", self.sweep), ("&What if", self.what_if)):
            self.tabs.addTab(title)
            self._pages.addWidget(widget)
        self.tabs.setAccessibleName("What is compared")
        top = hbox(self.tabs, (self.note, 1))
        self.column.addLayout(top)
        self.column.addWidget(self.problem)
        self.column.addWidget(self._pages, 1)

    def _refresh(self) -> None:
        runs = self._pins.runs
        self.runs.show_runs(runs)
        self.source.setText(shared_source(runs))
        self.source.setVisible(bool(self.source.text()))
        if runs and self.runs.current is None:
            self.runs.choose(0)
        for action in (self.show_run, self.baseline, self.remove, self.save):
            action.setEnabled(bool(runs))
        self.sweep.refresh()
        self.what_if.grid.rearrange()

    def _turn_to(self, page: int) -> None:
        by_arrow_key = self.tabs.hasFocus()
        self._pages.setCurrentIndex(page)
        self._clear_messages()
        self.what_if.follow()
        if not by_arrow_key:
            self._focus_page()

    def _focus_page(self) -> None:
        (self.runs, self.sweep.values, self.what_if.grid)[self.tabs.currentIndex()].setFocus()

    def _on_current(self, act: Callable[[int], object]) -> Callable[[], object]:
        return lambda: self.runs.current is not None and act(self.runs.current)

    def _show_pin(self, index: int) -> None:
        self.show_wanted.emit(f"Pinned run {index + 1}", self._pins.runs[index])

    def _pin_runs(self, runs: list[Trace]) -> None:
        self._attempt(lambda: self._pins.add(*runs), "Both runs are pinned.")

    def _put_first(self, index: int) -> None:
        self._pins.put_first(index)
        self.runs.choose(0)

    def _pin_search(self, task: Task) -> None:
        """A sweep keeps only results, so the search is run again and recorded."""

        def answered(trace: Trace) -> None:
            if self._attempt(lambda: self._pins.add(trace), ""):
                self.note.setText(f"Pinned as run {(self._pins.find(trace) or 0) + 1}.")

        def failed(failure: Failure) -> None:
            self.note.setText("")
            self.problem.say(failure.message)

        self.note.setText("Recording that search…")
        self._session.ask(RecordSearch(task, "full"), answered, failed, urgent=True)

    def _clear_messages(self) -> None:
        self.problem.say("")
        self.note.setText("")

    def _attempt(self, act: Callable[[], object], done: str) -> bool:
        self._clear_messages()
        try:
            act()
        except BeamscopeError as error:
            self.problem.say(str(error))
            return False
        self.note.setText(done)
        return True

    def _export(self) -> None:
        if (
            self.what_if.isVisible() and not self.what_if.what_if.is_complete
        ):  # The grid is ahead of the runs.
            self.note.setText("There is nothing to export until both translations are there.")
            return
        if self.runs.isVisible():
            path = self.dialog.offer(self.runs.caption, self.runs)
        elif self.what_if.isVisible():
            path = self.dialog.offer(self.what_if.caption, self.what_if.grid, self.what_if.runs)
        else:
            path = self.dialog.offer(self.sweep.caption, self.sweep.plot, self.sweep.table)
        self.note.setText(f"Exported {path}" if path else "")

    def _ask_to_open(self) -> None:
        if path := file_to_open(self, "Pin a file's runs", TRACE.filter):
            self.open_file(path)

    def _ask_to_save(self) -> None:
        if path := ask_where_to_save(self):
            self.save_file(path)
