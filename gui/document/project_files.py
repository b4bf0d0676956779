"""Changing which files a project has: adding some, taking their next version, and removing one."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from beamscope.engine.document.encodings import Encodings, encoding_of
from beamscope.engine.document.gathering import file_notes, list_paths, read_files
from beamscope.engine.document.revision import remove_file, revise_project
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.text.counting import counted
from beamscope.gui.document.editing import Editing
from beamscope.gui.tasks.files import wait_for
from beamscope.gui.widgets.actions import Action
from beamscope.gui.widgets.asking import confirmed


class ProjectFiles(QObject):
    added = Signal(object, object, object)  # Sentences for the translator, the skipped files, and remedies.
    rewrite_wanted = Signal(object)  # A function from the closed project's path to its next Workbench.

    def __init__(self, editing: Editing) -> None:
        super().__init__(editing)
        self._editing, self._host = editing, editing.table
        self.removal = Action(self, "&Remove this segment's file…", self._ask_to_remove)
        editing.changed.connect(lambda: self.removal.setEnabled(bool(editing.row and self._has_several())))

    def add(self, paths: Sequence[Path], encodings: Encodings | None = None) -> None:
        """Files and folders. A file whose name the project has is offered as that file's new version."""

        def reading(name: str, path: Path) -> tuple[str, str | None]:
            return "", encoding_of(path, encodings or {})

        def change(bench: Workbench) -> None:
            names, host = {file.name for file in bench.files}, self._host
            listing = wait_for(host, "Looking for files…", partial(list_paths, paths, bench.folder))
            taken = [each.path for each in listing.found if each.name in names]
            listing.found = [each for each in listing.found if each.name not in names]
            gathered = wait_for(
                host, "Reading the files…", partial(read_files, listing, bench.pair, reading, names)
            )
            wait_for(host, "Adding the files…", partial(bench.add_files, gathered.files), can_cancel=False)
            self._editing.choose_file(None)
            notes, remedies = [f"Added {counted(len(gathered.files), 'file')}."], {}
            if taken:
                notes.append(f"The project has {counted(len(taken), 'file')} of the same name already.")
                remedies["Use as the new version"] = partial(self.revise, taken, encodings)
            self.added.emit(notes + file_notes(gathered.files), gathered.skipped, remedies)

        self._editing.run(change)

    def revise(self, sources: Sequence[Path], encodings: Encodings | None = None) -> None:
        self.rewrite_wanted.emit(partial(revise_project, sources=sources, encodings=encodings))

    def _has_several(self) -> bool:
        return self._editing.bench is not None and len(self._editing.bench.files) > 1

    def _ask_to_remove(self) -> None:
        if (bench := self._editing.bench) and (row := self._editing.row):
            question = (
                f"Remove {bench.files[row.file].name} from the project? Your translations stay as matches."
            )
            if confirmed(self._host, question, "Remove"):
                self.rewrite_wanted.emit(partial(remove_file, number=row.file))
