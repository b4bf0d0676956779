"""A view in a frame, under a title and its controls."""

from PySide6.QtWidgets import QFrame, QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from beamscope.gui.widgets.naming import styled
from beamscope.gui.widgets.text import plain_label


def card(content: QWidget, title: str = "", *controls: QWidget, fill: bool = False) -> QFrame:
    """The controls stand on the right. With `fill`, the first takes all the spare room."""
    frame = styled(QFrame(), "card")
    column = QVBoxLayout(frame)
    column.setContentsMargins(4, 4, 4, 4)
    if title:
        heading = QHBoxLayout()
        heading.setContentsMargins(6, 2, 4, 0)
        heading.setSpacing(8)
        heading.addStrut(QLineEdit().sizeHint().height() + 2)  # Titles line up, whatever the controls.
        heading.addWidget(plain_label(title, "title"), not fill)
        for control in controls:
            heading.addWidget(control, fill and control is controls[0])
        column.addLayout(heading)
        content.setAccessibleName(content.accessibleName() or title)
    column.addWidget(content, 1)
    return frame
