"""Switching off attention heads, by zeroing their share of the input of the layer's output projection.

That is the mask of Michel et al. (2019), "Are Sixteen Heads Really Better than One?". No weight is changed.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, Protocol, runtime_checkable

import torch
from torch import Tensor

from beamscope.engine.ablation import Head, Shapes, named_heads, require_heads
from beamscope.engine.events import Array
from beamscope.engine.models.protocol import Decoder, Network, Prompt, StepOutput

_OUTPUT = r"\.(?:o|o_proj|out_proj|c_proj|dense)"
_SELF = re.compile(rf".*\.(?:SelfAttention|self_attn|self_attention|attn|attention){_OUTPUT}")
_CROSS = re.compile(rf".*\.(?:EncDecAttention|encoder_attn|cross_attn){_OUTPUT}")


@runtime_checkable
class Ablatable(Protocol):
    """A network whose heads can be switched off."""

    def head_shapes(self) -> Shapes: ...

    def without(self, heads: Collection[Head]) -> Network:
        """Another network with the same weights. This one and its caches stay as they are."""


def ablated(network: Network, names: Sequence[str], model: str) -> Network:
    """The network with the named heads off. With none named, it is the network itself."""
    if not names:
        return network
    shapes = network.head_shapes() if isinstance(network, Ablatable) else {}
    require_heads(names, shapes, model)
    assert isinstance(network, Ablatable)
    return network.without(named_heads(names, shapes))


def head_mask(
    off: Collection[Head], kind: str, layer: int, heads: int, device: torch.device
) -> Tensor | None:
    """[heads], true for those that are off. None if all of this layer's are on."""
    mask = [Head(kind, layer, number) in off for number in range(heads)]
    return torch.tensor(mask, device=device) if any(mask) else None


def zeroed(mixed: Tensor, mask: Tensor) -> Tensor:
    """`mixed` is [..., heads * size]: each head's mix of values, side by side."""
    return torch.unflatten(mixed, -1, (len(mask), -1)).masked_fill(mask[:, None], 0.0).flatten(-2)


def output_projections(module: Any) -> dict[str, tuple[list[Any], int]]:
    """Of a transformers module, for each kind of attention: every layer's projection, and its heads."""
    places = {"decoder": (module.get_decoder(), _SELF)}
    if module.config.is_encoder_decoder:
        places = {"encoder": (module.get_encoder(), _SELF), **places, "cross": (module.get_decoder(), _CROSS)}
    found = {}
    for kind, (stack, pattern) in places.items():
        paths = [path for path, _ in stack.named_modules() if pattern.fullmatch(path)]
        counts = {_head_count(stack.get_submodule(path.rpartition(".")[0]), stack) for path in paths}
        if len(counts) == 1 and (heads := counts.pop()):
            found[kind] = [stack.get_submodule(path) for path in paths], heads
    return found


def _head_count(attention: Any, stack: Any) -> int:
    """0 if it is not known."""
    places = (attention, "num_heads"), (attention, "n_heads"), (stack.config, "num_attention_heads")
    counts = (getattr(owner, name, None) for owner, name in places)
    return next((count for count in counts if isinstance(count, int)), 0)


class MaskedNetwork:
    """A network of transformers' modules with masks on their projections.

    The modules are shared with the intact network, so the masks are in place only during each call.
    """

    def __init__(self, network: Network, masks: Mapping[Any, Tensor]) -> None:
        self._network, self._masks = network, masks
        self.batches = network.batches

    def decoder(self, prompts: Sequence[Prompt], *, attention: bool) -> Decoder:
        with _masking(self._masks):
            return _MaskedDecoder(self._network.decoder(prompts, attention=attention), self._masks)

    def force(self, prompt: Prompt, tokens: Sequence[int]) -> StepOutput:
        with _masking(self._masks):
            return self._network.force(prompt, tokens)


class _MaskedDecoder:
    def __init__(self, decoder: Decoder, masks: Mapping[Any, Tensor]) -> None:
        self._decoder, self._masks = decoder, masks

    def encoder_attention(self, prompt: int) -> Array | None:
        return self._decoder.encoder_attention(prompt)

    def first(self) -> StepOutput:
        with _masking(self._masks):
            return self._decoder.first()

    def advance(self, parents: Sequence[int], tokens: Sequence[int]) -> StepOutput:
        with _masking(self._masks):
            return self._decoder.advance(parents, tokens)

    def rewind(self, steps: int) -> None:
        self._decoder.rewind(steps)


@contextmanager
def _masking(masks: Mapping[Any, Tensor]) -> Iterator[None]:
    def hook(mask: Tensor, _projection: Any, inputs: tuple[Tensor, ...]) -> Tensor:
        return zeroed(inputs[0], mask)

    with ExitStack() as hooks:
        for projection, mask in masks.items():
            hooks.enter_context(projection.register_forward_pre_hook(partial(hook, mask)))
        yield
