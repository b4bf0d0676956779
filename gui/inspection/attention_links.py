"""Attention as lines between two rows of words."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from beamscope.engine import languages
from beamscope.engine.alignment.attention import AttentionMap, Kind
from beamscope.engine.analysis.units import TokenGroup
from beamscope.gui.inspection.attention_canvas import AttentionCanvas
from beamscope.gui.inspection.inspection import Inspection, Side
from beamscope.gui.widgets.canvas import NO_PEN, pen, write
from beamscope.gui.widgets.text import scaled, tooltip
from beamscope.gui.widgets.word_rows import joining, spread

_FAINTEST = 0.1  # Of the ceiling.
_MOST_LINES = 90


class AttentionLinks(AttentionCanvas):
    PAGE = (52, 14)

    def __init__(self, inspection: Inspection) -> None:
        super().__init__(inspection)
        self.top: list[QRectF] = []  # The map's columns.
        self.bottom: list[QRectF] = []  # Its rows.
        self._size = 1.0

    def arrange(self) -> QSizeF:
        if self.map is None:
            return QSizeF(0, 0)
        em, room = self.em, self.room
        metrics = QFontMetricsF(self.font())
        widths = [
            [metrics.horizontalAdvance(unit.label) + em * 0.45 for unit in units]
            for units in (self.map.columns, self.map.rows)
        ]
        natural = max(map(sum, widths))
        self._size = max(min(max(room.width() / natural, 0.8), 1.5, room.height() / em / 6) * self.zoom, 0.6)
        width, height = max(natural * self._size, room.width()), em * self._size * 1.25
        spare = max(room.height() - em * 1.2 - em * 16, 0) / 2
        rows_side, columns_side = self.sides()
        line = QRectF(4, spare + 4, width, height)
        self.top = self._spread(widths[0], line, columns_side)
        line.moveBottom(room.height() - spare - em * 1.2)
        self.bottom = self._spread(widths[1], line, rows_side)
        return QSizeF(width + 8, 0)

    def draw(self, painter: QPainter) -> None:
        if self.map is None:
            return
        rows_side, columns_side = self.sides()
        painter.save()
        painter.translate(-self.offset)
        self._draw_lines(painter, self.map)
        painter.setFont(scaled(self.font(), self._size))
        self._draw_words(painter, self.map.columns, self.top, columns_side, None)
        self._draw_words(painter, self.map.rows, self.bottom, rows_side, self.focused_row())
        painter.restore()
        self.draw_footer(painter, self.map.ceiling)

    def row_box(self, row: int) -> QRectF:
        return QRectF(self.bottom[row].left(), self.area.center().y(), self.bottom[row].width(), 0)

    def hovered(self, point: QPointF | None) -> None:
        self.point_at(*self._units_at(point))

    def clicked(self, point: QPointF) -> None:
        self.choose(self._units_at(point)[0])

    def describe(self, point: QPointF) -> str:
        row, column = self._units_at(point)
        if self.map is None or not (unit := row or column):
            return ""
        weights = (
            self.map.weights[self.map.rows.index(row)]
            if row
            else self.map.weights[:, self.map.columns.index(unit)]
        )
        others = self.map.columns if row else self.map.rows
        if self.map.kind is Kind.LINKS:
            partners = [
                f"{weights[i]:.0%}  {others[i].label}" for i in np.flatnonzero(weights > self.map.threshold)
            ]
            return tooltip(f"{unit.label} {'is linked to' if partners else 'has no link'}", *partners)
        strongest = (f"{weights[index]:.3f}  {others[index].label}" for index in np.argsort(-weights)[:4])
        return tooltip(f"{unit.label} {'attends to' if row else 'is attended to by'}", *strongest)

    def _spread(self, widths: Sequence[float], line: QRectF, side: Side) -> list[QRectF]:
        started = self.inspection.trace.started if self.inspection.trace else None
        backwards = started is not None and languages.is_right_to_left(getattr(started, f"{side}_language"))
        return spread(
            [each * self._size for each in widths], line, backwards=backwards, widest_gap=self.em * 3
        )

    def _draw_lines(self, painter: QPainter, attention: AttentionMap) -> None:
        rows_side, columns_side = self.sides()
        strength = np.minimum(attention.weights / attention.ceiling, 1.0) * (
            attention.weights > attention.threshold
        )
        left, right = self.offset.x(), self.offset.x() + self.area.width()
        in_view = [
            np.array([left < box.center().x() < right for box in boxes]) for boxes in (self.bottom, self.top)
        ]
        lit_rows = np.array([self.is_highlighted(unit, rows_side) for unit in attention.rows])
        lit_columns = np.array([self.is_highlighted(unit, columns_side) for unit in attention.columns])
        lit = (
            lit_rows[:, None] & lit_columns
            if rows_side != columns_side
            else np.repeat(lit_rows[:, None], len(lit_columns), 1)
        )
        real = np.array([unit.span is not None for unit in attention.columns])
        # Nearly every word attends strongly to the prompt and the end, so those lines wait for a hover.
        wanted = (in_view[0][:, None] | in_view[1]) & (real | lit_rows[:, None])
        priority = np.where(wanted & (strength > 0), strength + lit, 0)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        draws_all = attention.kind is Kind.LINKS or self.is_exporting
        most = np.count_nonzero(priority) if draws_all else _MOST_LINES
        for flat in np.argsort(priority, axis=None)[priority.size - min(most, priority.size) :]:
            row, column = divmod(int(flat), len(attention.columns))
            weight = float(strength[row, column])
            if priority[row, column] == 0 or (weight < _FAINTEST and not lit[row, column]):
                continue
            colour = QColor(self.colours.accent if real[column] else self.colours.muted)
            dimming = 1.0 if lit[row, column] else 0.2 if lit.any() else 1.0
            colour.setAlphaF(max(weight, 0.5 * lit[row, column]) * dimming)
            width = (0.8 + 2.2 * weight) * max(self.em / 20, 1)
            painter.setPen(pen(colour, width if dimming == 1 and weight > 0.25 else 0))
            painter.drawPath(joining(self.top[column], self.bottom[row]))

    def _draw_words(
        self, painter: QPainter, units: list[TokenGroup], boxes: list[QRectF], side: Side, focused: int | None
    ) -> None:
        colours, visible = self.colours, self.area.translated(self.offset)
        for index, (unit, box) in enumerate(zip(units, boxes, strict=True)):
            if not box.intersects(visible):
                continue
            lit = self.is_highlighted(unit, side)
            if lit or index == focused:
                painter.setPen(NO_PEN)
                painter.setBrush(QColor(colours.accent) if lit else colours.tint(colours.selected, 0.16))
                painter.drawRoundedRect(box, 4, 4)
            write(
                painter,
                box,
                unit.label,
                colours.on_accent if lit else colours.text if unit.span else colours.muted,
            )

    def _units_at(self, point: QPointF | None) -> tuple[TokenGroup | None, TokenGroup | None]:
        if point is None or self.map is None:
            return None, None
        row, column = (
            next(
                (
                    unit
                    for unit, box in zip(units, boxes, strict=True)
                    if box.adjusted(-2, -6, 2, 6).contains(point + self.offset)
                ),
                None,
            )
            for units, boxes in ((self.map.rows, self.bottom), (self.map.columns, self.top))
        )
        return row, column
