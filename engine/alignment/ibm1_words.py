"""Cutting plain text into the words that IBM Model 1 counts."""

import sys
import unicodedata
from functools import lru_cache

from beamscope.engine.text.normalise import normalise
from beamscope.engine.text.words import group_words

_DASHES = "‒–—―"  # As hyphens, they would join the words on either side.


def cut(text: str) -> list[str]:
    """As the word views do, with each character for a token, so that no model's vocabulary is involved.

    Scripts without spaces fall into single characters with their marks, except for runs of katakana.
    Quotation marks become plain, since a corpus and a model seldom agree on them.
    """
    return [word for run in text.split() for word in _cut_run(run)]


@lru_cache(maxsize=2**16)
def _cut_run(run: str) -> tuple[str, ...]:
    text = unicodedata.normalize("NFC", normalise(run, lambda mark: mark in _DASHES).text)
    words = group_words(text, [(index, index + 1) for index in range(len(text))])
    return tuple(sys.intern(word.text) for word in words)
