"""Attention as a matrix, with labels that stay in view."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter

from beamscope.engine.alignment.attention import AttentionMap, Kind
from beamscope.engine.analysis.units import TokenGroup
from beamscope.gui.inspection.attention_canvas import AttentionCanvas
from beamscope.gui.inspection.inspection import Inspection, Side
from beamscope.gui.widgets.canvas import RIGHT, pen, text_width, write
from beamscope.gui.widgets.column_labels import ColumnLabels
from beamscope.gui.widgets.text import scaled, tooltip

_LEAST_WRITTEN = 0.1  # Weights from here up are written into cells that have the room.


class AttentionHeatmap(AttentionCanvas):
    PAGE = (44, 30)

    def __init__(self, inspection: Inspection) -> None:
        super().__init__(inspection)
        self._corner = QPointF()
        self._cell = QSizeF(1, 1)
        self._font = self.font()
        self._labels: ColumnLabels | None = None

    def arrange(self) -> QSizeF:
        if self.map is None:
            return QSizeF(0, 0)
        em, room, rows, columns = self.em, self.room, len(self.map.rows), len(self.map.columns)
        self._font = scaled(
            self.font(), min(max(room.height() * self.zoom / (rows + 3) / em * 0.85, 0.85), 1.2)
        )
        left = min(text_width(self._font, [unit.label for unit in self.map.rows]) + 12, room.width() * 0.3)
        width = min(max((room.width() - left - em * 1.5) / columns, em * 0.8), em * 4) * self.zoom
        self._labels = ColumnLabels(
            [unit.label for unit in self.map.columns], self._font, width, min(room.height() * 0.38, em * 8)
        )
        top = self._labels.height + 2
        height = min(max((room.height() - top - em * 1.2) / rows, em * 0.85), em * 3) * self.zoom
        self._corner, self._cell = QPointF(left, top), QSizeF(width, height)
        overhang = top * 0.7 if self.is_exporting and not self._labels.level else 0  # Of a slanted label.
        right = max(em * 1.5, overhang)
        return QSizeF(left + columns * width + right, top + rows * height + em * 1.2)

    def draw(self, painter: QPainter) -> None:
        attention, colours, cell = self.map, self.colours, self._cell
        if attention is None:
            return
        grid = QRectF(
            self._corner - self.offset,
            QSizeF(len(attention.columns) * cell.width(), len(attention.rows) * cell.height()),
        )
        painter.save()
        painter.setClipRect(QRectF(self._corner, self.area.bottomRight()).adjusted(-1, -1, 0, 0))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        self.draw_weights(painter, grid, attention.weights, attention.ceiling)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        self._hatch(painter, attention, grid)
        painter.setPen(pen(colours.text))
        for j, i in (
            np.argwhere(attention.weights > attention.threshold) if attention.kind is Kind.LINKS else ()
        ):
            painter.drawRect(QRectF(grid.topLeft() + QPointF(i * cell.width(), j * cell.height()), cell))
        painter.setPen(pen(colours.border))
        painter.drawRect(grid)
        if (row := self.focused_row()) is not None:
            painter.setPen(pen(colours.selected, max(self.em / 14, 1)))
            painter.drawRect(
                QRectF(grid.left(), grid.top() + row * cell.height(), grid.width(), cell.height())
            )
        self._draw_figures(painter, attention, grid)
        painter.restore()
        self._draw_labels(painter, attention, grid)
        self.draw_footer(painter, attention.ceiling, hatched=True)

    def reveal(self, row: int) -> None:
        """With the row's strongest word, and its neighbours if there is room."""
        assert self.map is not None
        real = [column.span is not None for column in self.map.columns]
        column, cell = int((self.map.weights[row] * real).argmax()), self._cell
        view = self.area.bottomRight() - self._corner - QPointF(0, self.em * 1.2)
        self.scroll_to(
            QPointF(
                _showing(column, cell.width(), self.offset.x(), view.x()),
                _showing(row, cell.height(), self.offset.y(), view.y()),
            )
        )

    def hovered(self, point: QPointF | None) -> None:
        row, column = self._indices_at(point)
        if self.map:
            self.point_at(
                None if row is None else self.map.rows[row],
                None if column is None else self.map.columns[column],
            )

    def clicked(self, point: QPointF) -> None:
        row, _ = self._indices_at(point)
        if self.map and row is not None:
            self.choose(self.map.rows[row])

    def describe(self, point: QPointF) -> str:
        row, column = self._indices_at(point)
        if self.map is None or row is None or column is None:
            return ""
        ours, theirs = (
            f"\u2068{unit.label}\u2069" for unit in (self.map.rows[row], self.map.columns[column])
        )
        weight = self.map.weights[row, column]
        if self.map.kind is Kind.LINKS:
            verb = "is linked to" if weight > self.map.threshold else "is not linked to"
            return tooltip(f"{ours} {verb} {theirs}", f"Probability {weight:.0%}")
        if self.map.masked[row, column]:
            return tooltip(f"{ours} cannot attend to {theirs}", "Masked before the softmax: not yet written")
        return tooltip(f"{ours} attends to {theirs}", f"Weight {weight:.3f}")

    def _hatch(self, painter: QPainter, attention: AttentionMap, grid: QRectF) -> None:
        """A stroke through each masked cell in view."""
        width, height = self._cell.width(), self._cell.height()
        cells = np.argwhere(attention.masked) * (height, width) + (grid.top(), grid.left())
        in_view = (cells > (-height, -width)) & (cells < (self.area.height(), self.area.width()))
        painter.setPen(pen(self.colours.tint(self.colours.muted, 0.55), 1))
        painter.drawLines([QLineF(x, y + height, x + width, y) for y, x in cells[in_view.all(1)].tolist()])

    def _draw_figures(self, painter: QPainter, attention: AttentionMap, grid: QRectF) -> None:
        """An audience cannot hover, and nor can the reader of a figure."""
        cell, font = self._cell, scaled(self._font, 0.9)
        if cell.width() < text_width(font, ["100%"]) + 4 or cell.height() < QFontMetricsF(font).height():
            return
        painter.setFont(font)
        for (row, column), weight in np.ndenumerate(attention.weights):
            text, is_dark = self.figure(weight)
            if text:
                box = QRectF(grid.topLeft() + QPointF(column * cell.width(), row * cell.height()), cell)
                write(painter, box, text, self.colours.on_accent if is_dark else self.colours.text)

    def figure(self, weight: float) -> tuple[str, bool]:
        """What is written into a cell, and whether the cell is dark."""
        if weight < _LEAST_WRITTEN or self.map is None:
            return "", False
        return f"{weight:.0%}", weight > 0.7 * self.shades(self.map.ceiling)[1][0]

    def _draw_labels(self, painter: QPainter, attention: AttentionMap, grid: QRectF) -> None:
        rows_side, columns_side = self.sides()
        width, height, area = self._cell.width(), self._cell.height(), self.area
        focused = self.focused_row()
        for index in range(0, len(attention.rows), math.ceil(self.em * 0.6 / height)):
            line = QRectF(0, grid.top() + index * height, self._corner.x() - 5, height)
            if self._corner.y() <= line.center().y() <= area.bottom():
                ink = self._style(painter, attention.rows[index], rows_side)
                ink = self.colours.selected if index == focused else ink
                write(painter, line, attention.rows[index].label, ink, RIGHT)
        for index in range(0, len(attention.columns), math.ceil(self.em * 0.7 / width)):
            foot, unit = (
                QPointF(grid.left() + (index + 0.5) * width, self._corner.y() - 2),
                attention.columns[index],
            )
            if self._labels and self._corner.x() <= foot.x() <= area.right():
                self._labels.draw(painter, foot, unit.label, self._style(painter, unit, columns_side))

    def _style(self, painter: QPainter, unit: TokenGroup, side: Side) -> str:
        """Set the label's font, and return its colour."""
        lit, font = self.is_highlighted(unit, side), scaled(self._font, 1)
        font.setUnderline(lit)
        painter.setFont(font)
        return self.colours.accent if lit else self.colours.text if unit.span else self.colours.muted

    def _indices_at(self, point: QPointF | None) -> tuple[int | None, int | None]:
        if point is None or self.map is None:
            return None, None
        inside = point + self.offset - self._corner
        row, column = int(inside.y() // self._cell.height()), int(inside.x() // self._cell.width())
        return (
            row if point.y() >= self._corner.y() and row < len(self.map.rows) else None,
            column if point.x() >= self._corner.x() and column < len(self.map.columns) else None,
        )


def _showing(index: int, pitch: float, offset: float, view: float) -> float:
    """The offset nearest to this one at which a cell is in view, along one axis."""
    margin = min(2 * pitch, max(view - pitch, 0) / 2)
    return min(max(offset, (index + 1) * pitch + margin - view), index * pitch - margin)
