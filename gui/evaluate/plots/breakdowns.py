"""A line for each system, over the lengths of the sources or the frequencies of the words."""

from itertools import pairwise
from math import isnan

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from beamscope.engine.evaluation.breakdown import Bin, Breakdown, by_frequency, by_length
from beamscope.engine.evaluation.plotted import ticks
from beamscope.engine.evaluation.sheet import Sheet
from beamscope.gui.evaluate.plots.base import SystemPlot
from beamscope.gui.evaluate.plots.counting import WordCounting
from beamscope.gui.widgets.canvas import pen, write
from beamscope.gui.widgets.text import number, tooltip


class BreakdownPlot(SystemPlot):
    SHOWS_BASELINE = True
    CHOSEN = "{axis}: {label}"  # How a selection is named.

    def __init__(self) -> None:
        super().__init__()
        self.bins: list[Bin] = []
        self._ticks, self._counted = [0.0, 1.0], ""
        self._current: int | None = None

    def forget(self) -> None:
        super().forget()
        self.bins = []

    def unmark(self) -> None:
        self._current = None

    def take(self, breakdown: Breakdown) -> bool:
        """False if it has no value to draw."""
        values = [value for each in breakdown.bins for value in each.values if not isnan(value)]
        self.bins = breakdown.bins if values else []
        if values:
            self._ticks, self._counted = ticks(min(values), max(values)), breakdown.counted
            self.x_title, self.y_title, self.method = breakdown.axis, breakdown.measure, breakdown.method
            self.legend = [(self.marker_of(each)[1], each.system.name) for each in self.systems]
        return bool(values)

    def column(self, index: int) -> QRectF:
        width = self.frame.width() / len(self.bins)
        return QRectF(self.frame.left() + index * width, self.frame.top(), width, self.frame.height())

    def draw_marks(self, painter: QPainter) -> None:
        self.draw_axes(painter, up=self._ticks)
        if self._current is not None:
            self.highlight(painter, self.column(self._current))
        for index, each in enumerate(self.bins):
            column = self.column(index)
            below = QRectF(column.left() - 4, column.bottom() + 2, column.width() + 8, self.em)
            write(painter, below, each.label, self.colours.muted)
        for row, outputs in enumerate(self.systems):
            colour, marker = self.marker_of(outputs)
            points = [
                QPointF(self.column(index).center().x(), self.y_of(each.values[row], self._ticks))
                for index, each in enumerate(self.bins)
                if not isnan(each.values[row])
            ]
            painter.setPen(pen(colour, 1.5))
            for start, end in pairwise(points):
                painter.drawLine(start, end)
            for point in points:
                marker(painter, point)

    def describe(self, point: QPointF) -> str:
        index = self._at(point)
        return "" if index is None else tooltip(*self._lines(self.bins[index]), self.method, self.HOW)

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
            name = self.CHOSEN.format(axis=self.x_title.lower(), label=chosen.label).capitalize()
            self.offer(name, self.systems, chosen.segments())

    def _at(self, point: QPointF) -> int | None:
        columns = (self.column(index).adjusted(0, 0, 0, self.em) for index in range(len(self.bins)))
        return next((i for i, column in enumerate(columns) if column.contains(point + self.offset)), None)

    def _lines(self, chosen: Bin) -> list[str]:
        return [f"{self.x_title}: {chosen.label}"] + [
            f"{outputs.system.name}: {number(value)} ({self._counted}: {size:,})"
            for outputs, value, size in zip(self.systems, chosen.values, chosen.sizes, strict=True)
            if not isnan(value)
        ]


class LengthPlot(BreakdownPlot):
    TITLE = "Score by source length"
    HOW = "Click a length, or use the arrow keys and Enter."

    def measure(self, sheet: Sheet) -> str:
        if self.take(by_length(sheet.lengths, sheet.source_language, self.systems, self.metric_key)):
            return ""
        return f"No output has a {self.metric_name} score yet." + (
            "" if sheet.references else " It needs a reference."
        )


class FrequencyPlot(BreakdownPlot):
    TITLE = "Word accuracy by frequency"
    HOW = "Click a frequency for the outputs that lack such a word, or use the arrow keys and Enter."
    CHOSEN = "Lacks a word with {label} {axis}"

    def __init__(self) -> None:
        super().__init__()
        self._counting = WordCounting(self, with_frequencies=True)

    def measure(self, sheet: Sheet) -> str:
        if pending := self._counting.pending(sheet):
            return "" if self.bins else pending  # The last whole count stays on show meanwhile.
        has_words = self.take(by_frequency(self._counting.of(sheet), self.systems))
        return "" if has_words else "The outputs and references have no words."
