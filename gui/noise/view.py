"""The table of noises: what the model reads, what it writes, and its loss."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QResizeEvent, QTextLayout

from beamscope.engine.analysis.reconstruction import Reconstruction, TokenLoss
from beamscope.gui.noise.rows import MarkedText, NoiseRow
from beamscope.gui.widgets.canvas import LEFT, RIGHT, Canvas, pen, text_width, write
from beamscope.gui.widgets.text import number, scaled, tooltip
from beamscope.gui.widgets.wrapping import wrapped

_NAME, _INPUT, _OUTPUT, _LOSS = range(4)
_HEADINGS = ("Noise", "Corrupted text", "Reconstruction, against the original", "Loss, nats a token")
_LOSS_EXPLAINED = (
    "The cross-entropy of the original, given the corrupted text. The bars are its tokens, in order, "
    "on one scale for all rows."
)


class NoiseView(Canvas):
    PAGE = (76, 22)
    opened = Signal(Reconstruction)

    def __init__(self, *, opens: bool = True) -> None:
        """With `opens`, a click or Enter on a reconstruction emits `opened`."""
        super().__init__()
        self.setAccessibleName("Each kind of noise")
        self.rows: Sequence[NoiseRow] = ()
        self.current: int | None = None
        self._opens = opens
        self._waiting = ""
        self._columns: list[tuple[float, float]] = []  # Left and right.
        self._edges = [0.0]  # The top of each row, and the bottom of the last.
        self._texts: list[tuple[QTextLayout, QTextLayout]] = []

    def display(self, rows: Sequence[NoiseRow], waiting: str = "", message: str = "") -> None:
        """`waiting` stands in for a missing reconstruction, and `message` for the whole table."""
        self.rows, self._waiting, self.message = rows, waiting, message
        self.setAccessibleDescription(message or " ".join(map(_spoken, rows)))
        self.rearrange()

    def select(self, index: int | None) -> None:
        self.current = index
        if index is not None and not self.message:  # Bring it into view, and the next row if there is room.
            heading, edges = self._edges[0], self._edges
            lowest = edges[min(index + 2, len(self.rows))] - self.area.height()
            tops = [edge - heading for edge in edges[: index + 1]]  # So that no row is cut at the top.
            wanted = max(lowest, self.offset.y())
            self.scroll_to(QPointF(self.offset.x(), next((top for top in tops if top >= wanted), tops[-1])))
        self.viewport().update()

    def cell(self, row: int, column: int) -> QRectF:
        left, right = self._columns[column]
        area = QRectF(QPointF(left, self._edges[row]), QPointF(right, self._edges[row + 1]))
        return area.translated(-self.offset)

    def arrange(self) -> QSizeF:
        em = self.em
        names = text_width(scaled(self.font(), 1, bold=True), [row.name for row in self.rows])
        losses = em * 7.5
        texts = max((self.room.width() - names - losses - em * 4) / 2, em * 10)
        widths = (names, texts, texts, losses)
        lefts = accumulate((width + em for width in widths), initial=em / 2)
        self._columns = [(left, left + width) for left, width in zip(lefts, widths, strict=False)]
        self._texts = [(self._wrap(row.corrupted, texts), self._wrap(row.output, texts)) for row in self.rows]
        heights = [
            max(em * 2, *(each.boundingRect().height() for each in pair)) + em * 0.7 for pair in self._texts
        ]
        self._edges = list(accumulate(heights, initial=em * 1.6))
        height, heading = self._edges[-1], self._edges[0]
        if not self.is_exporting:  # Scrolling ends with a row's top under the heading.
            tops = (edge - heading for edge in self._edges)
            last = next((top for top in tops if top + self.area.height() >= height), height)
            height = last + self.area.height() if last else height
        return QSizeF(self._columns[-1][1] + em / 2, height)

    def draw(self, painter: QPainter) -> None:
        colours, offset = self.colours, self.offset
        for index, (top, bottom) in enumerate(pairwise(self._edges)):
            band = QRectF(0, top - offset.y(), self.area.width(), bottom - top)
            if index == self.current and not self.is_exporting:
                painter.fillRect(band, colours.tint(colours.accent, 0.09))
            painter.setPen(pen(colours.border))
            painter.drawLine(band.topLeft(), band.topRight())
            self._draw_row(painter, index)
        painter.fillRect(QRectF(0, 0, self.area.width(), self._edges[0] - 1), QColor(colours.surface))
        painter.setPen(pen(colours.border))
        painter.drawLine(QPointF(0, self._edges[0]), QPointF(self.area.width(), self._edges[0]))
        painter.setFont(scaled(self.font(), 0.9))
        for heading, (left, right) in zip(
            _HEADINGS, self._columns, strict=True
        ):  # They stay as the rows scroll.
            write(
                painter,
                QRectF(left - offset.x(), 0, right - left, self._edges[0]),
                heading,
                colours.muted,
                LEFT,
            )

    def describe(self, point: QPointF) -> str:
        if (place := self._at(point)) is None:
            return ""
        row, column = self.rows[place[0]], place[1]
        if column in (_NAME, _INPUT):
            return tooltip(row.name, row.explanation)
        if row.reconstruction is None:
            return ""
        if column == _OUTPUT:
            return tooltip(
                "‸ marks words that are missing.", "Click to open it in Explore." if self._opens else ""
            )
        tokens, bars = row.reconstruction.tokens, self._bars(place[0])
        if not bars.left() <= point.x() < bars.right():
            return tooltip(
                f"{row.reconstruction.loss:.4f} nats a token, over {len(tokens)} tokens", _LOSS_EXPLAINED
            )
        token = _token_near(tokens, (point.x() - bars.left()) / bars.width(), 1 / bars.width())
        return tooltip(f"“{token.text.strip()}”: {number(token.loss)} nats", _LOSS_EXPLAINED)

    def hovered(self, point: QPointF | None) -> None:
        is_link = point is not None and self._link_at(point) is not None
        self.viewport().setCursor(
            Qt.CursorShape.PointingHandCursor if is_link else Qt.CursorShape.ArrowCursor
        )

    def clicked(self, point: QPointF) -> None:
        link, place = self._link_at(point), self._at(point)
        self.select(place[0] if place else None)
        if link:
            self.opened.emit(link)

    def stepped(self, across: int, down: int) -> bool:
        if down:
            self.select(0 if self.current is None else min(max(self.current + down, 0), len(self.rows) - 1))
        return bool(down)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        chosen = None if self.message or self.current is None else self.rows[self.current].reconstruction
        if self._opens and chosen and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.opened.emit(chosen)
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.select(self.current)

    def _wrap(self, marked: MarkedText, width: float) -> QTextLayout:
        return wrapped(marked.text, self.font(), width, styles=marked.styles)

    def _at(self, point: QPointF) -> tuple[int, int] | None:
        if point.y() < self._edges[0]:
            return None
        places = ((row, column) for row in range(len(self.rows)) for column in range(len(_HEADINGS)))
        return next((place for place in places if self.cell(*place).contains(point)), None)

    def _link_at(self, point: QPointF) -> Reconstruction | None:
        place = self._at(point)
        return self.rows[place[0]].reconstruction if self._opens and place and place[1] == _OUTPUT else None

    def _line(self, row: int, column: int, line: int = 0) -> QRectF:
        cell = self.cell(row, column)
        return QRectF(cell.left(), cell.top() + self.em * (0.35 + line), cell.width(), self.em)

    def _bars(self, row: int) -> QRectF:
        """Where the tokens' losses are drawn, to the right of their mean."""
        return self._line(row, _LOSS).adjusted(self.em * 2.8, 0, 0, self.em)

    def _draw_row(self, painter: QPainter, index: int) -> None:
        row, colours = self.rows[index], self.colours
        painter.setFont(scaled(self.font(), 1, bold=True))
        write(painter, self._line(index, _NAME), row.name, colours.text, LEFT)
        painter.setFont(scaled(self.font(), 0.85))
        write(painter, self._line(index, _NAME, 1), row.remark, colours.muted, LEFT)
        painter.setFont(self.font())
        painter.setPen(QColor(colours.text))
        for column, layout in zip((_INPUT, _OUTPUT), self._texts[index], strict=True):
            layout.draw(painter, self._line(index, column).topLeft())
        if row.reconstruction:
            self._draw_loss(painter, index, row.reconstruction)
        else:
            write(painter, self._line(index, _OUTPUT), self._waiting, colours.muted, LEFT)

    def _draw_loss(self, painter: QPainter, index: int, done: Reconstruction) -> None:
        bars, mean = self._bars(index), self._line(index, _LOSS, 1)
        mean.setRight(bars.left() - self.em * 0.5)
        painter.setFont(scaled(self.font(), 1, bold=True))
        write(painter, mean, number(done.loss), self.colours.text, RIGHT)
        shown = (row.reconstruction for row in self.rows if row.reconstruction)
        highest = max([1.0, *(token.loss for each in shown for token in each.tokens)])
        step = bars.width() / max(len(done.tokens), 1)
        painter.fillRect(QRectF(bars.left(), bars.bottom(), bars.width(), 1), QColor(self.colours.border))
        for position, token in enumerate(done.tokens):
            height = bars.height() * token.loss / highest
            bar = QRectF(bars.left() + position * step, bars.bottom() - height, max(step * 0.85, 1), height)
            painter.fillRect(bar, QColor(self.colours.accent))


def _token_near(tokens: Sequence[TokenLoss], place: float, width: float) -> TokenLoss:
    """The costliest token in a stretch of the text, given as shares of its length. Bars can share a pixel."""
    first, last = int(place * len(tokens)), int((place + width) * len(tokens))
    return max(tokens[first : max(last, first + 1)], key=lambda token: token.loss)


def _spoken(row: NoiseRow) -> str:
    if done := row.reconstruction:
        return f"{row.name}: {done.corrupted} Reconstruction: {done.text} Loss: {number(done.loss)}."
    return f"{row.name}: {row.corrupted.text}"
