"""Words in a row, and the curves that join two rows."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainterPath


def spread(
    widths: Sequence[float], line: QRectF, *, backwards: bool, widest_gap: float = math.inf
) -> list[QRectF]:
    """Boxes of these widths, centred on the line with equal gaps between them."""
    spare = line.width() - sum(widths)
    gap = min(spare / len(widths), widest_gap)
    x, boxes = (spare - gap * (len(widths) - 1)) / 2, []
    for width in widths:
        left = line.right() - x - width if backwards else line.left() + x
        boxes.append(QRectF(left, line.top(), width, line.height()))
        x += width + gap
    return boxes


def joining(upper: QRectF, lower: QRectF) -> QPainterPath:
    start = QPointF(upper.center().x(), upper.bottom() + 2)
    end = QPointF(lower.center().x(), lower.top() - 2)
    bend = QPointF(0, (end.y() - start.y()) * 0.4)
    curve = QPainterPath(start)
    curve.cubicTo(start + bend, end - bend, end)
    return curve
