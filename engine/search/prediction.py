"""From a step's logits on the device to the few numbers per row that a strategy and a Trace need."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from beamscope.engine.analysis.evidence import Glance
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import Array
from beamscope.engine.models.protocol import Output
from beamscope.engine.search.filters import Filter, Histories

SHOWN = 10
"""How many of the model's most probable tokens a Trace keeps for each expansion."""

_BLOCK = 64
_CACHED_SCORES = 2**19  # A CPU reads this many at a time, so that the copies of them stay in its cache.


class Option(NamedTuple):
    token: int
    log_prob: float
    filtered: float
    removed_by: str = ""


@dataclass(slots=True)
class Detail:
    """What only a full capture needs."""

    favourites: list[Option]  # The model's own most probable tokens, before any filter.
    allowed: int | None
    source_attention: Array | None
    self_attention: Array | None


@dataclass(slots=True)
class Prediction:
    """One row's best tokens after the filters, best first. When sampling, the tokens drawn."""

    tokens: list[int]
    log_probs: list[float]
    filtered: list[float]
    glance: Glance
    detail: Detail | None = None
    whole: tuple[Array, Array] | None = None  # Every token's log-probability, before and after the filters.

    def option(self, rank: int) -> Option:
        return Option(self.tokens[rank], self.log_probs[rank], self.filtered[rank])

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
class Reading:
    """How a strategy wants the logits read."""

    options: int
    # transformers filters logits for greedy search and sampling, but log-probabilities for beam search,
    # where it does not normalise again unless the model asks.
    filter_logits: bool
    renormalise: bool
    whole_rows: bool = False


def predict(
    output: Output,
    filters: Sequence[Filter],
    histories: Histories,
    reading: Reading,
    noise: Tensor | None,
    heads: Tensor | None,
    detailed: bool,
) -> list[Prediction]:
    rows, size = output.logits.shape
    at_once = max(_CACHED_SCORES // size, 1) if output.logits.is_cpu else rows
    predictions = []
    for first in range(0, rows, at_once):
        part = slice(first, first + at_once)
        drawn, chosen = (None if each is None else each[part] for each in (noise, heads))
        predictions += _predict(output.part(part), filters, histories[part], reading, drawn, chosen, detailed)
    return predictions


def _predict(
    output: Output,
    filters: Sequence[Filter],
    histories: Histories,
    reading: Reading,
    noise: Tensor | None,
    heads: Tensor | None,
    detailed: bool,
) -> list[Prediction]:
    logits = output.logits.float()  # [rows, vocabulary]
    log_probs = logits.log_softmax(1)
    count = min(max(reading.options, SHOWN if detailed else 2), logits.shape[1])
    favourites = top(log_probs, count)
    parts = {"entropy": entropy(log_probs), "favourite_log_probs": log_probs.gather(1, favourites)}
    if heads is not None:
        parts["heads"] = heads

    filtered = log_probs
    if filters:
        filtered = (logits if reading.filter_logits else log_probs).clone()
        survived = []  # Per filter, which favourites are still allowed.
        for each in filters:
            each.apply(filtered, histories)
            if detailed:
                survived.append(filtered.gather(1, favourites) > -math.inf)
        if reading.renormalise:
            filtered = filtered.log_softmax(1)
        if detailed:
            parts["survived"] = torch.stack(survived).sum(0)
            if noise is not None:
                parts["allowed"] = (filtered > -math.inf).sum(1)

    if noise is not None:
        best = (filtered[:, None] + noise.to(filtered.device)).argmax(2)
    else:
        best = top(filtered, count) if filters else favourites
    parts |= {"tokens": best, "log_probs": log_probs.gather(1, best), "filtered": filtered.gather(1, best)}

    if reading.whole_rows:
        parts |= {"all_log_probs": log_probs, "all_filtered": filtered}
    if detailed:
        parts["favourites"] = favourites
        parts["favourite_filtered"] = filtered.gather(1, favourites)
        if output.source_attention is not None and output.self_attention is not None:
            parts |= {"source_attention": output.source_attention, "self_attention": output.self_attention}

    host = _to_host(parts)
    if np.isnan(host["log_probs"]).any():
        raise BeamscopeError("The model's output is not a number: its weights are damaged or overflowed.")
    tokens = host["tokens"].astype(int).tolist()
    first, second = host["favourite_log_probs"][:, :2].T.tolist()
    glances = map(Glance, host["entropy"].tolist(), first, second, host.get("heads", [None] * len(tokens)))
    rows = list(map(Prediction, tokens, host["log_probs"].tolist(), host["filtered"].tolist(), glances))
    for index, row in enumerate(rows):
        if reading.whole_rows:
            row.whole = host["all_log_probs"][index], host["all_filtered"][index]
        if detailed:
            row.detail = _detail({name: array[index] for name, array in host.items()}, filters)
    return rows


def entropy(log_probs: Tensor) -> Tensor:
    return log_probs.softmax(1).mul_(log_probs).nansum(1).abs_()


def chosen_heads(output: Output, heads: Sequence[tuple[int, int]]) -> Tensor | None:
    """Their attention to the source: [rows, heads, source]."""
    attention = output.source_attention
    if attention is None or not heads:
        return None
    if not all(0 <= layer < attention.shape[1] and 0 <= head < attention.shape[2] for layer, head in heads):
        raise BeamscopeError(
            "The stored calibration names a head that the model lacks. Run 'beamscope models calibrate'."
        )
    places = torch.tensor(
        [layer * attention.shape[2] + head for layer, head in heads], device=attention.device
    )
    return attention.flatten(1, 2).index_select(1, places)


def top(scores: Tensor, count: int) -> Tensor:
    """The indices of each row's `count` highest scores, highest first."""
    size = scores.shape[1]
    if not scores.is_cpu or size < 8 * count * _BLOCK:
        return scores.topk(count).indices
    # They lie in the `count` blocks with the highest maxima, which are far quicker to find.
    whole = size - size % _BLOCK
    blocks = scores[:, :whole].unflatten(1, (-1, _BLOCK)).amax(2).topk(count, sorted=False).indices
    places = torch.add(torch.arange(_BLOCK), blocks[:, :, None], alpha=_BLOCK).flatten(1)
    if whole < size:
        places = torch.cat([places, torch.arange(whole, size).expand(len(scores), -1)], 1)
    return places.gather(1, scores.gather(1, places).topk(count).indices)


def _to_host(parts: dict[str, Tensor]) -> dict[str, Array]:
    """All the tensors as arrays, in one transfer. Token ids are exact in float32 below 2**24."""
    if all(part.is_cpu and part.dtype != torch.bfloat16 for part in parts.values()):
        return {name: part.numpy() for name, part in parts.items()}
    flat = torch.cat([part.flatten().float() for part in parts.values()]).cpu()
    chunks = flat.split([part.numel() for part in parts.values()])
    return {
        name: chunk.view(part.shape).numpy()
        for (name, part), chunk in zip(parts.items(), chunks, strict=True)
    }


def _detail(row: dict[str, Array], filters: Sequence[Filter]) -> Detail:
    tokens = row["favourites"][:SHOWN].astype(int).tolist()
    names = [*(each.name for each in filters), ""]
    removed_by = [names[int(passed)] for passed in row["survived"]] if filters else [""] * len(tokens)
    favourites = map(
        Option, tokens, row["favourite_log_probs"].tolist(), row["favourite_filtered"].tolist(), removed_by
    )
    return Detail(
        list(favourites),
        int(row["allowed"]) if "allowed" in row else None,
        row.get("source_attention"),
        row.get("self_attention"),
    )
