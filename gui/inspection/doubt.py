"""How doubtful words are marked, and the key to it. Words that have no risk are marked by probability."""

import math

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from beamscope.engine.quality.risk_scale import ABOUT_RANKS, WORD_LEVELS, risk_label
from beamscope.gui.inspection.scored_text import Scored
from beamscope.gui.widgets.canvas import write
from beamscope.gui.widgets.marked_editor import Mark, Underline
from beamscope.gui.widgets.text import scaled
from beamscope.gui.widgets.theme import appearance

# A word from this risk up, or below this probability, gets the tint of this strength and this underline.
_LEVELS = (
    (WORD_LEVELS[1], 0.25, 0.55, Underline.DashUnderline),
    (WORD_LEVELS[0], 0.5, 0.25, Underline.DotLine),
)


def doubt_mark(scored: Scored, offset: int = 0) -> Mark | None:
    """Only what the model chose is marked."""
    if scored.word and scored.word.origin != "model":
        return None
    colours, span = appearance().colours, (scored.span[0] + offset, scored.span[1] + offset)
    for risk, probability, strength, underline in _LEVELS:
        if scored.word.risk >= risk if scored.word else math.exp(scored.log_prob) < probability:
            return Mark(span, colours.tint(colours.doubt, strength), underline=(underline, colours.muted))
    return None


class DoubtKey(QWidget):
    def __init__(self) -> None:
        super().__init__(accessibleName="Key to the tints")
        self.show_scale(by_risk=True)

    def show_scale(self, *, by_risk: bool, is_calibrated: bool = False) -> None:
        if not by_risk:
            self.labels = [f"p < {probability:.0%}" for _, probability, *_ in _LEVELS]
            self.setToolTip("Tinted words had less than this probability.")
        elif is_calibrated:
            self.labels = [f"risk ≥ {risk:.0%}" for risk, *_ in _LEVELS]
            self.setToolTip("A word's risk is the estimated chance that a translator's version lacks it.")
        else:
            self.labels = [f"{risk_label(risk, False, WORD_LEVELS)} risk" for risk, *_ in _LEVELS]
            self.setToolTip(ABOUT_RANKS)
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance("medium risk") * 2 + 4, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, width, height = appearance().colours, self.width() / 2, self.fontMetrics().height()
        with QPainter(self) as painter:
            painter.setFont(scaled(self.font(), 0.85))
            for place, (label, level) in enumerate(zip(self.labels[::-1], _LEVELS[::-1], strict=True)):
                swatch = QRectF(place * width, (self.height() - height) / 2, width - 3, height)
                painter.fillRect(swatch, colours.tint(colours.doubt, level[2]))
                write(painter, swatch, label, colours.text)
