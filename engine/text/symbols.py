"""Putting back a symbol that a model could not read, and has left out of its translation."""

from typing import NamedTuple

import regex

from beamscope.engine.text.gaps import Gap
from beamscope.engine.text.words import SPACED_LETTER

_SYMBOL = regex.compile(r"[\p{S}µμΩΩ]")
_CLOSING = regex.compile(r"(?r)\s*[.!?。！？]*")
_BETWEEN_WORDS = regex.compile(rf"^|(?<=\s)|(?<=[^\W\d])(?<!{SPACED_LETTER})")


class Insertion(NamedTuple):
    position: int
    text: str  # The symbol, with any space that sets it apart.
    is_sure: bool


def is_symbol(gap: Gap) -> bool:
    return _SYMBOL.match(gap.characters) is not None


def insertion(gap: Gap, translation: str) -> Insertion:
    """At the same end of the sentence, or beside the same number or name. Else as far along as it was."""
    leading = " " if gap.before.endswith(" ") else ""
    trailing = " " if gap.after.startswith(" ") else ""
    opening, closing = gap.characters + trailing, leading + gap.characters
    before, after = gap.neighbours
    if not any(map(str.isalnum, gap.before)):
        return Insertion(0, opening, True)
    if not any(map(str.isalnum, gap.after)):
        stop = _CLOSING.match(translation) if gap.after.strip("⁇ ") else None
        return Insertion(stop.start() if stop else len(translation), closing, True)
    # The word that it touches comes first, or "5 µm" would become "5 µ m".
    sides = [(after, True), (before, False)]
    for word, is_after in sides[::-1] if trailing and not leading else sides:
        pattern = rf"(?<!{SPACED_LETTER}|\d[.,]){regex.escape(word)}(?!{SPACED_LETTER})(?:[.,]\d+)*"
        if word.isalnum() and len(found := list(regex.finditer(pattern, translation))) == 1:
            start, end = found[0].span()
            is_sure = bool(trailing or not leading) or is_after
            return Insertion(start, opening, is_sure) if is_after else Insertion(end, closing, is_sure)
    wanted = len(translation) * len(gap.before) / (len(gap.before) + len(gap.after))
    places = (each.start() for each in _BETWEEN_WORDS.finditer(translation))
    return Insertion(min(places, key=lambda place: abs(place - wanted)), f"{gap.characters} ", False)
