"""The logit lens: in which decoder layer the token on show took the lead, and what led before it."""

import math
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter

from beamscope.engine.analysis.inside import decision_line, telling_layers
from beamscope.engine.analysis.narration import percent
from beamscope.engine.events import Piece
from beamscope.engine.findings import Lens, LensQuestion, LensToken
from beamscope.gui.inspection.finding_canvas import FindingCanvas
from beamscope.gui.inspection.inside import finished_branch, precision_note, token_label
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.inspection.panel import DockSpec, Panel
from beamscope.gui.widgets.canvas import LEFT, NO_PEN, RIGHT, pen, text_width, write
from beamscope.gui.widgets.key import Key
from beamscope.gui.widgets.text import number, scaled, tooltip

# In ems.
_HEADLINE, _ROW, _CARD_WIDTH, _CHART_WIDTH = 1.4, 1.15, 6.6, 12.5
_CELL_WIDTH, _GRID_ROW, _GRID_MARGIN = 4.4, 1.1, 3.6
_GAP, _HEIGHT_FOR_GRID = 0.25, 18
_MOST_ROWS = 6  # The leading candidates and the chosen token.


@dataclass(frozen=True)
class Cell:
    """A place that stands for one token's prediction after one layer."""

    area: QRectF
    token: int
    layer: int


class LensView(FindingCanvas, Panel):
    DOCK = DockSpec("lens", "Layers", row=1, column=1, width=0.79, tab=4)
    PAGE = (64, 22)

    def __init__(self, inspection: Inspection) -> None:
        super().__init__(inspection)
        self.lens: Lens | None = None
        self.index = 0  # Of the token on show.
        self.headline = ""
        self.cards: list[Cell] = []
        self.grid: list[Cell] = []  # The sentence, where there is room for it.
        self._nodes: list[int] = []
        self._pieces: list[Piece] = []
        self._chart = QRectF()
        self._rows = 0  # In a card.

    def refresh(self) -> None:
        inspection, self.lens = self._inspection, None
        is_ready = self.is_ready("The layer in which each word was decided appears here.")
        if is_ready and (branch := finished_branch(inspection)) and inspection.focus:
            self._nodes = [node.id for node in branch.nodes]
            self._pieces, self.index = [node.piece for node in branch.nodes], inspection.focus.depth - 1
            self.lens = self.ask(LensQuestion(tuple(piece.id for piece in self._pieces)), Lens)
        if self.lens:
            self.headline = decision_line(self._token, f"\u2068{self._label(self._token.piece)}\u2069")
        self.rearrange()

    @property
    def _token(self) -> LensToken:
        assert self.lens is not None
        return self.lens.tokens[self.index]

    def _label(self, piece: Piece, index: int | None = None) -> str:
        before = self._pieces[: self.index if index is None else index]
        return token_label(piece, before, self._inspection.subwords)

    def arrange(self) -> QSizeF:
        self.cards, self.grid = [], []
        if self.lens is None:
            return QSizeF(0, 0)
        em, height = self.em, self.room.height() + 8  # No room is kept for a scroll bar below.
        has_grid = self.is_exporting or height >= em * _HEIGHT_FOR_GRID
        bottom = self._arrange_cards(em * _ROW * (_MOST_ROWS + 1) if has_grid else height - em * _HEADLINE)
        return QSizeF(0, self._arrange_grid(bottom + em * 1.9, height) if has_grid else bottom)

    def _arrange_cards(self, height: float) -> float:
        """The chart, and beside it a line of cards, or two if that shows more layers."""
        em, width, top = self.em, self.room.width(), self.em * _HEADLINE
        chart = min(em * _CHART_WIDTH, width * 0.3)
        left = 6 + chart + em * 0.6
        across = max(int((width - left) / em / _CARD_WIDTH), 1)
        lines = 2 if len(self._token.layers) > across and height >= 2 * em * (_ROW * 4 + _GAP) else 1
        self._rows = min(max(int((height / lines / em - _GAP * (lines - 1)) / _ROW) - 1, 2), _MOST_ROWS)
        layers = telling_layers(self._token, across * lines)
        across = math.ceil(len(layers) / lines)
        size = QSizeF(min((width - left) / across, em * _CARD_WIDTH * 2), em * _ROW * (self._rows + 1))
        for place, layer in enumerate(layers):
            line, column = divmod(place, across)
            corner = QPointF(left + column * size.width(), top + line * (size.height() + em * _GAP))
            self.cards.append(Cell(QRectF(corner, size), self.index, layer))
        self._chart = QRectF(6, top, chart, self.cards[-1].area.bottom() - top)
        return self._chart.bottom()

    def _arrange_grid(self, top: float, height: float) -> float:
        """The sentence in bands of tokens: those that fit around the token on show, or in a figure all."""
        em, count, layers = self.em, len(self._pieces), len(self._token.layers)
        width = self.room.width() - em * _GRID_MARGIN
        columns = max(int(width / em / _CELL_WIDTH), 1)
        pitch = min(width / min(columns, count), em * _CELL_WIDTH * 1.6)
        band = em * _GRID_ROW * (layers + 1.5)
        needed = math.ceil(count / columns)
        bands = needed if self.is_exporting else min(max(int((height - top) / band), 1), needed)
        band = min(max((height - top) / bands, band), band * 1.4)
        row, page = band / (layers + 1.5), bands * columns
        first = self.index // page * page
        for token in range(first, min(first + page, count)):
            down, across = divmod(token - first, columns)
            for layer in range(layers):
                area = QRectF(
                    em * _GRID_MARGIN + across * pitch, top + down * band + row * (layer + 1), pitch, row
                )
                self.grid.append(Cell(area, token, layer))
        return self.grid[-1].area.bottom() + 2

    def draw(self, painter: QPainter) -> None:
        if not self.cards or self.lens is None:
            return
        painter.translate(-self.offset)
        self._draw_headline(painter)
        self._draw_chart(painter)
        for card in self.cards:
            self._draw_card(painter, card)
        if self.grid:
            self._draw_grid(painter, self.lens)
        painter.translate(self.offset)

    def _draw_headline(self, painter: QPainter) -> None:
        line, font = QRectF(6, 0, self.room.width() - 6, self.em * 1.25), scaled(self.font(), 1, bold=True)
        painter.setFont(font)
        write(painter, line, self.headline, self.colours.text, LEFT)
        count = len(self._token.layers)
        shown = f"{len(self.cards)} of {count} layers shown" if len(self.cards) < count else ""
        note = "; ".join(filter(None, [shown, precision_note(self._inspection)]))
        painter.setFont(scaled(self.font(), 0.85))
        line.setLeft(min(text_width(font, [self.headline]) + self.em, line.right()))
        write(
            painter, line, note or "What the model would say if it stopped there", self.colours.muted, RIGHT
        )

    def _plot_area(self) -> QRectF:
        return self._chart.adjusted(self.em * 2.9, self.em * 1.55, -self.em * 0.5, -self.em * 1.25)

    def _draw_chart(self, painter: QPainter) -> None:
        """The token's rank after every layer, on a logarithmic scale with the lead at the top."""
        em, colours, token, plot = self.em, self.colours, self._token, self._plot_area()
        decades = max(math.ceil(math.log10(max(layer.rank for layer in token.layers))), 1)
        painter.setFont(scaled(self.font(), 0.85))
        title = QRectF(self._chart.topLeft(), QSizeF(self._chart.width(), em * _ROW))
        write(painter, title, "Its rank after each layer", colours.muted, LEFT)
        painter.setFont(scaled(self.font(), 0.75))
        for decade in range(0, decades + 1, math.ceil(decades * em * 0.8 / max(plot.height(), 1))):
            y = plot.top() + plot.height() * decade / decades
            painter.setPen(pen(colours.border))
            painter.drawLine(QPointF(plot.left() - 4, y), QPointF(plot.right() + 4, y))
            write(
                painter, QRectF(0, y - em, plot.left() - 8, 2 * em), f"{10**decade:,}", colours.muted, RIGHT
            )
        last = len(token.layers) - 1
        points = [
            QPointF(
                plot.left() + plot.width() * (index / last if last else 0.5),
                plot.top() + plot.height() * math.log10(layer.rank) / decades,
            )
            for index, layer in enumerate(token.layers)
        ]
        painter.setPen(pen(colours.selected, 1.8))
        painter.drawPolyline(points)
        radius, every = em * (0.2 if last < 16 else 0.13), math.ceil(last * em / max(plot.width(), 1)) or 1
        for index, (point, layer) in enumerate(zip(points, token.layers, strict=True)):
            painter.setPen(pen(colours.selected, 1.3))
            painter.setBrush(QColor(colours.selected if layer.rank == 1 else colours.surface))
            painter.drawEllipse(point, radius, radius)
            if (last - index) % every == 0:
                write(
                    painter,
                    QRectF(point.x() - em, plot.bottom() + 4, 2 * em, em),
                    f"{index + 1}",
                    colours.muted,
                )

    def _draw_card(self, painter: QPainter, card: Cell) -> None:
        """The leading candidates. The chosen token is always among them, with its rank."""
        em, colours, token = self.em, self.colours, self._token
        layer, area = token.layers[card.layer], card.area.adjusted(2, 0, -2, 0)
        is_deciding = card.layer == token.decided
        painter.setPen(pen(colours.selected, 1.5) if is_deciding else pen(colours.border))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(area, 5, 5)
        row = QRectF(area.left() + 5, area.top(), area.width() - 10, em * _ROW)
        painter.setFont(scaled(self.font(), 0.85, bold=is_deciding))
        ink = colours.selected if is_deciding else colours.muted
        write(painter, row, f"Layer {card.layer + 1}", ink, LEFT)
        if is_deciding or card.layer == len(token.layers) - 1:
            write(painter, row, "decided" if is_deciding else "output", ink, RIGHT)
        listed = [(self._label(each.piece), each.log_prob, each.id == token.id) for each in layer.top]
        listed = listed[: self._rows]
        if not any(is_chosen for _, _, is_chosen in listed):
            listed[self._rows - 1 :] = [(f"#{layer.rank:,} {self._label(token.piece)}", layer.log_prob, True)]
        for label, log_prob, is_chosen in listed:
            row.translate(0, row.height())
            bar = row.adjusted(-2, 1, 2, -2)
            if is_chosen:
                painter.fillRect(bar, colours.tint(colours.selected, 0.1))
            bar.setWidth(bar.width() * math.exp(log_prob))
            fill = colours.tint(colours.selected, 0.42) if is_chosen else colours.tint(colours.accent, 0.28)
            painter.fillRect(bar, fill)
            painter.setFont(scaled(self.font(), 0.8))
            write(painter, row, percent(log_prob), colours.text, RIGHT)
            words = row.adjusted(0, 0, -text_width(painter.font(), [percent(log_prob)]) - 3, 0)
            painter.setFont(scaled(self.font(), 0.88, bold=is_chosen))
            write(painter, words, label, colours.text, LEFT)

    def _draw_grid(self, painter: QPainter, lens: Lens) -> None:
        em, colours, first, last = self.em, self.colours, self.grid[0], self.grid[-1]
        line = QRectF(6, first.area.top() - first.area.height() - em * 1.4, self.room.width(), em * 1.2)
        title = "The favourite after each layer"
        if last.token - first.token + 1 < len(lens.tokens):
            title += f", for tokens {first.token + 1} to {last.token + 1} of {len(lens.tokens)}"
        painter.setFont(scaled(self.font(), 0.9, bold=True))
        write(painter, line, title, colours.text, LEFT)
        line.setLeft(text_width(painter.font(), [title]) + em * 1.5)
        key = [
            (colours.tint(colours.selected, 0.4), NO_PEN, "the chosen token; stronger where more probable")
        ]
        Key(self, painter, line).boxes(key)
        for cell in self.grid:
            token, area = lens.tokens[cell.token], cell.area
            layer = token.layers[cell.layer]
            if layer.rank == 1:
                strength = 0.1 + 0.35 * math.exp(layer.log_prob)
                painter.fillRect(area.adjusted(1, 0.5, -1, -0.5), colours.tint(colours.selected, strength))
            painter.setFont(scaled(self.font(), 0.85))
            ink = colours.text if layer.rank == 1 else colours.muted
            write(painter, area.adjusted(2, 0, -2, 0), self._label(layer.top[0].piece, cell.token), ink)
            if area.left() == first.area.left():
                margin = QRectF(6, area.top(), area.left() - 6, area.height())
                write(painter, margin, f"Layer {cell.layer + 1}", colours.muted, LEFT)
            if cell.layer == 0:
                self._draw_column_head(painter, cell, token)

    def _draw_column_head(self, painter: QPainter, cell: Cell, token: LensToken) -> None:
        head = cell.area.translated(0, -cell.area.height())
        painter.setFont(scaled(self.font(), 0.85, bold=True))
        write(painter, head.adjusted(2, 0, -2, 0), self._label(token.piece, cell.token), self.colours.text)
        if cell.token == self.index:
            painter.setPen(pen(self.colours.selected, 1.5))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(head.adjusted(0, 0, 0, head.height() * len(token.layers)), 4, 4)

    def describe(self, point: QPointF) -> str:
        cell = self._cell_at(point)
        if cell is None or self.lens is None:
            return ""
        token = self.lens.tokens[cell.token]
        layer = token.layers[cell.layer]
        return tooltip(
            f"After layer {cell.layer + 1}",
            *(f"{self._label(each.piece, cell.token)}: {percent(each.log_prob)}" for each in layer.top),
            f"Chosen: {self._label(token.piece, cell.token)}, at rank {layer.rank:,}, "
            f"log-probability {number(layer.log_prob)}",
        )

    def clicked(self, point: QPointF) -> None:
        if cell := self._cell_at(point):
            self._choose(cell.token)

    def stepped(self, across: int, down: int) -> bool:
        return bool(across) and self._choose(self.index + across)

    def _choose(self, index: int) -> bool:
        branch = self._inspection.branch  # It ends at the step on show.
        if branch and 0 <= index < len(self._nodes):
            if index >= len(branch.nodes):
                self._inspection.seek(self._inspection.steps)
            self._inspection.choose_token(self._nodes[index])
        return 0 <= index < len(self._nodes)

    def _cell_at(self, point: QPointF) -> Cell | None:
        point = point + self.offset
        if self.cards and self._chart.contains(point):
            plot, last = self._plot_area(), len(self._token.layers) - 1
            layer = round((point.x() - plot.left()) / max(plot.width(), 1) * last)
            return Cell(self._chart, self.index, min(max(layer, 0), last))
        heads = (Cell(c.area.translated(0, -c.area.height()), c.token, 0) for c in self.grid if c.layer == 0)
        return next((cell for cell in (*self.cards, *self.grid, *heads) if cell.area.contains(point)), None)
