"""Choosing between the compact decoder and transformers' modules, by comparing the two."""

import weakref
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from beamscope.engine.events import Piece, SourceToken
from beamscope.engine.models.compact import kernels
from beamscope.engine.models.compact.conversion import convert, is_convertible
from beamscope.engine.models.compact.decoder import CompactNetwork
from beamscope.engine.models.devices import release_memory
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
        return BuiltNetwork(ReferenceNetwork(module), "exact", notes)
    sizes = module.get_input_embeddings().num_embeddings, module.get_output_embeddings().out_features
    expected = _trial_outputs(ReferenceNetwork(module), min(sizes))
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
    return BuiltNetwork(ReferenceNetwork(module), "exact", notes)


def _obstacle_to_rounding(module: Any) -> str | None:
    if not is_convertible(module.config):
        return f"Beamscope cannot round the weights of a {module.config.model_type} model"
    if not kernels.can_round(module.device):
        unit = "processor" if module.device.type == "cpu" else "GPU"
        return f"torch has no quick arithmetic for rounded weights on this {unit}"
    return None


def _runs_exact(name: str, reason: str) -> str:
    return f"{name} runs in exact precision, not fast: {reason}."


def _verified_compact(module: Any, precision: str, expected: list[Tensor], size: int) -> Network | None:
    try:
        network = CompactNetwork(convert(module, fast=precision == "fast"))
        found = _trial_outputs(network, size)
        errors = [(a - b).norm() / b.norm() for a, b in zip(found, expected, strict=True)]
    except (AttributeError, IndexError, RuntimeError):  # Laid out otherwise than the modules that we know.
        return None
    return network if all(error <= TOLERANCES[precision] for error in errors) else None


@torch.inference_mode()
def _trial_outputs(network: Network, size: int) -> list[Tensor]:
    """Logits and attention from two short sources, with a fork and a reordering."""
    ids = [(97 * number + 5) % size for number in range(16)]
    tokens = tuple(SourceToken(Piece(token, b""), None) for token in ids)
    decoder = network.decoder(
        [Prompt("", tokens[:7], (ids[0],)), Prompt("", tokens[7:11], (ids[0],))], attention=True
    )
    decoder.first()
    decoder.advance([0, 0, 1], ids[11:14])
    last = decoder.advance([1, 0, 2], ids[13:])
    assert last.source_attention is not None
    assert last.self_attention is not None
    return [last.logits - last.logits.mean(1, keepdim=True), last.source_attention, last.self_attention]
