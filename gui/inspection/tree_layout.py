"""Where the search tree's nodes go: a column per depth, and rows in the order of ranking or of arrival."""

from bisect import bisect_right
from itertools import accumulate

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFont, QFontMetricsF

from beamscope.engine.events import ROOT, Fate, Node, Piece
from beamscope.engine.text.spelling import subword_label, word_label
from beamscope.engine.trace import Trace


class TreeLayout:
    """Measures steps as they arrive. `stretch` and `pitch` zoom the axes apart, so text keeps its shape."""

    def __init__(self, trace: Trace, font: QFont, subwords: bool, rejected: bool) -> None:
        self.key = (id(trace), font.key(), subwords, rejected, trace.given)
        self.trace = trace
        self.columns: list[list[Node]] = []
        self.rows = 1
        self.stretch = 1.0
        self._metrics = QFontMetricsF(font)
        self.em = self._metrics.height()
        self.pitch = self.em * 2
        self._subwords, self._rejected = subwords, rejected
        self._edges = [
            self.em * 1.2
        ]  # Left edges of the columns, unstretched, then the right edge of the last.
        self._places: dict[int, tuple[int, int]] = {}
        self._born: dict[int, int] = {}  # The step from which a node shows.
        self._steps = 0
        self._widest: list[float] = []  # Per column.
        self._labels: dict[int, str] = {}
        self._widths: dict[int, float] = {}

    def catch_up(self) -> None:
        trace, is_first = self.trace, self._steps == 0
        if self._steps == len(trace.steps):
            return
        for node in trace.given if is_first else ():  # First, so that they take the top row.
            self._add(node, 0)
        for step in trace.steps[self._steps :]:
            for node in step.nodes:
                if self._rejected or node.fate in (Fate.KEPT, Fate.FINISHED):
                    self._add(node, step.number)
        self._steps = len(trace.steps)
        for node in trace.given:
            self.label(node)  # Now, since the graft may be gone before the next painting.
            self._born[node.id] = max(min(node.depth, self._steps), self._born.get(node.parent, 0))
        self._edges = list(
            accumulate((width + self.em * 1.7 for width in self._widest), initial=self._edges[0])
        )

    def shown(self, column: int, cursor: int) -> list[Node]:
        nodes = self.columns[column] if 0 <= column < len(self.columns) else []
        return [node for node in nodes if self._born[node.id] <= cursor]

    def _add(self, node: Node, step: int) -> None:
        while len(self.columns) < node.depth:
            self.columns.append([])
            self._widest.append(self.em * 2.1)
        column = node.depth - 1
        self._places[node.id], self._born[node.id] = (column, len(self.columns[column])), step
        self.columns[column].append(node)
        self.rows = max(self.rows, len(self.columns[column]))
        self._widest[column] = max(self._widest[column], self._width(node))

    def label(self, node: Node) -> str:
        if node.id not in self._labels:
            before: list[Piece] = []
            parent = node.parent
            while parent != ROOT and len(before) < 4:
                before.append(self.trace.node(parent).piece)
                parent = self.trace.node(parent).parent
            self._labels[node.id] = (
                subword_label(node.piece) if self._subwords else word_label(node.piece, before[::-1])
            )
        return self._labels[node.id]

    def natural_width(self) -> float:
        return self._edges[-1]

    @property
    def gap(self) -> float:
        """Between one column's nodes and the next's."""
        return self.em * 1.15 * min(self.stretch, 1.3)

    def left(self, column: int) -> float:
        return self._edges[column] * self.stretch

    def column_at(self, x: float) -> int:
        return bisect_right(self._edges, x / self.stretch) - 1

    def place(self, node: int) -> tuple[int, int] | None:
        return self._places.get(node)

    def cell(self, node: int) -> QRectF:
        """The node's share of the plane, without the gap that its edge crosses."""
        if node == ROOT:
            return QRectF(self.left(0) / 2, 0, 0, self.pitch)
        column, row = self._places[node]
        left = self.left(column) + self.gap
        return QRectF(left, row * self.pitch, self.left(column + 1) - left, self.pitch)

    def node_at(self, point: QPointF, cursor: int) -> Node | None:
        column, row = self.column_at(point.x()), int(point.y() // self.pitch)
        return next((node for node in self.shown(column, cursor) if self._places[node.id][1] == row), None)

    def _width(self, node: Node) -> float:
        if node.piece.id not in self._widths:
            text = subword_label(node.piece) if self._subwords else "·" + word_label(node.piece, ())
            self._widths[node.piece.id] = min(self._metrics.horizontalAdvance(text), self.em * 9)
        return self._widths[node.piece.id]
