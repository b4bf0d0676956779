"""What the decoder sees of a probe sentence: its attention."""

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter

from beamscope.engine.training.history import Probe
from beamscope.gui.widgets.canvas import NO_PEN, RIGHT, pen, text_width, write
from beamscope.gui.widgets.column_labels import ColumnLabels
from beamscope.gui.widgets.grid_view import GridView
from beamscope.gui.widgets.key import Key
from beamscope.gui.widgets.text import scaled, tooltip

_LEAST_WRITTEN = 0.1  # Weights from here up are written into cells that have the room.


class AttentionView(GridView):
    """A row for each token written, and a column for each of the source."""

    PAGE = (40, 30)

    def __init__(self) -> None:
        super().__init__()
        self.probe: Probe | None = None
        self._labels: ColumnLabels | None = None
        self._font = self.font()

    def display(self, probe: Probe) -> None:
        self.probe = probe
        self.rearrange()

    def arrange(self) -> QSizeF:
        if not (self.probe and self.probe.attention):
            return QSizeF()
        em, room, rows, columns = self.em, self.room, self.probe.output_tokens, self.probe.source_tokens
        self._font = scaled(self.font(), min(max(room.height() / (len(rows) + 5) / em, 0.75), 1.0))
        left = min(text_width(self._font, rows) + 14, room.width() * 0.35)
        width = min(max((room.width() - left - em * 1.5) / len(columns), em * 0.7), em * 4.5)
        self._labels = ColumnLabels(columns, self._font, width, em * 5)
        top = self._labels.height + 4
        height = min(max((room.height() - top - em) / len(rows), em * 0.65), em * 2.6)
        self._corner, self._cell = QPointF(left, top), QSizeF(width, height)
        return QSizeF(left + width * len(columns) + em * 1.5, top + height * len(rows) + em + 2)

    def draw(self, painter: QPainter) -> None:
        if not (self.probe and self.probe.attention):
            return
        em, last = self.em, self.box(len(self.probe.output_tokens) - 1, len(self.probe.source_tokens) - 1)
        foot = min(last.bottom() + 2, self.area.bottom() - em)
        window = QRectF(self._corner, QPointF(self.area.right(), foot))  # The cells scroll within it.
        painter.setFont(self._font)
        self._draw_labels(painter, self.probe, window)
        painter.save()
        painter.setClipRect(window.adjusted(-1, -1, 0, 0))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        self._draw_cells(painter, self.probe, window)
        painter.setPen(pen(self.colours.border))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(self.box(0, 0) | last)
        painter.restore()
        key = [(self._shade(weight), NO_PEN, f"{weight:.0%}") for weight in (0.1, 0.5, 1.0)]
        Key(self, painter, QRectF(window.left(), foot, self.room.width(), em)).boxes(key)

    def _shade(self, weight: float) -> QColor:
        """The power keeps attention that is spread over a few tokens visible."""
        return self.colours.tint(self.colours.accent, weight**0.7)

    def _draw_labels(self, painter: QPainter, probe: Probe, window: QRectF) -> None:
        for column, token in enumerate(probe.source_tokens):
            if self._labels and (x := self.box(0, column).center().x()) >= window.left():
                self._labels.draw(painter, QPointF(x, window.top() - 2), token, self.colours.text)
        for row, token in enumerate(probe.output_tokens):
            line = QRectF(0, self.box(row, 0).top(), window.left() - 5, self._cell.height())
            if window.top() <= line.center().y() <= window.bottom():
                write(painter, line, token, self.colours.text, RIGHT)

    def _draw_cells(self, painter: QPainter, probe: Probe, window: QRectF) -> None:
        colours, cell = self.colours, self._cell
        has_room = cell.width() > text_width(self._font, ["100%"]) + 2 and cell.height() > self.em * 0.9
        for row, weights in enumerate(probe.attention):
            for column, weight in enumerate(weights):
                if (box := self.box(row, column)).intersects(window):
                    painter.fillRect(box, self._shade(weight))
                    if has_room and weight >= _LEAST_WRITTEN:
                        write(
                            painter, box, f"{weight:.0%}", colours.on_accent if weight > 0.6 else colours.text
                        )

    def describe(self, point: QPointF) -> str:
        probe, (row, column) = self.probe, self.cell_at(point)
        if not (probe and 0 <= row < len(probe.attention) and 0 <= column < len(probe.source_tokens)):
            return ""
        return tooltip(
            f"\u2068{probe.output_tokens[row]}\u2069 attends to \u2068{probe.source_tokens[column]}\u2069",
            f"Weight {probe.attention[row][column]:.3f}",
        )
