"""How many of each system's outputs have each verdict."""

from PySide6.QtGui import QColor, QPen

from beamscope.engine.evaluation.plotted import by_verdict
from beamscope.engine.evaluation.records import VERDICTS
from beamscope.engine.evaluation.sheet import Outputs, Sheet
from beamscope.engine.events import Array
from beamscope.gui.evaluate.plots.bars import BarPlot, PlotBar
from beamscope.gui.evaluate.plots.base import box
from beamscope.gui.widgets.canvas import pen

_NAMES = list(VERDICTS.values())


class VerdictPlot(BarPlot):
    TITLE = "Search errors and model errors"
    HOW = "Click a part of a bar, or use the arrow keys and Enter."

    def __init__(self) -> None:
        super().__init__()
        self._judged: list[tuple[Outputs, list[Array]]] = []
        self.ticks, self.x_title = [0.0, 25.0, 50.0, 75.0, 100.0], "Share of the outputs with a verdict (%)"

    def measure(self, sheet: Sheet) -> str:
        everything = [(each, by_verdict(each)) for each in self.systems]
        self._judged = [(each, parts) for each, parts in everything if any(map(len, parts))]
        if not self._judged:
            if any(each.outdated.any() for each in self.systems):
                return "The verdicts are out of date, as further translations are known. Resume the run."
            return "No output has a verdict yet. That needs a model’s run, and a reference or another system."
        self.rows = []
        for outputs, parts in self._judged:
            name, total, start, bars = outputs.system.name, sum(map(len, parts)), 0.0, []
            for kind, part in enumerate(parts):
                if share := 100 * len(part) / total:
                    bars.append(
                        PlotBar(start, start + share, kind, f"{share:.1f}%", f"{_NAMES[kind]} in {name}")
                    )
                    start += share
            self.rows.append((name, bars))
        names = _NAMES
        if len(self._judged) == 1:  # A thin part of a bar has no room for its number.
            names = [f"{name}: {len(part):,}" for name, part in zip(names, self._judged[0][1], strict=True)]
        self.legend = [(box(*self.look(kind)), name) for kind, name in enumerate(names)]
        if outdated := sum(int(each.outdated.sum()) for each in self.systems):
            self.legend.append((None, f"({outdated:,} still to judge)"))
        elif without := len(everything) - len(self._judged):
            self.legend.append((None, f"(no verdicts for {without} of {len(everything)} systems)"))
        return ""

    def look(self, kind: int) -> tuple[QColor, QPen]:
        """The best known outputs are neither right nor wrong, so they are grey."""
        if list(VERDICTS)[kind] != "best-known":
            return super().look(kind)
        return self.colours.tint(self.colours.muted, 0.15), pen(self.colours.muted, 0.6)

    def choose(self, row: int, bar: PlotBar) -> None:
        outputs, parts = self._judged[row]
        self.offer(bar.description, [outputs], [parts[bar.kind]])
