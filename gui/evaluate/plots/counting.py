"""Counting a test set's words for a plot, in slices, so that the window stays live."""

from PySide6.QtCore import QObject, QTimer

from beamscope.engine.evaluation.sheet import Sheet
from beamscope.engine.evaluation.word_counts import WordCounts
from beamscope.gui.evaluate.plots.base import SystemPlot


class WordCounting(QObject):
    """It has the plot measure again after each slice, for as long as that is on show."""

    def __init__(self, plot: SystemPlot, *, with_frequencies: bool = False) -> None:
        super().__init__(plot)
        self._plot, self._with_frequencies = plot, with_frequencies
        self._sheet: Sheet | None = None
        self._counts: WordCounts | None = None
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._advance)

    def of(self, sheet: Sheet) -> WordCounts:
        """Counts outlast a reload that leaves the references as they were, since outputs never change."""
        if self._counts is None or sheet is not self._sheet or sheet.references != self._counts.references:
            language = sheet.target_language if self._with_frequencies else ""
            self._sheet, self._counts = sheet, WordCounts(sheet.references, language)
        self._counts.references = sheet.references  # The same lists compare at once.
        return self._counts

    def pending(self, sheet: Sheet) -> str:
        """Why the plot cannot be made yet. Empty once every output is counted."""
        done, total = self.of(sheet).progress(self._plot.systems)
        if not total:
            return "No output has a reference to compare its words with. Add references to the test set."
        if done < total:
            self._timer.start()
            return f"Counting words… {done / total:.0%}"
        return ""

    def _advance(self) -> None:
        plot = self._plot
        if plot.sheet and plot.isVisible():
            self.of(plot.sheet).advance(plot.systems)
            plot.display(plot.sheet, [each.system.id for each in plot.systems], plot.metric_key)
