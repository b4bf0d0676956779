"""The ways into and out of a test set."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.evaluation.exports import write_csv, write_jsonl
from beamscope.engine.evaluation.matching import earlier, match_labels
from beamscope.engine.evaluation.mqm import write_mqm
from beamscope.engine.evaluation.records import Label
from beamscope.engine.evaluation.report import write_report
from beamscope.engine.evaluation.sheet import Sheet
from beamscope.engine.formats.registry import CSV, JSON_LINES, MQM, MQM_LABELS, REPORT, FileType
from beamscope.gui.evaluate.open_dialog import OpenDialog
from beamscope.gui.tasks.files import wait_for
from beamscope.gui.widgets.actions import Action
from beamscope.gui.widgets.asking import confirmed
from beamscope.gui.widgets.choosing import file_to_open, file_to_save

_EXPORTS: dict[str, tuple[FileType, Callable[[Path, Sheet], str]]] = {
    "html": (REPORT, write_report),
    "csv": (CSV, write_csv),
    "jsonl": (JSON_LINES, write_jsonl),
    "tsv": (MQM_LABELS, write_mqm),
}
_LINES_NAMED = 8


def _save_labels(sheet: Sheet, labels: Iterable[Label]) -> None:
    sheet.project.save_labels(labels)
    sheet.reload()


class TestSetFiles(QObject):
    created = Signal(object)  # The new project's Path. It is closed.
    changed = Signal()
    complained = Signal(str)
    announced = Signal(str)

    def __init__(
        self, parent: QWidget, current: Callable[[], Sheet | None], languages: Callable[[], tuple[str, str]]
    ) -> None:
        super().__init__(parent)
        self._window, self._current, self._languages = parent, current, languages
        self.dialog: OpenDialog | None = None  # While one is open.
        self.new = Action(self, "&New test set…", lambda: self.start_with([]))
        self.add = Action(self, "&Add outputs or references…", self._add)
        self.import_labels = Action(self, "&Import MQM labels…", self._choose_labels)
        self.exports = [
            Action(self, f"{file_type.title}…", partial(self._choose_export, kind))
            for kind, (file_type, _) in _EXPORTS.items()
        ]

    def start_with(self, paths: Sequence[Path]) -> None:
        """Offer to make a new test set of these files."""
        sheet = self._current()
        dialog = OpenDialog(self._window, self._languages(), kept=sheet.project.path if sheet else None)
        dialog.accepted.connect(lambda: self.created.emit(dialog.place.path))
        self._show(dialog)
        dialog.add_files(paths)

    def take_labels(self, sheet: Sheet, path: Path) -> None:
        try:
            labels, unmatched, notes = wait_for(
                self._window, f"Reading {path.name}…", lambda: match_labels(sheet, path)
            )
            if not labels:
                raise BeamscopeError(
                    f"No row of {path.name} has the source and an output of this test set. "
                    "Open it as a new test set instead."
                )
            replaced = sum(earlier(sheet, label) not in (None, label) for label in labels)
            question = (
                f"{path.name} changes {replaced:,} of the labels that its raters have here. Replace them?"
            )
            if replaced and not confirmed(self._window, question, "Replace"):
                return
            wait_for(self._window, "Saving the labels…", lambda: _save_labels(sheet, labels))
        except BeamscopeError as error:
            self.complained.emit(str(error))
            return
        self.changed.emit()
        if unmatched:
            lines = ", ".join(map(str, unmatched[:_LINES_NAMED])) + (
                "…" if len(unmatched) > _LINES_NAMED else ""
            )
            notes.insert(0, f"Rows that match no output: {len(unmatched):,} (line {lines}).")
        message = " ".join([f"Labels imported from {path.name}: {len(labels):,}.", *notes])
        (self.complained if unmatched else self.announced).emit(message)

    def export(self, sheet: Sheet, kind: str, path: Path) -> None:
        try:
            if path.resolve() == sheet.project.path.resolve():
                raise BeamscopeError(f"{path.name} is the test set itself. Choose another name.")
            remark = wait_for(self._window, f"Exporting {path.name}…", lambda: _EXPORTS[kind][1](path, sheet))
        except BeamscopeError as error:
            self.complained.emit(str(error))
        else:
            self.announced.emit(f"Saved {path.name}. {remark}".strip())

    def _show(self, dialog: OpenDialog) -> None:
        self.dialog = dialog
        dialog.finished.connect(self._forget_dialog)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _forget_dialog(self) -> None:
        self.dialog = None

    def _add(self) -> None:
        if sheet := self._current():
            dialog = OpenDialog(self._window, (sheet.source_language, sheet.target_language), sheet)
            dialog.accepted.connect(self.changed)
            self._show(dialog)

    def _choose_labels(self) -> None:
        sheet = self._current()
        if sheet and (
            path := file_to_open(self._window, "Import MQM labels", MQM.filter, sheet.project.path.parent)
        ):
            self.take_labels(sheet, path)

    def _choose_export(self, kind: str) -> None:
        if sheet := self._current():
            file_type, project = _EXPORTS[kind][0], sheet.project.path
            suggested = project.with_name(f"{project.stem}-results.{kind}")  # The bare name is often taken.
            if path := file_to_save(
                self._window, f"Export {file_type.title}", file_type.save_filter, suggested
            ):
                self.export(sheet, kind, path)
