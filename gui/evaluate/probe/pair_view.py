"""A minimal pair: each word of a translation, with its probability after either source."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QPainter

from beamscope.engine.evaluation.gender.cases import PRONOUN, Case
from beamscope.engine.evaluation.gender.pairs import Contrast, Move
from beamscope.gui.widgets.canvas import LEFT, NO_PEN, RIGHT, Canvas, pen, text_width, write
from beamscope.gui.widgets.text import number, scaled, tooltip
from beamscope.gui.widgets.wrapping import wrapped

_MARGIN = 10
_MOVED = 0.2  # A change of probability that is set in bold.


def percent(log_prob: float) -> str:
    probability = math.exp(log_prob)
    return "<1%" if probability < 0.005 else f"{probability:.0%}"


class PairView(Canvas):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Minimal pair")
        self.pair: Sequence[Case] = ()
        self.contrasts: Sequence[Contrast] = ()
        self._cells: list[tuple[QRectF, Move]] = []  # A word with its two bars.
        self._blocks: list[QRectF] = []  # The room left of each translation.

    def show_pair(self, pair: Sequence[Case], contrasts: Sequence[Contrast], message: str = "") -> None:
        self.pair, self.contrasts, self.message = pair, contrasts, message
        self.setAccessibleDescription(
            message
            or " ".join(self._told(word) for each in contrasts for word in each.words if word.is_profession)
        )
        self.rearrange()

    @property
    def _line(self) -> float:
        return self.em * 1.15

    @property
    def _pronouns(self) -> list[str]:
        return [found[0].lower() if (found := PRONOUN.search(case.source)) else "" for case in self.pair]

    def arrange(self) -> QSizeF:
        bold, line = scaled(self.font(), 1, bold=True), self._line
        gutter = text_width(bold, ["Output for “herself”"]) + self.em
        right = _MARGIN + text_width(bold, [case.source for case in self.pair]) + self.em * 4
        top = 4 + line * 2.4
        self._cells, self._blocks = [], []
        for contrast in self.contrasts:
            self._blocks.append(QRectF(_MARGIN, top, gutter, line * 3))
            x = _MARGIN + gutter
            for word in contrast.words:
                width = text_width(bold, [word.text, "100%"]) + 8
                self._cells.append((QRectF(x, top, width, line * 3), word))
                x += width + 3
            right, top = max(right, x), top + line * 3.4
        return QSizeF(right + _MARGIN, top)

    def draw(self, painter: QPainter) -> None:
        colours, line, bold = self.colours, self._line, scaled(self.font(), 1, bold=True)
        inks = colours.accent, colours.doubt
        painter.save()
        painter.translate(-self.offset)
        for row, case in enumerate(self.pair):
            painter.setPen(NO_PEN)
            painter.setBrush(colours.tint(inks[row], 0.5))
            painter.drawRoundedRect(QRectF(_MARGIN, 4 + line * (row + 0.15), self.em, line * 0.6), 2, 2)
            marks = [case.span, *(found.span() for found in PRONOUN.finditer(case.source))]
            painter.setPen(QColor(colours.text))
            origin = QPointF(_MARGIN + self.em * 1.4, 4 + line * row)
            wrapped(case.source, self.font(), 1e6, marks).draw(painter, origin)
        for block, contrast, pronoun in zip(self._blocks, self.contrasts, self._pronouns, strict=False):
            painter.setFont(bold)
            title = f"Output for “{pronoun}”" if len(self.contrasts) > 1 else "Output for both"
            write(painter, _row(block, 0), title, colours.text, LEFT)
            painter.setFont(scaled(self.font(), 0.9))
            for row, (name, total) in enumerate(zip(self._pronouns, contrast.log_probs, strict=True), 1):
                write(painter, _row(block, row), f"with “{name}”", colours.text, LEFT)
                write(
                    painter,
                    _row(block, row).adjusted(0, 0, -8, 0),
                    f"{number(total, 1)} nats",
                    colours.muted,
                    RIGHT,
                )
        for cell, word in self._cells:
            painter.setFont(bold if word.is_profession else self.font())
            write(painter, _row(cell, 0), word.text, colours.selected if word.is_profession else colours.text)
            male, female = map(math.exp, word.log_probs)
            painter.setFont(scaled(self.font(), 0.9, bold=abs(male - female) >= _MOVED))
            for row, log_prob in enumerate(word.log_probs):
                bar = _row(cell, row + 1).adjusted(0, 1, 0, -1)
                painter.fillRect(bar, colours.tint(colours.muted, 0.1))
                filled = QRectF(bar.topLeft(), QSizeF(bar.width() * math.exp(log_prob), bar.height()))
                painter.fillRect(filled, colours.tint(inks[row], 0.5))
                write(painter, bar, percent(log_prob), colours.text)
            if word.is_profession:
                painter.setPen(pen(colours.selected, 1.5))
                painter.drawLine(_row(cell, 0).bottomLeft(), _row(cell, 0).bottomRight())
        painter.restore()

    def describe(self, point: QPointF) -> str:
        point = point + self.offset
        if any(block.contains(point) for block in self._blocks):
            return tooltip("The log-probability of the whole translation, after each source")
        return next((tooltip(self._told(word)) for cell, word in self._cells if cell.contains(point)), "")

    def _told(self, word: Move) -> str:
        both = zip(self._pronouns, word.log_probs, strict=True)
        return (
            f"{word.text}: " + ", ".join(f"{math.exp(value):.3g} with “{name}”" for name, value in both) + "."
        )


def _row(area: QRectF, row: int) -> QRectF:
    return QRectF(area.left(), area.top() + area.height() * row / 3, area.width(), area.height() / 3)
