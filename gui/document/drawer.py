"""A panel that opens below the table, and is closed again."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QSplitter, QWidget

from beamscope.engine.document.workbench import Workbench
from beamscope.gui.document.editing import Editing
from beamscope.gui.widgets.actions import Action, ActionButton


class Drawer(QFrame):
    """It closes with Escape, and with its project."""

    opened = Signal()

    def __init__(self, editing: Editing) -> None:
        super().__init__(editing.table)
        self.setObjectName("card")
        self.editing = editing
        self.bench: Workbench | None = None  # While it is open.
        self.close_button = ActionButton(Action(self, "Close", self.dismiss, picture="close"))
        editing.changed.connect(self._close_if_left)
        self.hide()

    def pull_out(self) -> None:
        self.bench = self.editing.bench
        self.opened.emit()
        self.show()
        QTimer.singleShot(0, self, self._keep_row_in_sight)  # Once the table has made room.

    def put_away(self) -> None:
        self.bench = None
        self.hide()

    def dismiss(self) -> None:
        self.put_away()
        self.editing.table.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.dismiss() if event.key() == Qt.Key.Key_Escape else super().keyPressEvent(event)

    def _keep_row_in_sight(self) -> None:
        table = self.editing.table
        table.scrollTo(table.currentIndex())

    def _close_if_left(self) -> None:
        if self.bench and self.bench is not self.editing.bench:
            self.put_away()


def with_drawers(table: QWidget, *drawers: Drawer) -> QSplitter:
    """The table above its drawers, of which one is open at a time."""
    column = QSplitter(Qt.Orientation.Vertical, handleWidth=6, childrenCollapsible=False)
    column.addWidget(table)
    for drawer in drawers:
        column.addWidget(drawer)
        drawer.hide()
        for other in drawers:
            if other is not drawer:
                drawer.opened.connect(other.put_away)
    column.setSizes([5500, *(4500 for _ in drawers)])
    return column
