"""The words that the outputs use most and least, compared with the references."""

from PySide6.QtCore import QSizeF

from beamscope.engine.evaluation.plotted import ticks
from beamscope.engine.evaluation.sheet import Sheet
from beamscope.gui.evaluate.plots.bars import BarPlot, PlotBar
from beamscope.gui.evaluate.plots.base import box, short
from beamscope.gui.evaluate.plots.counting import WordCounting

_MOST = 20  # Words at either end.
_UNDER, _OVER = 1, 2


class WordPlot(BarPlot):
    TITLE = "Over- and under-produced words"
    HOW = "Click a word, or use the arrow keys and Enter."

    def __init__(self) -> None:
        super().__init__()
        self._counting = WordCounting(self)
        self._extremes: list[tuple[str, float]] = []

    def forget(self) -> None:
        super().forget()
        self._extremes = []

    def measure(self, sheet: Sheet) -> str:
        if pending := self._counting.pending(sheet):
            return "" if self._extremes else pending  # The last whole count stays on show meanwhile.
        self._extremes = self._counting.of(sheet).extremes(self.systems, _MOST)
        self.legend = [(box(*self.look(_OVER)), "Over-produced"), (box(*self.look(_UNDER)), "Under-produced")]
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
        assert self.sheet
        counts = self._counting.of(self.sheet)
        word, over = counts.only(self.rows[row][0]), bar.kind == _OVER
        self.offer(bar.description, self.systems, counts.segments(self.systems, word, over=over))


def _bar(word: str, surplus: float) -> PlotBar:
    over = surplus > 0
    description = f"“{word}” {'over' if over else 'under'}-produced"
    return PlotBar(
        0, surplus, _OVER if over else _UNDER, ("+" if over else "") + short(round(surplus, 1)), description
    )
