"""Writing the translations of many files as a tree of the same shape, clear of the client's originals."""

import os
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path, PurePosixPath

from beamscope.engine.document.gathering import Skipped, naming
from beamscope.engine.document.project import ClientFile
from beamscope.engine.document.rows import Row, require_sound_tags, translations
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.storage.atomic import is_same_file, write_file
from beamscope.engine.storage.cancelling import report_progress


def require_apart(output: Path, folders: Sequence[Path], files: Sequence[ClientFile]) -> None:
    """Refuse an output folder that would put a translation over an original, or into a client's folder."""
    if os.path.lexists(output) and not output.is_dir():
        raise BeamscopeError(f"{output} is a file, and these translations need a folder.")
    originals = {_identity(file.origin) for file in files}
    places = [_place(output, file.name) for file in files]
    parents = {each for path in places for each in Path(os.path.realpath(path)).parents}
    for folder in folders:
        if any(is_same_file(parent, folder) for parent in parents):
            raise BeamscopeError(
                f"{output} would put translations among the originals. Choose a folder outside {folder}."
            )
    for place in places:
        if _identity(place) in originals:
            raise BeamscopeError(f"{place} is the client's own file. Choose another folder.")


def require_no_original(output: Path, originals: Iterable[Path | None]) -> None:
    """Refuse to write one file over any of the client's."""
    if any(path and is_same_file(output, path) for path in originals):
        raise BeamscopeError(f"{output} is the client's own file. Choose another name.")


def write_tree(output: Path, files: Sequence[ClientFile], rows: Sequence[Row]) -> list[Skipped]:
    """Write each file under its own name, and return those that failed. They do not stop the others."""
    by_file = {number: list(own) for number, own in groupby(rows, lambda row: row.file)}
    failures, first = [], 1
    for number, file in enumerate(files):
        report_progress(number, len(files))
        own, place = by_file.get(number, []), _place(output, file.name)
        try:
            require_sound_tags(file.document, own, first)
            data = file.document.write(translations(file.document, own))
            make_folder(place.parent)
            write_file(place, data)
        except BeamscopeError as error:
            failures.append(Skipped(file.name, naming(file.name, str(error)), is_fault=True))
        first += len(own)
    return failures


def _place(output: Path, name: str) -> Path:
    """A project may come from someone else, so its names are not trusted to stay inside the folder."""
    place = output.joinpath(*PurePosixPath(name).parts)
    if ".." in Path(name).parts or Path(name).anchor or place == output:
        raise BeamscopeError(f"The name {name} leads out of the folder {output}.")
    return place


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BeamscopeError(f"Cannot make the folder {folder}: {error.strerror}.") from error


def _identity(path: Path) -> object:
    """Equal for two paths to one file, through links or in another letter case."""
    try:
        status = path.stat()
    except OSError:
        return os.path.realpath(path)
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)
