"""From a client's file to a project: its languages, and where the project is kept."""

import os
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QWidget,
)

from beamscope.engine import languages
from beamscope.engine.documents.store import SUFFIX
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import Document, Source
from beamscope.engine.formats.registry import declared_languages, open_document, read_file
from beamscope.engine.jobs.project import DocumentProject
from beamscope.engine.library.catalogue import catalogue_languages
from beamscope.gui.widgets.banner import Banner
from beamscope.gui.widgets.language_picker import LanguagePicker
from beamscope.gui.widgets.naming import described

ENCODINGS = (
    "UTF-8",
    "cp1252",
    "cp1250",
    "cp1251",
    "cp1253",
    "cp1254",
    "cp1255",
    "cp1256",
    "utf-16-le",
    "shift_jis",
    "gb18030",
    "big5",
    "euc-kr",
)


class StartDialog(QDialog):
    created = Signal(object, object)  # The project's path, and its Document if that has just been read.

    def __init__(self, path: Path, pair: tuple[str, str], parent: QWidget) -> None:
        """Raises if the file cannot be read. `pair` holds where the file names no language."""
        data = read_file(path)
        declared = declared_languages(path.name, data)
        super().__init__(parent)
        self.setWindowTitle(f"Translate {path.name}")
        self._path, self._data, self._suggested = path, data, ""
        self.pair = [own or other for own, other in zip(declared, pair, strict=True)]
        self.pickers = LanguagePicker("Source language"), LanguagePicker("Target language")
        for side, picker in enumerate(self.pickers):
            picker.offer(set(pair), catalogue_languages() | set(self.pair))
            picker.show_language(self.pair[side])
            picker.chosen.connect(lambda code, side=side: self._choose(side, code))
        self.encoding = described(
            QComboBox(editable=True), "Encoding", "For a text file that has no byte-order mark"
        )
        self.encoding.addItems(ENCODINGS)
        self.project, browse = QLineEdit(), QPushButton("Choose…", autoDefault=False)
        self.project.setMinimumWidth(self.fontMetrics().height() * 22)
        browse.clicked.connect(self._browse)
        place = QHBoxLayout()
        place.addWidget(self.project, 1)
        place.addWidget(browse)
        self.problem = Banner(problem=True)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.start = buttons.addButton("Start", QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self._create)
        buttons.rejected.connect(self.reject)
        rows = QFormLayout(self)
        for label, field in (
            ("&From", self.pickers[0]),
            ("&To", self.pickers[1]),
            ("&Encoding", self.encoding),
        ):
            rows.addRow(label, field)
        rows.setRowVisible(self.encoding, path.suffix.lower() not in (".docx", ".xlf", ".xliff"))
        rows.addRow("Keep the work in", place)
        self.project.setAccessibleName("Project file")
        rows.addRow(self.problem)
        rows.addRow(buttons)
        self.start.setFocus()
        self._choose(1, self.pair[1])

    def _choose(self, side: int, code: str) -> None:
        self.pair[side] = code
        self.pickers[side].show_language(code)
        if self.project.text() == self._suggested:
            self._suggested = str(self._path.with_name(f"{self._path.stem}.{self.pair[1]}{SUFFIX}"))
            self.project.setText(self._suggested)

    def _browse(self) -> None:
        option = QFileDialog.Option.DontConfirmOverwrite
        if name := QFileDialog.getSaveFileName(
            self, "Keep the work in", self.project.text(), f"Projects (*{SUFFIX})", options=option
        )[0]:
            self.project.setText(name)

    def _create(self, *, overwrite: bool = False) -> None:
        path = Path(self.project.text().removesuffix(SUFFIX) + SUFFIX).expanduser()
        if os.path.lexists(path) and not overwrite:
            remedies = {
                "Go on with it": partial(self._finish, path),
                "Start afresh": partial(self._create, overwrite=True),
            }
            self.problem.say(f"{path.name} holds earlier work. Starting afresh discards it.", remedies)
            return
        encoding = (
            None if self.encoding.currentText() == ENCODINGS[0] else self.encoding.currentText().strip()
        )
        try:
            source, target = map(languages.resolve, self.pair)
            if source == target:
                raise BeamscopeError("Choose two different languages.")
            document = open_document(Source(self._path.name, self._data, source, target, encoding))
            DocumentProject.create(path, document, self._path).close()
        except BeamscopeError as error:
            self.problem.say(str(error))
            self.problem.show()
            return
        self._finish(path, document)

    def _finish(self, path: Path, document: Document | None = None) -> None:
        self.accept()
        self.created.emit(path, document)
