"""The key of a canvas: swatches, lines and colour scales, each with its meaning."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPen

from beamscope.gui.widgets.canvas import LEFT, Canvas, pen, text_width, write
from beamscope.gui.widgets.text import scaled

STRIP = 1.1  # The height of a key at a canvas's foot, in ems.


class Key:
    """Each call draws one more entry, from left to right."""

    def __init__(self, canvas: Canvas, painter: QPainter, area: QRectF | None = None) -> None:
        """Without an area, it takes a strip at the canvas's foot, and covers what has scrolled under that."""
        self._canvas, self._painter, self._em = canvas, painter, canvas.em
        if area is None:
            strip = canvas.area.adjusted(0, canvas.area.height() - self._em * STRIP, 0, 0)
            painter.fillRect(strip, QColor(canvas.colours.surface))
            area = strip.adjusted(6, 0, 0, 0)
        self._area, self._x = area, area.left()
        painter.setFont(scaled(canvas.font(), 0.85))

    def say(self, text: str, gap: float = 0.8) -> None:
        """The gap that follows is in ems."""
        painter, rest = self._painter, self._area.adjusted(self._x - self._area.left(), 0, 0, 0)
        write(painter, rest, text, self._canvas.colours.muted, LEFT)
        self._x += text_width(painter.font(), [text])
        self._canvas.key_reaches(self._x)
        self._x += self._em * gap

    def line(self, stroke: QPen, meaning: str) -> None:
        box = self._swatch(1.0)
        self._painter.setPen(stroke)
        self._painter.drawLine(QPointF(box.left(), box.center().y()), QPointF(box.right(), box.center().y()))
        self.say(meaning)

    def box(self, fill: QColor, outline: QPen, meaning: str, width: float = 0.85) -> QRectF:
        """The width is in ems. Returns the swatch, for the caller to add to."""
        box = self._swatch(width)
        self._painter.setPen(outline)
        self._painter.setBrush(fill)
        self._painter.drawRoundedRect(box, 2, 2)
        self._painter.setBrush(Qt.BrushStyle.NoBrush)
        self.say(meaning)
        return box

    def boxes(self, entries: Iterable[tuple[QColor, QPen, str]]) -> None:
        """Each entry is a fill, an outline and their meaning."""
        for entry in entries:
            self.box(*entry)

    def ramp(self, stops: Sequence[tuple[str, QColor]]) -> None:
        """A colour scale, with each stop's label between the stretches that it joins."""
        self.say(stops[0][0], gap=0.25)
        for index, (label, colour) in enumerate(stops[1:], 1):
            box = self._swatch(2.4)
            gradient = QLinearGradient(box.topLeft(), box.topRight())
            gradient.setStops([(0.0, stops[index - 1][1]), (1.0, colour)])
            self._painter.setPen(pen(self._canvas.colours.border))
            self._painter.setBrush(gradient)
            self._painter.drawRect(box)
            self.say(label, gap=0.8 if index == len(stops) - 1 else 0.25)
        self._painter.setBrush(Qt.BrushStyle.NoBrush)

    def _swatch(self, width: float) -> QRectF:
        em = self._em
        box = QRectF(self._x, self._area.center().y() - em * 0.3, em * width, em * 0.6)
        self._x = box.right() + em * 0.25
        return box
