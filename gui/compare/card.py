"""A view in a frame, under a title and its controls."""

from PySide6.QtWidgets import QFrame, QGridLayout, QWidget

from beamscope.gui.widgets.naming import styled
from beamscope.gui.widgets.text import plain_label


def card(content: QWidget, title: str = "", control: QWidget | None = None) -> QFrame:
    frame = styled(QFrame(), "card")
    grid = QGridLayout(frame)
    grid.setContentsMargins(6, 5, 6, 5)
    if control:
        grid.addWidget(plain_label(f" {title}", "title"), 0, 0)
        grid.addWidget(control, 0, 1)
        grid.setRowMinimumHeight(
            0, frame.fontMetrics().height() + 12
        )  # Titles line up, whatever the control.
    grid.addWidget(content, 1, 0, 1, 2)
    grid.setColumnStretch(0, 1)
    grid.setRowStretch(1, 1)
    return frame
