"""The inspection panels, and their arrangement in docks."""

import math
from collections.abc import Callable
from functools import partial
from itertools import groupby, pairwise
from typing import TypeVar, cast

from PySide6.QtCore import QByteArray, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QMainWindow, QTabBar, QWidget

from beamscope.gui.inspection.attention_panel import AttentionPanel
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.inspection.panel import Panel, panel_classes
from beamscope.gui.inspection.playback import Playback
from beamscope.gui.inspection.search_panel import SearchPanel
from beamscope.gui.widgets.dock import Dock
from beamscope.gui.widgets.refresher import Refresher
from beamscope.gui.widgets.tabbing import put_before, stops_within

# The version numbers of Qt's saved state, which tell who sets the editors' height: their text, or the user.
_FITTED_LAYOUT, _USER_SPLIT_LAYOUT = 1, 2
_FIRST_ROW_HEIGHT, _OTHER_ROWS_HEIGHT = 0.46, 0.36  # Shares of the window, until the editors are fitted.
_LEAST_HEIGHT = 0.45  # The share of the window that the panels keep, however long the text is.

P = TypeVar("P", bound=Panel)


class Panels(QObject):
    arranged = Signal()  # Another panel is enlarged or none is, or the layout was replaced.

    def __init__(
        self, host: QMainWindow, inspection: Inspection, refresher: Refresher, onward: QAction
    ) -> None:
        super().__init__(host)
        self._host, self._refresher = host, refresher
        # The full arrangement, while panels are hidden or one is enlarged.
        self._full_layout: QByteArray | None = None
        self.is_presenting = False
        self.enlarged: Dock | None = None
        self.is_split_by_user = False  # Whether the user has dragged the gap below the editors.
        panels: list[Panel] = [kind(inspection) for kind in panel_classes()]
        self._by_class = {type(panel): panel for panel in panels}
        self.search, self.attention = self.get(SearchPanel), self.get(AttentionPanel)
        self.search.offer(onward)
        self.playback = Playback(inspection)
        self._panels = {
            Dock(host, panel.DOCK.name, panel.DOCK.title, cast(QWidget, panel), panel.controls): panel
            for panel in panels
        }
        self._refreshes = {panel: partial(self._refresh_dock, dock) for dock, panel in self._panels.items()}
        self.docks = list(self._panels)
        places = {dock: (panel.DOCK.row, panel.DOCK.column) for dock, panel in self._panels.items()}
        self._areas = [list(tabs) for _, tabs in groupby(self.docks, places.get)]
        fronts = (tabs[0] for tabs in self._areas)
        self._rows = [list(row) for _, row in groupby(fronts, lambda dock: places[dock][0])]
        self._retabbing = QTimer(self, singleShot=True, interval=0)  # Once Qt has finished moving a dock.
        self._retabbing.timeout.connect(self._show_tabs)
        for dock in self.docks:
            dock.enlarge_requested.connect(partial(self._toggle_enlarged, dock))
            dock.tab_chosen.connect(partial(self._switch_tab, dock))
            dock.visibilityChanged.connect(partial(self._visibility_changed, dock))
            dock.toggleViewAction().toggled.connect(partial(self._toggled, dock))
            for moved in (dock.dockLocationChanged, dock.topLevelChanged):
                moved.connect(lambda _: self._retabbing.start())
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow_focus)
        host.setDockNestingEnabled(True)
        host.addToolBar(Qt.ToolBarArea.BottomToolBarArea, self.playback)
        self._place()
        self._order_tab_stops()

    def get(self, kind: type[P]) -> P:
        return cast(P, self._by_class[kind])

    def refresh(self) -> None:
        visible = (panel for dock, panel in self._panels.items() if dock.is_in_front)
        self._refresher.request(self.playback.refresh, *map(self.refresh_of, visible))

    def refresh_of(self, panel: Panel) -> Callable[[], None]:
        """What the refresher runs for a panel."""
        return self._refreshes[panel]

    def set_shown(self, shown: bool) -> None:
        self._restore_full_layout()
        if not shown:
            self._show_only(None)
        elif self.is_presenting:
            self.enlarge(self.docks[0])
        self.playback.setVisible(shown)
        self._show_tabs()
        self.arranged.emit()

    def set_presenting(self, presenting: bool) -> None:
        """Large text leaves room for one panel only."""
        self.is_presenting = presenting
        self.playback.set_presenting(presenting)
        for dock in self.docks:
            dock.show_buttons(not presenting)

    def enlarge(self, dock: Dock) -> None:
        self._restore_full_layout()
        self._show_only(dock)
        self._host.resizeDocks([dock], [round(self._host.height() * 0.72)], Qt.Orientation.Vertical)
        self._show_tabs()
        dock.content.setFocus()
        self.arranged.emit()

    def bring_forward(self, dock: Dock) -> None:
        """Show a panel in front of its fellow tabs, or in place of the one that is enlarged."""
        if self.enlarged not in (None, dock):
            self.enlarge(dock)
        dock.show()
        dock.raise_()

    def reset(self) -> None:
        self._restore_full_layout()
        self.is_split_by_user = False
        self._place()
        self.balance()
        self.set_shown(True)

    def yield_height(self, pixels: int) -> None:
        """Give the editors this much of the height of the panels below them, or take it if negative."""
        host, bottom = self._host, Qt.DockWidgetArea.BottomDockWidgetArea
        docks = [d for d in self.docks if d.is_in_front and not d.isFloating()]
        docks = [dock for dock in docks if host.dockWidgetArea(dock) == bottom]
        if not docks:
            return
        now = max(dock.y() + dock.height() for dock in docks) - min(dock.y() for dock in docks)
        wanted = max(now - pixels, round(host.height() * _LEAST_HEIGHT))
        if not 0 <= wanted - now <= 2:  # Rounding may leave the editors a pixel or two to spare.
            heights = [dock.height() + math.floor((wanted - now) * dock.height() / now) for dock in docks]
            host.resizeDocks(docks, heights, Qt.Orientation.Vertical)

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
        return bytes((self._full_layout or self._state()).data())

    def restore(self, layout: bytes) -> bool:
        """Panels that are newer than the layout become tabs behind those that they were declared with."""
        if not self._restore_state(QByteArray(layout)):
            return False
        for tabs in self._areas:
            known = [dock for dock in tabs if _is_named_in(layout, dock)]
            docked = [dock for dock in known if not (dock.isHidden() or dock.isFloating())]
            if docked and known != tabs:
                front = next((dock for dock in docked if dock.is_in_front), docked[0])
                self._stack([front, *(dock for dock in tabs if dock not in known)])
        self._retabbing.start()
        return True

    def _refresh_dock(self, dock: Dock) -> None:
        if not dock.is_in_front:
            return  # Rearranging shows every panel for a moment, and some would ask the model for nothing.
        panel = self._panels[dock]
        if panel.prepare():
            self._refresher.request(self.refresh_of(panel))
        else:
            panel.refresh()

    def _state(self) -> QByteArray:
        return self._host.saveState(_USER_SPLIT_LAYOUT if self.is_split_by_user else _FITTED_LAYOUT)

    def _restore_state(self, state: QByteArray) -> bool:
        self.is_split_by_user = self._host.restoreState(state, _USER_SPLIT_LAYOUT)
        return self.is_split_by_user or self._host.restoreState(state, _FITTED_LAYOUT)

    def _place(self) -> None:
        for dock in self.docks:
            dock.setFloating(False)
            self._host.removeDockWidget(dock)
        self._host.addDockWidget(Qt.DockWidgetArea.BottomDockWidgetArea, self.docks[0])
        self.docks[0].show()
        self._split([row[0] for row in self._rows], Qt.Orientation.Vertical)
        for row in self._rows:
            self._split(row, Qt.Orientation.Horizontal)
        for tabs in self._areas:
            self._stack(tabs)

    def _order_tab_stops(self) -> None:
        """Panel by panel in reading order, and then the playback bar."""
        stops = stops_within(self._host)
        first = next(filter(self.playback.isAncestorOf, stops))
        for dock in self.docks:
            put_before(first, filter(dock.isAncestorOf, stops))

    def _stack(self, docks: list[Dock]) -> None:
        """Put docks behind the first, which is in place already."""
        for dock in docks[1:]:
            self._host.tabifyDockWidget(docks[0], dock)
            dock.show()
        if layout := self._host.layout():
            layout.activate()  # Qt raises a tab only once it has made its tab bar.
        docks[0].raise_()

    def _show_tabs(self) -> None:
        """Each heading offers the panels that share its place: all of them, while one is enlarged.

        A presentation has no room for that, and its own bar chooses the panel.
        """
        others = [] if self.is_presenting else self.docks
        for dock in self.docks:
            fellows = others if dock is self.enlarged else self._host.tabifiedDockWidgets(dock)
            is_offered = {each for each in fellows if self.enlarged or not each.isHidden()}
            dock.show_tabs([each for each in self.docks if each is dock or each in is_offered])
        for bar in self._host.findChildren(QTabBar, options=Qt.FindChildOption.FindDirectChildrenOnly):
            bar.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Qt's own, to which the theme gives no height.
            bar.setDrawBase(False)
            bar.setUsesScrollButtons(False)

    def _switch_tab(self, shown: Dock, chosen: Dock) -> None:
        by_keyboard = shown.tabs.hasFocus()
        self.bring_forward(chosen)
        (chosen.tabs if by_keyboard else chosen.content).setFocus()

    def _visibility_changed(self, dock: Dock, visible: bool) -> None:
        self._retabbing.start()
        if visible:
            self._refresher.request(self.refresh_of(self._panels[dock]))

    def _follow_focus(self, _: QWidget | None, focused: QWidget | None) -> None:
        """The Tab key also reaches the panels that are behind others."""
        for dock in self.docks:
            if focused and dock.isVisible() and not dock.is_in_front and dock.isAncestorOf(focused):
                dock.raise_()

    def _split(self, docks: list[Dock], direction: Qt.Orientation) -> None:
        """Line up docks after the first, which is in place already."""
        for placed, following in pairwise(docks):
            self._host.splitDockWidget(placed, following, direction)
            following.show()

    def _toggle_enlarged(self, dock: Dock) -> None:
        if dock is self.enlarged and not self.is_presenting:
            self.set_shown(True)
            dock.raise_()
        else:
            self.enlarge(dock)
        dock.content.setFocus()

    def _toggled(self, dock: Dock, shown: bool) -> None:
        """A panel that is called up while another is enlarged takes its place."""

        def replace() -> None:
            if self.enlarged not in (None, dock) and dock.isVisible():
                self.enlarge(dock)

        if shown and self.enlarged:
            QTimer.singleShot(0, self, replace)  # Qt is still showing it.

    def _show_only(self, kept: Dock | None) -> None:
        self._full_layout, self.enlarged = self._state(), kept
        self.is_split_by_user = False
        for dock in self.docks:
            dock.setVisible(dock is kept)
            dock.show_enlarged(dock is kept)

    def _restore_full_layout(self) -> None:
        if self._full_layout is not None:
            self._restore_state(self._full_layout)
        if self.enlarged:
            self.enlarged.show_enlarged(False)
        self._full_layout = self.enlarged = None


def _is_named_in(layout: bytes, dock: Dock) -> bool:
    """Qt stores a dock's name as its length in bytes, and then UTF-16."""
    name = dock.objectName().encode("utf-16-be")
    return len(name).to_bytes(4, "big") + name in layout
