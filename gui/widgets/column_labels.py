"""Labels for narrow columns: level if they fit, otherwise slanted, and for CJK stacked upright."""

from collections.abc import Sequence

import regex
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFont, QFontMetricsF, QPainter

from beamscope.gui.widgets.canvas import LEFT, RIGHT, text_width, write

_UPRIGHT = regex.compile(r"[▁·]?[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ー。、，！？「」]+")
_SLANT = 55
_RISE = 0.82  # The sine of the slant.


class ColumnLabels:
    def __init__(self, labels: Sequence[str], font: QFont, pitch: float, most_height: float) -> None:
        metrics = QFontMetricsF(font)
        self._line = metrics.height()
        self._pitch = pitch
        self._stack = metrics.ascent()
        self.level = text_width(font, labels) <= pitch - 3
        heights = [
            len(label) * self._stack + 4
            if _UPRIGHT.fullmatch(label)
            else metrics.horizontalAdvance(label) * _RISE + self._line * 0.7
            for label in labels
        ]
        self.height = self._line + 2 if self.level else max(min(max(heights), most_height), self._line + 2)

    def draw(self, painter: QPainter, foot: QPointF, label: str, colour: str, *, below: bool = False) -> None:
        """`foot` is the middle of the column's edge."""
        line = self._line
        if self.level:
            write(
                painter,
                QRectF(foot.x() - self._pitch / 2, foot.y() if below else foot.y() - line, self._pitch, line),
                label,
                colour,
            )
        elif _UPRIGHT.fullmatch(label):
            fitting = max(1, int(self.height / self._stack))
            shown = label if len(label) <= fitting else label[: fitting - 1] + "⋮"
            top = foot.y() + 2 if below else foot.y() - 2 - len(shown) * self._stack
            for index, character in enumerate(shown):
                write(
                    painter,
                    QRectF(foot.x() - line, top + index * self._stack, 2 * line, self._stack),
                    character,
                    colour,
                )
        else:
            length = (self.height - line * 0.5) / _RISE
            painter.save()
            painter.translate(foot + QPointF(0, line * (0.3 if below else -0.3)))
            painter.rotate(-_SLANT)
            write(
                painter,
                QRectF(-length * below, -line / 2, length, line),
                label,
                colour,
                RIGHT if below else LEFT,
            )
            painter.restore()
