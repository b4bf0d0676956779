"""The two-column table of segments. The current row's texts are editors, and the others are painted."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QRect, QRectF, Qt, Signal
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QContextMenuEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPalette,
    QResizeEvent,
    QTextCursor,
    QTextDocument,
)
from PySide6.QtWidgets import QFrame, QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from beamscope.engine import languages
from beamscope.engine.document.measured import has_calibrated_risks
from beamscope.engine.document.rows import Key, Row
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.quality.risk_scale import risk_label
from beamscope.engine.text.tagged import TAG, plain
from beamscope.gui.document import chips, marks
from beamscope.gui.document.cell import MARGIN, SegmentEditor
from beamscope.gui.widgets.canvas import LEFT, RIGHT, write, write_across
from beamscope.gui.widgets.text import Offsets, scaled, tooltip
from beamscope.gui.widgets.theme import appearance, icon

Index = QModelIndex | QPersistentModelIndex
NUMBER, SOURCE, TARGET, STATUS = range(4)
_CACHED = 200  # Laid-out texts.
_SHOWN = 3000  # Characters of a painted text.


def status_of(bench: Workbench, row: Row) -> str:
    if bench.unit(row).is_locked:
        return "locked"
    origins = {"memory": "memory", "file": "to review"}
    return origins.get(row.origin, "machine") if row.state == "machine" else row.state


class SegmentsModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.bench: Workbench | None = None
        self.keys: Sequence[Key] = ()

    def fill(self, bench: Workbench | None, keys: Sequence[Key]) -> None:
        self.beginResetModel()
        self.bench, self.keys = bench, keys
        self.endResetModel()

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return len(self.keys)

    def columnCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return 4

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if orientation != Qt.Orientation.Horizontal or role != Qt.ItemDataRole.DisplayRole or not self.bench:
            return None
        return ("#", *map(languages.name, self.bench.pair), "State and risk")[section]

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if self.bench is None or role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            return None
        number = self.bench.index(self.keys[index.row()])
        row = self.bench.rows[number]
        if role == Qt.ItemDataRole.DisplayRole:
            return (str(number + 1), plain(row.source), plain(row.target or ""), status_of(self.bench, row))[
                index.column()
            ]
        lines = (
            [self.bench.unit(row).place] if index.column() < TARGET else [flag.message for flag in row.flags]
        )
        return tooltip(*lines) if any(lines) else None


class _SegmentDelegate(QStyledItemDelegate):
    def __init__(self, table: "SegmentsTable") -> None:
        super().__init__(table)
        self._table = table

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        table, colours, box = self._table, appearance().colours, QRectF(option.rect)
        if (bench := table.segments.bench) is None:
            return
        row = bench.row(table.segments.keys[index.row()])
        painter.save()
        if is_current := index.row() == table.currentIndex().row():
            painter.fillRect(box, colours.tint(colours.accent, 0.12))
        painter.setPen(colours.tint(colours.muted, 0.18))
        painter.drawLine(option.rect.bottomLeft(), option.rect.bottomRight())
        line = QRectF(
            box.left() + 6, box.top() + MARGIN, box.width() - 12, table.target.fontMetrics().height()
        )
        painter.setFont(scaled(table.font(), 0.9))
        if index.column() == NUMBER:
            write(painter, line, index.data(), colours.muted, RIGHT)
        elif index.column() == STATUS:
            self._draw_status(painter, line, row, index.data(), has_calibrated_risks(bench))
        elif is_current:  # Its editors draw the texts.
            if index.column() == TARGET and not bench.unit(row).is_locked:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QColor(colours.accent))
                painter.setBrush(QColor(colours.surface))
                painter.drawRoundedRect(box.adjusted(0.5, 1.5, -0.5, -2.5), 4, 4)
        else:
            context = QAbstractTextDocumentLayout.PaintContext()
            context.palette.setColor(
                QPalette.ColorRole.Text, QColor(colours.muted if bench.unit(row).is_locked else colours.text)
            )
            painter.translate(box.topLeft())
            table.laid_out(bench, row, index.column()).documentLayout().draw(painter, context)
        painter.restore()

    def _draw_status(
        self, painter: QPainter, line: QRectF, row: Row, status: str, is_calibrated: bool
    ) -> None:
        colours, side = appearance().colours, line.height() * 0.8
        ink = {"confirmed": colours.finished, "edited": colours.accent}.get(status, colours.muted)
        write(painter, line, f"✓ {status}" if status == "confirmed" else status, ink, LEFT)
        if row.risk is not None and row.state != "confirmed":
            write(painter, line, risk_label(row.risk, is_calibrated), colours.text, RIGHT)
        if row.flags:
            widest = painter.fontMetrics().horizontalAdvance("100%" if is_calibrated else " medium")
            spot = QRectF(line.right() - widest - side, line.center().y() - side / 2, side, side)
            icon("warning", colours.alert).paint(painter, spot.toRect())


class SegmentsTable(QTableView):
    moved = Signal()

    def __init__(self) -> None:
        super().__init__(showGrid=False)
        self.setAccessibleName("Segments")
        self.segments = SegmentsModel()
        self.message = ""  # In place of rows.
        self.sought: marks.Sought = None
        self.source, self.target = (
            SegmentEditor("Source segment", self.viewport()),
            SegmentEditor("Translation", self.viewport()),
        )
        self._texts: dict[tuple[Row, int], QTextDocument] = {}
        self.setModel(self.segments)
        self.setItemDelegate(_SegmentDelegate(self))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setTabKeyNavigation(False)
        self.setFocusProxy(self.target)
        self.verticalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.horizontalHeader().setSectionsClickable(False)
        self.horizontalHeader().setMinimumSectionSize(1)
        self.selectionModel().currentRowChanged.connect(self.moved)
        self.verticalScrollBar().valueChanged.connect(self.fit)
        self.target.document().documentLayout().documentSizeChanged.connect(self.fit)
        appearance().changed.connect(self.restyle)

    @property
    def current(self) -> Key | None:
        row = self.currentIndex().row()
        return self.segments.keys[row] if 0 <= row < len(self.segments.keys) else None

    def go_to(self, row: int) -> None:
        if 0 <= row < len(self.segments.keys):
            self.setCurrentIndex(self.segments.index(row, TARGET))
            for _ in range(2):  # The rows that come into view then take their true heights.
                self.scrollTo(self.segments.index(min(row + 1, len(self.segments.keys) - 1), TARGET))
                self.scrollTo(self.currentIndex())
                self.fit()

    def laid_out(self, bench: Workbench, row: Row, column: int) -> QTextDocument:
        if (row, column) not in self._texts:
            if len(self._texts) > _CACHED:
                del self._texts[next(iter(self._texts))]
            cell, whole = (self.source, row.source) if column == SOURCE else (self.target, row.target or "")
            text, document = f"{whole[:_SHOWN]}…" if len(whole) > _SHOWN else whole, QTextDocument()
            document.setDefaultFont(cell.font())
            document.setDocumentMargin(MARGIN)
            chips.insert(cursor := QTextCursor(document), text, bench.unit(row).codes)
            offsets = Offsets(TAG.sub(chips.PICTURE, text))
            for mark in (
                marks.source_marks(bench, row, self.sought)
                if column == SOURCE
                else marks.target_marks(row, self.sought)
            ):
                if mark.span[1] <= len(text):
                    cursor.setPosition(offsets.to_qt(mark.span[0]))
                    cursor.setPosition(offsets.to_qt(mark.span[1]), QTextCursor.MoveMode.KeepAnchor)
                    cursor.mergeCharFormat(mark.style())
            document.setTextWidth(self.columnWidth(column))
            self._texts[row, column] = document
        return self._texts[row, column]

    def restyle(self) -> None:
        """After anything but a row itself has changed how rows look."""
        em, width = self.fontMetrics().height(), self.viewport().width()
        number, status = (
            self.fontMetrics().horizontalAdvance(f"{len(self.segments.keys)}00") + 6,
            round(em * 8.6),
        )
        for column, size in enumerate((number, *[max((width - number - status) // 2, em * 4)] * 2, status)):
            self.setColumnWidth(column, size)
        self.verticalScrollBar().setSingleStep(em * 2)
        self._texts.clear()
        self.fit()

    def fit(self) -> None:
        """Give the rows in view their heights, and the editors their places."""
        bench, keys, current = self.segments.bench, self.segments.keys, self.currentIndex().row()
        row = max(self.rowAt(0), 0)
        while bench and row < len(keys) and self.rowViewportPosition(row) < self.viewport().height():
            texts = [self.laid_out(bench, bench.row(keys[row]), column) for column in (SOURCE, TARGET)]
            if row == current:
                texts += [self.source.document(), self.target.document()]
            self.setRowHeight(row, round(max(text.size().height() for text in texts)) + 3)
            row += 1
        for cell, column in ((self.source, SOURCE), (self.target, TARGET)):
            box = self.visualRect(self.segments.index(current, column)) if self.current else QRect()
            cell.setGeometry(box.adjusted(0, 1, 0, -2))
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        write_across(self, self.message)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.restyle()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        if (index := self.indexAt(point)).isValid():
            self.setCurrentIndex(index)
            cell = self.source if index.column() == SOURCE else self.target
            cell.setFocus()
            cell.setTextCursor(cell.cursorForPosition(cell.viewport().mapFrom(self.viewport(), point)))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """The press has chosen the row, but its editors were not there to be clicked."""
        if self.indexAt(event.pos()).isValid():
            cell = self.source if self.columnAt(event.pos().x()) == SOURCE else self.target
            cell.show_menu(event.globalPos())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Dragging chooses no other row."""
