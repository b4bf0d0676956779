"""Filters change next-token scores before a strategy sees them, with transformers' order and arithmetic."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor

from beamscope.engine.decoding import Decoding
from beamscope.engine.models.protocol import Rules

Histories = Sequence[tuple[int, ...]]


@dataclass(frozen=True)
class Filter:
    name: str
    apply: Callable[[Tensor, Histories], object]  # Changes scores [rows, vocabulary] in place.


def filters_for(
    step: int, decoding: Decoding, rules: Rules, forced: int | None, steering: Sequence[Filter] = ()
) -> list[Filter]:
    """The filters that act when token number `step` is chosen."""
    filters: list[Filter] = []

    def add(name: str, function: Callable[..., None], setting: object) -> None:
        filters.append(Filter(name, partial(function, setting)))

    if decoding.repetition_penalty not in (None, 1.0):
        add("repetition penalty", penalise_repeats, decoding.repetition_penalty)
    if decoding.no_repeat_ngram:
        add("n-gram blocking", block_ngrams, decoding.no_repeat_ngram)
    if rules.banned:
        add("model's ban list", ban_sequences, rules.banned)
    if step <= (decoding.min_length or 0):
        add("shortest output", ban, rules.end)
    if step == 1 and forced is not None:
        add("forced first token", force, (forced,))
    if step == decoding.max_length and rules.forced_end:
        add("longest output", force, rules.forced_end)
    if step == 1 + (forced is not None) and rules.banned_first:
        add("model's ban list", ban, rules.banned_first)
    filters += steering if step != decoding.max_length or not rules.forced_end else ()
    if decoding.temperature not in (None, 1.0):
        add("temperature", apply_temperature, decoding.temperature)
    if decoding.top_k is not None:
        add("top-k", keep_top_k, decoding.top_k)
    if decoding.top_p not in (None, 1.0):
        add("top-p", keep_nucleus, decoding.top_p)
    return filters


def penalise_repeats(penalty: float, scores: Tensor, histories: Histories) -> None:
    """Keskar et al. (2019), with negative scores multiplied so that the penalty always lowers them."""
    longest = max(map(len, histories))
    used = torch.tensor([h + h[:1] * (longest - len(h)) for h in histories], device=scores.device)
    old = scores.gather(1, used)
    scores.scatter_(1, used, torch.where(old < 0, old * penalty, old / penalty))


def block_ngrams(n: int, scores: Tensor, histories: Histories) -> None:
    repeats = [
        (row, history[start + n - 1])
        for row, history in enumerate(histories)
        for start in range(len(history) - n + 1)
        if history[start : start + n - 1] == history[len(history) - n + 1 :]
    ]
    _ban_cells(scores, repeats)


def ban_sequences(sequences: Sequence[tuple[int, ...]], scores: Tensor, histories: Histories) -> None:
    ban([sequence[0] for sequence in sequences if len(sequence) == 1], scores, histories)
    completions = [
        (row, sequence[-1])
        for sequence in sequences
        if len(sequence) > 1
        for row, history in enumerate(histories)
        if history[1 - len(sequence) :] == sequence[:-1]
    ]
    _ban_cells(scores, completions)


def ban(tokens: Sequence[int], scores: Tensor, _: Histories) -> None:
    for token in tokens:
        scores[:, token] = -math.inf


def force(tokens: Sequence[int], scores: Tensor, _: Histories) -> None:
    scores.fill_(-math.inf)
    scores[:, list(tokens)] = 0.0


def apply_temperature(temperature: float, scores: Tensor, _: Histories) -> None:
    scores /= temperature


def keep_top_k(k: int, scores: Tensor, _: Histories) -> None:
    """Fan et al. (2018). Tokens tied with the k-th stay."""
    kth = scores.topk(min(k, scores.shape[1])).values[:, -1:]
    scores.masked_fill_(scores < kth, -math.inf)


def keep_nucleus(p: float, scores: Tensor, _: Histories) -> None:
    """Holtzman et al. (2020): the fewest tokens whose probabilities sum to at least p."""
    ascending, order = scores.sort()
    outside = ascending.softmax(1).cumsum(1) <= 1 - p
    outside[:, -1] = False
    scores.masked_fill_(outside.scatter(1, order, outside), -math.inf)


def _ban_cells(scores: Tensor, cells: list[tuple[int, int]]) -> None:
    if cells:
        rows, tokens = zip(*cells, strict=True)
        scores[list(rows), list(tokens)] = -math.inf
