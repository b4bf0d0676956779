"""The Evaluate workspace: its pages, its project and its commands."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QPushButton, QStackedWidget, QTabBar, QWidget

from beamscope.engine import languages
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.evaluation.gender.kept import Probe, keep_probe
from beamscope.engine.evaluation.project import Project
from beamscope.engine.evaluation.records import Run
from beamscope.engine.evaluation.sheet import Sheet
from beamscope.engine.worker.messages import Task
from beamscope.gui.context import Context
from beamscope.gui.evaluate.files import TestSetFiles
from beamscope.gui.evaluate.labels.summary_page import LabelsPage
from beamscope.gui.evaluate.probe.page import ProbePage
from beamscope.gui.evaluate.run_bar import RunBar
from beamscope.gui.evaluate.runner import Runner
from beamscope.gui.evaluate.scores.page import MetricsPage
from beamscope.gui.evaluate.segments_page import SegmentsPage
from beamscope.gui.evaluate.systems import Systems
from beamscope.gui.metrics.feature import SentenceMetrics
from beamscope.gui.tasks.files import wait_for
from beamscope.gui.widgets.actions import Action, add_items, menu_button
from beamscope.gui.widgets.asking import confirmed
from beamscope.gui.widgets.banner import Banner
from beamscope.gui.widgets.layouts import hbox, vbox
from beamscope.gui.widgets.naming import styled
from beamscope.gui.widgets.text import ElidedLabel
from beamscope.gui.widgets.welcome import Welcome

_REFRESH_MS = 1000
_ORDERS = {  # By the table's names for its columns.
    "segment": "Segment &number", "score": "&Score, worst first", "difference": "Loss against the &baseline",
    "risk": "&Risk", "length": "&Length", "verdict": "&Verdict", "flags": "&Flags",
    "label": "Labelled &errors", "system": "S&ystem", "source": "Source &text", "output": "&Output text",
}  # fmt: skip
_WELCOME = (
    "Open sources, references and outputs as text files, CSV, TSV or JSON Lines, or drop them here.\n"
    "Run models over them, find what goes wrong, label it, and leave with tables."
)


class Evaluate(QWidget):
    opened = Signal(object)  # A project's path.

    def __init__(self, context: Context, menu: QMenu, sentence_metrics: SentenceMetrics) -> None:
        super().__init__()
        self._context, self._sentence_metrics, session = context, sentence_metrics, context.session
        self.sheet: Sheet | None = None
        self.runner, self.alert = Runner(self), Banner(problem=True)
        self.files = TestSetFiles(
            self, lambda: self.sheet, lambda: (session.setup.source, session.setup.target)
        )
        self.metrics, self.labels = MetricsPage(context.library), LabelsPage()
        self.segments = SegmentsPage(lambda: self.metrics.scoring.choices)
        self.systems = Systems(self, context, self.runner, self.segments)
        self.bar = RunBar(self.runner, self.segments.footer)
        self.probe = ProbePage(context.library, lambda: session.setup)
        self.welcome = Welcome(
            "Evaluate a test set", _WELCOME, [self.files.new, context.open_action], context.open_file
        )
        self._refreshing = QTimer(self, singleShot=True, interval=_REFRESH_MS)
        self._make_actions(menu)
        self._lay_out()

        self._refreshing.timeout.connect(self._refresh)
        for signal in (self.runner.saved, self.metrics.scored):
            signal.connect(lambda: self._refreshing.isActive() or self._refreshing.start())
        for complaint in (
            self.files.complained,
            self.systems.complained,
            self.segments.detail.complained,
            self.segments.plots.complained,
        ):
            complaint.connect(self.alert.say)
        self.files.created.connect(self.open)
        self.files.changed.connect(self._show_sheet)
        self.files.changed.connect(self.runner.rejudge)
        for announcement in (self.files.announced, self.segments.plots.announced):
            announcement.connect(self._announce)
        for move in (self.tabs.currentChanged, self.segments.filters.changed, self.segments.table.pressed):
            move.connect(self.bar.refresh)
        self.segments.table.moved.connect(self.systems.refresh)
        self.systems.changed.connect(self._show_sheet)
        self.runner.failed.connect(self._say_run_failed)
        self.runner.started.connect(lambda: self.alert.say(""))
        self.metrics.scoring.failed.connect(self._say_unscored)
        self.probe.prober.finished.connect(self._keep)
        self.labels.selected.connect(self._select)
        self.segments.table.doubleClicked.connect(self.explore.trigger)
        self.segments.detail.explore_wanted.connect(self.explore.trigger)
        self.segments.detail.evidence_wanted.connect(self._explain_word)
        self.segments.detail.metrics_wanted.connect(self._explain_metrics)
        self.probe.open_in_explore.connect(lambda task: context.show_in_explore(task, ""))
        self._show_sheet()

    def may_close(self) -> bool:
        """Whether every label is saved, or may be given up."""
        question = "A label could not be saved to the project. Close it all the same?"
        return self.segments.detail.flush() or confirmed(self, question, "Discard the label")

    def open(self, path: Path) -> None:
        if not self.may_close():
            return
        self.runner.stop()  # It might add to the very project that is being read.
        try:
            sheet = wait_for(self, f"Opening {path.name}…", lambda: Sheet(Project(path)))
        except BeamscopeError as error:
            self.alert.say(str(error))
            return
        self._set_sheet(sheet)
        self.tabs.setCurrentIndex(0)
        self.segments.table.setFocus()
        self.opened.emit(path)

    def take(self, paths: Sequence[Path]) -> None:
        """Files that were dropped on it."""
        self.files.start_with(list(paths))

    def shut_down(self) -> None:
        self._set_sheet(None)
        self.runner.link.shut_down()
        for page in (self.metrics, self.probe):
            page.shut_down()

    def _make_actions(self, menu: QMenu) -> None:
        files, systems = self.files, self.systems
        self.explore = Action(self, "Open in &Explore", self._open_in_explore, keys="Ctrl+Return")
        find = Action(self, "&Find", self._find, keys="Ctrl+F")
        add_items(menu, files.new, files.add, files.import_labels, None, systems.run, self.bar.resume, None)
        own = systems.check, systems.rename, systems.remove
        add_items(menu, *own, None, find)
        table, orders = self.segments.table, menu.addMenu("&Sort by")
        orders.addActions(
            [Action(self, text, partial(table.sort_by, name)) for name, text in _ORDERS.items()]
        )
        add_items(menu, self.explore, None)
        self._export_menu = menu.addMenu("E&xport")
        self._export_menu.addActions(files.exports)
        table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        table.addActions([self.explore, *own])
        self._needs_project: list[QAction] = [files.add, files.import_labels, systems.run, find, self.explore]
        self._needs_project += [orders.menuAction(), self._export_menu.menuAction()]

    def _lay_out(self) -> None:
        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.tabs.setAccessibleName("Page")
        self._pages = QStackedWidget()
        for title, page in (
            ("Segments", self.segments),
            ("Metrics", self.metrics),
            ("Labels", self.labels),
            ("Gender bias", self.probe),
        ):
            self.tabs.addTab(title)
            self._pages.addWidget(page)
        self._pages.addWidget(self.welcome)
        self.tabs.currentChanged.connect(self._show_page)
        self.metrics.baseline.activated.connect(lambda: self.segments.refresh())
        self.title = ElidedLabel("muted")
        run, add = styled(QPushButton("Run a model…"), "primary"), QPushButton("Add outputs or references…")
        run.clicked.connect(self.systems.run.trigger)
        add.clicked.connect(self.files.add.trigger)
        self._adding, self._export_button = (run, add), menu_button("Export", self._export_menu)
        top = hbox(self.tabs, (self.title, 1), run, add, self._export_button, spacing=8)
        top.addStrut(run.sizeHint().height())
        vbox(top, self.alert, (self._pages, 1), self.bar, on=self, margins=(8, 2, 8, 3), spacing=5)

    def _set_sheet(self, sheet: Sheet | None) -> None:
        self.runner.stop()
        self.alert.say("")
        earlier, self.sheet = self.sheet, sheet
        self.runner.sheet = sheet
        self._show_sheet()
        if earlier:
            earlier.project.close()

    def _show_sheet(self) -> None:
        sheet = self.sheet
        for page in (self.metrics, self.segments, self.labels):
            page.set_sheet(sheet)
        self.probe.controls.offer([each.system for each in sheet.systems.values()] if sheet else [])
        for control in self._needs_project:
            control.setEnabled(sheet is not None)
        self.title.setText(_describe(sheet) if sheet else "")
        self._show_page()
        self.bar.refresh()
        self.systems.refresh()

    def _show_page(self) -> None:
        page = self._pages.widget(self.tabs.currentIndex())
        self._pages.setCurrentWidget(page if page and (self.sheet or page is self.probe) else self.welcome)
        self.segments.footer.setVisible(self._pages.currentWidget() is self.segments)
        self._export_button.setVisible(self.sheet is not None)
        for button in self._adding:
            button.setVisible(self.sheet is not None and page is not self.probe)  # That has its own Run.
        if page is self.labels:
            self.labels.refresh()

    def _refresh(self) -> None:
        self.segments.refresh()
        self.metrics.refresh()

    def _announce(self, message: str) -> None:
        """What has now succeeded is no longer a problem, unless that was the run's."""
        if not self.alert.buttons:
            self.alert.say("")
        self.bar.status.setText(message)

    def _say_run_failed(self, cause: str) -> None:
        self.alert.say(cause, self.runner.link.remedies(self.runner.start))

    def _say_unscored(self, cause: str) -> None:
        if self._pages.currentWidget() is not self.metrics:
            self.alert.say(cause, {self.metrics.scoring.retry_label: self._score_again})

    def _score_again(self) -> None:
        self.alert.say("")
        self.metrics.scoring.try_again()

    def _keep(self, probe: Probe) -> None:
        try:
            if self.sheet:
                keep_probe(self.sheet.project, probe)
                self.bar.status.setText(f"The probe’s figures for {probe.system} are kept for the report.")
        except BeamscopeError as error:
            self.alert.say(str(error))

    def _select(self, description: str, within: Mapping[int, Collection[int]]) -> None:
        self.tabs.setCurrentIndex(0)
        self.segments.select(description, within)

    def _find(self) -> None:
        self.tabs.setCurrentIndex(0)
        self.segments.filters.search.setFocus()

    def _open_in_explore(self) -> None:
        if self.sheet and (current := self.segments.table.current):
            self._context.show_in_explore(self._task_of(self.sheet, *current), self.sheet.rival(*current))

    def _explain_word(self) -> None:
        detail = self.segments.detail
        if (marked := detail.editor.marked_word()) is None:
            detail.advise_selecting()
        elif self.sheet and (current := self.segments.table.current):
            self._context.explain_word(self._task_of(self.sheet, *current), detail.texts.output.text, *marked)

    def _task_of(self, sheet: Sheet, system: int, segment: int) -> Task:
        """The search that gave an output. For one from a file, Explore's own model stands in."""
        setup = self._context.session.setup
        run = sheet.systems[system].run or Run(setup.model, setup.decoding, setup.device, setup.precision)
        return self.runner.task_of(run, sheet.sources[segment])

    def _explain_metrics(self) -> None:
        if (sheet := self.sheet) and (current := self.segments.table.current):
            output, segment = sheet.systems[current[0]].texts[current[1]] or "", current[1]
            pair = sheet.source_language, sheet.target_language
            self._sentence_metrics.open_with(
                sheet.sources[segment], output, sheet.references_of(segment), *pair
            )


def _describe(sheet: Sheet) -> str:
    pair = f"{languages.name(sheet.source_language)} to {languages.name(sheet.target_language)}"
    return f"{sheet.project.path.stem} · {pair} · {len(sheet.sources):,} segments"
