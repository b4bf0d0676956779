"""The corpus's log-likelihood after each iteration, in both directions."""

import math
from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from beamscope.engine.alignment.ibm1 import Iteration
from beamscope.gui.widgets.canvas import LEFT, RIGHT, text_width, write
from beamscope.gui.widgets.plot import Plot
from beamscope.gui.widgets.text import number, scaled, tooltip
from beamscope.gui.widgets.theme import appearance

_DIRECTIONS = ("target | source", "source | target")
_INVITATION = "How well the model explains the corpus appears here, rising with each iteration."


class LikelihoodView(Plot):
    def __init__(self) -> None:
        super().__init__()
        self._iterations: Sequence[Iteration] = ()
        self.forward, self.backward = (self.plot(antialias=True) for _ in _DIRECTIONS)
        for side in ("left", "bottom"):
            self.getAxis(side).setStyle(hideOverlappingLabels=False)
        self.say(_INVITATION)

    def display(self, iterations: Sequence[Iteration], planned: int) -> None:
        self._iterations = iterations
        self.restyle(2, self.em * 0.4, 8, self.em * 1.1)
        self.getAxis("left").setWidth(self.em * 2)
        self.getAxis("bottom").setHeight(self.em * 1.2)
        if iterations:
            forward, backward = zip(*map(_values, iterations), strict=True)
            self._trace(self.forward, forward, appearance().colours.accent, "o", Qt.PenStyle.SolidLine)
            self._trace(self.backward, backward, appearance().colours.finished, "s", Qt.PenStyle.DashLine)
            low = math.floor(min(forward + backward) - (0.5 if planned < 3 else 0))  # Clear of the key.
            self._scale(planned, low, max(*forward, *backward, low + 1))  # The curves end above the key.
        self.say("" if iterations else _INVITATION)

    def describe(self, index: int) -> str:
        return _describe(self._iterations[index]) if 0 <= index < len(self._iterations) else ""

    def _trace(
        self, curve: pg.PlotDataItem, values: Sequence[float], colour: str, symbol: str, style: Qt.PenStyle
    ) -> None:
        curve.setData(
            list(values),
            pen=pg.mkPen(colour, width=2, style=style),
            symbol=symbol,
            symbolSize=self.em * (0.42 if len(values) <= 25 else 0.2),
            symbolBrush=colour,
            symbolPen=None,
        )

    def _scale(self, planned: int, low: int, high: float) -> None:
        self.setRange(xRange=(0, planned), yRange=(low, high), padding=0.04)
        for side, first, last in (("bottom", 0, planned), ("left", low, math.floor(high))):
            step = next(step for step in (1, 2, 5, 10, 20) if last - first <= 7 * step)
            ticks = [(each, number(each, 0)) for each in range(first, last + 1) if each % step == 0]
            self.getAxis(side).setTicks([ticks])

    def annotate(self, painter: QPainter, area: QRectF) -> None:
        """The key stands in the lower right corner, which rising curves leave free."""
        colours, em, last = appearance().colours, self.em, self._iterations[-1]
        painter.setFont(scaled(self.font(), 0.85))
        write(
            painter,
            QRectF(em * 2, area.bottom() - em * 1.1, area.width() - em * 2, em),
            "Iteration",
            colours.muted,
        )
        names = [f"{mark} {name}" for mark, name in zip("●■", _DIRECTIONS, strict=True)]
        width = text_width(painter.font(), names) + em * 2.8
        line = QRectF(area.right() - 12 - width, area.bottom() - em * 4.9, width, em)
        for name, value, ink in zip(names, _values(last), (colours.accent, colours.finished), strict=True):
            write(painter, line, name, ink, LEFT)
            write(painter, line, number(value, 3), colours.text, RIGHT)
            line.translate(0, em * 1.1)


def _values(iteration: Iteration) -> tuple[float, float]:
    return iteration.forward, iteration.backward


def _describe(iteration: Iteration) -> str:
    return tooltip(
        f"After iteration {iteration.number}" if iteration.number else "The uniform start",
        *(
            f"log p({name}): {number(value, 3)} nats per word, perplexity {math.exp(-value):,.1f}"
            for name, value in zip(_DIRECTIONS, _values(iteration), strict=True)
        ),
    )
