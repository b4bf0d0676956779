"""One measure at each value of a sweep. A letter names each distinct output."""

import math
from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter

from beamscope.engine.analysis.settings import worded
from beamscope.engine.analysis.sweep import MEASURES, SweepMeasure
from beamscope.gui.compare.sweep import Point
from beamscope.gui.widgets.canvas import LEFT, RIGHT, write
from beamscope.gui.widgets.plot import Plot
from beamscope.gui.widgets.text import number, scaled
from beamscope.gui.widgets.theme import appearance


def letters(points: Sequence[Point]) -> list[str]:
    """Equal outputs have the same letter, and a value without an output has none."""
    texts = list(dict.fromkeys(point.trace.best.text for point in points if point.trace))
    return [chr(ord("A") + texts.index(point.trace.best.text)) if point.trace else "" for point in points]


def value_label(point: Point) -> str:
    return worded(point.value).replace("-", "−")


class SweepPlot(Plot):
    """The values stand at equal distances, since they are often powers of two."""

    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.heights: list[float] = []  # NaN where there is no result.
        self._points: Sequence[Point] = ()
        self._option, self._measure = "", MEASURES[0]
        self.line = pg.PlotCurveItem(antialias=True, connect="finite")
        self.addItem(self.line)
        self.setAccessibleName("Plot of the sweep; the table holds the same numbers")

    def display(self, points: Sequence[Point], option: str, measure: SweepMeasure, message: str) -> None:
        self._points, self._option, self._measure = points, option, measure
        self.heights = [measure.of(point.trace) if point.trace else math.nan for point in points]
        known = [height for height in self.heights if math.isfinite(height)]
        self.restyle(2, self.em * 1.4, 8, self.em * 1.2)
        self.getAxis("bottom").setHeight(self.em * 1.3)
        if known:
            self.line.setData(self.heights, pen=pg.mkPen(appearance().colours.accent, width=2))
            self.getAxis("bottom").setTicks([list(enumerate(map(value_label, points)))])
            self._scale(min(known), max(known))
        self.say(message)

    def page_size(self) -> QSize:
        return QSize(self.em * max(52, 3 * len(self._points)), self.em * 16)

    def annotate(self, painter: QPainter, area: QRectF) -> None:
        colours, em, measure = appearance().colours, self.em, self._measure
        painter.setFont(scaled(self.font(), 0.9))
        top = QRectF(6, 0, area.width() - 12, em * 1.2)
        write(painter, top, ", ".join(filter(None, (measure.label, measure.unit))), colours.text, LEFT)
        write(painter, top, "Same letter, same output", colours.muted, RIGHT)
        write(painter, top.translated(0, area.height() - em * 1.2), self._option, colours.text)
        self._draw_marks(painter, em)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self.index_at(event.position())
        if not self.message and 0 <= index < len(self._points):
            self.chosen.emit(index)

    def _draw_marks(self, painter: QPainter, em: float) -> None:
        colours = appearance().colours
        for index, (letter, height) in enumerate(zip(letters(self._points), self.heights, strict=True)):
            if math.isfinite(height):
                centre = self.plotItem.vb.mapViewToScene(QPointF(index, height))
                disc = QRectF(centre.x() - em * 0.6, centre.y() - em * 0.6, em * 1.2, em * 1.2)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(colours.accent))
                painter.drawEllipse(disc)
                painter.setFont(scaled(self.font(), 0.9, bold=True))
                write(painter, disc, letter, colours.on_accent)

    def _scale(self, low: float, high: float) -> None:
        """Set the range no finer than the digits shown, or rounding noise would look like a trend."""
        digits = self._measure.digits
        steps = (factor * 10.0**power for power in range(-digits, 309) for factor in (1, 2, 5))
        step = next(step for step in steps if high - low <= 4 * step)
        first, last = math.floor(low / step), math.floor(high / step) + 1
        shown = min(digits, max(0, -math.floor(math.log10(step))))
        ticks = [(count * step, number(count * step, shown)) for count in range(first, last + 1)]
        axis = self.getAxis("left")
        axis.setTicks([ticks])
        axis.setWidth(max(self.fontMetrics().horizontalAdvance(label) for _, label in ticks) + 12)
        margin = (last - first) * step * 0.08
        self.setRange(
            xRange=(-0.5, len(self._points) - 0.5),
            yRange=(first * step - margin, last * step + margin),
            padding=0,
        )
