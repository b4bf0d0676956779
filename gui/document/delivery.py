"""Exporting the translated file, and its confirmed segments as a memory."""

import os
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from beamscope.engine.document import delivery
from beamscope.engine.document.revision import revised_sources
from beamscope.engine.document.trees import require_apart
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.formats.registry import MEMORY
from beamscope.engine.text.counting import counted
from beamscope.gui.document.checks import ChecksPanel
from beamscope.gui.document.editing import Editing
from beamscope.gui.tasks.files import wait_for
from beamscope.gui.widgets.actions import Action
from beamscope.gui.widgets.asking import confirmed
from beamscope.gui.widgets.choosing import file_to_save, folder_to_write


def check_source(host: QWidget, bench: Workbench) -> list[Path]:
    """The client's files that differ from the project's copies. They are read in a thread."""
    return wait_for(host, "Checking the source file…", lambda: revised_sources(bench), can_cancel=False)


class Delivery(QObject):
    """What would be refused is refused before a name is asked for."""

    def __init__(self, editing: Editing) -> None:
        super().__init__(editing)
        self._editing, self._host = editing, editing.table
        self.checks = ChecksPanel(editing)
        self.checks.export_wanted.connect(partial(editing.run, self._ask))
        run = editing.run
        self.translation = Action(self, "The &translation…", partial(run, self._check), keys="Ctrl+Shift+E")
        self.memory = Action(self, "Confirmed segments as T&MX…", partial(run, self._ask_for_memory))
        self.check = Action(self, "&Check before delivery", partial(run, self._only_check), keys="F7")

    def export(self, path: Path, *, outdated: bool = False, note: str = "") -> None:
        def write(bench: Workbench) -> None:
            work = partial(delivery.export_translation, bench, path, outdated=outdated)
            unfinished = wait_for(self._host, f"Exporting {path.name}…", work)
            what = f"the earlier version as {path}" if outdated else path
            done = f"Exported {what}, with {unfinished}." if unfinished else f"Exported {what}."
            self.checks.put_away()
            skipped = [each.message for each in bench.skipped]
            lacking = f"Left out {counted(len(skipped), 'file')}." if skipped else ""
            self._editing.announce(done, note, lacking, *bench.file_notes(), *skipped)

        self._editing.run(write)

    def _only_check(self, bench: Workbench) -> None:
        self.checks.check(bench, even_if_clean=True)

    def _check(self, bench: Workbench) -> None:
        """If the checks find something, their list takes over, and offers to export anyway."""
        delivery.require_exportable(bench)
        checked = self.checks.check(bench)
        if not checked.problems:
            self._ask(bench, "" if checked.dictionary else checked.note)

    def _ask(self, bench: Workbench, note: str = "") -> None:
        delivery.require_exportable(bench)
        sources = check_source(self._host, bench)
        if sources and not confirmed(
            self._host, str(delivery.OutdatedError(sources)), "Export the earlier version"
        ):
            return
        suggested = bench.project.path.with_name(delivery.suggested_name(bench))
        if bench.is_tree:
            path = self._ask_for_folder(bench, suggested)
        else:
            kinds = f"The client's format (*{suggested.suffix})"
            path = file_to_save(self._host, "Export the translation", kinds, suggested)
        if path:
            self.export(path, outdated=bool(sources), note=note)

    def _ask_for_folder(self, bench: Workbench, suggested: Path) -> Path | None:
        if bench.folder and suggested.is_relative_to(bench.folder):
            suggested = bench.folder.with_name(suggested.name)
        folder = folder_to_write(self._host, "Export the translations into a folder", suggested)
        if folder is None:
            return None
        require_apart(folder, bench.client_folders, bench.files)
        taken = sum(os.path.lexists(folder / file.name) for file in bench.files)
        question = f"{folder} has {counted(taken, 'file')} of the same name already."
        return folder if not taken or confirmed(self._host, question, "Replace") else None

    def _ask_for_memory(self, bench: Workbench) -> None:
        delivery.require_confirmed(bench)
        lacking = delivery.missing_characters(bench.rows, only_confirmed=True)
        if lacking and not confirmed(self._host, lacking, "Export anyway"):
            return
        suggested = bench.project.path.with_name(f"{Path(bench.title).stem}.{bench.pair[1]}{MEMORY.suffix}")
        if path := file_to_save(self._host, "Export confirmed segments", MEMORY.filter, suggested):
            count = wait_for(
                self._host, f"Exporting {path.name}…", partial(delivery.export_memory, bench, path)
            )
            repeats = " Repeats are written once." if count < len(bench.confirmed()) else ""
            self._editing.announce(f"Exported {counted(count, 'confirmed segment')} to {path}.{repeats}")
