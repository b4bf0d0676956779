"""Addresses, file names, identifiers and powers that a translation lacks or has changed."""

from collections import defaultdict
from collections.abc import Iterator

from beamscope.engine.events import Flag, Span, Started
from beamscope.engine.quality.flags import quoted

BLANK = "\ufffc"


def literal_flags(started: Started, text: str) -> Iterator[Flag]:
    places: dict[str, list[Span]] = defaultdict(list)
    for each in started.stand_ins:
        if each.name:
            places[started.source[slice(*each.span)]].append(each.span)
    if lost := [span for literal, spans in places.items() if literal not in text for span in spans]:
        message = f"The translation lacks {quoted(started.source, lost)}, which should stand in it unchanged."
        yield Flag("literal", message, tuple(lost))


def without_literals(started: Started, text: str) -> tuple[str, str]:
    """A source and its translation with all that is carried over blanked out, so that no check reads it."""
    source = started.source
    for each in sorted(started.stand_ins, key=lambda each: each.span[0] - each.span[1]):  # The longest first.
        start, end = each.span
        literal, blank = started.source[start:end], BLANK * (end - start)
        if each.name or text.lstrip().startswith(literal):
            source = source[:start] + blank + source[end:]
            text = text.replace(literal, blank, -1 if each.name else 1)
    return source, text
