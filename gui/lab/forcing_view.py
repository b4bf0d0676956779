"""One training step on a probe sentence, token by token, beside what the model writes when left to itself."""

import math
import statistics
from itertools import accumulate

from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from beamscope.engine.training.history import Probe
from beamscope.gui.widgets.canvas import LEFT, RIGHT, Canvas, pen, text_width, write
from beamscope.gui.widgets.text import scaled, tooltip

_HEADINGS = ("Gold prefix", "Gold token", "Prediction", "Cross-entropy", "Left to itself")
_PREFIX, _GOLD, _PREDICTION, _LOSS, _FREE = range(5)
_GAP = 10


def gold_prefix(probe: Probe, position: int) -> str:
    return "".join(probe.reference_tokens[:position]).replace("▁", " ").strip()


def first_slip(probe: Probe) -> int | None:
    """The position at which the model, left to itself, first departs from the reference."""
    pairs = zip(probe.output_tokens, probe.reference_tokens, strict=False)
    return next((index for index, (ours, gold) in enumerate(pairs) if ours != gold), None)


class ForcingView(Canvas):
    PAGE = (42, 22)

    def __init__(self) -> None:
        super().__init__()
        self.probe: Probe | None = None
        self._full_bar = 1.0
        self._edges = [0.0] * (len(_HEADINGS) + 1)
        self._font, self._pitch, self._top = self.font(), 1.0, 0.0

    def display(self, probe: Probe, full_bar: float) -> None:
        """`full_bar` is the cross-entropy whose bar fills its column."""
        self.probe, self._full_bar = probe, max(full_bar, 1.0)
        self.rearrange()

    @property
    def summary(self) -> str:
        if self.probe is None:
            return ""
        return f"The loss is their mean: {statistics.fmean(self.probe.cross_entropies):.3f} nats"

    @property
    def _rows(self) -> int:
        return max(len(self.probe.reference_tokens), len(self.probe.output_tokens)) if self.probe else 0

    def arrange(self) -> QSizeF:
        if (probe := self.probe) is None:
            return QSizeF()
        em, room = self.em, self.room
        self._top = em * 1.2
        self._pitch = min(max((room.height() - em * 2.4) / self._rows, em * 0.8), em * 1.5)
        if self.is_exporting:
            self._pitch = em * 1.2
        self._font = scaled(self.font(), min(self._pitch / em, 1.0))
        tokens = (
            max(text_width(self._font, [f"✗ {token}" for token in each]), em * 4.6) + _GAP
            for each in (probe.reference_tokens, probe.predictions, probe.output_tokens)
        )
        gold, prediction, free = tokens
        prefix = max(room.width() - gold - prediction - free - em * 6 - 6, em * 5)
        self._edges = list(accumulate((6, prefix, gold, prediction, em * 6, free)))
        return QSizeF(self._edges[-1], self._top + self._rows * self._pitch + em * 1.2)

    def draw(self, painter: QPainter) -> None:
        if (probe := self.probe) is None:
            return
        colours, em = self.colours, self.em
        painter.save()
        painter.setClipRect(self.area.adjusted(0, self._top, 0, 0))
        painter.setFont(self._font)
        for row in range(len(probe.reference_tokens)):
            self._draw_forced(painter, probe, row)
        self._draw_free(painter, probe)
        painter.setFont(scaled(self.font(), 0.85))
        last = self._box(len(probe.reference_tokens), _LOSS)
        write(painter, QRectF(0, last.top() + 2, last.right(), em), self.summary, colours.muted, RIGHT)
        painter.restore()
        painter.setFont(scaled(self.font(), 0.85))
        for column, heading in enumerate(_HEADINGS):
            box = self._box(0, column)
            box = QRectF(box.left(), 0, box.width(), em)
            write(painter, box, heading, colours.muted, RIGHT if column == _PREFIX else LEFT)
        divide = self._box(self._rows, _FREE)
        painter.setPen(pen(colours.border))
        painter.drawLine(QLineF(6, self._top - 1, self.area.right() - 6, self._top - 1))
        painter.drawLine(QLineF(divide.left() - _GAP / 2, 0, divide.left() - _GAP / 2, divide.top()))

    def describe(self, point: QPointF) -> str:
        probe, row = self.probe, int((point.y() + self.offset.y() - self._top) // self._pitch)
        if probe is None or point.y() < self._top:
            return ""
        if point.x() + self.offset.x() >= self._edges[_FREE]:
            return tooltip(
                "Greedy search. After a mistake, it reads its own tokens in place of the gold ones."
            )
        if row >= len(probe.reference_tokens):
            return ""
        loss = probe.cross_entropies[row]
        return tooltip(
            f"After “{gold_prefix(probe, row)}”" if row else "At the start",
            f"The most probable token is {probe.predictions[row]}",
            f"−log p({probe.reference_tokens[row]}) = {loss:.3f}, so p = {math.exp(-loss):.1%}",
        )

    def _box(self, row: int, column: int) -> QRectF:
        left, right = self._edges[column : column + 2]
        box = QRectF(left, self._top + row * self._pitch, right - left - _GAP, self._pitch)
        return box.translated(-self.offset)

    def _draw_forced(self, painter: QPainter, probe: Probe, row: int) -> None:
        colours, box = self.colours, self._box(row, _PREFIX)
        prefix = gold_prefix(probe, row) if row else "(start)"
        prefix = QFontMetricsF(self._font).elidedText(prefix, Qt.TextElideMode.ElideLeft, box.width())
        write(painter, box, prefix, colours.muted, RIGHT)
        gold, prediction, loss = (
            probe.reference_tokens[row],
            probe.predictions[row],
            probe.cross_entropies[row],
        )
        write(painter, self._box(row, _GOLD), gold, colours.text, LEFT)
        mark, ink = ("✓", colours.finished) if prediction == gold else ("✗", colours.alert)
        write(painter, self._box(row, _PREDICTION), f"{mark} {prediction}", ink, LEFT)
        box, figure = self._box(row, _LOSS), text_width(self._font, ["00.00"])
        write(
            painter, QRectF(box.topLeft(), QSizeF(figure, box.height())), f"{loss:z.2f}", colours.text, RIGHT
        )
        bar = box.adjusted(figure + 4, box.height() * 0.22, 0, -box.height() * 0.22)
        bar.setWidth(bar.width() * min(loss / self._full_bar, 1))
        painter.fillRect(bar, QColor(colours.doubt))

    def _draw_free(self, painter: QPainter, probe: Probe) -> None:
        """Past its first mistake the positions no longer pair up, so those tokens are not judged."""
        colours, slip = self.colours, first_slip(probe)
        for row, token in enumerate(probe.output_tokens):
            box = self._box(row, _FREE)
            if slip is None or row < slip:
                write(painter, box, f"✓ {token}", colours.finished, LEFT)
            elif row == slip:
                write(painter, box, f"✗ {token}", colours.alert, LEFT)
            else:
                write(
                    painter, box.adjusted(text_width(self._font, ["✗ "]), 0, 0, 0), token, colours.text, LEFT
                )
