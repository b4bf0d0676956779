"""A Lab model behind the protocol that search uses."""

from collections.abc import Collection, Sequence
from contextlib import ExitStack

import torch
from torch import Tensor

from beamscope.engine.ablation import Head, Shapes
from beamscope.engine.events import Array
from beamscope.engine.models.ablating import MaskedNetwork, head_mask
from beamscope.engine.models.encoding import pad_right
from beamscope.engine.models.lab.attention import Attention
from beamscope.engine.models.lab.config import PAD
from beamscope.engine.models.lab.seq2seq import Seq2Seq, State
from beamscope.engine.models.protocol import Decoder, Network, Prompt, StepOutput


class LabNetwork:
    batches = True

    def __init__(self, module: Seq2Seq) -> None:
        self._module = module

    def decoder(self, prompts: Sequence[Prompt], *, attention: bool) -> Decoder:
        return LabDecoder(self._module, prompts, attention)

    def head_shapes(self) -> Shapes:
        """Only the Transformer's: additive attention is one head, with no projection to leave it out of."""
        config, kinds = self._module.config, self._module.attentions()
        if config.architecture != "transformer":
            return {}
        return {kind: (len(layers), config.shape.heads) for kind, layers in kinds.items()}

    def without(self, heads: Collection[Head]) -> Network:
        count, device = self._module.config.shape.heads, self._module.embedding.weight.device
        masks = {
            attention.W_O: mask
            for kind, layers in self._module.attentions().items()
            for layer, attention in enumerate(layers)
            if (mask := head_mask(heads, kind, layer, count, device)) is not None
        }
        return MaskedNetwork(self, masks)

    def force(self, prompt: Prompt, tokens: Sequence[int]) -> StepOutput:
        module, device = self._module, self._module.embedding.weight.device
        ids, mask = pad_right([prompt.ids], device)
        inputs = module.embedding(torch.tensor([[PAD, *tokens[:-1]]], device=device))
        decoded = module.decode(inputs, module.encode(module.embedding(ids), mask))
        cross, states = decoded.source_attention, decoded.layers[-1][0]
        return StepOutput(module.read_out(states), None if cross is None else cross[0], states=states)


class LabDecoder:
    def __init__(self, module: Seq2Seq, prompts: Sequence[Prompt], attention: bool) -> None:
        self._module, self._attention, self._device = module, attention, module.embedding.weight.device
        self._lengths = [len(prompt.tokens) for prompt in prompts]
        ids, mask = pad_right([prompt.ids for prompt in prompts], self._device)
        layers = module.attentions().get("encoder", []) if attention else []
        with ExitStack() as stack:
            kept = [stack.enter_context(each.keeping()) for each in layers if isinstance(each, Attention)]
            self._memory = module.encode(module.embedding(ids), mask)
        self._encoder_maps = torch.stack([calls[0].weights for calls in kept], 1) if kept else None
        self._states: list[State] = []  # After each step, since only a lone row is ever rewound.

    def encoder_attention(self, prompt: int) -> Array | None:
        if self._encoder_maps is None:
            return None
        length = self._lengths[prompt]
        return self._encoder_maps[prompt, :, :, :length, :length].cpu().numpy().copy()

    def source_vector(self, prompt: int) -> Array | None:
        return None if self._module.attentions() else self._memory.vector[prompt].cpu().numpy().copy()

    def first(self) -> StepOutput:
        return self._step([PAD] * len(self._lengths), None)

    def advance(self, parents: Sequence[int], tokens: Sequence[int]) -> StepOutput:
        rows = torch.tensor(parents, device=self._device)
        self._memory = self._memory.rows(rows)
        return self._step(tokens, tuple(each[rows] for each in self._states[-1]))

    def rewind(self, steps: int) -> None:
        del self._states[-steps:]

    def _step(self, tokens: Sequence[int], state: State | None) -> StepOutput:
        inputs = self._module.embedding(torch.tensor(tokens, device=self._device)[:, None])
        decoded = self._module.decode(inputs, self._memory, state)
        self._states = [*self._states, decoded.state] if len(tokens) == 1 else [decoded.state]
        own = decoded.self_attention if self._attention else None
        return StepOutput(
            self._module.read_out(decoded.layers[-1][:, 0]),
            _only_step(decoded.source_attention),
            _only_step(own),
            decoded.layers[-1][:, 0],
        )


def _only_step(maps: Tensor | None) -> Tensor | None:
    return None if maps is None else maps[:, 0]
