"""Each word of the hypothesis on show, wrapped like text, under bars for its probability and entropy."""

import math
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QResizeEvent

from beamscope.engine import languages
from beamscope.engine.analysis.narration import percent
from beamscope.engine.analysis.units import TokenGroup
from beamscope.gui.inspection.empty import why_empty
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.inspection.panel import DockSpec, Panel
from beamscope.gui.widgets.canvas import NO_PEN, Canvas, pen, write
from beamscope.gui.widgets.key import STRIP, Key
from beamscope.gui.widgets.text import number, scaled, tooltip
from beamscope.gui.widgets.word_rows import flow, row_height, set_direction

_MARGIN = 4  # Pixels at either side.
_LARGER = (1.55, 1.3)  # Sizes of the text, for a panel that has the room.
_FIGURE = 0.8  # The size of a percentage, relative to a word's.
# In lines of text:
_LEAST_PITCH, _MOST_PITCH = 2.1, 6.0  # Of a row of words with its bars.
_ENTROPY_BAR = 0.18
_PADDING = 0.4


@dataclass(frozen=True)
class WordBar:
    unit: TokenGroup
    log_prob: float
    entropy: float  # In nats.

    @property
    def probability(self) -> float:
        return math.exp(self.log_prob)


class ConfidenceView(Canvas, Panel):
    DOCK = DockSpec("confidence", "Confidence", row=1, column=1, width=0.79, tab=2)
    PAGE = (44, 14)

    def __init__(self, inspection: Inspection) -> None:
        super().__init__()
        self._inspection = inspection
        self.bars: list[WordBar] = []
        self.boxes: list[QRectF] = []  # Each holds a word and its bars.
        self.entropy_scale = 2  # The nats of a bar of full height.
        self.zoom = 1.0
        self._font = self.font()
        self._line = self._bar_width = 1.0
        self._followed: object = None
        inspection.highlight_changed.connect(self.viewport().update)

    def refresh(self) -> None:
        inspection, branch = self._inspection, self._inspection.branch
        self.message = why_empty(inspection, "How sure the model was of each word appears here.")
        self.bars = []
        if branch and not self.message:
            units = branch.units(inspection.subwords)
            self.bars = [WordBar(unit, branch.log_prob(unit), branch.entropy(unit)) for unit in units]
        self.entropy_scale = max(4, 2 * math.ceil(max((bar.entropy for bar in self.bars), default=0) / 2))
        self.rearrange()
        position = id(inspection.trace), inspection.cursor, inspection.focus, inspection.subwords
        if position != self._followed:
            self._followed = position
            self._reveal_focus()

    def arrange(self) -> QSizeF:
        height = self.room.height() if self.is_exporting else self.maximumViewportSize().height()
        room = QSizeF(max(self.room.width() - 2 * _MARGIN, 1), max(height - self.em * STRIP, 1))
        trace = self._inspection.trace
        # The source tells how long the text will be, so that the bars keep their size while it grows.
        expected = 1.4 * self.fontMetrics().horizontalAdvance(trace.started.source if trace else "")
        roomy = (
            s for s in _LARGER if math.ceil(s * expected / room.width()) * self.em * s * 4 <= room.height()
        )
        size = next(roomy, 1.0) * self.zoom
        widths = self._measure(size)
        places = flow(widths, room.width(), backwards=self._is_backwards)
        rows = places[-1][0] + 1 if places else 0
        planned = rows if self._inspection.is_final else max(rows, math.ceil(expected * size / room.width()))
        least = self._line * (3.4 if self.is_exporting else _LEAST_PITCH)
        shown = max(min(planned, int(room.height() // least)), 1)  # So that whole rows fill the view.
        pitch = min(max(room.height() / shown, least), self._line * _MOST_PITCH)
        gap = max(self._line * 0.12, (pitch - 2 * self._line) * 0.2)
        self.boxes = [
            QRectF(_MARGIN + left, row * pitch + gap / 2, width, pitch - gap)
            for (row, left), width in zip(places, widths, strict=True)
        ]
        return QSizeF(max([room.width(), *widths]) + 2 * _MARGIN, rows * pitch + self.em * STRIP)

    def draw(self, painter: QPainter) -> None:
        view, focused = self.area.translated(self.offset), self._focused()
        painter.save()
        painter.translate(-self.offset)
        for index, (bar, box) in enumerate(zip(self.bars, self.boxes, strict=True)):
            if box.intersects(view):
                self._draw_word(painter, bar, box.adjusted(1, 0, -1, 0), is_chosen=index == focused)
        painter.restore()
        key, colours = Key(self, painter), self.colours
        key.ramp([("sure", self.fill(1.0)), ("doubtful", self.fill(0.0))])
        key.box(self._bar_colour, NO_PEN, "probability")
        key.box(QColor(colours.muted), NO_PEN, f"entropy, 0 to {self.entropy_scale} nats", _ENTROPY_BAR)

    def fill(self, probability: float) -> QColor:
        """A word's background: the less probable, the stronger."""
        return self.colours.tint(self.colours.doubt, 0.05 + 0.85 * (1 - probability) ** 1.5)

    def describe(self, point: QPointF) -> str:
        if (bar := self._bar_at(point)) is None:
            return ""
        probability, entropy = f"Probability {percent(bar.log_prob)}", f"Entropy {number(bar.entropy)} nats"
        if len(bar.unit.tokens) > 1:
            probability += f", the product of its {len(bar.unit.tokens)} tokens"
            entropy += " at its most uncertain token"
        return tooltip(bar.unit.label, probability, entropy)

    def hovered(self, point: QPointF | None) -> None:
        bar = None if point is None else self._bar_at(point)
        self._inspection.hover("target", bar.unit.span[0] if bar and bar.unit.span else None)

    def clicked(self, point: QPointF) -> None:
        if bar := self._bar_at(point):
            self._inspection.choose_unit(bar.unit)

    def stepped(self, across: int, down: int) -> bool:
        return bool(across) and self._inspection.move_focus(across)

    def zoom_by(self, factor: float, anchor: QPointF | None = None) -> None:
        self.zoom = min(max(self.zoom * factor, 0.6), 3.0)
        self.rearrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._reveal_focus()

    @property
    def _is_backwards(self) -> bool:
        trace = self._inspection.trace
        return trace is not None and languages.is_right_to_left(trace.started.target_language)

    @property
    def _bar_colour(self) -> QColor:
        colour = QColor(self.colours.muted)
        colour.setAlphaF(0.2)
        return colour

    def _measure(self, size: float) -> list[float]:
        """Set the font, and return each word's width."""
        self._font = scaled(self.font(), size)
        metrics = QFontMetricsF(self._font)
        self._line = row_height(self._font)
        self._bar_width = QFontMetricsF(scaled(self._font, _FIGURE)).horizontalAdvance("100%")
        least = self._bar_width + self._line * _ENTROPY_BAR
        return [
            max(metrics.horizontalAdvance(bar.unit.label), least) + self._line * _PADDING for bar in self.bars
        ]

    def _draw_word(self, painter: QPainter, bar: WordBar, box: QRectF, *, is_chosen: bool) -> None:
        colours, line, width = self.colours, self._line, self._bar_width
        lit = self._inspection.highlight.touches("target", bar.unit.span)
        painter.setPen(NO_PEN)
        painter.setBrush(self.fill(bar.probability))
        painter.drawRoundedRect(box, 3, 3)
        label = QRectF(box.left(), box.bottom() - line, box.width(), line)
        foot, full = label.top(), box.height() - line - 1
        left = box.center().x() - (width + line * _ENTROPY_BAR) / 2
        painter.fillRect(QRectF(left, foot, width, -full * bar.probability).normalized(), self._bar_colour)
        entropy = QRectF(left + width, foot, line * _ENTROPY_BAR, -full * bar.entropy / self.entropy_scale)
        painter.fillRect(entropy.normalized(), QColor(colours.muted))
        painter.setFont(scaled(self._font, _FIGURE, bold=bar.probability < 0.5))
        figure = QRectF(left - line, foot - line * 0.85, width + 2 * line, line * 0.85)
        write(
            painter,
            figure,
            _figure(bar.probability),
            colours.text if bar.probability < 0.8 else colours.muted,
        )
        if lit:
            painter.fillRect(label, QColor(colours.accent))
        painter.setFont(self._font)
        ink = colours.text if bar.unit.span else colours.muted
        set_direction(painter, backwards=self._is_backwards)
        write(painter, label, bar.unit.label, colours.on_accent if lit else ink)
        set_direction(painter, backwards=False)
        if is_chosen:
            painter.setPen(pen(colours.selected, max(line / 10, 1.5)))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(box, 3, 3)

    def _focused(self) -> int | None:
        focus = self._inspection.focus
        if focus is None:
            return None
        return next((i for i, bar in enumerate(self.bars) if focus.depth - 1 in bar.unit.tokens), None)

    def _reveal_focus(self) -> None:
        if (index := self._focused()) is not None:
            box, view = self.boxes[index].adjusted(0, -1, 0, 1), self.area.height() - self.em * STRIP
            self.scroll_to(
                QPointF(self.offset.x(), max(min(self.offset.y(), box.top()), box.bottom() - view))
            )

    def _bar_at(self, point: QPointF) -> WordBar | None:
        if point.y() > self.area.height() - self.em * STRIP:
            return None
        pairs = zip(self.bars, self.boxes, strict=True)
        return next((bar for bar, box in pairs if box.contains(point + self.offset)), None)


def _figure(probability: float) -> str:
    return "<1%" if probability < 0.005 else f"{probability:.0%}"
