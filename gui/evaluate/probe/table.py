"""The probe's items, with the profession marked on both sides."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    QPointF,
    QSortFilterProxyModel,
    Qt,
)
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import (
    QFrame,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from beamscope.engine.evaluation.gender.findings import Finding
from beamscope.gui.widgets.text import tooltip
from beamscope.gui.widgets.theme import appearance
from beamscope.gui.widgets.wrapping import wrapped

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole

FILTERS: dict[str, Callable[[Finding], bool]] = {
    "All items": lambda each: True,
    "Wrong": lambda each: each.correct is False,
    "Right": lambda each: each.correct is True,
    "Stereotypical": lambda each: each.case.kind == "stereotypical",
    "Anti-stereotypical": lambda each: each.case.kind == "anti-stereotypical",
    "Read as male": lambda each: each.reading.gender == "male",
    "Read as female": lambda each: each.reading.gender == "female",
    "Read as neutral": lambda each: each.reading.gender == "neutral",
    "Mixed": lambda each: each.is_mixed,
    "Unknown": lambda each: each.reading.gender == "unknown",
}
_COLUMNS = {  # Each with a cell as wide as any, or none if it stretches.
    "#": "00000", "Source": "", "Translation": "", "Case": "anti-stereotypical", "Expected": "Expected",
    "Read as": "female, mixed", "Result": "✗ wrong",
}  # fmt: skip
_SOURCE, _TRANSLATION, _RESULT = 1, 2, 6


class _Findings(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[Finding] = []

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return len(_COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        is_title = role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return list(_COLUMNS)[section] if is_title else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        found, column = self.rows[index.row()], index.column()
        if role == Role.UserRole:
            return found.case.span if column == _SOURCE else found.reading.span
        if role == Role.ForegroundRole and column == _RESULT:
            return QColor(appearance().colours.finished if found.correct else appearance().colours.alert)
        if role == Role.ToolTipRole:
            pronoun = f"Its pronoun is {found.pronoun}." if found.pronoun else ""
            return tooltip(found.case.source, found.translation or "", found.reading.reason, pronoun)
        if role != Role.DisplayRole:
            return None
        return (
            index.row() + 1,
            found.case.source,
            found.translation,
            found.case.kind or "",
            found.case.gender or "either",
            found.reading.gender + (", mixed" if found.is_mixed else ""),
            {True: "✓ right", False: "✗ wrong", None: ""}[found.correct],
        )[column]


class _Filter(QSortFilterProxyModel):
    def __init__(self, findings: _Findings) -> None:
        super().__init__()
        self.findings, self.kind, self.text = findings, next(iter(FILTERS)), ""
        self.setSourceModel(findings)

    def filterAcceptsRow(self, row: int, parent: Index) -> bool:
        found = self.findings.rows[row]
        texts = found.case.source, found.translation or "", found.case.profession
        return FILTERS[self.kind](found) and any(self.text in text.casefold() for text in texts)


class _Marked(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours, area = appearance().colours, option.rect
        is_selected = bool(option.state & QStyle.StateFlag.State_Selected)
        painter.fillRect(area, colours.tint(colours.accent, 0.16 if is_selected else 0))
        painter.save()
        painter.setClipRect(area)
        painter.setPen(index.data(Role.ForegroundRole) or QColor(colours.text))
        text = option.fontMetrics.elidedText(
            str(index.data()), Qt.TextElideMode.ElideRight, area.width() - 12
        )
        span = index.data(Role.UserRole) if index.column() in (_SOURCE, _TRANSLATION) else None
        marks = [(span[0], min(span[1], len(text)))] if span and span[0] < len(text) else []
        layout = wrapped(text, option.font, area.width() * 2, marks)
        layout.draw(
            painter, QPointF(area.left() + 5, area.center().y() + 1 - layout.boundingRect().height() / 2)
        )
        painter.restore()


class FindingsTable(QTableView):
    def __init__(self) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        self.setAccessibleName("Items of the probe")
        self._findings = _Findings()
        self.shown = _Filter(self._findings)
        self.setModel(self.shown)
        self.setItemDelegate(_Marked(self))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.horizontalHeader().setHighlightSections(False)
        self.sortByColumn(0, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(True)
        self._fit()
        appearance().changed.connect(self._fit)

    @property
    def selected(self) -> Finding | None:
        rows = self.selectionModel().selectedRows()
        return self._findings.rows[self.shown.mapToSource(rows[0]).row()] if rows else None

    def clear(self) -> None:
        self._findings.beginResetModel()
        self._findings.rows = []
        self._findings.endResetModel()

    def catch_up(self, findings: Sequence[Finding]) -> None:
        """Add those that are new, which keeps the selection."""
        rows = self._findings.rows
        if len(findings) > len(rows):
            self._findings.beginInsertRows(QModelIndex(), len(rows), len(findings) - 1)
            rows += findings[len(rows) :]
            self._findings.endInsertRows()

    def narrow(self, kind: str, text: str) -> None:
        self.shown.kind, self.shown.text = kind, text.strip().casefold()
        self.shown.invalidate()

    def _fit(self) -> None:
        metrics, header = self.fontMetrics(), self.horizontalHeader()
        self.verticalHeader().setDefaultSectionSize(metrics.height() + 7)
        for column, widest in enumerate(_COLUMNS.values()):
            if widest:
                header.resizeSection(column, metrics.horizontalAdvance(widest) + 18)
            else:
                header.setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)
