"""The folders of the models that are taught in the window. It needs no torch."""

from itertools import count
from pathlib import Path

import regex

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.registry.taught import read_taught
from beamscope.engine.training.runs import runs_folder

_LONGEST = 60  # Characters.
_NOT_IN_NAMES = r"[^\w \-()+&]"  # Every system can name a folder with the others.


def folder_named(name: str) -> Path:
    """Of a new model, or of an unfinished one. It is not made."""
    if not name.strip() or len(name) > _LONGEST or regex.search(_NOT_IN_NAMES, name):
        raise BeamscopeError(
            f"Give the model a name of up to {_LONGEST} letters, digits, spaces and hyphens."
        )
    if not _is_free(folder := _folder(name.strip())):
        raise BeamscopeError(f"There is a model named {folder.name} already. Choose another name.")
    return folder


def suggested_name(title: str) -> str:
    """The first after `title` that no finished model has."""
    stem = regex.sub(_NOT_IN_NAMES, "-", title)[: _LONGEST - 5].strip() or "Taught"
    names = (f"{stem} {number}" if number > 1 else stem for number in count(1))
    return next(name for name in names if _is_free(_folder(name)))


def is_unfinished(folder: Path) -> bool:
    """Whether it holds a run that can be resumed."""
    try:
        taught = read_taught(folder)
    except BeamscopeError:
        return False
    return taught is not None and taught.comparison is None


def _folder(name: str) -> Path:
    return runs_folder().with_name("taught") / name


def _is_free(folder: Path) -> bool:
    return is_unfinished(folder) or not any(folder.glob("*"))
