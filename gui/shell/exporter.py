"""Exporting the main window's panels."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QWidget

from beamscope.gui.export.dialog import ExportDialog
from beamscope.gui.export.figure import Caption, caption_of
from beamscope.gui.widgets.actions import Action
from beamscope.gui.widgets.dock import Dock

if TYPE_CHECKING:
    from beamscope.gui.shell.window import Window

_NOTICE_MS = 6000


class Exporter(QObject):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window = window
        self.export = Action(window, "E&xport the current panel…", self._export_current, keys="Ctrl+Shift+E")
        for dock in window.explore.panels.docks:
            dock.export_requested.connect(partial(self.export_dock, dock))

    @cached_property
    def dialog(self) -> ExportDialog:
        return ExportDialog(self._window, self._window.alert.say)

    def export_dock(self, dock: Dock) -> None:
        explore = self._window.explore

        def caption() -> Caption:
            explore.refresher.flush()
            return caption_of(dock.windowTitle(), explore.inspection)

        explore.refresher.flush()
        self._offer(caption, dock.content)

    def _export_current(self) -> None:
        """A lesson's exhibit, the panel with the focus, or else the first on show."""
        shown = [dock for dock in self._window.explore.panels.docks if dock.isVisible()]
        focused = QApplication.focusWidget()
        if exhibit := self._window.lessons.player.exhibit:
            caption, views = exhibit.figure()
            self._offer(lambda: caption, *views)
        elif shown:
            self.export_dock(next((d for d in shown if focused and d.isAncestorOf(focused)), shown[0]))
        else:
            self._window.alert.say("No panel is on show to export. Switch on Inspect first.")

    def _offer(self, caption: Callable[[], Caption], *views: QWidget) -> None:
        if path := self.dialog.offer(caption, *views):
            self._window.statusBar().showMessage(f"Exported {path}", _NOTICE_MS)
