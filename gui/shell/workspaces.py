"""The switch between the workspaces. Each has menus of its own, and is built when first wanted."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QStackedWidget, QWidget

from beamscope.gui.widgets.actions import Action, ActionButton
from beamscope.gui.widgets.layouts import hbox


class Workspaces(QStackedWidget):
    switched = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.name = ""
        self.switches: dict[str, Action] = {}
        self.pages: dict[str, QWidget] = {}  # Those built so far.
        self.owned: dict[str, list[QAction]] = {}  # On show, with their keys, in that workspace alone.
        self.bar = QWidget()
        self._builders: dict[str, Callable[[], QWidget]] = {}
        self._group = QActionGroup(self)
        self._row = hbox(on=self.bar, margins=(0, 0, 8, 0), spacing=2)

    def add(self, name: str, build: Callable[[], QWidget]) -> None:
        self._builders[name], self.owned[name] = build, []
        switch = Action(
            self, name, partial(self.go_to, name), keys=f"Alt+{len(self._builders)}", checked=False
        )
        self.switches[name] = switch
        self._group.addAction(switch)
        self._row.addWidget(button := ActionButton(switch))
        button.setObjectName("workspace")

    def page(self, name: str) -> QWidget:
        if name not in self.pages:
            self.pages[name] = self._builders[name]()
            self.addWidget(self.pages[name])
        return self.pages[name]

    def go_to(self, name: str) -> None:
        if name == self.name:
            return
        self.name = name
        self.setCurrentWidget(self.page(name))
        self.switches[name].setChecked(True)
        for owner, actions in self.owned.items():
            for action in actions:
                action.setVisible(owner == name)
        self.switched.emit()

    def minimumSizeHint(self) -> QSize:
        """That of the workspace on show, so that a hidden one does not stop the window from shrinking."""
        return (self.currentWidget() or self.bar).minimumSizeHint()
