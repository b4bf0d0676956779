"""A Grid in which single cells are chosen."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent

from beamscope.gui.widgets.grid import Grid


class CellGrid(Grid):
    """The user chooses one cell. The first column, whose `current` is -1, stands for its whole row."""

    def __init__(self) -> None:
        super().__init__(by_column=True)
        self.line = 0  # From 0, without the heading.

    def choose_cell(self, line: int, column: int) -> None:
        self.line = line
        top = self._tops[line + 1] if line else 0
        y = max(min(self.offset.y(), top), self._tops[line + 2] - self.area.height())
        self.scroll_to(QPointF(self.offset.x(), y))
        self.choose(column)

    def clicked(self, point: QPointF) -> None:
        if (place := self._place(point)) and place[0]:
            self.choose_cell(place[0] - 1, place[1] - 1)

    def stepped(self, across: int, down: int) -> bool:
        line, column = (0, 0) if self.current is None else (self.line + down, self.current + across)
        if moves := 0 <= line < len(self.rows) - 1 and -1 <= column < self.count:
            self.choose_cell(line, column)
        return moves

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not self.message and (place := self._place(event.position())) and place[0]:
            self.clicked(event.position())
            self.opened.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.opened.emit()
        else:
            super().keyPressEvent(event)

    def _box(self, index: int) -> QRectF:
        left, right = (0, self._lefts[-1]) if index < 0 else self._lefts[index + 1 : index + 3]
        return QRectF(QPointF(left, self._tops[self.line + 1]), QPointF(right, self._tops[self.line + 2]))

    def choose(self, index: int) -> None:
        offset = self.offset
        super().choose(index)
        if index < 0:
            self.scroll_to(offset)

    def _read_out(self) -> None:
        if self.current is None:
            self.setAccessibleDescription(self.message)
        else:
            row, column = self.rows[self.line + 1], self.current + 1
            self.setAccessibleDescription(
                f"{row[0].text} {self.rows[0][column].text} {row[column].text if column else ''}"
            )
