"""The main window: its parts, and the way that files come into it."""

import gc
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QByteArray, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence, QPaintEvent
from PySide6.QtWidgets import QMainWindow, QVBoxLayout, QWidget

from beamscope.engine import lessonfile
from beamscope.engine.analysis.experiment import ExperimentName
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.registry import OPENED, TRACE
from beamscope.engine.heap import trim_heap
from beamscope.engine.trace import read_entries, write_entries
from beamscope.engine.worker import starting
from beamscope.engine.worker.messages import Task
from beamscope.gui.compare.comparer import Comparer
from beamscope.gui.context import Context
from beamscope.gui.explore import remembering
from beamscope.gui.explore.workspace import Explore
from beamscope.gui.ibm1.feature import Ibm1Launcher
from beamscope.gui.lab.feature import LabLauncher
from beamscope.gui.lessons.lessons import Lessons
from beamscope.gui.lessons.presentation import PresentationMode
from beamscope.gui.lessons.stage import Stage
from beamscope.gui.metrics.feature import SentenceMetrics
from beamscope.gui.models.library import Library
from beamscope.gui.noise.feature import NoiseLauncher
from beamscope.gui.rerank.feature import Reranking
from beamscope.gui.session.preferences import load_preferences, save_preferences
from beamscope.gui.shell.default_model_notice import ModelNotice
from beamscope.gui.shell.exporter import Exporter
from beamscope.gui.shell.menus import add_menus
from beamscope.gui.shell.projects import Projects
from beamscope.gui.shell.recent import Recent
from beamscope.gui.shell.status_bar import StatusBar
from beamscope.gui.shell.workspaces import Workspaces
from beamscope.gui.tasks.files import read_in_thread, wait_for
from beamscope.gui.widgets.actions import Action
from beamscope.gui.widgets.banner import Banner
from beamscope.gui.widgets.choosing import file_to_open, file_to_save
from beamscope.gui.widgets.layouts import vbox
from beamscope.gui.widgets.theme import appearance, application_icon

_HELPERS_DELAY_MS = 200  # Their processes would compete with the first paint.
# What the first translation needs and the first paint does not. One is imported in each turn.
_WANTED_SOON = (
    "filelock",
    "rapidfuzz",
    "unicode_rbnf",
    "beamscope.engine.quality.numbers",
    "beamscope.engine.quality.checks",
    "beamscope.engine.quality.review",
)
_NOTICE_MS = 6000
_TRIMMING_MS = 10_000
_COLLECTIONS_BETWEEN_FULL = 10  # As in Python's own rule.


class Window(QMainWindow):
    def __init__(self, settings: Path, file: Path | None = None) -> None:
        super().__init__()
        self.setWindowTitle("Beamscope")
        self._settings, self._file = settings, file
        self._is_started = False
        self._preferences, complaint = load_preferences(settings)
        preferences = self._saved = self._preferences
        appearance().apply(preferences.scheme, preferences.zoom)
        self.setWindowIcon(application_icon())
        self.library = Library(self)
        self.alert = Banner(problem=True)  # For failures that are no workspace's own.
        self.alert.say(complaint)
        self.library.failed.connect(lambda message: self.alert.say(message, cause=self.library))
        self.library.changed.connect(lambda: self.alert.withdraw(self.library))
        self.library.downloads.failed.connect(self._download_failed)
        self.recent = Recent(preferences.recent, self.open_file, self)
        self.workspaces, page = Workspaces(), QWidget()
        self.workspaces.add("Explore", lambda: page)
        self.setCentralWidget(central := QWidget())
        column = _stack(central, self.alert, self.workspaces)
        # It is built in its place, since Qt styles every widget anew when one of their ancestors is moved.
        self.explore = Explore(preferences, self.library, self.workspaces.page("Explore"))
        self.model_notice = ModelNotice(self.explore)
        column.insertWidget(1, self.model_notice)
        for banner in (self.alert, self.model_notice):
            banner.setProperty("outermost", True)
        self.menuBar().setCornerWidget(self.workspaces.bar)
        self.stage = Stage(self.explore)
        self.presentation = PresentationMode(self, self.explore, self.stage)
        self.lessons = Lessons(self, self.explore, _stack(page, self.explore), self.stage, self.presentation)
        self.lessons.complained.connect(lambda message: self.alert.say(message, cause=self.lessons))
        self.lessons.player.turning.connect(lambda: self.alert.withdraw(self.lessons))
        self.status = StatusBar(self.explore.session, self.library.downloads)
        self.setStatusBar(self.status)
        self.open = Action(self, "&Open…", self.ask_to_open, keys=QKeySequence.StandardKey.Open)
        self.save = Action(self, "&Save trace…", self._ask_to_save, keys=QKeySequence.StandardKey.Save)
        self._add_features()
        self.workspaces.switched.connect(self._switched)
        self.library.downloads.changed.connect(self._downloads_changed)
        self.status.messageChanged.connect(self._show_status)
        self.workspaces.go_to("Explore")
        self.lessons.player.changed.connect(self._follow_lesson)
        self.presentation.changed.connect(self._follow_presentation)
        self.setAcceptDrops(True)
        if not self.restoreGeometry(QByteArray(preferences.geometry)):
            self.resize((self.screen().availableSize() * 0.96).boundedTo(QSize(1500, 940)))
        self.explore.session.changed.connect(self._session_changed)
        self.explore.source.paused.connect(self._remember_when_painted)
        # Queued, so that whatever asked for the translation has finished changing the window.
        self.explore.session.requested.connect(
            self._remember_when_painted, Qt.ConnectionType.QueuedConnection
        )
        self.explore.source.setFocus()
        trimming = QTimer(self, interval=_TRIMMING_MS)
        trimming.timeout.connect(self._free_memory)
        trimming.start()

    def open_file(self, path: Path) -> None:
        self.alert.say("")
        if self.projects.open(path):
            return
        self.workspaces.go_to("Explore")
        if read_in_thread(self, path, lessonfile.is_lesson):
            self.lessons.open(path)
            return
        try:
            entries = wait_for(self, f"Opening {path.name}…", lambda: read_entries(path))
        except BeamscopeError as error:
            self.alert.say(str(error))
            return
        self.lessons.player.leave()
        self.explore.show_recording(path.name, entries)

    def show_in_explore(self, task: Task, reference: str = "") -> None:
        self.lessons.player.leave()
        self.workspaces.go_to("Explore")
        self.explore.show_task(task, reference)

    def explain_word(
        self, task: Task, translation: str, position: int, keep: Callable[[str], object] | None
    ) -> None:
        self.show_in_explore(task, translation)
        self.explore.why_this_word.visit(translation, position, keep)

    def open_example(self) -> None:
        self.workspaces.go_to("Explore")
        self.lessons.player.leave()
        self.explore.show_example()

    def save_file(self, path: Path) -> None:
        self.alert.say("")
        try:
            entries = self.explore.session.entries()
            wait_for(self, f"Saving {path.name}…", lambda: write_entries(path, entries))
        except BeamscopeError as error:
            self.alert.say(str(error))

    def ask_to_open(self) -> None:
        if path := file_to_open(self, "Open", OPENED.filter):
            self.open_file(path)

    def show(self) -> None:
        super().show()
        if self._is_started:
            return
        self._is_started = True
        self.explore.session.set_paused(True)  # Until it is known which workspace opens.
        refresher = self.explore.refresher
        refresher.hold()  # The window is painted first. Then its panels fill, one at a time.
        self._restore()
        self._switched()
        refresher.request(*(partial(import_module, name) for name in _WANTED_SOON))
        QTimer.singleShot(_HELPERS_DELAY_MS, self, self._start_helpers)

    def remember(self) -> None:
        """Save the preferences, without whatever a recording, a lesson or a presentation has put on show."""
        now = replace(
            remembering.remembered(self.explore, self._preferences),
            scheme=appearance().scheme,
            zoom=appearance().zoom,
            geometry=bytes(self.saveGeometry().data()),
            workspace=self.workspaces.name,
            recent=self.recent.entries,
        )
        self._preferences = self.lessons.remembered(now, self._preferences)
        try:
            save_preferences(self._settings, self._preferences, since=self._saved)
            self._saved = self._preferences
            self.alert.withdraw(self._settings)
        except BeamscopeError as error:
            self.alert.say(f"The settings will not be remembered. {error}", cause=self._settings)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        self.explore.refresher.release()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not all(feature.may_close() for feature in (self.lessons, self.comparer, self.projects)):
            event.ignore()
            return
        self.remember()
        side_windows = self.comparer, self.reranking, self.sentence_metrics, self.ibm1, self.noise
        for feature in (self.lessons, *side_windows, self.projects, self.lab):
            feature.shut_down()
        self.library.shut_down()
        self.explore.session.link.shut_down()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        QTimer.singleShot(0, self, lambda: self._take(paths))  # The drag ends first.

    def _add_features(self) -> None:
        """Build the features around the context that they share, and give them their menus."""
        explore = self.explore
        self.context = context = Context(
            parent=self,
            library=self.library,
            manage_models=lambda pair: explore.manage_models(pair=pair),
            session=explore.session,
            inspection=explore.inspection,
            show_in_explore=self.show_in_explore,
            explain_word=self.explain_word,
            show_recording=explore.show_recording,
            alert=self.alert.say,
            notify=lambda message: self.status.showMessage(message, _NOTICE_MS),
            open_file=self.open_file,
            open_action=self.open,
        )
        self.exporter = Exporter(context, explore, self.lessons.player)
        self.comparer = Comparer(context)
        self.comparer.lesson_wanted.connect(lambda runs: self.lessons.editor.add_what_if(runs))
        explore.inspection.what_if_wanted.connect(self.comparer.open_what_if)
        self.sentence_metrics = SentenceMetrics(context)
        self.ibm1 = Ibm1Launcher(context)
        self.noise = NoiseLauncher(context)
        self.reranking = Reranking(context, self.ibm1)
        self.projects = Projects(context, self.workspaces, self.recent, self.sentence_metrics)
        self.projects.opened.connect(self.remember)
        self.lab = LabLauncher(context)
        self.workspaces.add("Lab", self.lab.build)
        explore.inspection.experiment_wanted.connect(self._show_experiment)

        example = Action(self, "Open the &example", self.open_example)
        pins = self.comparer.pin, self.comparer.compare, self.comparer.sweep, self.comparer.what_if
        launchers = self.sentence_metrics, self.reranking, self.ibm1, self.noise
        saving = self.save, self.exporter.page, self.exporter.export
        add_menus(
            self,
            self.workspaces,
            explore,
            file=[self.open, self.recent.menu.menuAction(), *saving, example],
            compare=[*pins, None, *(each.action for each in launchers)],
            projects={**self.projects.menus, "Lab": [self.lab.menu]},
            lessons=self.lessons.menu,
        )
        self.workspaces.owned["Explore"] += saving

    def _show_experiment(self, name: ExperimentName) -> None:
        self.workspaces.go_to("Lab")
        assert self.lab.workspace is not None
        self.lab.workspace.show_experiment(name)

    def _restore(self) -> None:
        """Go on where the user left off. A file that was named at the start replaces the last project."""
        explore, preferences = self.explore, self._preferences
        remembering.restore(explore, preferences)
        # Qt saves other bytes than it restored, which must not count as a change that the user made.
        preferences.geometry, preferences.layout = bytes(self.saveGeometry().data()), explore.panels.save()
        if self._file:
            self.open_file(self._file)
        elif preferences.workspace in self.workspaces.switches:
            self.workspaces.go_to(preferences.workspace)
            for path in self.recent.of(preferences.workspace)[:1]:
                self.open_file(path)
        if explore.session.recording is None and self.lessons.player.lesson is None:
            explore.translate.trigger()

    def _take(self, paths: list[Path]) -> None:
        if paths and not self.projects.take(paths):
            self.open_file(paths[0])

    def _free_memory(self) -> None:
        """It takes tens of milliseconds, so not while a search is being drawn."""
        if gc.isenabled() and not self.explore.session.busy and self.explore.refresher.idle:
            if gc.get_count()[2] > _COLLECTIONS_BETWEEN_FULL:
                gc.collect()
            trim_heap()

    def _remember_when_painted(self) -> None:
        if self.explore.refresher.is_held:
            self.explore.refresher.request(self.remember)
        else:
            self.remember()

    def _start_helpers(self) -> None:
        self.explore.refresher.release()  # A window that opens minimised is not painted.
        if not self.library.busy:
            self.library.survey()
        if not self.explore.session.link.is_running:
            starting.warm_up()

    def _switched(self) -> None:
        self.status.clearMessage()
        self._show_status()
        self._show_offer()
        self.presentation.follow_workspace(is_explore=self.workspaces.name == "Explore")
        self._pause_if_hidden()

    def _pause_if_hidden(self) -> None:
        """Explore loads and downloads no model behind another workspace, or behind a lesson's exhibit."""
        if self._is_started:
            self.explore.session.set_paused(
                self.workspaces.name != "Explore" or bool(self.lessons.player.exhibit)
            )

    def _show_status(self) -> None:
        """The status bar is Explore's. Other workspaces borrow it for a download or a passing message."""
        is_explore = self.workspaces.name == "Explore"
        has_news = bool(self.library.downloads.queue or self.status.currentMessage())
        self.status.setVisible(not self.presentation.active if is_explore else has_news)
        self.status.model.setVisible(is_explore)

    def _show_offer(self) -> None:
        is_lecturing = self.presentation.active or self.lessons.player.lesson is not None
        self.model_notice.offer_better_model(
            is_welcome=self.workspaces.name == "Explore" and not is_lecturing
        )

    def _follow_lesson(self) -> None:
        if self.lessons.player.lesson:
            self.workspaces.go_to("Explore")
        self._pause_if_hidden()
        self._show_offer()

    def _follow_presentation(self) -> None:
        if self.presentation.active and self.workspaces.name != "Lab":
            self.workspaces.go_to("Explore")
        self._show_status()
        self._show_offer()

    def _download_failed(self, model: str, message: str) -> None:
        """Report a failed download, unless a workspace or the open model manager reports it."""
        if model in self.library.downloads.defaults:
            return
        problem = self.explore.session.problem
        if not (problem and problem.model == model) and not self.explore.manager.isVisible():
            self.alert.say(message, {"Retry": partial(self.library.downloads.start, model)}, cause=model)

    def _downloads_changed(self) -> None:
        for model in self.library.downloads.queue:
            self.alert.withdraw(model)  # It failed before, and is being tried again.
        self._show_status()

    def _session_changed(self) -> None:
        for action in (self.save, self.exporter.page):
            action.setEnabled(any(sentence.traces for sentence in self.explore.session.sentences))
        self._show_offer()

    def _ask_to_save(self) -> None:
        if path := file_to_save(self, "Save the trace", TRACE.filter, Path(f"translation{TRACE.suffix}")):
            self.save_file(path)


def _stack(parent: QWidget, *widgets: QWidget) -> QVBoxLayout:
    """Lay widgets out in a column, in which the last takes the spare height."""
    return vbox(*widgets[:-1], (widgets[-1], 1), on=parent, margins=0, spacing=0)
