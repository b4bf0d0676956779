"""The order of tab stops. Qt puts a new widget last in its window, wherever it stands."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget


def put_before(stop: QWidget, widgets: Iterable[QWidget]) -> None:
    for widget in widgets:
        if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and widget.window() is stop.window():
            QWidget.setTabOrder(stop, widget)
            QWidget.setTabOrder(widget, stop)
