"""A versioned zip file with a manifest, as traces and lessons are."""

import os
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec

from beamscope.engine.errors import BeamscopeError, first_line
from beamscope.engine.storage.atomic import replacing
from beamscope.engine.storage.cancelling import cancellable
from beamscope.engine.storage.versioned import upgrades_due

LARGEST_CONTENT = 4 * 2**30
MANIFEST = "manifest.json"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError, ValueError)


@dataclass
class _Manifest:
    format: str
    version: int


@dataclass(frozen=True)
class ArchiveFormat:
    name: str  # In the manifest.
    noun: str  # For messages, as in "trace file".
    remedy: str  # For content that is too large.
    upgrades: Sequence[Callable[[dict[str, bytes]], None]] = ()  # Each changes the members in place.
    compression: int | None = None  # zlib's level.

    def write(self, path: str | os.PathLike[str], members: Mapping[str, bytes]) -> None:
        if sum(map(len, members.values())) > LARGEST_CONTENT:
            raise BeamscopeError(f"This would exceed the 4 GB that a {self.noun} holds. {self.remedy}")
        with (
            replacing(path) as file,
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=self.compression) as archive,
        ):
            archive.writestr(MANIFEST, msgspec.json.encode(_Manifest(self.name, len(self.upgrades) + 1)))
            for name, content in cancellable(members.items()):
                archive.writestr(name, content)

    @contextmanager
    def open(self, path: str | os.PathLike[str]) -> Iterator[Callable[[str], bytes]]:
        """A function that reads a member, as of today's version. A ValueError in the block is damage."""
        try:
            file = Path(path).open("rb")  # noqa: SIM115
        except OSError as error:
            raise BeamscopeError(f"Cannot open {path}: {error.strerror}.") from error
        try:
            with file, zipfile.ZipFile(file) as archive:
                if sum(member.file_size for member in archive.infolist()) > LARGEST_CONTENT + 1024:
                    raise BeamscopeError(f"{path} unpacks to more than the 4 GB that a {self.noun} may hold.")
                manifest = msgspec.json.decode(archive.read(MANIFEST), type=_Manifest)
                if manifest.format != self.name:
                    raise ValueError(f"its format is {manifest.format!r}")
                if upgrades := upgrades_due(self.upgrades, manifest.version, path, self.noun):
                    members = {name: archive.read(name) for name in archive.namelist()}
                    for upgrade in upgrades:
                        upgrade(members)
                    yield members.__getitem__
                else:
                    yield archive.read
        except _DAMAGE as error:
            raise BeamscopeError(
                f"{path} is damaged or is not a {self.noun} ({first_line(error)})."
            ) from error


def member_names(path: Path) -> list[str]:
    """Empty if it cannot be read as a zip file."""
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.namelist()
    except _DAMAGE:
        return []
