"""The inspection panels, and their arrangement in docks."""

from functools import partial
from itertools import groupby, pairwise
from typing import TypeVar, cast

from PySide6.QtCore import QByteArray, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow, QWidget

from beamscope.gui.inspection.attention_panel import AttentionPanel
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.inspection.panel import Panel, panel_classes
from beamscope.gui.inspection.playback import Playback
from beamscope.gui.inspection.tree_view import TreeView
from beamscope.gui.widgets.dock import Dock
from beamscope.gui.widgets.refresher import Refresher

_LAYOUT_VERSION = 1
_FIRST_ROW_HEIGHT, _OTHER_ROWS_HEIGHT = 0.45, 0.37  # Shares of the window. The editors have the rest.

P = TypeVar("P", bound=Panel)


class Panels(QObject):
    arranged = Signal()  # Another panel is enlarged, or none is.

    def __init__(
        self, host: QMainWindow, inspection: Inspection, refresher: Refresher, onward: QAction
    ) -> None:
        super().__init__(host)
        self._host, self._refresher = host, refresher
        # The full arrangement, while panels are hidden or one is enlarged.
        self._full_layout: QByteArray | None = None
        self._presenting = False
        self.enlarged: Dock | None = None
        panels: list[Panel] = [kind(inspection) for kind in panel_classes()]
        self._by_class = {type(panel): panel for panel in panels}
        self.tree, self.attention = self.get(TreeView), self.get(AttentionPanel)
        self.tree.offer(onward)
        self.playback = Playback(inspection)
        self._panels = {
            Dock(panel.DOCK.name, panel.DOCK.title, cast(QWidget, panel), panel.controls): panel
            for panel in panels
        }
        self.docks = list(self._panels)
        self._rows = [list(row) for _, row in groupby(self.docks, lambda dock: self._panels[dock].DOCK.row)]
        for dock, panel in self._panels.items():
            dock.enlarge_requested.connect(partial(self._toggle_enlarged, dock))
            dock.visibilityChanged.connect(lambda _, panel=panel: refresher.request(panel.refresh))
            dock.toggleViewAction().toggled.connect(partial(self._toggled, dock))
        host.setDockNestingEnabled(True)
        host.addToolBar(Qt.ToolBarArea.BottomToolBarArea, self.playback)
        self._place()

    def get(self, kind: type[P]) -> P:
        return cast(P, self._by_class[kind])

    def refresh(self) -> None:
        visible = (panel for dock, panel in self._panels.items() if dock.isVisible())
        self._refresher.request(self.playback.refresh, *(panel.refresh for panel in visible))

    def set_shown(self, shown: bool) -> None:
        self._restore_full_layout()
        if not shown:
            self._show_only(None)
        elif self._presenting:
            self.enlarge(self.docks[0])
        self.playback.setVisible(shown)
        self.arranged.emit()

    def set_presenting(self, presenting: bool) -> None:
        """Large text leaves room for one panel only."""
        self._presenting = presenting
        self.playback.set_presenting(presenting)
        for each in (each for dock in self.docks for each in dock.enlarge.associatedObjects()):
            if isinstance(each, QWidget):
                each.setVisible(not presenting)

    def enlarge(self, dock: Dock) -> None:
        self._restore_full_layout()
        self._show_only(dock)
        self._host.resizeDocks([dock], [round(self._host.height() * 0.72)], Qt.Orientation.Vertical)
        dock.content.setFocus()
        self.arranged.emit()

    def reset(self) -> None:
        self._restore_full_layout()
        self._place()
        self.balance()
        self.set_shown(True)

    def balance(self) -> None:
        """Give the rows and the panels their default shares of the window."""
        width, height = self._host.width(), self._host.height() - 2 * self.playback.sizeHint().height()
        first, *others = (row[0] for row in self._rows)
        heights = [_FIRST_ROW_HEIGHT, *(_OTHER_ROWS_HEIGHT / len(others) for _ in others)]
        self._host.resizeDocks(
            [first, *others], [round(height * share) for share in heights], Qt.Orientation.Vertical
        )
        for row in self._rows:
            shares = [self._panels[dock].DOCK.width for dock in row]
            widths = [round(width * share / sum(shares)) for share in shares]
            self._host.resizeDocks(row, widths, Qt.Orientation.Horizontal)

    def save(self) -> bytes:
        return bytes((self._full_layout or self._host.saveState(_LAYOUT_VERSION)).data())

    def restore(self, layout: bytes) -> bool:
        return self._host.restoreState(QByteArray(layout), _LAYOUT_VERSION)

    def _place(self) -> None:
        for dock in self.docks:
            dock.setFloating(False)
            self._host.removeDockWidget(dock)
        self._host.addDockWidget(Qt.DockWidgetArea.BottomDockWidgetArea, self.docks[0])
        self.docks[0].show()
        self._split([row[0] for row in self._rows], Qt.Orientation.Vertical)
        for row in self._rows:
            self._split(row, Qt.Orientation.Horizontal)

    def _split(self, docks: list[Dock], direction: Qt.Orientation) -> None:
        """Line up docks after the first, which is in place already."""
        for placed, following in pairwise(docks):
            self._host.splitDockWidget(placed, following, direction)
            following.show()

    def _toggle_enlarged(self, dock: Dock) -> None:
        self.set_shown(True) if dock is self.enlarged and not self._presenting else self.enlarge(dock)
        dock.content.setFocus()

    def _toggled(self, dock: Dock, shown: bool) -> None:
        """A panel that is called up while another is enlarged takes its place."""

        def replace() -> None:
            if self.enlarged not in (None, dock) and dock.isVisible():
                self.enlarge(dock)

        if shown and self.enlarged:
            QTimer.singleShot(0, self, replace)  # Qt is still showing it.

    def _show_only(self, kept: Dock | None) -> None:
        self._full_layout, self.enlarged = self._host.saveState(_LAYOUT_VERSION), kept
        for dock in self.docks:
            dock.setVisible(dock is kept)
            dock.show_enlarged(dock is kept)

    def _restore_full_layout(self) -> None:
        if self._full_layout is not None:
            self._host.restoreState(self._full_layout, _LAYOUT_VERSION)
        if self.enlarged:
            self.enlarged.show_enlarged(False)
        self._full_layout = self.enlarged = None
