"""How doubtful words are marked, and the key to it. Words that have no risk are marked by probability."""

import math

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from beamscope.gui.explore.rendition import Scored
from beamscope.gui.theme import appearance
from beamscope.gui.widgets.canvas import write
from beamscope.gui.widgets.marked_editor import Mark, Underline
from beamscope.gui.widgets.text import scaled

# A word from this risk up, or below this probability, gets the tint of this strength and this underline.
_LEVELS = ((0.25, 0.25, 0.55, Underline.DashUnderline), (0.17, 0.5, 0.25, Underline.DotLine))


def doubt_mark(word: Scored, offset: int = 0) -> Mark | None:
    colours, span = appearance().colours, (word.span[0] + offset, word.span[1] + offset)
    for risk, probability, strength, underline in _LEVELS:
        if math.exp(word.log_prob) < probability if word.risk is None else word.risk >= risk:
            return Mark(span, colours.tint(colours.doubt, strength), underline=(underline, colours.muted))
    return None


class DoubtKey(QWidget):
    def __init__(self) -> None:
        super().__init__(accessibleName="Key to the tints")
        self.show_scale(by_risk=True)

    def show_scale(self, *, by_risk: bool) -> None:
        self.labels = [f"risk ≥ {risk:.0%}" if by_risk else f"p < {p:.0%}" for risk, p, *_ in _LEVELS]
        self.setToolTip(
            "A word's risk is the estimated chance that it needs correcting."
            if by_risk
            else "Tinted words had less than this probability."
        )
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance("risk ≥ 50%") * 2 + 4, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, width, height = appearance().colours, self.width() / 2, self.fontMetrics().height()
        with QPainter(self) as painter:
            painter.setFont(scaled(self.font(), 0.85))
            for place, (label, level) in enumerate(zip(self.labels[::-1], _LEVELS[::-1], strict=True)):
                swatch = QRectF(place * width, (self.height() - height) / 2, width - 3, height)
                painter.fillRect(swatch, colours.tint(colours.doubt, level[2]))
                write(painter, swatch, label, colours.text)
