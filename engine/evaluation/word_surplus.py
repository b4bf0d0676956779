"""Which words the outputs use more or less often than the references, counted a little at a time."""

from array import array
from collections import Counter
from collections.abc import Sequence

import numpy as np
import regex

from beamscope.engine.evaluation.labelling import UNSPACED
from beamscope.engine.evaluation.sheet import Outputs, Sheet
from beamscope.engine.events import Array

_WORD = regex.compile(rf"[\w--{UNSPACED}]+|[\w&&{UNSPACED}]\p{{M}}*", regex.V1)


class _Tally:
    """One system's. Each entry is a word's surplus in one segment, where that is not zero."""

    def __init__(self, count: int) -> None:
        self.counted = np.zeros(count, bool)
        self.words, self.segments, self.surpluses = array("i"), array("i"), array("d")


class WordSurplus:
    """A word's surplus is its count in an output less its mean count in that segment's references."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet, self._references = sheet, sheet.references
        self._referenced = np.zeros(len(sheet.sources), bool)
        for texts in sheet.references:
            self._referenced |= np.fromiter(map(bool, texts), bool)
        self._numbers: dict[str, int] = {}
        self._tallies: dict[int, _Tally] = {}

    def is_of(self, sheet: Sheet) -> bool:
        """Counts outlast a reload that leaves the references as they were, since outputs never change."""
        if sheet is self._sheet and sheet.references == self._references:
            self._references = sheet.references  # The same lists compare at once.
            return True
        return False

    def progress(self, systems: Sequence[Outputs]) -> tuple[int, int]:
        """How many outputs are counted, and how many have a reference."""
        done = sum(int(self._tally(each).counted.sum()) for each in systems)
        return done, sum(int((each.present & self._referenced).sum()) for each in systems)

    def advance(self, systems: Sequence[Outputs], characters: int = 80_000) -> None:
        """Count about so much more text."""
        for outputs in systems:
            tally = self._tally(outputs)
            for segment in map(int, np.flatnonzero(outputs.present & self._referenced & ~tally.counted)):
                text, references = outputs.texts[segment] or "", self._sheet.references_of(segment)
                self._count(tally, segment, text, references)
                characters -= 50 + len(text) + sum(map(len, references))
                if characters <= 0:
                    return

    def extremes(self, systems: Sequence[Outputs], most: int) -> list[tuple[str, float]]:
        """Up to `most` words from either end, with their surpluses over all the systems, highest first."""
        totals = np.zeros(len(self._numbers))
        for tally in map(self._tally, systems):
            totals += np.bincount(np.asarray(tally.words), np.asarray(tally.surpluses), len(totals))
        totals = totals.round(6)
        order, words = np.argsort(-totals, kind="stable"), list(self._numbers)
        ends = [*order[totals[order] > 0][:most], *order[totals[order] < 0][-most:]]
        return [(words[number], float(totals[number])) for number in ends]

    def segments(self, outputs: Outputs, word: str, *, over: bool) -> Array:
        """Those whose output has the word more often than the references, or less often."""
        tally = self._tally(outputs)
        wanted = (np.asarray(tally.words) == self._numbers[word]) & (
            (np.asarray(tally.surpluses) > 0) == over
        )
        return np.sort(np.asarray(tally.segments)[wanted])

    def _tally(self, outputs: Outputs) -> _Tally:
        if outputs.system.id not in self._tallies:
            self._tallies[outputs.system.id] = _Tally(len(outputs.texts))
        return self._tallies[outputs.system.id]

    def _count(self, tally: _Tally, segment: int, text: str, references: Sequence[str]) -> None:
        counts = Counter(_WORD.findall(text.lower()) * len(references))
        counts.subtract(_WORD.findall(" ".join(references).lower()))
        for word, count in counts.items():
            if count:
                tally.words.append(self._numbers.setdefault(word, len(self._numbers)))
                tally.segments.append(segment)
                tally.surpluses.append(count / len(references))
        tally.counted[segment] = True
