"""Loss and BLEU over the steps, for one run or several."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QPainter

from beamscope.engine.training.history import Checkpoint, History
from beamscope.engine.training.runs import Run
from beamscope.gui.lab.wording import checkpoint_text
from beamscope.gui.widgets.canvas import LEFT, RIGHT, Canvas, pen, text_width, write
from beamscope.gui.widgets.text import scaled, tooltip
from beamscope.gui.widgets.theme import appearance

Points = list[tuple[int, float]]  # Steps and values.
MARKS = "●■▲◆▼✚"  # A run has a mark as well as a colour.
MOST_RUNS = len(MARKS)


def inks() -> tuple[str, ...]:
    """A colour for each of the marks."""
    colours = appearance().colours
    return colours.accent, colours.alert, colours.finished, colours.selected, colours.doubt, colours.muted


def ticks(highest: float, most: int) -> list[float]:
    """Round numbers from 0 to the first that reaches `highest`, with at most `most` gaps."""
    power = 10.0 ** math.floor(math.log10(highest / most))
    gap = next(each * power for each in (1, 2, 5, 10) if each * power * most >= highest)
    return [index * gap for index in range(math.ceil(highest / gap) + 1)]


class Curves(Canvas):
    """The first run is the one on show, and a line marks its chosen checkpoint."""

    PAGE = (36, 18)
    step_chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.runs: Sequence[Run] = ()
        self._step = 0
        self._frame = QRectF()
        self._last_step, self._levels = 1, [0.0, 1.0]
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # The slider does for the keyboard what a click does.

    def value(self, checkpoint: Checkpoint) -> float:
        raise NotImplementedError

    def between_checkpoints(self, history: History) -> Points:
        """A second, thin curve."""
        return []

    def marked(self, history: History) -> Points:
        """The curve through the checkpoints."""
        return [(each.step, self.value(each)) for each in history.checkpoints]

    def display(self, runs: Sequence[Run], step: int) -> None:
        self.runs, self._step = runs, step
        self.rearrange()

    def arrange(self) -> QSizeF:
        em, room, histories = self.em, self.room, [each.history for each in self.runs]
        top = em * (0.5 + self._key_places()[-1].y()) + em if len(histories) > 1 else em * 0.5
        self._frame = QRectF(QPointF(em * 2.2, top), QPointF(room.width() - em, room.height() - em * 0.8))
        if self.is_exporting:
            self._frame.adjust(0, 0, 0, -em * 0.5)
        values = (v for each in histories for _, v in self.marked(each) + self.between_checkpoints(each))
        highest = max(filter(math.isfinite, values), default=0.0)
        self._levels = ticks(max(highest, 1.0), 6 if self._frame.height() > em * 6 else 3)
        self._last_step = max((each.steps for each in histories), default=1)
        return room

    def point(self, step: float, value: float) -> QPointF:
        frame = self._frame
        return QPointF(
            frame.left() + frame.width() * step / self._last_step,
            frame.bottom() - frame.height() * value / self._levels[-1],
        )

    def draw(self, painter: QPainter) -> None:
        painter.setFont(scaled(self.font(), 0.85))
        self._draw_axes(painter)
        for run, ink, mark in reversed(list(zip(self.runs, inks(), MARKS, strict=False))):
            self._draw_run(painter, run.history, ink, mark)
        if len(self.runs) > 1:
            for run, ink, mark, place in zip(self.runs, inks(), MARKS, self._key_places(), strict=False):
                line = QRectF(place.x(), place.y() * self.em, self.room.width() - place.x(), self.em)
                write(painter, line, f"{mark} {run.name}", ink, LEFT)

    def clicked(self, point: QPointF) -> None:
        if self.runs:
            self.step_chosen.emit(self._nearest(self.runs[0].history, point).step)

    def describe(self, point: QPointF) -> str:
        lines = [(run.name, checkpoint_text(self._nearest(run.history, point))) for run in self.runs]
        return tooltip(*(each for pair in lines for each in pair)) if lines else ""

    def _nearest(self, history: History, point: QPointF) -> Checkpoint:
        return min(history.checkpoints, key=lambda each: abs(self.point(each.step, 0).x() - point.x()))

    def _key_places(self) -> list[QPointF]:
        """For each run's name, its left edge in pixels and its line."""
        left, places = self.em * 2.2, []
        x, line = left, 0
        for run in self.runs:
            width = text_width(scaled(self.font(), 0.85), [run.name]) + self.em * 1.6
            if x > left and x + width > self.room.width():
                x, line = left, line + 1
            places.append(QPointF(x, line))
            x += width
        return places

    def _draw_axes(self, painter: QPainter) -> None:
        colours, em, frame = self.colours, self.em, self._frame
        for level in self._levels:
            y = self.point(0, level).y()
            painter.setPen(pen(colours.tint(colours.border, 0.6 if level else 1)))
            painter.drawLine(QLineF(frame.left(), y, frame.right(), y))
            write(painter, QRectF(0, y - em / 2, frame.left() - 7, em), f"{level:g}", colours.muted, RIGHT)
        for step in ticks(max(self._last_step, 7), 7):
            if step <= self._last_step:
                box = QRectF(self.point(step, 0).x() - em * 2, frame.bottom() + 3, em * 4, em)
                write(painter, box, f"{step:,.0f}" if step else "step 0", colours.muted)
        x = self.point(self._step, 0).x()
        painter.setPen(pen(colours.muted, 1, Qt.PenStyle.DashLine))
        painter.drawLine(QLineF(x, frame.top(), x, frame.bottom()))

    def _draw_run(self, painter: QPainter, history: History, ink: str, mark: str) -> None:
        thin, marked = (
            [self.point(*each) for each in points if math.isfinite(each[1])]
            for points in (self.between_checkpoints(history), self.marked(history))
        )
        painter.setPen(pen(self.colours.tint(ink, 0.55)))
        painter.drawPolyline(thin)
        painter.setPen(pen(ink, 1.8))
        painter.drawPolyline(marked)
        painter.save()
        painter.setFont(scaled(self.font(), 0.65))
        reach = QPointF(self.em, self.em)
        for each in marked:
            write(painter, QRectF(each - reach, each + reach), mark, ink)
        painter.restore()


class LossCurves(Curves):
    def value(self, checkpoint: Checkpoint) -> float:
        return checkpoint.held_out_loss

    def between_checkpoints(self, history: History) -> Points:
        return [(each.step, each.value) for each in history.losses]

    def _draw_axes(self, painter: QPainter) -> None:
        """With a key in the upper right corner, which falling curves leave free."""
        super()._draw_axes(painter)
        em, muted = self.em, self.colours.muted
        width = text_width(painter.font(), ["held-out", "training"]) + em * 1.8
        line = QRectF(self._frame.right() - width, self._frame.top() + 3, width, em)
        for name, stroke in (("held-out", pen(muted, 1.8)), ("training", pen(self.colours.tint(muted, 0.6)))):
            painter.fillRect(line, QColor(self.colours.surface))
            painter.setPen(stroke)
            painter.drawLine(
                QLineF(line.left(), line.center().y(), line.left() + em * 1.2, line.center().y())
            )
            if name == "held-out":
                write(painter, QRectF(line.left(), line.top(), em * 1.2, em), "●", muted)
            write(painter, line.adjusted(em * 1.5, 0, 0, 0), name, muted, LEFT)
            line.translate(0, em)


class BleuCurves(Curves):
    def value(self, checkpoint: Checkpoint) -> float:
        return min(checkpoint.bleu, 100.0)  # sacrebleu's rounding can give a hair more.
