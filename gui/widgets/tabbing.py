"""The order of tab stops. Qt puts a new widget last in its window, wherever it stands."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget


def put_before(stop: QWidget, widgets: Iterable[QWidget]) -> None:
    for widget in widgets:
        if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and widget.window() is stop.window():
            QWidget.setTabOrder(stop, widget)
            QWidget.setTabOrder(widget, stop)


def stops_within(parent: QWidget) -> list[QWidget]:
    """Its tab stops, in their present order."""
    stops, widget = [], parent.nextInFocusChain()
    while widget is not None and widget is not parent:
        if (
            parent.isAncestorOf(widget)
            and widget.focusPolicy() & Qt.FocusPolicy.TabFocus
            and not widget.focusProxy()
        ):
            stops.append(widget)
        widget = widget.nextInFocusChain()
    return stops
