"""Telling a layout that the user changed from one whose sizes only followed its contents."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QMainWindow

from beamscope.gui.inspection.panels import Panels


class LayoutWatch(QObject):
    """A window whose panels were left alone must not save its layout over another window's."""

    def __init__(self, host: QMainWindow, panels: Panels) -> None:
        super().__init__(host)
        self._host, self._panels = host, panels
        self.start()
        host.installEventFilter(self)
        for dock in panels.docks:
            dock.dockLocationChanged.connect(self._note_move)
            dock.tab_chosen.connect(self._note_move)
            dock.topLevelChanged.connect(self._note_move)

    def start(self) -> None:
        """Take the layout as it now stands as the untouched one."""
        self._first, self._first_outline, self._is_moved = self._panels.save(), self._outline(), False

    def layout(self) -> bytes:
        """The layout to remember: the same bytes for as long as the user has not changed it."""
        is_changed = self._is_moved or self._outline() != self._first_outline
        return self._panels.save() if is_changed else self._first

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.MouseButtonRelease:  # The gaps between the panels are the host's.
            self._note_move()
        return False

    def _note_move(self) -> None:
        self._is_moved = True

    def _outline(self) -> object:
        return self._host.window().size(), [dock.isHidden() for dock in self._panels.docks]
