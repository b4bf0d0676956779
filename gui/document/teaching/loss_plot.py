"""The loss on the pairs that are learnt, and on those that are held out."""

import math
from collections.abc import Sequence
from statistics import fmean

from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter

from beamscope.engine.evaluation.plotted import ticks
from beamscope.engine.training.teaching.plan import Loss
from beamscope.gui.widgets.canvas import LEFT, NO_PEN, RIGHT, Canvas, pen, write
from beamscope.gui.widgets.key import Key
from beamscope.gui.widgets.text import scaled

_POINTS = 80  # On the training curve, each the mean of its steps.


class LossPlot(Canvas):
    def __init__(self) -> None:
        super().__init__()
        self._steps, self._levels, self._frame = 1, [0.0, 1.0], QRectF()
        self._training: list[Loss] = []
        self._held_out: Sequence[Loss] = ()
        self.setAccessibleName("Loss")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def display(self, steps: int, losses: Sequence[Loss], held_out: Sequence[Loss]) -> None:
        size = math.ceil(steps / _POINTS)
        runs = (losses[start : start + size] for start in range(0, len(losses) - size + 1, size))
        self._training = [Loss(run[-1].step, fmean(each.value for each in run)) for run in runs]
        self._steps, self._held_out = steps, held_out
        self.setAccessibleDescription("Held out: " + ", ".join(f"{each.value:.2f}" for each in held_out))
        self.rearrange()

    def arrange(self) -> QSizeF:
        em, room = self.em, self.room
        self._frame = QRectF(QPointF(em * 2.4, em * 2), QPointF(room.width() - em * 1.4, room.height() - em))
        highest = max((each.value for each in (*self._training, *self._held_out)), default=1.0)
        self._levels = list(ticks(0, max(highest, 0.1)))
        return room

    def draw(self, painter: QPainter) -> None:
        colours, em = self.colours, self.em
        faint, strong = colours.tint(colours.muted, 0.6), QColor(colours.accent)
        key = QRectF(self._frame.left(), 2, self._frame.width(), em * 1.2)
        Key(self, painter, key).boxes(
            [(strong, NO_PEN, "Loss on held-out pairs"), (faint, NO_PEN, "on the pairs being learnt")]
        )
        painter.setFont(scaled(self.font(), 0.85))
        self._draw_axes(painter)
        painter.setPen(pen(faint, 1.2))
        painter.drawPolyline([self._point(*each) for each in self._training])
        painter.setPen(pen(strong, 2))
        painter.drawPolyline([self._point(*each) for each in self._held_out])
        painter.setBrush(strong)
        for each in self._held_out:
            painter.drawEllipse(point := self._point(*each), em * 0.14, em * 0.14)
        for each in {*self._held_out[:1], *sorted(self._held_out, key=lambda loss: loss.value)[:1]}:
            point = self._point(*each) + QPointF(-em * 0.6 if each.step else em * 0.4, -em * 1.2)
            write(painter, QRectF(point, QSizeF(em * 3, em)), f"{each.value:.2f}", colours.accent, LEFT)

    def _point(self, step: float, value: float) -> QPointF:
        frame = self._frame
        return QPointF(
            frame.left() + frame.width() * step / self._steps,
            frame.bottom() - frame.height() * value / self._levels[-1],
        )

    def _draw_axes(self, painter: QPainter) -> None:
        colours, em, frame = self.colours, self.em, self._frame
        for level in self._levels:
            y = self._point(0, level).y()
            painter.setPen(pen(colours.tint(colours.border, 0.6 if level else 1)))
            painter.drawLine(QLineF(frame.left(), y, frame.right(), y))
            write(painter, QRectF(0, y - em / 2, frame.left() - 7, em), f"{level:g}", colours.muted, RIGHT)
        for step in (each for each in ticks(0, max(self._steps, 5)) if each <= self._steps):
            box = QRectF(self._point(step, 0).x() - em * 2, frame.bottom() + 3, em * 4, em)
            write(painter, box, f"{step:,.0f}" if step else "step 0", colours.muted)
