"""Targets that only repeat their source, as many tools write them before anything is translated."""

from collections.abc import Iterable

import regex

from beamscope.engine.formats.document import Unit
from beamscope.engine.formats.xliff.content import Content
from beamscope.engine.text.segments import is_verbatim
from beamscope.engine.text.tagged import plain

_LONGEST_NAME = 3  # Words.


def is_copy(content: Content) -> bool:
    """Whether the target has the source's words, whatever its spaces and codes. Numbers are not words."""
    source = plain(content.source)
    if content.target is None or "".join(plain(content.target).split()) != "".join(source.split()):
        return False
    return not is_verbatim(source)


def names_among(copies: Iterable[Unit], others: Iterable[Unit]) -> set[str]:
    """The keys of copies that may be rightly the same: other translations keep each of their few words."""
    kept: set[str] = set()
    for unit in others:
        if unit.target and unit.target != unit.source:
            kept |= set(_words(unit.source)) & set(_words(unit.target))
    return {
        unit.key
        for unit in copies
        if len(own := _words(unit.source)) <= _LONGEST_NAME and kept.issuperset(own)
    }


def _words(tagged: str) -> list[str]:
    return regex.findall(r"\p{L}\w*", plain(tagged))
