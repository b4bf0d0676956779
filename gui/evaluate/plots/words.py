"""The words that the outputs use most and least, compared with the references."""

from PySide6.QtCore import QSizeF, QTimer
from PySide6.QtGui import QHideEvent

from beamscope.engine.evaluation.plotted import ticks
from beamscope.engine.evaluation.sheet import Sheet
from beamscope.engine.evaluation.word_surplus import WordSurplus
from beamscope.gui.evaluate.plots.bars import BarPlot, PlotBar
from beamscope.gui.evaluate.plots.base import box, short

_MOST = 20  # Words at either end.
_UNDER, _OVER = 1, 2


class WordPlot(BarPlot):
    TITLE = "Over- and under-produced words"
    HOW = "Click a word, or use the arrow keys and Enter."

    def __init__(self) -> None:
        super().__init__()
        self._surplus: WordSurplus | None = None
        self._extremes: list[tuple[str, float]] = []
        self._timer = QTimer(self, interval=0)
        self._timer.timeout.connect(self._count)

    def forget(self) -> None:
        super().forget()
        self._timer.stop()
        self._extremes = []

    def measure(self, sheet: Sheet) -> str:
        if self._surplus is None or not self._surplus.is_of(sheet):
            self._surplus = WordSurplus(sheet)
        done, total = self._surplus.progress(self.systems)
        if not total:
            return "No output has a reference to compare its words with. Add references to the test set."
        self.legend = [(box(*self.look(_OVER)), "Over-produced"), (box(*self.look(_UNDER)), "Under-produced")]
        if done < total:
            self._timer.start()  # The last whole count stays on show meanwhile.
            return "" if self._extremes else f"Counting words… {done / total:.0%}"
        self._timer.stop()
        self._extremes = self._surplus.extremes(self.systems, _MOST)
        self.x_title = "Uses in the outputs less uses in the references"
        if len(self.systems) > 1:
            self.legend.append((None, f"(sum of {len(self.systems)} systems)"))
        return "" if self._extremes else "The outputs use every word as often as the references do."

    def arrange(self) -> QSizeF:
        most = max(int((self.room.height() / self.em - 4.5) / 1.9), 3)
        over = [each for each in self._extremes if each[1] > 0][:most]
        shown = over + [each for each in self._extremes if each[1] < 0][-most:]
        self.rows = [(word, [_bar(word, surplus)]) for word, surplus in shown]
        self.ticks = ticks(min(0, *(each[1] for each in shown)), max(0, *(each[1] for each in shown)))
        return super().arrange()

    def choose(self, row: int, bar: PlotBar) -> None:
        assert self._surplus
        word, over = self.rows[row][0], bar.kind == _OVER
        segments = [self._surplus.segments(each, word, over=over) for each in self.systems]
        self.offer(bar.description, self.systems, segments)

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()

    def _count(self) -> None:
        if self.sheet and self._surplus:
            if self._surplus.is_of(self.sheet):
                self._surplus.advance(self.systems)
            self.display(self.sheet, [each.system.id for each in self.systems], self.metric_key)


def _bar(word: str, surplus: float) -> PlotBar:
    over = surplus > 0
    description = f"“{word}” {'over' if over else 'under'}-produced"
    return PlotBar(
        0, surplus, _OVER if over else _UNDER, ("+" if over else "") + short(round(surplus, 1)), description
    )
