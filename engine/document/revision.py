"""Starting a project, and taking a revised source into one. Whatever is replaced is kept aside."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path, PurePath

from beamscope.engine.document.changes import carry_job, predecessors
from beamscope.engine.document.gathering import Gathered, Listing, Skipped, list_folder, name_in, read_files
from beamscope.engine.document.migration import earlier_translations, homeless_comments
from beamscope.engine.document.project import ClientFile, DocumentProject
from beamscope.engine.document.references import KINDS
from beamscope.engine.document.resources import EARLIER
from beamscope.engine.document.rows import Row
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import Source
from beamscope.engine.formats.registry import open_document
from beamscope.engine.storage.plaintext import read_file
from beamscope.engine.storage.store import as_json
from beamscope.engine.text.counting import counted

Encodings = Mapping[Path, str]
"""By the place of a file, or of a folder for those of its files that are not UTF-8."""


class Earlier(Enum):
    """What lies where a job's project is to be saved."""

    NOTHING = auto()
    SAME_FILE = auto()
    OTHER_VERSION = auto()  # A project for the same languages, and for a folder or a file of the same format.
    OTHER_WORK = auto()


@dataclass
class Revision:
    """The files that a project is to have, each with the number of the file that it replaces, if any."""

    files: list[ClientFile]
    before: dict[int, int]
    folder: Path | None
    skipped: list[Skipped] = field(default_factory=list)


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
            is_same = _content(source) in [file.data for file in alike]
    except BeamscopeError:
        return Earlier.OTHER_WORK
    return Earlier.SAME_FILE if is_same else Earlier.OTHER_VERSION


def _holds_folder(held: dict[str, bytes], folder: Path, pair: tuple[str, str], encodings: Encodings) -> bool:
    """Whether these files, by name, are just those of the folder that can be read."""
    places = dict(found := list_folder(folder).found)
    if any(name not in places or _content(places[name]) != data for name, data in held.items()):
        return False
    others = Listing([each for each in found if each.name not in held])
    return not read_files(others, pair, lambda _, path: ("", encoding_of(path, encodings))).files


def revised_sources(bench: Workbench) -> list[Path]:
    """The client's files that have changed since the project took its copies, other than by an export."""
    exported = bench.project.fact("exported")
    return [
        origin
        for document, origin in bench.files
        if (data := _content(origin)) not in (None, document.file.data) and digest(data or b"") != exported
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
            if source.is_dir():
                revision = _with_folder(old, source.resolve(), encodings or {})
            else:
                _put_file(old, revision, source, encodings or {})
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


def encoding_of(path: Path, encodings: Encodings) -> str | None:
    if found := encodings.get(path):
        return found
    real = path.resolve()
    for place, name in encodings.items():
        if real == place.resolve() or (
            real.is_relative_to(place.resolve()) and not _is_utf8(_content(path) or b"")
        ):
            return name
    return None


def _is_utf8(data: bytes) -> bool:
    try:
        return "\0" not in data.decode()
    except UnicodeError:
        return False


def _content(path: Path) -> bytes | None:
    try:
        return read_file(path) if os.path.isfile(path) else None  # noqa: PTH113  Unlike Path's, it never raises.
    except BeamscopeError:
        return None


def _reading(earlier: ClientFile | None, path: Path, encodings: Encodings) -> tuple[str, str | None]:
    """The format and encoding of a file's next version. Its translations fit its own reading best."""
    named = encoding_of(path, encodings)
    if earlier is None or PurePath(earlier.name).suffix.lower() != path.suffix.lower():
        return "", named
    file = earlier.document.file
    return file.format, named or (None if _has_become_utf8(file.data, path) else file.encoding)


def _has_become_utf8(earlier: bytes, path: Path) -> bool:
    """The earlier version's code page would then garble the file unseen."""
    data = _content(path) or b""
    return data != earlier and not data.isascii() and _is_utf8(data)


def _with_folder(old: Workbench, folder: Path, encodings: Encodings) -> Revision:
    """The folder replaces the files that came from it, or else from the project's folder. Others stay."""
    numbers = range(len(old.files))
    prefix = next(filter(None, (_prefix(file, folder) for file in old.files)), "")
    if prefix:
        replaced = [number for number in numbers if old.files[number].name.startswith(prefix)]
    else:
        replaced = [
            n for n in numbers if old.folder is None or old.files[n].origin.is_relative_to(old.folder)
        ]
    by_name = {file.name: file for file in old.files}
    gathered = read_files(
        list_folder(folder, prefix), old.pair, lambda name, path: _reading(by_name.get(name), path, encodings)
    )
    gathered.require_files(str(folder))
    names = {file.name for file in gathered.files}
    replaced = [n for n in replaced if not _was_skipped(old.files[n].name, gathered)]
    replaced = sorted({*replaced, *(n for n in numbers if old.files[n].name in names)})
    before = predecessors(old.files, old.rows, gathered.files, replaced)
    if len(replaced) == len(gathered.files) == 1:
        before = {0: replaced[0]}
    entries = [(file, before.get(number)) for number, file in enumerate(gathered.files)]
    entries += [(old.files[number], number) for number in sorted(set(numbers) - set(replaced))]
    entries.sort(key=lambda entry: entry[0].name.casefold().split("/"))
    before = {number: earlier for number, (_, earlier) in enumerate(entries) if earlier is not None}
    return Revision([file for file, _ in entries], before, old.folder if prefix else folder, gathered.skipped)


def _was_skipped(name: str, gathered: Gathered) -> bool:
    """Whether a file is still there but was not read, so that it must not count as gone."""
    return any(name == each.name or name.startswith(f"{each.name.rstrip('/')}/") for each in gathered.skipped)


def _prefix(file: ClientFile, folder: Path) -> str:
    """The folder's own name in the job's tree, as in "help/", if the file came from it."""
    if not file.origin.is_relative_to(folder):
        return ""
    inner = file.origin.relative_to(folder).as_posix()
    return file.name.removesuffix(inner) if file.name.endswith(f"/{inner}") else ""


def _put_file(old: Workbench, revision: Revision, path: Path, encodings: Encodings) -> None:
    """Put a file in the place of the one that it is the next version of, or else after the others."""
    files, data = revision.files, read_file(path)
    is_inside = old.folder is not None and path.resolve().is_relative_to(old.folder)
    number = _namesake(files, path, name_in(old.folder, path) if is_inside else "") if old.is_tree else 0
    format, encoding = _reading(None if number is None else files[number], path, encodings)

    def read(name: str) -> ClientFile:
        return ClientFile(open_document(Source(name, data, *old.pair, encoding, format)), path.resolve())

    if number is None:  # In the project's own folder, a file that is still there has not been renamed.
        among = [n for n, file in enumerate(old.files) if not (is_inside and os.path.lexists(file.origin))]
        like = predecessors(old.files, old.rows, [read(path.name)], among).get(0)
        number = next((new for new, earlier in revision.before.items() if earlier == like), None)
    if number is None:
        files.append(read(name_in(old.folder, path)))
    else:
        beside = PurePath(files[number].name).with_name(path.name).as_posix()
        files[number] = read(name_in(old.folder, path) if is_inside else beside)


def _namesake(files: Sequence[ClientFile], path: Path, name: str) -> int | None:
    """The file that came from `path` or has its `name`, or else whose name fits the longest end of it."""
    place = path.resolve()
    for number, file in enumerate(files):
        if file.origin == place or file.name == name:
            return number
    if name:
        return None
    named = [number for number, file in enumerate(files) if PurePath(file.name).name == path.name]
    fitting = [number for number in named if place.as_posix().endswith(f"/{files[number].name}")]
    if len(named) > 1 and not fitting:
        options = " or ".join(files[number].name for number in named[:5])
        raise BeamscopeError(f"{path} could be {options}. Give the whole folder.")
    return max(fitting or named, key=lambda number: len(files[number].name), default=None)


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
