"""What the three drawings of attention share."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QLinearGradient, QPainter

from beamscope.engine.alignment.attention import AttentionMap, Kind
from beamscope.engine.analysis.units import TokenGroup
from beamscope.engine.events import Array
from beamscope.gui.inspection.inspection import Inspection, Side
from beamscope.gui.widgets.canvas import LEFT, Canvas, text_width, write
from beamscope.gui.widgets.text import scaled

_SHARPEST = 3000  # Pixels along one side of an exported matrix.


class AttentionCanvas(Canvas):
    def __init__(self, inspection: Inspection) -> None:
        super().__init__()
        self.inspection = inspection
        self.map: AttentionMap | None = None
        self.caption = ""
        self.zoom = 1.0
        self._followed: object = None
        inspection.highlight_changed.connect(self.viewport().update)

    def display(self, attention: AttentionMap | None, caption: str) -> None:
        """Without a map, the caption says why."""
        self.map, self.caption, self.message = attention, caption, "" if attention else caption
        self.rearrange()
        inspection, row = self.inspection, self.focused_row()
        position = id(inspection.trace), inspection.cursor, inspection.focus
        if position == self._followed:
            return  # Another head of the same sentence is shown at the same place.
        self._followed = position
        if inspection.is_final and not inspection.has_chosen_token:
            self.scroll_to(QPointF(0, 0))
        elif row is not None and (box := self.row_box(row)) is not None:
            comfortable = self.area.adjusted(
                self.em * 4, min(self.em * 4, self.area.height() / 3), 0, -self.em * 1.2
            )
            if not comfortable.contains(box.center() - self.offset):
                self.scroll_to(box.center() - self.area.center())

    def row_box(self, row: int) -> QRectF | None:
        """Where to scroll to see a row."""
        return None

    def zoom_by(self, factor: float, anchor: QPointF | None = None) -> None:
        self.zoom = min(max(self.zoom * factor, 0.15), 5.0)
        self.rearrange()

    def stepped(self, across: int, down: int) -> bool:
        moved = self.inspection.move_focus(across or down)
        if moved and self.map and (row := self.focused_row()) is not None:
            self.point_at(self.map.rows[row], None)
        return moved

    def focused_row(self) -> int | None:
        focus = self.inspection.focus
        if self.map is None or focus is None or self.map.kind is Kind.ENCODER:
            return None
        return next(
            (index for index, unit in enumerate(self.map.rows) if focus.depth - 1 in unit.tokens), None
        )

    def sides(self) -> tuple[Side, Side]:
        """Which text the rows are from, and which the columns."""
        kind = self.map.kind if self.map else Kind.SOURCE
        return "source" if kind is Kind.ENCODER else "target", "target" if kind is Kind.DECODER else "source"

    def is_highlighted(self, unit: TokenGroup, side: Side) -> bool:
        return self.inspection.highlight.touches(side, unit.span)

    def point_at(self, row: TokenGroup | None, column: TokenGroup | None) -> None:
        unit, side = (row, self.sides()[0]) if row else (column, self.sides()[1])
        self.inspection.hover(side, unit.span[0] if unit and unit.span else None)

    def choose(self, row: TokenGroup | None) -> None:
        if row and self.sides()[0] == "target":
            self.inspection.choose_unit(row)

    def draw_weights(self, painter: QPainter, box: QRectF, weights: Array, ceiling: float) -> None:
        """One cell per weight, from the surface's colour at 0 to the accent's at the ceiling."""
        low, high = (
            np.array(QColor(each).getRgb(), np.float32)
            for each in (self.colours.surface, self.colours.accent)
        )
        pixels = (low + np.minimum(weights / ceiling, 1.0)[..., None] * (high - low)).astype(np.uint8)
        height, width = weights.shape
        image = QImage(pixels.tobytes(), width, height, width * 4, QImage.Format.Format_RGBA8888).copy()
        if self.is_exporting:  # Other programs blur an image of one pixel per cell.
            across, down = (
                count * math.ceil(min(3 * length, _SHARPEST) / count)
                for count, length in ((width, box.width()), (height, box.height()))
            )
            image = image.scaled(across, down)
        painter.drawImage(box, image)

    def draw_footer(self, painter: QPainter, ceiling: float) -> None:
        """The colour scale and the caption."""
        em, colours = self.em, self.colours
        footer = QRectF(0, self.area.height() - em * 1.2, self.area.width(), em * 1.2)
        painter.fillRect(footer, QColor(colours.surface))
        painter.setFont(scaled(self.font(), 0.85))
        write(painter, footer.adjusted(6, 0, 0, 0), "0", colours.muted, LEFT)
        ramp = QRectF(6 + em * 0.6, footer.center().y() - em * 0.25, em * 3, em * 0.5)
        gradient = QLinearGradient(ramp.topLeft(), ramp.topRight())
        gradient.setStops([(0.0, QColor(colours.surface)), (1.0, QColor(colours.accent))])
        painter.setPen(QColor(colours.border))
        painter.setBrush(gradient)
        painter.drawRect(ramp)
        words = f"{'1' if ceiling == 1 else f'≥{ceiling:.2f}'}    {self.caption}"
        write(painter, footer.adjusted(ramp.right() + 4, 0, 0, 0), words, colours.muted, LEFT)
        self.key_reaches(ramp.right() + 4 + text_width(painter.font(), [words]))
