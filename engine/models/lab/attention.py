"""The two ways to score a query against keys. Either can keep its workings, for the Head panel."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import torch
from torch import Tensor, nn


class Workings(NamedTuple):
    """Of one call. Each is [rows, heads, queries or keys, …]."""

    queries: Tensor
    keys: Tensor
    values: Tensor
    products: Tensor
    allowed: Tensor
    weights: Tensor


class Attention(nn.Module):
    scale = 1.0

    def __init__(self) -> None:
        super().__init__()
        self._kept: list[Workings] | None = None

    @contextmanager
    def keeping(self) -> Iterator[list[Workings]]:
        self._kept = []
        try:
            yield self._kept
        finally:
            self._kept = None

    def _weigh(
        self, queries: Tensor, keys: Tensor, values: Tensor, products: Tensor, allowed: Tensor
    ) -> Tensor:
        weights = (products * self.scale).masked_fill(~allowed, -math.inf).softmax(-1)
        if self._kept is not None:
            self._kept.append(Workings(queries, keys, values, products, allowed.expand_as(weights), weights))
        return weights


class AdditiveAttention(Attention):
    """Bahdanau et al. (2015): e_ij = v · tanh(W s_i + U h_j), α_i = softmax(e_i), c_i = Σ_j α_ij h_j."""

    def __init__(self, query_width: int, memory_width: int, width: int) -> None:
        super().__init__()
        self.W = nn.Linear(query_width, width, bias=False)
        self.U = nn.Linear(memory_width, width)
        self.v = nn.Linear(width, 1, bias=False)

    def forward(self, s: Tensor, Uh: Tensor, h: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """The contexts [rows, queries, width] and α [rows, 1, queries, source]. Uh is `self.U(h)`."""
        Ws, Uh, h = self.W(s)[:, None], Uh[:, None], h[:, None]  # One head.
        e = self.v(torch.tanh(Ws[:, :, :, None] + Uh[:, :, None]))[..., 0]
        alpha = self._weigh(Ws, Uh, h, e, mask[:, None, None])
        return (alpha @ h)[:, 0], alpha


class MultiHeadAttention(Attention):
    """Vaswani et al. (2017): each head gives softmax(Q Kᵀ / √d) V, and W_O mixes the heads."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads, self.scale = heads, (width // heads) ** -0.5
        self.W_Q, self.W_K, self.W_V, self.W_O = (nn.Linear(width, width) for _ in range(4))

    def forward(self, x: Tensor, memory: Tensor, allowed: Tensor) -> tuple[Tensor, Tensor]:
        """The output [rows, queries, width] and the weights [rows, heads, queries, keys]."""
        Q, K, V = self._split(self.W_Q(x)), self._split(self.W_K(memory)), self._split(self.W_V(memory))
        weights = self._weigh(Q, K, V, Q @ K.mT, allowed)
        return self.W_O((weights @ V).transpose(1, 2).flatten(2)), weights

    def _split(self, x: Tensor) -> Tensor:
        return x.view(*x.shape[:2], self.heads, -1).transpose(1, 2)
