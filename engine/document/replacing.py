"""Which of a project's files a revised folder or file replaces, and which stay."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from beamscope.engine.document.changes import predecessors
from beamscope.engine.document.encodings import Encodings, content_of, encoding_of, is_utf8
from beamscope.engine.document.gathering import Gathered, Skipped, list_folder, name_in, read_files
from beamscope.engine.document.project import ClientFile
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import Source
from beamscope.engine.formats.registry import open_document
from beamscope.engine.storage.plaintext import read_file


@dataclass
class Revision:
    """The files that a project is to have, each with the number of the file that it replaces, if any."""

    files: list[ClientFile]
    before: dict[int, int]
    folder: Path | None
    skipped: list[Skipped] = field(default_factory=list)


def _reading(earlier: ClientFile | None, path: Path, encodings: Encodings) -> tuple[str, str | None]:
    """The format and encoding of a file's next version. Its translations fit its own reading best."""
    named = encoding_of(path, encodings)
    if earlier is None or PurePath(earlier.name).suffix.lower() != path.suffix.lower():
        return "", named
    file = earlier.document.file
    return file.format, named or (None if _has_become_utf8(file.data, path) else file.encoding)


def _has_become_utf8(earlier: bytes, path: Path) -> bool:
    """The earlier version's code page would then garble the file unseen."""
    data = content_of(path) or b""
    return data != earlier and not data.isascii() and is_utf8(data)


def with_folder(old: Workbench, folder: Path, encodings: Encodings) -> Revision:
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
        list_folder(folder, prefix),
        old.pair,
        lambda name, path: _reading(by_name.get(name), path, encodings),
        by_name,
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


def put_file(old: Workbench, revision: Revision, path: Path, encodings: Encodings, *, is_only: bool) -> None:
    """Put a file in the place of the one that it is the next version of, or else after the others.

    If it `is_only`, with no others beside it, it replaces a project's single file whatever their names.
    """
    files, data = revision.files, read_file(path)
    is_inside = old.folder is not None and path.resolve().is_relative_to(old.folder)
    name = name_in(old.folder, path) if is_inside else ""
    number = 0 if is_only and not old.is_tree else _namesake(files, path, name)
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
        files[number] = read(name or beside)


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
