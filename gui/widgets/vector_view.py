"""The one vector that a model without attention makes of its source."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QPainter

from beamscope.gui.widgets.canvas import NO_PEN, pen
from beamscope.gui.widgets.grid_view import GridView
from beamscope.gui.widgets.key import Key
from beamscope.gui.widgets.text import number, tooltip
from beamscope.gui.widgets.wrapping import wrapped


class VectorView(GridView):
    """The numbers of the vector, row by row."""

    PAGE = (30, 18)

    def __init__(self) -> None:
        super().__init__()
        self.vector: Sequence[float] = ()
        self._tokens, self._columns = 0, 1

    def display(self, vector: Sequence[float], tokens: int) -> None:
        """`tokens` is the length of the source."""
        self.vector, self._tokens = vector, tokens
        self.rearrange()

    @property
    def statement(self) -> str:
        return (
            f"This model has no attention. All that its decoder gets of the {self._tokens} "
            f"source tokens is one vector of {len(self.vector)} numbers, however long the sentence."
        )

    def arrange(self) -> QSizeF:
        if not self.vector:
            return QSizeF()
        em, room, size = self.em, self.room, len(self.vector)
        top = wrapped(self.statement, self.font(), room.width() - 12).boundingRect().height() + em * 0.6
        self._columns = 2 ** math.ceil(math.log2(size) / 2)
        rows = math.ceil(size / self._columns)
        side = max(min((room.width() - 12) / self._columns, (room.height() - top - em * 1.5) / rows), 6)
        self._corner, self._cell = QPointF(6, top), QSizeF(side, side)
        return QSizeF(room.width(), top + rows * side + em * 1.5)

    def draw(self, painter: QPainter) -> None:
        if not self.vector:
            return
        colours, vector = self.colours, self.vector
        painter.setPen(QColor(colours.text))
        wrapped(self.statement, self.font(), self.room.width() - 12).draw(
            painter, QPointF(6, 0) - self.offset
        )
        reach = max(1.0, *map(abs, vector))  # An LSTM's output lies within ±1.
        painter.setPen(pen(colours.border))
        for index, value in enumerate(vector):
            painter.setBrush(colours.tint(colours.accent if value > 0 else colours.alert, abs(value) / reach))
            painter.drawRect(self.box(*divmod(index, self._columns)))
        bottom = self.box((len(vector) - 1) // self._columns, 0).bottom()
        key = [
            (QColor(colours.alert), NO_PEN, number(-reach, 1)),
            (QColor(colours.surface), pen(colours.border), "0"),
            (QColor(colours.accent), NO_PEN, number(reach, 1)),
        ]
        Key(self, painter, QRectF(6, bottom + 4, self.room.width(), self.em)).boxes(key)

    def describe(self, point: QPointF) -> str:
        row, column = self.cell_at(point)
        index = row * self._columns + column
        if not (0 <= column < self._columns and 0 <= index < len(self.vector)):
            return ""
        return tooltip(f"Number {index + 1}: {number(self.vector[index], 3)}")
