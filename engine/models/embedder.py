"""A vector for each word of a text, in its context."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
import transformers

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import Array
from beamscope.engine.models.auxiliary import is_masked, load_auxiliary
from beamscope.engine.models.devices import reporting_memory
from beamscope.engine.models.installing import locate
from beamscope.engine.registry.identity import identify
from beamscope.engine.registry.info import ModelIdentity, Progress
from beamscope.engine.text.words import group_words

BATCH_TOKENS = 512
MOST_TOKENS = 5000  # A transport plan is as large as the product of two texts' lengths.


class Embedded(NamedTuple):
    words: tuple[str, ...]
    vectors: Array  # [words, width], each of length 1


class Embedder:
    """A word's vector is the mean of the last layer over its tokens."""

    def __init__(self, name: str, device: str = "auto", progress: Progress | None = None) -> None:
        self._model = load_auxiliary(name, _kind, device, progress)
        tokenizer = self._model.vocabulary.tokenizer
        self._start, self._end = tokenizer.cls_token_id, tokenizer.sep_token_id
        if None in (self._start, self._end) or self._model.module.config.is_encoder_decoder:
            raise BeamscopeError(f"{name} is not a text encoder such as BERT. Choose another.")

    def embed(self, texts: Sequence[str]) -> list[Embedded]:
        """A text that is longer than the model takes is read in consecutive windows."""
        encoded = [self._model.vocabulary.encode(text) for text in texts]
        size, windows = self._model.positions - 2, []
        for text, pieces in zip(texts, encoded, strict=True):
            if len(pieces) > MOST_TOKENS:
                raise BeamscopeError(
                    f"The text that begins {text[:30]!r} has {len(pieces):,} tokens, and Word Mover's "
                    f"Distance takes {MOST_TOKENS:,}. Split it."
                )
            ids = [piece.id for piece, _, _ in pieces]
            windows.append([tuple(ids[start : start + size]) for start in range(0, len(ids), size)])
        states = dict(self._read(sorted({each for own in windows for each in own}, key=len, reverse=True)))
        results = []
        for text, pieces, own in zip(texts, encoded, windows, strict=True):
            words = group_words(text, [(start, end) for _, start, end in pieces])
            vectors = np.zeros((0, 1))
            if words:
                tokens = np.concatenate([states[each] for each in own])  # [tokens, width]
                vectors = np.array([tokens[list(word.tokens)].mean(0) for word in words], float)
                vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
            results.append(Embedded(tuple(word.text.strip() for word in words), vectors))
        return results

    def _read(self, windows: list[tuple[int, ...]]) -> Iterator[tuple[tuple[int, ...], Array]]:
        """The windows come longest first."""
        model = self._model
        while windows:
            longest = len(windows[0])
            count = max(BATCH_TOKENS // (longest + 2), 1)
            batch, windows = windows[:count], windows[count:]
            ids = torch.tensor(
                [[self._start, *each] + [self._end] * (longest - len(each) + 1) for each in batch]
            )
            mask = torch.arange(longest + 2) < torch.tensor([[len(each) + 2] for each in batch])
            with reporting_memory(model.device), torch.inference_mode():
                output = model.module.base_model(ids.to(model.device), attention_mask=mask.to(model.device))
            states = output.last_hidden_state.cpu().numpy()  # [windows, tokens, width]
            if not np.isfinite(states).all():
                raise model.damage()
            for window, own in zip(batch, states, strict=True):
                yield window, own[1 : len(window) + 1]


def cached_embedder(name: str, device: str) -> Embedder:
    """The embedder that was used last, if it has the same weights and device. Otherwise it is loaded."""
    return _load(identify(name, locate(name, auxiliary=True)), device)


@lru_cache(1)
def _load(identity: ModelIdentity, device: str) -> Embedder:
    return Embedder(identity.checkpoint, device)


def _kind(config: transformers.PreTrainedConfig) -> type:
    """A masked language model's checkpoint lacks the pooler that the bare encoder would ask for."""
    return transformers.AutoModelForMaskedLM if is_masked(config) else transformers.AutoModel
