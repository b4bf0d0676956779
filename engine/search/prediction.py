"""From a step's logits on the device to the few numbers per row that a strategy and a Trace need."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from beamscope.engine.analysis.evidence import StepSummary
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import Array, Vote
from beamscope.engine.models.protocol import StepOutput
from beamscope.engine.search.filters import Filter, Histories
from beamscope.engine.search.guidance import mix
from beamscope.engine.search.tensors import NOT_A_NUMBER, Distribution, to_host

SHOWN = 10
"""How many of the model's most probable tokens a Trace keeps for each expansion."""

_CACHED_SCORES = 2**20  # A CPU reads this many at a time, so that the copies of them stay in its cache.


class TokenOption(NamedTuple):
    token: int
    log_prob: float
    filtered: float
    removed_by: str = ""


@dataclass(slots=True)
class Detail:
    """The part of a prediction that is computed only when the search is recorded for display."""

    favourites: list[TokenOption]  # The model's own most probable tokens, before any filter.
    allowed: int | None
    source_attention: Array | None
    self_attention: Array | None
    proposed: list[TokenOption]  # The tokens that similar pairs vote for.


@dataclass(slots=True)
class Prediction:
    """One row's best tokens after the filters, best first. When sampling, the tokens drawn."""

    tokens: list[int]
    log_probs: list[float]
    filtered: list[float]
    summary: StepSummary
    detail: Detail | None = None
    whole: tuple[Array, Array] | None = None  # Every token's log-probability, before and after the filters.

    def option(self, rank: int) -> TokenOption:
        return TokenOption(self.tokens[rank], self.log_probs[rank], self.filtered[rank])

    def include_best_of(self, tokens: Sequence[int] | Array) -> int | None:
        """Add the best of these to the row's tokens, unless it is among them, and return its rank."""
        assert self.whole is not None
        if not len(tokens):
            return None
        log_probs, filtered = self.whole
        token = int(tokens[int(filtered[tokens].argmax())])
        if token not in self.tokens:
            self.tokens.append(token)
            self.log_probs.append(float(log_probs[token]))
            self.filtered.append(float(filtered[token]))
        return self.tokens.index(token)


@dataclass(frozen=True)
class LogitNeeds:
    """What a strategy needs from each row of logits: how many best tokens, and how filters apply."""

    options: int
    # transformers filters logits for greedy search and sampling, but log-probabilities for beam search,
    # where it does not normalise again unless the model asks.
    filter_logits: bool
    renormalise: bool
    whole_rows: bool = False


class Rows(NamedTuple):
    """The model's output at one step, with a row for each live hypothesis."""

    output: StepOutput
    histories: Histories
    noise: Tensor | None  # [rows, draws, vocabulary], when sampling.
    heads: Tensor | None  # [rows, chosen heads, source]
    votes: Sequence[tuple[Vote, ...]] = ()  # For each row, or else empty.

    def parts(self) -> Iterator["Rows"]:
        """Split the rows into chunks that fit a CPU's cache. On a GPU there is a single chunk."""
        count, size = self.output.logits.shape
        at_once = max(_CACHED_SCORES // size, 1) if self.output.logits.is_cpu else count
        if count <= at_once:
            yield self
            return
        for first in range(0, count, at_once):
            part = slice(first, first + at_once)
            noise, heads = (None if each is None else each[part] for each in (self.noise, self.heads))
            yield Rows(self.output.part(part), self.histories[part], noise, heads, self.votes[part])


def predict(
    rows: Rows, filters: Sequence[Filter], logit_needs: LogitNeeds, *, detailed: bool
) -> list[Prediction]:
    return [
        prediction
        for part in rows.parts()
        for prediction in _predictions(to_host(_reduce(part, filters, logit_needs, detailed)), part, filters)
    ]


def _reduce(
    rows: Rows, filters: Sequence[Filter], logit_needs: LogitNeeds, detailed: bool
) -> dict[str, Tensor]:
    """Filter the scores and select the best, on the device. Each result has a row per hypothesis."""
    output, histories, noise, heads, votes = rows
    logits = output.logits.float()  # [rows, vocabulary]
    count = min(max(logit_needs.options, SHOWN if detailed else 2), logits.shape[1])
    own = Distribution.of(logits, count, output.summary)
    favourites = own.best
    parts = {"entropy": own.entropy, "favourite_log_probs": own.best_log_probs}
    if heads is not None:
        parts["heads"] = heads

    filtered = own
    if filters or any(votes):
        scores = logits.clone() if logit_needs.filter_logits else own.log_probs()
        if any(votes):
            proposed = mix(scores, own.peak + own.log_total if logit_needs.filter_logits else 0.0, votes)
        survived = []  # Per filter, which favourites are still allowed.
        for each in filters:
            each.apply(scores, histories)
            if detailed:
                survived.append(scores.gather(1, favourites) > -math.inf)
        filtered = Distribution.of(scores, count, normalises=logit_needs.renormalise)
        if detailed and any(votes):
            parts["proposed"] = torch.stack([each.log_probs(proposed) for each in (own, filtered)], 2)
        if detailed and filters:
            parts["survived"] = torch.stack(survived).sum(0)
            if noise is not None:
                parts["allowed"] = (scores > -math.inf).sum(1)

    if noise is None:
        best, after = filtered.best, filtered.best_log_probs
    else:
        best = (filtered.log_probs()[:, None] + noise.to(logits.device)).argmax(2)
        after = filtered.log_probs(best)
    is_own = best is favourites
    parts |= {"tokens": best, "log_probs": after if is_own else own.log_probs(best), "filtered": after}

    if logit_needs.whole_rows:
        parts |= {"all_log_probs": own.log_probs(), "all_filtered": filtered.log_probs()}
    if detailed:
        parts["favourites"] = favourites
        parts["favourite_filtered"] = after if is_own else filtered.log_probs(favourites)
        maps = {"source_attention": output.source_attention, "self_attention": output.self_attention}
        parts |= {name: weights for name, weights in maps.items() if weights is not None}
    return parts


def _predictions(host: dict[str, Array], asked: Rows, filters: Sequence[Filter]) -> list[Prediction]:
    if np.isnan(host["log_probs"]).any():
        raise BeamscopeError(NOT_A_NUMBER)
    tokens = host["tokens"].astype(int).tolist()
    first, second = host["favourite_log_probs"][:, :2].T.tolist()
    # Paths keep these. A view would keep the whole step's tensor, and many of those fragment the heap.
    heads = [row.copy() for row in host["heads"]] if "heads" in host else [None] * len(tokens)
    summaries = map(StepSummary, host["entropy"].tolist(), first, second, heads, asked.votes or repeat(()))
    rows = list(map(Prediction, tokens, host["log_probs"].tolist(), host["filtered"].tolist(), summaries))
    if "all_log_probs" in host:
        for row, before, after in zip(rows, host["all_log_probs"], host["all_filtered"], strict=True):
            row.whole = before, after
    if "favourites" in host:
        for row, detail in zip(rows, _details(host, asked.votes, filters), strict=True):
            row.detail = detail
    return rows


def _details(
    host: dict[str, Array], votes: Sequence[tuple[Vote, ...]], filters: Sequence[Filter]
) -> Iterator[Detail]:
    tokens, names = host["favourites"][:, :SHOWN].astype(int).tolist(), [*(each.name for each in filters), ""]
    log_probs, filtered = host["favourite_log_probs"].tolist(), host["favourite_filtered"].tolist()
    passed = host["survived"].astype(int).tolist() if filters else [[0] * SHOWN] * len(tokens)
    source, own = host.get("source_attention"), host.get("self_attention")
    for row, favourites in enumerate(tokens):
        removed_by = [names[count] for count in passed[row]]
        proposed = enumerate(votes[row] if votes else ())
        yield Detail(
            list(map(TokenOption, favourites, log_probs[row], filtered[row], removed_by)),
            int(host["allowed"][row]) if "allowed" in host else None,
            None if source is None else source[row],
            None if own is None else own[row],
            [TokenOption(vote.token, *host["proposed"][row, place].tolist()) for place, vote in proposed],
        )
