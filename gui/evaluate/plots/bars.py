"""Plots of horizontal bars, any of which can be chosen."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from beamscope.gui.evaluate.plots.base import SystemPlot
from beamscope.gui.widgets.canvas import LEFT, RIGHT, pen, text_width, write
from beamscope.gui.widgets.text import tooltip


@dataclass(frozen=True)
class PlotBar:
    start: float
    end: float
    kind: int  # Which of the three styles.
    text: str
    description: str


class BarPlot(SystemPlot):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[tuple[str, list[PlotBar]]] = []
        self.ticks = [0.0, 1.0]
        self._current: tuple[str, int] | None = None  # A row's name and a kind, which outlast a refresh.

    def choose(self, row: int, bar: PlotBar) -> None:
        raise NotImplementedError

    def unmark(self) -> None:
        self._current = None

    def look(self, kind: int) -> tuple[QColor, QPen]:
        """Outlines differ as well as colours."""
        colours = self.colours
        colour = (colours.finished, colours.doubt, colours.accent)[kind]
        line = (Qt.PenStyle.NoPen, Qt.PenStyle.DashLine, Qt.PenStyle.SolidLine)[kind]
        return colours.tint(colour, 0.35), pen(colour, 1.2, line)

    def place(self) -> tuple[float, float]:
        width = text_width(self.small, [name for name, _ in self.rows]) + 8
        return min(width, self.room.width() * 0.3), len(self.rows) * self.em * 0.9

    def area_of(self, row: int, bar: PlotBar) -> QRectF:
        pitch = self.frame.height() / len(self.rows)
        height = min(pitch - 3, self.em * 2)
        left, right = sorted(self.x_of(value, self.ticks) for value in (bar.start, bar.end))
        return QRectF(left, self.frame.top() + (row + 0.5) * pitch - height / 2, right - left, height)

    def draw_marks(self, painter: QPainter) -> None:
        self.draw_axes(painter, self.ticks)
        ink = self.colours.text
        for row, (name, bars) in enumerate(self.rows):
            for bar in bars:
                area, (fill, outline) = self.area_of(row, bar), self.look(bar.kind)
                painter.setBrush(fill)
                painter.setPen(outline)
                painter.drawRect(area)
                if text_width(painter.font(), [bar.text]) + 4 < area.width():
                    write(painter, area, bar.text, ink)
                elif len(bars) == 1:
                    after = QRectF(area.right() + 3, area.top(), self.em * 4, area.height())
                    write(painter, after, bar.text, ink, LEFT)
            write(painter, QRectF(4, area.top(), self.frame.left() - 9, area.height()), name, ink, RIGHT)
        if found := self._found():
            self.highlight(painter, self.area_of(*found).adjusted(-2, -2, 2, 2))

    def describe(self, point: QPointF) -> str:
        found = self._at(point)
        return tooltip(f"{found[1].description}: {found[1].text}", self.HOW) if found else ""

    def clicked(self, point: QPointF) -> None:
        if found := self._at(point):
            self._go(*found)
            self.activate()

    def stepped(self, across: int, down: int) -> bool:
        row, index = 0, 0
        if found := self._found():
            row, index = (found[0] + down) % len(self.rows), self.rows[found[0]][1].index(found[1]) + across
        bars = self.rows[row][1]
        self._go(row, bars[min(max(index, 0), len(bars) - 1)])
        return True

    def activate(self) -> None:
        if found := self._found():
            self.choose(*found)

    def _go(self, row: int, bar: PlotBar) -> None:
        self._current = self.rows[row][0], bar.kind
        area, scroll = self.area_of(row, bar), self.verticalScrollBar()
        if area.top() < scroll.value() or area.bottom() > scroll.value() + self.viewport().height():
            scroll.setValue(round(area.center().y() - self.viewport().height() / 2))
        self.announce(f"{bar.description}: {bar.text}")

    def _found(self) -> tuple[int, PlotBar] | None:
        for row, (name, bars) in enumerate(self.rows):
            for bar in bars:
                if (name, bar.kind) == self._current:
                    return row, bar
        return None

    def _at(self, point: QPointF) -> tuple[int, PlotBar] | None:
        """The nearest bar of the row, so that a thin one or a row's name can be clicked too."""
        point = point + self.offset
        if not self.frame.top() <= point.y() < self.frame.bottom():
            return None
        row = int((point.y() - self.frame.top()) / self.frame.height() * len(self.rows))

        def distance(bar: PlotBar) -> float:
            area = self.area_of(row, bar)
            return abs(area.center().x() - point.x()) - area.width() / 2

        return row, min(self.rows[row][1], key=distance)
