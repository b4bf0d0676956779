"""The transport plan of Word Mover's Distance: bands from the output's words to the other text's."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QPainter, QPainterPath

from beamscope.engine.evaluation.measures import Transport
from beamscope.gui.widgets.canvas import LEFT, NO_PEN, Canvas, pen, text_width, write
from beamscope.gui.widgets.key import Key
from beamscope.gui.widgets.text import scaled, tooltip
from beamscope.gui.widgets.theme import appearance
from beamscope.gui.widgets.word_rows import spread

_NEAR, _FAR = 0.5, 1.0  # The distances at which a band changes colour.


class TransportView(Canvas):
    """A band's width is the mass moved. Pointing at a word, or the arrow keys, single out its bands."""

    PAGE = (52, 15)

    def __init__(self, other: str) -> None:
        super().__init__()
        self.setAccessibleName(f"Transport plan to the {other.lower()}")
        self.transport: Transport | None = None
        self._names, self._mirrored = ("Output", other), (False, False)
        self._boxes: tuple[list[QRectF], ...] = ([], [])
        self._lit: tuple[int, int] | None = None  # A side and a word.
        appearance().changed.connect(self.rearrange)

    def display(self, transport: Transport | None, message: str, right_to_left: tuple[bool, bool]) -> None:
        self.transport, self._mirrored, self._lit = transport, right_to_left, None
        self.message = "" if transport else message or " "
        if transport and not transport.plan.size:
            self.message = "One of the texts has no word to move."
        self.rearrange()

    def arrange(self) -> QSizeF:
        if (found := self.transport) is None or self.message:
            return QSizeF()
        em, sides = self.em, (found.words, found.others)
        left, height = em * 5, min(max(self.room.height(), em * 9), em * 18)
        least = text_width(scaled(self.font(), 0.85), ["0.00"])
        widths = [[max(text_width(self.font(), [w]), least) + em * 0.5 for w in words] for words in sides]
        span = max(self.room.width() - left, *(sum(own) + em * 0.2 * len(own) for own in widths))
        self._boxes = tuple(
            spread(own, QRectF(left, top, span, em * 1.3), backwards=mirrored)
            for own, top, mirrored in zip(widths, (em * 1.5, height - em * 3), self._mirrored, strict=True)
        )
        return QSizeF(left + span, height)

    def draw(self, painter: QPainter) -> None:
        assert self.transport is not None
        found, em, colours = self.transport, self.em, self.colours
        painter.save()
        painter.translate(-self.offset)
        self._draw_bands(painter, found)
        for side, (words, boxes) in enumerate(zip((found.words, found.others), self._boxes, strict=True)):
            write(
                painter,
                QRectF(em * 0.5, boxes[0].top(), em * 4.5, em * 1.3),
                self._names[side],
                colours.muted,
                LEFT,
            )
            for index, (word, box) in enumerate(zip(words, boxes, strict=True)):
                is_lit = self._lit == (side, index) and not self.is_exporting
                painter.setBrush(QColor(colours.surface))
                painter.setPen(pen(colours.selected, 2) if is_lit else pen(colours.border))
                painter.drawRoundedRect(box, 4, 4)
                write(painter, box, word, colours.text)
        painter.setFont(scaled(self.font(), 0.85))
        write(painter, QRectF(em * 0.5, em * 0.3, em * 4.5, em * 1.2), "Distance", colours.muted, LEFT)
        for box, mean in zip(
            self._boxes[0], (found.plan * found.costs).sum(1) * len(found.words), strict=True
        ):
            write(painter, box.translated(0, -em * 1.2), f"{mean:.2f}", colours.muted)
        ranges = ((0, f"distance below {_NEAR}"), (_NEAR, f"{_NEAR} to {_FAR}"), (_FAR, f"above {_FAR}"))
        key = [(QColor(self._colour(cost)), NO_PEN, text) for cost, text in ranges]
        key.append((QColor(0, 0, 0, 0), NO_PEN, f"Width is mass. The mean distance is {found.distance:.3f}."))
        Key(self, painter, QRectF(em * 0.5, self._boxes[1][0].bottom() + em * 0.4, em * 60, em * 1.2)).boxes(
            key
        )
        painter.restore()

    def describe(self, point: QPointF) -> str:
        return tooltip(*self._moves(*place)) if (place := self._at(point)) else ""

    def hovered(self, point: QPointF | None) -> None:
        self._lit = None if point is None else self._at(point)
        self.viewport().update()

    def stepped(self, across: int, down: int) -> bool:
        side, index = self._lit or (0, -across if across > 0 else 0)
        side = min(max(side + down, 0), 1)
        index = min(max(index + (-across if self._mirrored[side] else across), 0), len(self._boxes[side]) - 1)
        self._lit = side, index
        self.setAccessibleDescription(". ".join(self._moves(side, index)))
        self.scroll_to(
            QPointF(self._boxes[side][index].center().x() - self.area.width() / 2, self.offset.y())
        )
        self.viewport().update()
        return True

    def _draw_bands(self, painter: QPainter, found: Transport) -> None:
        tops, bottoms = self._boxes
        narrowest = (min(box.width() for box in boxes) * len(boxes) for boxes in self._boxes)
        scale = min(narrowest) * 0.6  # Pixels for a mass of 1.
        widths = found.plan * scale
        # A word's bands lie side by side, centred on it.
        upper = widths.cumsum(1) - widths - scale / len(tops) / 2
        lower = widths.cumsum(0) - widths - scale / len(bottoms) / 2
        top, bottom = tops[0].bottom(), bottoms[0].top()
        middle, lit = (top + bottom) / 2, None if self.is_exporting else self._lit
        painter.setPen(NO_PEN)
        for i, j in np.argwhere(found.plan > 1e-12).tolist():
            a, b, width = (
                tops[i].center().x() + upper[i, j],
                bottoms[j].center().x() + lower[i, j],
                widths[i, j],
            )
            band = QPainterPath(QPointF(a, top))
            band.cubicTo(a, middle, b, middle, b, bottom)
            band.lineTo(b + width, bottom)
            band.cubicTo(b + width, middle, a + width, middle, a + width, top)
            colour = QColor(self._colour(found.costs[i, j]))
            colour.setAlphaF(0.75 if lit in (None, (0, i), (1, j)) else 0.1)
            painter.setBrush(colour)
            painter.setPen(pen(colour, 0.8))  # A band that runs nearly level would otherwise vanish.
            painter.drawPath(band)

    def _colour(self, cost: float) -> str:
        colours = self.colours
        return colours.accent if cost < _NEAR else colours.muted if cost < _FAR else colours.doubt

    def _moves(self, side: int, index: int) -> list[str]:
        found = self.transport
        assert found is not None
        ours, theirs = (found.others, found.words) if side else (found.words, found.others)
        plan, costs = (each[:, index] if side else each[index] for each in (found.plan, found.costs))
        moved = sorted(np.flatnonzero(plan > 1e-12).tolist(), key=lambda other: -plan[other])
        lines = (
            f"{plan[n] * len(ours):.0%} {'from' if side else 'to'} {theirs[n]}, at {costs[n]:.2f}"
            for n in moved
        )
        return [ours[index], *lines]

    def _at(self, point: QPointF) -> tuple[int, int] | None:
        places = ((s, n) for s, boxes in enumerate(self._boxes) for n in range(len(boxes)))
        under = (place for place in places if self._boxes[place[0]][place[1]].contains(point + self.offset))
        return None if self.message else next(under, None)
