"""One attention head as on a blackboard: a row for each key, and from left to right the steps."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter

from beamscope.engine.analysis.inside import KeyRow, formula, key_rows
from beamscope.engine.events import Array, Piece
from beamscope.engine.findings import AttentionHead
from beamscope.gui.inspection.finding_canvas import FindingCanvas
from beamscope.gui.inspection.head_steps import Column, columns, peculiarities, weight_text, worked_sums
from beamscope.gui.inspection.inside import precision_note, token_label
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.widgets.canvas import CENTRE, LEFT, NO_PEN, RIGHT, pen, text_width, write
from beamscope.gui.widgets.key import Key
from beamscope.gui.widgets.text import number, scaled, tooltip

# In ems.
_HEADLINE, _TITLES, _SUM = 1.3, 1.3, 1.18
_HEIGHT_FOR_SUMS, _HEIGHT_FOR_TITLES = 12.5, 18
_LOW_ROW, _ROW, _HIGH_ROW, _LABELS, _FIGURE, _WEIGHT, _LEAST_WIDTH = 1.0, 1.12, 1.6, 9.0, 3.7, 6.5, 40
_FIGURE_KEYS = 24  # The rows of an exported figure.
_NAMES = {"cross": "Cross-attention", "encoder": "Encoder self-attention", "decoder": "Masked self-attention"}


class HeadBoard(FindingCanvas):
    PAGE = (62, 22)

    def __init__(self, inspection: Inspection) -> None:
        super().__init__(inspection)
        self.found: AttentionHead | None = None
        self.query = 0
        self.rows: list[KeyRow] = []
        self.is_roomy = False  # Whether the steps have titles, and the sums have notes.
        self.has_sums = False
        self._pointed: int | None = None  # The key under the mouse.
        self._steps: list[Column] = []
        self._edges: list[float] = []  # Of the columns: labels, keys, each step, weights, values.
        self._top, self._pitch = 0.0, 1.0  # Of the query's row, which the keys' rows follow.

    def display(self, found: AttentionHead | None, query: int) -> None:
        self.found, self.query, self._pointed = found, query, None
        self.rearrange()

    def key_clicked(self, key: int) -> None: ...

    @property
    def _head(self) -> AttentionHead:
        assert self.found is not None
        return self.found

    @property
    def _heaviest(self) -> int:
        return int(self._head.numbers.weights[self.query].argmax())

    @property
    def headline(self) -> str:
        head, key = self._head, self._heaviest
        asker, heaviest = self._label(head.query_tokens, self.query), self._label(head.key_tokens, key)
        opening = f"“{asker}”" if head.question.kind == "encoder" else f"To write “{asker}”, this head"
        return f"{opening} gives “{heaviest}” a weight of {head.numbers.weights[self.query, key]:.2f}"

    def _label(self, pieces: tuple[Piece, ...], index: int) -> str:
        return f"\u2068{token_label(pieces[index], pieces[:index], self._inspection.subwords)}\u2069"

    def row_label(self, row: KeyRow) -> str:
        if len(row.keys) == 1:
            return self._label(self._head.key_tokens, row.keys[0])
        return f"{len(row.keys)} masked" if row.is_masked else f"{len(row.keys)} others"

    def arrange(self) -> QSizeF:
        self.rows = []
        if self.found is None:
            return QSizeF(0, 0)
        em, numbers = self.em, self.found.numbers
        height, width = self.room.height() + 9, max(self.room.width(), em * _LEAST_WIDTH)
        self.is_roomy = self.is_exporting or height >= em * _HEIGHT_FOR_TITLES
        self.has_sums = self.is_roomy or height >= em * _HEIGHT_FOR_SUMS
        self._top = em * (_HEADLINE + (_TITLES if self.is_roomy else 0))
        footer = em * (_SUM * (4 if self.is_roomy else 3) + 0.2) if self.has_sums else 0
        room, least = height - self._top - footer, em * (_ROW if self.is_roomy else _LOW_ROW)
        most = _FIGURE_KEYS if self.is_exporting else max(int(room / least) - 2, 3)
        self.rows = key_rows(numbers, self.query, most)
        self._pitch = min(max(room / (len(self.rows) + 2), least), em * _HIGH_ROW)
        self._steps = columns(numbers, self.query)
        middle = [max(em * _FIGURE, text_width(self.font(), [step.title])) for step in self._steps]
        labels, weights = min(em * _LABELS, width * 0.17), min(em * _WEIGHT, width * 0.13)
        vector = (width - 6 - labels - sum(middle) - weights) / 2
        self._edges = np.cumsum([6, labels, vector, *middle, weights, vector]).tolist()
        return QSizeF(width, int(self._top + self._pitch * (len(self.rows) + 2) + footer))

    def _cell(self, line: int, column: int, last: int | None = None) -> QRectF:
        """Line 0 is the query's. Negative columns count from the right."""
        starts, ends = self._edges[:-1], self._edges[1:]
        left, right = starts[column], ends[column if last is None else last]
        return QRectF(left, self._top + line * self._pitch, right - left, self._pitch)

    def draw(self, painter: QPainter) -> None:
        if not self.rows:
            return
        painter.translate(-self.offset)
        self._draw_headline(painter)
        self._draw_query(painter)
        worked = self._heaviest if self._pointed is None else self._pointed
        for line, row in enumerate(self.rows, 1):
            self._draw_key(painter, line, row, is_worked=row.keys == (worked,))
        self._draw_output(painter, len(self.rows) + 1)
        if self.is_roomy:
            self._draw_titles(painter)
        if self.has_sums:
            self._draw_sums(painter, worked)
        painter.translate(self.offset)

    def _draw_headline(self, painter: QPainter) -> None:
        asked, font = self._head.question, scaled(self.font(), 1, bold=True)
        line = QRectF(6, 0, self._edges[-1] - 6, self.em * 1.2)
        painter.setFont(font)
        write(painter, line, self.headline, self.colours.text, LEFT)
        note = precision_note(self._inspection) or formula(self._head.numbers)
        if self.is_roomy:
            note = f"{_NAMES[asked.kind]}, layer {asked.layer + 1}, head {asked.head + 1}: {note}"
        painter.setFont(scaled(self.font(), 0.85))
        line.setLeft(min(text_width(font, [self.headline]) + self.em, line.right()))
        write(painter, line, note, self.colours.muted, RIGHT)

    def _draw_titles(self, painter: QPainter) -> None:
        painter.setFont(scaled(self.font(), 0.85))
        titles = [(1, "the query meets each key", CENTRE), (-2, "sums to 1", CENTRE)]
        titles += [(column, step.meaning, RIGHT) for column, step in enumerate(self._steps, 2)]
        for column, title, alignment in [*titles, (-1, "the weights mix the values", CENTRE)]:
            cell = self._cell(0, column).adjusted(0, 0, -6, 0)
            area = QRectF(cell.left(), cell.top() - self.em * 1.1, cell.width(), self.em * 1.1)
            write(painter, area, title, self.colours.muted, alignment)

    def _draw_query(self, painter: QPainter) -> None:
        head, colours, line = self._head, self.colours, self._cell(0, 0, -1)
        role = "query of" if head.question.kind == "encoder" else "query for"
        self._draw_name(painter, 0, role, self._label(head.query_tokens, self.query), colours.selected)
        self._draw_vector(painter, self._cell(0, 1), head.numbers.queries[self.query], head.numbers.queries)
        painter.setFont(scaled(self.font(), 0.88, bold=True))
        for column, step in enumerate(self._steps, 2):
            write(painter, self._cell(0, column).adjusted(0, 0, -6, 0), step.title, colours.text, RIGHT)
        write(painter, self._cell(0, -2), "softmax", colours.text)
        write(painter, self._cell(0, -1), "× value", colours.text)
        painter.setPen(pen(colours.muted, 0.8))
        painter.drawLine(line.bottomLeft(), line.bottomRight())

    def _draw_name(self, painter: QPainter, line: int, role: str, label: str, ink: str) -> None:
        cell = self._cell(line, 0).adjusted(0, 0, -4, 0)
        painter.setFont(scaled(self.font(), 0.8))
        write(painter, cell, role, self.colours.muted, LEFT)
        cell.setLeft(cell.left() + text_width(painter.font(), [role]) + 4)
        painter.setFont(scaled(self.font(), 0.9, bold=ink != self.colours.muted))
        write(painter, cell, label, ink, RIGHT)

    def _draw_key(self, painter: QPainter, line: int, row: KeyRow, *, is_worked: bool) -> None:
        numbers, colours, is_single = self._head.numbers, self.colours, len(row.keys) == 1
        if is_worked:
            painter.fillRect(
                self._cell(line, 0, -1).adjusted(-3, 1, 0, 0), colours.tint(colours.selected, 0.12)
            )
        ink = colours.text if is_single and not row.is_masked else colours.muted
        self._draw_name(painter, line, "keys" if line == 1 else "", self.row_label(row), ink)
        painter.setFont(scaled(self.font(), 0.88))
        for column, step in enumerate(self._steps, 2):
            text = step.text(row)
            cell = self._cell(line, column).adjusted(0, 0, -6, 0)
            write(painter, cell, text, colours.alert if "∞" in text else ink, RIGHT)
        track = self._cell(line, -2).adjusted(8, 2, -4, -1)
        bar = QRectF(track.topLeft(), QSizeF(track.width() * row.weight, track.height()))
        painter.fillRect(track, colours.tint(colours.muted, 0.08))
        painter.fillRect(bar, colours.tint(colours.selected if is_single else colours.muted, 0.45))
        write(painter, track.adjusted(0, -1, -3, 0), weight_text(row.weight), colours.text, RIGHT)
        strength = 0.3 if row.is_masked else 1.0
        if is_single:
            self._draw_vector(painter, self._cell(line, 1), numbers.keys[row.keys[0]], numbers.keys, strength)
        else:
            summary = "hidden from this query" if row.is_masked else "weights summed"
            painter.setFont(scaled(self.font(), 0.8))
            write(painter, self._cell(line, 1), summary, colours.muted)
        if is_single or not row.is_masked:
            self._draw_vector(painter, self._cell(line, -1), row.value, numbers.values, strength)

    def _draw_output(self, painter: QPainter, line: int) -> None:
        numbers, colours, area = self._head.numbers, self.colours, self._cell(line, -2, -1)
        painter.setPen(pen(colours.muted, 0.8))
        painter.drawLine(area.topLeft() + QPointF(8, 0.5), area.topRight() + QPointF(0, 0.5))
        painter.setFont(scaled(self.font(), 0.88, bold=True))
        write(painter, self._cell(line, -2).adjusted(0, 0, -6, 0), "Σ = output", colours.text, RIGHT)
        self._draw_vector(painter, self._cell(line, -1), numbers.outputs[self.query], numbers.values)
        key = [(QColor(colours.accent), NO_PEN, "positive"), (QColor(colours.doubt), NO_PEN, "negative")]
        key.append(
            (QColor(Qt.GlobalColor.transparent), NO_PEN, f"{numbers.queries.shape[1]} numbers a vector")
        )
        Key(self, painter, self._cell(line, 1, -3).adjusted(4, 0, 0, 0)).boxes(key)

    def _draw_vector(
        self, painter: QPainter, cell: QRectF, vector: Array, among: Array, strength: float = 1.0
    ) -> None:
        """A stripe for each number. The colour is full at 2.5 times the root mean square of `among`."""
        area, colours = cell.adjusted(4, 2.5, -4, -1.5), self.colours
        levels = np.clip(vector / max(2.5 * float(np.sqrt(np.mean(among**2))), 1e-9), -1, 1) * strength
        width = area.width() / len(vector)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for index, level in enumerate(levels.tolist()):
            stripe = QRectF(area.left() + index * width, area.top(), width, area.height())
            painter.fillRect(stripe, colours.tint(colours.accent if level > 0 else colours.doubt, abs(level)))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def _draw_sums(self, painter: QPainter, key: int) -> None:
        em, colours = self.em, self.colours
        line = QRectF(6, self._cell(len(self.rows) + 2, 0).top() + em * 0.2, self._edges[-1] - 6, em * _SUM)
        if self.is_roomy:
            self._draw_notes(painter, line, key)
            line.translate(0, line.height())
        painter.setFont(scaled(self.font(), 0.92))
        for name, arithmetic in worked_sums(self._head.numbers, self.query, key):
            write(painter, line, name, colours.selected, LEFT)
            write(painter, line.adjusted(em * 3.6, 0, 0, 0), arithmetic, colours.text, LEFT)
            line.translate(0, line.height())

    def _draw_notes(self, painter: QPainter, line: QRectF, key: int) -> None:
        head, colours = self._head, self.colours
        title = f"Worked out for “{self._label(head.key_tokens, key)}”"
        painter.setFont(scaled(self.font(), 0.9, bold=True))
        write(painter, line, title, colours.selected, LEFT)
        beside = line.adjusted(text_width(painter.font(), [title]) + self.em, 0, 0, 0)
        painter.setFont(scaled(self.font(), 0.85))
        write(
            painter,
            beside,
            " ".join([*self._query_origin(), *peculiarities(head.numbers)]),
            colours.muted,
            RIGHT,
        )

    def _query_origin(self) -> list[str]:
        """The decoder makes a query from the token that it has just read, not from the one that it writes."""
        head = self._head
        if head.question.kind == "encoder" or self.query == 0:
            return []
        return [f"The query is made on reading “{self._label(head.query_tokens, self.query - 1)}”."]

    def describe(self, point: QPointF) -> str:
        row = self._row_at(point)
        if row is None:
            return ""
        head = self._head
        if len(row.keys) > 1:
            listed = " ".join(self._label(head.key_tokens, key) for key in row.keys[:60])
            total = f"Together they have a weight of {number(row.weight, 3)}."
            return tooltip(self.row_label(row), listed + (" …" if row.keys[60:] else ""), total)
        sums = worked_sums(head.numbers, self.query, row.keys[0])[:2]
        return tooltip(f"Key {row.keys[0] + 1}: {self.row_label(row)}", *(f"{a}: {b}" for a, b in sums))

    def hovered(self, point: QPointF | None) -> None:
        row = None if point is None else self._row_at(point)
        self._pointed = row.keys[0] if row and len(row.keys) == 1 else None
        self.viewport().update()

    def clicked(self, point: QPointF) -> None:
        if (row := self._row_at(point)) and len(row.keys) == 1:
            self.key_clicked(row.keys[0])

    def _row_at(self, point: QPointF) -> KeyRow | None:
        index = int((point.y() + self.offset.y() - self._top) // self._pitch) - 1
        return self.rows[index] if 0 <= index < len(self.rows) else None
