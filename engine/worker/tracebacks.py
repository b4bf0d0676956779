"""Tracebacks for the log, which say where the code failed and hold none of the user's text.

An exception's message, arguments and notes may quote any text or path, so none is read. Frames are named by
their module, since even the folder that Beamscope is installed in may name a person or a client.
"""

import errno
import linecache
import sqlite3
import traceback
from collections.abc import Iterable, Iterator
from types import FrameType

_MOST_FRAMES = 50  # Of one exception. Endless recursion has a thousand.


def describe_exception(error: BaseException) -> str:
    """The type and the frames of `error`, and of each exception that led to it."""
    return "\n".join(_lines(error, "", set()))


def describe_frames(frames: Iterable[tuple[FrameType, int]]) -> Iterator[str]:
    """For each frame and line number, its module and function, and then that line of the source."""
    for frame, number in frames:
        yield f"  {frame.f_globals.get('__name__')}, line {number}, in {frame.f_code.co_qualname}"
        if source := linecache.getline(frame.f_code.co_filename, number or 0).strip():
            yield f"    {source}"


def _lines(error: BaseException, relation: str, seen: set[int]) -> Iterator[str]:
    if id(error) in seen:
        return
    seen.add(id(error))
    yield f"{relation}{_kind(error)}"
    yield from describe_frames(list(traceback.walk_tb(error.__traceback__))[-_MOST_FRAMES:])
    for member in error.exceptions if isinstance(error, BaseExceptionGroup) else ():
        yield from _lines(member, "Including ", seen)
    if error.__cause__ is not None:
        yield from _lines(error.__cause__, "Caused by ", seen)
    elif error.__context__ is not None:
        yield from _lines(error.__context__, "While handling ", seen)


def _kind(error: BaseException) -> str:
    """Its class, with the system's or SQLite's error code, as in `PermissionError (EACCES)`."""
    name = f"{type(error).__module__}.{type(error).__qualname__}".removeprefix("builtins.")
    if isinstance(error, OSError) and isinstance(error.errno, int):
        return f"{name} ({errno.errorcode.get(error.errno, error.errno)})"
    if isinstance(error, sqlite3.Error) and hasattr(error, "sqlite_errorname"):
        return f"{name} ({error.sqlite_errorname})"
    return name
