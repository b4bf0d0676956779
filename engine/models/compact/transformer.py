"""The arithmetic of an encoder-decoder. States are [sentences * queries, width]."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

import torch
import torch.nn.functional as F
from torch import Tensor

from beamscope.engine.ablation import Head
from beamscope.engine.models.ablating import head_mask, zeroed
from beamscope.engine.models.compact.kernels import Linear

Function = Callable[[Tensor], Tensor]


def unchanged(states: Tensor) -> Tensor:
    return states


def layer_norm(weight: Tensor, bias: Tensor, epsilon: float) -> Function:
    return lambda states: torch.layer_norm(states, weight.shape, weight, bias, epsilon)


def rms_norm(weight: Tensor, epsilon: float) -> Function:
    """x / sqrt(mean(x²) + ε), in fewer operations than torch's own takes on a CPU."""
    gain, floor = weight * math.sqrt(len(weight)), weight.new_tensor(math.sqrt(len(weight) * epsilon))
    return lambda states: (states * gain).div_(torch.linalg.vector_norm(states, 2, 1, True).hypot_(floor))


@dataclass(frozen=True, slots=True)
class Block:
    """A residual block: `after(x + out(f(into(before(x)))))`. One of the two norms does nothing."""

    before: Function
    into: Linear
    out: Linear
    after: Function

    def enter(self, states: Tensor) -> Tensor:
        return self.into(self.before(states))

    def leave(self, states: Tensor, inner: Tensor) -> Tensor:
        return self.after(self.out(inner).add_(states))

    def masked(self, mask: Tensor | None) -> "Block":
        """An attention block without the heads for which `mask` is true."""
        return self if mask is None else replace(self, out=lambda mixed: self.out(zeroed(mixed, mask)))


@dataclass(frozen=True, slots=True)
class Layer:
    own: Block  # Self-attention; `into` gives queries, keys and values.
    feed: Block
    activation: Function
    cross: Block | None = None  # `into` gives queries.
    memory: Linear | None = None  # From the encoder's states to cross-attention's keys and values.

    def feed_forward(self, states: Tensor) -> Tensor:
        return self.feed.leave(states, self.activation(self.feed.enter(states)))


@dataclass(frozen=True)
class Embedding:
    table: Tensor
    scale: float = 1.0
    positions: Tensor | None = None
    first_position: int = 0
    pad: int | None = None  # M2M-100 gives this token no position.
    norm: Function = unchanged

    def __call__(self, ids: Tensor, start: int) -> Tensor:
        """`ids` are [sequences, length], and stand at positions from `start`."""
        states = F.embedding(ids, self.table).float()
        if self.positions is not None:
            first = self.first_position + start
            if self.pad is None:
                placed = self.positions[first : first + ids.shape[1]]
            else:
                real = ids != self.pad
                placed = F.embedding(torch.where(real, real.cumsum(1) + first - 1, self.pad), self.positions)
            states = torch.add(placed, states, alpha=self.scale)
        return self.norm(states.flatten(0, 1))


@dataclass(frozen=True)
class Stack:
    embed: Embedding
    layers: list[Layer]
    final_norm: Function
    heads: int
    scaling: float
    relative: Tensor | None = None  # T5's bias [heads, 2n + 1], for a key n before its query to n after.

    def without(self, off: Collection[Head], kind: str) -> "Stack":
        """`kind` names this stack's self-attention."""
        device, layers = self.embed.table.device, []
        for index, layer in enumerate(self.layers):
            own, cross = (head_mask(off, each, index, self.heads, device) for each in (kind, "cross"))
            layers.append(
                replace(layer, own=layer.own.masked(own), cross=layer.cross and layer.cross.masked(cross))
            )
        return replace(self, layers=layers)

    def bias(self, queries: range, keys: int) -> Tensor:
        """[heads, queries, keys]"""
        device = self.embed.table.device
        if self.relative is None:
            return torch.zeros(self.heads, len(queries), keys, device=device)
        reach = self.relative.shape[1] // 2
        distance = torch.arange(keys) - torch.arange(queries.start, queries.stop)[:, None]
        return self.relative[:, distance.clamp_(-reach, reach).add_(reach).to(device)]

    def split(self, projected: Tensor, sentences: int, parts: int) -> Tensor:
        """[sentences * n, parts * heads * size] to [parts, sentences, heads, n, size]."""
        shape = (sentences, len(projected) // sentences, parts, self.heads, -1)
        return projected.view(shape).permute(2, 0, 3, 1, 4)

    def attend(self, queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor) -> tuple[Tensor, Tensor]:
        """The mixed values as states, and the weights [sentences * heads, n, keys].

        Queries are [sentences, heads, n, size], and keys and values [sentences * heads, keys, size].
        """
        weights = torch.baddbmm(bias, queries.flatten(0, 1), keys.mT, alpha=self.scaling).softmax(2)
        mixed = torch.bmm(weights, values).view(queries.shape).transpose(1, 2)
        return mixed.reshape(-1, self.heads * queries.shape[3]), weights

    def padding(self, mask: Tensor) -> Tensor:
        """From [sentences, length], true for real tokens, to a bias [sentences * heads, 1, length]."""
        return torch.where(mask, 0.0, -math.inf).repeat_interleave(self.heads, 0)[:, None]


@dataclass(frozen=True)
class Transformer:
    encoder: Stack
    decoder: Stack
    output: Linear

    def without(self, off: Collection[Head]) -> "Transformer":
        """A copy that shares the weights, with these heads switched off."""
        return Transformer(
            self.encoder.without(off, "encoder"), self.decoder.without(off, "decoder"), self.output
        )

    def encode(self, ids: Tensor, mask: Tensor, attention: bool) -> tuple[Tensor, Tensor | None]:
        """States [sentences, length, width], and attention [sentences, layers, heads, length, length]."""
        stack, (sentences, length) = self.encoder, ids.shape
        bias = stack.bias(range(length), length).repeat(sentences, 1, 1).add_(stack.padding(mask))
        states, maps = stack.embed(ids, 0), []
        for layer in stack.layers:
            queries, keys, values = stack.split(layer.own.enter(states), sentences, 3)
            mixed, weights = stack.attend(queries, keys.flatten(0, 1), values.flatten(0, 1), bias)
            states = layer.feed_forward(layer.own.leave(states, mixed))
            if attention:
                maps.append(weights.view(sentences, -1, length, length))
        return stack.final_norm(states).view(sentences, length, -1), torch.stack(maps, 1) if maps else None

    def remember(self, encoded: Tensor) -> list[Tensor]:
        """Per layer, cross-attention's keys and values [2, sentences, heads, source, size]."""
        stack, states = self.decoder, encoded.flatten(0, 1)
        return [
            stack.split(layer.memory(states), len(encoded), 2).contiguous()
            for layer in stack.layers
            if layer.memory
        ]

    def decode(
        self, states: Tensor, own: list[Tensor], own_bias: Tensor, cross: list[Tensor], cross_bias: Tensor
    ) -> tuple[Tensor, list[Tensor], list[Tensor]]:
        """The final states, and each layer's self- and cross-attention.

        `own` is like `cross`, and the new keys and values are written into its last slots.
        """
        stack, sentences = self.decoder, own[0].shape[1]
        new = len(states) // sentences
        own_maps, cross_maps = [], []
        for layer, cache, memory in zip(stack.layers, own, cross, strict=True):
            assert layer.cross is not None
            projected = stack.split(layer.own.enter(states), sentences, 3)
            cache[:, :, :, -new:] = projected[1:]
            keys, values = cache.flatten(1, 2).unbind()
            mixed, weights = stack.attend(projected[0], keys, values, own_bias)
            states = layer.own.leave(states, mixed)
            own_maps.append(weights)

            queries = stack.split(layer.cross.enter(states), sentences, 1)[0]
            keys, values = memory.flatten(1, 2).unbind()
            mixed, weights = stack.attend(queries, keys, values, cross_bias)
            states = layer.feed_forward(layer.cross.leave(states, mixed))
            cross_maps.append(weights)
        return stack.final_norm(states), own_maps, cross_maps
