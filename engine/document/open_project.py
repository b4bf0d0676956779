"""An open project: its files, its client, and the glossary and memory that its rows are checked against."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

from beamscope.engine.document.gathering import Skipped, file_notes
from beamscope.engine.document.ledger import Ledger
from beamscope.engine.document.matches import changed_numbers
from beamscope.engine.document.memory import Memory
from beamscope.engine.document.migration import fitted_rows
from beamscope.engine.document.pretranslation import glossary_flags
from beamscope.engine.document.project import ClientFile, DocumentProject
from beamscope.engine.document.references import References
from beamscope.engine.document.rows import Row, copied_to
from beamscope.engine.document.terminology.glossary import Entry, Glossary
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import Flag
from beamscope.engine.formats.document import STATES, Document
from beamscope.engine.formats.registry import open_document
from beamscope.engine.text.tagged import plain, tag_fault
from beamscope.engine.text.terms import LONGEST_TERM


class OpenProject(Ledger):
    def __init__(self, project: DocumentProject, documents: Sequence[Document] = ()) -> None:
        """`documents` saves reading the files again, for a project that was just made from them."""
        documents = documents or [open_document(file) for file in project.originals()]
        rows, self.notes = fitted_rows(project, documents)  # For the translator, on opening.
        super().__init__(project, list(map(ClientFile, documents, project.origins())), rows)
        self.pair = project.pair  # The source and the target language.
        self.notes += self.file_notes()
        self.skipped: list[Skipped] = []  # The files that were left out when it was just started or revised.
        self.references = References(project, self.confirmed(), may_write=project.is_writer)
        if self.references.is_behind:
            self.references.catch_up({row.source for row in self.rows})

    @classmethod
    def open(cls, path: Path, documents: Sequence[Document] = (), *, snapshot: bool = False) -> Self:
        project = DocumentProject(path, snapshot=snapshot)
        try:
            return cls(project, documents)
        except BaseException:
            project.close()
            raise

    @property
    def folder(self) -> Path | None:
        """The client's folder, if the project was made from one."""
        return Path(folder) if (folder := self.project.fact("folder")) else None

    @property
    def client_folders(self) -> list[Path]:
        """Its folder and those of its earlier versions. No translation is written into them."""
        earlier = self.project.read(self.project.fact("earlier folders") or "[]", list[str])
        return [*map(Path, earlier), *filter(None, [self.folder])]

    @property
    def is_tree(self) -> bool:
        """Whether its translation is a folder, and not one file."""
        return len(self.files) > 1 or self.folder is not None

    @property
    def title(self) -> str:
        if folder := self.folder:
            return folder.name
        return self.project.path.stem if self.is_tree else self.files[0].name

    @property
    def glossary(self) -> Glossary:
        return self.references.glossary

    @property
    def memory(self) -> Memory:
        """The added memories and the client's. The project's own confirmed segments are not among them."""
        return self.references.memory

    @property
    def own_words(self) -> frozenset[str]:
        """Words that the spelling check accepts."""
        return self.references.own_words

    @property
    def resources(self) -> dict[str, list[str]]:
        """The names of the glossaries and of the memories."""
        return {"glossary": self.references.glossary_names, "memory": self.references.memory_names}

    def file_notes(self) -> list[str]:
        """The readers' notes. They name their file if there are several."""
        return file_notes(self.files) if len(self.files) > 1 else list(self.files[0].document.notes)

    def add_files(self, files: Sequence[ClientFile]) -> None:
        """Their segments take the translations of those that they repeat."""
        if taken := {file.name for file in files} & {file.name for file in self.files}:
            raise BeamscopeError(f"The project has a file named {min(taken)} already.")
        rows = self.project.append(files)
        self._extend(files, rows)
        self.references.record([], self._confirmed_among(rows))
        self.fill_repeats()
        self.check_all()

    def set_resource(self, kind: str, name: str, entries: Sequence[object] | None) -> None:
        """Add or replace a "glossary" or a "memory". With None for `entries`, remove it."""
        self.references.set_resource(kind, name, entries)
        if kind == "glossary":
            self.check_all()

    def add_term(self, source: str, target: str, note: str = "") -> None:
        """To the client's glossary, or to the project's if it has no client."""
        source, target = (" ".join(plain(text).split()) for text in (source, target))
        if not all(0 < len(text) < LONGEST_TERM for text in (source, target)):
            raise BeamscopeError(f"A term and its translation need 1 to {LONGEST_TERM - 1} characters each.")
        self.references.add_term(Entry(source, (target,), (), note.strip(), self.pair))
        self.check_all()

    def add_own_word(self, word: str) -> None:
        """To the client's words, or to the project's if it has no client."""
        if not word.strip():
            raise BeamscopeError("There is no word to add.")
        self.references.add_own_word(word.strip())

    def set_client(self, name: str) -> None:
        """An empty name means none. Unedited drafts, which may draw on the earlier client, are cleared."""
        earlier = self.references.client_name
        self.references.set_client(name)
        if earlier and earlier != self.references.client_name:
            old = [row for row in self.rows if row.state in ("new", "machine") and row.origin != "file"]
            self._apply(old, [replace(row.cleared(), match=None) for row in old])
            self.earlier, self.later = [], []  # Undoing could bring them back.
        self.check_all()

    def check_all(self) -> None:
        """Bring the flags that need no model up to date."""
        changed = [(row, new) for row in self.rows if row.target and (new := self._checked(row)) != row]
        self._apply([old for old, _ in changed], [new for _, new in changed])

    def fill_repeats(self) -> None:
        """Give each untranslated row the most advanced translation among its repeats."""
        old, new = [], []
        for keys in (keys for keys in self._repeats.values() if len(keys) > 1):
            rows = [self.row(key) for key in sorted(keys)]
            done = [row for row in rows if row.target and row.origin != "file"]
            if best := max(done, key=lambda row: STATES.index(row.state), default=None):
                shared = replace(best, state="edited") if best.state == "confirmed" else best
                old += (waiting := [row for row in rows if row.state == "new"])
                new += [self._checked(copied_to(shared, row)) for row in waiting]
        self._apply(old, new)

    def _checked(self, row: Row) -> Row:
        """The row with its tag and glossary flags brought up to date. These need no model."""
        if row.target is None:
            return row
        fault = "" if row.origin == "file" else tag_fault(row.source, row.target, self.unit(row).codes)
        flags = [Flag("tag", fault)] if fault else []
        flags += glossary_flags(self.document_of(row), row, self.glossary)
        flags += [flag for flag in row.flags if flag.kind != "term" and flag.message != fault]
        is_reused = row.origin == "user" and row.risk is None and (row.match or row.previous)
        if is_reused and not any(flag.kind == "number" for flag in flags):  # No model has checked it.
            flags += changed_numbers(self.document_of(row), row, row.target)
        return row.with_flags(flags)

    def _apply(self, old: Sequence[Row], new: Sequence[Row]) -> None:
        super()._apply(old, new)
        self.references.record(self._confirmed_among(old), self._confirmed_among(new))
