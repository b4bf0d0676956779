"""Nearest-neighbour decoding over a few similar pairs (Khandelwal et al. 2021; Dai et al. 2023).

The model is made to write each pair's translation. Each of its tokens becomes an entry: the decoder's state
before it is the key, and the token is the value. At each step the entries compete with the model itself:

    p(token) = Σ weight(entry) · [entry's value is token] + weight(model) · p_model(token)

The weights are a softmax over a linear score for each entry, and 0 for the model. The papers score by
distance alone; here a pair also counts for more when its source is more like the new one.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from beamscope.engine.events import Array, Vote

WEIGHTS = {"constant": -10.6, "cosine": 12.2, "similarity": 2.8}
"""Fitted by `python -m benchmarks.fit_guidance`. The constant is 0.5 above its fit, for chrF."""

MOST_VOTES = 4
_LEAST_VOTE = 0.01  # A token with less of the mixture gives it back to the model.
_MOST_SHARE = 0.98  # The model keeps a say, so that a search can always leave the memory.


class Entries(NamedTuple):
    """The tokens of similar pairs, as they bear on one new source."""

    keys: Array  # [entries, width]
    values: Array  # [entries]
    pairs: Array  # [entries]: each one's pair, by its place in the prompt's.
    similarity: Array  # [entries]: its pair's.
    is_barred: Array  # [entries]: whether it translates a word that the new source lacks.


class Guide:
    def __init__(self, entries: Entries) -> None:
        self.entries = entries
        # A few large dimensions would decide every distance, so each is standardised.
        self._mean, variance = entries.keys.mean(0), entries.keys.var(0)
        self._scale = (variance + 0.1 * np.median(variance) + 1e-12) ** -0.5
        self._keys = self._unit(entries.keys)
        self._tokens, columns = np.unique(entries.values, return_inverse=True)
        # [entries, tokens]. A barred entry speaks for the model: the place is right, and the word is not.
        self._by_token = np.eye(len(self._tokens), dtype=np.float32)[columns] * ~entries.is_barred[:, None]

    def features(self, states: Array) -> dict[str, Array]:
        """For states [rows, width]. Each broadcasts to [rows, entries]."""
        cosine = np.einsum("rw,ew->re", self._unit(states), self._keys)  # Unlike @, it starts no threads.
        return {"constant": np.ones(1, np.float32), "cosine": cosine, "similarity": self.entries.similarity}

    def votes(self, states: Array) -> list[tuple[Vote, ...]]:
        """For each hypothesis, the tokens that the memory proposes, strongest first."""
        odds = np.exp(sum(WEIGHTS[name] * each for name, each in self.features(states).items()))
        shares = odds @ self._by_token * _MOST_SHARE / (1 + odds.sum(1, keepdims=True))
        best = np.argsort(-shares, 1)[:, :MOST_VOTES]  # [rows, votes]
        pairs = self.entries.pairs[(odds[:, None] * self._by_token.T[best]).argmax(2)]
        columns = self._tokens[best].tolist(), np.take_along_axis(shares, best, 1).tolist(), pairs.tolist()
        return [
            tuple(Vote(*vote) for vote in zip(*row, strict=True) if vote[1] >= _LEAST_VOTE)
            for row in zip(*columns, strict=True)
        ]

    def _unit(self, states: Array) -> Array:
        standard = (states - self._mean) * self._scale
        return np.asarray(standard / (np.linalg.norm(standard, axis=1, keepdims=True) + 1e-12))


def mix(scores: Tensor, offset: Tensor | float, votes: Sequence[tuple[Vote, ...]]) -> Tensor:
    """Turn the model's logits or log-probabilities into the mixture's, in place.

    `offset` [rows, 1] is how far the scores lie above log-probabilities. A row without votes is not changed.
    Returns the tokens voted for, [rows, MOST_VOTES], padded with 0.
    """
    tokens, shares = np.zeros((len(votes), MOST_VOTES), np.int64), np.zeros((len(votes), MOST_VOTES), "f4")
    for row, own in enumerate(votes):
        tokens[row, : len(own)], shares[row, : len(own)] = [v.token for v in own], [v.share for v in own]
    index, share = (torch.from_numpy(each).to(scores.device) for each in (tokens, shares))
    scores += torch.log1p(-share.sum(1, keepdim=True))
    scores.scatter_reduce_(1, index, torch.logaddexp(scores.gather(1, index), share.log() + offset), "amax")
    return index
