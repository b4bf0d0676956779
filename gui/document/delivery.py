"""Exporting the translated file, and its confirmed segments as a memory."""

from collections import Counter
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from beamscope.engine.jobs.rows import require_sound_tags
from beamscope.engine.jobs.workbench import Workbench
from beamscope.engine.text.counting import counted
from beamscope.gui.document.editing import Editing
from beamscope.gui.widgets.actions import Action
from beamscope.gui.widgets.busy import wait_for
from beamscope.gui.widgets.choosing import file_to_save

MEMORIES = "Translation memories (*.tmx)"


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

    def export(self, path: Path) -> None:
        def write(bench: Workbench) -> None:
            states = Counter(row.state for row in bench.rows)
            wait_for(self._host, f"Exporting {path.name}…", partial(bench.export, path))
            left = {
                "untranslated": states["new"],
                "not yet confirmed": states["machine"] + states["edited"],
                "flagged": sum(bool(row.flags) for row in bench.rows),  # A flag can come after confirming.
            }
            cautions = ", ".join(f"{counted(n, 'segment')} {what}" for what, n in left.items() if n)
            self.announced.emit(f"Exported {path}{f', with {cautions}' * bool(cautions)}.")

        self._editing.run(write)

    def _ask(self, bench: Workbench) -> None:
        require_sound_tags(bench.document, bench.rows)
        suffix = Path(bench.document.file.name).suffix
        suffix = ".po" if suffix.lower() == ".pot" else suffix
        kinds = f"The client's format (*{suffix})"
        if path := file_to_save(self._host, "Export the translation", kinds, _suggested(bench, suffix)):
            self.export(path)

    def _ask_for_memory(self, bench: Workbench) -> None:
        count = len(bench.exportable_pairs())
        if path := file_to_save(self._host, "Export confirmed segments", MEMORIES, _suggested(bench, ".tmx")):
            wait_for(self._host, f"Exporting {path.name}…", partial(bench.export_memory, path))
            repeats = " Repeats are written once." * (count < len(bench.confirmed()))
            self.announced.emit(f"Exported {counted(count, 'confirmed segment')} to {path}.{repeats}")


def _suggested(bench: Workbench, suffix: str) -> Path:
    file = bench.document.file
    return bench.project.path.with_name(f"{Path(file.name).stem}.{file.target}{suffix}")
