"""A batch of beams, step by step. The cache has a slot for each living node of the search trees."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from beamscope.engine.events import Array
from beamscope.engine.models.compact.passes import Pass, Sight, Tokens, new_caches
from beamscope.engine.models.compact.reading import Context
from beamscope.engine.models.compact.transformer import Transformer
from beamscope.engine.models.protocol import Prompt, StepOutput

USUAL_BEAM = 4
STEPS_AHEAD = 64  # Room is made for this many at a time. Each time, the step is planned anew.


class CompactDecoder:
    def __init__(
        self, transformer: Transformer, prompts: Sequence[Prompt], context: Context, attention: bool
    ) -> None:
        self._transformer, self._context, self._attention = transformer, context, attention
        self._start = [prompt.start[-1] for prompt in prompts]
        self._prompt_lengths = context.before.counts + 1
        # For each row of the last step: its prompt, the slots of its inputs so far, and how many those are.
        self._prompts, self._counts = np.arange(len(prompts)), context.before.counts
        self._lineage = np.pad(context.before.slots, ((0, 0), (0, STEPS_AHEAD)))
        self._free = np.arange(context.used, len(context.caches[0]))
        self._step: Pass | None = None

    def encoder_attention(self, prompt: int) -> Array | None:
        return self._context.encoded.own_map(prompt) if self._context.encoded else None

    def first(self) -> StepOutput:
        return self.advance(range(len(self._start)), self._start)

    def advance(self, parents: Sequence[int], tokens: Sequence[int]) -> StepOutput:
        rows, chosen = len(tokens), np.asarray(parents)
        self._prompts, self._lineage, positions = (
            self._prompts[chosen],
            self._lineage[chosen],
            self._counts[chosen],
        )
        self._counts = positions + 1
        step = self._with_room(positions)
        slots, self._free = self._free[:rows], self._free[rows:]
        self._lineage[np.arange(rows), positions] = slots
        own, source = Sight(self._lineage, self._counts), self._context.sources_of(self._prompts)
        step.run(Tokens(np.asarray(tokens), positions, slots, own, source))
        assert step.summary is not None
        summary = step.summary.part(slice(rows))
        return StepOutput(summary.scores, *self._maps(step, rows), step.states[:rows], summary)

    def rewind(self, steps: int) -> None:
        self._counts = self._counts - steps

    def _with_room(self, positions: Array) -> Pass:
        """The step's pass, after making sure of a place in each lineage and a slot for each row."""
        rows = len(positions)
        if positions.max() >= self._lineage.shape[1]:
            self._lineage, self._step = np.pad(self._lineage, ((0, 0), (0, STEPS_AHEAD))), None
        if len(self._free) < rows:
            self._reclaim(positions)
        if self._step is None or self._step.rows < rows:
            transformer, room = self._transformer, max(rows, USUAL_BEAM * len(set(self._prompts)))
            both = self._context.attentions(
                transformer, room, self._lineage.shape[1], keeps_own=self._attention
            )
            self._step = Pass(transformer.decoder, room, *both, transformer.output)
        return self._step

    def _reclaim(self, positions: Array) -> None:
        """Free the slots of dead hypotheses, and enlarge the cache if that is too little for a few steps."""
        old = self._context.caches
        is_free = np.ones(len(old[0]), bool)
        is_free[self._lineage[np.arange(self._lineage.shape[1]) < positions[:, None]]] = False
        self._free = is_free.nonzero()[0]
        if len(self._free) < 2 * len(positions):
            size, self._step = len(is_free) * 3 // 2 + 8 * len(positions), None
            caches = new_caches(self._transformer, self._transformer.decoder, size)
            for cache in caches:
                cache[: len(is_free)] = old.pop(0)  # One layer at a time, to keep the peak of memory low.
            self._context = replace(self._context, caches=caches)
            self._free = np.concatenate([self._free, np.arange(len(is_free), size)])

    def _maps(self, step: Pass, rows: int) -> tuple[Tensor, Tensor | None]:
        """Attention to the source, and to the output. For the latter, a chat prompt is one column."""
        own = step.own.weights[:rows]
        if step.cross:
            return step.cross.weights[:rows], own[..., : self._counts[0]] if self._attention else None
        onto_prompt, lengths = own[..., : self._prompt_lengths.max()], self._prompt_lengths[self._prompts]
        if not self._attention:
            return onto_prompt, None
        written = [
            torch.cat([weights[..., :length].sum(-1, keepdim=True), weights[..., length:count]], -1)
            for weights, length, count in zip(own, lengths, self._counts, strict=True)
        ]
        return onto_prompt, torch.stack(written)
