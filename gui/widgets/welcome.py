"""What a workspace shows until a project is open."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QVBoxLayout

from beamscope.gui.widgets.naming import styled
from beamscope.gui.widgets.text import plain_label, tooltip


class Welcome(QFrame):
    def __init__(
        self, title: str, text: str, actions: Sequence[QAction], open_file: Callable[[Path], object]
    ) -> None:
        """The first action is the main one."""
        super().__init__()
        self.setObjectName("card")
        self._open_file = open_file
        self.recent: list[QPushButton] = []
        buttons = QHBoxLayout()
        buttons.addStretch()
        for action in actions:
            button = styled(QPushButton(action.text()), "primary" if action is actions[0] else "")
            button.clicked.connect(action.trigger)
            buttons.addWidget(button)
        buttons.addStretch()
        self._column = column = QVBoxLayout(self)
        column.setSpacing(10)
        column.addStretch(2)
        for label in (plain_label(title, "title"), plain_label(text, "muted", wrap=True)):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
            column.addWidget(label)
        column.addLayout(buttons)
        column.addStretch(3)

    def show_recent(self, paths: Sequence[Path]) -> None:
        for button in self.recent:
            button.deleteLater()
        self.recent = [QPushButton(path.name.replace("&", "&&"), flat=True) for path in paths]
        for button, path in zip(self.recent, paths, strict=True):
            button.setToolTip(tooltip(str(path)))
            button.clicked.connect(partial(lambda chosen, _=False: self._open_file(chosen), path))
            self._column.insertWidget(self._column.count() - 1, button, 0, Qt.AlignmentFlag.AlignHCenter)
