"""A parallel corpus as arrays, laid out so that EM needs no loop over sentences."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby

import numpy as np
from numpy.typing import NDArray

from beamscope.engine.errors import BeamscopeError

Pair = tuple[Sequence[str], Sequence[str]]
Indices = NDArray[np.int32]
Keys = NDArray[np.int64]

LONGEST_SENTENCE = 5_000  # Words.
MOST_CELLS = 10**9  # A cell is a source word and a target word of one sentence pair. It takes 4 bytes.
_BLOCK_CELLS = 2**20


class CorpusSide:
    """One language's sentences, end to end, as the ids of their case-folded words."""

    def __init__(self, sentences: Sequence[Sequence[str]]) -> None:
        self.lengths = np.array([len(sentence) for sentence in sentences], np.int64)
        self.starts = np.concatenate([[0], np.cumsum(self.lengths)])
        self.words: list[str] = []  # Each in its commonest spelling, since folding misspells "Straße".
        self._ids: dict[str, int] = {}
        spellings: dict[str, int] = {}
        for word, _ in Counter(chain.from_iterable(sentences)).most_common():
            spellings[word] = self._ids.setdefault(word.casefold(), len(self.words))
            if len(self._ids) > len(self.words):
                self.words.append(word)
        self.tokens: Indices = np.fromiter(
            (spellings[word] for word in chain.from_iterable(sentences)), np.int32
        )

    def ids(self, words: Sequence[str]) -> Indices:
        """-1 for a word that the corpus lacks."""
        return np.array([self._ids.get(word.casefold(), -1) for word in words], np.int32)

    def span(self, sentences: range) -> slice:
        return slice(self.starts[sentences.start], self.starts[sentences.stop])


@dataclass(frozen=True)
class PairBlock:
    """Consecutive sentence pairs with the same two lengths."""

    sentences: range
    cells: Indices  # (sentences, source words, target words): indices into the corpus's keys.


class ParallelCorpus:
    """Pairs with an empty side are left out and counted. The others are sorted by their lengths."""

    def __init__(self, pairs: Sequence[Pair]) -> None:
        _check(pairs)
        kept = sorted((pair for pair in pairs if all(_shape(pair))), key=_shape)
        self.size, self.skipped = len(kept), len(pairs) - len(kept)
        self.source, self.target = (
            CorpusSide([pair[0] for pair in kept]),
            CorpusSide([pair[1] for pair in kept]),
        )
        runs = list(_runs(kept))
        # Ascending, one for each two words that share a sentence pair. All others have probability 0.
        self.keys = _distinct(map(self._keys_in, runs))
        self.blocks = [PairBlock(run, self.find(self._keys_in(run))) for run in runs]

    def key(self, source: Indices, target: Indices) -> Keys:
        """(..., source words) and (..., target words) to (..., source words, target words)."""
        keys: Keys = source[..., :, None].astype(np.int64) * len(self.target.words) + target[..., None, :]
        return keys

    def find(self, keys: Keys) -> Indices:
        """Where each key is, or would be. Searching in ascending order is kinder to the processor's cache."""
        ascending, places = np.unique(keys, return_inverse=True)
        return np.searchsorted(self.keys, ascending).astype(np.int32)[places]

    def words_of_keys(self, side: CorpusSide) -> Iterator[tuple[slice, Keys]]:
        """One side's word in each key, a part at a time to save memory."""
        extract = np.floor_divide if side is self.source else np.remainder
        for start in range(0, len(self.keys), _BLOCK_CELLS):
            part = slice(start, start + _BLOCK_CELLS)
            yield part, extract(self.keys[part], len(self.target.words))

    def _keys_in(self, run: range) -> Keys:
        source, target = (
            side.tokens[side.span(run)].reshape(len(run), -1) for side in (self.source, self.target)
        )
        return self.key(source, target)


def _shape(pair: Pair) -> tuple[int, int]:
    return len(pair[0]), len(pair[1])


def _check(pairs: Sequence[Pair]) -> None:
    cells = 0
    for line, (source, target) in enumerate(map(_shape, pairs), 1):
        if max(source, target) > LONGEST_SENTENCE:
            raise BeamscopeError(
                f"Line {line:,} of the {'source' if source > target else 'target'} text has "
                f"{max(source, target):,} words, and IBM Model 1 takes {LONGEST_SENTENCE:,} at most. "
                "Put one sentence on each line."
            )
        cells += source * target
    if cells > MOST_CELLS:
        raise BeamscopeError(
            f"The corpus is too large for IBM Model 1: its lines hold {cells:,} pairs of a source and a "
            f"target word, and the limit is {MOST_CELLS:,}. Use {MOST_CELLS / cells:.0%} of it or less."
        )


def _runs(pairs: Sequence[Pair]) -> Iterator[range]:
    start = 0
    for (source, target), group in groupby(pairs, _shape):
        end, most = start + len(list(group)), max(1, _BLOCK_CELLS // (source * target))
        yield from (range(first, min(first + most, end)) for first in range(start, end, most))
        start = end


def _distinct(arrays: Iterable[Keys]) -> Keys:
    """Merges whenever the newcomers outnumber the known keys, so that all cells are never held as keys."""
    parts, waiting = [np.empty(0, np.int64)], 0
    for keys in arrays:
        parts.append(keys.ravel())
        waiting += keys.size
        if waiting > max(len(parts[0]), _BLOCK_CELLS):
            parts, waiting = [_merged(parts)], 0
    return _merged(parts)


def _merged(parts: list[Keys]) -> Keys:
    """`np.unique` would hash, which is several times slower and larger at this size."""
    keys = np.concatenate(parts)
    keys.sort()
    is_first = np.ones(len(keys), bool)
    is_first[1:] = keys[1:] != keys[:-1]
    return keys[is_first]
