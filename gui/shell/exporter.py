"""Exporting the main window's panels as figures, and its searches as a web page."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QWidget

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.registry import WEB_PAGE
from beamscope.gui.context import Context
from beamscope.gui.explore.workspace import Explore
from beamscope.gui.export.figure import Caption
from beamscope.gui.inspection.caption import caption_of
from beamscope.gui.lessons.player import Player
from beamscope.gui.tasks.files import wait_for
from beamscope.gui.widgets.actions import Action
from beamscope.gui.widgets.choosing import file_to_save
from beamscope.gui.widgets.dock import Dock

if TYPE_CHECKING:
    from beamscope.gui.export.dialog import ExportDialog


class Exporter(QObject):
    def __init__(self, context: Context, explore: Explore, player: Player) -> None:
        super().__init__(context.parent)
        self._context, self._explore, self._player = context, explore, player
        self.export = Action(
            context.parent, "E&xport the current panel…", self._export_current, keys="Ctrl+Shift+E"
        )
        self.page = Action(context.parent, "Export as a &web page…", self._export_page)
        for dock in explore.panels.docks:
            dock.export_requested.connect(partial(self.export_dock, dock))

    @cached_property
    def dialog(self) -> "ExportDialog":
        from beamscope.gui.export.dialog import ExportDialog  # Kept out of the first paint.

        return ExportDialog(self._context.parent, self._context.alert)

    def export_dock(self, dock: Dock) -> None:
        explore = self._explore
        dock.raise_()  # A tab that is behind another is not up to date.

        def caption() -> Caption:
            explore.refresher.flush()
            return caption_of(dock.windowTitle(), explore.inspection)

        explore.refresher.flush()
        self._offer(caption, dock.content)

    def _export_current(self) -> None:
        """Export a lesson's exhibit, the panel with the focus, or else the first on show."""
        shown = [dock for dock in self._explore.panels.docks if dock.is_in_front]
        focused = QApplication.focusWidget()
        if exhibit := self._player.exhibit:
            caption, views = exhibit.figure()
            self._offer(lambda: caption, *views)
        elif shown:
            self.export_dock(next((d for d in shown if focused and d.isAncestorOf(focused)), shown[0]))
        else:
            self._context.notify("No panel is on show to export. Switch on Inspect first.")

    def _export_page(self) -> None:
        from beamscope.engine.sharing.figures import export_entries  # Kept out of the first paint.

        context, suggested = self._context, Path(f"translation{WEB_PAGE.suffix}")
        context.alert("")
        if path := file_to_save(context.parent, "Export as a web page", WEB_PAGE.filter, suggested):
            work = partial(export_entries, context.session.entries(), path, {})
            try:
                remarks = wait_for(context.parent, f"Exporting {path.name}…", work)
            except BeamscopeError as error:
                context.alert(str(error))
            else:
                context.notify(" ".join([f"Exported {path}", *remarks]))

    def _offer(self, caption: Callable[[], Caption], *views: QWidget) -> None:
        if path := self.dialog.offer(caption, *views):
            self._context.notify(f"Exported {path}")
