"""How every stored format is versioned: a newer file is refused by name, and an older one is upgraded."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from beamscope.engine.errors import BeamscopeError, first_line
from beamscope.engine.storage.atomic import write_file

T = TypeVar("T")


class NewerVersionError(BeamscopeError):
    """A later release wrote the file."""


class DamagedFileError(BeamscopeError):
    """The file could be read, but does not hold what it should."""


def upgrades_due(upgrades: Sequence[T], version: int, path: str | os.PathLike[str], noun: str) -> Sequence[T]:
    """Those that a file of this version needs, in order. The first of `upgrades` leads from 1 to 2."""
    if version > (newest := len(upgrades) + 1):
        raise NewerVersionError(
            f"{path} is a version {version} {noun}: a newer Beamscope wrote it, and this one reads up to "
            f"version {newest}. Update Beamscope to open it."
        )
    return upgrades[max(version, 1) - 1 :]


@dataclass
class _Header:
    version: int = 1


@dataclass(frozen=True)
class JsonFormat(Generic[T]):
    """A small JSON file that holds the dataclass `kind`, and its `version`."""

    kind: type[T]
    noun: str  # For messages, as in "list of added models".
    remedy: str = ""  # For a file that cannot be read.
    upgrades: Sequence[Callable[[dict[str, Any]], None]] = ()  # Each changes the parsed JSON in place.

    def read(self, path: Path) -> T | None:
        """None if there is no such file. An upgrade reaches the file only when it is next written."""
        try:
            content = path.read_bytes()
            version = msgspec.json.decode(content, type=_Header).version  # A newer one may have any shape.
            for upgrade in upgrades_due(self.upgrades, version, path, self.noun):
                upgrade(fields := msgspec.json.decode(content))
                content = msgspec.json.encode(fields)
            return msgspec.json.decode(content, type=self.kind)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except NewerVersionError:
            raise
        except (OSError, ValueError, TypeError, LookupError, RecursionError, BeamscopeError) as error:
            message = f"Cannot read the {self.noun} {path} ({first_line(error)}). {self.remedy}".rstrip()
            raise (BeamscopeError if isinstance(error, OSError) else DamagedFileError)(message) from error

    def write(self, path: Path, value: T) -> None:
        with suppress(OSError):  # Writing the file reports the cause.
            path.parent.mkdir(parents=True, exist_ok=True)
        fields = {"version": len(self.upgrades) + 1, **msgspec.to_builtins(value, order="deterministic")}
        write_file(path, msgspec.json.format(msgspec.json.encode(fields)))
