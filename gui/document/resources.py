"""Adding and removing a project's glossaries, memories and terms, and naming its client."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu, QWidget

from beamscope.engine.document.memory import read_memory
from beamscope.engine.document.resources import EARLIER
from beamscope.engine.document.terminology.glossary import read_glossary
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.formats.registry import ANY_GLOSSARY, GLOSSARY, MEMORY
from beamscope.engine.storage.plaintext import EncodingError
from beamscope.engine.text.counting import counted
from beamscope.engine.text.tagged import plain
from beamscope.gui.document.editing import Editing
from beamscope.gui.document.forms import ClientForm, Form, TermForm
from beamscope.gui.tasks.files import wait_for
from beamscope.gui.widgets.actions import Action, add_items
from beamscope.gui.widgets.asking import confirmed
from beamscope.gui.widgets.choosing import file_to_open
from beamscope.gui.widgets.encoding_picker import EncodingPicker, beside_picker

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
            Action(self, "&Client…", self.ask_for_client),
            None,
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
            self.changed.emit(kind, f"Removed the {kind} {name} from {owner}.")

        client = bench.references.client_name if (bench := self._editing.bench) and name != EARLIER else ""
        owner = f"all of {client}'s projects" if client else "this project"
        if not client or confirmed(self._host, f"Remove the {kind} {name} from {owner}?", "Remove"):
            self._editing.run(change)

    def ask_for_term(self) -> None:
        """With the words that are selected in the source and in the translation."""
        table, bench = self._editing.table, self._editing.bench
        if bench:
            source, target = (plain(cell.selected).strip() for cell in (table.source, table.target))
            self.form: Form = (form := TermForm(self._host, source, target, bench.references.client_name))
            form.accepted.connect(
                lambda: self.add_term(form.source.text(), form.target.text(), form.note.text())
            )
            form.open()

    def add_term(self, source: str, target: str, note: str) -> None:
        if self._editing.run_in_thread(
            "Adding the term…", lambda bench: bench.add_term(source, target, note)
        ):
            self.changed.emit("glossary", f"Added the term {source.strip()} → {target.strip()}.")

    def ask_for_client(self) -> None:
        if bench := self._editing.bench:
            self.form = form = ClientForm(self._host, bench.references.client_name)
            form.accepted.connect(lambda: self.set_client(form.picker.name))
            form.open()

    def set_client(self, name: str) -> None:
        editing = self._editing
        editing.drafter.stop()  # Its next drafts may draw on the earlier client.
        if (
            editing.run_in_thread("Opening the client's memory…", lambda bench: bench.set_client(name))
            and editing.bench
        ):
            self.changed.emit("glossary", editing.bench.references.summary())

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


class _EncodingDialog(Form):
    def __init__(self, parent: QWidget, kind: str, message: str) -> None:
        self.picker = EncodingPicker()
        self.picker.setCurrentIndex(self.picker.findData("cp1252"))
        remark = f"{message} Excel in Western Europe and the Americas saves CSV as Western."
        super().__init__(parent, f"Add a {kind}", {"&Encoding": self.picker}, remark, "Add")
        self.open()
