"""What the model showed while it wrote a text, or was made to. Links, risks and flags are read from this."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from beamscope.engine.analysis.units import Branch, TokenGroup, source_units, word_units
from beamscope.engine.events import (
    Array,
    Expansion,
    Fate,
    Hypothesis,
    Piece,
    SimilarPair,
    Span,
    Started,
    Vote,
)


class StepSummary(NamedTuple):
    """The little of one prediction that a review needs."""

    entropy: float
    first: float  # The log-probabilities of the model's two favourites.
    second: float
    heads: Array | None  # [chosen heads, source]
    votes: tuple[Vote, ...] = ()


@dataclass(frozen=True, eq=False)
class Evidence:
    started: Started
    text: str
    pieces: Sequence[Piece]
    spans: Sequence[Span | None]  # Each piece's, in `text`.
    log_probs: Sequence[float]
    summaries: Sequence[
        StepSummary
    ]  # The prediction that each piece was chosen from, and any after the last.
    rivals: Sequence[Hypothesis] = ()  # The other translations that its search has finished.
    is_given: bool = False  # Whether the model was made to write it.

    @cached_property
    def source(self) -> list[TokenGroup]:
        return [unit for unit in source_units(self.started, subwords=False) if unit.span]

    @cached_property
    def target(self) -> list[TokenGroup]:
        return [unit for unit in word_units(self.text, self.pieces, self.spans) if unit.span]

    @cached_property
    def mixed_log_probs(self) -> list[float]:
        """Each piece's, in the mixture of the model and the similar pairs. Without those, the model's own."""
        steps = zip(self.pieces, self.log_probs, self.summaries, strict=False)
        return [mixed_log_prob(piece.id, log_prob, summary.votes) for piece, log_prob, summary in steps]

    def pair_of(self, word: TokenGroup) -> SimilarPair | None:
        """The similar pair that a word came from.

        It gave a token of the word more than the model did, where the model alone was less than half sure.
        """
        for index in (index for index in word.tokens if self.log_probs[index] < math.log(0.5)):
            for vote in self.summaries[index].votes:
                is_decisive = 2 * vote.share > math.exp(self.mixed_log_probs[index])
                if vote.token == self.pieces[index].id and is_decisive:
                    return self.started.similar[vote.pair]
        return None

    @cached_property
    def attention(self) -> Array | None:
        """[2, heads, target words, source words], or None if it was not recorded.

        First on time, at the step that chooses a token; then one step late, when that token is the input.
        Weights are summed over a source word's tokens and averaged over a target word's.
        """
        rows = [summary.heads for summary in self.summaries if summary.heads is not None]
        if not rows or len(rows) < len(self.summaries):
            return None
        summing = np.zeros((len(self.started.source_tokens), len(self.source)), np.float32)
        for column, unit in enumerate(self.source):
            summing[list(unit.tokens), column] = 1
        by_token = np.stack([*rows, np.zeros_like(rows[0])], 1)[..., : len(summing)] @ summing
        averaging = np.zeros((2, 1, len(self.target), len(rows) + 1), np.float32)
        for row, unit in enumerate(self.target):
            # A lone space says nothing yet about the word that it opens.
            tokens = [i for i in unit.tokens if self.pieces[i].data.strip()] or list(unit.tokens)
            averaging[0, 0, row, tokens] = averaging[1, 0, row, [i + 1 for i in tokens]] = 1 / len(tokens)
        return np.asarray(averaging @ by_token)


def mixed_log_prob(token: int, log_prob: float, votes: Sequence[Vote]) -> float:
    """A token's log-probability in the mixture, from the model's own."""
    own = log_prob + math.log1p(-sum(vote.share for vote in votes))
    return next((math.log(math.exp(own) + vote.share) for vote in votes if vote.token == token), own)


def evidence_of(branch: Branch) -> Evidence:
    """From a recorded search."""
    started = branch.trace.started
    heads = started.calibration.heads if started.calibration else ()
    after = branch.trace.expansion(branch.tip) if branch.nodes else None
    finished = branch.trace.hypotheses
    is_listed = any(each.node == branch.tip for each in finished)
    return Evidence(
        started,
        branch.text,
        [node.piece for node in branch.nodes],
        branch.spelling.spans,
        [node.log_prob for node in branch.nodes],
        [_summary(each, heads) for each in (*branch.expansions, *filter(None, [after]))],
        [each for each in finished if each.node != branch.tip] if is_listed else (),
        is_given=any(node.fate is Fate.GIVEN for node in branch.nodes),
    )


def _summary(expansion: Expansion, heads: Sequence[tuple[int, int]]) -> StepSummary:
    first, second, *_ = [*(candidate.log_prob for candidate in expansion.candidates), -np.inf, -np.inf]
    attention = expansion.source_attention
    chosen = attention[tuple(zip(*heads, strict=True))] if heads and attention is not None else None
    return StepSummary(expansion.entropy, first, second, chosen, expansion.votes)
