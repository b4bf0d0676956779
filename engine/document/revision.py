"""Starting a project, and taking a revised source into one. Whatever is replaced is kept aside."""

import hashlib
import os
from collections.abc import Sequence
from contextlib import closing
from enum import Enum, auto
from pathlib import Path, PurePath

from beamscope.engine.document.changes import carry_job
from beamscope.engine.document.encodings import Encodings, content_of, encoding_of
from beamscope.engine.document.gathering import Listing, list_folder, read_files
from beamscope.engine.document.migration import earlier_translations, homeless_comments
from beamscope.engine.document.project import ClientFile, DocumentProject
from beamscope.engine.document.references import KINDS
from beamscope.engine.document.replacing import Revision, put_file, with_folder
from beamscope.engine.document.resources import EARLIER
from beamscope.engine.document.rows import Row
from beamscope.engine.document.screening import other_languages
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import Source
from beamscope.engine.storage.store import as_json
from beamscope.engine.text.counting import counted


class Earlier(Enum):
    """What lies where a job's project is to be saved."""

    NOTHING = auto()
    SAME_FILE = auto()
    OTHER_VERSION = auto()  # A project for the same languages, and for a folder or a file of the same format.
    OTHER_WORK = auto()


def earlier_work(
    path: Path, pair: tuple[str, str], source: Path, encodings: Encodings | None = None
) -> Earlier:
    """How the project at `path` stands to a client's file or folder."""
    if not os.path.lexists(path):
        return Earlier.NOTHING
    try:
        with closing(DocumentProject(path, snapshot=True)) as project:
            own, origins, folder = project.originals(), project.origins(), project.fact("folder")
            if project.pair != pair or source.is_dir() != bool(folder):
                return Earlier.OTHER_WORK
        if folder:
            held = {
                file.name: file.data
                for file, at in zip(own, origins, strict=True)
                if at.is_relative_to(folder)
            }
            is_same = _holds_folder(held, source, pair, encodings or {})
        else:
            alike = [file for file in own if PurePath(file.name).suffix.lower() == source.suffix.lower()]
            if not alike:
                return Earlier.OTHER_WORK
            is_same = content_of(source) in [file.data for file in alike]
    except BeamscopeError:
        return Earlier.OTHER_WORK
    return Earlier.SAME_FILE if is_same else Earlier.OTHER_VERSION


def _holds_folder(held: dict[str, bytes], folder: Path, pair: tuple[str, str], encodings: Encodings) -> bool:
    """Whether these files, by name, are just those of the folder that can be read."""
    found = list_folder(folder).found
    places = {each.name: each.path for each in found}
    if any(name not in places or content_of(places[name]) != data for name, data in held.items()):
        return False
    editions = other_languages(places, pair[0])
    others = Listing([each for each in found if each.name not in held and each.name not in editions])
    return not read_files(others, pair, lambda _, path: ("", encoding_of(path, encodings))).files


def revised_sources(bench: Workbench) -> list[Path]:
    """The client's files that have changed since the project took its copies, other than by an export."""
    exported = bench.project.fact("exported")
    return [
        origin
        for document, origin in bench.files
        if (data := content_of(origin)) not in (None, document.file.data) and digest(data or b"") != exported
    ]


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def start_project(
    path: Path,
    files: Sequence[ClientFile],
    folder: Path | None = None,
    client: str = "",
    rows: Sequence[Row] | None = None,
) -> Workbench:
    """`folder` is the client's, if the files are its tree. `rows` are theirs, if they are pre-translated."""
    project = DocumentProject.create(path, files, rows, folder=str(folder.resolve()) if folder else "")
    try:
        bench = Workbench(project, [file.document for file in files])
        if client:
            bench.set_client(client)
            bench.notes.insert(0, bench.references.summary())
    except BaseException:
        project.close()
        raise
    if replaced := project.replaced:
        bench.notes.insert(0, f"The earlier project is kept as {replaced.name}.")
    return bench


def revise_project(path: Path, sources: Sequence[Path], encodings: Encodings | None = None) -> Workbench:
    """Take the next version of a project's folder, or of some of its files.

    The result's `notes` say what changed, and its `skipped` name the files that were left out.
    """
    old = Workbench.open(path, snapshot=True)
    with closing(old.project):
        revision = Revision(list(old.files), {number: number for number in range(len(old.files))}, old.folder)
        for source in sources:
            if not source.is_dir():
                put_file(old, revision, source, encodings or {}, is_only=len(sources) == 1)
            elif len(sources) == 1:
                revision = with_folder(old, source.resolve(), encodings or {})
            else:
                raise BeamscopeError(f"A folder stands for the whole job, so give {source.name} by itself.")
        return _rewrite(old, revision)


def remove_file(path: Path, number: int) -> Workbench:
    """Its translations stay in the memory of earlier translations."""
    old = Workbench.open(path, snapshot=True)
    with closing(old.project):
        others = [other for other in range(len(old.files)) if other != number]
        if not others:
            raise BeamscopeError("A project needs at least one file.")
        return _rewrite(old, Revision([old.files[n] for n in others], dict(enumerate(others)), old.folder))


def update_project(
    project: str | os.PathLike[str], input: str | os.PathLike[str], *, encoding: str | None = None
) -> list[str]:
    """Take a revised file or folder into a document project, keep the work, and return what changed.

    A file in the folder that cannot be read is named there, and the project keeps its earlier version.
    """
    bench = revise_project(Path(project), [Path(input)], {Path(input): encoding} if encoding else {})
    with closing(bench.project):
        return [*bench.notes, *(each.message for each in bench.skipped)]


def _rewrite(old: Workbench, revision: Revision) -> Workbench:
    """Unchanged segments keep their translations and states. The translator's others go into a memory."""
    project, files = old.project, revision.files
    folder = str(revision.folder or "")
    if folder == project.fact("folder") and _copies(files) == _copies(old.files):
        bench = Workbench.open(project.path, old.documents)
        bench.notes.insert(0, "Nothing has changed.")
        bench.skipped = revision.skipped
        return bench
    carried = carry_job(old.files, old.rows, files, revision.before)
    own = [row for row in carried.left if row.target is not None and row.state != "machine"]
    resources: dict[tuple[str, str], Sequence[object]] = {}
    for kind, entry in KINDS.items():
        held: dict[str, list[object]] = project.resources(kind, entry)
        resources |= {(kind, name): entries for name, entries in held.items()}
    resources |= earlier_translations(project, own)
    facts = project.facts() | {"folder": folder, "place": ""}
    if old.folder and old.folder != revision.folder:
        facts["earlier folders"] = as_json([str(each) for each in old.client_folders])
    new = DocumentProject.create(project.path, files, carried.rows, resources, **facts)
    try:
        bench = Workbench(new, [file.document for file in files])
        bench.fill_repeats()
        bench.fill_from_memory([row for row in bench.rows if row.state == "new"])
        bench.check_all()
        bench.references.catch_up()
    except BaseException:
        new.close()
        raise
    bench.notes[:0] = [
        _summary(bench, len(own)),
        *_file_changes(old, revision),
        *homeless_comments(carried.left),
    ]
    bench.skipped = revision.skipped
    return bench


def _copies(files: Sequence[ClientFile]) -> dict[str, tuple[Source, Path]]:
    return {file.name: (file.document.file, file.origin) for file in files}


def _summary(bench: Workbench, retired: int) -> str:
    kept = sum(row.target is not None and row.origin != "file" for row in bench.rows)
    waiting = [row for row in bench.rows if row.state == "new"]
    changed = sum(row.previous is not None for row in waiting)
    note = f"This is the new version of {bench.title}: {counted(kept, 'translation')} kept, "
    note += f"{counted(changed, 'segment')} changed, {len(waiting) - changed:,} new."
    if retired:
        note += f" The memory “{EARLIER}” keeps {counted(retired, 'translation')} of earlier text."
    if replaced := bench.project.replaced:
        note += f" The earlier project is kept as {replaced.name}."
    return note


def _file_changes(old: Workbench, revision: Revision) -> list[str]:
    notes = []
    for number, file in enumerate(revision.files):
        if number not in revision.before:
            notes.append(f"{file.name} is new.")
        elif (name := old.files[revision.before[number]].name) != file.name:
            notes.append(f"{name} is now {file.name}.")
    kept = set(revision.before.values())
    return notes + [f"{file.name} is gone." for number, file in enumerate(old.files) if number not in kept]
