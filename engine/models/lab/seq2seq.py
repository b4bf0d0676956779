"""What the four architectures have in common: an encoder, and a decoder that can go on from a state."""

from abc import ABC, abstractmethod
from typing import NamedTuple, TypeAlias

import torch
from torch import Tensor, nn

from beamscope.engine.models.lab.config import PAD, LabConfig

State: TypeAlias = tuple[Tensor, ...]  # Each tensor has a row for each hypothesis.


class Memory(NamedTuple):
    """The encoder's work. Its positions are in the order of the source, even if that was read backwards."""

    states: Tensor  # [rows, source, width]
    mask: Tensor  # [rows, source]; false for the padding on the right.
    vector: Tensor  # [rows, width]: the whole sentence. Without attention, the decoder gets nothing else.

    def rows(self, indices: Tensor) -> "Memory":
        return Memory(*(each[indices] for each in self))


class Decoded(NamedTuple):
    layers: tuple[Tensor, ...]  # Each [rows, steps, width]. `read_out` turns the last into logits.
    state: State
    source_attention: Tensor | None = None  # [rows, steps, layers, heads, source]
    self_attention: Tensor | None = None  # [rows, steps, layers, heads, inputs so far]


class Seq2Seq(nn.Module, ABC):
    """One embedding serves the source and the target, in every language."""

    output: nn.Linear  # From the last layer's states to the vocabulary.

    def __init__(self, config: LabConfig) -> None:
        super().__init__()
        self.config = config
        self.embedding = nn.Embedding(config.vocab_size, config.shape.embedding)
        self.dropout = nn.Dropout(config.shape.dropout)

    @abstractmethod
    def encode(self, source: Tensor, mask: Tensor) -> Memory:
        """From the source's embeddings [rows, source, embedding]."""

    @abstractmethod
    def decode(self, inputs: Tensor, memory: Memory, state: State | None = None) -> Decoded:
        """Read the embeddings [rows, steps, embedding] of the tokens before those that are to be chosen."""

    def read_out(self, states: Tensor) -> Tensor:
        logits: Tensor = self.output(self.dropout(states))
        return logits

    def attentions(self) -> dict[str, list[nn.Module]]:
        """By kind ("cross", "encoder" or "decoder"), each layer's attention."""
        return {}

    def forward(self, source_ids: Tensor, target_ids: Tensor) -> Decoded:
        """Teacher forcing: step t reads the target's true token t − 1. Both sides are padded on the right."""
        inputs = nn.functional.pad(target_ids[:, :-1], (1, 0), value=PAD)
        return self.decode(self.embedding(inputs), self.encode(self.embedding(source_ids), source_ids != PAD))


def backwards(sequences: Tensor, mask: Tensor) -> Tensor:
    """Each row [length, width] reversed, with its padding left on the right. Twice is the identity."""
    positions = torch.arange(mask.shape[1], device=mask.device)
    order = torch.where(mask, mask.sum(1, keepdim=True) - 1 - positions, positions)
    return sequences[torch.arange(len(mask), device=mask.device)[:, None], order]


def last(sequences: Tensor, mask: Tensor) -> Tensor:
    """Each row at its last real position."""
    return sequences[torch.arange(len(mask), device=mask.device), mask.sum(1) - 1]


def mean(sequences: Tensor, mask: Tensor) -> Tensor:
    return (sequences * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
