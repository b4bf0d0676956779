"""The Evaluate workspace: its pages, its project and its commands."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import (
    QHBoxLayout,
    QInputDialog,
    QMenu,
    QProgressBar,
    QPushButton,
    QStackedWidget,
    QTabBar,
    QVBoxLayout,
    QWidget,
)

from beamscope.engine import languages
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.evaluation.project import Project
from beamscope.engine.evaluation.records import Run
from beamscope.engine.evaluation.sheet import Outputs, Sheet
from beamscope.gui.evaluate.errors_page import ErrorsPage
from beamscope.gui.evaluate.files import Files
from beamscope.gui.evaluate.run_dialog import RunDialog
from beamscope.gui.evaluate.runner import Runner
from beamscope.gui.evaluate.segments_page import SegmentsPage
from beamscope.gui.metrics.page import MetricsPage
from beamscope.gui.probe.page import ProbePage
from beamscope.gui.widgets.actions import Action, add_items, menu_button
from beamscope.gui.widgets.asking import confirmed
from beamscope.gui.widgets.banner import Banner
from beamscope.gui.widgets.naming import described, styled
from beamscope.gui.widgets.text import ElidedLabel
from beamscope.gui.widgets.welcome import Welcome

if TYPE_CHECKING:
    from beamscope.gui.window import Window

_REFRESH_MS = 1000
_WELCOME = (
    "Open sources, references and outputs as text files, CSV, TSV or JSON Lines, or drop them here.\n"
    "Run models over them, find what goes wrong, label it, and leave with tables."
)


class Evaluate(QWidget):
    opened = Signal(object)  # A project's path.

    def __init__(self, window: "Window", menu: QMenu) -> None:
        super().__init__()
        self._window, session = window, window.explore.session
        self.sheet: Sheet | None = None
        self.runner, self.alert = Runner(self), Banner(problem=True)
        self.files = Files(self, lambda: self.sheet, lambda: (session.setup.source, session.setup.target))
        self.segments, self.errors = SegmentsPage(), ErrorsPage()
        self.metrics, self.probe = (
            MetricsPage(window.library),
            ProbePage(window.library, lambda: session.setup),
        )
        self.welcome = Welcome(
            "Evaluate a test set", _WELCOME, [self.files.new, window.open], window.open_file
        )
        self._refreshing = QTimer(self, singleShot=True, interval=_REFRESH_MS)
        self._make_actions(menu)
        self._lay_out()

        self._refreshing.timeout.connect(self._refresh)
        for signal in (self.runner.saved, self.metrics.scored):
            signal.connect(lambda: self._refreshing.isActive() or self._refreshing.start())
        self.runner.changed.connect(self._show_progress)
        self.runner.saved.connect(self._show_progress)
        for complaint in (
            self.runner.failed,
            self.files.complained,
            self.segments.detail.complained,
            self.segments.plots.complained,
        ):
            complaint.connect(self.alert.say)
        self.files.created.connect(self.open)
        self.files.changed.connect(self._show_sheet)
        self.files.announced.connect(self.status.setText)
        self.errors.selected.connect(self._select)
        self.segments.table.doubleClicked.connect(self.explore.trigger)
        self.segments.detail.explore_wanted.connect(self.explore.trigger)
        self.segments.detail.metrics_wanted.connect(self._explain_metrics)
        self.probe.open_in_explore.connect(window.show_in_explore)
        self._show_sheet()

    def may_close(self) -> bool:
        """Whether every label is saved, or may be given up."""
        question = "A label could not be saved to the project. Close it all the same?"
        return self.segments.detail.flush() or confirmed(self, question, "Discard the label")

    def open(self, path: Path) -> None:
        if not self.may_close():
            return
        try:
            sheet = Sheet(Project(path))
        except BeamscopeError as error:
            self.alert.say(str(error))
            return
        self.alert.say("")
        self._set_sheet(sheet)
        self.tabs.setCurrentIndex(0)
        self.segments.setFocus()
        self.opened.emit(path)

    def take(self, paths: Sequence[Path]) -> None:
        """Files that were dropped on it."""
        self.files.start_with(list(paths))

    def shut_down(self) -> None:
        self._set_sheet(None)
        self.runner.batch.link.shut_down()
        for page in (self.metrics, self.probe):
            page.shut_down()

    def _make_actions(self, menu: QMenu) -> None:
        self.run = Action(self, "&Run a model…", self._ask_to_run, keys="Ctrl+R")
        self.resume = Action(self, "Res&ume", self._resume)
        self.explore = Action(self, "Open in &Explore", self._open_in_explore, keys="Ctrl+Return")
        find = Action(self, "&Find", self._find, keys="Ctrl+F")
        self.judge = Action(self, "&Check it with a model…", partial(self._with_system, self._ask_to_run))
        rename = Action(self, "Re&name it…", partial(self._with_system, self._rename))
        remove = Action(self, "Re&move it…", partial(self._with_system, self._remove))
        files = self.files
        self._needs_project = [
            self.run,
            self.explore,
            find,
            self.judge,
            rename,
            remove,
            files.add,
            files.import_labels,
            *files.exports,
        ]
        add_items(
            menu,
            files.new,
            files.add,
            files.import_labels,
            None,
            self.run,
            self.resume,
            None,
            find,
            self.explore,
        )
        self._system_menu = menu.addMenu("The selected row's &system")
        self._system_menu.addActions([self.judge, rename, remove])
        self._export_menu = menu.addMenu("E&xport")
        self._export_menu.addActions(files.exports)

    def _lay_out(self) -> None:
        self.tabs = described(QTabBar(drawBase=False, expanding=False), "Page")
        self.tabs.setToolTip("")
        self._pages = QStackedWidget()
        for title, page in (
            ("Segments", self.segments),
            ("Metrics", self.metrics),
            ("Errors", self.errors),
            ("Gender bias", self.probe),
        ):
            self.tabs.addTab(title)
            self._pages.addWidget(page)
        self._pages.addWidget(self.welcome)
        self.tabs.currentChanged.connect(self._show_page)
        self.title, self.status = ElidedLabel("muted"), ElidedLabel("muted")
        self.progress = described(QProgressBar(textVisible=False), "Progress")
        self.progress.setMaximumSize(160, 10)
        self.run_button, self.resume_button, add = (
            styled(QPushButton("Run a model…"), "primary"),
            QPushButton(),
            QPushButton("Add files…"),
        )
        for button, action in (
            (self.run_button, self.run),
            (self.resume_button, self.resume),
            (add, self.files.add),
        ):
            button.clicked.connect(action.trigger)
        self._buttons = [
            self.run_button,
            add,
            menu_button("System", self._system_menu),
            menu_button("Export", self._export_menu),
        ]
        top, bottom = QHBoxLayout(), QHBoxLayout()
        top.setSpacing(8)
        for row, widgets in (
            (top, (self.tabs, self.title, *self._buttons)),
            (bottom, (self.progress, self.resume_button, self.status, self.segments.count)),
        ):
            for widget in widgets:
                row.addWidget(widget, widget in (self.title, self.status))
        bottom.addStrut(self.resume_button.sizeHint().height())
        column = QVBoxLayout(self)
        column.setContentsMargins(8, 2, 8, 3)
        column.setSpacing(5)
        column.addLayout(top)
        column.addWidget(self.alert)
        column.addWidget(self._pages, 1)
        column.addLayout(bottom)

    def _set_sheet(self, sheet: Sheet | None) -> None:
        self.runner.stop()
        earlier, self.sheet = self.sheet, sheet
        self.runner.sheet = sheet
        self._show_sheet()
        if earlier:
            earlier.project.close()

    def _show_sheet(self) -> None:
        sheet = self.sheet
        for page in (self.segments, self.metrics, self.errors):
            page.set_sheet(sheet)
        for action in self._needs_project:
            action.setEnabled(sheet is not None)
        for button in self._buttons:
            button.setEnabled(sheet is not None)
        self.title.setText(_describe(sheet) if sheet else "")
        self._show_page()
        self._show_progress()

    def _show_page(self) -> None:
        page = self._pages.widget(self.tabs.currentIndex())
        self._pages.setCurrentWidget(page if page and (self.sheet or page is self.probe) else self.welcome)
        self.segments.count.setVisible(self._pages.currentWidget() is self.segments)
        if page is self.errors:
            self.errors.refresh()

    def _refresh(self) -> None:
        self.segments.refresh()
        self.metrics.refresh()

    def _show_progress(self) -> None:
        (done, total), activity = self.runner.progress, self.runner.activity
        self.progress.setRange(0, max(total, 1))
        self.progress.setValue(done)
        self.resume.relabel("St&op the run" if activity else "Res&ume the run", None)
        self.resume.setEnabled(done < total)
        self.resume_button.setText("Stop" if activity else "Resume")
        for widget in (self.progress, self.resume_button):
            widget.setVisible(done < total)
        self.status.setText(f"{activity or 'Stopped'}: {done:,} of {total:,} outputs saved" * (done < total))

    def _resume(self) -> None:
        self.alert.say("")
        self.runner.stop() if self.runner.activity else self.runner.start()

    def _select(self, description: str, within: Mapping[int, Collection[int]]) -> None:
        self.tabs.setCurrentIndex(0)
        self.segments.select(description, within)

    def _find(self) -> None:
        self.tabs.setCurrentIndex(0)
        self.segments.filters.search.setFocus()

    def _with_system(self, act: Callable[[Outputs], None]) -> None:
        chosen = self.segments.filters.query.system or (self.segments.table.current or (None,))[0]
        if self.sheet and chosen:
            self._guarded(partial(act, self.sheet.systems[chosen]))
        else:
            self.alert.say("Select a row, or choose a system above the table.")

    def _guarded(self, act: Callable[[], object]) -> None:
        self.alert.say("")
        try:
            act()
        except BeamscopeError as error:
            self.alert.say(str(error))

    def _ask_to_run(self, judged: Outputs | None = None) -> None:
        if judged and judged.system.run:
            raise BeamscopeError(f"{judged.system.name} has its own model's risks and flags.")
        assert self.sheet is not None
        session = self._window.explore.session

        def defaults(model: str) -> Mapping[str, float]:
            return next((info.defaults for choice, info in session.infos.items() if choice.name == model), {})

        def start(name: str, run: Run) -> None:
            self._guarded(
                partial(self.runner.judge, judged.system.id, run)
                if judged
                else partial(self._start, name, run)
            )

        self.dialog = RunDialog(
            self.sheet,
            session.setup,
            session.library,
            defaults,
            self,
            judging=judged.system.name if judged else "",
        )
        self.dialog.model.more_wanted.connect(self._window.explore.manage_models)
        self.dialog.chosen.connect(start)
        self.dialog.finished.connect(self.dialog.deleteLater)
        self.dialog.open()

    def _start(self, name: str, run: Run) -> None:
        assert self.sheet is not None
        self.sheet.project.add_run(name, run)
        self._reload()
        self.runner.start()

    def _reload(self) -> None:
        if self.sheet:
            self.sheet.reload()
            self._show_sheet()

    def _rename(self, outputs: Outputs) -> None:
        name, is_given = QInputDialog.getText(self, "Rename the system", "Name", text=outputs.system.name)
        if self.sheet and is_given and name.strip() != outputs.system.name:
            self.sheet.project.rename(outputs.system.id, name.strip())
            self._reload()

    def _remove(self, outputs: Outputs) -> None:
        counts = f"{outputs.present.sum():,} outputs, {len(outputs.labels):,} of them labelled"
        if self.sheet and confirmed(self, f"Remove “{outputs.system.name}”, with its {counts}?", "Remove"):
            self.runner.stop()
            self.segments.set_sheet(None)
            self.sheet.project.remove(outputs.system.id)
            self._reload()

    def _open_in_explore(self) -> None:
        if self.sheet and (current := self.segments.table.current):
            setup, (system, segment) = self._window.explore.session.setup, current
            run = self.runner.run_of(self.sheet.systems[system]) or Run(
                setup.model, setup.decoding, setup.device, setup.precision
            )
            reference = next(iter(self.sheet.references_of(segment)), "")
            self._window.show_in_explore(self.runner.task_of(run, self.sheet.sources[segment]), reference)

    def _explain_metrics(self) -> None:
        if (sheet := self.sheet) and (current := self.segments.table.current):
            output, segment = sheet.systems[current[0]].texts[current[1]] or "", current[1]
            pair = sheet.source_language, sheet.target_language
            self._window.sentence_metrics.open_with(
                sheet.sources[segment], output, sheet.references_of(segment), *pair
            )


def _describe(sheet: Sheet) -> str:
    pair = f"{languages.name(sheet.source_language)} to {languages.name(sheet.target_language)}"
    return f"{sheet.project.path.stem} · {pair} · {len(sheet.sources):,} segments"
