"""Claiming a folder for a run."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.storage.locking import ProjectInUseError, WriterLock


def require_empty(folder: Path, *, is_resumable: bool) -> None:
    """A folder that does not exist yet will do."""
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        advice = "Resume its run, or choose" if is_resumable else "Choose"
        raise BeamscopeError(
            f"{folder} is not an empty folder, and nothing in it is replaced. {advice} another."
        )


@contextmanager
def holding(folder: Path) -> Iterator[None]:
    """Make the folder, and keep any other run out of it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = WriterLock(folder)
    except ProjectInUseError:
        raise BeamscopeError(f"Another run is training in {folder}.") from None
    except OSError as error:
        raise BeamscopeError(f"Cannot write {folder}: {error.strerror}.") from error
    try:
        yield
    finally:
        lock.release()
