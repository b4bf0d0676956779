"""What a presenter has in place of the hidden toolbar, menus and panels."""

from PySide6.QtWidgets import QComboBox, QMainWindow, QMenu, QWidget

from beamscope.gui.explore.workspace import Explore
from beamscope.gui.lessons.stage import Stage
from beamscope.gui.lessons.views import enlarged_panel
from beamscope.gui.widgets.actions import Action, ActionButton
from beamscope.gui.widgets.layouts import hbox
from beamscope.gui.widgets.naming import described


class PresenterControls(QWidget):
    def __init__(self, window: QMainWindow, explore: Explore, stage: Stage) -> None:
        super().__init__()
        self._window = window
        self.menus = QMenu(self)
        self.menus.aboutToShow.connect(self._list_menus)
        # These keys work only while their buttons are in sight.
        self.toolbar = Action(
            self,
            "Languages, model and strategy",
            lambda: stage.show_toolbar(self.toolbar.isChecked()),
            keys="F9",
            picture="settings",
            checked=False,
        )
        opener = Action(self, "Menu", self._open_menus, keys="F10")
        opener.setIconText("Menu ▾")
        self._switch, self._opener = ActionButton(self.toolbar), ActionButton(opener)
        self.panel = described(QComboBox(), "The panel on show")
        for dock in explore.panels.docks:
            self.panel.addItem(dock.windowTitle(), dock.objectName())
        self.panel.addItem("Texts only", None)
        self.panel.activated.connect(
            lambda: stage.arrange(self.panel.currentData(), self.panel.currentData() is not None)
        )
        explore.panels.arranged.connect(
            lambda: self.panel.setCurrentIndex(self.panel.findData(enlarged_panel(explore)))
        )
        hbox(self.panel, self._switch, self._opener, on=self, margins=0, spacing=4)

    def set_searching(self, searching: bool) -> None:
        """A page without a search has no settings and no panels."""
        for widget in (self.panel, self._switch):
            widget.setVisible(searching)

    def _open_menus(self) -> None:
        self.menus.popup(self._opener.mapToGlobal(self._opener.rect().bottomLeft()))

    def _list_menus(self) -> None:
        """Copy the window's menus on first use, since the menu bar is filled after this is made."""
        if self.menus.isEmpty():
            self.menus.addActions(self._window.menuBar().actions())
