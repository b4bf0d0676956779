"""The main window: its workspace, its files and what it remembers."""

from dataclasses import replace
from importlib import resources
from pathlib import Path

from PySide6.QtCore import QByteArray, QSize, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QFileDialog, QMainWindow, QVBoxLayout, QWidget

from beamscope.engine import lessonfile, tracefile
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.registry import SUFFIXES
from beamscope.engine.worker.messages import Task
from beamscope.gui.compare.comparer import Comparer
from beamscope.gui.explore.plan import Setup
from beamscope.gui.explore.workspace import Explore
from beamscope.gui.export.exporter import Exporter
from beamscope.gui.ibm1.window import Ibm1Window
from beamscope.gui.lessons.lessons import Lessons
from beamscope.gui.lessons.presentation import Presentation
from beamscope.gui.lessons.stage import Stage
from beamscope.gui.menus import add_menus
from beamscope.gui.metrics.feature import SentenceMetrics
from beamscope.gui.models.library import Library
from beamscope.gui.preferences import Preferences, load_preferences, save_preferences
from beamscope.gui.projects import Projects
from beamscope.gui.recent import Recent
from beamscope.gui.rerank.feature import Reranking
from beamscope.gui.status_bar import StatusBar
from beamscope.gui.theme import appearance, application_icon
from beamscope.gui.widgets.actions import Action
from beamscope.gui.widgets.banner import Banner
from beamscope.gui.workspaces import Workspaces

_TRACES = "Beamscope traces (*.beamtrace)"
_OPENED = (
    f"All that Beamscope opens (*.beamproject *.beamtrace *.beamlesson *{' *'.join(SUFFIXES)});;All files (*)"
)
_SURVEY_DELAY_MS = 200  # Its process would compete with the first paint.


class Window(QMainWindow):
    def __init__(self, settings: Path, file: Path | None = None) -> None:
        super().__init__()
        self.setWindowTitle("Beamscope")
        self._settings, self._file = settings, file
        self._preferences, complaint = load_preferences(settings)
        preferences = self._preferences
        appearance().apply(preferences.scheme, preferences.zoom)
        self.setWindowIcon(application_icon())
        self.library = Library(self)
        self.explore = Explore(preferences, self.library)
        self.alert = Banner(problem=True)  # For failures that are not the translation's.
        self.explore.add_banner(self.alert)
        self.alert.say(complaint)
        self.library.failed.connect(self.alert.say)
        self.library.downloads.failed.connect(self._download_failed)
        self.recent = Recent(preferences.recent, self.open_file, self)
        self.workspaces, central = Workspaces(), QWidget()
        self.workspaces.add("Explore", lambda: central)
        self.projects = Projects(self)
        self.setCentralWidget(self.workspaces)
        self.menuBar().setCornerWidget(self.workspaces.bar)
        column = self._column = QVBoxLayout(central)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.explore, 1)
        self._stage = Stage(self.explore)
        self.presentation = Presentation(self, self.explore, self._stage)
        self.lessons = Lessons(self, self.explore, column, self._stage, self.presentation)
        self.lessons.complained.connect(self.alert.say)
        self.lessons.player.changed.connect(self._place_alert)
        self.status = StatusBar(self.explore.session, self.library.downloads)
        self.setStatusBar(self.status)
        self.ibm1: Ibm1Window | None = None
        self.open = Action(self, "&Open…", self.ask_to_open, keys=QKeySequence.StandardKey.Open)
        self.save = Action(self, "&Save trace…", self._ask_to_save, keys=QKeySequence.StandardKey.Save)
        self.exporter, self.comparer, self.reranking = Exporter(self), Comparer(self), Reranking(self)
        self.sentence_metrics = SentenceMetrics(self)
        add_menus(self)
        self.workspaces.switched.connect(lambda: self.status.setVisible(self.workspaces.name == "Explore"))
        self.workspaces.go_to("Explore")
        for signal in (self.lessons.player.changed, self.presentation.changed):
            signal.connect(self._follow_lesson)
        self.setAcceptDrops(True)
        if not self.restoreGeometry(QByteArray(preferences.geometry)):
            self.resize((self.screen().availableSize() * 0.96).boundedTo(QSize(1500, 940)))
        self.explore.session.changed.connect(self._session_changed)
        self.explore.source.paused.connect(self.remember)
        self.explore.source.setFocus()

    def open_file(self, path: Path) -> None:
        if self.projects.open(path):
            return
        self.workspaces.go_to("Explore")
        if lessonfile.is_lesson(path):
            self.lessons.open(path)
            return
        self.alert.say("")
        try:
            entries = tracefile.read(path)
        except BeamscopeError as error:
            self.alert.say(str(error))
            return
        self.lessons.player.leave()
        self.explore.show_recording(path.name, entries)

    def show_in_explore(self, task: Task, reference: str = "") -> None:
        self.lessons.player.leave()
        self.workspaces.go_to("Explore")
        self.explore.show_task(task, reference)

    def open_example(self) -> None:
        self.workspaces.go_to("Explore")
        self.lessons.player.leave()
        with resources.as_file(resources.files("beamscope.resources") / "example.beamtrace") as path:
            self.explore.show_recording("This example", tracefile.read(path))
        # The example used its model's defaults, which must not stick as the user's choice for other models.
        session = self.explore.session
        session.setup = replace(session.setup, decoding=Setup().decoding)
        session.resume()

    def save_file(self, path: Path) -> None:
        self.alert.say("")
        try:
            tracefile.write(path, self.explore.session.entries())
        except BeamscopeError as error:
            self.alert.say(str(error))

    def ask_to_open(self) -> None:
        if name := QFileDialog.getOpenFileName(self, "Open", filter=_OPENED)[0]:
            self.open_file(Path(name))

    def show_ibm1(self) -> None:
        self.ibm1 = self.ibm1 or Ibm1Window(self.explore.inspection, self)
        self.ibm1.bring_up()

    def show(self) -> None:
        super().show()
        explore, preferences = self.explore, self._preferences
        if preferences.text is None:
            self.open_example()
        else:
            explore.source.editor.setPlainText(preferences.text)
            explore.session.text = preferences.text  # For a lesson to go back to.
        if not explore.panels.restore(preferences.layout):
            explore.panels.balance()
        explore.panels.set_shown(preferences.inspect)
        if self._file:
            self.open_file(self._file)
        elif preferences.workspace in self.workspaces.switches:
            self.workspaces.go_to(preferences.workspace)
            for path in self.recent.of(preferences.workspace)[:1]:
                self.open_file(path)
        if explore.session.recording is None and self.lessons.player.lesson is None:
            explore.translate.trigger()
        explore.refresher.flush()
        QTimer.singleShot(_SURVEY_DELAY_MS, self, self.library.survey)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not (self.lessons.may_close() and self.projects.may_close()):
            event.ignore()
            return
        self.remember()
        for feature in (self.lessons, self.comparer, self.reranking, self.sentence_metrics, self.projects):
            feature.shut_down()
        if self.ibm1:
            self.ibm1.shut_down()
        self.library.shut_down()
        self.explore.session.link.shut_down()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        QTimer.singleShot(0, self, lambda: self._take(paths))  # The drag ends first.

    def _take(self, paths: list[Path]) -> None:
        if paths and not self.projects.take(paths):
            self.open_file(paths[0])

    def _follow_lesson(self) -> None:
        if self.presentation.active or self.lessons.player.lesson:
            self.workspaces.go_to("Explore")
            self.status.setVisible(not self.presentation.active)

    def _download_failed(self, model: str, message: str) -> None:
        """For a download that neither the translation nor an open model manager was waiting for."""
        problem = self.explore.session.problem
        if not (problem and problem.model == model) and not self.explore.manager.isVisible():
            self.alert.say(message, {"Retry": lambda: self._download_again(model)})

    def _download_again(self, model: str) -> None:
        self.alert.say("")
        self.library.downloads.start(model)

    def _session_changed(self) -> None:
        self.save.setEnabled(any(sentence.traces for sentence in self.explore.session.sentences))
        if self.lessons.player.lesson and self.explore.session.recording and self.explore.session.stopped:
            self.status.activity.setText("")  # A replay stops the engine, and the user did not.

    def _place_alert(self) -> None:
        """It must stay in sight when a lesson shows something in place of Explore."""
        if self.lessons.player.exhibit:
            self._column.insertWidget(1, self.alert)
        elif not self.explore.isAncestorOf(self.alert):
            self.explore.add_banner(self.alert)

    def _ask_to_save(self) -> None:
        dialog = QFileDialog(self, "Save the trace", filter=_TRACES, defaultSuffix="beamtrace")
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        if dialog.exec():
            self.save_file(Path(dialog.selectedFiles()[0]))
        dialog.deleteLater()

    def remember(self) -> None:
        explore = self.explore
        is_own_text = explore.session.recording is None or not explore.source.is_current
        now = Preferences(
            setup=explore.session.setup,
            text=explore.source.editor.text if is_own_text else self._preferences.text,
            as_you_type=explore.as_you_type.isChecked(),
            inspect=explore.inspect.isChecked(),
            subwords=explore.subwords.isChecked(),
            scheme=appearance().scheme,
            zoom=appearance().zoom,
            geometry=bytes(self.saveGeometry().data()),
            layout=explore.panels.save(),
            workspace=self.workspaces.name,
            recent=self.recent.entries,
        )
        if desk := self.lessons.player.desk:
            now = desk.remembered(now, self._preferences.text)
        if own := self._stage.own:
            now = replace(now, layout=own.layout, inspect=own.inspect)
        self._preferences = self.presentation.remembered(now)
        try:
            save_preferences(self._settings, self._preferences)
        except BeamscopeError as error:
            self.alert.say(f"The settings will not be remembered. {error}")
