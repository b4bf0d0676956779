"""The plots beside the table: as many as stay legible, each with a list to exchange it for another."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QComboBox, QFrame, QGridLayout, QLayout, QWidget

from beamscope.engine.evaluation.sheet import Sheet
from beamscope.gui.evaluate.plots.base import SystemPlot
from beamscope.gui.evaluate.plots.breakdowns import FrequencyPlot, LengthPlot
from beamscope.gui.evaluate.plots.confidence import ConfidencePlot
from beamscope.gui.evaluate.plots.verdicts import VerdictPlot
from beamscope.gui.evaluate.plots.words import WordPlot
from beamscope.gui.export.dialog import ExportDialog
from beamscope.gui.widgets.actions import Action, ActionButton
from beamscope.gui.widgets.layouts import STRETCH, hbox, vbox
from beamscope.gui.widgets.naming import described, styled
from beamscope.gui.widgets.theme import appearance

_KINDS = (LengthPlot, FrequencyPlot, VerdictPlot, WordPlot, ConfidencePlot)
_LEGIBLE = (21, 14)  # The least width and height of a card, in ems.


class Card(QFrame):
    def __init__(self, plot: SystemPlot) -> None:
        super().__init__()
        styled(self, "card")
        self.plot, self.stale = plot, True
        self.choice = described(QComboBox(), "Plot", plot.HOW)
        self.choice.addItems([kind.TITLE for kind in _KINDS])
        self.choice.setCurrentText(plot.TITLE)
        self.export = Action(self, "Export this plot…", picture="export")
        button = ActionButton(self.export)
        heading = hbox(self.choice, STRETCH, button)
        self.stops: list[QWidget] = [self.choice, button, plot]
        vbox(heading, (plot, 1), on=self, margins=(5, 4, 4, 3), spacing=2)


class Plots(QWidget):
    selected = Signal(str, object)  # A description, and lists of segments by system id.
    complained = Signal(str)  # Why an export failed; empty when another begins.
    announced = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[Sheet | None, list[int], str, int | None] = None, [], "chrf", None
        self._dialog: ExportDialog | None = None
        self._placed: tuple[list[Card], int] = [], 0
        self.cards = [Card(kind()) for kind in _KINDS]
        self._order = list(self.cards)
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        for card in self.cards:
            card.setParent(self)
            card.plot.selected.connect(partial(self._select, card))
            card.choice.activated.connect(partial(self._exchange, card))
            card.export.triggered.connect(partial(self._export, card))
        appearance().changed.connect(self._refresh)
        self._place()

    def show_sheet(
        self,
        sheet: Sheet | None,
        system_ids: Sequence[int] = (),
        metric: str = "chrf",
        baseline: int | None = None,
    ) -> None:
        self._shown = sheet, list(system_ids), metric, baseline
        self._refresh()

    def clear_selection(self) -> None:
        """For when the table no longer shows what a plot selected."""
        self._select(None)

    def sizeHint(self) -> QSize:
        return QSize(400, 560)

    def minimumSizeHint(self) -> QSize:
        return QSize(self.fontMetrics().height() * 16, self.fontMetrics().height() * 10)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        for card in self.cards:
            card.stale = True
        self._place()

    def _place(self) -> None:
        em = self.fontMetrics().height()
        across, down = max(self.width() // (_LEGIBLE[0] * em), 1), max(self.height() // (_LEGIBLE[1] * em), 1)
        columns = min(across, 4 if down == 1 else 2)
        rows = min(down, len(self.cards) // columns)
        shown = self._order[: rows * columns]
        if (shown, columns) != self._placed:
            self._placed = shown, columns
            for index, card in enumerate(self._order):
                self._grid.removeWidget(card)
                self._grid.setRowStretch(index, int(index < rows))
                self._grid.setColumnStretch(index, int(index < columns))
                if card in shown:
                    self._grid.addWidget(card, *divmod(index, columns))
                card.setVisible(card in shown)
                card.stale = True
            for before, after in pairwise(widget for card in shown for widget in card.stops):
                self.setTabOrder(before, after)
        sheet, systems, metric, baseline = self._shown
        with_baseline = systems if baseline is None else sorted({*systems, baseline})
        for card in self.cards:
            if card.stale and (sheet is None or (card in shown and self.isVisible())):
                card.stale = False
                card.plot.display(sheet, with_baseline if card.plot.SHOWS_BASELINE else systems, metric)

    def _exchange(self, card: Card, index: int) -> None:
        wanted, order = self.cards[index], self._order
        here, there = order.index(card), order.index(wanted)
        order[here], order[there] = wanted, card
        card.choice.setCurrentText(card.plot.TITLE)
        self._place()
        wanted.choice.setFocus()

    def _select(self, chosen: Card | None, description: str = "", segments: object = None) -> None:
        for card in self.cards:
            if card is not chosen:
                card.plot.unmark()
                card.plot.viewport().update()
        if chosen:
            self.selected.emit(description, segments)

    def _export(self, card: Card, _checked: bool = False) -> None:
        self._dialog = self._dialog or ExportDialog(self, self.complained.emit)
        if path := self._dialog.offer(card.plot.caption, card.plot):
            self.announced.emit(f"Saved {path.name}.")
