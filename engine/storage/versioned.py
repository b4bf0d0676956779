"""Small versioned JSON files in the configuration folder."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec

from beamscope.engine.errors import BeamscopeError, first_line
from beamscope.engine.storage.atomic import replacing

_T = TypeVar("_T")


@dataclass
class _Versioned:
    version: int = 1


def read_stored(path: Path, kind: type[_T], version: int, what: str, remedy: str) -> _T | None:
    """None if there is no such file. The version is read first, as a newer file may have another shape."""
    try:
        content = path.read_bytes()
        if msgspec.json.decode(content, type=_Versioned).version > version:
            raise ValueError("a newer Beamscope wrote it")
        return msgspec.json.decode(content, type=kind)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError) as error:
        raise BeamscopeError(f"Cannot read {what} in {path} ({first_line(error)}). {remedy}") from error


def write_stored(path: Path, value: object) -> None:
    with suppress(OSError):  # Writing the file reports the cause.
        path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(msgspec.json.format(msgspec.json.encode(value, order="deterministic")))
