"""Cancelling a file operation from another thread, without leaving a changed file or a held lock.

Readers and writers call the functions here as they go. Outside `Operation.run`, these do nothing.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from contextvars import ContextVar
from threading import Lock
from typing import TypeVar

from beamscope.engine.errors import AbandonedError

T = TypeVar("T")


class Operation:
    """It is either cancelled or committed, whichever is asked for first."""

    def __init__(self, *, can_cancel: bool = True) -> None:
        self.can_cancel, self.is_cancelled = can_cancel, False
        self.progress = (0, 0)  # Done, and in all. Zeros if that is not known.
        self._cleanup, self._deciding = ExitStack(), Lock()

    def run(self, work: Callable[[], T]) -> T:
        """Raises AbandonedError if it was cancelled. Whatever `work` opened is then closed."""
        token = _current.set(self)
        try:
            with self._cleanup:
                result = work()
                commit()
                self._cleanup.pop_all()
            return result
        finally:
            _current.reset(token)

    def cancel(self) -> None:
        """Does nothing once the operation has begun to change a file."""
        with self._deciding:
            self.is_cancelled = self.can_cancel


_current = ContextVar[Operation | None]("operation", default=None)


def check_cancelled() -> None:
    if (operation := _current.get()) and operation.is_cancelled:
        raise AbandonedError


def cancellable(items: Iterable[T]) -> Iterator[T]:
    """For a long loop, which then stops at its next item."""
    for item in items:
        check_cancelled()
        yield item


def report_progress(done: int, total: int) -> None:
    check_cancelled()
    if operation := _current.get():
        operation.progress = done, total


def commit() -> None:
    """Call this before changing a file. The operation stops here, or else runs to its end."""
    if operation := _current.get():
        with operation._deciding:
            check_cancelled()
            operation.can_cancel = False


def close_on_failure(close: Callable[[], object]) -> None:
    """For something that the operation opens, and that its caller gets only if it succeeds."""
    if operation := _current.get():
        operation._cleanup.callback(close)
