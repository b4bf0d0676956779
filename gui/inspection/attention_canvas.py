"""What the drawings of the Alignment panel share."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter, QResizeEvent

from beamscope.engine.alignment.attention import AttentionMap, Kind
from beamscope.engine.analysis.units import TokenGroup
from beamscope.engine.events import Array
from beamscope.gui.inspection.finding_canvas import FindingCanvas
from beamscope.gui.inspection.inspection import Inspection, Side
from beamscope.gui.widgets.canvas import pen
from beamscope.gui.widgets.key import Key

_SHARPEST = 3000  # Pixels along one side of an exported matrix.
_HIGHEST_KNEE = 0.6  # The weight from which the colour scale goes on from the accent to the ink.


class AttentionCanvas(FindingCanvas):
    def __init__(self, inspection: Inspection) -> None:
        super().__init__(inspection)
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
        position = id(inspection.trace), inspection.cursor, inspection.focus, row
        if position == self._followed:
            return  # Another head of the same sentence is shown at the same place.
        self._followed = position
        if row is None:
            self.scroll_to(QPointF(0, 0))
        else:
            self.reveal(row)

    def reveal(self, row: int) -> None:
        """Scroll no further than it takes to see a row."""

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if not self.message and (row := self.focused_row()) is not None:
            self.reveal(row)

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

    def shades(self, ceiling: float) -> list[tuple[float, QColor]]:
        """The stops of the colour scale. Weights between words are often small, so they get most of it."""
        colours = self.colours
        stops = [(0.0, colours.surface), (1.0, colours.accent)]
        if ceiling < 1:
            stops[1:] = [(min(ceiling, _HIGHEST_KNEE), colours.accent), (1.0, colours.text)]
        return [(weight, QColor(colour)) for weight, colour in stops]

    @property
    def mask_colour(self) -> QColor:
        return self.colours.tint(self.colours.muted, 0.22)

    def draw_weights(self, painter: QPainter, box: QRectF, weights: Array, ceiling: float) -> None:
        """One cell per weight, in the colour of `shades`, or the mask's."""
        levels, shades = zip(*self.shades(ceiling), strict=True)
        channels = np.array([shade.getRgb() for shade in shades]).T
        pixels = np.stack([np.interp(weights, levels, each) for each in channels], -1).astype(np.uint8)
        if self.map is not None:
            pixels[self.map.masked] = np.array(self.mask_colour.getRgb())
        height, width = weights.shape
        image = QImage(pixels.tobytes(), width, height, width * 4, QImage.Format.Format_RGBA8888).copy()
        if self.is_exporting:  # Other programs blur an image of one pixel per cell.
            across, down = (
                count * math.ceil(min(3 * length, _SHARPEST) / count)
                for count, length in ((width, box.width()), (height, box.height()))
            )
            image = image.scaled(across, down)
        painter.drawImage(box, image)

    def draw_footer(self, painter: QPainter, ceiling: float, *, hatched: bool = False) -> None:
        """The colour scale, the look of masked cells, and the caption."""
        key = Key(self, painter)
        key.ramp([(f"{weight:.0%}", shade) for weight, shade in self.shades(ceiling)])
        if self.map is not None and self.map.masked.any():
            swatch = key.box(self.mask_colour, pen(self.colours.border), "masked")
            if hatched:
                painter.setPen(pen(self.colours.muted))
                painter.drawLine(swatch.bottomLeft(), swatch.topRight())
        key.say(self.caption)
