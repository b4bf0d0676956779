"""Attention as lines between two rows of words, wrapped into bands."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen

from beamscope.engine import languages
from beamscope.engine.alignment.attention import AttentionMap, Kind
from beamscope.engine.analysis.units import TokenGroup
from beamscope.engine.events import Array
from beamscope.gui.inspection.attention_bands import BandLayout, lay_out
from beamscope.gui.inspection.attention_canvas import AttentionCanvas
from beamscope.gui.inspection.inspection import Inspection, Side
from beamscope.gui.widgets.canvas import NO_PEN, pen, write
from beamscope.gui.widgets.key import STRIP, Key
from beamscope.gui.widgets.text import scaled, tooltip
from beamscope.gui.widgets.word_rows import joining, set_direction

_MOST_LINES = 140  # Of raw attention, on screen at once.
_FAINTEST_HOVERED = 0.02  # Of the ceiling.
_LARGEST = 1.5  # Times the font's size, for a short sentence or a large panel.


class AttentionLinks(AttentionCanvas):
    PAGE = (44, 10)

    def __init__(self, inspection: Inspection) -> None:
        super().__init__(inspection)
        self.placed = BandLayout(np.zeros((0, 0)), np.zeros((0, 0), bool))
        self._font = self.font()

    def arrange(self) -> QSizeF:
        if self.map is None:
            return QSizeF(0, 0)
        height = self.room.height() if self.is_exporting else self.maximumViewportSize().height()
        room = QSizeF(self.room.width(), max(height - self.em * STRIP, 1))
        self._font = scaled(self.font(), max(self._text_size(self.map, room) * self.zoom, 0.6))
        lower, upper = map(self._is_backwards, self.sides())
        self.placed = lay_out(self.map, self._font, room, (upper, lower), is_page=self.is_exporting)
        if self.placed.bands and not self.is_exporting:
            self.verticalScrollBar().setSingleStep(round(self.placed.bands[0].height() / 3))
        return self.placed.size + QSizeF(0, self.em * STRIP)

    def draw(self, painter: QPainter) -> None:
        if self.map is None:
            return
        painter.save()
        painter.translate(-self.offset)
        for band in self.placed.bands[1::2]:
            stripe = QRectF(0, band.top(), self.area.width() + self.offset.x(), band.height())
            painter.fillRect(stripe, self.colours.tint(self.colours.muted, 0.1))
        self._draw_lines(painter, self.map)
        painter.setFont(self._font)
        self._draw_words(painter, self.map)
        painter.restore()
        self._draw_key(painter, self.map)

    def reveal(self, row: int) -> None:
        band, view = self.placed.bands[self.placed.bottom_band[row]], self.area.height() - self.em * STRIP
        top = min(max(self.offset.y(), band.bottom() - view), band.top())
        if band.height() > view:
            top = self.placed.bottom[row].bottom() - view
        self.scroll_to(QPointF(self.offset.x(), top))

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

    def _text_size(self, attention: AttentionMap, room: QSizeF) -> float:
        """As large as leaves the lines room. It goes by the source, so growth does not change it."""
        started, metrics = (
            self.inspection.trace.started if self.inspection.trace else None,
            self.fontMetrics(),
        )
        length = 1.5 * metrics.horizontalAdvance(started.source if started else "") + self.em * 6
        if attention.kind is not Kind.LINKS:
            length += self.em * 6  # For the prompt and the end.
        if self.inspection.subwords:
            length *= 1.4
        for size in (_LARGEST, 1.3, 1.15):
            bands = np.ceil(length * size / max(room.width(), 1))
            if bands * self.em * size * 4.5 <= room.height():
                return size
        return 1.0

    def _is_backwards(self, side: Side) -> bool:
        trace = self.inspection.trace
        return trace is not None and languages.is_right_to_left(getattr(trace.started, f"{side}_language"))

    def _lit(self, attention: AttentionMap) -> tuple[Array, Array]:
        """The hovered rows, and the lines [rows, columns] that belong to the hover."""
        rows_side, columns_side = self.sides()
        rows = np.array([self.is_highlighted(unit, rows_side) for unit in attention.rows], bool)
        columns = np.array([self.is_highlighted(unit, columns_side) for unit in attention.columns], bool)
        return rows, rows[:, None] & (columns | (rows_side == columns_side))

    def _draw_lines(self, painter: QPainter, attention: AttentionMap) -> None:
        placed, focused, view = self.placed, self.focused_row(), self.area.translated(self.offset)
        lit_rows, lit = self._lit(attention)
        strength, dimmed = placed.strength, bool(lit.any())
        if attention.kind is not Kind.LINKS:
            hovered = np.minimum(attention.weights / attention.ceiling, 1.0)
            strength = np.where(lit_rows[:, None] & (hovered >= _FAINTEST_HOVERED), hovered, strength)
        in_view = np.array([band.intersects(view) for band in placed.bands], bool)
        wanted = in_view[placed.bottom_band][:, None] | in_view[placed.top_band]
        rows, columns = np.nonzero(wanted & (strength > 0))
        order = np.argsort((strength + placed.moved + 2 * lit)[rows, columns])
        if attention.kind is not Kind.LINKS and not self.is_exporting:
            order = order[-_MOST_LINES:]
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for row, column in zip(rows[order].tolist(), columns[order].tolist(), strict=True):
            stroke = self._stroke(float(strength[row, column]), moved=placed.moved[row, column])
            colour = stroke.color()
            if lit[row, column]:
                colour.setAlphaF(max(colour.alphaF(), 0.6))
            elif dimmed:
                colour.setAlphaF(colour.alphaF() * 0.25)
            elif row == focused:
                colour = QColor(self.colours.selected)
                colour.setAlphaF(max(float(strength[row, column]), 0.3))
            stroke.setColor(colour)
            painter.setPen(stroke)
            self._draw_link(painter, row, column, whole=lit[row, column])

    def _stroke(self, strength: float, *, moved: bool = False) -> QPen:
        colour = QColor(self.colours.alert if moved else self.colours.accent)
        is_link = self.map is not None and self.map.kind is Kind.LINKS
        if moved:
            opacity, width = 0.5 + 0.5 * strength, 1.2 + strength
        elif is_link:
            opacity, width = 0.25 + 0.5 * strength, 0.7 + 0.7 * strength
        else:
            opacity, width = strength, 0.7 + 1.7 * strength**2  # Qt draws up to a pixel's width far faster.
        colour.setAlphaF(opacity)
        return pen(colour, width * max(QFontMetricsF(self._font).height() / 18, 1))

    def _draw_link(self, painter: QPainter, row: int, column: int, *, whole: bool) -> None:
        """Between bands, a link is a stub at each end, or a line to an echo. A hover shows it whole."""
        upper, lower = self.placed.top[column], self.placed.bottom[row]
        near = self.placed.upper_end(row, column)
        if near is not None:
            painter.drawPath(joining(near, lower))
        if near is upper:
            return
        stub = upper.height() * 0.4
        # A stub leans to the end of its row at which the text leaves for the other band.
        lean = stub if upper.top() < lower.top() else -stub
        lower_lean, upper_lean = (-lean if self._is_backwards(side) else lean for side in self.sides())
        start, end = QPointF(upper.center().x(), upper.bottom()), QPointF(lower.center().x(), lower.top())
        painter.drawLine(start, start + QPointF(upper_lean, stub))
        if near is None:
            painter.drawLine(end, end - QPointF(lower_lean, stub))
        if whole:
            painter.setPen(pen(painter.pen().color(), painter.pen().widthF(), Qt.PenStyle.DotLine))
            painter.drawPath(joining(upper, lower))

    def _draw_words(self, painter: QPainter, attention: AttentionMap) -> None:
        placed, colours, focused = self.placed, self.colours, self.focused_row()
        rows_side, columns_side = self.sides()
        partners = [] if focused is None else attention.partners_of_row(focused)
        for units, boxes, side, moved, chosen in (
            (attention.columns, placed.top, columns_side, np.asarray(placed.moved.any(0)), partners),
            (attention.rows, placed.bottom, rows_side, np.asarray(placed.moved.any(1)), [focused]),
        ):
            set_direction(painter, backwards=self._is_backwards(side))
            for index, (unit, box) in enumerate(zip(units, boxes, strict=True)):
                ink = colours.alert if moved[index] else colours.text if unit.span else colours.muted
                painter.setPen(
                    pen(colours.selected) if boxes is placed.bottom and index in chosen else NO_PEN
                )
                self._draw_word(
                    painter, unit.label, box, ink, self.is_highlighted(unit, side), index in chosen
                )
        set_direction(painter, backwards=self._is_backwards(columns_side))
        for (band, column), box in placed.echoes.items():
            unit, arrow = attention.columns[column], "↑" if placed.top_band[column] < band else "↓"
            painter.setPen(pen(colours.muted, 1, Qt.PenStyle.DotLine))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(box.adjusted(1, 0.5, -1, -0.5), 4, 4)
            lit = self.is_highlighted(unit, columns_side)
            self._draw_word(painter, arrow + unit.label, box, colours.muted, lit, False)

    def _draw_word(
        self, painter: QPainter, text: str, box: QRectF, ink: str, lit: bool, chosen: bool
    ) -> None:
        """The painter's pen outlines a word that is lit or chosen."""
        colours = self.colours
        if not box.intersects(self.area.translated(self.offset)):
            return
        if lit or chosen:
            painter.setBrush(QColor(colours.accent) if lit else colours.tint(colours.selected, 0.16))
            painter.drawRoundedRect(box, 4, 4)
        write(
            painter, box.adjusted(-box.height(), 0, box.height(), 0), text, colours.on_accent if lit else ink
        )

    def _draw_key(self, painter: QPainter, attention: AttentionMap) -> None:
        key = Key(self, painter)
        if attention.kind is Kind.LINKS:
            key.line(self._stroke(1.0), "in order")
            key.line(self._stroke(1.0, moved=True), "reordered")
        else:
            key.line(self._stroke(0.25), f"{attention.ceiling / 4:.0%}")
            key.line(self._stroke(1.0), f"{attention.ceiling:.0%}")
        if self.placed.echoes:
            outline = pen(self.colours.muted, 1, Qt.PenStyle.DotLine)
            key.box(QColor(self.colours.surface), outline, "from another row", 1.0)
        key.say(self.caption)

    def _units_at(self, point: QPointF | None) -> tuple[TokenGroup | None, TokenGroup | None]:
        if point is None or self.map is None or point.y() > self.area.height() - self.em * STRIP:
            return None, None
        placed, point = self.placed, point + self.offset
        echoes = [(column, box) for (_, column), box in placed.echoes.items()]
        row, column = (
            next((units[index] for index, box in boxes if box.adjusted(0, -2, 0, 2).contains(point)), None)
            for units, boxes in (
                (self.map.rows, list(enumerate(placed.bottom))),
                (self.map.columns, [*enumerate(placed.top), *echoes]),
            )
        )
        return row, column
