"""Sending a Word table to a reviewer, and reading it back."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject

from beamscope.engine.document.review import export_review, import_review, is_review_of
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.formats.registry import REVIEW
from beamscope.engine.text.counting import counted
from beamscope.gui.document.editing import Editing
from beamscope.gui.tasks.files import read_in_thread, wait_for
from beamscope.gui.widgets.actions import Action
from beamscope.gui.widgets.choosing import file_to_open, file_to_save


class Reviewing(QObject):
    def __init__(self, editing: Editing) -> None:
        super().__init__(editing)
        self._editing, self._host = editing, editing.table
        self.export = Action(self, "A table for a &reviewer…", partial(editing.run, self._export))
        self.read_back = Action(
            self, "Read a reviewer's table &back…", partial(editing.run, self._ask_to_read)
        )

    def offer(self, path: Path) -> bool:
        """To read a file back, if it is the open project's table. Returns whether it is."""
        bench = self._editing.bench
        if not (bench and read_in_thread(self._host, path, partial(is_review_of, bench))):
            return False
        remedies = {"Read it back": partial(self._editing.run, partial(self._read, path))}
        self._editing.announce(f"{path.name} is a reviewer's table of this project.", remedies=remedies)
        return True

    def _export(self, bench: Workbench) -> None:
        name = f"{Path(bench.title).stem}.{bench.pair[1]}.review{REVIEW.suffix}"
        suggested = bench.project.path.with_name(name)
        if path := file_to_save(self._host, "Export a table for a reviewer", REVIEW.filter, suggested):
            count = wait_for(self._host, f"Exporting {path.name}…", partial(export_review, bench, path))
            self._editing.announce(f"Exported {counted(count, 'segment')} to {path}.")

    def _ask_to_read(self, bench: Workbench) -> None:
        folder = bench.project.path.parent
        if path := file_to_open(self._host, "Read a reviewer's table back", REVIEW.filter, folder):
            self._read(path, bench)

    def _read(self, path: Path, bench: Workbench) -> None:
        work = partial(import_review, bench, path)
        review = wait_for(self._host, f"Reading {path.name}…", work, can_cancel=False)
        summary = review.summary + (" The edited segments need confirming." if review.edited else "")
        if review.problems:
            self._editing.complain(summary, *review.problems)
        else:
            self._editing.announce(summary)
