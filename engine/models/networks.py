"""Choosing between the compact decoder and transformers' modules, by comparing the two."""

import weakref
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from beamscope.engine.events import Piece, SourceToken
from beamscope.engine.models.compact.conversion import convert, is_convertible
from beamscope.engine.models.compact.decoder import CompactNetwork
from beamscope.engine.models.devices import release_memory
from beamscope.engine.models.protocol import Network, Prompt
from beamscope.engine.models.reference import ReferenceNetwork

TOLERANCES = {False: 1e-3, True: 0.2}
"""The relative error that is allowed without and with rounded weights."""


def build_network(load: Callable[[], Any], *, fast: bool) -> tuple[Network, bool]:
    """The quickest network that agrees with the module, and whether a compact one was turned down."""
    module = load()
    if not is_convertible(module.config):
        return ReferenceNetwork(module), False
    sizes = module.get_input_embeddings().num_embeddings, module.get_output_embeddings().out_features
    expected = _probe(ReferenceNetwork(module), min(sizes))
    for rounded in (True, False) if fast else (False,):
        if network := _compact(module, rounded, expected, min(sizes)):
            dropped = weakref.ref(module)
            del module
            release_memory(in_cycles=dropped() is not None)
            return network, False
        del module  # Converting has emptied it.
        module = load()
    return ReferenceNetwork(module), True


def _compact(module: Any, rounded: bool, expected: list[Tensor], size: int) -> Network | None:
    try:
        network = CompactNetwork(convert(module, fast=rounded))
        found = _probe(network, size)
        errors = [(a - b).norm() / b.norm() for a, b in zip(found, expected, strict=True)]
    except (AttributeError, IndexError, RuntimeError):  # Laid out otherwise than the modules that we know.
        return None
    return network if all(error <= TOLERANCES[rounded] for error in errors) else None


@torch.inference_mode()
def _probe(network: Network, size: int) -> list[Tensor]:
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
