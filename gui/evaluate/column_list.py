"""The files and columns of a test set, each with its role, its name and its first texts."""

from collections.abc import Sequence
from functools import partial
from itertools import chain, pairwise

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox, QHeaderView, QLineEdit, QTableWidget, QTableWidgetItem

from beamscope.engine.evaluation.columns import Column, Role
from beamscope.gui.widgets.naming import described
from beamscope.gui.widgets.text import tooltip

ROLES: dict[Role, str] = {
    "": "Choose…",
    "source": "Source",
    "reference": "Reference",
    "system": "System output",
    "both": "Reference and system",
    "ignore": "Leave out",
}
_HEADINGS = ("File or column", "Role", "System’s name", "Segments", "First segment", "Last segment")
_PREVIEW = 300  # Characters.


class _RoleBox(QComboBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling the list must not change the roles that pass under the pointer.


class ColumnList(QTableWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__(0, len(_HEADINGS))
        self.roles: list[QComboBox] = []
        self.names: list[QLineEdit] = []
        self.setAccessibleName("Files and columns")
        self.setHorizontalHeaderLabels(_HEADINGS)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        for column, letters in enumerate((24, 28, 20, 12)):
            self.setColumnWidth(column, self.fontMetrics().averageCharWidth() * letters)
        for column in (4, 5):
            header.setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)

    def display(self, columns: Sequence[Column]) -> None:
        """The columns are edited in place."""
        self.setRowCount(0)
        self.setRowCount(len(columns))
        self.roles, self.names = [], []
        one_file = len({column.path for column in columns}) == 1
        for row, column in enumerate(columns):
            title = column.heading if one_file and column.heading else column.title
            first, last = ((text or "")[:_PREVIEW] for text in (column.texts[0], column.texts[-1]))
            for place, text in ((0, title), (3, f"{len(column.texts):,}"), (4, first), (5, last)):
                item = QTableWidgetItem(" ".join(text.split()))
                item.setToolTip(text and (tooltip(text) if place else tooltip(text, str(column.path))))
                self.setItem(row, place, item)
            role = described(_RoleBox(), "Role")
            role.setAccessibleName(f"Role of {column.title}")
            role.addItems(list(ROLES.values()))
            role.setCurrentText(ROLES[column.role])
            name = described(QLineEdit(column.name), "The name in tables and reports")
            name.setAccessibleName(f"Name of {column.title}")
            self.roles.append(role)
            self.names.append(name)
            self.setCellWidget(row, 1, role)
            self.setCellWidget(row, 2, name)
            self._show_name(row, column)
            role.currentIndexChanged.connect(partial(self._set_role, row, column))
            name.textEdited.connect(partial(self._set_name, column))
        for before, after in pairwise([self, *chain(*zip(self.roles, self.names, strict=True))]):
            self.setTabOrder(before, after)

    def _show_name(self, row: int, column: Column) -> None:
        is_system = column.role in ("system", "both")
        self.names[row].setEnabled(is_system)
        self.names[row].setFrame(is_system)
        self.names[row].setText(column.name if is_system else "")
        self.names[row].setCursorPosition(0)

    def _set_role(self, row: int, column: Column, index: int) -> None:
        column.role = list(ROLES)[index]
        self._show_name(row, column)
        self.edited.emit()

    def _set_name(self, column: Column, name: str) -> None:
        column.name = name.strip()
        self.edited.emit()
