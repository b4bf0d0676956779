"""Comparing spans: half-open ranges of a text's characters."""

from collections.abc import Iterable

from beamscope.engine.events import Span


def overlaps(span: Span, others: Iterable[Span]) -> bool:
    """Whether `span` overlaps any of `others`."""
    return any(start < span[1] and span[0] < end for start, end in others)
