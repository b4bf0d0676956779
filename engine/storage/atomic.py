"""Writing a file so that a failure leaves the old one whole, and no draft behind."""

import os
import platform
import re
import secrets
import shutil
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.storage.cancelling import commit

_DRAFT = re.compile(r"\.(?:(?P<host>[0-9a-f]{8})-(?P<process>\d{1,9})-)?[0-9a-f]{12}\.part")
_ABANDONED_AFTER = 24 * 3600  # Seconds, for a draft whose writer is on another computer.


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` when the block ends without an error, and is not cancelled."""
    target = Path(path)
    with _explaining(path):
        if target.exists() and not target.is_file():  # A device or a pipe must not be replaced.
            commit()
            with target.open("wb") as file:
                yield file
            return
        target = target.resolve()
        with drafting(target) as draft:
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            commit()
            draft.replace(target)


def write_file(path: str | os.PathLike[str], content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


@contextmanager
def drafting(target: Path) -> Iterator[Path]:
    """A new, hidden file beside `target`, which is removed unless the block moves it into place."""
    if is_read_only(target):
        raise BeamscopeError(f"{target} is read-only, so it is not replaced. Choose another name.")
    _clear_abandoned(target.parent)
    draft = target.with_name(f".{_host()}-{os.getpid()}-{secrets.token_hex(6)}.part")
    try:
        draft.touch(exist_ok=False)
        yield draft
    finally:
        with suppress(OSError):
            draft.unlink()


def require_writable(path: Path) -> None:
    """Raise now what `replacing` would raise after a long job."""
    with _explaining(path):
        if path.is_dir():
            raise BeamscopeError(f"Cannot write {path}: it is a folder.")
        if path.is_file() or not path.exists():
            with drafting(path.resolve()):
                pass


def is_read_only(path: Path) -> bool:
    """Its mode counts too, because the system lets an administrator write to any file."""
    return path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222)


def is_same_file(one: Path, other: Path) -> bool:
    """Some file systems ignore letter case, so names alone do not tell."""
    try:
        return one.samefile(other)
    except OSError:
        return os.path.realpath(one) == os.path.realpath(other)


def _clear_abandoned(folder: Path) -> None:
    """Remove the drafts of writers that were killed."""
    for draft in folder.glob(".*.part"):
        with suppress(OSError):
            if (name := _DRAFT.fullmatch(draft.name)) and _is_abandoned(draft, name):
                draft.unlink()


def _is_abandoned(draft: Path, name: re.Match[str]) -> bool:
    import psutil

    if name["host"] == _host():
        return not psutil.pid_exists(int(name["process"]))
    return time.time() - draft.stat().st_mtime > _ABANDONED_AFTER


def _host() -> str:
    return f"{zlib.crc32(os.fsencode(platform.node())):08x}"


@contextmanager
def _explaining(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BeamscopeError(f"Cannot write {path}: {error.strerror}.") from error
