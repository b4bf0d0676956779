"""The warnings under a translation."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QListWidget, QListWidgetItem, QPushButton, QWidget

from beamscope.engine.events import Flag
from beamscope.gui.theme import appearance, icon
from beamscope.gui.widgets.naming import described
from beamscope.gui.widgets.text import tooltip


class FlagList(QWidget):
    chosen = Signal(int, object)  # A sentence's index, and one of its flags.

    def __init__(self) -> None:
        super().__init__()
        self._listed: list[tuple[int, Flag]] = []
        self._look: object = None
        self.list = described(QListWidget(), "Warnings")
        self.list.setFrameShape(QFrame.Shape.NoFrame)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.list.setUniformItemSizes(True)
        for signal in (self.list.clicked, self.list.activated):
            signal.connect(lambda index: self.chosen.emit(*self._listed[index.row()]))
        self.retry = described(QPushButton("Retry without repeats"), "Translate again with n-gram blocking")
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.list, 1)
        row.addWidget(self.retry, 0, Qt.AlignmentFlag.AlignBottom)
        self.hide()

    def show_flags(self, sentences: Sequence[Sequence[Flag]], most_height: int) -> None:
        listed = [(index, flag) for index, flags in enumerate(sentences) for flag in flags]
        look = appearance().colours, appearance().zoom, most_height, len(sentences) > 1
        if (listed, look) == (self._listed, self._look):
            return
        self._listed, self._look = listed, look
        self.list.clear()
        for number, (index, flag) in enumerate(listed, 1):
            text = f"Sentence {index + 1}: " * (len(sentences) > 1) + flag.message
            message = f"{number}/{len(listed)}  " * (len(listed) > 1) + text
            QListWidgetItem(icon("warning", appearance().colours.alert), message, self.list).setToolTip(
                tooltip(message)
            )
        self.list.setIconSize(appearance().icon_size * 0.9)
        row = max(self.list.sizeHintForRow(0), 1)
        self.list.setFixedHeight(row * min(len(listed), max(most_height // row, 1)) + 2)
        self.retry.setVisible(any(flag.kind == "repetition" for flags in sentences for flag in flags))
        self.setVisible(bool(listed))
