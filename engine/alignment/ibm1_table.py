"""One direction of IBM Model 1: the table t(f | e), and the EM that learns it.

Each word f of one sentence comes from a word e of the given sentence or from NULL, all equally likely
beforehand (Brown et al., 1993). The constant for the sentence's length is left out.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from beamscope.engine.alignment.ibm1_corpus import CorpusSide, ParallelCorpus

Floats = NDArray[np.float64]

_TIE = 1 - 1e-9  # Words that always occur together are equally probable, but for rounding.


@dataclass(frozen=True)
class Translations:
    """A word's row of the table, most probable first."""

    given: str | None  # None is NULL.
    words: list[str]
    history: Floats  # (iterations + 1, words): t(f | e) from the uniform start to the last iteration.
    candidates: int  # The words that it shares a sentence pair with, listed or not.
    occurrences: int


class TranslationTable:
    def __init__(self, corpus: ParallelCorpus, given: CorpusSide, produced: CorpusSide) -> None:
        self._corpus, self.given, self.produced = corpus, given, produced
        self._uniform = 1 / max(len(produced.words), 1)
        self._t = np.full(len(corpus.keys), self._uniform)  # One for each of the corpus's keys.
        self._null = np.full(len(produced.words), self._uniform)
        # For each iteration and each f in the text: Σe t(f | e).
        self._totals: list[NDArray[np.float32]] = []

    def iterate(self) -> float:
        """One step of EM. Returns the log-likelihood from before it, which the E-step yields for free."""
        counts = np.zeros_like(self._t)
        totals = self._expect(counts)
        self._totals.append(totals.astype(np.float32))
        sums = np.zeros(len(self.given.words))
        for part, given in self._corpus.words_of_keys(self.given):
            np.add.at(sums, given, counts[part])
        for part, given in self._corpus.words_of_keys(self.given):
            counts[part] /= sums[given]
        null_counts = self._null * np.bincount(self.produced.tokens, 1 / totals)
        self._t, self._null = counts, null_counts / null_counts.sum()
        return self._log_likelihood(totals)

    def log_likelihood(self) -> float:
        """Of the corpus's produced side, in nats."""
        return self._log_likelihood(self._expect(None))

    def probabilities(self, given: Sequence[str], produced: Sequence[str]) -> Floats:
        """t(f | e) as (given words + 1, produced words), with NULL last. It is 0 for words that never met."""
        corpus, e, f = self._corpus, self.given.ids(given), self.produced.ids(produced)
        keys = corpus.key(e, f) if self.given is corpus.source else corpus.key(f, e).T
        places = corpus.find(keys)
        met = (e >= 0)[:, None] & (f >= 0) & (places < len(corpus.keys))
        met[met] = corpus.keys[places[met]] == keys[met]
        t = np.zeros((len(e) + 1, len(f)))
        t[:-1][met] = self._t[places[met]]
        t[-1, f >= 0] = self._null[f[f >= 0]]
        return t

    def log_prob(self, given: Sequence[str], produced: Sequence[str]) -> tuple[float, int]:
        """log p(produced | given) in nats, and how many produced words the corpus lacks.

        Those are left out, as each would make the probability 0 whatever was given.
        """
        known = self.produced.ids(produced) >= 0
        with np.errstate(divide="ignore"):  # Long training can take t(f | NULL) below the smallest float.
            logs = np.log(self.probabilities(given, produced).mean(axis=0)[known])
        return float(logs.sum()), int((~known).sum())

    def viterbi(self, given: Sequence[str], produced: Sequence[str]) -> set[tuple[int, int]]:
        """Each produced word's likeliest origin, unless that is NULL, as (given index, produced index)."""
        if not (given and produced):
            return set()
        t = self.probabilities(given, produced)
        best = (t[:-1] > 0) & (t[:-1] >= t.max(axis=0) * _TIE)
        rows, columns = ((np.arange(len(words)) + 0.5) / len(words) for words in (given, produced))
        origins = np.where(best, abs(rows[:, None] - columns), np.inf).argmin(axis=0)
        return {(int(i), j) for j, i in enumerate(origins) if best[i, j]}

    def translations(self, word: str | None, most: int) -> Translations | None:
        """None stands for NULL, and is the answer for a word that the corpus lacks.

        A row's EM depends on the other rows only through the totals, so its history is replayed from those.
        That takes far less memory than a table for each iteration.
        """
        if not (times := self._times_in_sentences(word)).any():
            return None
        weights = np.repeat(times, self.produced.lengths)
        tokens = np.flatnonzero(weights)
        ids, places = np.unique(self.produced.tokens[tokens], return_inverse=True)
        rows = [np.full(len(ids), self._uniform)]
        for totals in self._totals:
            counts = rows[-1] * np.bincount(places, weights[tokens] / totals[tokens])
            rows.append(counts / counts.sum())
        top = np.argsort(-rows[-1], kind="stable")[:most]
        words = [self.produced.words[each] for each in ids[top]]
        history = np.array([row[top] for row in rows])
        return Translations(word, words, history, len(ids), int(times.sum()))

    def _times_in_sentences(self, word: str | None) -> NDArray[np.int64]:
        if word is None:
            return np.ones(self._corpus.size, np.int64)
        places = np.flatnonzero(self.given.tokens == self.given.ids([word])[0])
        return np.bincount(
            np.searchsorted(self.given.starts, places, "right") - 1, minlength=self._corpus.size
        )

    def _expect(self, counts: Floats | None) -> Floats:
        """The E-step: returns each f's total, and adds each link's posterior to `counts`."""
        axis = 1 if self.given is self._corpus.source else 2
        totals = self._null[self.produced.tokens]
        for block in self._corpus.blocks:
            t = self._t.take(block.cells)  # (sentences, source words, target words)
            span = self.produced.span(block.sentences)
            sums = t.sum(axis, keepdims=True)
            totals[span] += sums.ravel()
            if counts is not None:
                t /= totals[span].reshape(sums.shape)
                np.add.at(counts, block.cells.ravel(), t.ravel())
        return totals

    def _log_likelihood(self, totals: Floats) -> float:
        return float(np.log(totals).sum() - self.produced.lengths @ np.log(self.given.lengths + 1))
