"""The geometry of a drawing that is a grid."""

from PySide6.QtCore import QPointF, QRectF, QSizeF

from beamscope.gui.widgets.canvas import Canvas


class GridView(Canvas):
    """Cells of equal size."""

    def __init__(self) -> None:
        super().__init__()
        self._corner, self._cell = QPointF(), QSizeF(1, 1)

    def box(self, row: int, column: int) -> QRectF:
        cell = self._cell
        return QRectF(self._corner - self.offset + QPointF(column * cell.width(), row * cell.height()), cell)

    def cell_at(self, point: QPointF) -> tuple[int, int]:
        """Its row and column, which may be out of range."""
        inside = point + self.offset - self._corner
        return int(inside.y() // self._cell.height()), int(inside.x() // self._cell.width())
