"""The mean score for sources of each length."""

from itertools import pairwise
from math import isnan

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from beamscope.engine import languages
from beamscope.engine.evaluation.plotted import Bin, length_bins, ticks
from beamscope.engine.evaluation.sheet import Sheet
from beamscope.gui.evaluate.plots.base import SystemPlot
from beamscope.gui.widgets.canvas import pen, write
from beamscope.gui.widgets.text import number, tooltip


class LengthPlot(SystemPlot):
    TITLE = "Score by source length"
    HOW = "Click a length, or use the arrow keys and Enter."

    def __init__(self) -> None:
        super().__init__()
        self.bins: list[Bin] = []
        self._ticks, self._unit = [0.0, 1.0], "words"
        self._current: int | None = None

    def unmark(self) -> None:
        self._current = None

    def measure(self, sheet: Sheet) -> str:
        self.bins = length_bins(sheet.lengths, self.systems, self.metric_key)
        means = [mean for each in self.bins for mean in each.means if not isnan(mean)]
        if not means:
            needed = "" if sheet.references else " It needs a reference."
            return f"No output has a {self.metric_name} score yet.{needed}"
        self._ticks = ticks(min(means), max(means))
        self._unit = "words" if languages.writes_spaces(sheet.source_language) else "characters"
        self.x_title, self.y_title = f"Source length in {self._unit}", f"Mean {self.metric_name}"
        self.legend = [(self.marker_of(each)[1], each.system.name) for each in self.systems]
        return ""

    def column(self, index: int) -> QRectF:
        width = self.frame.width() / len(self.bins)
        return QRectF(self.frame.left() + index * width, self.frame.top(), width, self.frame.height())

    def draw_marks(self, painter: QPainter) -> None:
        self.draw_axes(painter, up=self._ticks)
        if self._current is not None:
            self.highlight(painter, self.column(self._current))
        for index, each in enumerate(self.bins):
            column = self.column(index)
            below = QRectF(column.left(), column.bottom() + 2, column.width(), self.em)
            write(painter, below, _range(each), self.colours.muted)
        for row, outputs in enumerate(self.systems):
            colour, marker = self.marker_of(outputs)
            points = [
                QPointF(self.column(index).center().x(), self.y_of(each.means[row], self._ticks))
                for index, each in enumerate(self.bins)
                if not isnan(each.means[row])
            ]
            painter.setPen(pen(colour, 1.5))
            for start, end in pairwise(points):
                painter.drawLine(start, end)
            for point in points:
                marker(painter, point)

    def describe(self, point: QPointF) -> str:
        index = self._at(point)
        return "" if index is None else tooltip(*self._lines(self.bins[index]), self.HOW)

    def clicked(self, point: QPointF) -> None:
        if (index := self._at(point)) is not None:
            self._current = index
            self.activate()

    def stepped(self, across: int, down: int) -> bool:
        if across:
            self._current = 0 if self._current is None else (self._current + across) % len(self.bins)
            self.announce(". ".join(self._lines(self.bins[self._current])))
        return bool(across)

    def activate(self) -> None:
        if self._current is not None:
            chosen = self.bins[self._current]
            self.offer(self._lines(chosen)[0], self.systems, chosen.segments)

    def _at(self, point: QPointF) -> int | None:
        columns = (self.column(index).adjusted(0, 0, 0, self.em) for index in range(len(self.bins)))
        return next((i for i, column in enumerate(columns) if column.contains(point + self.offset)), None)

    def _lines(self, chosen: Bin) -> list[str]:
        return [f"Sources of {_range(chosen)} {self._unit}"] + [
            f"{outputs.system.name}: {number(mean)} (n = {len(segments):,})"
            for outputs, mean, segments in zip(self.systems, chosen.means, chosen.segments, strict=True)
            if len(segments)
        ]


def _range(chosen: Bin) -> str:
    return f"{chosen.shortest}–{chosen.longest}" if chosen.longest > chosen.shortest else str(chosen.shortest)
