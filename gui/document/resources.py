"""Adding and removing a project's glossaries and memories."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QMenu, QWidget

from beamscope.engine.document.memory import read_memory
from beamscope.engine.document.terminology.glossary import read_glossary
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.formats.registry import ANY_GLOSSARY, GLOSSARY, MEMORY
from beamscope.engine.storage.plaintext import EncodingError
from beamscope.engine.text.counting import counted
from beamscope.gui.document.editing import Editing
from beamscope.gui.tasks.files import wait_for
from beamscope.gui.widgets.actions import Action, add_items
from beamscope.gui.widgets.choosing import file_to_open
from beamscope.gui.widgets.encoding_picker import EncodingPicker, beside_picker
from beamscope.gui.widgets.layouts import vbox
from beamscope.gui.widgets.naming import styled
from beamscope.gui.widgets.text import plain_label

_FILTERS = {"glossary": ANY_GLOSSARY.filter, "memory": MEMORY.filter}


def kind_of_resource(path: Path) -> str:
    """By its extension: "memory", "glossary", or empty for any other file."""
    return "memory" if MEMORY.matches(path) else "glossary" if GLOSSARY.matches(path) else ""


class Resources(QObject):
    changed = Signal(str, str)  # "glossary" or "memory", and what to tell the translator.

    def __init__(self, editing: Editing) -> None:
        super().__init__(editing)
        self._editing, self._host = editing, editing.table
        self.menu = QMenu("&Glossary and memory", self._host)
        add_items(
            self.menu,
            Action(self, "Add a &glossary…", partial(self._ask_to_add, "glossary")),
            Action(self, "Add a &memory…", partial(self._ask_to_add, "memory")),
        )
        self._removals = self.menu.addMenu("&Remove")
        self.menu.aboutToShow.connect(self._list_removals)

    def take(self, path: Path) -> bool:
        """Whether a dropped file is a glossary or a memory."""
        if kind := kind_of_resource(path):
            self.add(kind, path)
        return bool(kind)

    def add(self, kind: str, path: Path, encoding: str | None = None) -> None:
        """It takes the place of an earlier file of the same name."""

        def change(bench: Workbench) -> None:
            verb = "Replaced" if path.name in bench.resources[kind] else "Added"
            read, thing = (read_memory, "segment") if kind == "memory" else (read_glossary, "term")

            def load() -> list[str]:
                entries, notes = read(path, *bench.pair, encoding)
                bench.set_resource(kind, path.name, entries)
                if filled := bench.fill_from_memory():
                    notes.append(f"Exact matches filled {counted(filled, 'segment')} here.")
                return [f"{verb} the {kind} {path.name}: {counted(len(entries), thing)}.", *notes]

            try:
                sentences = wait_for(self._host, f"Reading {path.name}…", load)
            except EncodingError as error:
                self.question = _EncodingDialog(self._host, kind, beside_picker(error))
                picker = self.question.picker
                self.question.accepted.connect(lambda: self.add(kind, path, picker.encoding))
                return
            self.changed.emit(kind, " ".join(sentences))

        self._editing.run(change)

    def remove(self, kind: str, name: str) -> None:
        def change(bench: Workbench) -> None:
            wait_for(self._host, f"Removing {name}…", lambda: bench.set_resource(kind, name, None))
            self.changed.emit(kind, f"Removed the {kind} {name} from this project.")

        self._editing.run(change)

    def _list_removals(self) -> None:
        self._removals.clear()
        bench = self._editing.bench
        for kind, names in bench.resources.items() if bench else ():
            for name in names:
                label = f"{name.replace('&', '&&')} ({kind})"
                self._removals.addAction(Action(self._removals, label, partial(self.remove, kind, name)))
        self._removals.setEnabled(not self._removals.isEmpty())

    def _ask_to_add(self, kind: str) -> None:
        folder = bench.project.path.parent if (bench := self._editing.bench) else None
        if path := file_to_open(self._host, f"Add a {kind}", _FILTERS[kind], folder):
            self.add(kind, path)


class _EncodingDialog(QDialog):
    def __init__(self, parent: QWidget, kind: str, message: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Add a {kind}")
        self.picker = EncodingPicker()
        self.picker.setCurrentIndex(self.picker.findData("cp1252"))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        styled(buttons.addButton("Add", QDialogButtonBox.ButtonRole.AcceptRole), "primary")
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        hint = plain_label("Excel in Western Europe and the Americas saves CSV as Western.", "muted")
        vbox(plain_label(message, wrap=True), self.picker, hint, buttons, on=self)
        self.finished.connect(self.deleteLater)
        self.open()
