"""From a client's file to a project: its languages, and where the project is kept."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLayout,
    QLineEdit,
    QPushButton,
    QWidget,
)

from beamscope.engine import languages
from beamscope.engine.document.project import ClientFile
from beamscope.engine.document.revision import Earlier, earlier_work, revise_project, start_project
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import Source
from beamscope.engine.formats.registry import FORMATS, PROJECT, declared_languages, format_of, open_document
from beamscope.engine.registry.catalogue import catalogue_languages
from beamscope.engine.storage.plaintext import read_file
from beamscope.engine.storage.store import SUFFIX
from beamscope.gui.tasks.files import CancelledError, wait_for
from beamscope.gui.widgets.banner import Banner
from beamscope.gui.widgets.choosing import file_to_save
from beamscope.gui.widgets.encoding_picker import EncodingPicker, beside_picker
from beamscope.gui.widgets.language_picker import LanguagePicker
from beamscope.gui.widgets.layouts import hbox
from beamscope.gui.widgets.naming import styled
from beamscope.gui.widgets.text import plain_label

_OFFERS = {  # The main button, and what is said above it.
    Earlier.NOTHING: ("Start", ""),
    Earlier.SAME_FILE: (
        "Go on with it",
        "This project holds your work on {file}. Starting afresh keeps a copy.",
    ),
    Earlier.OTHER_VERSION: (
        "Use the new version",
        "{file} has changed since this project was made. Segments that are the same keep their translations, "
        "and a copy of the project is kept.",
    ),
    Earlier.OTHER_WORK: (
        "Start",
        "That file holds other work. Choose another name, or start afresh to set it aside.",
    ),
}


def _read(path: Path, format: str, source: str) -> tuple[bytes, str, tuple[str, str]]:
    """A client's file, its format, and the languages that it declares."""
    data = read_file(path)
    format = format or format_of(path.name, data, source)
    return data, format, declared_languages(path.name, data, format)


class StartDialog(QDialog):
    resumed = Signal(object)  # The path of a project that exists.
    replacing = Signal(object)  # The path of a project that is about to be set aside, and must be closed.
    created = Signal(object)  # The new project's Workbench.

    def __init__(
        self,
        path: Path,
        pair: tuple[str, str],
        parent: QWidget,
        format: str = "",
        project: Path | None = None,
    ) -> None:
        """Raises if the file cannot be read. `pair` holds where the file names no language."""
        data, format, declared = wait_for(
            parent, f"Reading {path.name}…", lambda: _read(path, format, pair[0])
        )
        super().__init__(parent)
        self.setWindowTitle(f"Translate {path.name}")
        self._path, self._data, self._format, self._suggested = path.absolute(), data, format, ""
        self._earlier = Earlier.NOTHING
        known = pair if project else (declared[0] or pair[0], declared[1] or pair[1])
        self.pair = list(known)
        self.pickers = LanguagePicker("Source language"), LanguagePicker("Target language")
        for side, picker in enumerate(self.pickers):
            picker.offer(set(pair), catalogue_languages() | set(self.pair))
            picker.show_language(self.pair[side])
            picker.chosen.connect(lambda code, side=side: self._choose(side, code))
        self.encoding, self.join = EncodingPicker(), QCheckBox("&Join lines that run on")
        self.join.setChecked(format == "text")
        self.project = QLineEdit(str(project or ""))
        self.notice, self.problem = plain_label(wrap=True), Banner(problem=True)
        self._lay_out()
        self.project.textChanged.connect(self._show_earlier_work)
        self.start.setFocus()
        self._choose(1, self.pair[1])

    def _lay_out(self) -> None:
        browse = QPushButton("&Browse…", autoDefault=False)
        browse.clicked.connect(self._browse)
        self.project.setMinimumWidth(self.fontMetrics().height() * 22)
        self.project.setAccessibleName("Project file")
        place = hbox((self.project, 1), browse)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.start = styled(buttons.addButton("Start", QDialogButtonBox.ButtonRole.AcceptRole), "primary")
        self.afresh = buttons.addButton("Start &afresh", QDialogButtonBox.ButtonRole.ResetRole)
        self.afresh.setAutoDefault(False)
        self.afresh.clicked.connect(lambda: self._create(is_revision=False))
        buttons.accepted.connect(self._proceed)
        buttons.rejected.connect(self.reject)
        self._rows = rows = QFormLayout(self)
        rows.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)  # It grows with its messages.
        rows.addRow("&From", self.pickers[0])
        rows.addRow("&To", self.pickers[1])
        rows.addRow("&Encoding", self.encoding)
        rows.addRow("", self.join)
        rows.setRowVisible(self.encoding, not FORMATS[self._format].declares_encoding)
        rows.setRowVisible(self.join, self._format == "text")
        rows.addRow("Save the work as", place)
        for widget in (self.notice, self.problem, buttons):
            rows.addRow(widget)

    def _choose(self, side: int, code: str) -> None:
        self.pair[side] = code
        self.pickers[side].show_language(code)
        is_suggested = self.project.text() == self._suggested
        self._suggested = str(self._path.with_name(f"{self._path.stem}.{self.pair[1]}{SUFFIX}"))
        if is_suggested:
            self.project.setText(self._suggested)
        self._show_earlier_work()

    def _show_earlier_work(self) -> None:
        """Say what lies at the project's place before anything is pressed."""
        self._earlier = self._earlier_work()
        label, notice = _OFFERS[self._earlier]
        self.start.setText(label)
        self.start.setEnabled(self._earlier is not Earlier.OTHER_WORK)
        self.afresh.setVisible(self._earlier is not Earlier.NOTHING)
        self.notice.setText(notice.format(file=self._path.name))
        self._rows.setRowVisible(self.notice, bool(notice))

    def _earlier_work(self) -> Earlier:
        path = self._project_path()
        work = partial(earlier_work, path, (self.pair[0], self.pair[1]), self._path)
        return wait_for(self, f"Reading {path.name}…", work, can_cancel=False)

    def _browse(self) -> None:
        if path := file_to_save(
            self, "Save the work as", PROJECT.filter, self._project_path(), confirm=False
        ):
            self.project.setText(str(path))

    def _project_path(self) -> Path:
        """A bare name is beside the document, and none at all is the suggested one."""
        typed = self.project.text().strip().removesuffix(SUFFIX) or self._suggested.removesuffix(SUFFIX)
        if typed.endswith(("/", os.sep)) and os.path.isdir(typed):  # noqa: PTH112
            return Path(typed) / Path(self._suggested).name
        return self._path.parent / os.path.expanduser(typed + SUFFIX)  # noqa: PTH111

    def _file(self) -> Source:
        format = "lines" if self._format == "text" and not self.join.isChecked() else self._format
        return Source(self._path.name, self._data, self.pair[0], self.pair[1], self.encoding.encoding, format)

    def _proceed(self) -> None:
        offered = self._earlier
        self._show_earlier_work()
        if self._earlier is not offered:  # Another window has been at work there meanwhile.
            return
        if offered is Earlier.SAME_FILE:
            self.accept()
            self.resumed.emit(self._project_path())
        else:
            self._create(is_revision=offered is Earlier.OTHER_VERSION)

    def _create(self, *, is_revision: bool) -> None:
        path, file, message = self._project_path(), self._file(), f"Reading {self._path.name}…"
        try:
            source, target = map(languages.resolve, self.pair)
            if source == target:
                raise BeamscopeError("Choose two different languages.")
            document = wait_for(
                self, message, lambda: open_document(replace(file, source=source, target=target))
            )
            self.replacing.emit(path)
            is_new = self._earlier is Earlier.NOTHING  # Otherwise the open project may have been closed.
            make = partial(start_project, path, [ClientFile(document, self._path.resolve())])
            if is_revision:
                make = partial(
                    revise_project, path, [self._path], {self._path: file.encoding} if file.encoding else {}
                )
            bench = wait_for(self, message, make, can_cancel=is_new)
        except CancelledError:
            return
        except BeamscopeError as error:
            self.problem.say(beside_picker(error))
            self.problem.show()
            return
        self.accept()
        self.created.emit(bench)
