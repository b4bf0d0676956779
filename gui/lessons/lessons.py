"""The Lessons menu, and how the parts behind it are wired together."""

from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QBoxLayout, QMainWindow, QMenu, QVBoxLayout, QWidget

from beamscope.engine import lessonfile
from beamscope.engine.errors import BeamscopeError
from beamscope.gui.explore.workspace import Explore
from beamscope.gui.lessons.bar import LessonBar
from beamscope.gui.lessons.courses import COURSES, lesson_path, shipped_lessons
from beamscope.gui.lessons.player import Player
from beamscope.gui.lessons.presentation import PresentationMode
from beamscope.gui.lessons.stage import Stage
from beamscope.gui.session.preferences import Preferences
from beamscope.gui.tasks.files import wait_for
from beamscope.gui.widgets.actions import Action, add_items
from beamscope.gui.widgets.tabbing import put_before

if TYPE_CHECKING:
    from beamscope.gui.lessons.editor import LessonEditor


class Lessons(QObject):
    complained = Signal(str)  # An empty message withdraws the last.

    def __init__(
        self,
        window: QMainWindow,
        explore: Explore,
        column: QBoxLayout,
        stage: Stage,
        presentation: PresentationMode,
    ) -> None:
        """`column` holds Explore, and takes the lesson's bar."""
        super().__init__(window)
        self._window, self._stage, self._presentation = window, stage, presentation
        self.player = player = Player(explore, stage, column)
        self.bar = bar = LessonBar(window, explore, stage, player, presentation)
        self._margins = QVBoxLayout()
        self._margins.addWidget(bar)
        column.insertLayout(0, self._margins)
        put_before(explore.toolbar.mode, bar.findChildren(QWidget))
        self.add_page = Action(
            window, "&Add this view to my lesson…", lambda: self.editor.add_page(), keys="Ctrl+Shift+A"
        )
        self.edit = Action(window, "E&dit the lesson…", self._edit)
        self.menu = QMenu("&Lessons", window.menuBar())
        for course in COURSES:
            listing = self.menu.addMenu(f"&{course}")
            listing.aboutToShow.connect(partial(self._list_course, course, listing))
        add_items(self.menu, None, presentation.toggle, bar.previous, bar.next, bar.again, bar.leave)
        add_items(self.menu, None, self.add_page, self.edit)
        window.addActions([bar.previous, bar.next, bar.leave, self.add_page])
        bar.lesson_wanted.connect(self.open)
        presentation.told.connect(bar.tell)
        player.failed.connect(self.complained)
        for signal in (player.changed, presentation.changed):
            signal.connect(self._refresh)
        self._refresh()

    @cached_property
    def editor(self) -> "LessonEditor":
        from beamscope.gui.lessons.editor import LessonEditor  # Kept out of the first paint.

        return LessonEditor(self.player, self._window)

    def open(self, path: Path, page: int = 0) -> None:
        """Page -1 is the last."""
        self.complained.emit("")
        try:
            lesson = wait_for(self._window, f"Opening {path.name}…", lambda: lessonfile.read(path))
        except BeamscopeError as error:
            self.complained.emit(str(error))
            return
        self.player.start(lesson, page % len(lesson.pages), path)

    def remembered(self, now: Preferences, earlier: Preferences) -> Preferences:
        """The preferences `now`, without what a lesson or a presentation has changed."""
        if saved_work := self.player.saved_work:
            now = saved_work.remembered(now, earlier)
        if own := self._stage.own:
            now = replace(now, layout=own.layout, inspect=own.inspect)
        return self._presentation.remembered(now)

    def may_close(self) -> bool:
        """Whether the window may close. The user is asked if their own lesson is not saved."""
        return "editor" not in vars(self) or self.editor.may_discard()

    def shut_down(self) -> None:
        self.player.shut_down()
        if "editor" in vars(self):
            self.editor.setWindowModified(False)
            self.editor.close()

    def _list_course(self, course: str, menu: QMenu) -> None:
        """Fill a course's menu. This opens each of its files, so it waits until the menu is shown."""
        if not menu.isEmpty():
            return
        for topic, names in COURSES[course].items():
            menu.addSection(topic)
            for path in map(lesson_path, names):
                try:
                    title = lessonfile.read_title(path)
                except BeamscopeError:
                    title = path.stem  # Choosing it says what is wrong.
                menu.addAction(Action(menu, title.replace("&", "&&"), partial(self.open, path)))

    def _edit(self) -> None:
        """Edit the lesson on show, or else the user's own. A built-in one is never saved over."""
        player = self.player
        if player.lesson:
            path = None if player.path in shipped_lessons() else player.path
            self.editor.edit(player.lesson, path, player.index)
        else:
            self.editor.bring_up()

    def _refresh(self) -> None:
        self._margins.setContentsMargins(*((0, 0, 0, 0) if self.bar.isHidden() else (8, 6, 8, 6)))
