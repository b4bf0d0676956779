"""Translating a file or a folder in one go, into a tree of translations, a project for review, or both."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from beamscope.engine.decoding import Decoding
from beamscope.engine.document.clients import Client, client_names
from beamscope.engine.document.drafts import Order
from beamscope.engine.document.encodings import Encodings, encoding_of
from beamscope.engine.document.gathering import Skipped, file_notes
from beamscope.engine.document.intake import Intake
from beamscope.engine.document.measured import note_model
from beamscope.engine.document.memory import Memory, Pair, read_memory
from beamscope.engine.document.pretranslation import Drafted, pretranslate
from beamscope.engine.document.project import ClientFile, fresh_rows, require_size
from beamscope.engine.document.references import joined_glossary
from beamscope.engine.document.revision import start_project
from beamscope.engine.document.rows import Row, translations
from beamscope.engine.document.terminology.glossary import Entry, Glossary, read_glossary
from beamscope.engine.document.trees import make_folder, require_apart, require_no_original, write_tree
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.registry import PROJECT, require_suffix
from beamscope.engine.storage.atomic import require_writable, write_file
from beamscope.engine.trace import Trace


@dataclass(frozen=True)
class JobPlan:
    """What is translated, with what, and where the results go."""

    input: Path
    pair: tuple[str, str]
    output: Path | None = None
    project: Path | None = None
    glossary: Path | None = None
    memory: Path | None = None
    client: str = ""
    encodings: Encodings = field(default_factory=dict)
    format: str = ""  # Of a single file. By default its extension says which.
    keeps_lines: bool = False  # Plain text is read line by line.
    model: str = ""  # The one that the project goes on with.
    drafted_by: Callable[[], str] = str  # Once it has run, the name of the model, unless there were two.


@dataclass(frozen=True)
class JobResult:
    files: list[ClientFile]
    rows: list[Row]
    traces: list[tuple[Trace, ...]]  # For each row.
    skipped: list[Skipped]
    notes: list[str]

    @property
    def translated(self) -> list[str]:
        """The names of the files that were translated."""
        failed = set(self.failed)
        return [file.name for file in self.files if file.name not in failed]

    @property
    def failed(self) -> list[str]:
        """The names of the files that have a reader, but could not be read or written."""
        return [each.name for each in self.skipped if each.is_fault]

    @property
    def warnings(self) -> list[str]:
        """The notes, why each file was left out, and the flags of each segment."""
        flags = [
            f"{self.files[row.file].name}, segment {number}: {flag.message}"
            for number, row in enumerate(self.rows, 1)
            for flag in row.flags
        ]
        return [*self.notes, *(each.message for each in self.skipped), *flags]


@dataclass(frozen=True)
class Aids:
    """The glossaries and memories that a command names, by their files' names, and a client's."""

    glossaries: dict[str, list[Entry]]
    memories: dict[str, list[Pair]]
    glossary: Glossary
    memory: Memory
    notes: list[str]


def read_aids(plan: JobPlan) -> Aids:
    """An unknown client is an error, unless a project is to be made, which starts that client's memory."""
    glossaries: dict[str, list[Entry]] = {}
    memories: dict[str, list[Pair]] = {}
    notes: list[str] = []
    if path := plan.glossary:
        glossaries[path.name], found = read_glossary(path, *plan.pair, encoding_of(path, plan.encodings))
        notes += found
    if path := plan.memory:
        memories[path.name], found = read_memory(path, *plan.pair, encoding_of(path, plan.encodings))
        notes += found
    terms, pairs = dict(glossaries), [pair for each in memories.values() for pair in each]
    if client := Client.find(plan.client, plan.pair, snapshot=True) if plan.client else None:
        with closing(client):
            terms = client.resources("glossary", Entry) | terms
            pairs = [*(p for each in client.resources("memory", Pair).values() for p in each), *pairs]
            pairs += client.pairs()
    elif plan.client:
        known = f" The clients are: {', '.join(names)}." if (names := client_names()) else ""
        message = f"Nothing is kept for the client {plan.client} in these languages yet.{known}"
        if not plan.project:
            raise BeamscopeError(message)
        notes.append(message)
    return Aids(glossaries, memories, joined_glossary(terms), Memory(pairs), notes)


def translate_job(
    plan: JobPlan, decoding: Decoding, translate: Callable[[list[Order]], Iterable[Drafted]] | None
) -> JobResult:
    """`translate` is as for `pretranslate`. What would stop the writing is refused before it is called."""
    intake = Intake([plan.input], plan.format, plan.pair[0])
    gathered = intake.read(plan.pair, plan.encodings, keeps_lines=plan.keeps_lines)
    files = gathered.files
    _require_places(plan, files)
    aids, documents = read_aids(plan), [file.document for file in files]
    fresh = fresh_rows(files)
    if plan.project:
        require_size(str(plan.input), len(fresh))
    filled = pretranslate(documents, fresh, aids.glossary, aids.memory, decoding, translate)
    rows, skipped = [row for row, _ in filled], gathered.skipped
    if plan.project:
        _keep(plan, plan.project, files, rows, aids)
    if plan.output and plan.input.is_dir():
        skipped += write_tree(plan.output, files, rows)
    elif plan.output:
        write_file(plan.output, documents[0].write(translations(documents[0], rows)))
    notes = aids.notes + file_notes(files)
    return JobResult(files, rows, [traces for _, traces in filled], skipped, notes)


def _require_places(plan: JobPlan, files: Sequence[ClientFile]) -> None:
    if project := plan.project:
        if not PROJECT.matches(project):
            raise BeamscopeError(f"A project's name ends in {PROJECT.suffix}, and {project.name} does not.")
        if os.path.lexists(project):
            raise BeamscopeError(
                f"{project} exists. Choose a new name, or update it with the revised source."
            )
    if plan.output and plan.input.is_dir():
        require_apart(plan.output, [plan.input], files)
        make_folder(plan.output)
        require_writable(plan.output / "translation")
    elif plan.output:
        require_no_original(plan.output, (plan.input, plan.glossary, plan.memory))
        require_suffix(files[0].document.file, plan.output)
        require_writable(plan.output)
    if project:
        require_writable(project)


def _keep(plan: JobPlan, path: Path, files: Sequence[ClientFile], rows: Sequence[Row], aids: Aids) -> None:
    bench = start_project(path, files, plan.input if plan.input.is_dir() else None, plan.client, rows)
    with closing(bench.project):
        note_model(bench, plan.drafted_by() or plan.model, is_only=True)
        is_folder = bool(plan.model) and Path(plan.model).is_dir()  # Its name must hold from anywhere.
        bench.project.set_fact("model", str(Path(plan.model).resolve()) if is_folder else plan.model)
        for name, entries in aids.glossaries.items():
            bench.set_resource("glossary", name, entries)
        for name, pairs in aids.memories.items():
            bench.set_resource("memory", name, pairs)
