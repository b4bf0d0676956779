"""The compact Transformer behind the protocol that search uses."""

import copy
import math
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from beamscope.engine.ablation import Head, Shapes
from beamscope.engine.events import Array
from beamscope.engine.models.compact.cache import TreeCache
from beamscope.engine.models.compact.mapping import Mapped
from beamscope.engine.models.compact.scoring import score_continuations
from beamscope.engine.models.compact.transformer import Transformer
from beamscope.engine.models.encoding import Encoded, Encodings, pad_right
from beamscope.engine.models.protocol import Continuation, Decoder, Network, Prompt, StepOutput


class CompactNetwork:
    batches = True

    def __init__(self, transformer: Transformer) -> None:
        self.transformer = transformer
        self.encodings = Encodings(transformer.encode, transformer.encoder.embed.table.device)
        self._tables = Mapped([transformer.encoder.embed.table, transformer.decoder.embed.table])

    def decoder(self, prompts: Sequence[Prompt], *, attention: bool) -> Decoder:
        return CompactDecoder(self.transformer, prompts, self._encode(prompts, attention), attention)

    def force(self, prompt: Prompt, tokens: Sequence[int]) -> StepOutput:
        (read,) = self.read([prompt], [tokens])
        assert read.states is not None
        return replace(read, logits=self.transformer.output(read.states))

    def read(self, prompts: Sequence[Prompt], answers: Sequence[Sequence[int]]) -> list[StepOutput]:
        """As `force`, for many pairs at once, and with empty logits."""
        transformer, stack, length = self.transformer, self.transformer.decoder, max(map(len, answers))
        encoded = self._encode(prompts, False)
        cross = transformer.remember(encoded.states)
        own = [each.new_empty(*each.shape[:3], length, each.shape[4]) for each in cross]
        future = torch.full((length, length), -math.inf, device=encoded.states.device).triu_(1)
        inputs, _ = pad_right([[prompts[0].start[0], *each[:-1]] for each in answers], future.device)
        bias = (stack.bias(range(length), length) + future).repeat(len(prompts), 1, 1)
        states, _, maps = transformer.decode(
            stack.embed(inputs, 0), own, bias, cross, stack.padding(encoded.mask)
        )
        attention = torch.stack(maps).unflatten(1, (len(prompts), -1)).permute(1, 3, 0, 2, 4)
        return [
            StepOutput(rows[: len(answer), :0], weights[: len(answer)], states=rows[: len(answer)])
            for rows, weights, answer in zip(states.split(length), attention, answers, strict=True)
        ]

    def score(self, prompts: Sequence[Prompt], targets: Sequence[Continuation]) -> Tensor:
        """Log-probabilities [prompts, scored tokens] of every target after every prompt."""
        encoded = self._encode(prompts, False)
        return score_continuations(self.transformer, encoded, prompts[0].start[0], targets)

    def head_shapes(self) -> Shapes:
        encoder, decoder = self.transformer.encoder, self.transformer.decoder
        stacks = {"encoder": encoder, "decoder": decoder, "cross": decoder}
        return {kind: (len(stack.layers), stack.heads) for kind, stack in stacks.items()}

    def without(self, heads: Collection[Head]) -> Network:
        network = copy.copy(self)
        network.transformer = transformer = self.transformer.without(heads)
        if any(head.kind == "encoder" for head in heads):  # Its outputs must not meet the intact encoder's.
            network.encodings = Encodings(transformer.encode, transformer.encoder.embed.table.device)
        return network

    def _encode(self, prompts: Sequence[Prompt], attention: bool) -> Encoded:
        encoded = self.encodings.get(prompts, attention)
        self._tables.unload_all()  # The rows looked up would add up to a second copy of the embedding.
        return encoded


class CompactDecoder:
    """Hypotheses stand in a grid of [sentences, beam]. A sentence with fewer repeats its last."""

    def __init__(
        self, transformer: Transformer, prompts: Sequence[Prompt], encoded: Encoded, attention: bool
    ) -> None:
        self._transformer, self._attention = transformer, attention
        self._cache = TreeCache(
            transformer.remember(encoded.states), transformer.decoder.padding(encoded.mask)
        )
        self._start = [prompt.start[0] for prompt in prompts]
        self._cells = [(sentence, 0) for sentence in range(len(prompts))]  # Of the last output's rows.
        self._encoded = encoded

    def encoder_attention(self, prompt: int) -> Array | None:
        return self._encoded.own_map(prompt)

    def first(self) -> StepOutput:
        return self.advance(range(len(self._start)), self._start)

    def advance(self, parents: Sequence[int], tokens: Sequence[int]) -> StepOutput:
        children: dict[int, list[tuple[int, int, int]]] = {}
        for row, (parent, token) in enumerate(zip(parents, tokens, strict=True)):
            sentence, place = self._cells[parent]
            children.setdefault(sentence, []).append((place, token, row))
        retired = len(children) < len(self._cache.lineage)
        groups = [children[s] for s in (self._cache.keep(set(children)) if retired else range(len(children)))]
        beam = max(map(len, groups))
        self._cells = [(0, 0)] * len(tokens)
        for sentence, group in enumerate(groups):
            for place, (_, _, row) in enumerate(group):
                self._cells[row] = sentence, place
        grid = np.array([group + group[-1:] * (beam - len(group)) for group in groups], np.int64)
        return self._step(grid[..., 0], grid[..., 1], [s * beam + place for s, place in self._cells])

    def rewind(self, steps: int) -> None:
        self._cache.lineage = self._cache.lineage[..., :-steps]

    def _step(self, parents: Array, tokens: Array, rows: list[int]) -> StepOutput:
        transformer, stack, cache = self._transformer, self._transformer.decoder, self._cache
        (sentences, beam), position = tokens.shape, cache.lineage.shape[2]
        own, device = cache.extend(parents), cache.cross_bias.device
        shape = (sentences, stack.heads, beam, position + 1)
        lineage = torch.from_numpy(cache.lineage).to(device)[:, None].expand(shape)
        bias = torch.full((*shape[:3], own[0].shape[3]), -math.inf, device=device)
        bias.scatter_(3, lineage, stack.bias(range(position, position + 1), position + 1).expand(shape))
        states = stack.embed(torch.from_numpy(tokens.reshape(-1, 1)).to(device), position)
        states, own_maps, cross_maps = transformer.decode(
            states, own, bias.flatten(0, 1), cache.cross, cache.cross_bias
        )
        wanted = slice(None) if rows == list(range(len(states))) else torch.tensor(rows, device=device)
        states = states[wanted]
        logits = transformer.output(states)
        cross = _by_row(torch.stack(cross_maps).unflatten(1, shape[:2]))[wanted]
        if not self._attention:
            return StepOutput(logits, cross, states=states)
        by_slot = torch.stack(own_maps).unflatten(1, shape[:2])
        return StepOutput(
            logits, cross, _by_row(by_slot.gather(4, lineage.expand(len(own), *shape)))[wanted], states
        )


def _by_row(maps: Tensor) -> Tensor:
    """[layers, sentences, heads, beam, keys] to [sentences * beam, layers, heads, keys]."""
    return maps.permute(1, 3, 0, 2, 4).flatten(0, 1)
