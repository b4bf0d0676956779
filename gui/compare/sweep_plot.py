"""One measure at each value of a sweep. A letter names each distinct output."""

import math
from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent

from beamscope.engine.analysis.settings import worded
from beamscope.engine.analysis.sweep import MEASURES, Measure
from beamscope.gui.compare.sweep import Point
from beamscope.gui.theme import appearance
from beamscope.gui.widgets.canvas import CENTRE, LEFT, RIGHT, write
from beamscope.gui.widgets.text import number, scaled


def letters(points: Sequence[Point]) -> list[str]:
    """Equal outputs have the same letter, and a value without an output has none."""
    texts = list(dict.fromkeys(point.trace.best.text for point in points if point.trace))
    return [chr(ord("A") + texts.index(point.trace.best.text)) if point.trace else "" for point in points]


def value_label(point: Point) -> str:
    return worded(point.value).replace("-", "−")


class SweepPlot(pg.PlotWidget):  # type: ignore[misc]
    """The values stand at equal distances, since they are often powers of two."""

    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__(enableMenu=False)
        self.message = ""
        self.heights: list[float] = []  # NaN where there is no result.
        self._points: Sequence[Point] = ()
        self._option, self._measure = "", MEASURES[0]
        self.line = pg.PlotCurveItem(antialias=True, connect="finite")
        self.addItem(self.line)
        self.setMouseEnabled(x=False, y=False)
        self.hideButtons()
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)  # Marks lie over the scene.
        self.scene().contextMenu = []  # pyqtgraph's own export dialog crashes on current Qt.
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAccessibleName("Plot of the sweep; the table holds the same numbers")

    def display(self, points: Sequence[Point], option: str, measure: Measure, message: str) -> None:
        self._points, self._option, self._measure, self.message = points, option, measure, message
        self.heights = [measure.of(point.trace) if point.trace else math.nan for point in points]
        known = [height for height in self.heights if math.isfinite(height)]
        self._restyle()
        self.plotItem.setVisible(not message)
        if known:
            self.line.setData(self.heights, pen=pg.mkPen(appearance().colours.accent, width=2))
            self.getAxis("bottom").setTicks([list(enumerate(map(value_label, points)))])
            self._scale(min(known), max(known))
        self.viewport().update()

    def minimumSizeHint(self) -> QSize:
        return QSize(200, 150)

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()

    def page_size(self) -> QSize:
        em = self.fontMetrics().height()
        return QSize(em * max(52, 3 * len(self._points)), em * 16)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        colours, area = appearance().colours, QRectF(self.viewport().rect())
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(colours.muted))
            if self.message:
                painter.drawText(
                    area.adjusted(16, 0, -16, 0), CENTRE | Qt.TextFlag.TextWordWrap, self.message
                )
                return
            em, measure = self.fontMetrics().height(), self._measure
            painter.setFont(scaled(self.font(), 0.9))
            top = QRectF(6, 0, area.width() - 12, em * 1.2)
            write(painter, top, ", ".join(filter(None, (measure.label, measure.unit))), colours.text, LEFT)
            write(painter, top, "Same letter, same output", colours.muted, RIGHT)
            write(painter, top.translated(0, area.height() - em * 1.2), self._option, colours.text)
            self._draw_marks(painter, em)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = round(self.plotItem.vb.mapSceneToView(event.position()).x())
        if not self.message and 0 <= index < len(self._points):
            self.chosen.emit(index)

    def mouseReleaseEvent(self, event: Any) -> None:
        event.accept()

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
        """No finer than the digits shown, or rounding noise would look like a trend."""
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

    def _restyle(self) -> None:
        colours, em = appearance().colours, self.fontMetrics().height()
        self.setBackground(colours.surface)
        self.plotItem.layout.setContentsMargins(2, em * 1.4, 8, em * 1.2)
        for axis in map(self.getAxis, ("left", "bottom")):
            axis.setStyle(tickFont=scaled(self.font(), 0.85), tickLength=3)
            axis.setTextPen(colours.muted)
            axis.setPen(colours.border)
        self.getAxis("bottom").setHeight(em * 1.3)
