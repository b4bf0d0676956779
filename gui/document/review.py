"""Sending a Word table to a reviewer, and reading it back."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject

from beamscope.engine.document.review import export_review, import_review
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.formats.registry import REVIEW
from beamscope.engine.text.counting import counted
from beamscope.gui.document.editing import Editing
from beamscope.gui.tasks.files import wait_for
from beamscope.gui.widgets.actions import Action
from beamscope.gui.widgets.choosing import file_to_open, file_to_save


class Reviewing(QObject):
    def __init__(self, editing: Editing) -> None:
        super().__init__(editing)
        self._editing, self._host = editing, editing.table
        self.export = Action(self, "A table for a &reviewer…", partial(editing.run, self._export))
        self.read_back = Action(self, "Read a reviewer's table &back…", partial(editing.run, self._import))

    def _export(self, bench: Workbench) -> None:
        name = f"{Path(bench.title).stem}.{bench.pair[1]}.review{REVIEW.suffix}"
        suggested = bench.project.path.with_name(name)
        if path := file_to_save(self._host, "Export a table for a reviewer", REVIEW.filter, suggested):
            count = wait_for(self._host, f"Exporting {path.name}…", partial(export_review, bench, path))
            self._editing.announce(f"Exported {counted(count, 'segment')} to {path}.")

    def _import(self, bench: Workbench) -> None:
        folder = bench.project.path.parent
        if path := file_to_open(self._host, "Read a reviewer's table back", REVIEW.filter, folder):
            work = partial(import_review, bench, path)
            review = wait_for(self._host, f"Reading {path.name}…", work, can_cancel=False)
            advice = "The edited segments need confirming." if review.edited else ""
            if review.problems:
                self._editing.complain(f"{review.summary} {advice}".rstrip(), *review.problems)
            else:
                self._editing.announce(review.summary, advice)
