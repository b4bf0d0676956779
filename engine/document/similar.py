"""Finding the few earlier translations whose sources are most like a segment's, to guide the model."""

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np
from rapidfuzz.distance import LCSseq

from beamscope.engine.events import SimilarPair
from beamscope.engine.text.tagged import plain
from beamscope.engine.text.words import folded_words

MOST_PAIRS = 3
LOWEST_SIMILARITY = 0.2
LOWEST_BEST = 0.3  # Of the most similar pair. Unrelated prose comes near this by its articles alone.
_CANDIDATES = 48  # Sources that share the rarest words with the segment. Only these are compared in full.
_MOST_POSTINGS = 50_000  # Read for one segment, the rarest words first, so that time is bounded at any size.
_COVERED = 0.5  # A word counts this much less for each chosen pair that already has it.


class SimilarPairs:
    """An inverted index of tagged pairs, by the words of their sources."""

    def __init__(self, pairs: Iterable[tuple[str, str]] = ()) -> None:
        self._pairs: list[tuple[str, str] | None] = []  # Oldest first.
        self._places: dict[tuple[str, str], int] = {}
        self._postings: dict[str, array[int]] = defaultdict(lambda: array("i"))
        for pair in pairs:
            self.add(pair)

    def add(self, pair: tuple[str, str]) -> None:
        self.remove(pair)
        self._places[pair] = place = len(self._pairs)
        self._pairs.append(pair)
        for word in set(_words(pair[0])):
            self._postings[word].append(place)

    def remove(self, pair: tuple[str, str]) -> None:
        if (place := self._places.pop(pair, None)) is not None:
            self._pairs[place] = None

    def candidates(self, source: str, count: int = _CANDIDATES) -> list[tuple[str, str]]:
        """The pairs that share most with a tagged source, where a rare word counts for more. Newest first."""
        lists = sorted(filter(None, map(self._postings.get, dict.fromkeys(_words(source)))), key=len)
        scores, read = np.zeros(len(self._pairs), np.float32), 0
        for places in lists:
            if read > _MOST_POSTINGS:
                break
            scores[np.array(places)] += math.log(1 + len(self._pairs) / len(places))
            read += len(places)
        found = scores.nonzero()[0]
        if len(found) > count:
            found = found[np.argpartition(-scores[found], count)[:count]]
        return [pair for place in sorted(found.tolist(), reverse=True) if (pair := self._pairs[place])]


def most_similar(source: str, *indexes: SimilarPairs) -> tuple[SimilarPair, ...]:
    """The pairs that between them cover a tagged segment best.

    Each next pair is chosen for the words that the earlier ones lack (Agrawal et al. 2023). Of several
    translations of one source, the newest in the first index is taken.
    """
    words = _words(source)
    pairs = dict(pair for index in indexes[::-1] for pair in index.candidates(source)[::-1])
    rated = [(_similarity(words, own := _words(text)), set(own), text) for text in reversed(pairs)]
    if not any(each[0] >= LOWEST_BEST for each in rated):
        return ()
    rated = [each for each in rated if each[0] >= LOWEST_SIMILARITY]
    holders = Counter(word for _, own, _ in rated for word in own.intersection(words))
    needs = {word: 1 / math.sqrt(count) for word, count in holders.items()}
    total, chosen = sum(needs.values()), list[SimilarPair]()
    while rated and len(chosen) < MOST_PAIRS:
        best = max(rated, key=lambda each: each[0] + sum(needs[w] for w in needs if w in each[1]) / total)
        rated.remove(best)
        likeness, held, text = best
        chosen.append(SimilarPair(text, pairs[text], likeness))
        needs = {word: need * _COVERED if word in held else need for word, need in needs.items()}
    return tuple(chosen)


def similarity(first: str, second: str) -> float:
    """Of two tagged texts: the words that they share in the same order, over the longer one's words."""
    return _similarity(_words(first), _words(second))


def _similarity(first: list[str], second: list[str]) -> float:
    return LCSseq.normalized_similarity(first, second) if first and second else 0.0


def _words(tagged: str) -> list[str]:
    return folded_words(tagged if tagged.isascii() else plain(tagged))
