"""Addresses, file names, identifiers and powers that a translation lacks or has changed."""

from collections import defaultdict
from collections.abc import Iterator

from beamscope.engine.analysis.flags import quoted
from beamscope.engine.events import Flag, Span, Started


def literal_flags(started: Started, text: str) -> Iterator[Flag]:
    places: dict[str, list[Span]] = defaultdict(list)
    for each in started.stand_ins:
        if each.name:
            places[started.source[slice(*each.span)]].append(each.span)
    if lost := [span for literal, spans in places.items() if literal not in text for span in spans]:
        message = f"The translation lacks {quoted(started.source, lost)}, which should stand in it unchanged."
        yield Flag("literal", message, tuple(lost))
