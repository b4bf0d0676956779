"""The warnings under a translation."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QListWidget, QListWidgetItem, QPushButton, QWidget

from beamscope.engine.events import Flag
from beamscope.gui.theme import appearance, icon
from beamscope.gui.widgets.naming import described
from beamscope.gui.widgets.text import tooltip

_MOST_WRAPPED = 3  # More flags than this get one line each.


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
        for signal in (self.list.clicked, self.list.activated):
            signal.connect(lambda index: self.chosen.emit(*self._listed[index.row()]))
        self.retry = described(QPushButton("Retry without repeats"), "Translate again with n-gram blocking")
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.list, 1)
        row.addWidget(self.retry, 0, Qt.AlignmentFlag.AlignBottom)
        self.hide()

    def show_flags(self, sentences: Sequence[Sequence[Flag]], room: QSize) -> None:
        """`room` is the most that the list may take."""
        listed = [(index, flag) for index, flags in enumerate(sentences) for flag in flags]
        look = appearance().colours, appearance().zoom, room, len(sentences) > 1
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
        self.retry.setVisible(any(flag.kind == "repetition" for _, flag in listed))
        self._fit(room)
        self.setVisible(bool(listed))

    def _fit(self, room: QSize) -> None:
        rows, metrics = self.list, self.fontMetrics()
        beside = rows.iconSize().width() + self.retry.sizeHint().width() * (not self.retry.isHidden()) + 30
        space = QRect(0, 0, room.width() - beside, 0)
        items = [rows.item(row) for row in range(rows.count())]
        line = metrics.height() + 2
        heights = [
            metrics.boundingRect(space, Qt.TextFlag.TextWordWrap, item.text()).height() + 2
            for item in items[:_MOST_WRAPPED]
        ]
        wraps = len(items) <= _MOST_WRAPPED and sum(heights) <= room.height()
        if not wraps:
            heights = [line] * len(items)
        for item, height in zip(items, heights, strict=True):
            item.setSizeHint(QSize(0, height))
        rows.setWordWrap(wraps)
        rows.setFixedHeight(sum(heights if wraps else heights[: max(room.height() // line, 1)]) + 2)
