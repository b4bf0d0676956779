"""The Lessons menu, and how the parts behind it are wired together."""

from dataclasses import replace
from functools import cached_property, partial
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QBoxLayout, QMainWindow, QMenu, QVBoxLayout, QWidget

from beamscope.engine import lessonfile
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.registry import LESSON
from beamscope.engine.lessonfile import Lesson
from beamscope.gui.explore.workspace import Explore
from beamscope.gui.lessons.bar import LessonBar
from beamscope.gui.lessons.player import Player
from beamscope.gui.lessons.presentation import PresentationMode
from beamscope.gui.lessons.stage import Stage
from beamscope.gui.session.preferences import Preferences
from beamscope.gui.tasks.files import wait_for
from beamscope.gui.widgets.actions import Action, add_items
from beamscope.gui.widgets.choosing import file_to_open
from beamscope.gui.widgets.tabbing import put_before

if TYPE_CHECKING:
    from beamscope.gui.lessons.editor import LessonEditor


def shipped_lessons() -> list[Path]:
    folder = Path(str(resources.files("beamscope.resources"))) / "lessons"
    return sorted(folder.glob(f"*{LESSON.suffix}"))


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
        self._opened: tuple[Lesson, Path] | None = None  # The user's own file, if that is on show.
        self.player = player = Player(explore, stage, column)
        self.bar = bar = LessonBar(window, explore, stage, player, presentation)
        self._margins = QVBoxLayout()
        self._margins.addWidget(bar)
        column.insertLayout(0, self._margins)
        put_before(explore.toolbar.mode, bar.findChildren(QWidget))
        self.add_page = Action(
            window, "&Add this view to my lesson…", lambda: self.editor.add_page(), keys="Ctrl+Shift+A"
        )
        self.edit_this = Action(window, "Edit &this lesson…", self._edit_this)
        self.menu = QMenu("&Lessons", window.menuBar())
        self._first = self.menu.addSeparator()
        opening = Action(window, "&Open a lesson…", self._ask_to_open)
        add_items(self.menu, opening, None, bar.previous, bar.next, bar.again, bar.leave, None)
        mine = Action(window, "Edit &my lesson…", lambda: self.editor.bring_up())
        self.menu.addMenu("&Make a lesson").addActions([self.add_page, mine, self.edit_this])
        self.menu.addAction(presentation.toggle)
        window.addActions([bar.previous, bar.next, bar.leave, self.add_page])
        self.menu.aboutToShow.connect(self._list_shipped)
        presentation.told.connect(bar.tell)
        player.failed.connect(self.complained)
        for signal in (player.changed, presentation.changed):
            signal.connect(self._refresh)
        self._refresh()

    @cached_property
    def editor(self) -> "LessonEditor":
        from beamscope.gui.lessons.editor import LessonEditor  # Kept out of the first paint.

        return LessonEditor(self.player, self._window)

    def open(self, path: Path) -> None:
        self.complained.emit("")
        try:
            lesson = wait_for(self._window, f"Opening {path.name}…", lambda: lessonfile.read(path))
        except BeamscopeError as error:
            self.complained.emit(str(error))
            return
        self._opened = None if path in shipped_lessons() else (lesson, path)
        self.player.start(lesson)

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

    def _list_shipped(self) -> None:
        """Add the shipped lessons to the menu. This opens every file, so it waits until the menu is shown."""
        if self.menu.actions()[0] is not self._first:
            return
        for number, path in enumerate(shipped_lessons(), 1):
            try:
                title = lessonfile.read_title(path)
            except BeamscopeError:
                title = path.stem  # Choosing it says what is wrong.
            label = f"{'&' if number < 10 else ''}{number}. {title.replace('&', '&&')}"
            self.menu.insertAction(self._first, Action(self.menu, label, partial(self.open, path)))

    def _ask_to_open(self) -> None:
        if path := file_to_open(self._window, "Open a lesson", LESSON.filter):
            self.open(path)

    def _edit_this(self) -> None:
        if lesson := self.player.lesson:
            path = self._opened[1] if self._opened and self._opened[0] is lesson else None
            self.editor.edit(lesson, path, self.player.index)

    def _refresh(self) -> None:
        self.edit_this.setEnabled(self.player.lesson is not None)
        self._margins.setContentsMargins(*((0, 0, 0, 0) if self.bar.isHidden() else (8, 6, 8, 6)))
