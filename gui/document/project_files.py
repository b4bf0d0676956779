"""Changing which files a project has: adding some, taking their next version, and removing one."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu

from beamscope.engine.document.gathering import Listing, list_paths, read_files
from beamscope.engine.document.revision import remove_file, revise_project
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.formats.registry import SUFFIXES, FileType
from beamscope.engine.text.counting import counted
from beamscope.gui.document.editing import Editing
from beamscope.gui.tasks.files import wait_for
from beamscope.gui.widgets.actions import Action, add_items
from beamscope.gui.widgets.asking import confirmed
from beamscope.gui.widgets.choosing import files_to_open, folder_to_open

_DOCUMENTS = FileType("Documents", SUFFIXES).filter


class ProjectFiles(QObject):
    added = Signal(str, object, object)  # What to tell the translator, the skipped files, and remedies.
    rewrite_wanted = Signal(object)  # A function from the closed project's path to its next Workbench.

    def __init__(self, editing: Editing) -> None:
        super().__init__(editing)
        self._editing, self._host = editing, editing.table
        self.menu = QMenu("Fi&les", self._host)
        self._removal = Action(self, "&Remove this segment's file…", self._ask_to_remove)
        add_items(
            self.menu,
            Action(self, "&Add files…", partial(self._ask_for_files, "Add files", self.add)),
            Action(self, "Add a &folder…", partial(self._ask_for_folder, "Add a folder", self.add)),
            None,
            Action(
                self,
                "Take &new versions of files…",
                partial(self._ask_for_files, "New versions", self.revise),
            ),
            Action(
                self,
                "Take a new &version of the folder…",
                partial(self._ask_for_folder, "New version", self.revise),
            ),
            None,
            self._removal,
        )
        editing.changed.connect(lambda: self._removal.setEnabled(bool(editing.row and self._has_several())))

    def add(self, paths: Sequence[Path]) -> None:
        """Files and folders. A file whose name the project has is offered as that file's new version."""

        def change(bench: Workbench) -> None:
            names = {file.name for file in bench.files}
            listing = wait_for(self._host, "Looking for files…", partial(list_paths, paths, bench.folder))
            taken = [each.path for each in listing.found if each.name in names]
            listing = Listing([each for each in listing.found if each.name not in names], listing.skipped)
            gathered = wait_for(self._host, "Reading the files…", partial(read_files, listing, bench.pair))
            wait_for(
                self._host, "Adding the files…", partial(bench.add_files, gathered.files), can_cancel=False
            )
            self._editing.choose_file(None)
            message, remedies = f"Added {counted(len(gathered.files), 'file')}.", {}
            if taken:
                message += f" The project has {counted(len(taken), 'file')} of the same name already."
                remedies["Use as the new version"] = partial(self.revise, taken)
            self.added.emit(message, gathered.skipped, remedies)

        if paths:
            self._editing.run(change)

    def revise(self, sources: Sequence[Path]) -> None:
        self.rewrite_wanted.emit(partial(revise_project, sources=sources))

    def _has_several(self) -> bool:
        return self._editing.bench is not None and len(self._editing.bench.files) > 1

    def _ask_for_files(self, title: str, use: Callable[[Sequence[Path]], object]) -> None:
        if paths := files_to_open(self._host, title, _DOCUMENTS):
            use(paths)

    def _ask_for_folder(self, title: str, use: Callable[[Sequence[Path]], object]) -> None:
        if path := folder_to_open(self._host, title):
            use([path])

    def _ask_to_remove(self) -> None:
        if (bench := self._editing.bench) and (row := self._editing.row):
            question = (
                f"Remove {bench.files[row.file].name} from the project? Your translations stay as matches."
            )
            if confirmed(self._host, question, "Remove"):
                self.rewrite_wanted.emit(partial(remove_file, number=row.file))
