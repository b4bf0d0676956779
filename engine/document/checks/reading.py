"""A tagged text as its reader meets it."""

import regex

from beamscope.engine.text.literals import literals
from beamscope.engine.text.tagged import TAG, Side, Tag

OBJECT = "\ufffc"
"""Stands for a lone tag, an address or an identifier: something that is there, and is not checked."""

_UNSEEN = regex.compile(
    r"[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069]|&(?=\p{L}\p{Ll}*\b(?!;))"
)


def as_read(tagged: str) -> str:
    """Without formatting, invisible marks and the & of an access key."""
    if not tagged.isascii():
        tagged = TAG.sub(lambda tag: OBJECT if Tag.of(tag[0]).side is Side.ALONE else "", tagged)
    return _UNSEEN.sub("", tagged)


def without_literals(text: str) -> str:
    for start, end in reversed(list(literals(text))):
        text = text[:start] + OBJECT + text[end:]
    return text
