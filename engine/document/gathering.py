"""Finding and reading the files of a job. Each file that is left out is named, with the reason."""

import os
import unicodedata
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeAlias

from beamscope.engine.document.project import ClientFile
from beamscope.engine.document.screening import other_languages, reason_to_leave_out
from beamscope.engine.errors import AbandonedError, BeamscopeError, first_line
from beamscope.engine.formats.document import Source
from beamscope.engine.formats.registry import (
    MEMORY,
    PROJECT,
    TERMBASE,
    UnknownFormatError,
    by_suffix,
    open_document,
    unread,
)
from beamscope.engine.storage.cancelling import check_cancelled, report_progress
from beamscope.engine.storage.plaintext import EncodingError, read_file

MOST_FILES = 20_000
Reading: TypeAlias = Callable[[str, Path], tuple[str, str | None]]
"""For a file's name and place, its format and its encoding. Where these are empty, the file decides."""

_SYSTEM_FILES = (".ds_store", "thumbs.db", "desktop.ini", "__macosx")
_LOCK_PREFIXES = ("~$", ".~lock.")  # Microsoft Office's and LibreOffice's, beside an open document.


class Found(NamedTuple):
    name: str  # Its path in the job's tree, with forward slashes.
    path: Path
    is_chosen: bool = False  # The user named the file itself, and not just its folder.


class Skipped(NamedTuple):
    name: str
    message: str  # A sentence that names the file.
    is_fault: bool = False  # It should have been translated, but could not be read or written.


@dataclass
class Listing:
    found: list[Found] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


@dataclass
class Gathered:
    files: list[ClientFile] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)

    def require_files(self, where: str) -> None:
        if not self.files:
            reasons = " ".join(
                each.message for each in sorted(self.skipped, key=lambda s: not s.is_fault)[:5]
            )
            raise BeamscopeError(f"{where} has no file that can be translated. {reasons}".rstrip())


def list_folder(folder: Path, prefix: str = "") -> Listing:
    """The files in a folder's tree that have a reader, sorted by name. Each name gets the `prefix`."""
    listing, root = Listing(), folder.resolve()
    for entry in _walk(root, root, prefix):
        if isinstance(entry, Found):
            listing.found.append(entry)
        else:
            listing.skipped.append(entry)
        if len(listing.found) > MOST_FILES:
            raise BeamscopeError(f"{folder} has more than the {MOST_FILES:,} files that a job may have.")
    return listing


def list_paths(paths: Sequence[Path], root: Path | None = None) -> Listing:
    """Files and folders, named as by `name_in`."""
    listing = Listing()
    for path in paths:
        place = path.resolve()
        if place.is_dir():
            inner = list_folder(place, "" if place == root else f"{name_in(root, place)}/")
            listing.found += inner.found
            listing.skipped += inner.skipped
        elif reason := _reason_to_skip(place, place.parent):
            listing.skipped.append(Skipped(path.name, f"{path.name} {reason}.", not place.exists()))
        else:
            listing.found.append(Found(name_in(root, path), place, is_chosen=True))
    return listing


def name_in(root: Path | None, path: Path) -> str:
    """Its name in the tree of a job whose folder is `root`. What lies elsewhere goes to the top."""
    place = path.parent.resolve() / path.name
    return place.relative_to(root).as_posix() if root and place.is_relative_to(root) else path.name


def read_files(
    listing: Listing,
    pair: tuple[str, str],
    reading: Reading = lambda name, path: ("", None),
    held: Collection[str] = (),
) -> Gathered:
    """A file that cannot be read does not stop the others.

    One that seems not to be meant for translation is left out, unless it was chosen, or is `held` by
    the project already.
    """
    editions = other_languages({*held, *(each.name for each in listing.found)}, pair[0])
    gathered, names = Gathered(skipped=list(listing.skipped)), set[str]()
    for done, (name, path, is_chosen) in enumerate(listing.found):
        report_progress(done, len(listing.found))
        try:
            if name in names:
                raise BeamscopeError(f"Another file of this job is named {name}.")
            format, encoding = reading(name, path)
            data = read_file(path)
            reason = f"is {editions[name]} in another language" if name in editions else ""
            in_job = Path(*path.parts[-len(Path(name).parts) - 1 :])
            if not (is_chosen or name in held) and (
                reason := reason or reason_to_leave_out(in_job, data, pair[0])
            ):
                gathered.skipped.append(Skipped(name, f"{name} {reason}."))
                continue
            document = open_document(Source(name, data, *pair, encoding, format))
        except AbandonedError:
            raise
        except Exception as error:  # Even a fault in a reader must not cost the other files.
            gathered.skipped.append(Skipped(name, naming(name, _cause(error)), is_fault=True))
        else:
            names.add(name)
            gathered.files.append(ClientFile(document, path))
    return gathered


def file_notes(files: Sequence[ClientFile]) -> list[str]:
    """What the readers have to say about the files, such as parts that are not translated."""
    return [naming(file.name, note) for file in files for note in file.document.notes]


def naming(name: str, message: str) -> str:
    """A message about a file, with the file's name before it unless it has that already."""
    return message if name in message else f"{name}: {message}"


def _cause(error: Exception) -> str:
    """Without a remedy that only the command line has."""
    if not isinstance(error, BeamscopeError):
        return f"Its reader failed ({type(error).__name__}: {first_line(error)})."
    if isinstance(error, EncodingError):
        return f"{error.cause} Save it as UTF-8, or name its encoding."
    return error.cause if isinstance(error, UnknownFormatError) else str(error)


def _walk(folder: Path, root: Path, prefix: str) -> Iterator[Found | Skipped]:
    check_cancelled()
    try:
        paths = sorted(folder.iterdir(), key=lambda path: (path.name.casefold(), path.name))
    except OSError as error:
        if folder == root:
            raise BeamscopeError(f"Cannot read {folder}: {error.strerror}.") from error
        yield Skipped(prefix, f"Cannot read {prefix}: {error.strerror}.", is_fault=True)
        return
    for path in paths:
        if path.name.lower() in _SYSTEM_FILES or PROJECT.suffix in path.name:  # With its lock and journal.
            continue
        name = prefix + path.name
        if any(unicodedata.category(character) == "Cs" for character in name):
            shown = os.fsencode(name).decode(errors="replace")
            yield Skipped(shown, f"The name of {shown} is not UTF-8. Rename it.", is_fault=True)
        elif reason := _reason_to_skip(path, root):
            yield Skipped(name, f"{name} {reason}.")
        elif os.path.isdir(path):  # noqa: PTH112  Unlike Path's, it never raises.
            yield from _walk(path, root, f"{name}/")
        else:
            yield Found(name, path)


def _reason_to_skip(path: Path, root: Path) -> str:
    """The rest of a sentence that begins with its name. Empty for a file to read or a folder to enter."""
    is_folder = os.path.isdir(path)  # noqa: PTH112
    if path.name.startswith(_LOCK_PREFIXES):
        return "is the lock file of an open document"
    if path.name.startswith("."):
        return "is hidden"
    if os.path.islink(path):  # noqa: PTH114
        if is_folder:
            return "is a link to a folder, which is not followed"
        if not Path(os.path.realpath(path)).is_relative_to(root):
            return "is a link that leads out of the folder, which is not followed"
    if is_folder:
        return "holds the libraries of a program" if path.name == "node_modules" else ""
    if not os.path.isfile(path):  # noqa: PTH113
        return "is no file that can be read"
    if by_suffix(path.suffix):
        return ""
    kind = unread(path.suffix)
    if MEMORY.matches(path) or TERMBASE.matches(path):
        return f"is {kind}, not a document"
    return f"is {kind}, which has no reader" if kind else "has no reader"
