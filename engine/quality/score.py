"""What a model makes of a given translation."""

import math
from dataclasses import dataclass

from beamscope.engine.events import Flag, Review, Span


@dataclass(frozen=True, slots=True)
class ScoredToken:
    id: int
    text: str  # In the model's own spelling.
    log_prob: float
    rank: int  # 1 for the model's favourite.
    entropy: float
    span: Span | None  # In the translation as given. None for a language token or the end of the sentence.


@dataclass(frozen=True, slots=True)
class Score:
    """What a model makes of a given translation. Log-probabilities and entropies are in nats."""

    tokens: tuple[ScoredToken, ...]
    review: Review
    flags: tuple[Flag, ...]

    @property
    def log_prob(self) -> float:
        return sum(token.log_prob for token in self.tokens)

    @property
    def cross_entropy(self) -> float:
        """Per token."""
        return -self.log_prob / max(len(self.tokens), 1)

    @property
    def perplexity(self) -> float:
        return math.exp(self.cross_entropy)
