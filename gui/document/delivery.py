"""Exporting the translated file, and its confirmed segments as a memory."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from beamscope.engine.document import delivery
from beamscope.engine.document.revision import revised_source
from beamscope.engine.document.rows import require_sound_tags
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.formats.registry import MEMORY
from beamscope.engine.text.counting import counted
from beamscope.gui.document.editing import Editing
from beamscope.gui.tasks.files import wait_for
from beamscope.gui.widgets.actions import Action
from beamscope.gui.widgets.asking import confirmed
from beamscope.gui.widgets.choosing import file_to_save


def check_source(host: QWidget, bench: Workbench) -> Path | None:
    """The client's file, if it differs from the project's copy. It is read in a thread."""
    return wait_for(host, "Checking the source file…", lambda: revised_source(bench), can_cancel=False)


class Delivery(QObject):
    """What would be refused is refused before a name is asked for."""

    announced = Signal(str)

    def __init__(self, editing: Editing) -> None:
        super().__init__(editing)
        self._editing, self._host = editing, editing.table
        self.actions = [
            Action(self, "&Export the translation…", partial(editing.run, self._ask), keys="Ctrl+Shift+E"),
            Action(self, "Export confirme&d segments as TMX…", partial(editing.run, self._ask_for_memory)),
        ]

    def export(self, path: Path, *, outdated: bool = False) -> None:
        def write(bench: Workbench) -> None:
            work = partial(delivery.export_translation, bench, path, outdated=outdated)
            unfinished = wait_for(self._host, f"Exporting {path.name}…", work)
            what = f"the earlier version as {path}" if outdated else path
            self.announced.emit(f"Exported {what}, with {unfinished}." if unfinished else f"Exported {what}.")

        self._editing.run(write)

    def _ask(self, bench: Workbench) -> None:
        require_sound_tags(bench.document, bench.rows)
        source = check_source(self._host, bench)
        if source and not confirmed(
            self._host, str(delivery.OutdatedError(source)), "Export the earlier version"
        ):
            return
        if not self._may_lack(delivery.missing_characters(bench.rows)):
            return
        suggested = bench.project.path.with_name(delivery.suggested_name(bench))
        kinds = f"The client's format (*{suggested.suffix})"
        if path := file_to_save(self._host, "Export the translation", kinds, suggested):
            self.export(path, outdated=source is not None)

    def _may_lack(self, characters: str) -> bool:
        return not characters or confirmed(self._host, characters, "Export anyway")

    def _ask_for_memory(self, bench: Workbench) -> None:
        delivery.require_confirmed(bench)
        if not self._may_lack(delivery.missing_characters(bench.rows, only_confirmed=True)):
            return
        file = bench.document.file
        suggested = bench.project.path.with_name(f"{Path(file.name).stem}.{file.target}{MEMORY.suffix}")
        if path := file_to_save(self._host, "Export confirmed segments", MEMORY.filter, suggested):
            count = wait_for(
                self._host, f"Exporting {path.name}…", partial(delivery.export_memory, bench, path)
            )
            repeats = " Repeats are written once." if count < len(bench.confirmed()) else ""
            self.announced.emit(f"Exported {counted(count, 'confirmed segment')} to {path}.{repeats}")
