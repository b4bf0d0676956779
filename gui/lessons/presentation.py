"""The full screen, with large text and the least chrome."""

from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMainWindow

from beamscope.gui.explore.workspace import Explore
from beamscope.gui.lessons.stage import SETTLING_MS, Stage
from beamscope.gui.lessons.views import enlarged_panel
from beamscope.gui.session.preferences import Preferences
from beamscope.gui.widgets.actions import Action
from beamscope.gui.widgets.theme import appearance

_AT_SIZE = QSize(1280, 720)  # A larger screen gets larger text.
_ZOOM, _ZOOM_ELSEWHERE = 1.5, 1.2  # In Explore, and in the workspaces that show more at once.


@dataclass(frozen=True)
class _Before:
    zoom: float
    geometry: bytes
    state: Qt.WindowState
    stop_keys: list[QKeySequence]


class PresentationMode(QObject):
    changed = Signal()
    told = Signal(str)  # A passing message of the hidden status bar, or "" when it has passed.

    def __init__(self, window: QMainWindow, explore: Explore, stage: Stage) -> None:
        super().__init__(window)
        self._window, self._explore, self._stage = window, explore, stage
        self._before: _Before | None = None
        self._is_in_explore = True
        self.toggle = Action(window, "&Present on the full screen", self._toggle, keys="F11", checked=False)
        self.end = Action(window, "Stop presenting", self.leave, keys="Escape", picture="shrink")
        self.end.setEnabled(False)
        window.addActions([self.toggle, self.end])
        # Any sooner, the large text's minimum would resize the window while it is being put back.
        self._releasing = QTimer(self, singleShot=True, interval=SETTLING_MS)
        self._releasing.timeout.connect(self._release_size)

    @property
    def active(self) -> bool:
        return self._before is not None

    def enter(self) -> None:
        if self.active:
            return
        window, explore = self._window, self._explore
        geometry = bytes(window.saveGeometry().data())
        self._before = _Before(appearance().zoom, geometry, window.windowState(), explore.stop.shortcuts())
        self._stage.borrow(self)
        explore.stop.setShortcuts([])  # Of two actions with one key, Qt runs neither.
        window.addActions(window.menuBar().actions())  # A hidden menu bar's keys would be dead.
        window.statusBar().messageChanged.connect(self.told)
        self._releasing.stop()
        window.setMinimumSize(1, 1)  # Large text must not push the window past the screen.
        self._set_presenting(True)
        self._stage.arrange(enlarged_panel(explore), explore.inspect.isChecked())
        window.showFullScreen()
        self._fit_workspace()

    def follow_workspace(self, *, is_explore: bool) -> None:
        if is_explore != self._is_in_explore:
            self._is_in_explore = is_explore
            self._fit_workspace()

    def leave(self) -> None:
        if (before := self._before) is None:
            return
        window, self._before = self._window, None
        appearance().apply(appearance().scheme, before.zoom)
        self._explore.stop.setShortcuts(before.stop_keys)
        for action in window.menuBar().actions():
            window.removeAction(action)
        window.statusBar().clearMessage()  # Qt would paint it over the bar's labels, which it did not hide.
        window.statusBar().messageChanged.disconnect(self.told)
        self._set_presenting(False)
        window.setWindowState(before.state)
        self._releasing.start()
        self._stage.give_back(self, resizing=True)

    def remembered(self, now: Preferences) -> Preferences:
        """The preferences as they would be without the presentation."""
        return replace(now, zoom=self._before.zoom, geometry=self._before.geometry) if self._before else now

    def _fit_workspace(self) -> None:
        """Only Explore has a presenter's bar. Elsewhere the menu bar stays, as the way back."""
        if self._before is None:
            return
        self._window.menuBar().setVisible(not self._is_in_explore)
        screen, look = self._window.screen().size(), appearance()
        scale = min(screen.width() / _AT_SIZE.width(), screen.height() / _AT_SIZE.height())
        zoom = _ZOOM if self._is_in_explore else _ZOOM_ELSEWHERE
        look.apply(look.scheme, max(self._before.zoom, zoom * scale))

    def _release_size(self) -> None:
        self._window.setMinimumSize(0, 0)
        if layout := self._window.layout():
            layout.invalidate()

    def _toggle(self) -> None:
        self.leave() if self.active else self.enter()

    def _set_presenting(self, presenting: bool) -> None:
        self._stage.presenting = presenting
        for chrome in (self._window.menuBar(), self._window.statusBar()):
            chrome.setVisible(not presenting)
        self._explore.set_presenting(presenting)
        self.toggle.setChecked(presenting)
        self.end.setEnabled(presenting)
        self.changed.emit()
