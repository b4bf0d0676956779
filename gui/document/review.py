"""Sending a Word table to a reviewer, and reading it back."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QMessageBox

from beamscope.engine.document.review import Review, export_review, import_review
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.formats.registry import REVIEW
from beamscope.engine.text.counting import counted
from beamscope.gui.document.editing import Editing
from beamscope.gui.tasks.files import wait_for
from beamscope.gui.widgets.actions import Action
from beamscope.gui.widgets.choosing import file_to_open, file_to_save

_MOST_SHOWN, _LONGEST_SHOWN = 5, 300  # Problems, and characters of each. The details have them all.


class Reviewing(QObject):
    announced = Signal(str)

    def __init__(self, editing: Editing) -> None:
        super().__init__(editing)
        self._host = editing.table
        self.actions = [
            Action(self, "Export a table for a reviewer…", partial(editing.run, self._export)),
            Action(self, "Read a reviewer's table back…", partial(editing.run, self._import)),
        ]

    def _export(self, bench: Workbench) -> None:
        name = f"{Path(bench.title).stem}.{bench.pair[1]}.review{REVIEW.suffix}"
        suggested = bench.project.path.with_name(name)
        if path := file_to_save(self._host, "Export a table for a reviewer", REVIEW.filter, suggested):
            count = wait_for(self._host, f"Exporting {path.name}…", partial(export_review, bench, path))
            self.announced.emit(f"Exported {counted(count, 'segment')} to {path}.")

    def _import(self, bench: Workbench) -> None:
        folder = bench.project.path.parent
        if path := file_to_open(self._host, "Read a reviewer's table back", REVIEW.filter, folder):
            work = partial(import_review, bench, path)
            review = wait_for(self._host, f"Reading {path.name}…", work, can_cancel=False)
            advice = " The edited segments need confirming." if review.edited else ""
            self.announced.emit(review.summary + advice)
            if review.problems:
                self._show_problems(review)

    def _show_problems(self, review: Review) -> None:
        first = [each[:_LONGEST_SHOWN] for each in review.problems[:_MOST_SHOWN]]
        box = QMessageBox(QMessageBox.Icon.Warning, "The reviewer's table", "", parent=self._host)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setText("\n\n".join([review.summary, *first]))
        box.setStandardButtons(QMessageBox.StandardButton.Close)
        if first != review.problems:
            box.setDetailedText("\n\n".join(review.problems))
        box.finished.connect(box.deleteLater)
        box.open()
