"""The hypotheses at the cursor, ranked, with their differences from the best marked."""

from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QPointF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTextLayout,
)
from PySide6.QtWidgets import (
    QFrame,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from beamscope.engine import languages
from beamscope.engine.analysis.differences import differences
from beamscope.engine.analysis.standings import DROPPED, Standing
from beamscope.engine.analysis.units import Branch
from beamscope.engine.events import Span
from beamscope.engine.trace import Trace
from beamscope.gui.inspection.empty import why_empty
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.widgets.canvas import RIGHT, write, write_across
from beamscope.gui.widgets.grid import Cell, Grid
from beamscope.gui.widgets.text import number, scaled, tooltip
from beamscope.gui.widgets.theme import appearance
from beamscope.gui.widgets.wrapping import with_carets, wrapped

Index = QModelIndex | QPersistentModelIndex
TEXT = 1
_COLUMNS = {
    "#": "Rank",
    "Hypothesis": "Underlined words differ from the best hypothesis; ‸ marks words left out.",
    "log p": "The model's log-probability: the sum over the tokens, in nats.",
    "Len": "Length in tokens, with the end of the sentence.",
    "Score": "What ranks them: the sum after filters, over length^penalty; for minimum Bayes risk, chrF.",
    "State": "Live hypotheses go on; finished ones have ended; pruned ones were dropped at this step.",
}
_SAMPLES = ("00", "", "−000.00", "000", "−000.000", "not drawn")
_LONGEST_SHOWN = 110  # Characters. A longer hypothesis is shown from its first difference.
_SMALL_SCORE = 0.05  # A strong length penalty gives scores that three decimals cannot tell apart.


@dataclass
class _Line:
    text: str
    shown: str
    marks: list[Span]


class HypothesesModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.trace: Trace | None = None
        self.standings: list[Standing] = []
        self._lines: dict[int, _Line] = {}
        self._decimals = 3

    def fill(self, trace: Trace | None, standings: list[Standing]) -> None:
        self.beginResetModel()
        self.trace, self.standings, self._lines = trace, standings, {}
        self._decimals = 5 if all(abs(each.score) < _SMALL_SCORE for each in standings) else 3
        self.endResetModel()

    @property
    def is_backwards(self) -> bool:
        return self.trace is not None and languages.is_right_to_left(self.trace.started.target_language)

    def line(self, row: int) -> _Line:
        """Worked out when a row is first seen: a wide beam has many, and few are in view."""
        if row not in self._lines:
            assert self.trace is not None
            text = " ".join(Branch(self.trace, self.standings[row].node.id).text.split())
            self._lines[row] = _abridge(text, differences(text, self.line(0).text) if row else [])
        return self._lines[row]

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return len(self.standings)

    def columnCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return len(_COLUMNS)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        title, meaning = list(_COLUMNS.items())[section]
        alignment = Qt.AlignmentFlag.AlignLeft if section == TEXT else Qt.AlignmentFlag.AlignRight
        roles = Qt.ItemDataRole
        return {
            roles.DisplayRole: title,
            roles.ToolTipRole: tooltip(meaning),
            roles.TextAlignmentRole: alignment,
        }.get(role)  # type: ignore[call-overload]

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(self.line(index.row()).text or "(empty)")
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        if index.column() == TEXT:
            return self.line(index.row()).text
        standing = self.standings[index.row()]
        node = standing.node
        cells = (
            index.row() + 1,
            "",
            number(node.total_log_prob),
            node.depth,
            number(standing.score, self._decimals),
            standing.state,
        )
        return str(cells[index.column()])


def _abridge(text: str, spans: list[Span]) -> _Line:
    shown, marks = with_carets(text, spans)
    if len(shown) > _LONGEST_SHOWN:
        wanted = marks[0][0] - 25 if marks else 0
        skip = shown.rfind(" ", 0, max(min(wanted, len(shown) - _LONGEST_SHOWN), 0)) + 1
        space = shown.find(" ", skip + _LONGEST_SHOWN, skip + _LONGEST_SHOWN + 25)
        stop = space if space > 0 else skip + _LONGEST_SHOWN + 25
        before, after = "…" if skip else "", "…" if stop < len(shown) else ""
        shift = len(before) - skip
        marks = [(start + shift, min(end, stop) + shift) for start, end in marks if start < stop]
        shown = before + shown[skip:stop] + after
    return _Line(text, shown or "(empty)", marks)


class _Delegate(QStyledItemDelegate):
    def __init__(self, table: "HypothesesTable") -> None:
        super().__init__(table)
        self._table = table

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours, model = appearance().colours, self._table.rows
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, colours.tint(colours.accent, 0.14))
        state = model.standings[index.row()].state
        ink = colours.muted if state in DROPPED else colours.text
        if index.column() == TEXT:
            painter.setPen(QColor(ink))
            self.text_layout(index.row()).draw(
                painter, QPointF(option.rect.left() + 5, option.rect.top() + 3)
            )
            return
        painter.setFont(scaled(self._table.font(), 0.92))
        first_line = option.rect.adjusted(0, 3, -5, 0).toRectF()
        first_line.setHeight(self._table.fontMetrics().height())
        is_state = index.column() == len(_COLUMNS) - 1
        write(
            painter,
            first_line,
            model.data(index),
            colours.finished if is_state and state == "finished" else ink,
            RIGHT,
        )

    def text_layout(self, row: int) -> QTextLayout:
        line, table = self._table.rows.line(row), self._table
        width = max(table.columnWidth(TEXT) - 10, 40)
        return wrapped(line.shown, table.font(), width, line.marks, backwards=table.rows.is_backwards)


class HypothesesTable(QTableView):
    def __init__(self, inspection: Inspection) -> None:
        super().__init__(showGrid=False)
        self.setTabKeyNavigation(False)
        self._inspection = inspection
        self._message = ""
        self._filling = False
        self.rows = HypothesesModel()
        self._delegate = _Delegate(self)
        self.setModel(self.rows)
        self.setItemDelegate(self._delegate)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setMinimumSectionSize(16)
        self.selectionModel().selectionChanged.connect(self._choose)
        self.verticalScrollBar().valueChanged.connect(self._size_visible_rows)

    def refresh(self) -> None:
        inspection = self._inspection
        self._message = why_empty(inspection, "The competing translations are ranked here.")
        standings = [] if self._message else inspection.standings
        self._filling = True
        if standings != self.rows.standings or inspection.trace is not self.rows.trace:
            self.rows.fill(inspection.trace, standings)
        self._size()
        tip = inspection.branch.tip if inspection.branch else None
        row = next((row for row, standing in enumerate(standings) if standing.node.id == tip), None)
        self.clearSelection() if row is None else self.selectRow(row)
        self._filling = False
        self.viewport().update()

    def stand_in(self) -> Grid:
        """For an export: every row, with its text in full."""
        model, grid = self.rows, Grid()
        rows = [[Cell(title, "muted", right=column != TEXT) for column, title in enumerate(_COLUMNS)]]
        for row, standing in enumerate(model.standings):
            ink, text = "muted" if standing.state in DROPPED else "text", model.line(row).text
            cells = [
                Cell(model.index(row, column).data(), ink, right=True) for column in range(len(_COLUMNS))
            ]
            changes = differences(text, model.line(0).text)
            cells[TEXT] = Cell(text or "(empty)", ink, changes=changes, backwards=model.is_backwards)
            if standing.state == "finished":
                cells[-1] = Cell(standing.state, "finished", right=True)
            rows.append(cells)
        grid.message = self._message
        grid.display(rows, wide=[TEXT], key=f"{_COLUMNS['Hypothesis']} log p is in nats, and Len in tokens.")
        return grid

    def minimumSizeHint(self) -> QSize:
        return QSize(200, 60)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._size()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        write_across(self, self._message)

    def _size(self) -> None:
        metrics = self.fontMetrics()
        widths = [round(metrics.horizontalAdvance(sample) * 0.92) + 9 for sample in _SAMPLES]
        widths[3] = max(widths[3], metrics.horizontalAdvance("Len") + 13)
        widths[TEXT] = max(
            self.maximumViewportSize().width() - 10 - sum(widths) + widths[TEXT], metrics.height() * 5
        )
        for column, width in enumerate(widths):
            self.horizontalHeader().setSectionResizeMode(column, QHeaderView.ResizeMode.Fixed)
            self.setColumnWidth(column, width)
        self._size_visible_rows()

    def _size_visible_rows(self) -> None:
        row = max(self.rowAt(0), 0)
        while row < self.rows.rowCount() and self.rowViewportPosition(row) < self.viewport().height():
            self.setRowHeight(row, round(self._delegate.text_layout(row).boundingRect().height()) + 6)
            row += 1

    def _choose(self) -> None:
        chosen = self.selectionModel().selectedRows()
        if chosen and not self._filling and self.rows.trace is self._inspection.trace:
            self._inspection.choose(self.rows.standings[chosen[0].row()].node.id)
