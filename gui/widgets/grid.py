"""A small table of wrapped text, drawn as a Canvas so that it exports like any other view."""

from bisect import bisect_right
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import accumulate

from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Signal
from PySide6.QtGui import QColor, QFont, QMouseEvent, QPainter, QTextLayout

from beamscope.engine.events import Span
from beamscope.gui.widgets.canvas import Canvas, pen
from beamscope.gui.widgets.text import scaled, tooltip
from beamscope.gui.widgets.wrapping import Styled, with_carets, wrapped

_NARROWEST = 13  # Of a wide column, in ems.


@dataclass(frozen=True)
class Cell:
    text: str
    ink: str = "text"  # One of the theme's colours.
    size: float = 1.0
    bold: bool = False
    right: bool = False
    backwards: bool = False
    changes: Sequence[Span] = ()
    tip: str = ""
    styles: Sequence[Styled] = ()  # For a cell without `changes`.


class Grid(Canvas):
    """The first row is the heading. The user chooses among the other rows, or with `by_column` among the
    columns after the first, which then stays in view."""

    chosen = Signal()
    opened = Signal()  # By a double click.

    def __init__(self, *, by_column: bool = False) -> None:
        super().__init__()
        self.rows: Sequence[Sequence[Cell]] = ()
        self.current: int | None = None  # From 0, without the heading.
        self._by_column = by_column
        self._wide: Collection[int] = ()
        self._key = ""
        self._layouts: list[list[QTextLayout]] = []
        self._key_layout = QTextLayout()
        self._lefts, self._tops = [0.0], [0.0]  # Each ends with the far edge.

    @property
    def count(self) -> int:
        return len(self.rows[0] if self._by_column else self.rows) - 1 if self.rows else 0

    def display(self, rows: Sequence[Sequence[Cell]], wide: Collection[int] = (), key: str = "") -> None:
        """The wide columns share the room that the others leave."""
        self.rows, self._wide, self._key = rows, wide, key
        if self.current is not None:
            self.current = min(self.current, self.count - 1) if self.count else None
        self._read_out()
        self.rearrange()

    def choose(self, index: int) -> None:
        self.current = index
        box, seen = self._box(index), self.area.translated(self.offset)
        x = max(min(seen.left(), box.left() - self._lefts[1]), box.right() - seen.width())
        y = max(min(seen.top(), box.top() if index else 0), box.bottom() - seen.height())
        self.scroll_to(QPointF(x, seen.top()) if self._by_column else QPointF(seen.left(), y))
        self._read_out()
        self.viewport().update()
        self.chosen.emit()

    def arrange(self) -> QSizeF:
        if not self.rows:
            return QSizeF(0, 0)
        em = self.em
        widths = [
            0 if index in self._wide else em + 1 + max(map(self._natural_width, column))
            for index, column in enumerate(zip(*self.rows, strict=True))
        ]
        share = max((self.room.width() - sum(widths)) / max(len(self._wide), 1), em * _NARROWEST)
        widths = [width or share for width in widths]
        self._layouts = [list(map(self._lay_out, row, widths)) for row in self.rows]
        heights = [max(each.boundingRect().height() for each in row) + em * 0.5 for row in self._layouts]
        self._lefts, self._tops = [0.0, *accumulate(widths)], [0.0, *accumulate(heights)]
        key_width = min(self._lefts[-1], self.room.width()) - em
        self._key_layout = wrapped(self._key, scaled(self.font(), 0.85), key_width)
        return QSizeF(self._lefts[-1], self._tops[-1] + self._key_layout.boundingRect().height() + em * 0.6)

    def draw(self, painter: QPainter) -> None:
        colours, em = self.colours, self.em
        held = self.offset.x() if self._by_column else 0.0
        painter.save()
        painter.translate(-self.offset)
        if self.current is not None and not self.is_exporting:
            painter.setBrush(colours.tint(colours.accent, 0.08))
            painter.setPen(pen(colours.accent))
            painter.drawRoundedRect(self._box(self.current).adjusted(1, 1, -1, -1), 5, 5)
        for column in reversed(range(len(self._lefts) - 1)):
            if column == 0 and held:
                painter.fillRect(QRectF(held, 0, self._lefts[1], self._tops[-1]), QColor(colours.surface))
            for cells, layouts, top in zip(self.rows, self._layouts, self._tops, strict=False):
                painter.setPen(QColor(getattr(colours, cells[column].ink)))
                layouts[column].draw(painter, QPointF((self._lefts[column] or held) + em / 2, top + em / 4))
        painter.setPen(pen(colours.tint(colours.muted, 0.2)))
        for top in self._tops[1:]:
            painter.drawLine(QLineF(0, round(top) + 0.5, self._lefts[-1], round(top) + 0.5))
        painter.setPen(QColor(colours.muted))
        self._key_layout.draw(painter, QPointF(held + em / 2, self._tops[-1] + em * 0.4))
        painter.restore()

    def describe(self, point: QPointF) -> str:
        place = self._place(point)
        return tooltip(tip) if place and (tip := self.rows[place[0]][place[1]].tip) else ""

    def clicked(self, point: QPointF) -> None:
        if (place := self._place(point)) and place[self._by_column]:
            self.choose(place[self._by_column] - 1)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not self.message and (place := self._place(event.position())) and place[self._by_column]:
            self.opened.emit()

    def stepped(self, across: int, down: int) -> bool:
        step = across if self._by_column else down
        wanted = 0 if self.current is None else self.current + step
        if moves := bool(step) and 0 <= wanted < self.count:
            self.choose(wanted)
        return moves

    def _font(self, cell: Cell) -> QFont:
        return scaled(self.font(), cell.size, bold=cell.bold)

    def _natural_width(self, cell: Cell) -> float:
        return wrapped(cell.text, self._font(cell), 1e5).maximumWidth()

    def _lay_out(self, cell: Cell, width: float) -> QTextLayout:
        text, marks = with_carets(cell.text, cell.changes)
        return wrapped(
            text,
            self._font(cell),
            width - self.em,
            marks,
            styles=cell.styles,
            backwards=cell.backwards,
            right=cell.right,
        )

    def _box(self, index: int) -> QRectF:
        if self._by_column:
            return QRectF(QPointF(self._lefts[index + 1], 0), QPointF(self._lefts[index + 2], self._tops[-1]))
        return QRectF(QPointF(0, self._tops[index + 1]), QPointF(self._lefts[-1], self._tops[index + 2]))

    def _place(self, point: QPointF) -> tuple[int, int] | None:
        inside = point + self.offset
        row, column = bisect_right(self._tops, inside.y()) - 1, bisect_right(self._lefts, inside.x()) - 1
        if self._by_column and self.rows and point.x() < self._lefts[1]:
            column = 0
        return (row, column) if 0 <= row < len(self.rows) and 0 <= column < len(self.rows[0]) else None

    def _read_out(self) -> None:
        """Tell a screen reader what the chosen row or column says."""
        lines = list(zip(*self.rows, strict=True)) if self._by_column else self.rows
        pairs = () if self.current is None else zip(lines[0], lines[self.current + 1], strict=True)
        spoken = "; ".join(f"{name.text} {cell.text}".strip() for name, cell in pairs)
        self.setAccessibleDescription(self.message or spoken)
