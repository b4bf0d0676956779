"""Choosing between the compact decoder and transformers' modules, by comparing the two."""

import weakref
from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.overrides import TorchFunctionMode

from beamscope.engine.events import Piece, SourceToken
from beamscope.engine.models.compact.conversion import convert, is_convertible
from beamscope.engine.models.compact.network import CompactNetwork
from beamscope.engine.models.devices import release_memory
from beamscope.engine.models.program import kernels_for
from beamscope.engine.models.protocol import BuiltNetwork, Network, Prompt
from beamscope.engine.models.reference import ReferenceNetwork

TOLERANCES = {"exact": 1e-3, "fast": 0.2}
"""The relative error that is allowed in each precision."""


def build_network(name: str, load: Callable[[], Any], precision: str) -> BuiltNetwork:
    """The quickest network that agrees with transformers' module. `load` gives a new module at each call."""
    module, notes = load(), tuple[str, ...]()
    if precision == "fast" and (obstacle := _obstacle_to_rounding(module)):
        precision, notes = "exact", (_runs_exact(name, obstacle),)
    if not is_convertible(module.config):
        return BuiltNetwork(ReferenceNetwork(module.float()), "exact", notes)
    sizes = module.get_input_embeddings().num_embeddings, module.get_output_embeddings().out_features
    with _InFloat32():
        expected = _trial_outputs(ReferenceNetwork(module), min(sizes), module.config.is_encoder_decoder)
    for tried in ("fast", "exact") if precision == "fast" else ("exact",):
        if network := _verified_compact(module, tried, expected, min(sizes)):
            dropped = weakref.ref(module)
            del module
            release_memory(in_cycles=dropped() is not None)
            if tried != precision:
                notes += (_runs_exact(name, "rounding its weights changes its output too much"),)
            return BuiltNetwork(network, tried, notes)
        del module  # Converting has emptied it.
        module = load()
    notes += (f"Beamscope's own decoder disagrees with transformers' on {name}, so the slower is used.",)
    if precision == "fast":
        notes += (_runs_exact(name, "only Beamscope's own decoder can round weights"),)
    return BuiltNetwork(ReferenceNetwork(module.float()), "exact", notes)


class _InFloat32(TorchFunctionMode):
    """Makes a module with 16-bit weights compute in float32, widening only a part of a matrix at a time."""

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if function is F.linear and args[1].dtype != torch.float32:
            x, weight, bias = args
            product = torch.cat([F.linear(x, part.float()) for part in weight.split(4096)], -1)
            return product if bias is None else product + bias
        result = function(*args, **kwargs or {})
        return result.float() if function is F.embedding else result


def _obstacle_to_rounding(module: Any) -> str | None:
    if not is_convertible(module.config):
        return f"Beamscope cannot round the weights of a {module.config.model_type} model"
    device = module.device
    has_bfloat16 = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    if not (has_bfloat16 or kernels_for(device)):
        return f"there is no quick arithmetic for rounded weights on this {device.type.upper()} device"
    return None


def _runs_exact(name: str, reason: str) -> str:
    return f"{name} runs in exact precision, not fast: {reason}."


def _verified_compact(module: Any, precision: str, expected: list[Tensor], size: int) -> Network | None:
    try:
        network = CompactNetwork(convert(module, fast=precision == "fast"))
        found = _trial_outputs(network, size, module.config.is_encoder_decoder)
        errors = [(a - b).norm() / b.norm() for a, b in zip(found, expected, strict=True)]
    except (AttributeError, LookupError, RuntimeError):  # Laid out otherwise than the modules that we know.
        return None
    return network if all(error <= TOLERANCES[precision] for error in errors) else None


@torch.inference_mode()
def _trial_outputs(network: Network, size: int, has_encoder: bool) -> list[Tensor]:
    """Logits and attention from two short sources, with a fork and a reordering."""
    ids = [(97 * number + 5) % size for number in range(16)]
    tokens = tuple(SourceToken(Piece(token, b""), None) for token in ids)
    prompts = [Prompt("", tokens[:7], (ids[0],)), Prompt("", tokens[7:11], (ids[0],))]
    if not has_encoder:
        prompts = [Prompt("", tokens[:7], tuple(ids[:7]))]
    decoder = network.decoder(prompts, attention=True)
    decoder.first()
    decoder.advance([0, 0, len(prompts) - 1], ids[11:14])
    last = decoder.advance([1, 0, 2], ids[13:])
    assert last.source_attention is not None
    assert last.self_attention is not None
    return [last.logits - last.logits.mean(1, keepdim=True), last.source_attention, last.self_attention]
