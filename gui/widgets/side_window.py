"""Windows that open beside the main one."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QVBoxLayout, QWidget

from beamscope.gui.widgets.actions import Action
from beamscope.gui.widgets.theme import appearance


class SideWindow(QWidget):
    def __init__(self, parent: QWidget, title: str, size: QSize) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle(title)
        self.addAction(Action(self, "Close", self.close, keys=QKeySequence.StandardKey.Close))
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(8, 8, 8, 8)
        fit_to_screen(self, size)

    def bring_up(self) -> None:
        bring_to_front(self)


def fit_to_screen(window: QWidget, size: QSize) -> None:
    """`size` is for the normal text size."""
    window.resize((size * appearance().zoom).boundedTo(window.screen().availableSize() * 0.92))


def bring_to_front(window: QWidget) -> None:
    window.setWindowState(window.windowState() & ~Qt.WindowState.WindowMinimized)
    window.show()
    window.raise_()
    window.activateWindow()
