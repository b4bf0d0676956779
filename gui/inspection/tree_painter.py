"""Drawing the search tree, in as much detail as the zoom leaves room for."""

from collections.abc import Collection
from dataclasses import dataclass

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPainterPath

from beamscope.engine.events import ROOT, Fate, Node
from beamscope.gui.inspection.tree_layout import TreeLayout
from beamscope.gui.widgets.canvas import LEFT, NO_PEN, RIGHT, pen, write
from beamscope.gui.widgets.text import number, scaled
from beamscope.gui.widgets.theme import Colours

SMALLEST_TEXT = 0.82


@dataclass(frozen=True)
class Emphasis:
    best: Collection[int]  # The path of the winner, or of the leader so far.
    shown: Collection[int]
    focus: int | None


class TreePainter:
    def __init__(self, layout: TreeLayout, font: QFont, colours: Colours, emphasis: Emphasis) -> None:
        self._layout, self._colours, self._emphasis = layout, colours, emphasis
        em = layout.em
        size = max(min(layout.stretch, layout.pitch / (em * 1.75), 2.5), SMALLEST_TEXT)
        self.as_dots = layout.pitch < em * 0.9 or layout.stretch < 0.62
        # Lines grow with large text, or a projector would lose them. Hairlines are much quicker to draw.
        self._weight = 1.0 if self.as_dots else max(em * size / 22, 1.0)
        self._hairline = self._weight if self._weight > 1.2 else 0.0
        self._two_lines = layout.pitch >= em * size * 1.74
        self._height = min(layout.pitch - 2.5, em * size * (1.9 if self._two_lines else 1.3))
        self._font, self._small = scaled(font, size), scaled(font, size * (0.78 if self._two_lines else 0.88))
        self._struck = QFont(self._font)
        self._struck.setStrikeOut(True)
        self._metrics = QFontMetricsF(self._font)
        self._number_width = QFontMetricsF(self._small).horizontalAdvance("−00.00")
        self.styles = {
            Fate.KEPT: (colours.tint(colours.accent, 0.13), pen(colours.tint(colours.accent, 0.45))),
            Fate.FINISHED: (colours.tint(colours.finished, 0.16), pen(colours.finished, 1.8)),
            Fate.PRUNED: (
                QColor(colours.surface),
                pen(colours.tint(colours.muted, 0.65), self._weight, Qt.PenStyle.DotLine),
            ),
            Fate.BANNED: (colours.tint(colours.alert, 0.08), pen(colours.alert, 1, Qt.PenStyle.DotLine)),
            Fate.GIVEN: (colours.tint(colours.doubt, 0.3), pen(colours.doubt, 1.6, Qt.PenStyle.DashLine)),
        }

    def draw(self, painter: QPainter, columns: range, visible: QRectF, cursor: int) -> None:
        layout = self._layout
        nodes = [node for column in columns for node in layout.shown(column, cursor)]
        self._draw_edges(painter, nodes)
        painter.setPen(NO_PEN)
        painter.setBrush(QColor(self._colours.accent))
        painter.drawEllipse(layout.cell(ROOT).center(), 3.5, 3.5)
        if self.as_dots:
            self._draw_dots(painter, nodes)
        else:
            for node in nodes:
                if layout.cell(node.id).intersects(visible):
                    self._draw_chip(painter, node)

    def _draw_edges(self, painter: QPainter, nodes: list[Node]) -> None:
        colours, emphasis = self._colours, self._emphasis
        rejected = [node for node in nodes if node.fate in (Fate.PRUNED, Fate.BANNED)]
        layers = [
            ([] if self.as_dots else rejected, pen(colours.tint(colours.muted, 0.4), self._hairline)),
            (
                [n for n in nodes if n.fate in (Fate.KEPT, Fate.FINISHED)],
                pen(colours.tint(colours.accent, 0.7), self._hairline * 1.3),
            ),
            ([node for node in nodes if node.fate is Fate.GIVEN], self.styles[Fate.GIVEN][1]),
            (
                [node for node in nodes if node.id in emphasis.shown],
                pen(colours.selected, 2.2 * self._weight),
            ),
            ([node for node in nodes if node.id in emphasis.best], pen(colours.accent, 2.8 * self._weight)),
        ]
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for members, stroke in layers:
            painter.setPen(stroke)
            ends = [(self._layout.cell(node.parent), self._layout.cell(node.id)) for node in members]
            if self.as_dots:
                painter.drawLines([QLineF(parent.center(), child.center()) for parent, child in ends])
                continue
            for parent, child in ends:
                start, end = (
                    QPointF(parent.right(), parent.center().y()),
                    QPointF(child.left(), child.center().y()),
                )
                bend = QPointF((end.x() - start.x()) * 0.5, 0)
                curve = QPainterPath(start)
                curve.cubicTo(start + bend, end - bend, end)
                painter.drawPath(curve)

    def _draw_dots(self, painter: QPainter, nodes: list[Node]) -> None:
        colours, emphasis = self._colours, self._emphasis
        size = min(max(self._layout.pitch * 0.45, 2.5), self._layout.em * self._layout.stretch * 2, 8.0)
        for members, colour, factor in (
            ([node for node in nodes if node.fate is Fate.PRUNED], colours.tint(colours.muted, 0.4), 0.6),
            ([node for node in nodes if node.fate is Fate.BANNED], QColor(colours.alert), 0.6),
            ([node for node in nodes if node.fate is Fate.KEPT], colours.tint(colours.accent, 0.65), 1.0),
            ([node for node in nodes if node.id in emphasis.best], QColor(colours.accent), 1.5),
            ([node for node in nodes if node.fate is Fate.FINISHED], QColor(colours.finished), 1.5),
            ([node for node in nodes if node.fate is Fate.GIVEN], QColor(colours.doubt), 1.5),
            ([node for node in nodes if node.id == emphasis.focus], QColor(colours.selected), 2.0),
        ):
            stroke = pen(colour, size * factor)
            if members and members[0].fate is Fate.FINISHED:
                stroke.setCapStyle(Qt.PenCapStyle.SquareCap)
            painter.setPen(stroke)
            painter.drawPoints([self._layout.cell(node.id).center() for node in members])

    def _draw_chip(self, painter: QPainter, node: Node) -> None:
        colours, emphasis = self._colours, self._emphasis
        cell = self._layout.cell(node.id)
        chip = QRectF(cell.left(), cell.center().y() - self._height / 2, cell.width(), self._height)
        fill, outline = self.styles[node.fate]
        ink, faint = colours.muted if node.fate in (Fate.PRUNED, Fate.BANNED) else colours.text, colours.muted
        if node.id in emphasis.best:
            fill = QColor(colours.finished if node.fate is Fate.FINISHED else colours.accent)
            ink = faint = colours.on_accent
        elif node.id in emphasis.shown and node.fate is not Fate.GIVEN:
            outline = pen(colours.selected, 1.8)
        if node.id == emphasis.focus:
            painter.setPen(pen(colours.selected, 2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(chip.adjusted(-2.5, -2.5, 2.5, 2.5), 7, 7)
        painter.setPen(outline)
        painter.setBrush(fill)
        radius = 1 if node.fate is Fate.FINISHED else 5
        painter.drawRoundedRect(chip, radius, radius)

        label, inner = self._layout.label(node), chip.adjusted(2, 0, -2, 0)
        painter.setFont(self._struck if node.fate is Fate.BANNED else self._font)
        if self._two_lines:
            split = inner.height() * 0.58
            write(painter, QRectF(inner.left(), inner.top(), inner.width(), split), label, ink)
            painter.setFont(self._small)
            write(painter, inner.adjusted(-2, split - 2, 2, -1), _figure(node), faint)
        elif self._metrics.horizontalAdvance(label) + self._number_width + 6 <= inner.width():
            write(painter, inner.adjusted(2, 0, 0, 0), label, ink, LEFT)
            painter.setFont(self._small)
            write(painter, inner.adjusted(0, 0, -2, 0), _figure(node), faint, RIGHT)
        else:
            write(painter, inner, label, ink)


def _figure(node: Node) -> str:
    if node.fate is Fate.BANNED:
        return "banned"
    if node.fate in (Fate.PRUNED, Fate.GIVEN) and node.margin is not None and not node.reason:
        return f"by {number(node.margin or 0.0)}"
    return number(node.score)
