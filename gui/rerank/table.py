"""The n-best list in its new order, with every term of the score."""

import math
from collections.abc import Sequence
from functools import lru_cache

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QResizeEvent, QTextLayout
from PySide6.QtWidgets import (
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
)

from beamscope.engine.analysis.differences import differences
from beamscope.engine.analysis.reranking import Reranked
from beamscope.engine.events import Span
from beamscope.gui.widgets.canvas import LEFT, RIGHT, write, write_across
from beamscope.gui.widgets.grid import Cell, Grid
from beamscope.gui.widgets.text import number, scaled, tooltip
from beamscope.gui.widgets.theme import appearance
from beamscope.gui.widgets.wrapping import with_carets, wrapped

Index = QModelIndex | QPersistentModelIndex
MOVE, TEXT, LENGTH = 1, 2, 6
_COLUMNS = {
    "#": "Rank by the combined score. ✓ marks the translation in use.",
    "Move": "Places gained or lost against the search's own ranking.",
    "Hypothesis": "Underlined words differ from the search's best; ‸ marks words left out. "
    "Click one, or press Enter on it, to make it the translation.",
    "log p(y|x)": "The translation given the source, in nats. The best has the longest bar.",
    "log p(x|y)": "The source given the translation, in nats. The best has the longest bar.",
    "log p(y)": "The translation on its own, in nats. The best has the longest bar.",
    "|y|": "Length in the translation model's tokens, with the end of the sentence.",
    "Score": "The weighted sum of the four terms.",
}
_WIDTHS = (2.4, 3.0, 0, 4.8, 4.8, 4.8, 2.4, 4.8)  # In lines of text.
_SHARE = Qt.ItemDataRole.UserRole  # Of a number's bar: 0 for the column's worst, 1 for its best.
_PADDING = 7
_EMPTY = "(empty)"


class RerankTable(QTreeWidget):
    chosen = Signal(int)  # A hypothesis's node.

    def __init__(self) -> None:
        super().__init__()
        self.setIndentation(0)
        self.setAccessibleName("Reranked hypotheses")
        self.ranked: Sequence[Reranked] = ()
        self.message, self.is_right_to_left = "", False
        self.in_use: int | None = None  # The node of the one that Explore has as its translation.
        self.setItemDelegate(_RankDelegate(self))
        self.setVerticalScrollMode(QTreeWidget.ScrollMode.ScrollPerPixel)
        self.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        self.setHeaderLabels(list(_COLUMNS))
        self.header().setStretchLastSection(False)
        self.header().setSectionsMovable(False)
        self.header().setMinimumSectionSize(16)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        for column, meaning in enumerate(_COLUMNS.values()):
            self.headerItem().setToolTip(column, tooltip(meaning))
            self.headerItem().setTextAlignment(column, LEFT if column == TEXT else RIGHT)
        self.clicked.connect(self._choose)

    def display(self, ranked: Sequence[Reranked], in_use: int | None, message: str) -> None:
        """Rows are rewritten in place, so that dragging a weight does not scroll the table."""
        self.ranked, self.in_use, self.message = ranked, in_use, message
        while self.topLevelItemCount() > len(ranked):
            self.takeTopLevelItem(len(ranked))
        numbers = [(*each.terms, each.score) for each in ranked]
        shares = [_shares(column) for column in zip(*numbers, strict=True)]
        for row, each in enumerate(ranked):
            item, gained = self.topLevelItem(row) or QTreeWidgetItem(self), each.was - row
            item.setText(0, f"✓ {row + 1}" if each.hypothesis.node == in_use else str(row + 1))
            item.setText(MOVE, f"{'▲' if gained > 0 else '▼'} {abs(gained)}" if gained else "=")
            item.setText(TEXT, each.hypothesis.text or _EMPTY)
            for column, (value, share) in enumerate(zip(numbers[row], shares, strict=True), TEXT + 1):
                item.setText(column, "–" if value is None else number(value, 0 if column == LENGTH else 2))
                item.setData(column, _SHARE, None if column == LENGTH else share[row])
        self._size()

    def text_layout(self, row: int) -> QTextLayout:
        best = min(self.ranked, key=lambda each: each.was).hypothesis
        text, marks = _marked(self.ranked[row].hypothesis.text, best.text)
        width = self.columnWidth(TEXT) - 2 * _PADDING
        return wrapped(text, self.font(), width, marks, backwards=self.is_right_to_left)

    def stand_in(self) -> Grid:
        """For an export: the same rows, as a drawing."""
        rows = [[Cell(title, "muted", right=column != TEXT) for column, title in enumerate(_COLUMNS)]]
        for item in filter(None, map(self.topLevelItem, range(self.topLevelItemCount()))):
            rows.append([Cell(item.text(column), right=True) for column in range(len(_COLUMNS))])
            rows[-1][TEXT] = Cell(item.text(TEXT), backwards=self.is_right_to_left)
        grid = Grid()
        grid.message = self.message
        grid.display(rows, wide=[TEXT])
        return grid

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._choose(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._size()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        write_across(self, self.message)

    def _size(self) -> None:
        line = self.fontMetrics().height()
        widths = [round(width * line) for width in _WIDTHS]
        widths[TEXT] = max(self.maximumViewportSize().width() - 10 - sum(widths), 10 * line)
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width)
        self.scheduleDelayedItemsLayout()

    def _choose(self, index: Index) -> None:
        if index.isValid():
            self.chosen.emit(self.ranked[index.row()].hypothesis.node)


class _RankDelegate(QStyledItemDelegate):
    def __init__(self, table: RerankTable) -> None:
        super().__init__(table)
        self._table = table

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        if index.column() != TEXT or index.row() >= len(self._table.ranked):
            return QSize(0, 0)
        return QSize(0, round(self._table.text_layout(index.row()).boundingRect().height()) + 2 * _PADDING)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        table, colours, area = self._table, appearance().colours, QRectF(option.rect)
        row, text, share = index.row(), index.data(), index.data(_SHARE)
        painter.save()
        if table.ranked[row].hypothesis.node == table.in_use:
            painter.fillRect(area, colours.tint(colours.accent, 0.1))
        has_focus = table.hasFocus() and row == table.currentIndex().row()
        painter.setPen(QColor(colours.accent) if has_focus else colours.tint(colours.border, 0.6))
        for height in (option.rect.bottom(), option.rect.top())[: 1 + has_focus]:
            painter.drawLine(option.rect.left(), height, option.rect.right(), height)
        if index.column() == TEXT:
            painter.setPen(QColor(colours.text))
            table.text_layout(row).draw(painter, area.topLeft() + QPointF(_PADDING, _PADDING))
        else:
            line = QRectF(
                area.left() + 12, area.top() + _PADDING, area.width() - 17, option.fontMetrics.height()
            )
            if share is not None:
                bar = line.adjusted((line.width() - 5) * (1 - share), line.height(), -2, 3)
                painter.fillRect(bar, colours.tint(colours.accent, 0.65))
            inks = {"▲": colours.finished, "▼": colours.alert, "=": colours.muted, "–": colours.muted}
            painter.setFont(scaled(table.font(), 1, bold=share == 1))
            write(painter, line.adjusted(-12, 0, -2, 0), text, inks.get(text[0], colours.text), RIGHT)
        painter.restore()


def _shares(column: Sequence[float | None]) -> list[float | None]:
    finite = [value for value in column if value is not None and math.isfinite(value)]
    low, high = min(finite, default=0), max(finite, default=0)
    return [
        None if value is None or low == high else max((value - low) / (high - low), 0) for value in column
    ]


@lru_cache(maxsize=256)
def _marked(text: str, reference: str) -> tuple[str, list[Span]]:
    return with_carets(text, differences(text, reference)) if text else (_EMPTY, [])
