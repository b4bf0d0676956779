"""Noisy-channel reranking: a weighted sum of log-probabilities and length (Yu et al., 2017).

By Bayes' rule p(y | x) ∝ p(x | y) p(y), for a source x and a translation y.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from beamscope.engine.events import Hypothesis


class Weights(NamedTuple):
    direct: float  # Of log p(y | x).
    channel: float  # Of log p(x | y).
    fluency: float  # Of log p(y).
    length: float  # Nats for each token of y.


@dataclass(frozen=True)
class Likelihood:
    """What a model makes of one text."""

    log_prob: float  # In nats.
    units: int  # The text's tokens, or for IBM Model 1 its words.
    unknown: int = 0  # Those of them that the model lacks.


@dataclass(frozen=True)
class Reranked:
    hypothesis: Hypothesis
    was: int  # Its place in the search's own ranking, from 0.
    terms: tuple[float | None, ...]  # In the order of the weights. None for one that is not known.
    score: float


def rerank(
    hypotheses: Sequence[Hypothesis],
    channel: Sequence[Likelihood],
    fluency: Sequence[Likelihood],
    weights: Weights,
) -> list[Reranked]:
    """Best first; equals keep the search's order. A term counts once every hypothesis has it."""
    ranked = []
    for index, hypothesis in enumerate(hypotheses):
        others = (
            each[index].log_prob if len(each) == len(hypotheses) else None for each in (channel, fluency)
        )
        terms = (hypothesis.log_prob, *others, float(len(hypothesis.tokens)))
        # A weight of 0 drops its term even if that is -inf.
        score = sum(w * term for w, term in zip(weights, terms, strict=True) if w and term is not None)
        ranked.append(Reranked(hypothesis, index, terms, score))
    return sorted(ranked, key=lambda each: -each.score)
