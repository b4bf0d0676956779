"""The two-column table of segments. The current row's texts are editors, and the others are painted."""

from collections.abc import Iterable, Sequence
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
NUMBER, SOURCE, TARGET, STATUS, MATCH = range(5)
_CACHED = 200  # Laid-out texts.
_SHOWN = 3000  # Characters of a painted text.


def status_of(bench: Workbench, row: Row) -> str:
    if bench.unit(row).is_locked:
        return "locked"
    if row.state == "new" and row.previous:
        return "changed"
    origins = {"memory": "close match" if row.is_close else "memory", "file": "to review"}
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
        return 5

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if orientation != Qt.Orientation.Horizontal or role != Qt.ItemDataRole.DisplayRole or not self.bench:
            return None
        return ("#", *map(languages.name, self.bench.pair), "State and risk", "Match")[section]

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if self.bench is None or role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            return None
        number = self.bench.index(self.keys[index.row()])
        row = self.bench.rows[number]
        if role == Qt.ItemDataRole.DisplayRole:
            texts = plain(row.source), plain(row.target or "")
            match = f"{row.match}%" if row.match and row.state != "confirmed" else ""
            return (str(number + 1), *texts, status_of(self.bench, row), match)[index.column()]
        lines = [flag.message for flag in row.flags]
        if index.column() < TARGET:
            lines = [self.bench.unit(row).place, row.comment]
        elif index.column() == MATCH:
            lines = [f"Its closest earlier source is {row.match}% the same."] if row.match else []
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
        if height := table.heading_height(index.row()):
            self._draw_heading(
                painter, QRectF(box.x(), box.y(), box.width(), height), bench.files[row.file].name
            )
            box.setTop(box.top() + height)
        is_current = index.row() == table.currentIndex().row()
        if row.key in table.selected or is_current:
            painter.fillRect(box, colours.tint(colours.accent, 0.22 if row.key in table.selected else 0.12))
        painter.setPen(colours.tint(colours.muted, 0.18))
        painter.drawLine(option.rect.bottomLeft(), option.rect.bottomRight())
        line = QRectF(
            box.left() + 6, box.top() + MARGIN, box.width() - 12, table.target.fontMetrics().height()
        )
        painter.setFont(scaled(table.font(), 0.9))
        if index.column() == NUMBER:
            write(painter, line, index.data(), colours.muted, RIGHT)
            if row.comment:
                side = line.height() * 0.8
                spot = QRectF(box.left() + 1, line.center().y() - side / 2, side, side)
                icon("comment", colours.accent).paint(painter, spot.toRect())
        elif index.column() == MATCH:
            write(painter, line, index.data(), colours.muted, RIGHT)
        elif index.column() == STATUS:
            is_calibrated = has_calibrated_risks(bench) and not any(word.pair for word in row.words)
            self._draw_status(painter, line, row, index.data(), is_calibrated)
        elif is_current and index.column() == TARGET and not bench.unit(row).is_locked:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(colours.accent))
            painter.setBrush(QColor(colours.surface))
            painter.drawRoundedRect(box.adjusted(0.5, 1.5, -0.5, -2.5), 4, 4)
        # The current row's editors draw its texts. The earlier translation shows through an empty one.
        shows_previous = (
            index.column() == TARGET and row.previous and not (row.target or table.target.is_edited)
        )
        if index.column() in (SOURCE, TARGET) and (shows_previous or not is_current):
            is_faint = bench.unit(row).is_locked or (index.column() == TARGET and row.target is None)
            context = QAbstractTextDocumentLayout.PaintContext()
            context.palette.setColor(
                QPalette.ColorRole.Text, QColor(colours.muted if is_faint else colours.text)
            )
            painter.translate(box.topLeft())
            table.laid_out(bench, row, index.column()).documentLayout().draw(painter, context)
        painter.restore()

    def _draw_heading(self, painter: QPainter, box: QRectF, name: str) -> None:
        """Each column paints its own part of a name that runs across them all."""
        table, colours = self._table, appearance().colours
        painter.save()
        painter.setClipRect(box)
        painter.fillRect(box, colours.tint(colours.muted, 0.1))
        painter.setFont(scaled(table.font(), 0.9, bold=True))
        across = QRectF(table.columnWidth(NUMBER) + MARGIN, box.y(), table.viewport().width(), box.height())
        write(painter, across, name, colours.muted, LEFT)
        painter.restore()

    def _draw_status(
        self, painter: QPainter, line: QRectF, row: Row, status: str, is_calibrated: bool
    ) -> None:
        colours, side = appearance().colours, line.height() * 0.8
        ink = {"confirmed": colours.finished, "edited": colours.accent, "changed": colours.text}.get(
            status, colours.muted
        )
        write(painter, line, f"✓ {status}" if status == "confirmed" else status, ink, LEFT)
        if row.risk is not None and row.state != "confirmed":
            write(painter, line, risk_label(row.risk, is_calibrated), colours.text, RIGHT)
        if row.flags:
            widest = painter.fontMetrics().horizontalAdvance("100%" if is_calibrated else " medium")
            spot = QRectF(line.right() - widest - side, line.center().y() - side / 2, side, side)
            icon("warning", colours.alert).paint(painter, spot.toRect())


class SegmentsTable(QTableView):
    moved = Signal()
    selection_changed = Signal()

    def __init__(self) -> None:
        super().__init__(showGrid=False)
        self.setAccessibleName("Segments")
        self.segments = SegmentsModel()
        self.message = ""  # In place of rows.
        self.names_files = False  # Whether a heading stands above the first row of each file.
        self.selected: frozenset[Key] = frozenset()  # For a command on many rows. Any plain move ends it.
        self._anchor: int | None = None  # The row where the selection began.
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
        self.selectionModel().currentRowChanged.connect(lambda: self.select(()))
        self.selectionModel().currentRowChanged.connect(self.moved)
        self.target.textChanged.connect(self.viewport().update)
        self.target.textChanged.connect(lambda: self.select(()) if self.target.is_edited else None)
        self.verticalScrollBar().valueChanged.connect(self.fit)
        self.target.document().documentLayout().documentSizeChanged.connect(self.fit)
        appearance().changed.connect(self.restyle)

    @property
    def current(self) -> Key | None:
        row = self.currentIndex().row()
        return self.segments.keys[row] if 0 <= row < len(self.segments.keys) else None

    def heading_height(self, row: int) -> int:
        keys = self.segments.keys
        is_first = self.names_files and (row == 0 or keys[row - 1][0] != keys[row][0])
        return round(self.fontMetrics().height() * 1.35) if is_first else 0

    def select(self, keys: Iterable[Key], anchor: int | None = None) -> None:
        selected, self._anchor = frozenset(keys), anchor
        if selected != self.selected:
            self.selected = selected
            self.viewport().update()
            self.selection_changed.emit()

    def select_to(self, row: int) -> None:
        """Go to a row, and select all from where the selection began."""
        anchor = self.currentIndex().row() if self._anchor is None else self._anchor
        if 0 <= row < len(self.segments.keys):
            self.go_to(row)
            self.select(self.segments.keys[min(anchor, row) : max(anchor, row) + 1], anchor)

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
            if column == TARGET and row.target is None and row.previous:
                whole = plain(row.previous.target)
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
        number += round(em * 0.5)  # For the mark of a comment.
        match = self.fontMetrics().horizontalAdvance("Match") + 16 if self._has_matches() else 0
        texts = max((width - number - status - match) // 2, em * 4)
        self.setColumnHidden(MATCH, not match)
        for column, size in enumerate((number, texts, texts, status, match)):
            self.setColumnWidth(column, size)
        self.verticalScrollBar().setSingleStep(em * 2)
        self._texts.clear()
        self.fit()

    def _has_matches(self) -> bool:
        bench = self.segments.bench
        return bench is not None and any(row.match for row in bench.rows)

    def fit(self) -> None:
        """Give the rows in view their heights, and the editors their places."""
        bench, keys, current = self.segments.bench, self.segments.keys, self.currentIndex().row()
        row = max(self.rowAt(0), 0)
        while bench and row < len(keys) and self.rowViewportPosition(row) < self.viewport().height():
            texts = [self.laid_out(bench, bench.row(keys[row]), column) for column in (SOURCE, TARGET)]
            if row == current:
                texts += [self.source.document(), self.target.document()]
            self.setRowHeight(
                row, round(max(text.size().height() for text in texts)) + 3 + self.heading_height(row)
            )
            row += 1
        for cell, column in ((self.source, SOURCE), (self.target, TARGET)):
            box = self.visualRect(self.segments.index(current, column)) if self.current else QRect()
            cell.setGeometry(
                box.adjusted(0, 1 + (self.heading_height(current) if self.current else 0), 0, -2)
            )
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        write_across(self, self.message)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.restyle()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        index, held = self.indexAt(point), event.modifiers()
        if index.isValid() and held & Qt.KeyboardModifier.ShiftModifier:
            self.select_to(index.row())
        elif index.isValid() and held & Qt.KeyboardModifier.ControlModifier:
            before = self.selected or frozenset(filter(None, [self.current]))
            self.select(before ^ {self.segments.keys[index.row()]})
        elif index.isValid():
            self.select(())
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
