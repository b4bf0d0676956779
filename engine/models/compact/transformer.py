"""A transformer's weights, in one form for T5, the BART-like families and the Llama-like ones."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from beamscope.engine.ablation import Head
from beamscope.engine.models.native.packing import narrowest_type, packed
from beamscope.engine.models.native.pages import Arena
from beamscope.engine.models.program import kernels_for


class Matrix(NamedTuple):
    weight: Tensor  # In panels, for the native kernels. Otherwise [outputs, inputs].
    bias: Tensor | None
    outputs: int
    scales: Tensor | None = None  # Of int8 weights.

    @classmethod
    def of(
        cls,
        weights: Sequence[Tensor],
        bias: Tensor | None,
        *,
        fast: bool,
        arena: Arena,
        on_read: Callable[[Tensor], object],
    ) -> "Matrix":
        """One product for weights that read the same input. `fast` is int8 on a CPU, and else bfloat16.

        `on_read` is given each part of a weight that is no longer needed.
        """
        whole = torch.cat(list(weights)) if len(weights) > 1 else weights[0]
        if (kernels := kernels_for(whole.device)) is None:
            kind = torch.bfloat16 if fast else torch.float32  # Not float16, which T5's activations overflow.
            return cls(whole.to(kind), None if bias is None else bias.to(kind), len(whole))
        kind = torch.int8 if fast else narrowest_type(whole, kernels.processor, on_read)
        panels, scales = packed(whole, kind, kernels.processor, arena, on_read)
        for weight in weights:
            on_read(weight)
        padding = 0, -len(whole) % kernels.processor.panel
        return cls(panels, None if bias is None else F.pad(bias.float(), padding), len(whole), scales)

    @property
    def reads_bytes(self) -> bool:
        """Whether its inputs must be quantised too."""
        return self.scales is not None and self.weight.shape[-1] > 1


class Norm(NamedTuple):
    gain: Tensor
    bias: Tensor | None  # None for an RMS norm.
    epsilon: float


class Block(NamedTuple):
    """A residual block: `after(x + out(f(into(before(x)))))`. It has one of the two norms."""

    before: Norm | None
    into: Matrix
    out: Matrix
    after: Norm | None = None


class Layer(NamedTuple):
    own: Block  # Self-attention; `into` gives queries, keys and values.
    feed: Block
    cross: Block | None = None  # `into` gives queries.
    memory: Matrix | None = None  # From the encoder's states to cross-attention's keys and values.
    head_norms: tuple[Norm, Norm] | None = None  # Qwen3's, of each query and each key.


@dataclass(frozen=True)
class Embedding:
    table: Tensor
    scale: float = 1.0
    positions: Tensor | None = None
    first_position: int = 0
    pad: int | None = None  # M2M-100 gives this token no position.
    norm: Norm | None = None

    def write(self, ids: Tensor, positions: Tensor, out: Tensor) -> None:
        """Each token at its position, before the norm."""
        tokens = self.table.index_select(0, ids)
        if self.positions is None:
            out.copy_(tokens)
            return
        places = positions + self.first_position
        places = places if self.pad is None else places.masked_fill_(ids == self.pad, self.pad)
        torch.add(self.positions.index_select(0, places), tokens, alpha=self.scale, out=out)


class Rotary(NamedTuple):
    frequencies: Tensor  # [head size / 2]
    scale: float

    def write(self, positions: Tensor, out: Tensor) -> None:
        angles = positions[:, None] * self.frequencies
        torch.mul(torch.cat([angles.cos(), angles.sin()], 1), self.scale, out=out)


@dataclass(frozen=True)
class Stack:
    embed: Embedding
    layers: list[Layer]
    final_norm: Norm | None
    heads: int
    head_size: int
    scaling: float
    activation: str  # One of ACTIVATIONS.
    is_gated: bool = False
    relative: Tensor | None = None  # See `Attend`.
    rotary: Rotary | None = None

    @property
    def width(self) -> int:
        return self.embed.table.shape[1]

    @property
    def slot_width(self) -> int:
        """One token's keys and values in one layer."""
        return self.layers[0].own.into.outputs - self.heads * self.head_size


@dataclass(frozen=True)
class Transformer:
    encoder: Stack | None
    decoder: Stack
    output: Matrix
    off: frozenset[Head] = frozenset()

    @property
    def device(self) -> torch.device:
        return self.decoder.embed.table.device

    def without(self, off: Collection[Head]) -> "Transformer":
        """A copy that shares the weights, with these heads switched off."""
        return replace(self, off=frozenset(off))

    def gates(self, kind: str, stack: Stack) -> Tensor:
        """[layers, heads]: 0 for a head that is off, and otherwise 1."""
        gates = torch.ones(len(stack.layers), stack.heads)
        for _, layer, number in (head for head in self.off if head.kind == kind):
            gates[layer, number] = 0
        return gates.to(self.device)
