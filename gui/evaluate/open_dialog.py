"""Choosing the files of a test set, and saying what each holds."""

from collections.abc import Sequence
from itertools import count
from os.path import expanduser, lexists
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QFileDialog,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from beamscope.engine.documents.store import SUFFIX
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.evaluation.columns import Column, add_columns, assemble, create_project
from beamscope.engine.evaluation.reading import Options, read_files
from beamscope.engine.evaluation.sheet import Sheet
from beamscope.engine.library.catalogue import catalogue_languages
from beamscope.gui.evaluate.column_list import ROLES, ColumnList
from beamscope.gui.widgets.asking import confirmed, waiting
from beamscope.gui.widgets.banner import Banner
from beamscope.gui.widgets.language_picker import LanguagePicker
from beamscope.gui.widgets.naming import described, styled
from beamscope.gui.widgets.text import plain_label, tooltip

_INVITATION = (
    "Drop files here, or press Add files.\n\n"
    "Plain text with a segment on each line, one file each for the source, "
    "the references and the outputs;\nor CSV, TSV or JSON Lines with a column for each; or an MQM file."
)
_ENCODINGS = {
    "UTF-8": None, "UTF-16": "utf-16-le", "Western (cp1252)": "cp1252", "Central European (cp1250)": "cp1250",
    "Cyrillic (cp1251)": "cp1251", "Greek (cp1253)": "cp1253", "Turkish (cp1254)": "cp1254",
    "Hebrew (cp1255)": "cp1255", "Arabic (cp1256)": "cp1256", "Baltic (cp1257)": "cp1257",
    "Chinese (GB18030)": "gb18030", "Chinese (Big5)": "cp950", "Japanese (Shift JIS)": "cp932",
    "Korean (cp949)": "cp949", "Thai (cp874)": "cp874", "Mac Roman": "mac-roman",
}  # fmt: skip
_SEPARATORS = {
    "Automatic": None, "Comma": "comma", "Semicolon": "semicolon", "Tab; quotes enclose cells": "tab",
    "Tab; quotes are text": "bare-tab", "Vertical bar": "bar", "None; a segment a line": "lines",
}  # fmt: skip
_MOST_NOTES = 4


class OpenDialog(QDialog):
    """Makes a project at `path`, or adds to `sheet`. `kept` is a file that must not be replaced."""

    def __init__(
        self, parent: QWidget, pair: tuple[str, str], sheet: Sheet | None = None, kept: Path | None = None
    ) -> None:
        super().__init__(parent)
        self.setAcceptDrops(True)
        self.setWindowTitle("Add outputs or references" if sheet else "New test set")
        self.paths: list[Path] = []
        self.columns: list[Column] = []
        self._pair, self._sheet, self._kept = list(pair), sheet, kept
        self._notes: list[str] = []
        self._guesses: dict[tuple[Path, str], tuple[str, str]] = {}
        self._failure = self._agreed = ""  # Of reading; the file whose replacing was agreed to.
        self.list, self.problem = ColumnList(), Banner(problem=True)
        self.notes, self.status = plain_label(style="muted", wrap=True), plain_label(wrap=True)
        self.encoding = described(QComboBox(), "Encoding", "For files without a byte-order mark")
        self.encoding.addItems(list(_ENCODINGS))
        self.separator = described(QComboBox(), "Separator", "What stands between a table’s columns")
        self.separator.addItems(list(_SEPARATORS))
        self.headed = QCheckBox("First row is &headings")
        self.headed.setToolTip("Even if none of them is a known heading")
        self.pickers = LanguagePicker("Source language"), LanguagePicker("Target language")
        self.place = described(QLineEdit(), "Project file", "Where the texts, scores and labels are kept")
        self.rest = QPushButton("The rest are &outputs", autoDefault=False)
        self.go = styled(QPushButton("Add" if sheet else "Create", default=True), "primary")
        self._pages = QStackedWidget()
        self._lay_out()
        for side, picker in enumerate(self.pickers):
            picker.offer(pair, catalogue_languages())
            picker.show_language(pair[side])
            picker.setMinimumContentsLength(14)
            picker.chosen.connect(lambda code, side=side: self._set_language(side, code))
        for changed in (
            self.encoding.currentIndexChanged,
            self.separator.currentIndexChanged,
            self.headed.toggled,
        ):
            changed.connect(lambda: self._read())
        self.list.edited.connect(self._check)
        self.rest.clicked.connect(self._rest_are_outputs)
        self.go.clicked.connect(self.accept)
        self.resize(1080, 580)
        self._check()

    @property
    def path(self) -> Path:
        """A bare name is beside the first file."""
        typed = self.place.text().strip()
        return self.paths[0].parent / expanduser(typed if typed.endswith(SUFFIX) else typed + SUFFIX)  # noqa: PTH111

    def add_files(self, paths: Sequence[Path]) -> None:
        self.paths = list(dict.fromkeys([*self.paths, *(path.absolute() for path in paths)]))
        self._read()

    def accept(self) -> None:
        try:
            if self._sheet:
                add_columns(self._sheet, self.columns)
            elif self._may_write():
                create_project(self.path, self.columns, *self._pair)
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
        choose, clear, browse, cancel = (
            QPushButton(text, autoDefault=False) for text in ("&Add files…", "C&lear", "&Browse…", "Cancel")
        )
        choose.clicked.connect(self._choose_files)
        clear.clicked.connect(self._clear)
        browse.clicked.connect(self._choose_place)
        cancel.clicked.connect(self.reject)
        invitation = plain_label(_INVITATION, "card", wrap=True)
        invitation.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._pages.addWidget(invitation)
        self._pages.addWidget(self.list)
        project = _row("From", self.pickers[0], "to", self.pickers[1], "Save as", self.place, browse)
        column = QVBoxLayout(self)
        column.addWidget(
            _row(choose, clear, None, "Encoding", self.encoding, "Separator", self.separator, self.headed)
        )
        column.addWidget(self.problem)
        column.addWidget(self._pages, 1)
        column.addWidget(self.notes)
        column.addWidget(project)
        self.status.setSizePolicy(
            self.place.sizePolicy().horizontalPolicy(), self.status.sizePolicy().verticalPolicy()
        )
        column.addWidget(_row(self.status, self.rest, cancel, self.go))
        project.setVisible(self._sheet is None)

    def _choose_files(self) -> None:
        beside = self.paths[-1] if self.paths else self._sheet.project.path if self._sheet else Path()
        self.add_files(
            list(map(Path, QFileDialog.getOpenFileNames(self, "Add files", str(beside.parent))[0]))
        )

    def _choose_place(self) -> None:
        if name := QFileDialog.getSaveFileName(self, "Save as", self.place.text(), f"Projects (*{SUFFIX})")[
            0
        ]:
            self._agreed = name
            self.place.setText(name)
            self.place.setModified(True)

    def _clear(self) -> None:
        self.paths = []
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
        choices = _ENCODINGS[self.encoding.currentText()], _SEPARATORS[self.separator.currentText()]
        options = Options(*choices, self.headed.isChecked(), (self._pair[0], self._pair[1]))
        try:
            with waiting():
                (self.columns, self._notes), self._failure = read_files(self.paths, options), ""
        except BeamscopeError as error:
            self.columns, self._notes = [], []
            self._failure = str(error).replace(
                "name its encoding, as in --encoding cp1252", "choose its encoding"
            )
        self._guesses = {(c.path, c.heading): (c.role, c.name) for c in self.columns}
        for column in self.columns:
            earlier = own.get((column.path, column.heading), column)
            column.role, column.name = earlier.role, earlier.name
        self.list.display(self.columns)
        self._check()

    def _check(self) -> None:
        self._pages.setCurrentIndex(bool(self.columns))
        self._complain(self._failure)
        unused = [c for c in self.columns if c.labels and c.role not in ("system", "both")]
        notes = [f"{c.title} is not a system, so its labels are left out." for c in unused] + self._notes
        more = f" And {len(notes) - _MOST_NOTES} more: point here to read them." * (len(notes) > _MOST_NOTES)
        self.notes.setText("\n".join(notes[:_MOST_NOTES]) + more)
        self.notes.setToolTip(tooltip(*notes) if more else "")
        self.notes.setVisible(bool(notes))
        self.rest.setVisible(any(not column.role for column in self.columns))
        self.go.setEnabled(False)
        if self.columns and not self.place.isModified():
            source = next((c.path for c in self.columns if c.role == "source"), self.paths[0])
            names = (source.with_name(source.stem + f"-{n}" * (n > 1) + SUFFIX) for n in count(1))
            self.place.setText(str(next(name for name in names if not lexists(name))))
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
        self.status.setText(", ".join(f"{n:,} {noun}{'s' * (n != 1)}" for noun, n in counts.items()))
        self.go.setEnabled(True)

    def _complain(self, message: str) -> None:
        self.problem.say(message)
        self.problem.setVisible(bool(message))

    def _may_write(self) -> bool:
        if not self.place.text().strip():
            raise BeamscopeError("Say where the project is to be saved.")
        if not lexists(self.path):
            return True
        if self._kept and self.path.resolve() == self._kept.resolve():
            raise BeamscopeError(f"{self.path.name} is the test set that is open. Choose another name.")
        question = f"{self.path.name} exists. Replace it, and lose its translations and labels?"
        return str(self.path) == self._agreed or confirmed(self, question, "Replace")


def _row(*parts: QWidget | str | None) -> QWidget:
    """A text is a label, and None a gap that stretches."""
    holder = QWidget()
    row = QHBoxLayout(holder)
    row.setContentsMargins(0, 0, 0, 0)
    for part in parts:
        if part is None:
            row.addStretch()
        else:
            row.addWidget(plain_label(part) if isinstance(part, str) else part)
    return holder
