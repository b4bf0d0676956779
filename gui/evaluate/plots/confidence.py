"""The model's confidence in each output against its score."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QApplication

from beamscope.engine.evaluation.plotted import Cloud, pearson, ticks
from beamscope.engine.evaluation.sheet import Sheet
from beamscope.engine.events import Array
from beamscope.engine.text.counting import counted
from beamscope.gui.evaluate.plots.base import SystemPlot, box
from beamscope.gui.widgets.canvas import NO_PEN
from beamscope.gui.widgets.text import number, tooltip

_MOST_MARKERS = 2000  # More would hide each other, so cells are shaded by their counts instead.
_CELLS = (48, 32)
_STEPS = 8  # Of the keyboard, along each axis.


class ConfidencePlot(SystemPlot):
    TITLE = "Confidence against quality"
    HOW = "Drag a rectangle, or use the arrow keys, Shift and Enter."

    def __init__(self) -> None:
        super().__init__()
        self._clouds: list[Cloud] = []
        self._across = self._up = [0.0, 1.0]
        self._counts: Array | None = None  # By cell, across and then up.
        self._bounds: tuple[float, float, float, float] | None = None  # Left, right, low and high.
        self._start: QPointF | None = None
        self._anchor = self._cell = (0, 0)
        self._extending = False
        self.viewport().setCursor(Qt.CursorShape.CrossCursor)

    def unmark(self) -> None:
        self._bounds = self._start = None

    def measure(self, sheet: Sheet) -> str:
        self._clouds = [Cloud.of(each, self.metric_key) for each in self.systems]
        x = np.concatenate([cloud.confidence for cloud in self._clouds])
        y = np.concatenate([cloud.quality for cloud in self._clouds])
        if not len(x):
            if any(np.isfinite(each.numbers["confidence"]).any() for each in self.systems):
                return f"No output with a confidence has a {self.metric_name} score yet."
            return "No output has a confidence yet. That needs a model: run one over the test set."
        self._across, self._up = ticks(x.min(), x.max()), ticks(y.min(), y.max())
        self.x_title, self.y_title = "Confidence (log-probability per token)", self.metric_name
        self.legend = [(None, f"Pearson’s {_r(x, y)}, n = {len(x):,}")]
        self._counts = None
        if len(x) > _MOST_MARKERS:
            ranges = [(axis[0] - 1e-9, axis[-1] + 1e-9) for axis in (self._across, self._up)]
            self._counts = np.histogram2d(x, y, _CELLS, ranges)[0]
            for count in sorted({1, int(self._counts.max())}):
                self.legend.append((box(self._shade(count), NO_PEN), counted(count, "output")))
        shown = [pair for pair in zip(self.systems, self._clouds, strict=True) if len(pair[1].segments)]
        for outputs, cloud in shown:
            own = f": {_r(cloud.confidence, cloud.quality)}" if len(shown) > 1 else ""
            marker = self.marker_of(outputs)[1] if self._counts is None else None
            self.legend.append((marker, outputs.system.name + own))
        return ""

    def draw_marks(self, painter: QPainter) -> None:
        self.draw_axes(painter, self._across, self._up)
        if self._counts is None:
            painter.setOpacity(0.6)
            for outputs, cloud in zip(self.systems, self._clouds, strict=True):
                marker = self.marker_of(outputs)[1]
                for x, y in zip(cloud.confidence.tolist(), cloud.quality.tolist(), strict=True):
                    marker(painter, self.point_of(x, y))
            painter.setOpacity(1)
        else:
            frame = self.frame
            width, height = frame.width() / _CELLS[0], frame.height() / _CELLS[1]
            shades = {count: self._shade(count) for count in np.unique(self._counts)}
            for across, up in np.argwhere(self._counts).tolist():
                cell = QRectF(
                    frame.left() + across * width, frame.bottom() - (up + 1) * height, width, height
                )
                painter.fillRect(cell, shades[self._counts[across, up]])
        if self._bounds:
            left, right, low, high = self._bounds
            self.highlight(painter, QRectF(self.point_of(left, high), self.point_of(right, low)))

    def point_of(self, confidence: float, quality: float) -> QPointF:
        return QPointF(self.x_of(confidence, self._across), self.y_of(quality, self._up))

    def describe(self, point: QPointF) -> str:
        return tooltip(self.HOW)

    def activate(self) -> None:
        if self._bounds:
            left, right, low, high = self._bounds
            slack = 1e-9  # For outputs on the frame itself.
            inside = [c.within(left - slack, right + slack, low - slack, high + slack) for c in self._clouds]
            self.offer(self._description(), self.systems, inside)

    def stepped(self, across: int, down: int) -> bool:
        if self._bounds:
            x, y = self._cell
            self._cell = min(max(x + across, 0), _STEPS - 1), min(max(y - down, 0), _STEPS - 1)
        if not (self._extending and self._bounds):
            self._anchor = self._cell
        (left, right), (low, high) = map(sorted, zip(self._anchor, self._cell, strict=True))
        self._enclose(left / _STEPS, (right + 1) / _STEPS, low / _STEPS, (high + 1) / _STEPS)
        return True

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._extending = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and not self.message:
            self._start = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._drag(event.position())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        dragged, self._start = self._drag(event.position()), None
        if dragged:
            self.activate()

    def _drag(self, end: QPointF) -> bool:
        if self._start is None or (end - self._start).manhattanLength() < QApplication.startDragDistance():
            return False
        area, frame = QRectF(self._start, end).normalized().translated(self.offset), self.frame
        self._enclose(
            *((x - frame.left()) / frame.width() for x in (area.left(), area.right())),
            *((frame.bottom() - y) / frame.height() for y in (area.bottom(), area.top())),
        )
        return True

    def _enclose(self, *shares: float) -> None:
        """The left, right, low and high edges, as shares of their axes."""
        left, right = np.interp(shares[:2], (0, 1), (self._across[0], self._across[-1]))
        low, high = np.interp(shares[2:], (0, 1), (self._up[0], self._up[-1]))
        self._bounds = left, right, low, high
        self.announce(self._description())

    def _description(self) -> str:
        left, right, low, high = map(number, self._bounds or ())
        return f"Confidence {left} to {right}, {self.metric_name} {low} to {high}"

    def _shade(self, count: float) -> QColor:
        assert self._counts is not None
        share = np.log(count) / np.log(max(self._counts.max(), 2)) if count else 0.0
        return self.colours.tint(self.colours.accent, 0.2 + 0.8 * float(share))


def _r(x: Array, y: Array) -> str:
    r = pearson(x, y)
    return "r is undefined" if r is None else f"r = {number(r)}"
