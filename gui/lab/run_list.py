"""The list of runs. One is on show, and any others can be ticked to join its plots."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from beamscope.engine.training.runs import Run
from beamscope.gui.lab.wording import progress_text, recipe_text, size_text
from beamscope.gui.widgets.naming import described
from beamscope.gui.widgets.text import tooltip


class RunList(QListWidget):
    """The newest is first."""

    chosen = Signal(object)  # A Run.

    def __init__(self) -> None:
        super().__init__()
        described(self, "Runs", "Tick runs to add their curves to the plots")
        self._runs: list[Run] = []
        self.setSpacing(2)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.itemSelectionChanged.connect(self._tell_choice)

    @property
    def ticked(self) -> list[Run]:
        checked = Qt.CheckState.Checked
        return [run for row, run in enumerate(self._runs) if self.item(row).checkState() == checked]

    def display(self, runs: Sequence[Run], selected: Run | None, state_of: Callable[[Run], str]) -> None:
        with QSignalBlocker(self):
            if list(reversed(runs)) != self._runs:
                self._fill(list(reversed(runs)))
            for row, run in enumerate(self._runs):
                self.item(row).setText(f"{run.name}\n{progress_text(run.history, state_of(run))}")
            if selected is None:
                self.clearSelection()
            elif not self.item(row := self._runs.index(selected)).isSelected():
                self.setCurrentRow(row)
                self.item(row).setSelected(True)

    def _fill(self, runs: list[Run]) -> None:
        ticked, self._runs = self.ticked, runs
        self.clear()
        for run in runs:
            item = QListWidgetItem(run.name, self)
            item.setCheckState(Qt.CheckState.Checked if run in ticked else Qt.CheckState.Unchecked)
            item.setToolTip(tooltip(recipe_text(run.history.recipe), size_text(run.history), str(run.folder)))

    def _tell_choice(self) -> None:
        for item in self.selectedItems():
            self.chosen.emit(self._runs[self.row(item)])
