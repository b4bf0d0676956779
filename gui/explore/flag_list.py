"""The warnings under a translation."""

from collections.abc import Sequence

from PySide6.QtCore import (
    QAbstractItemModel,
    QEvent,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QKeySequence, QMouseEvent, QPainter, QShortcut
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from beamscope.engine.events import Flag
from beamscope.gui.widgets.naming import described
from beamscope.gui.widgets.text import tooltip
from beamscope.gui.widgets.theme import appearance, icon

_MOST_WRAPPED = 3  # More flags than this get one line each.
_Index = QModelIndex | QPersistentModelIndex


class FlagList(QWidget):
    chosen = Signal(int, object)  # A sentence's index, and one of its flags.
    dismissed = Signal(int, object)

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
        self.list.setItemDelegate(crosses := _Crosses(self.list))
        crosses.clicked.connect(self._dismiss, Qt.ConnectionType.QueuedConnection)
        for key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            shortcut = QShortcut(QKeySequence(key), self.list, context=Qt.ShortcutContext.WidgetShortcut)
            shortcut.activated.connect(lambda: self._dismiss(self.list.currentRow()))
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
            text = f"Sentence {index + 1}: {flag.message}" if len(sentences) > 1 else flag.message
            message = f"{number}/{len(listed)}  {text}" if len(listed) > 1 else text
            QListWidgetItem(icon("warning", appearance().colours.alert), message, self.list).setToolTip(
                tooltip(message, "To dismiss it, click its cross or press Delete.")
            )
        self.list.setIconSize(appearance().icon_size * 0.9)
        self.retry.setVisible(any(flag.kind == "repetition" for _, flag in listed))
        self._fit(room)
        self.setVisible(bool(listed))

    def _dismiss(self, row: int) -> None:
        if 0 <= row < len(self._listed):
            self.dismissed.emit(*self._listed[row])

    def _fit(self, room: QSize) -> None:
        rows, metrics = self.list, self.fontMetrics()
        beside = (
            2 * rows.iconSize().width() + self.retry.sizeHint().width() * (not self.retry.isHidden()) + 30
        )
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


class _Crosses(QStyledItemDelegate):
    """Draws a cross at the end of each row."""

    clicked = Signal(int)  # The row.

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        cross, text = _cross(option), QStyleOptionViewItem(option)
        text.rect = option.rect.adjusted(0, 0, -cross.width(), 0)
        super().paint(painter, text, index)
        icon("close", appearance().colours.muted).paint(painter, cross)

    def editorEvent(
        self, event: QEvent, model: QAbstractItemModel, option: QStyleOptionViewItem, index: _Index
    ) -> bool:
        is_click = event.type() == QEvent.Type.MouseButtonRelease
        if (
            is_click
            and isinstance(event, QMouseEvent)
            and _cross(option).contains(event.position().toPoint())
        ):
            self.clicked.emit(index.row())
            return True
        return False


def _cross(option: QStyleOptionViewItem) -> QRect:
    side = option.fontMetrics.height() + 2
    return QRect(option.rect.right() - side, option.rect.center().y() - side // 2, side, side)
