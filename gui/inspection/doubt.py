"""How doubtful words are marked, and the key to it. Words that have no risk are marked by probability."""

import math

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from beamscope.engine.quality.risk_scale import ABOUT_RANKS, WORD_LEVELS, risk_label
from beamscope.gui.inspection.scored_text import Scored
from beamscope.gui.widgets.canvas import LEFT, write
from beamscope.gui.widgets.marked_editor import Mark, Underline
from beamscope.gui.widgets.text import scaled
from beamscope.gui.widgets.theme import LIGHT, appearance

# A word from this risk up, or below this probability, gets the tint of this strength and this underline.
_LEVELS = (
    (WORD_LEVELS[1], 0.25, 0.8, Underline.DashUnderline),
    (WORD_LEVELS[0], 0.5, 0.32, Underline.DotLine),
)
_SWATCH, _GAP = 0.6, 0.5  # In ems.


def doubt_mark(scored: Scored, offset: int = 0) -> Mark | None:
    """Only what the model chose is marked. A word from the memory is underlined in green."""
    if scored.word and scored.word.origin != "model":
        return None
    colours, span = appearance().colours, (scored.span[0] + offset, scored.span[1] + offset)
    memory_line = (Underline.SingleUnderline, colours.finished) if scored.word and scored.word.pair else None
    for risk, probability, strength, underline in _LEVELS:
        if scored.word.risk >= risk if scored.word else math.exp(scored.log_prob) < probability:
            ink = LIGHT.text if strength > 0.5 else colours.text  # A strong tint is bright in either theme.
            return Mark(span, colours.tint(colours.doubt, strength), ink, memory_line or (underline, ink))
    return memory_line and Mark(span, ink=colours.finished, underline=memory_line)


class DoubtKey(QWidget):
    """Small swatches with muted wording, so that it is not taken for a result."""

    def __init__(self) -> None:
        super().__init__(accessibleName="Key to the tints")
        self.show_scale(by_risk=True)

    def show_scale(self, *, by_risk: bool, is_calibrated: bool = False) -> None:
        if not by_risk:
            self._subject = "Probability:"
            self.labels = [f"under {probability:.0%}" for _, probability, *_ in _LEVELS]
            self.setToolTip("Tinted words had less than this probability.")
        elif is_calibrated:
            self._subject, self.labels = "Word risk:", [f"from {risk:.0%}" for risk, *_ in _LEVELS]
            self.setToolTip("A word's risk is the estimated chance that a translator's version lacks it.")
        else:
            self._subject = "Word risk:"
            self.labels = [risk_label(risk, False, WORD_LEVELS) for risk, *_ in _LEVELS]
            self.setToolTip(ABOUT_RANKS)
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        metrics = QFontMetricsF(self._font())
        texts = sum(map(metrics.horizontalAdvance, (self._subject, *self.labels)))
        gaps = metrics.height() * ((_SWATCH + 1.5 * _GAP) * len(self.labels) + _GAP)
        return QSize(math.ceil(texts + gaps), self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, metrics = appearance().colours, QFontMetricsF(self._font())
        side, gap, x = metrics.height() * _SWATCH, metrics.height() * _GAP, 0.0
        tints = [colours.tint(colours.doubt, strength) for _, _, strength, _ in _LEVELS]
        with QPainter(self) as painter:
            painter.setFont(self._font())
            for tint, text in [(None, self._subject), *zip(tints[::-1], self.labels[::-1], strict=True)]:
                if tint is not None:
                    painter.fillRect(QRectF(x, (self.height() - side) / 2, side, side), tint)
                    x += side + gap / 2
                write(painter, QRectF(x, 0, self.width() - x, self.height()), text, colours.muted, LEFT)
                x += metrics.horizontalAdvance(text) + gap

    def _font(self) -> QFont:
        return scaled(self.font(), 0.85)
