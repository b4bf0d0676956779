"""Choosing the files of a test set, and saying what each holds."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QPushButton,
    QStackedWidget,
    QWidget,
)

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.evaluation.columns import Column, add_columns, assemble, create_project
from beamscope.engine.evaluation.reading import Options, read_files
from beamscope.engine.evaluation.sheet import Sheet
from beamscope.engine.registry.catalogue import catalogue_languages
from beamscope.engine.storage.plaintext import EncodingError
from beamscope.engine.text.counting import counted
from beamscope.gui.evaluate.column_list import ROLES, ColumnList
from beamscope.gui.evaluate.project_place import ProjectPlace
from beamscope.gui.tasks.files import CancelledError, wait_for
from beamscope.gui.widgets.banner import Banner
from beamscope.gui.widgets.choosing import files_to_open
from beamscope.gui.widgets.encoding_picker import EncodingPicker, beside_picker
from beamscope.gui.widgets.language_picker import LanguagePicker
from beamscope.gui.widgets.layouts import STRETCH, hbox, vbox
from beamscope.gui.widgets.naming import described, styled
from beamscope.gui.widgets.text import plain_label, tooltip

_INVITATION = (
    "Drop files here, or press Add files.\n\n"
    "Plain text with a segment on each line, one file each for the source, "
    "the references and the outputs;\nor CSV, TSV or JSON Lines with a column for each; or an MQM file."
)
_SEPARATORS = {
    "Automatic": None, "Comma": "comma", "Semicolon": "semicolon", "Tab; quotes enclose cells": "tab",
    "Tab; quotes are text": "bare-tab", "Vertical bar": "bar", "None; a segment a line": "lines",
}  # fmt: skip
_MOST_NOTES = 4


class OpenDialog(QDialog):
    """Makes a project at `place.path`, or adds to `sheet`. `kept` is a file that must not be replaced."""

    def __init__(
        self, parent: QWidget, pair: tuple[str, str], sheet: Sheet | None = None, kept: Path | None = None
    ) -> None:
        super().__init__(parent)
        self.setAcceptDrops(True)
        self.setWindowTitle("Add outputs or references" if sheet else "New test set")
        self.paths: list[Path] = []
        self.columns: list[Column] = []
        self._pair, self._sheet = list(pair), sheet
        self._notes: list[str] = []
        self._guesses: dict[tuple[Path, str], tuple[str, str]] = {}
        self._failure = ""  # Of reading.
        self._encodings: dict[Path, str] = {}
        self._asked: Path | None = (
            None  # The file that the encoding picker is for: the last that was not UTF-8.
        )
        self.list, self.problem = ColumnList(), Banner(problem=True)
        self.notes, self.status = plain_label(style="muted", wrap=True), plain_label(wrap=True)
        self.encoding, self.place = EncodingPicker(), ProjectPlace(kept)
        self.separator = described(QComboBox(), "Separator", "What stands between a table’s columns")
        self.separator.addItems(list(_SEPARATORS))
        self.headed = QCheckBox("First row is &headings")
        self.headed.setToolTip("Even if none of them is a known heading")
        self.pickers = LanguagePicker("Source language"), LanguagePicker("Target language")
        self.rest = QPushButton("The rest are &outputs", autoDefault=False)
        self.go = styled(QPushButton("Add" if sheet else "Create", default=True), "primary")
        self._pages = QStackedWidget()
        self._lay_out()
        for side, picker in enumerate(self.pickers):
            picker.offer(pair, catalogue_languages())
            picker.show_language(pair[side])
            picker.setMinimumContentsLength(14)
            picker.chosen.connect(lambda code, side=side: self._set_language(side, code))
        self.encoding.currentIndexChanged.connect(self._name_encoding)
        for changed in (self.separator.currentIndexChanged, self.headed.toggled):
            changed.connect(lambda: self._read())
        self.list.edited.connect(self._check)
        self.rest.clicked.connect(self._rest_are_outputs)
        self.resize(1080, 580)
        self._show_encoding()
        self._check()

    def add_files(self, paths: Sequence[Path]) -> None:
        self.paths = list(dict.fromkeys([*self.paths, *(path.absolute() for path in paths)]))
        self._read()

    def accept(self) -> None:
        try:
            if self._sheet:
                wait_for(self, "Adding to the test set…", partial(add_columns, self._sheet, self.columns))
            elif self.place.may_write():
                create = partial(create_project, self.place.path, self.columns, *self._pair)
                wait_for(self, f"Creating {self.place.path.name}…", create)
            else:
                return
        except BeamscopeError as error:
            self._complain(str(error))
        else:
            super().accept()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.add_files([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def _lay_out(self) -> None:
        self.choose, clear, browse = (
            QPushButton(text, autoDefault=False) for text in ("&Add files…", "C&lear", "&Browse…")
        )
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton(self.go, QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.choose.clicked.connect(self._choose_files)
        clear.clicked.connect(self._clear)
        browse.clicked.connect(self.place.browse)
        invitation = plain_label(_INVITATION, "card", wrap=True)
        invitation.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._pages.addWidget(invitation)
        self._pages.addWidget(self.list)
        project = _row("From", self.pickers[0], "to", self.pickers[1], "Save as", self.place, browse)
        self._encoding_row = _row("Encoding", self.encoding)
        options = self._encoding_row, "Separator", self.separator, self.headed
        first = _row(self.choose, clear, STRETCH, *options)
        last = hbox((self.status, 1), self.rest, buttons)
        vbox(first, self.problem, (self._pages, 1), self.notes, project, last, on=self)
        project.setVisible(self._sheet is None)

    def _choose_files(self) -> None:
        beside = self.paths[-1] if self.paths else self._sheet.project.path if self._sheet else None
        self.add_files(files_to_open(self, "Add files", folder=beside.parent if beside else None))

    def _clear(self) -> None:
        self.paths, self._encodings = [], {}
        self._read()

    def _set_language(self, side: int, code: str) -> None:
        self._pair[side] = code
        self._read()

    def _rest_are_outputs(self) -> None:
        for column, role in zip(self.columns, self.list.roles, strict=True):
            if not column.role:
                role.setCurrentText(ROLES["system"])

    def _read(self) -> None:
        """The roles and names that the user has changed outlast a second reading."""
        own = {
            (c.path, c.heading): c
            for c in self.columns
            if (c.role, c.name) != self._guesses[c.path, c.heading]
        }
        choices = self._encodings, _SEPARATORS[self.separator.currentText()]
        options = Options(*choices, self.headed.isChecked(), (self._pair[0], self._pair[1]))
        try:
            self.columns, self._notes = wait_for(
                self, "Reading the files…", partial(read_files, self.paths, options)
            )
            self._failure = ""
        except CancelledError:  # What is shown must be what the paths and the options give.
            self.paths, self.columns, self._notes, self._failure = [], [], [], ""
        except BeamscopeError as error:
            self.columns, self._notes, self._failure = [], [], beside_picker(error)
            if isinstance(error, EncodingError):
                self._asked = next((path for path in self.paths if str(path) == error.name), None)
        self._show_encoding()
        self._guesses = {(c.path, c.heading): (c.role, c.name) for c in self.columns}
        for column in self.columns:
            earlier = own.get((column.path, column.heading), column)
            column.role, column.name = earlier.role, earlier.name
        self.list.display(self.columns)
        self._check()

    def _name_encoding(self) -> None:
        if self._asked:
            self._encodings[self._asked] = self.encoding.encoding or "utf-8"
            self._read()

    def _show_encoding(self) -> None:
        if self._asked not in self.paths:
            self._asked = None
        named = self._encodings.get(self._asked) if self._asked else None
        with QSignalBlocker(self.encoding):
            self.encoding.setCurrentIndex(max(self.encoding.findData(named), 0))
        self._encoding_row.setVisible(self._asked is not None)
        self.encoding.setToolTip(tooltip(f"Of {self._asked.name}") if self._asked else "")

    def _check(self) -> None:
        self._pages.setCurrentIndex(bool(self.columns))
        self._complain(self._failure)
        unused = [c for c in self.columns if c.labels and c.role not in ("system", "both")]
        notes = [f"{c.title} is not a system, so its labels are left out." for c in unused] + self._notes
        hidden = len(notes) - _MOST_NOTES
        more = f" And {hidden} more: point here to read them." if hidden > 0 else ""
        self.notes.setText("\n".join(notes[:_MOST_NOTES]) + more)
        self.notes.setToolTip(tooltip(*notes) if more else "")
        self.notes.setVisible(bool(notes))
        self.rest.setVisible(any(not column.role for column in self.columns))
        self.go.setEnabled(False)
        if self.columns:
            self.place.propose(next((c.path for c in self.columns if c.role == "source"), self.paths[0]))
        try:
            corpus = assemble(self.columns, self._sheet)
        except BeamscopeError as error:
            self.status.setText(str(error) if self.columns else "")
            return
        counts = {
            "segment": len(corpus.sources),
            "reference": len(corpus.references),
            "system": len(corpus.outputs),
        }
        if labels := sum(len(c.labels) for c in self.columns if c.role in ("system", "both")):
            counts["label"] = labels
        self.status.setText(", ".join(counted(n, noun) for noun, n in counts.items()))
        self.go.setEnabled(True)

    def _complain(self, message: str) -> None:
        self.problem.say(message)
        self.problem.setVisible(bool(message))


def _row(*parts: QWidget | str | None) -> QWidget:
    """A text is a label, and None a gap that stretches."""
    holder = QWidget()
    hbox(*(plain_label(part) if isinstance(part, str) else part for part in parts), on=holder, margins=0)
    return holder
