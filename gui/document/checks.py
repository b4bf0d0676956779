"""Checks before delivery, in one list that leads to each segment and follows the edits."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

import regex
from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, QTimer, Signal
from PySide6.QtWidgets import QPushButton, QTreeView

from beamscope.engine.document.checks.checker import Checked, Checker, Problem
from beamscope.engine.document.checks.dictionaries import add_dictionary
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.text.counting import counted
from beamscope.gui.document.drawer import Drawer
from beamscope.gui.document.editing import Editing
from beamscope.gui.document.table import Index
from beamscope.gui.tasks.files import between_operations, wait_for
from beamscope.gui.widgets.choosing import folder_to_open
from beamscope.gui.widgets.layouts import hbox, vbox
from beamscope.gui.widgets.naming import described
from beamscope.gui.widgets.text import ElidedLabel, plain_label, tooltip

_PAUSE_MS = 500
_HEADINGS = ("Segment", "Check", "What to look at")
_ROOT = QModelIndex()


class ChecksPanel(Drawer):
    export_wanted = Signal()

    def __init__(self, editing: Editing) -> None:
        super().__init__(editing)
        self._checker: Checker | None = None
        self._subject: tuple[object, ...] = ()  # All that the list on show depends on.
        self._is_filling = False
        self.problems = _Problems(self)
        self.list = described(
            QTreeView(rootIsDecorated=False, uniformRowHeights=True), "What the checks found"
        )
        self.list.setToolTip("")
        self.list.setModel(self.problems)
        self.list.selectionModel().currentRowChanged.connect(self._lead)
        self.list.clicked.connect(self._lead)
        self.list.activated.connect(lambda: editing.table.target.setFocus())
        for column, widest in enumerate(("Segment", "Consistency")):
            self.list.setColumnWidth(column, self.fontMetrics().horizontalAdvance(widest) + 32)
        self.summary, self.note = ElidedLabel("muted"), ElidedLabel("muted")
        self.accept, self.add = QPushButton("Add to own words"), QPushButton("Add a dictionary…")
        self.export = QPushButton()
        self.accept.clicked.connect(self._accept_word)
        self.add.clicked.connect(self._add_dictionary)
        self.export.clicked.connect(self.export_wanted)
        top = hbox(plain_label("Checks before delivery", "title"), (self.summary, 1), self.close_button)
        bottom = hbox((self.note, 1), self.add, self.accept, self.export)
        vbox(top, self.list, bottom, on=self, margins=(8, 4, 6, 6), spacing=4)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(lambda: between_operations(self.check_again))
        editing.changed.connect(self._follow_edits)

    def check(self, bench: Workbench, *, even_if_clean: bool = False) -> Checked:
        """And open the list, if there is anything in it."""

        def work() -> tuple[Checker, Checked]:
            return (checker := Checker(bench)), checker.check()

        self._checker, checked = wait_for(self.editing.table, "Checking…", work)
        if checked.problems or even_if_clean:
            self.pull_out()
            self._fill(checked)
            self.list.setCurrentIndex(self.problems.index(0, 0))
            self.list.setFocus()
        else:
            self.put_away()
        return checked

    def check_again(self) -> None:
        if self._checker and self.bench:
            self._fill(self._checker.check())

    def put_away(self) -> None:
        self._pause.stop()
        self._checker, self._subject = None, ()
        super().put_away()

    @property
    def _current(self) -> Problem | None:
        index = self.list.currentIndex()
        return self.problems.rows[index.row()] if index.isValid() else None

    def _subject_now(self) -> tuple[object, ...]:
        bench = self.bench
        return (list(bench.rows), bench.own_words, bench.glossary) if bench else ()

    def _follow_edits(self) -> None:
        if self._subject != self._subject_now() and not self._pause.isActive():
            self._pause.start()

    def _fill(self, checked: Checked) -> None:
        """The choice stays on its problem, and the table where it is. If that is mended, none is chosen."""
        problems, current, scrolled = checked.problems, self._current, self.list.verticalScrollBar().value()
        self._subject, self._is_filling = self._subject_now(), True
        self._pause.stop()
        self.problems.fill(problems)
        if current in problems:
            self.list.setCurrentIndex(self.problems.index(problems.index(current), 0))
        self.list.doItemsLayout()
        self.list.verticalScrollBar().setValue(scrolled)
        self._is_filling = False
        counts = Counter(problem.check for problem in problems)
        parts = (f"{check} {count:,}" for check, count in counts.most_common())
        segments = counted(len({problem.key for problem in problems}), "segment")
        self.summary.setText(" · ".join([f"{segments} to look at", *parts]) if problems else "Nothing found.")
        self.note.setText(checked.note)
        self.export.setText("Export anyway…" if problems else "Export…")
        self._enable()

    def _enable(self) -> None:
        self.accept.setEnabled(bool(self._current and self._current.word))

    def _lead(self) -> None:
        """To the chosen problem's segment, with its word selected."""
        self._enable()
        if self._is_filling or not (problem := self._current):
            return
        has_focus, cell = self.list.hasFocus(), self.editing.table.target
        self.editing.show(problem.key)
        if problem.word and (found := regex.search(rf"\b{regex.escape(problem.word)}\b", cell.tagged)):
            cell.select(found.span())
        if has_focus:
            self.list.setFocus()

    def _accept_word(self) -> None:
        problem, place = self._current, self.list.currentIndex().row()
        if problem and self.editing.run(lambda bench: bench.add_own_word(problem.word)):
            earlier = self.problems.rows[:place]
            self.check_again()
            place = len(set(earlier) & set(self.problems.rows))
            self.list.setCurrentIndex(self.problems.index(min(place, len(self.problems.rows) - 1), 0))
            self.list.setFocus()

    def _add_dictionary(self) -> None:
        def add(bench: Workbench) -> None:
            if folder := folder_to_open(self, "Choose a folder with a Hunspell dictionary (.dic and .aff)"):
                wait_for(self, "Adding the dictionary…", partial(add_dictionary, bench.pair[1], folder))
                self.check(bench, even_if_clean=True)

        self.editing.run(add)


class _Problems(QAbstractTableModel):
    def __init__(self, parent: ChecksPanel) -> None:
        super().__init__(parent)
        self.rows: Sequence[Problem] = []

    def fill(self, rows: Sequence[Problem]) -> None:
        self.beginResetModel()
        self.rows = rows
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(_HEADINGS)

    def headerData(self, section: int, _: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        return _HEADINGS[section] if role == Qt.ItemDataRole.DisplayRole else None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        problem = self.rows[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return (f"{problem.number:,}", problem.check, problem.message.replace("\n", " "))[index.column()]
        return tooltip(problem.message) if role == Qt.ItemDataRole.ToolTipRole else None
