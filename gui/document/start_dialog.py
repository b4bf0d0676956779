"""From a client's files to a project: its languages, its client, and where the project is kept."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal, SignalInstance
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QFrame,
    QLayout,
    QLineEdit,
    QPushButton,
    QWidget,
)

from beamscope.engine import languages
from beamscope.engine.document.encodings import Encodings
from beamscope.engine.document.intake import Intake
from beamscope.engine.document.revision import Earlier, earlier_work, revise_project, start_project
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.registry import PROJECT
from beamscope.engine.registry.catalogue import catalogue_languages
from beamscope.engine.storage.plaintext import EncodingError
from beamscope.engine.storage.store import SUFFIX
from beamscope.engine.text.counting import counted
from beamscope.gui.document.forms import ClientPicker
from beamscope.gui.tasks.files import CancelledError, wait_for
from beamscope.gui.widgets.banner import Banner
from beamscope.gui.widgets.choosing import file_to_save
from beamscope.gui.widgets.encoding_picker import EncodingPicker, beside_picker
from beamscope.gui.widgets.language_picker import LanguagePicker
from beamscope.gui.widgets.layouts import hbox
from beamscope.gui.widgets.naming import styled
from beamscope.gui.widgets.text import ElidedLabel, plain_label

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


class StartDialog(QDialog):
    resumed = Signal(object)  # The path of a project that exists.
    replacing = Signal(object)  # The path of a project that is about to be set aside, and must be closed.
    created = Signal(object)  # The new project's Workbench.
    adding = Signal(object)  # The files are to go into the project that is open. With their Encodings.
    revising = Signal(object)  # They are its new version.

    def __init__(
        self,
        paths: Sequence[Path],
        pair: tuple[str, str],
        parent: QWidget,
        format: str = "",
        *,
        current: Workbench | None = None,
    ) -> None:
        """Raises if there is nothing to read. `pair` holds where the files name no language.

        `current` is the open project, if the files may go into it.
        """
        message = f"Reading {paths[0].name}…"
        self._intake = intake = wait_for(parent, message, partial(Intake, paths, format, pair[0]))
        declared, self.client = wait_for(parent, message, intake.languages), ClientPicker(parent)
        needs_encoding = wait_for(parent, message, intake.needs_encoding)
        super().__init__(parent)
        self._current = current
        files = counted(len(intake.formats), "file")
        self._path, self._suggested = intake.place, ""
        self._is_loose = len(paths) > 1  # Then no earlier project can be known for theirs.
        title = (
            files if self._is_loose else f"{intake.place.name} ({files})" if intake.folder else paths[0].name
        )
        self.setWindowTitle(f"Translate {title}")
        self._earlier = Earlier.NOTHING
        self.pair = [declared[0] or pair[0], declared[1] or pair[1]]
        self.pickers = LanguagePicker("Source language"), LanguagePicker("Target language")
        for side, picker in enumerate(self.pickers):
            picker.offer(set(pair), catalogue_languages() | set(self.pair))
            picker.show_language(self.pair[side])
            picker.chosen.connect(lambda code, side=side: self._choose(side, code))
        self.encoding, self.join = EncodingPicker(), QCheckBox("&Join lines that run on")
        self.join.setChecked("text" in intake.formats)
        self.project = QLineEdit()
        self.notice, self.problem = plain_label(wrap=True), Banner(problem=True)
        self.belonging = self._offer_current()
        self._lay_out()
        self._rows.setRowVisible(self.encoding, needs_encoding)
        self.project.textChanged.connect(self._show_earlier_work)
        self.start.setFocus()
        self._choose(1, self.pair[1])

    def _offer_current(self) -> QFrame:
        """The row that puts the files into the open project, in place of a new one."""
        self.add = QPushButton("A&dd to it", autoDefault=False)
        self.revise = QPushButton("Use as its &new version", autoDefault=False)
        self.add.clicked.connect(lambda: self._hand_over(self.adding))
        self.revise.clicked.connect(lambda: self._hand_over(self.revising))
        label, frame = ElidedLabel(), styled(QFrame(), "notice")
        label.setText(f"Is this for {self._current.title}?" if self._current else "")
        label.setMinimumWidth(self.fontMetrics().height() * 12)
        hbox((label, 1), self.add, self.revise, on=frame, margins=(10, 4, 4, 4))
        return frame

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
        rows.addRow(self.belonging)
        rows.addRow("&From", self.pickers[0])
        rows.addRow("&To", self.pickers[1])
        rows.addRow("&Client", self.client)
        rows.addRow("&Encoding", self.encoding)
        if not self._intake.is_single:
            self.encoding.setToolTip("For the files that are not UTF-8 and have no byte-order mark")
        rows.addRow("", self.join)
        rows.setRowVisible(self.join, "text" in self._intake.formats)
        rows.addRow("Save the work as", place)
        for widget in (self.notice, self.problem, buttons):
            rows.addRow(widget)

    @property
    def _beside(self) -> Path:
        """The folder that holds what was chosen."""
        return self._path if self._is_loose else self._path.parent

    @property
    def _encodings(self) -> Encodings:
        return {self._path: name} if (name := self.encoding.encoding) else {}

    def _hand_over(self, signal: SignalInstance) -> None:
        encodings = self._encodings
        self.accept()
        signal.emit(encodings)

    def _choose(self, side: int, code: str) -> None:
        self.pair[side] = code
        self.pickers[side].show_language(code)
        is_suggested = self.project.text() == self._suggested
        name = self._path.stem if self._intake.is_single else self._path.name
        self._suggested = str(self._beside / f"{name}.{self.pair[1]}{SUFFIX}")
        if is_suggested:
            self.project.setText(self._suggested)
        self._show_earlier_work()

    def _show_earlier_work(self) -> None:
        """Say what lies at the project's place before anything is pressed."""
        self._earlier = self._earlier_work()
        label, notice = _OFFERS[self._earlier]
        self.start.setEnabled(self._earlier is not Earlier.OTHER_WORK)
        self.afresh.setVisible(self._earlier is not Earlier.NOTHING)
        is_own = self._earlier in (Earlier.SAME_FILE, Earlier.OTHER_VERSION)  # A project of these files.
        has_choice = self._current is not None and not is_own
        self._rows.setRowVisible(self.belonging, has_choice)
        self.start.setText("Start a new project" if has_choice else label)
        self._rows.setRowVisible(self.client, not is_own)
        self.notice.setText(notice.format(file=self._path.name))
        self._rows.setRowVisible(self.notice, bool(notice))

    def _earlier_work(self) -> Earlier:
        path = self._project_path()
        if self._is_loose:
            return Earlier.OTHER_WORK if os.path.lexists(path) else Earlier.NOTHING
        work = partial(earlier_work, path, (self.pair[0], self.pair[1]), self._path, self._encodings)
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
        return self._beside / os.path.expanduser(typed + SUFFIX)  # noqa: PTH111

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
        try:
            bench = self._revise() if is_revision else self._start()
        except CancelledError:
            return
        except BeamscopeError as error:
            if isinstance(error, EncodingError):
                self._rows.setRowVisible(self.encoding, True)
            self.problem.say(beside_picker(error))
            self.problem.show()
            return
        self.accept()
        self.created.emit(bench)

    def _start(self) -> Workbench:
        path, intake, message = self._project_path(), self._intake, f"Reading {self._path.name}…"
        source, target = map(languages.resolve, self.pair)
        if source == target:
            raise BeamscopeError("Choose two different languages.")
        read = partial(intake.read, (source, target), self._encodings, keeps_lines=not self.join.isChecked())
        gathered = wait_for(self, message, read)
        self.replacing.emit(path)
        is_new = self._earlier is Earlier.NOTHING  # Otherwise the open project may have been closed.
        start = partial(start_project, path, gathered.files, intake.folder, self.client.name)
        bench = wait_for(self, message, start, can_cancel=is_new)
        bench.skipped = gathered.skipped
        return bench

    def _revise(self) -> Workbench:
        self.replacing.emit(path := self._project_path())
        revise = partial(revise_project, path, [self._path], self._encodings)
        return wait_for(self, f"Reading {self._path.name}…", revise, can_cancel=False)
