"""The table of outputs, with their differences from the reference marked."""

import math
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent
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
from beamscope.engine.evaluation.measures import LOWER_IS_BETTER, TITLES
from beamscope.engine.evaluation.records import ABOUT_VERDICTS, VERDICTS
from beamscope.engine.evaluation.risks import shown_risk
from beamscope.engine.evaluation.selection import Query
from beamscope.engine.evaluation.sheet import Outputs, Sheet
from beamscope.engine.events import Array
from beamscope.gui.widgets.canvas import write_across
from beamscope.gui.widgets.text import Offsets, number, tooltip
from beamscope.gui.widgets.theme import appearance
from beamscope.gui.widgets.wrapping import with_carets, wrapped

Index = QModelIndex | QPersistentModelIndex
COLUMNS = {  # By the name that a Query sorts by: the title, a cell as wide as any, and the meaning.
    "segment": ("#", "00000", "The segment's number"),
    "system": ("System", "A system 0", "Whose output it is"),
    "source": ("Source", "", "The source segment"),
    "output": ("Output", "", "Underlined words differ from the first reference; ‸ marks words left out"),
    "score": ("", "BLEU 000", "The chosen metric, for this segment alone"),
    "difference": ("Δ", "−100.0", "Its difference from the baseline, which is chosen on the Metrics page"),
    "risk": (
        "Risk",
        "medium 0",
        "The estimated chance that a reader judges it poor, or a rank where that was not measured",
    ),
    "length": ("Len", "Len 00", "The source's length in words, or in characters for a script without spaces"),
    "verdict": ("Verdict", "Verdict 00", ABOUT_VERDICTS),
    "flags": ("Flags", "omission", "Warnings about the output"),
    "label": ("Label", "2 errors", "The errors that raters have marked"),
}
NAMES = list(COLUMNS)
_NUMERIC = ("segment", "score", "difference", "risk", "length")
_HIGHEST_FIRST = ("risk", "length", "flags", "label")
_LINES = 2
_COMPARED = 600  # Characters. No cell shows more.


class OutputsModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.sheet: Sheet | None = None
        self.query = Query()
        self.rows: Array = np.zeros((0, 2), int)

    def fill(self, sheet: Sheet | None, query: Query, rows: Array) -> None:
        self.beginResetModel()
        self.sheet, self.query, self.rows = sheet, query, rows
        self.endResetModel()

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return len(self.rows)

    def columnCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return len(NAMES)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        name, query = NAMES[section], self.query
        title, _, meaning = COLUMNS[name]
        if role == Qt.ItemDataRole.DisplayRole:
            title = title or TITLES[query.metric].replace("-", " ").split()[0]
            arrow = "▾" if query.descending else "▴"  # Qt's would cover the title.
            return f"{title} {arrow}" if name == query.order else title
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return _alignment(name)
        return tooltip(meaning) if role == Qt.ItemDataRole.ToolTipRole else None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        name = NAMES[index.column()]
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return _alignment(name)
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole) or self.sheet is None:
            return None
        system, segment = self.rows[index.row()].tolist()
        outputs = self.sheet.systems[system]
        text = self._cell(self.sheet, outputs, segment, name)
        if role == Qt.ItemDataRole.DisplayRole:
            return " ".join(text[:_COMPARED].split())
        lines = [flag.message for flag in outputs.flags.get(segment, ())] if name == "flags" else [text]
        return tooltip(*lines) if text and name not in _NUMERIC else None

    def _cell(self, sheet: Sheet, outputs: Outputs, segment: int, name: str) -> str:
        metric = self.query.metric
        score, digits = outputs.numbers[metric][segment], 2 if metric == "wmd" else 1
        if name == "difference":
            other = sheet.systems.get(self.query.baseline or 0, outputs)
            difference = math.nan if other is outputs else score - other.numbers[metric][segment]
            sign = "+" if difference > 0 else ""
            return "" if math.isnan(difference) else sign + number(difference, digits)
        if name == "label":
            labels = outputs.labels.get(segment, {}).values()
            errors = sum(len(label.errors) for label in labels)
            return f"{errors or 'no'} error{'' if errors == 1 else 's'}" if labels else ""
        return {
            "segment": str(segment + 1),
            "system": outputs.system.name,
            "source": sheet.sources[segment],
            "output": outputs.texts[segment] or "",
            "score": "" if math.isnan(score) else number(score, digits),
            "risk": shown_risk(sheet, outputs, segment),
            "length": str(sheet.lengths[segment]),
            "verdict": VERDICTS.get(outputs.verdicts[segment], "").lower(),
            "flags": ", ".join(dict.fromkeys(flag.kind for flag in outputs.flags.get(segment, ()))),
        }[name]


class _Differences(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        model, colours = index.model(), appearance().colours
        assert isinstance(model, OutputsModel)
        assert model.sheet is not None
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, colours.tint(colours.accent, 0.16))
        text, references = index.data(), model.sheet.references_of(int(model.rows[index.row(), 1]))
        text, marks = with_carets(text, differences(text, references[0][:_COMPARED]) if references else ())
        width = option.rect.width() - 10
        backwards = languages.is_right_to_left(model.sheet.target_language)
        layout = wrapped(text or "(empty)", option.font, width, marks, backwards=backwards)
        if layout.lineCount() > _LINES:
            last = Offsets(text).from_qt(layout.lineAt(_LINES - 1).textStart())
            rest = option.fontMetrics.elidedText(
                text[last:], Qt.TextElideMode.ElideRight, round(width * 0.95)
            )
            text = f"{text[:last]}\n{rest}"
            marks = [(start + (start >= last), min(end + (end > last), len(text))) for start, end in marks]
            layout = wrapped(text, option.font, width, [m for m in marks if m[0] < m[1]], backwards=backwards)
        painter.save()
        painter.setClipRect(option.rect)
        painter.setPen(QColor(colours.text))
        top = max(option.rect.center().y() + 1 - layout.boundingRect().height() / 2, option.rect.top() + 2)
        layout.draw(painter, QPointF(option.rect.left() + 4, top))
        painter.restore()


class OutputsTable(QTableView):
    sort_wanted = Signal(str, bool)  # A column's name, and whether descending.
    entered = Signal()
    moved = Signal()

    def __init__(self) -> None:
        super().__init__(showGrid=False, wordWrap=True)
        self.setAccessibleName("Outputs")
        self.message = ""
        self.outputs = OutputsModel()
        self.setModel(self.outputs)
        self.setItemDelegateForColumn(NAMES.index("output"), _Differences(self))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.sectionClicked.connect(lambda column: self.sort_by(NAMES[column]))
        for name in ("source", "output"):
            header.setSectionResizeMode(NAMES.index(name), QHeaderView.ResizeMode.Stretch)
        self.selectionModel().currentRowChanged.connect(self.moved)
        appearance().changed.connect(self._size)
        self._size()

    @property
    def current(self) -> tuple[int, int] | None:
        """A system's id and a segment."""
        row = self.currentIndex().row()
        return tuple(self.outputs.rows[row].tolist()) if 0 <= row < len(self.outputs.rows) else None

    def show_rows(self, sheet: Sheet | None, query: Query, rows: Array, *, from_top: bool) -> None:
        """Unless `from_top`, the current output stays so, and the view does not move."""
        model, current, scrolled = self.outputs, self.current, self.verticalScrollBar().value()
        top = model.rows[scrolled] if 0 < scrolled < len(model.rows) else None
        self.show_columns(sheet, query)
        if sheet is model.sheet and query == model.query and np.array_equal(rows, model.rows):
            self.viewport().update()
            return
        model.fill(sheet, query, rows)
        if len(rows):
            self.selectRow(0 if from_top else _place_of(current, rows))
            self.updateGeometries()
            self.verticalScrollBar().setValue(0 if from_top else _place_of(top, rows))
        self.moved.emit()

    def show_columns(self, sheet: Sheet | None, query: Query) -> None:
        """Only those that have something to show."""
        systems = list(sheet.systems.values()) if sheet else []
        has_references = bool(sheet and sheet.references)
        for name, is_shown in {
            "system": query.system is None and len(systems) > 1,
            "score": has_references,
            "difference": has_references and len(systems) > 1 and query.system != query.baseline,
            "risk": not all(np.isnan(each.numbers["risk"]).all() for each in systems),
            "verdict": any(each.verdicts.any() for each in systems),
            "flags": any(each.flags for each in systems),
            "label": any(each.labels for each in systems),
        }.items():
            self.setColumnHidden(NAMES.index(name), not is_shown)

    def sort_by(self, name: str) -> None:
        """The worst come first. Choosing the same column again reverses the order."""
        query = self.outputs.query
        is_score = name in ("score", "difference")
        highest_first = name in _HIGHEST_FIRST or (is_score and query.metric in LOWER_IS_BETTER)
        descending = not query.descending if name == query.order else highest_first
        self.sort_wanted.emit(name, descending)

    def move_by(self, rows: int) -> None:
        if 0 <= (row := self.currentIndex().row() + rows) < len(self.outputs.rows):
            self.selectRow(row)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.entered.emit()
        elif not event.text() or not event.text().isprintable():  # Qt would search every row for the letter.
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not len(self.outputs.rows):
            write_across(self, self.message)

    def _size(self) -> None:
        metrics = self.fontMetrics()
        self.verticalHeader().setDefaultSectionSize(_LINES * metrics.lineSpacing() + 6)
        for column, (_, sample, _) in enumerate(COLUMNS.values()):
            if sample:
                self.setColumnWidth(column, metrics.horizontalAdvance(sample) + 10)


def _alignment(column: str) -> Qt.AlignmentFlag:
    """The length is centred, to keep it clear of the text beside it."""
    flags = Qt.AlignmentFlag
    across = flags.AlignRight if column in _NUMERIC[1:] else flags.AlignLeft
    return (flags.AlignHCenter if column == "length" else across) | flags.AlignVCenter


def _place_of(row: object, rows: Array) -> int:
    """0 if it is not among them."""
    return 0 if row is None else int((rows == row).all(1).argmax())
