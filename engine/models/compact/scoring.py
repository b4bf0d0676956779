"""Teacher forcing of many targets after many sources, with nothing computed twice.

The targets form a prefix tree, which the decoder reads as one sequence in which a node attends only to its
ancestors. The output layer is applied only where a log-probability is wanted.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from beamscope.engine.models.compact.transformer import Stack, Transformer
from beamscope.engine.models.encoding import Encoded, pad_right
from beamscope.engine.models.protocol import Continuation

LOGITS = 2**22  # Made at a time.


class PrefixTree:
    """A node is the step that follows one prefix. Parents come before their children."""

    def __init__(self, start: int, targets: Sequence[Continuation]) -> None:
        self.inputs = [[start, *target.before, *target.tokens][:-1] for target in targets]
        self.places: list[tuple[int, int]] = []  # Each node's first target, and its position there.
        self.parents: list[int] = []
        self.wanted: list[int] = []  # The node that chooses each scored token, target by target.
        children: dict[tuple[int, int], int] = {}
        for row, (target, inputs) in enumerate(zip(targets, self.inputs, strict=True)):
            node = -1
            for position, token in enumerate(inputs):
                if (node, token) not in children:
                    children[node, token] = len(self.places)
                    self.places.append((row, position))
                    self.parents.append(node)
                node = children[node, token]
                if position >= len(target.before):
                    self.wanted.append(node)

    def embed(self, stack: Stack) -> Tensor:
        """[nodes, width]"""
        ids, _ = pad_right(self.inputs, stack.embed.table.device)
        return stack.embed(ids, 0)[[row * ids.shape[1] + position for row, position in self.places]]

    def bias(self, stack: Stack) -> Tensor:
        """Self-attention's, [heads, nodes, nodes]."""
        visible = np.eye(len(self.parents), dtype=bool)
        for node, parent in enumerate(self.parents[1:], 1):
            visible[node] |= visible[parent]
        positions = [position for _, position in self.places]
        longest = max(positions) + 1
        bias = stack.bias(range(longest), longest)[:, positions][:, :, positions]
        return bias.masked_fill_(torch.from_numpy(~visible).to(bias.device), -math.inf)


def score_continuations(
    transformer: Transformer, encoded: Encoded, start: int, targets: Sequence[Continuation]
) -> Tensor:
    """Log-probabilities [sources, scored tokens], with the targets' tokens one after another."""
    tree, sources = PrefixTree(start, targets), len(encoded.states)
    nodes = sorted(set(tree.wanted))
    states = _decode(transformer, encoded, tree, nodes)
    column = {node: index for index, node in enumerate(nodes)}
    rows = torch.arange(sources)[:, None] * len(nodes) + torch.tensor([column[n] for n in tree.wanted])
    tokens = torch.tensor([token for target in targets for token in target.tokens]).expand_as(rows)
    size = max(LOGITS // len(transformer.decoder.embed.table), 64)
    return _log_probs(transformer.output, states, rows.to(states.device), tokens.to(states.device), size)


def _decode(transformer: Transformer, encoded: Encoded, tree: PrefixTree, nodes: list[int]) -> Tensor:
    """The final states of some nodes, [sources * nodes, width]."""
    stack, sources = transformer.decoder, len(encoded.states)
    states, bias, padding = tree.embed(stack), tree.bias(stack), stack.padding(encoded.mask)
    rows = 1  # Until the first cross-attention, the states are the same for every source.
    for layer in stack.layers:
        assert layer.cross is not None
        assert layer.memory is not None
        queries, keys, values = stack.split(layer.own.enter(states), rows, 3)
        if layer is stack.layers[-1]:  # The other nodes were needed only for their keys and values.
            states = states.unflatten(0, (rows, -1))[:, nodes].flatten(0, 1)
            queries, bias = queries[:, :, nodes], bias[:, nodes]
        states = layer.own.leave(states, _attend(stack, queries, keys, values, bias[None]))
        queries = stack.split(layer.cross.enter(states), rows, 1)[0].expand(sources, -1, -1, -1)
        if rows < sources:
            states, rows = states.repeat(sources, 1), sources
        keys, values = stack.split(layer.memory(encoded.states.flatten(0, 1)), sources, 2)
        mixed = _attend(stack, queries, keys, values, padding.unflatten(0, (sources, -1)))
        states = layer.feed_forward(layer.cross.leave(states, mixed))
    return stack.final_norm(states)


def _attend(stack: Stack, queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor) -> Tensor:
    """As `Stack.attend`, without keeping the weights. Each argument is [sources, heads, n, ...]."""
    mixed = torch.nn.functional.scaled_dot_product_attention(queries, keys, values, bias, scale=stack.scaling)
    return mixed.transpose(1, 2).reshape(-1, stack.heads * queries.shape[3])


def _log_probs(
    output: Callable[[Tensor], Tensor], states: Tensor, rows: Tensor, tokens: Tensor, size: int
) -> Tensor:
    """That of each of `tokens` after the state in `rows`, with `size` states' logits at a time."""
    found = states.new_empty(rows.shape)
    for first in range(0, len(states), size):
        logits = output(states[first : first + size])
        inside = (rows >= first) & (rows < first + size)
        found[inside] = torch.log_softmax(logits, 1, out=logits)[rows[inside] - first, tokens[inside]]
    return found
