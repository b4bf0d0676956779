"""Words in a row, and the curves that join two rows."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontInfo, QFontMetricsF, QPainter, QPainterPath


def row_height(font: QFont) -> float:
    """Enough for the letters. Some faces' own line spacing is a fifth more."""
    return min(QFontMetricsF(font).height(), 1.2 * QFontInfo(font).pixelSize())


def set_direction(painter: QPainter, *, backwards: bool) -> None:
    """So that a lone bracket, or a mark at a word's end, is written as in its sentence."""
    painter.setLayoutDirection(
        Qt.LayoutDirection.RightToLeft if backwards else Qt.LayoutDirection.LeftToRight
    )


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


def flow(
    widths: Sequence[float], room: float, spaces: Sequence[float] = (), *, backwards: bool = False
) -> list[tuple[int, float]]:
    """The row and left edge of each word, wrapped like text. A word wider than the room has its own row.

    `spaces` has the gap before each word, which is dropped at the start of a row.
    """
    row, x, places = 0, 0.0, []
    for width, space in zip(widths, spaces or [0.0] * len(widths), strict=True):
        if x > 0 and x + space + width > room:
            row, x = row + 1, 0.0
        elif x > 0:
            x += space
        places.append((row, max(room - x - width, 0.0) if backwards else x))
        x += width
    return places


def joining(upper: QRectF, lower: QRectF) -> QPainterPath:
    start = QPointF(upper.center().x(), upper.bottom())
    end = QPointF(lower.center().x(), lower.top())
    bend = QPointF(0, (end.y() - start.y()) * 0.4)
    curve = QPainterPath(start)
    curve.cubicTo(start + bend, end - bend, end)
    return curve
