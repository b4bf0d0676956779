"""The hypotheses at the cursor, ranked, and cut down to where they differ from the best."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QPoint, QPointF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QFontMetrics,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTextLayout,
    QTextLine,
)
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from beamscope.engine import languages
from beamscope.engine.analysis.narration import gap_text
from beamscope.engine.analysis.standings import DROPPED, Standing
from beamscope.engine.trace import Trace
from beamscope.gui.inspection.empty import why_empty
from beamscope.gui.inspection.hypothesis_lines import HypothesisLines
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.widgets.canvas import RIGHT, text_width, write, write_across
from beamscope.gui.widgets.grid import Cell, Grid
from beamscope.gui.widgets.text import Offsets, number, scaled, tooltip
from beamscope.gui.widgets.theme import appearance
from beamscope.gui.widgets.wrapping import wrapped

Index = QModelIndex | QPersistentModelIndex
RANK, TEXT, LOG_P, LENGTH, SCORE, STATE, BEHIND = range(7)
_KEY = "Coloured words differ from the best hypothesis. Words left out are struck through, or marked by ‸."
_COLUMNS = {
    "#": "Rank. While the search runs, ✓ has finished and × was dropped at this step.",
    "Hypothesis": f"{_KEY} … stands for words that it shares. Click a difference to see its fork.",
    "log p": "The model's log-probability: the sum over the tokens, in nats.",
    "Len": "Length in tokens, with the end of the sentence.",
    "Score": "What ranks them: the sum after filters, over length^penalty; for minimum Bayes risk, chrF.",
    "State": "Live hypotheses go on; finished ones have ended; pruned ones were dropped at this step.",
    "Behind": "How far its score is below that of the first.",
}
_ORDER = (RANK, TEXT, BEHIND, SCORE, LOG_P, LENGTH, STATE)
_SAMPLES = ("00", "", "−000.00", "Len ", "−00.000", "not drawn", "0.00000")
_SHOWN_FROM = {SCORE: 33, LOG_P: 40, LENGTH: 40, STATE: 40}  # The panel's width, in ems.
_CONTEXTS = (1, 2, 4, 8, None)  # Words kept on either side of a difference. None keeps all.
_RIVALS, _LIVE_RIVALS = 11, 5  # More would fill the best row with colour.
_SMALL_SCORE = 0.05  # A strong length penalty gives scores that three decimals cannot tell apart.
_LARGER = 1.3
_INSET = QPoint(5, 3)


class HypothesesModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.trace: Trace | None = None
        self.standings: list[Standing] = []
        self.lines = HypothesisLines(None, [], 0)
        self.is_final = False
        self._decimals = 3

    def fill(self, trace: Trace | None, standings: list[Standing], *, is_final: bool) -> None:
        self.beginResetModel()
        self.trace, self.standings, self.is_final = trace, standings, is_final
        rivals = _RIVALS if is_final else _LIVE_RIVALS
        self.lines = HypothesisLines(trace, [each.node.id for each in standings], rivals)
        self._decimals = 5 if all(abs(each.score) < _SMALL_SCORE for each in standings) else 3
        self.endResetModel()

    @property
    def is_backwards(self) -> bool:
        return self.trace is not None and languages.is_right_to_left(self.trace.started.target_language)

    def cell(self, row: int, column: int) -> str:
        if column == TEXT:
            return " ".join(self.lines.wording(row).text.split())
        if column == BEHIND:
            return self._behind(row)
        standing = self.standings[row]
        node = standing.node
        score = number(standing.score, self._decimals)
        return str((row + 1, "", number(node.total_log_prob), node.depth, score, standing.state)[column])

    def ink(self, row: int, column: int) -> str:
        """The name of one of the theme's colours."""
        state = self.standings[row].state
        if state == "finished" and column == STATE:
            return "finished"
        return "muted" if state in DROPPED else "text"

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
        alignment |= Qt.AlignmentFlag.AlignVCenter
        roles = Qt.ItemDataRole
        return {
            roles.DisplayRole: title,
            roles.ToolTipRole: tooltip(meaning),
            roles.TextAlignmentRole: alignment,
        }.get(role)  # type: ignore[call-overload]

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        row = index.row()
        if role == Qt.ItemDataRole.ToolTipRole:
            score, log_p, length, state = (self.cell(row, each) for each in (SCORE, LOG_P, LENGTH, STATE))
            figures = f"Score {score}; log p {log_p}; length {length}; {state}"
            return tooltip(figures, self.cell(row, TEXT) or "(empty)")
        return self.cell(row, index.column()) if role == Qt.ItemDataRole.DisplayRole else None

    def _behind(self, row: int) -> str:
        if row == 0:
            return "best" if self.is_final else "leads"
        first, own = self.standings[0].score, self.standings[row].score
        return "tied" if first == own else gap_text(first - own)


class _Delegate(QStyledItemDelegate):
    def __init__(self, table: "HypothesesTable") -> None:
        super().__init__(table)
        self._table = table

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours, table, model, box = appearance().colours, self._table, self._table.rows, option.rect
        row, column = index.row(), index.column()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(box, colours.tint(colours.accent, 0.1))
        painter.fillRect(box.left(), box.bottom(), box.width(), 1, colours.tint(colours.muted, 0.15))
        ink = getattr(colours, model.ink(row, column))
        if column == TEXT:
            painter.setPen(QColor(ink))
            table.text_layout(row).draw(painter, QPointF(box.topLeft() + _INSET))
            return
        text, state = model.cell(row, column), model.standings[row].state
        if column == RANK and not model.is_final and table.isColumnHidden(STATE):
            if state in DROPPED:
                text = "×"
            elif state == "finished":
                text, ink = "✓", colours.finished
        painter.setFont(scaled(table.font(), 0.92, bold=row == 0 and column in (RANK, BEHIND)))
        first_line = box.adjusted(0, _INSET.y(), -_INSET.x(), 0).toRectF()
        first_line.setHeight(table.fontMetrics().height())
        write(painter, first_line, text, ink, RIGHT)


class HypothesesTable(QTableView):
    def __init__(self, inspection: Inspection) -> None:
        super().__init__(showGrid=False)
        self.setTabKeyNavigation(False)
        self._inspection = inspection
        self._message = ""
        self._filling = False
        self._revealed: tuple[int | None, int | None] | None = None  # The row and choice last scrolled to.
        self._layouts: dict[tuple[int, int | None], QTextLayout] = {}  # By row and context.
        self.context: int | None = None
        self.rows = HypothesesModel()
        self.setModel(self.rows)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setItemDelegate(_Delegate(self))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setMouseTracking(True)
        self.setAutoScroll(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setMinimumSectionSize(16)
        header.setStretchLastSection(True)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        for place, column in enumerate(_ORDER):
            header.moveSection(header.visualIndex(column), place)
        self.selectionModel().selectionChanged.connect(self._choose)
        self.verticalScrollBar().valueChanged.connect(self._size_visible_rows)

    def refresh(self) -> None:
        inspection, rows = self._inspection, self.rows
        self._message = why_empty(inspection, "The competing translations are ranked here.")
        standings = [] if self._message else inspection.standings
        self._filling = True
        is_new = inspection.trace is not rows.trace or inspection.is_final != rows.is_final
        if is_new or standings != rows.standings:
            rows.fill(inspection.trace, standings, is_final=inspection.is_final)
        tip = inspection.branch.tip if inspection.branch else None
        row = next((row for row, standing in enumerate(standings) if standing.node.id == tip), None)
        rows.lines.compare_with(row or 1)
        self._size()
        self.clearSelection() if row is None else self.selectRow(row)
        if is_new or self._revealed != (row, inspection.chosen):
            self._revealed = row, inspection.chosen
            self._reveal(row or 0)
        self._filling = False
        self.viewport().update()

    def text_layout(self, row: int) -> QTextLayout:
        if (row, self.context) not in self._layouts:
            line = self.rows.lines.line(row, self.context)
            width = max(self.columnWidth(TEXT) - 2 * _INSET.x(), 40)
            self._layouts[row, self.context] = wrapped(
                line.text, self.font(), width, styles=line.styles, backwards=self.rows.is_backwards
            )
        return self._layouts[row, self.context]

    def fork_at(self, point: QPoint) -> int | None:
        """The first token of the difference at a point of the viewport."""
        index = self.indexAt(point)
        if index.column() != TEXT:
            return None
        layout, line = self.text_layout(index.row()), self.rows.lines.line(index.row(), self.context)
        inside = QPointF(point - self.visualRect(index).topLeft() - _INSET)
        for each in map(layout.lineAt, range(layout.lineCount())):
            if each.naturalTextRect().contains(inside):
                # The nearest edge of a character, so that a narrow mark is easy to hit.
                edge = each.xToCursor(inside.x(), QTextLine.CursorPosition.CursorBetweenCharacters)
                place = Offsets(line.text).from_qt(edge)
                return next((node for (start, end), node in line.forks if start <= place <= end), None)
        return None

    def stand_in(self) -> Grid:
        """For an export: every row and column, with the texts in full."""
        model, grid, titles = self.rows, Grid(), list(_COLUMNS)
        rows = [[Cell(titles[column], "muted", right=column != TEXT) for column in _ORDER]]
        for row in range(model.rowCount()):
            line = model.lines.line(row, None)
            cells = [Cell(model.cell(row, column), model.ink(row, column), right=True) for column in _ORDER]
            cells[TEXT] = Cell(
                line.text, model.ink(row, TEXT), styles=line.styles, backwards=model.is_backwards
            )
            rows.append(cells)
        grid.message = self._message
        grid.display(rows, wide=[TEXT], key=f"{_KEY} log p is in nats, and Len in tokens.")
        return grid

    def minimumSizeHint(self) -> QSize:
        return QSize(200, 60)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._size()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        write_across(self, self._message)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        fork = self.fork_at(point) if event.button() == Qt.MouseButton.LeftButton else None
        super().mousePressEvent(event)
        if fork is not None and self.rows.trace is self._inspection.trace:
            self._inspection.choose_token(fork)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        if self.fork_at(event.position().toPoint()) is None:
            self.viewport().unsetCursor()
        else:
            self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    def _fit_font(self) -> None:
        """Larger text, if a few short results would leave most of a large panel empty."""
        base, rows, room = QApplication.font(), self.rows, self.size()
        metrics, scale = QFontMetrics(base), 1.0
        if rows.is_final and _LARGER * metrics.height() * 2 * (rows.rowCount() + 1) <= room.height():
            longest = text_width(base, [rows.cell(row, TEXT) for row in range(rows.rowCount())])
            figures = sum(metrics.horizontalAdvance(sample) for sample in _SAMPLES)
            scale = _LARGER if _LARGER * (longest * 1.1 + figures) + 80 <= room.width() else 1.0
        if (font := scaled(base, scale)) != self.font():
            self.setFont(font)
            self.horizontalHeader().setFont(font)

    def _size(self) -> None:
        self._fit_font()
        self._size_columns()
        self._layouts = {}
        self._choose_context()
        self._size_visible_rows()

    def _size_columns(self) -> None:
        metrics, room = self.fontMetrics(), self.maximumViewportSize().width()
        line = QFontMetrics(QApplication.font()).height()
        hidden = {column for column, ems in _SHOWN_FROM.items() if room < ems * line}
        if any(standing.state == "cut off" for standing in self.rows.standings):
            hidden.discard(STATE)
        widths = [round(metrics.horizontalAdvance(sample) * 0.92) + 11 for sample in _SAMPLES]
        others = sum(widths[column] for column in _ORDER if column != TEXT and column not in hidden)
        widths[TEXT] = max(room - 10 - others, metrics.height() * 4)
        self.horizontalHeader().setFixedHeight(metrics.height() + 7)
        for column, width in enumerate(widths):
            self.setColumnHidden(column, column in hidden)
            self.setColumnWidth(column, width)

    def _choose_context(self) -> None:
        """Keep as many shared words as can be kept without pushing a row out of view."""
        self.context, room = _CONTEXTS[0], self.viewport().height()
        count, used = 0, 0
        while count < self.rows.rowCount() and used < room:
            count, used = count + 1, used + self._height(count)
        if used > room and not self.rows.is_final and self.isColumnHidden(SCORE):
            return  # Or the rows of a growing search would be wrapped anew from step to step.
        for context in _CONTEXTS[1:]:
            narrower, self.context = self.context, context
            if sum(map(self._height, range(count))) > max(room, used):
                self.context = narrower
                return

    def _height(self, row: int) -> int:
        return round(self.text_layout(row).boundingRect().height()) + 2 * _INSET.y()

    def _size_visible_rows(self) -> None:
        row = max(self.rowAt(0), 0)
        while row < self.rows.rowCount() and self.rowViewportPosition(row) < self.viewport().height():
            self.setRowHeight(row, self._height(row))
            row += 1

    def _reveal(self, row: int) -> None:
        """Rows are measured only when seen, so first measure those that will be in view above this one."""
        if row < self.rows.rowCount():
            lines = self.viewport().height() // self.fontMetrics().height()
            for each in range(max(row - lines, 0), row + 1):
                self.setRowHeight(each, self._height(each))
            self.updateGeometries()
            self.scrollTo(self.rows.index(row, RANK))

    def _choose(self) -> None:
        chosen = self.selectionModel().selectedRows()
        if chosen and not self._filling and self.rows.trace is self._inspection.trace:
            self._inspection.choose(self.rows.standings[chosen[0].row()].node.id)
