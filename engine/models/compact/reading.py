"""What the model makes of its prompts before it writes: an encoder's states, or a chat prompt's keys."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor

from beamscope.engine.events import Array
from beamscope.engine.models.compact.passes import Attention, Pass, Sight, Tokens, multiplied, new_caches
from beamscope.engine.models.compact.prefix_tree import PrefixTree
from beamscope.engine.models.compact.transformer import Transformer
from beamscope.engine.models.encoding import Encoded, Encodings
from beamscope.engine.models.protocol import Prompt

_MOST_KEPT = 256  # Tokens of the last chat prompt whose keys and values stay.


@dataclass(frozen=True)
class Context:
    """Prompts that have been read. The decoder's first input for each is the last token of its `start`."""

    caches: list[Tensor]  # Of the decoder's self-attention.
    used: int  # Slots. The rest are free.
    before: Sight  # For each prompt, the slots of its tokens before that first input.
    memory: Sequence[Tensor] = ()  # Cross-attention's keys and values, held once for all hypotheses.
    source: Sight | None = None  # For each prompt, its slots there.
    encoded: Encoded | None = None

    def attentions(
        self, transformer: Transformer, rows: int, keys: int, *, keeps_own: bool, keeps_source: bool = True
    ) -> tuple[Attention, Attention | None]:
        """Self- and cross-attention, for a pass of the decoder. A chat model's source is in the former."""
        stack, is_kept = transformer.decoder, keeps_own or (keeps_source and self.source is None)
        own = Attention(self.caches, transformer.gates("decoder", stack), rows, keys, is_kept=is_kept)
        if self.source is None:
            return own, None
        gates, longest = transformer.gates("cross", stack), self.source.slots.shape[1]
        return own, Attention(self.memory, gates, rows, longest, is_kept=keeps_source)

    def sources_of(self, prompts: Array) -> Sight | None:
        return self.source and Sight(self.source.slots[prompts], self.source.counts[prompts])


class SourceReader:
    """For an encoder-decoder."""

    def __init__(self, transformer: Transformer) -> None:
        self._transformer = transformer
        self.encodings = Encodings(partial(_encode, transformer), transformer.device)

    def read(self, prompts: Sequence[Prompt], free: int, *, attention: bool = False) -> Context:
        """With `free` slots to write in."""
        stack, encoded = self._transformer.decoder, self.encodings.get(prompts, attention)
        memory = multiplied(
            encoded.states[encoded.mask], [layer.memory for layer in stack.layers if layer.memory]
        )
        nothing = Sight(np.zeros((len(prompts), 0), np.int64), np.zeros(len(prompts), np.int64))
        source = _one_after_another(np.array([len(prompt.tokens) for prompt in prompts]))
        return Context(new_caches(self._transformer, stack, free), 0, nothing, memory, source, encoded)


class ChatReader:
    """For a decoder-only model. Prompts share their common beginning, also with the last prompt before."""

    def __init__(self, transformer: Transformer) -> None:
        self._transformer = transformer
        self._kept: tuple[list[int], list[Tensor]] = [], []

    def read(self, prompts: Sequence[Prompt], free: int, *, attention: bool = False) -> Context:
        transformer, stack = self._transformer, self._transformer.decoder
        sequences, (kept_ids, kept) = [prompt.ids[:-1] for prompt in prompts], self._kept
        tree = PrefixTree(sequences)  # The first sequence's nodes come first.
        caches = new_caches(transformer, stack, len(tree) + free)
        pairs = enumerate(zip(kept_ids, sequences[0], strict=False))
        known = next((place for place, (a, b) in pairs if a != b), min(len(kept_ids), len(sequences[0])))
        for cache, earlier in zip(caches, kept, strict=False):
            cache[:known] = earlier[:known]
        if rows := len(tree) - known:
            own = Attention(
                caches, transformer.gates("decoder", stack), rows, tree.paths.shape[1], is_kept=False
            )
            new = np.arange(known, len(tree))
            sight = Sight(*(each[new] for each in tree.ancestors))
            Pass(stack, rows, own).run(Tokens(tree.tokens[new], tree.depths[new], new, sight))
        ids = sequences[0][:_MOST_KEPT]
        self._kept = ids, [cache[: len(ids)].clone() for cache in caches]
        return Context(caches, len(tree), Sight(tree.paths, np.array(list(map(len, sequences)))))


def _encode(
    transformer: Transformer, ids: Tensor, mask: Tensor, attention: bool
) -> tuple[Tensor, Tensor | None]:
    """States [sentences, length, width], and attention [sentences, layers, heads, length, length]."""
    stack, (sentences, positions) = transformer.encoder, mask.cpu().numpy().nonzero()
    assert stack is not None
    rows, source = len(sentences), _one_after_another(np.bincount(sentences))
    cache = torch.empty(rows, stack.slot_width, device=ids.device)  # No layer needs another's keys.
    gates = transformer.gates("encoder", stack)
    own = Attention([cache] * len(stack.layers), gates, rows, ids.shape[1], is_kept=attention)
    sight, encoder = Sight(source.slots[sentences], source.counts[sentences]), Pass(stack, rows, own)
    encoder.run(Tokens(ids[mask].cpu().numpy(), positions, np.arange(rows), sight))
    return _padded(encoder.states, mask), _padded(own.weights, mask).permute(
        0, 2, 3, 1, 4
    ) if attention else None


def _padded(rows: Tensor, mask: Tensor) -> Tensor:
    padded = rows.new_zeros(*mask.shape, *rows.shape[1:])
    padded[mask] = rows
    return padded


def _one_after_another(lengths: Array) -> Sight:
    return Sight((lengths.cumsum() - lengths)[:, None] + np.arange(lengths.max()), lengths)
