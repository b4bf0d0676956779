"""Between the text that people see and the words that IBM Model 1 counts."""

import sys
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress

from beamscope.engine.alignment.ibm1 import Ibm1
from beamscope.engine.alignment.symmetrise import Link
from beamscope.engine.text.normalise import normalise
from beamscope.engine.text.words import group_words

_DASHES = "‒–—―"  # As hyphens, they would join the words on either side.


@dataclass(frozen=True)
class PairLinks:
    pairs: frozenset[Link]
    unseen: tuple[frozenset[int], frozenset[int]]  # Source and target units of which the corpus has no part.


def link_units(model: Ibm1, source: Sequence[str], target: Sequence[str]) -> PairLinks:
    """A view's unit may hold several of the corpus's words, as a Chinese token does. It gets their links."""
    (source_words, source_units), (target_words, target_units) = _parts(source), _parts(target)
    seen_source = compress(source_units, model.corpus.source.ids(source_words) >= 0)
    seen_target = compress(target_units, model.corpus.target.ids(target_words) >= 0)
    return PairLinks(
        frozenset((source_units[i], target_units[j]) for i, j in model.links(source_words, target_words)),
        (
            frozenset(range(len(source))).difference(seen_source),
            frozenset(range(len(target))).difference(seen_target),
        ),
    )


def cut(text: str) -> list[str]:
    """As the word views do, with each character for a token, so that no model's vocabulary is involved.

    Scripts without spaces fall into single characters with their marks, except for runs of katakana.
    Quotation marks become plain, since a corpus and a model seldom agree on them.
    """
    return [word for run in text.split() for word in _cut_run(run)]


def _parts(units: Sequence[str]) -> tuple[list[str], list[int]]:
    """The words, and the unit that each is from."""
    parts = [(word, index) for index, unit in enumerate(units) for word in cut(unit)]
    return [word for word, _ in parts], [index for _, index in parts]


@lru_cache(maxsize=2**16)
def _cut_run(run: str) -> tuple[str, ...]:
    if run.isascii() and run.isalnum():
        return (run,)
    text = unicodedata.normalize("NFC", normalise(run, lambda mark: mark in _DASHES).text)
    words = group_words(text, [(index, index + 1) for index in range(len(text))])
    return tuple(sys.intern(word.text) for word in words)
