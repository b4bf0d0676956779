"""How often the outputs use each word, against their references. It is counted a little at a time."""

from array import array
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import regex

from beamscope.engine.evaluation.sheet import Outputs
from beamscope.engine.events import Array
from beamscope.engine.text.word_lists import list_name
from beamscope.engine.text.words import UNSPACED

_WORD = regex.compile(rf"[^\W{UNSPACED}]+|(?=\w)[{UNSPACED}]\p{{M}}*")
_SEGMENT_COST = _LOOK_UP_COST = 50  # Each takes as long as counting this many characters.


class WordTotals(NamedTuple):
    """One system's, by the number of each word."""

    produced: Array  # Uses in the outputs.
    wanted: Array  # Uses in their references.
    matched: Array  # The smaller of the two in each segment, added up.


class _SystemCounts:
    def __init__(self, segments: int) -> None:
        self.counted = np.zeros(segments, bool)
        self.produced = array("i")  # Every word of the outputs.
        # Each entry is a word's surplus in one segment, where that is not zero.
        self.words, self.segments, self.surpluses = array("i"), array("i"), array("d")
        self.totals: WordTotals | None = None  # Kept until more is counted.


class WordCounts:
    """A word's surplus is its count in an output less its mean count in that segment's references.

    Words are in lower case, and in a script without spaces each character is one.
    """

    def __init__(self, references: Sequence[Sequence[str]], language: str = "") -> None:
        """An empty reference is missing. Given a language, words' frequencies in it are looked up too."""
        self.references = references
        self._language = language
        self.per_million = array("d")  # By the number of each word, if there is a list.
        self._referenced = np.any([np.fromiter(map(bool, texts), bool) for texts in references], axis=0)
        self._numbers: dict[str, int] = {}
        self._systems: dict[int, _SystemCounts] = {}

    @cached_property
    def frequency_list(self) -> str | None:
        """wordfreq's name for it. Those for Chinese, Japanese and Korean need tokenisers that we lack."""
        if not self._language:
            return None
        from wordfreq.language_info import get_language_info  # It takes a while.

        name = list_name(self._language)
        return name if name and get_language_info(name)["tokenizer"] == "regex" else None

    def progress(self, systems: Sequence[Outputs]) -> tuple[int, int]:
        """How many outputs are counted, and how many have a reference."""
        done = sum(int(self._of(each).counted.sum()) for each in systems)
        return done, sum(int((each.present & self._referenced).sum()) for each in systems)

    def advance(self, systems: Sequence[Outputs], characters: float = 80_000) -> None:
        """Count about so much more text."""
        for outputs in systems:
            own = self._of(outputs)
            for segment in map(int, np.flatnonzero(outputs.present & self._referenced & ~own.counted)):
                text = outputs.texts[segment] or ""
                references = [each[segment] for each in self.references if each[segment]]
                looked_up = len(self.per_million)
                self._count(own, segment, text, references)
                characters -= _SEGMENT_COST + len(text) + sum(map(len, references))
                characters -= _LOOK_UP_COST * (len(self.per_million) - looked_up)
                if characters <= 0:
                    return

    def totals(self, outputs: Outputs) -> WordTotals:
        own, count = self._of(outputs), len(self._numbers)
        if own.totals is None or len(own.totals.produced) != count:
            words, surpluses = np.asarray(own.words), np.asarray(own.surpluses)
            produced = np.bincount(np.asarray(own.produced), minlength=count)
            wanted = produced - np.bincount(words, surpluses, count)
            matched = produced - np.bincount(words, surpluses.clip(0), count)
            own.totals = WordTotals(produced, wanted.round(6), matched)
        return own.totals

    def extremes(self, systems: Sequence[Outputs], most: int) -> list[tuple[str, float]]:
        """Up to `most` words from either end, with their surpluses over all the systems, highest first."""
        surplus = np.sum([each.produced - each.wanted for each in map(self.totals, systems)], axis=0).round(4)
        order, words = np.argsort(-surplus, kind="stable"), list(self._numbers)
        ends = [*order[surplus[order] > 0][:most], *order[surplus[order] < 0][-most:]]
        return [(words[number], float(surplus[number])) for number in ends]

    def only(self, word: str) -> Array:
        """The mask over all words that has just this one."""
        return np.fromiter((each == word for each in self._numbers), bool)

    def segments(self, systems: Sequence[Outputs], words: Array, *, over: bool) -> list[Array]:
        """Each system's whose output has a word of the mask more often than the references, or less."""
        words = np.pad(words, (0, len(self._numbers) - len(words)))  # More may have been counted since.
        found = []
        for own in map(self._of, systems):
            chosen = words[np.asarray(own.words)] & ((np.asarray(own.surpluses) > 0) == over)
            found.append(np.unique(np.asarray(own.segments)[chosen]))
        return found

    def _of(self, outputs: Outputs) -> _SystemCounts:
        if outputs.system.id not in self._systems:
            self._systems[outputs.system.id] = _SystemCounts(len(outputs.texts))
        return self._systems[outputs.system.id]

    def _count(self, own: _SystemCounts, segment: int, text: str, references: Sequence[str]) -> None:
        produced = self._numbered(text)
        counts = Counter(produced * len(references))
        counts.subtract(self._numbered(" ".join(references)))
        own.produced.extend(produced)
        for number, count in counts.items():
            if count:
                own.words.append(number)
                own.segments.append(segment)
                own.surpluses.append(count / len(references))
        own.counted[segment], own.totals = True, None

    def _numbered(self, text: str) -> list[int]:
        words = _WORD.findall(text.lower())
        for word in words:
            if word not in self._numbers:
                self._numbers[word] = len(self._numbers)
                if self.frequency_list:
                    self.per_million.append(_per_million(word, self.frequency_list))
        return [self._numbers[word] for word in words]


def _per_million(word: str, name: str) -> float:
    """The small lists end at one in a million, and are far quicker to load."""
    import wordfreq

    return round(1e6 * wordfreq.word_frequency(word, name, "small"), 6)
