"""The few operations that a transformer's pass is made of. Each writes into tensors that exist already.

`apply` says what an operation means, and is what a GPU runs. A CPU runs the kernels of `native/`. Every
tensor has a row for each token, and only the first `rows` are used. No row's result depends on the others.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeAlias

import torch
import torch.nn.functional as F
from torch import Tensor

ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": F.relu,
    "silu": F.silu,
    "gelu": F.gelu,
    "gelu_tanh": partial(F.gelu, approximate="tanh"),
}
_GATHERED = 2**25  # Numbers of the cache that `Attend.apply` copies at a time.


class Normalise(NamedTuple):
    """Layer norm, or without a bias the RMS norm. Each run of `len(gain)` columns is one vector."""

    x: Tensor
    out: Tensor
    gain: Tensor
    bias: Tensor | None
    epsilon: float

    def apply(self, rows: int) -> None:
        x, shape = self.x[:rows].unflatten(1, (-1, len(self.gain))), self.gain.shape
        if self.bias is None:
            self.out[:rows] = F.rms_norm(x, shape, self.gain, self.epsilon).flatten(1)
        else:
            self.out[:rows] = F.layer_norm(x, shape, self.gain, self.bias, self.epsilon).flatten(1)


class Multiply(NamedTuple):
    """out = x · weightᵀ + bias, or with `adds` out += that. For a CPU, the weight is in panels."""

    x: Tensor
    out: Tensor
    weight: Tensor
    bias: Tensor | None
    adds: bool
    scales: Tensor | None = None  # With int8 weights: [2, outputs], each output's scale and its weights' sum.
    ranges: Tensor | None = None  # With int8 inputs: what `Quantise` wrote.

    def apply(self, rows: int) -> None:
        product = F.linear(self.x[:rows].to(self.weight.dtype), self.weight, self.bias)
        _ = self.out[:rows].add_(product) if self.adds else self.out[:rows].copy_(product)


class Quantise(NamedTuple):
    """Each row as bytes: x ≈ lowest + step · byte. `ranges` [rows, 2] gets each row's lowest and step."""

    x: Tensor
    out: Tensor
    ranges: Tensor

    def apply(self, rows: int) -> None:
        lowest, highest = self.x[:rows].aminmax(dim=1, keepdim=True)
        step = ((highest - lowest) / 255).clamp_min(1e-30)
        self.out[:rows] = ((self.x[:rows] - lowest) / step).round()
        self.ranges[:rows] = torch.cat([lowest, step], 1)


class Activate(NamedTuple):
    """x = f(x), times `factor` if the layer is gated. `kind` is f's place in ACTIVATIONS."""

    x: Tensor
    factor: Tensor | None
    kind: int

    def apply(self, rows: int) -> None:
        active = list(ACTIVATIONS.values())[self.kind](self.x[:rows])
        self.x[:rows] = active if self.factor is None else active * self.factor[:rows]


class Rotate(NamedTuple):
    """Rotary positions (Su et al. 2021), on each head in `x`. A row of `angles` has cosines, then sines."""

    x: Tensor
    angles: Tensor  # [rows, head size]

    def apply(self, rows: int) -> None:
        first, second = self.x[:rows].unflatten(1, (-1, self.angles.shape[1])).chunk(2, 2)
        cos, sin = self.angles[:rows, None].chunk(2, 2)
        self.x[:rows] = torch.cat([first * cos - second * sin, second * cos + first * sin], 2).flatten(1)


class Store(NamedTuple):
    """Put each row's keys and values into its own slot of the cache."""

    x: Tensor
    cache: Tensor  # [slots, keys then values]
    slots: Tensor  # [rows]

    def apply(self, rows: int) -> None:
        self.cache.index_copy_(0, self.slots[:rows], self.x[:rows])


class Attend(NamedTuple):
    """Each row attends to its own list of slots, so a beam is reordered without moving keys or values."""

    queries: Tensor  # [rows, heads * size]
    out: Tensor
    cache: (
        Tensor  # [slots, keys then values]. It may have fewer heads, each shared by several of the queries'.
    )
    visible: Tensor  # [rows, most keys]: slots, in the order of their positions.
    counts: Tensor  # [rows]: how many of those are meant.
    weights: Tensor  # [rows, heads, most keys]. It gets the attention, and zeros after a row's count.
    gates: Tensor  # [heads]: 0 for a head that is switched off, and otherwise 1.
    scaling: float
    relative: Tensor | None  # T5's bias [heads, 2n + 1], for a key n before its query to n after.
    positions: Tensor  # [rows]

    def apply(self, rows: int) -> None:
        at_once = max(_GATHERED // (self.visible.shape[1] * self.cache.shape[1]), 1)
        for first in range(0, rows, at_once):
            self._apply(slice(first, min(first + at_once, rows)))

    def _apply(self, rows: slice) -> None:
        heads, places = len(self.gates), torch.arange(self.visible.shape[1], device=self.cache.device)
        size, is_meant = self.queries.shape[1] // heads, places < self.counts[rows, None]
        slots = torch.where(is_meant, self.visible[rows], self.visible[rows, :1])  # Others may hold anything.
        keys, values = self.cache[slots].unflatten(2, (2, -1, size)).unbind(2)  # [rows, keys, shared, size]
        queries = self.queries[rows].unflatten(1, (keys.shape[2], -1, size))
        scores = torch.einsum("rsgd,rksd->rsgk", queries, keys).flatten(1, 2) * self.scaling
        if self.relative is not None:
            reach = self.relative.shape[1] // 2
            distances = (places - self.positions[rows, None]).clamp(-reach, reach) + reach
            scores += self.relative[:, distances].transpose(0, 1)
        self.weights[rows] = weights = scores.masked_fill(~is_meant[:, None], -math.inf).softmax(2)
        gated = (weights * self.gates[:, None]).unflatten(1, queries.shape[1:3])
        self.out[rows] = torch.einsum("rsgk,rksd->rsgd", gated, values).flatten(1)


class Summarise(NamedTuple):
    """What a search needs of each row of scores. A score's log-probability is score − peak − log(total)."""

    scores: Tensor
    best: Tensor  # [rows, count]: the places of the highest scores, highest first.
    best_scores: Tensor  # [rows, count]. The first is the peak.
    sums: Tensor  # [rows, 2]: the total Σ exp(score − peak), and Σ exp(score − peak) · (score − peak).

    def apply(self, rows: int) -> None:
        self.best_scores[:rows], self.best[:rows] = self.scores[:rows].topk(self.best.shape[1])
        below = self.scores[:rows] - self.best_scores[:rows, :1]
        self.sums[:rows, 0] = (odds := below.exp()).sum(1)
        self.sums[:rows, 1] = (odds * below).nansum(1)

    @classmethod
    def of(cls, scores: Tensor, count: int) -> "Summarise":
        """With new tensors for its results."""
        shape = len(scores), min(count, scores.shape[1])
        best = scores.new_empty(shape, dtype=torch.long)
        return cls(scores, best, scores.new_empty(shape), scores.new_empty(len(scores), 2))

    def part(self, rows: slice) -> "Summarise":
        return Summarise(*(each[rows] for each in self))


Operation: TypeAlias = Normalise | Multiply | Quantise | Activate | Rotate | Store | Attend | Summarise
