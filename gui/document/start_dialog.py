"""From a client's file to a project: its languages, and where the project is kept."""

import os
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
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
from beamscope.gui.widgets.busy import wait_for
from beamscope.gui.widgets.choosing import file_to_save
from beamscope.gui.widgets.encoding_picker import EncodingPicker, beside_picker
from beamscope.gui.widgets.language_picker import LanguagePicker
from beamscope.gui.widgets.naming import styled


class StartDialog(QDialog):
    created = Signal(object, object)  # The project's path, and its Document if that has just been read.

    def __init__(self, path: Path, pair: tuple[str, str], parent: QWidget) -> None:
        """Raises if the file cannot be read. `pair` holds where the file names no language."""
        data = read_file(path)
        declared = wait_for(parent, f"Reading {path.name}…", lambda: declared_languages(path.name, data))
        super().__init__(parent)
        self.setWindowTitle(f"Translate {path.name}")
        self._path, self._data, self._suggested = path.absolute(), data, ""
        self.pair = [own or other for own, other in zip(declared, pair, strict=True)]
        self.pickers = LanguagePicker("Source language"), LanguagePicker("Target language")
        for side, picker in enumerate(self.pickers):
            picker.offer(set(pair), catalogue_languages() | set(self.pair))
            picker.show_language(self.pair[side])
            picker.chosen.connect(lambda code, side=side: self._choose(side, code))
        self.encoding = EncodingPicker()
        self.project, browse = QLineEdit(), QPushButton("&Browse…", autoDefault=False)
        self.project.setMinimumWidth(self.fontMetrics().height() * 22)
        browse.clicked.connect(self._browse)
        place = QHBoxLayout()
        place.addWidget(self.project, 1)
        place.addWidget(browse)
        self.problem = Banner(problem=True)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.start = styled(buttons.addButton("Start", QDialogButtonBox.ButtonRole.AcceptRole), "primary")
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
        rows.addRow("Save the work as", place)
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
        kinds, suggested = f"Projects (*{SUFFIX})", self._project_path()
        if path := file_to_save(self, "Save the work as", kinds, suggested, confirm=False):
            self.project.setText(str(path))

    def _project_path(self) -> Path:
        """A bare name is beside the document, and none at all is the suggested one."""
        typed = self.project.text().strip().removesuffix(SUFFIX) or self._suggested.removesuffix(SUFFIX)
        if Path(typed).is_dir() and typed.endswith(("/", os.sep)):
            return Path(typed) / Path(self._suggested).name
        return self._path.parent / os.path.expanduser(typed + SUFFIX)  # noqa: PTH111

    def _create(self, *, overwrite: bool = False) -> None:
        path, encoding = self._project_path(), self.encoding.encoding
        if os.path.lexists(path) and not overwrite:
            remedies = {
                "Go on with it": partial(self._finish, path),
                "Start afresh": partial(self._create, overwrite=True),
            }
            self.problem.say(f"{path.name} holds earlier work. Starting afresh discards it.", remedies)
            self.problem.show()
            return

        def create() -> Document:
            source, target = map(languages.resolve, self.pair)
            if source == target:
                raise BeamscopeError("Choose two different languages.")
            document = open_document(Source(self._path.name, self._data, source, target, encoding))
            DocumentProject.create(path, document, self._path).close()
            return document

        try:
            document = wait_for(self, f"Reading {self._path.name}…", create)
        except BeamscopeError as error:
            self.problem.say(beside_picker(error))
            self.problem.show()
            return
        self._finish(path, document)

    def _finish(self, path: Path, document: Document | None = None) -> None:
        self.accept()
        self.created.emit(path, document)
