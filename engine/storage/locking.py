"""One writer for a file. The system holds each lock, so a crash does not leave it stuck."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from beamscope.engine.errors import BeamscopeError

_PATIENCE = 2  # Seconds.


class ProjectInUseError(BeamscopeError):
    """Another window or command is writing to the project."""


class WriterLock:
    """Held from when it is made until `release`, on a hidden file beside the project."""

    def __init__(self, project: Path) -> None:
        import filelock  # Kept out of the first paint.

        real = project.resolve()
        self._path = real.with_name(f".{real.name}.lock")
        if not real.parent.is_dir():  # filelock would make the folder.
            raise BeamscopeError(f"Cannot write {project}: its folder does not exist.")
        # One thread may open a project and hand it to another.
        self._lock = filelock.FileLock(self._path, blocking=False, thread_local=False)
        try:
            self._lock.acquire()
        except filelock.Timeout:
            raise ProjectInUseError(
                f"{project.name} is open in another Beamscope window. Close it there first."
            ) from None

    def release(self) -> None:
        # Removed while held, so that nobody locks a file on its way out. On Windows, filelock removes it.
        if self._lock.is_locked and os.name == "posix":
            with suppress(OSError):
                self._path.unlink()
        self._lock.release()


@contextmanager
def updating(path: Path) -> Iterator[None]:
    """Keeps other processes waiting while a small file that they share is read, changed and written."""
    import filelock

    try:
        with filelock.FileLock(path.with_suffix(".lock"), timeout=_PATIENCE):
            yield
    except filelock.Timeout as error:
        raise BeamscopeError(f"Another Beamscope is still writing {path}.") from error
    except OSError as error:
        raise BeamscopeError(f"Cannot write {path}: {error.strerror}.") from error
