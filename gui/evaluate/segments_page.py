"""The table of outputs with its filters, the output in hand, and the plots."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QSplitter, QWidget

from beamscope.engine.evaluation.results import MetricChoices
from beamscope.engine.evaluation.selection import Selector
from beamscope.engine.evaluation.sheet import Sheet
from beamscope.gui.evaluate.detail import DetailPane
from beamscope.gui.evaluate.filter_bar import FilterBar
from beamscope.gui.evaluate.plots.panel import Plots
from beamscope.gui.evaluate.table import OutputsTable
from beamscope.gui.widgets.layouts import hbox, vbox
from beamscope.gui.widgets.naming import styled
from beamscope.gui.widgets.text import plain_label

_PREPARING_MS, _LABELLING_PAUSE_MS = 50, 1000


class SegmentsPage(QWidget):
    def __init__(self, choices: Callable[[], MetricChoices]) -> None:
        """`choices` are those of the Metrics page, whose baseline this page shares."""
        super().__init__()
        self._choices = choices
        self._sheet: Sheet | None = None
        self._selector: Selector | None = None
        self._shown: object = None
        self._preparations: Iterator[None] = iter(())
        self._preparing = QTimer(self, interval=_PREPARING_MS)
        self._preparing.timeout.connect(self._prepare)
        self._plots_due = QTimer(self, singleShot=True, interval=_LABELLING_PAUSE_MS)
        self._plots_due.timeout.connect(self._show_plots)
        self.filters, self.table, self.detail, self.plots = FilterBar(), OutputsTable(), DetailPane(), Plots()
        self.count = plain_label(style="muted")
        self.footer = QWidget()  # For the workspace's last line, where there is room.
        hbox(self.filters.selection, self.count, on=self.footer, margins=0)
        card = styled(QFrame(), "card")
        vbox(self.table, on=card, margins=(4, 3, 4, 4))
        left = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=6)
        both = QSplitter(handleWidth=6)
        for splitter, parts, sizes in (
            (left, (card, self.detail), [540, 460]),
            (both, (left, self.plots), [7200, 2800]),
        ):
            for part in parts:
                splitter.addWidget(part)
            splitter.setSizes(sizes)
        vbox(self.filters, (both, 1), on=self, margins=0)

        self.filters.changed.connect(lambda: self.refresh(from_top=True))
        self.table.sort_wanted.connect(self.filters.sort)
        self.table.moved.connect(self._show_current)
        self.table.entered.connect(self.detail.focus_output)
        self.detail.move_wanted.connect(self.table.move_by)
        self.detail.left.connect(self.table.setFocus)
        # The row stays, even if the filter would now leave it out, so that its labelling can go on.
        self.detail.labelled.connect(self._show_label)
        self.plots.selected.connect(self.select)
        self.filters.selection.clicked.connect(self.plots.clear_selection)

    def set_sheet(self, sheet: Sheet | None) -> None:
        """Also after it has been reloaded."""
        if sheet is not self._sheet:
            self.filters.clear()
        self._sheet, self._selector, self._shown = sheet, Selector(sheet) if sheet else None, None
        self._preparations = self._selector.prepare() if self._selector else iter(())
        self._preparing.start()
        self.refresh(from_top=sheet is not self.table.outputs.sheet)
        self._show_current()

    def refresh(self, *, from_top: bool = False) -> None:
        sheet = self._sheet
        self.filters.offer(sheet)
        baseline = self._choices().baseline_in(sheet) if sheet else None
        query, model = replace(self.filters.query, baseline=baseline), self.table.outputs
        is_labelling = (
            not from_top and self._shown and self.detail.isAncestorOf(self.window().focusWidget() or self)
        )
        rows = model.rows if sheet else np.zeros((0, 2), int)
        if self._selector and not is_labelling:
            rows = self._selector.rows(query)
        total = sum(int(each.present.sum()) for each in sheet.systems.values()) if sheet else 0
        self.table.message = _why_empty(sheet, total)
        self.table.show_rows(sheet, query, rows, from_top=from_top)
        if current := self.table.current:
            self.detail.show_output(sheet, *current)  # It may have gained flags, or a rival.
        self.count.setText(f"{len(rows):,} of {total:,} outputs" if total else "")
        self._show_plots()

    def select(self, description: str, within: Mapping[int, Collection[int]]) -> None:
        self.filters.select(description, within)

    def _show_label(self) -> None:
        """The first label brings its column and its filter, and any label may change a verdict."""
        self.filters.offer(self._sheet)
        self.table.show_columns(self._sheet, self.table.outputs.query)
        self.table.viewport().update()
        self._plots_due.start()

    def _show_plots(self) -> None:
        sheet, query = self._sheet, self.table.outputs.query
        systems = [key for key in sheet.systems if query.system in (None, key)] if sheet else []
        self.plots.show_sheet(sheet, systems, query.metric, query.baseline)

    def _prepare(self) -> None:
        if next(self._preparations, True):
            self._preparing.stop()

    def _show_current(self) -> None:
        current = self.table.current
        if (self._sheet, current) != self._shown:
            self._shown = self._sheet, current
            self.detail.show_output(self._sheet if current else None, *(current or (0, 0)))


def _why_empty(sheet: Sheet | None, outputs: int) -> str:
    if outputs:
        return "No output passes these filters."
    if sheet and sheet.systems:
        return "Outputs appear here as the model finishes them."
    return "No outputs yet. Run a model, or add a system’s outputs."
