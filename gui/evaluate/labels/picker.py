"""Choosing an error's category, severity and comment."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QListWidget, QListWidgetItem, QWidget

from beamscope.engine.evaluation.labelling import CATEGORIES, SEVERITIES, categories_for
from beamscope.engine.evaluation.records import Error
from beamscope.gui.evaluate.labels.keys import Keys
from beamscope.gui.widgets.naming import described

_KEYS = {name: keys for keys, name in CATEGORIES.items()}
_NAME = Qt.ItemDataRole.UserRole


class ErrorPicker(QWidget):
    chosen = Signal(object)  # An Error, or None if the rater thought better of it.

    def __init__(self) -> None:
        super().__init__()
        self._error = Error("", "")
        self.search = described(QLineEdit(placeholderText="Two keys, or a name"), "Category")
        self.severity = described(QComboBox(), "Severity")
        self.comment = described(QLineEdit(placeholderText="Comment (Tab)"), "Comment")
        self.list = described(QListWidget(), "Categories")
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setMinimumHeight(30)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(3)
        grid.addWidget(self.search, 0, 0, 1, 2)
        grid.addWidget(self.list, 1, 0, 1, 2)
        grid.addWidget(self.comment, 2, 0)
        grid.addWidget(self.severity, 2, 1)
        self.setTabOrder(self.search, self.comment)
        self.setTabOrder(self.comment, self.severity)
        self.search.textChanged.connect(self._offer)
        self.list.clicked.connect(self._accept)
        ending: dict[str, Callable[[], object]] = {
            "Return": self._accept,
            "Enter": self._accept,
            "Esc": partial(self.chosen.emit, None),
        }
        moving = {"Up": partial(self._move, -1), "Down": partial(self._move, 1)}
        Keys(self, [self.search, self.comment], ending | moving)
        Keys(self, [self.severity], ending)

    def ask(self, error: Error) -> None:
        """A category or severity from another scheme is kept on offer."""
        self._error = error
        self.severity.clear()
        self.severity.addItems(list(dict.fromkeys([*SEVERITIES, error.severity])))
        self.severity.setCurrentText(error.severity)
        self.comment.setText(error.comment)
        self.search.clear()
        self._offer()
        self.search.setFocus()

    def _offer(self) -> None:
        typed, own = self.search.text(), self._error.category
        names = categories_for(typed)
        if not typed and own not in names:
            names.insert(0, own)
        self.list.clear()
        for name in names:
            QListWidgetItem(f"{_KEYS.get(name, '').upper()}  ·  {name}", self.list).setData(_NAME, name)
        if names:
            self.list.setCurrentRow(0 if typed else names.index(own))
        else:
            QListWidgetItem("No category has this name.", self.list).setFlags(Qt.ItemFlag.NoItemFlags)

    def _move(self, rows: int) -> None:
        self.list.setCurrentRow((self.list.currentRow() + rows) % self.list.count())

    def _accept(self) -> None:
        if (item := self.list.currentItem()) and (name := item.data(_NAME)):
            severity, comment = self.severity.currentText(), self.comment.text()
            self.chosen.emit(replace(self._error, category=name, severity=severity, comment=comment))
