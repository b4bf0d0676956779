"""Adding and removing a project's glossaries, memories and terms, and naming its client."""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu

from beamscope.engine.document.memory import read_memory
from beamscope.engine.document.resources import EARLIER
from beamscope.engine.document.terminology.glossary import read_glossary
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.registry import ANY_GLOSSARY, GLOSSARY, MEMORY
from beamscope.engine.storage.plaintext import EncodingError
from beamscope.engine.text.counting import counted
from beamscope.engine.text.tagged import plain
from beamscope.gui.document.editing import Editing
from beamscope.gui.document.forms import ClientForm, Form, TermForm
from beamscope.gui.tasks.files import CancelledError, wait_for
from beamscope.gui.widgets.actions import Action, add_items
from beamscope.gui.widgets.asking import confirmed
from beamscope.gui.widgets.banner import Remedies
from beamscope.gui.widgets.choosing import file_to_open
from beamscope.gui.widgets.encoding_picker import EncodingPicker, beside_picker

_FILTERS = {"glossary": ANY_GLOSSARY.filter, "memory": MEMORY.filter}
_MOST_OFFERED = 3


def resources_among(paths: Iterable[Path]) -> dict[Path, str]:
    """The files whose extensions make them a "memory" or a "glossary", each with that kind."""
    kinds = {"memory": MEMORY, "glossary": GLOSSARY}
    return {path: kind for path in paths for kind, type in kinds.items() if type.matches(path)}


class Resources(QObject):
    changed = Signal(object)  # Sentences for the translator.

    def __init__(self, editing: Editing) -> None:
        super().__init__(editing)
        self._editing, self._host = editing, editing.table
        self.offered: dict[Path, str] = {}  # Files that came with the documents, each with its kind.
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

    def offers(self) -> Remedies:
        """To add the offered files, other than those that the project has."""
        held = self._editing.bench.resources if self._editing.bench else {}
        new = [(path, kind) for path, kind in self.offered.items() if path.name not in held.get(kind, ())]
        return {
            f"Add the {kind} {path.name}": partial(self.add, {path: kind})
            for path, kind in new[:_MOST_OFFERED]
        }

    def add(self, files: Mapping[Path, str], encoding: str | None = None) -> None:
        """Each as its kind. It takes the place of an earlier file of the same name."""

        def change(bench: Workbench) -> None:
            notes: list[str] = []
            faults = []
            for path, kind in files.items():
                try:
                    load = partial(_load, bench, kind, path, encoding)
                    notes += wait_for(self._host, f"Reading {path.name}…", load)
                except CancelledError:
                    break
                except EncodingError as error:
                    self._ask_for_encoding(path, kind, error)
                except BeamscopeError as error:
                    faults.append(str(error))
            self._editing.complain(*faults)
            if notes:
                self.changed.emit(notes)

        self._editing.run(change)

    def remove(self, kind: str, name: str) -> None:
        def change(bench: Workbench) -> None:
            wait_for(self._host, f"Removing {name}…", lambda: bench.set_resource(kind, name, None))
            self.changed.emit([f"Removed the {kind} {name} from {owner}."])

        client = bench.references.client_name if (bench := self._editing.bench) and name != EARLIER else ""
        owner = f"all of {client}'s projects" if client else "this project"
        if not client or confirmed(self._host, f"Remove the {kind} {name} from {owner}?", "Remove"):
            self._editing.run(change)

    def ask_for_term(self) -> None:
        """With the words that are selected in the source and in the translation."""
        table, bench = self._editing.table, self._editing.bench
        if bench:
            source, target = (plain(cell.selected).strip() for cell in (table.source, table.target))
            form = TermForm(self._host, source, target, bench.references.client_name)
            self.form: Form = form
            form.accepted.connect(
                lambda: self.add_term(form.source.text(), form.target.text(), form.note.text())
            )
            form.open()

    def add_term(self, source: str, target: str, note: str) -> None:
        if self._editing.run_in_thread(
            "Adding the term…", lambda bench: bench.add_term(source, target, note)
        ):
            self.changed.emit([f"Added the term {source.strip()} → {target.strip()}."])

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
            self.changed.emit([editing.bench.references.summary()])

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
            self.add({path: kind})

    def _ask_for_encoding(self, path: Path, kind: str, error: EncodingError) -> None:
        picker = EncodingPicker()
        picker.setCurrentIndex(picker.findData("cp1252"))
        remark = f"{beside_picker(error)} Excel in Western Europe and the Americas saves CSV as Western."
        self.form = Form(self._host, f"Add a {kind}", {"&Encoding": picker}, remark, "Add")
        self.form.accepted.connect(lambda: self.add({path: kind}, picker.encoding))
        self.form.open()


def _load(bench: Workbench, kind: str, path: Path, encoding: str | None) -> list[str]:
    """Add a glossary or a memory, and return sentences on what that did."""
    verb = "Replaced" if path.name in bench.resources[kind] else "Added"
    read, thing = (read_memory, "segment") if kind == "memory" else (read_glossary, "term")
    entries, notes = read(path, *bench.pair, encoding)
    bench.set_resource(kind, path.name, entries)
    if filled := bench.fill_from_memory():
        notes.append(f"Exact matches filled {counted(filled, 'segment')} here.")
    return [f"{verb} the {kind} {path.name}: {counted(len(entries), thing)}.", *notes]
