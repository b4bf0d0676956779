"""The compact Transformer behind the protocol that search uses."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
from torch import Tensor

from beamscope.engine.ablation import Head, Shapes
from beamscope.engine.models.compact.decoder import CompactDecoder
from beamscope.engine.models.compact.mapping import Mapped
from beamscope.engine.models.compact.passes import multiplied
from beamscope.engine.models.compact.prefix_tree import PrefixTree
from beamscope.engine.models.compact.reading import ChatReader, Context, SourceReader
from beamscope.engine.models.compact.teacher_forcing import forced, log_probs_of
from beamscope.engine.models.compact.transformer import Transformer
from beamscope.engine.models.protocol import Continuation, Decoder, Network, Prompt, StepOutput

_SPARE_SLOTS = 32  # For each prompt, besides two for each of its tokens. A beam of 4 seldom needs more.


class CompactNetwork:
    batches = True

    def __init__(self, transformer: Transformer) -> None:
        self.transformer = transformer
        self.reader = SourceReader(transformer) if transformer.encoder else ChatReader(transformer)
        stacks = filter(None, (transformer.encoder, transformer.decoder))
        self._tables = Mapped([stack.embed.table for stack in stacks])

    def decoder(self, prompts: Sequence[Prompt], *, attention: bool) -> Decoder:
        slots = sum(2 * len(prompt.tokens) + _SPARE_SLOTS for prompt in prompts)
        return CompactDecoder(self.transformer, prompts, self._read(prompts, slots, attention), attention)

    def force(self, prompt: Prompt, tokens: Sequence[int]) -> StepOutput:
        (read,) = self.read([prompt], [tokens])
        assert read.states is not None
        return replace(read, logits=multiplied(read.states, [self.transformer.output])[0])

    def read(self, prompts: Sequence[Prompt], answers: Sequence[Sequence[int]]) -> list[StepOutput]:
        """As `force`, for many pairs at once, and with empty logits."""
        trees = [PrefixTree([[p.start[-1], *each[:-1]]]) for p, each in zip(prompts, answers, strict=True)]
        lengths = list(map(len, trees))
        decoder = forced(self.transformer, self._read(prompts, sum(lengths)), trees, keeps_source=True)
        maps = (decoder.cross or decoder.own).weights.split(lengths)
        return [
            StepOutput(states[:, :0], weights[..., : len(prompt.tokens)], states=states)
            for states, weights, prompt in zip(decoder.states.split(lengths), maps, prompts, strict=True)
        ]

    def score(self, prompts: Sequence[Prompt], targets: Sequence[Continuation]) -> Tensor:
        """Log-probabilities [prompts, scored tokens] of every target after every prompt."""
        inputs = [[*target.before, *target.tokens][:-1] for target in targets]
        by_start = {t: PrefixTree([[t, *each] for each in inputs]) for t in {p.start[-1] for p in prompts}}
        trees = [by_start[prompt.start[-1]] for prompt in prompts]  # They differ in their roots' tokens only.
        context = self._read(prompts, sum(map(len, trees)))
        states = forced(self.transformer, context, trees, keeps_source=False).states
        nodes = np.concatenate(
            [path[len(t.before) :][: len(t.tokens)] for path, t in zip(trees[0].paths, targets, strict=True)]
        )
        rows = (np.arange(len(prompts))[:, None] * len(trees[0]) + nodes).ravel()
        tokens = np.tile([token for target in targets for token in target.tokens], len(prompts))
        return log_probs_of(self.transformer.output, states, rows, tokens).view(len(prompts), -1)

    def head_shapes(self) -> Shapes:
        encoder, decoder = self.transformer.encoder, self.transformer.decoder
        stacks = (
            {"encoder": encoder, "decoder": decoder, "cross": decoder} if encoder else {"decoder": decoder}
        )
        return {kind: (len(stack.layers), stack.heads) for kind, stack in stacks.items()}

    def without(self, heads: Collection[Head]) -> Network:
        return CompactNetwork(
            self.transformer.without(heads)
        )  # What it reads must not meet the intact one's.

    def _read(self, prompts: Sequence[Prompt], free: int, attention: bool = False) -> Context:
        context = self.reader.read(prompts, free, attention=attention)
        self._tables.unload_all()  # The rows looked up would add up to a second copy of the embedding.
        return context
