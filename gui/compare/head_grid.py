"""A model's attention heads as grids of layers by heads, in which the user switches some off."""

from collections.abc import Iterator
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter

from beamscope.engine.ablation import KINDS, Head, Shapes, all_heads, describe, is_off, name_of
from beamscope.gui.widgets.canvas import LEFT, NO_PEN, RIGHT, Canvas, pen, write
from beamscope.gui.widgets.text import scaled, tooltip

_LABELS, _GAP = 3.4, 1.0  # In ems: the width of the layers' names, and the space between two grids.
_ROW, _TOP = 1.15, 2.3  # The height of a layer, and of the two headings.
_NARROWEST, _WIDEST = 1.1, 2.4  # Of a head.


@dataclass(frozen=True)
class _Spot:
    """What one click switches: a head, a layer by its label, or a kind by its title."""

    kind: str
    indices: tuple[int, ...]
    box: QRectF

    @property
    def name(self) -> str:
        return name_of(self.kind, *self.indices)


class HeadGrid(Canvas):
    toggled = Signal()

    def __init__(self, *, read_only: bool = False) -> None:
        super().__init__()
        self._is_read_only = read_only
        self.shapes: Shapes = {}
        self.off: frozenset[Head] = frozenset()
        self._spots: list[_Spot] = []
        self._current: str | None = None  # The name of the spot that the keyboard is on.
        self.setAccessibleName("Attention heads" if read_only else "Attention heads. Space switches one")

    @property
    def needed_height(self) -> float:
        return self.em * (_TOP + 0.5 + _ROW * max((layers for layers, _ in self.shapes.values()), default=2))

    def display(self, shapes: Shapes, off: frozenset[Head], message: str = "") -> None:
        self.shapes, self.off, self.message = shapes, off, message
        self.rearrange()

    def box(self, name: str) -> QRectF:
        return next(spot.box for spot in self._spots if spot.name == name).translated(-self.offset)

    def arrange(self) -> QSizeF:
        em, columns = self.em, sum(heads for _, heads in self.shapes.values())
        spare = self.room.width() - em * (_LABELS + _GAP) * len(self.shapes)
        width = min(max(spare / max(columns, 1), em * _NARROWEST), em * _WIDEST)
        self._spots, left = [], 0.0
        for kind, (_, heads) in self.shapes.items():
            self._spots += self._lay_out(kind, left + em * _LABELS, width)
            left += em * (_LABELS + _GAP) + heads * width
        return QSizeF(left, self.needed_height)

    def _lay_out(self, kind: str, left: float, width: float) -> Iterator[_Spot]:
        (layers, heads), em = self.shapes[kind], self.em
        yield _Spot(kind, (), QRectF(left, em * 0.2, max(heads * width, em * 9), em * 1.2))
        for layer in range(layers):
            top = em * (_TOP + layer * _ROW)
            yield _Spot(kind, (layer,), QRectF(left - em * _LABELS, top, em * (_LABELS - 0.2), em * _ROW))
            for number in range(heads):
                yield _Spot(kind, (layer, number), QRectF(left + number * width, top, width, em * _ROW))

    def draw(self, painter: QPainter) -> None:
        colours = self.colours
        for spot in self._spots:
            box = spot.box.translated(-self.offset)
            painter.setFont(scaled(self.font(), 0.85 if spot.indices else 1.0))
            if not spot.indices:
                write(painter, box, KINDS[spot.kind].capitalize(), colours.text, LEFT)
            elif len(spot.indices) == 1:
                write(painter, box, f"Layer {spot.indices[0] + 1}", colours.muted, RIGHT)
            else:
                self._draw_head(painter, box, Head(spot.kind, *spot.indices))
            if spot.name == self._current and self.hasFocus() and not self.is_exporting:
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.setPen(pen(colours.selected, 2))
                painter.drawRoundedRect(box, 3, 3)

    def _draw_head(self, painter: QPainter, box: QRectF, head: Head) -> None:
        colours, is_off = self.colours, head in self.off
        if head.layer == 0:
            write(painter, box.translated(0, -self.em), str(head.number + 1), colours.muted)
        painter.setPen(NO_PEN)
        painter.setBrush(QColor(colours.alert) if is_off else colours.tint(colours.accent, 0.2))
        painter.drawRoundedRect(box.adjusted(1.5, 1.5, -1.5, -1.5), 3, 3)
        if is_off:
            write(painter, box, "off" if box.width() > self.em * 1.5 else "×", colours.surface)

    def describe(self, point: QPointF) -> str:
        spot = self._spot_at(point)
        return tooltip(self._said(spot)) if spot else ""

    def clicked(self, point: QPointF) -> None:
        if spot := self._spot_at(point):
            self._current = None
            self._toggle(spot)

    def stepped(self, across: int, down: int) -> bool:
        """Across a row of the grids, or up and down one of them. The titles are the top row."""
        if not self._spots:
            return False
        spot = self._focused() or self._spots[0]
        if self._focused() and across:
            row = [each for each in self._spots if each.indices[:1] == spot.indices[:1]]
            spot = row[(row.index(spot) + across) % len(row)]
        elif self._focused():
            own = (each for each in self._spots if each.kind == spot.kind)
            column = [each for each in own if not each.indices or each.indices[1:] == spot.indices[1:]]
            spot = column[(column.index(spot) + down) % len(column)]
        self._current = spot.name
        if not self.area.contains(self.box(spot.name)):
            self.scroll_to(spot.box.center() - self.area.center())
        self.setAccessibleDescription(self._said(spot))
        self.viewport().update()
        return True

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and not self.message and (spot := self._focused()):
            self._toggle(spot)
        else:
            super().keyPressEvent(event)

    def _toggle(self, spot: _Spot) -> None:
        if self._is_read_only:
            return
        heads = self._heads(spot)
        self.off = self.off - heads if heads <= self.off else self.off | heads
        self.setAccessibleDescription(self._said(spot))
        self.viewport().update()
        self.toggled.emit()

    def _heads(self, spot: _Spot) -> set[Head]:
        names = [spot.name]
        return {head for head in all_heads(self.shapes) if is_off(names, head)}

    def _said(self, spot: _Spot) -> str:
        heads = self._heads(spot)
        state = "off" if heads <= self.off else "partly off" if heads & self.off else "on"
        return f"{describe([spot.name]).capitalize()}: {state}"

    def _focused(self) -> _Spot | None:
        return next((spot for spot in self._spots if spot.name == self._current), None)

    def _spot_at(self, point: QPointF) -> _Spot | None:
        return next((spot for spot in self._spots if spot.box.contains(point + self.offset)), None)
