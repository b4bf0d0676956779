"""Decoding through transformers' own modules, which works for any architecture."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from transformers.modeling_outputs import BaseModelOutput

from beamscope.engine.ablation import Head, Shapes
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import Array
from beamscope.engine.models.ablating import MaskedNetwork, head_mask, output_projections
from beamscope.engine.models.encoding import Encoded, Encodings
from beamscope.engine.models.protocol import Decoder, Network, Prompt, StepOutput

_RECORDED = {"output_attentions": True, "output_hidden_states": True}


def last_rows(layers: Sequence[Tensor]) -> Tensor:
    """Per layer [rows, heads, queries, keys], to the last query's [rows, layers, heads, keys]."""
    return torch.stack([layer[:, :, -1] for layer in layers], dim=1)


def _encode(module: Any, ids: Tensor, mask: Tensor, attention: bool) -> tuple[Tensor, Tensor | None]:
    result = module.get_encoder()(input_ids=ids, attention_mask=mask, output_attentions=attention)
    return result.last_hidden_state, torch.stack(result.attentions, dim=1) if attention else None


class ReferenceNetwork:
    def __init__(self, module: Any) -> None:
        self.module = module
        self.batches = bool(module.config.is_encoder_decoder)
        self.encodings = Encodings(partial(_encode, module), module.device)

    def decoder(self, prompts: Sequence[Prompt], *, attention: bool) -> Decoder:
        if self.module.config.is_encoder_decoder:
            return EncoderDecoder(self.module, prompts, self.encodings.get(prompts, attention), attention)
        (prompt,) = prompts
        return DecoderOnly(self.module, prompt, attention)

    def force(self, prompt: Prompt, tokens: Sequence[int]) -> StepOutput:
        module = self.module
        inputs = torch.tensor([[prompt.start[-1], *tokens[:-1]]], device=module.device)
        if module.config.is_encoder_decoder:
            encoded = self.encodings.get([prompt], False)
            result = module(
                encoder_outputs=BaseModelOutput(last_hidden_state=encoded.states),
                attention_mask=encoded.mask,
                decoder_input_ids=inputs,
                use_cache=False,
                **_RECORDED,
            )
            cross = torch.cat(result.cross_attentions).permute(2, 0, 1, 3)
            return StepOutput(result.logits[0], cross, states=result.decoder_hidden_states[-1][0])
        cache = _read_prompt(module, prompt)
        result = module(input_ids=inputs, cache=cache, use_cache=True, **_RECORDED)
        layers = _whole_layers(result, len(prompt.tokens) + len(tokens) - 1)
        onto_prompt = [layer[..., : len(prompt.tokens)] for layer in layers]
        maps = torch.cat(onto_prompt).permute(2, 0, 1, 3) if layers else None
        return StepOutput(result.logits[0], maps, states=result.hidden_states[-1][0])

    def head_shapes(self) -> Shapes:
        return {
            kind: (len(layers), heads) for kind, (layers, heads) in output_projections(self.module).items()
        }

    def without(self, heads: Collection[Head]) -> Network:
        masks = {
            projection: mask
            for kind, (projections, count) in output_projections(self.module).items()
            for layer, projection in enumerate(projections)
            if (mask := head_mask(heads, kind, layer, count, self.module.device)) is not None
        }
        return MaskedNetwork(ReferenceNetwork(self.module), masks)  # With its own cache of encoder outputs.


def _read_prompt(module: Any, prompt: Prompt) -> Any:
    """The cache of all but its last token, made without the output layer or attention maps."""
    ids = torch.tensor([prompt.ids[:-1]], device=module.device)
    return module.base_model(input_ids=ids, use_cache=True).cache if ids.numel() else None


def _whole_layers(result: Any, keys: int) -> list[Tensor]:
    """A decoder-only model's attention. A layer with a sliding window has forgotten its first keys."""
    layers = [layer for layer in getattr(result, "attentions", None) or () if layer is not None]
    return [F.pad(layer, (keys - layer.shape[-1], 0)) for layer in layers]


def _crop(cache: Any, steps: int) -> None:
    try:
        cache.crop(-steps)
    except (AttributeError, RuntimeError, ValueError) as error:  # A sliding window or a recurrent state.
        raise BeamscopeError(
            "This model cannot go back to an earlier token, which exact search needs."
        ) from error


class EncoderDecoder:
    def __init__(self, module: Any, prompts: Sequence[Prompt], encoded: Encoded, attention: bool) -> None:
        self._module, self._encoded, self._attention = module, encoded, attention
        self._states, self._mask = encoded.states, encoded.mask
        self._start = torch.tensor([prompt.start for prompt in prompts], device=module.device)
        self._cache: Any = None

    def encoder_attention(self, prompt: int) -> Array | None:
        return self._encoded.own_map(prompt)

    def first(self) -> StepOutput:
        return self._step(self._start)

    def advance(self, parents: Sequence[int], tokens: Sequence[int]) -> StepOutput:
        if list(parents) != list(range(len(self._states))):
            rows = torch.tensor(parents, device=self._module.device)
            self._cache.reorder_cache(rows)
            self._states, self._mask = self._states[rows], self._mask[rows]
        return self._step(torch.tensor(tokens, device=self._module.device)[:, None])

    def rewind(self, steps: int) -> None:
        _crop(self._cache, steps)

    def _step(self, inputs: Tensor) -> StepOutput:
        result = self._module(
            encoder_outputs=BaseModelOutput(last_hidden_state=self._states),
            attention_mask=self._mask,
            decoder_input_ids=inputs,
            cache=self._cache,
            use_cache=True,
            **_RECORDED,
        )
        self._cache = result.cache
        own = last_rows(result.decoder_attentions) if self._attention else None
        states = result.decoder_hidden_states[-1][:, -1]
        return StepOutput(result.logits[:, -1], last_rows(result.cross_attentions), own, states)


class DecoderOnly:
    """Self-attention is split: onto the prompt, and onto the output after one column for the prompt."""

    def __init__(self, module: Any, prompt: Prompt, attention: bool) -> None:
        self._module, self._prompt, self._attention = module, prompt, attention
        self._length = len(prompt.tokens) - 1
        self._cache: Any = None

    def encoder_attention(self, prompt: int) -> None:
        return None

    def first(self) -> StepOutput:
        self._cache = _read_prompt(self._module, self._prompt)
        return self._step(torch.tensor([self._prompt.ids[-1:]], device=self._module.device))

    def advance(self, parents: Sequence[int], tokens: Sequence[int]) -> StepOutput:
        self._cache.reorder_cache(torch.tensor(parents, device=self._module.device))
        return self._step(torch.tensor(tokens, device=self._module.device)[:, None])

    def rewind(self, steps: int) -> None:
        _crop(self._cache, steps)
        self._length -= steps

    def _step(self, inputs: Tensor) -> StepOutput:
        result = self._module(input_ids=inputs, cache=self._cache, use_cache=True, **_RECORDED)
        self._cache, self._length = result.cache, self._length + 1
        states = result.hidden_states[-1][:, -1]
        if not (layers := _whole_layers(result, self._length)):
            return StepOutput(result.logits[:, -1], states=states)
        weights, length = last_rows(layers), len(self._prompt.tokens)
        prompt, written = weights[..., :length], weights[..., length:]
        own = torch.cat([prompt.sum(-1, keepdim=True), written], -1) if self._attention else None
        return StepOutput(result.logits[:, -1], prompt, own, states)
