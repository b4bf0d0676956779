"""A movable panel with its controls in its heading, and there too the tabs of the panels behind it."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QDockWidget, QFrame, QTabBar, QWidget

from beamscope.gui.widgets.actions import Action, ActionButton
from beamscope.gui.widgets.layouts import STRETCH, hbox, vbox
from beamscope.gui.widgets.naming import styled
from beamscope.gui.widgets.text import plain_label


class Dock(QDockWidget):
    enlarge_requested = Signal()
    export_requested = Signal()
    tab_chosen = Signal(object)  # Another dock.

    def __init__(
        self, host: QWidget, name: str, title: str, content: QWidget, controls: Sequence[QWidget] = ()
    ) -> None:
        super().__init__(title, host)
        self.setObjectName(name)
        self.content = content
        content.setAccessibleName(title)
        self.enlarge = Action(self, "Enlarge this panel", self.enlarge_requested.emit, picture="enlarge")
        self.export = Action(self, f"Export “{title}”…", self.export_requested.emit, picture="export")
        self._title, self.tabs = plain_label(title, "title"), _Tabs()
        self._title.setIndent(7)
        self._tabbed: list[Dock] = []
        self.tabs.currentChanged.connect(self._choose_tab)

        heading = styled(QFrame(), "heading")
        self._buttons = ActionButton(self.export), ActionButton(self.enlarge)
        buttons = *controls, *self._buttons
        hbox(self._title, self.tabs, STRETCH, *buttons, on=heading, margins=(3, 1, 4, 0), spacing=4)
        self.tabs.hide()
        self.setTitleBarWidget(heading)

        body = styled(QFrame(), "body")
        vbox(content, on=body, margins=(4, 1, 4, 3))
        self.setWidget(body)

    @property
    def is_in_front(self) -> bool:
        """Whether it can be seen. Qt keeps a tab that is behind another visible, but outside the window."""
        return self.isVisible() and (self.isFloating() or self.geometry().right() >= 0)

    def show_tabs(self, docks: Sequence["Dock"]) -> None:
        """Offer these docks, of which this is one, in place of the title. One alone needs no tab."""
        if list(docks) == self._tabbed:
            return
        self._tabbed = list(docks)
        self.tabs.blockSignals(True)
        while self.tabs.count():
            self.tabs.removeTab(0)
        for dock in docks:
            self.tabs.setTabToolTip(self.tabs.addTab(dock.windowTitle()), dock.windowTitle())
        self.tabs.setCurrentIndex(self._tabbed.index(self))
        self.tabs.blockSignals(False)
        self.tabs.setVisible(len(docks) > 1)
        self._title.setVisible(len(docks) == 1)

    def show_buttons(self, shown: bool) -> None:
        """Those that export and enlarge it."""
        for button in self._buttons:
            button.setVisible(shown)

    def show_enlarged(self, enlarged: bool) -> None:
        self.enlarge.relabel(
            *(("Show all panels", "shrink") if enlarged else ("Enlarge this panel", "enlarge"))
        )

    def _choose_tab(self, index: int) -> None:
        """Each dock has tabs of its own, so these go on showing this dock as the current one."""
        if (chosen := self._tabbed[index]) is not self:
            self.tabs.setCurrentIndex(self._tabbed.index(self))
            self.tab_chosen.emit(chosen)


class _Tabs(QTabBar):
    """The mouse passes through the current tab to the dock, which can thus be dragged by it."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("panels")
        self.setAccessibleName("Panels")
        self.setDrawBase(False)
        self.setExpanding(False)
        self.setElideMode(Qt.TextElideMode.ElideRight)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self.tabAt(event.position().toPoint())
        if index in (-1, self.currentIndex()) or event.button() != Qt.MouseButton.LeftButton:
            event.ignore()
        else:
            self.setCurrentIndex(index)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        event.ignore()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        event.ignore()
