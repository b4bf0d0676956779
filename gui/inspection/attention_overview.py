"""A thumbnail of every head's attention."""

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter

from beamscope.engine.ablation import Head, is_off
from beamscope.engine.alignment.attention import Kind, ablation_kind
from beamscope.gui.inspection.attention_canvas import AttentionCanvas
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.widgets.canvas import RIGHT, pen, write
from beamscope.gui.widgets.text import scaled, tooltip


class AttentionOverview(AttentionCanvas):
    PAGE = (52, 34)
    opened = Signal()  # The user wants the chosen head in full.

    def __init__(self, inspection: Inspection) -> None:
        super().__init__(inspection)
        self._cell = QSizeF(1, 1)

    @property
    def _shape(self) -> tuple[int, int]:
        return (self.map.weights.shape[0], self.map.weights.shape[1]) if self.map else (1, 1)

    @property
    def _corner(self) -> QPointF:
        return QPointF(self.em * 3, self.em)

    def arrange(self) -> QSizeF:
        (layers, heads), em, corner = self._shape, self.em, self._corner
        width = max((self.room.width() - corner.x()) / heads, em * 1.5) * self.zoom
        height = max((self.room.height() - corner.y() - em * 1.2) / layers, em * 1.2) * self.zoom
        self._cell = QSizeF(width, height)
        return QSizeF(corner.x() + heads * width, corner.y() + layers * height + em * 1.2)

    def thumbnail(self, layer: int, head: int) -> QRectF:
        place = QPointF(head * self._cell.width(), layer * self._cell.height())
        return QRectF(self._corner + place - self.offset, self._cell).adjusted(1.5, 1.5, -1.5, -1.5)

    def draw(self, painter: QPainter) -> None:
        if self.map is None:
            return
        (layers, heads), colours, inspection = self._shape, self.colours, self.inspection
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setFont(scaled(self.font(), 0.8))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for head in range(heads):
            box = self.thumbnail(0, head)
            label = f"Head {head + 1}" if box.width() > self.em * 2.6 else str(head + 1)
            write(
                painter, QRectF(box.left(), box.top() - self.em, box.width(), self.em), label, colours.muted
            )
        for layer in range(layers):
            box = self.thumbnail(layer, 0)
            write(
                painter,
                QRectF(box.left() - self.em * 3, box.top(), self.em * 2.8, box.height()),
                f"Layer {layer + 1}",
                colours.muted,
                RIGHT,
            )
            for head in range(heads):
                box = self.thumbnail(layer, head)
                if box.intersects(self.area):
                    self.draw_weights(painter, box, self.map.weights[layer, head], 1.0)
                    chosen = (layer, head) == (inspection.layer, inspection.head)
                    painter.setPen(pen(colours.selected, 2) if chosen else pen(colours.border))
                    painter.drawRect(box)
                    if self._is_off(layer, head):
                        painter.fillRect(box, colours.tint(colours.alert, 0.2))
                        write(painter, box, "off", colours.alert)
                    elif uses := self._uses(layer, head):
                        corner = QRectF(box.left(), box.top(), box.width() - 2, self.em * 0.8)
                        write(painter, corner, "".join(uses), colours.alert, RIGHT)
        self.draw_footer(painter, 1.0)

    def describe(self, point: QPointF) -> str:
        if (found := self._head_at(point)) is None:
            return ""
        uses = (f"Word links read it {when}" for when in self._uses(*found).values())
        return tooltip(f"Layer {found[0] + 1}, head {found[1] + 1}", *uses, "Click to open it")

    def clicked(self, point: QPointF) -> None:
        if found := self._head_at(point):
            self.inspection.choose_head(*found)
            self.opened.emit()

    def stepped(self, across: int, down: int) -> bool:
        layers, heads = self._shape
        layer, head = self.inspection.layer, self.inspection.head
        wanted = (
            (0, 0) if layer is None or head is None else ((layer + down) % layers, (head + across) % heads)
        )
        self.inspection.choose_head(*wanted)
        return True

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.opened.emit()
        else:
            super().keyPressEvent(event)

    def _is_off(self, layer: int, head: int) -> bool:
        trace = self.inspection.trace
        if not (trace and self.map and (names := trace.signature.decoding.heads_off)):
            return False
        return is_off(names, Head(ablation_kind(trace, self.map.kind), layer, head))

    def _uses(self, layer: int, head: int) -> dict[str, str]:
        """A head's marks, with their meanings."""
        heads = self.inspection.trace.started.calibration if self.inspection.trace else None
        if not (heads and heads.is_usable and self.map and self.map.kind is Kind.SOURCE):
            return {}
        readings = (("●", "as a token is chosen", heads.on_time), ("○", "one step late", heads.late))
        return {mark: when for mark, when, used in readings if (layer, head) in used}

    def _head_at(self, point: QPointF) -> tuple[int, int] | None:
        inside = point + self.offset - self._corner
        layer, head = int(inside.y() // self._cell.height()), int(inside.x() // self._cell.width())
        return (layer, head) if 0 <= layer < self._shape[0] and 0 <= head < self._shape[1] else None
