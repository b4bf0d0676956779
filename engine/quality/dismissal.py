"""Flags that the user has looked at and set aside."""

from collections.abc import Iterable

from beamscope.engine.events import Flag


def undismissed(flags: Iterable[Flag], dismissed: Iterable[Flag]) -> tuple[Flag, ...]:
    """The flags that say something else than those dismissed. Spans do not count, since edits move them."""
    known = {(flag.kind, flag.message) for flag in dismissed}
    return tuple(flag for flag in flags if (flag.kind, flag.message) not in known)
