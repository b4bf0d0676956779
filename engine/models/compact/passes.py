"""One pass of an encoder or a decoder over some tokens, as a `Program` with its tensors.

A row is a token. It attends to a list of slots in a cache, so one pass serves a padless batch of sources,
a step of many beams, and a whole tree of given translations.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from beamscope.engine.events import Array
from beamscope.engine.models.compact.transformer import Block, Matrix, Norm, Stack, Transformer
from beamscope.engine.models.native import pages
from beamscope.engine.models.operations import (
    ACTIVATIONS,
    Activate,
    Attend,
    Multiply,
    Normalise,
    Operation,
    Quantise,
    Rotate,
    Store,
    Summarise,
)
from beamscope.engine.models.program import Program

SUMMARISED = 16  # Best tokens of each row. That serves a beam of up to 8.
_ROOM = 64  # A row has room for whole panels.


class Sight(NamedTuple):
    """What each row attends to."""

    slots: Array  # [rows, most keys]
    counts: Array  # [rows]


class Tokens(NamedTuple):
    """A pass's input. Each array has a row for each token."""

    ids: Array
    positions: Array
    slots: Array  # Where its own keys and values go.
    own: Sight
    cross: Sight | None = None


class Attention:
    """One kind of attention in all layers: its caches, what the rows see, and the weights that they give."""

    def __init__(
        self, caches: Sequence[Tensor], gates: Tensor, rows: int, keys: int, *, is_kept: bool
    ) -> None:
        self.caches, self.gates, (layers, heads) = caches, gates, gates.shape
        self.visible = gates.new_zeros(rows, keys, dtype=torch.long)
        self.counts = gates.new_zeros(rows, dtype=torch.long)
        # [rows, layers, heads, keys]. Unless they are kept, the layers take turns in the same memory.
        self.weights = gates.new_empty(rows, layers if is_kept else 1, heads, keys).expand(-1, layers, -1, -1)

    def show(self, sight: Sight) -> None:
        _fill(self.visible, sight.slots)
        _fill(self.counts, sight.counts)


class Pass:
    """For up to `rows` tokens. Its results are overwritten by the next run."""

    def __init__(
        self,
        stack: Stack,
        rows: int,
        own: Attention,
        cross: Attention | None = None,
        output: Matrix | None = None,
    ) -> None:
        self._stack, self.rows, self.own, self.cross = stack, rows, own, cross
        device = stack.embed.table.device
        self._scratch = Scratch(rows, device)
        self._ids, self._positions, self._slots = torch.zeros(3, rows, dtype=torch.long, device=device)
        self.states = self._scratch.floats("states", stack.width)
        self._angles = self._scratch.floats("angles", stack.head_size)
        steps = list(self._steps())
        self.summary: Summarise | None = None  # Its `scores` are the logits.
        if output:
            self.summary = Summarise.of(self._scratch.floats("logits", output.outputs), SUMMARISED)
            steps += *self._scratch.product(self.states, output, self.summary.scores), self.summary
        self._program = Program(steps, device)

    def run(self, tokens: Tokens) -> None:
        stack, rows = self._stack, len(tokens.ids)
        _fill(self._ids, tokens.ids)
        _fill(self._positions, tokens.positions)
        _fill(self._slots, tokens.slots)
        self.own.show(tokens.own)
        if self.cross and tokens.cross:
            self.cross.show(tokens.cross)
        stack.embed.write(self._ids[:rows], self._positions[:rows], self.states[:rows])
        if stack.rotary:
            stack.rotary.write(self._positions[:rows], self._angles[:rows])
        self._program.run(rows)

    def _steps(self) -> Iterator[Operation]:
        stack = self._stack
        yield from _normalised(self.states, stack.embed.norm)
        for number, layer in enumerate(stack.layers):
            yield from self._self_attention(number)
            if layer.cross and self.cross:
                queries = self._scratch.floats("inner", layer.cross.into.outputs)
                yield from self._enter(layer.cross, queries)
                yield from self._attend(layer.cross, queries, self.cross, number, None)
            yield from self._feed_forward(layer.feed)
        yield from _normalised(self.states, stack.final_norm)

    def _self_attention(self, number: int) -> Iterator[Operation]:
        stack, layer = self._stack, self._stack.layers[number]
        projected, width = (
            self._scratch.floats("inner", layer.own.into.outputs),
            stack.heads * stack.head_size,
        )
        queries, keys_end = projected[:, :width], width + stack.slot_width // 2
        yield from self._enter(layer.own, projected)
        if layer.head_norms:
            yield from _normalised(queries, layer.head_norms[0])
            yield from _normalised(projected[:, width:keys_end], layer.head_norms[1])
        if stack.rotary:
            yield Rotate(projected[:, :keys_end], self._angles)
        yield Store(projected[:, width:], self.own.caches[number], self._slots)
        yield from self._attend(layer.own, queries, self.own, number, stack.relative)

    def _attend(
        self, block: Block, queries: Tensor, attention: Attention, layer: int, relative: Tensor | None
    ) -> Iterator[Operation]:
        mixed = self._scratch.floats("mixed", queries.shape[1])
        seen = attention.caches[layer], attention.visible, attention.counts, attention.weights[:, layer]
        yield Attend(
            queries, mixed, *seen, attention.gates[layer], self._stack.scaling, relative, self._positions
        )
        yield from self._leave(block, mixed)

    def _feed_forward(self, block: Block) -> Iterator[Operation]:
        both = self._scratch.floats("inner", block.into.outputs)
        inner, factor = both.chunk(2, 1) if self._stack.is_gated else (both, None)
        yield from self._enter(block, both)
        yield Activate(inner, factor, list(ACTIVATIONS).index(self._stack.activation))
        yield from self._leave(block, inner)

    def _enter(self, block: Block, out: Tensor) -> Iterator[Operation]:
        x = self.states
        if block.before:
            yield Normalise(
                self.states, x := self._scratch.floats("normed", self._stack.width), *block.before
            )
        yield from self._scratch.product(x, block.into, out)

    def _leave(self, block: Block, inner: Tensor) -> Iterator[Operation]:
        yield from self._scratch.product(inner, block.out, self.states, adds=True)
        yield from _normalised(self.states, block.after)


class Scratch:
    """The tensors between operations. Those with the same name and width are the same."""

    def __init__(self, rows: int, device: torch.device) -> None:
        self._rows, self._device = rows, device
        self._tensors: dict[tuple[str, int], Tensor] = {}

    def floats(self, name: str, width: int, kind: torch.dtype = torch.float32) -> Tensor:
        if (name, width) not in self._tensors:
            # A little more, as rows that are a power of two apart compete for the same place in the cache.
            room = -(-width // _ROOM) * _ROOM + _ROOM // kind.itemsize
            whole = pages.empty((self._rows, room), kind, self._device)
            whole[:, width:] = 0
            self._tensors[name, width] = whole[:, :width]
        return self._tensors[name, width]

    def product(self, x: Tensor, matrix: Matrix, out: Tensor, *, adds: bool = False) -> Iterator[Operation]:
        ranges = None
        if matrix.reads_bytes:
            rounded, ranges = self.floats("bytes", x.shape[1], torch.uint8), self.floats("ranges", 2)
            yield Quantise(x, rounded, ranges)
            x = rounded
        yield Multiply(x, out, matrix.weight, matrix.bias, adds, matrix.scales, ranges)


def multiplied(x: Tensor, matrices: Sequence[Matrix]) -> list[Tensor]:
    """x [rows, inputs] times each matrix."""
    scratch = Scratch(len(x), x.device)
    outputs = [scratch.floats(str(place), matrix.outputs) for place, matrix in enumerate(matrices)]
    steps = [step for each in zip(matrices, outputs, strict=True) for step in scratch.product(x, *each)]
    Program(steps, x.device).run(len(x))
    return outputs


def new_caches(transformer: Transformer, stack: Stack, slots: int) -> list[Tensor]:
    return [pages.empty((slots, stack.slot_width), torch.float32, transformer.device) for _ in stack.layers]


def _normalised(x: Tensor, norm: Norm | None) -> Iterator[Operation]:
    if norm:
        yield Normalise(x, x, *norm)


def _fill(tensor: Tensor, values: Array) -> None:
    """Its first rows and columns."""
    corner = tuple(map(slice, values.shape))
    if tensor.is_cpu:
        tensor.numpy()[corner] = values
    else:
        tensor[corner] = torch.tensor(values)
