"""Questions about the model behind one translation, and their answers, which a trace keeps.

Like the events, these records are part of the schema of a `.beamtrace` file. A question names its translation
by token ids, so it holds for any hypothesis and for a translation that was given.
"""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from msgspec import Struct

from beamscope.engine.events import Array, Piece, WithArrays

Method: TypeAlias = Literal["occlusion", "gradient", "integrated-gradients"]
DEFAULT_METHOD: Method = "occlusion"
HeadKind: TypeAlias = Literal["cross", "encoder", "decoder"]
Words: TypeAlias = tuple[tuple[int, ...], ...]  # The indices of each word's tokens.
Rival: TypeAlias = str | tuple[int, ...]  # A text, or the token ids that would stand in a word's place.


class AttributionQuestion(Struct, frozen=True):
    """Which source words, and which earlier target words, made the model write a word?"""

    tokens: tuple[int, ...]
    source_words: Words  # Among the prompt's tokens.
    target_words: Words  # Among `tokens`.
    method: Method = DEFAULT_METHOD
    word: int | None = None  # An index into `target_words`. None asks about them all.
    rival: Rival | None = None  # With `word`, what it is set against.


class WordEvidence(Struct, frozen=True):
    """In nats. A positive number speaks for the word, or with a rival, for the word against the rival."""

    index: int
    log_prob: float
    source: tuple[float, ...]  # One for each source word.
    prefix: tuple[float, ...]  # One for each earlier target word.
    source_reliance: float  # The word's log-probability with the source, less that without it.
    rival_log_prob: float | None = None
    completeness_error: float | None = None  # Of integrated gradients, as a share of what they should sum to.


class Attribution(Struct, frozen=True, tag="attribution"):
    question: AttributionQuestion
    words: tuple[WordEvidence, ...]
    rival: str = ""  # As it is spelt.

    def fits(self, source_tokens: int) -> bool:
        """Whether it has the shape that its question gives it. A damaged file's may not."""
        asked = self.question
        wanted = range(len(asked.target_words)) if asked.word is None else [asked.word]
        return [(each.index, len(each.source), len(each.prefix)) for each in self.words] == [
            (index, len(asked.source_words), index) for index in wanted
        ]


class LensQuestion(Struct, frozen=True):
    """What would the model have predicted after each decoder layer?"""

    tokens: tuple[int, ...]


class _Spelt(Struct, frozen=True):
    piece: Piece

    @property
    def id(self) -> int:
        return self.piece.id

    @property
    def text(self) -> str:
        return self.piece.data.decode(errors="replace")


class LensCandidate(_Spelt, frozen=True):
    log_prob: float


class LayerPrediction(Struct, frozen=True):
    log_prob: float  # Of the chosen token.
    rank: int  # Of the chosen token, from 1.
    top: tuple[LensCandidate, ...]  # Most probable first.


class LensToken(_Spelt, frozen=True):
    layers: tuple[LayerPrediction, ...]  # First layer first. The last is the model's own prediction.

    @property
    def decided(self) -> int | None:
        """The layer, from 0, after which the token leads to the end. None if it does not lead at the end."""
        behind = [index for index, layer in enumerate(self.layers) if layer.rank > 1]
        first = behind[-1] + 1 if behind else 0
        return first if first < len(self.layers) else None


class Lens(Struct, frozen=True, tag="lens"):
    question: LensQuestion
    tokens: tuple[LensToken, ...]

    def fits(self, source_tokens: int) -> bool:
        depths = {len(token.layers) for token in self.tokens}
        return (
            tuple(token.id for token in self.tokens) == self.question.tokens
            and len(depths) == 1
            and depths != {0}
            and all(
                layer.rank >= 1
                and layer.log_prob <= 0
                and layer.top
                and all(c.log_prob <= 0 for c in layer.top)
                for token in self.tokens
                for layer in token.layers
            )
        )


class HeadQuestion(Struct, frozen=True):
    """How does one attention head arrive at its output? Layers and heads count from 0."""

    tokens: tuple[int, ...]
    kind: HeadKind
    layer: int
    head: int


@dataclass(frozen=True, slots=True, eq=False)
class HeadNumbers(WithArrays):
    """weights = softmax(scale * products + bias + mask), and outputs = weights @ values."""

    queries: Array  # [queries, width]
    keys: Array  # [keys, width]
    values: Array  # [keys, value width]
    products: Array  # [queries, keys]: q·k, or in additive attention w·tanh(q + k).
    mask: Array  # [queries, keys]: 0, or -inf where the query may not see the key.
    weights: Array  # [queries, keys]
    outputs: Array  # [queries, value width]
    scale: float = 1.0
    bias: Array | None = None  # [queries, keys], for the distance between the two.
    cap: float | None = None  # Before the mask, a score s becomes cap * tanh(s / cap).
    is_additive: bool = False
    is_rotary: bool = False  # Queries and keys are given after their rotation by position.
    group: int = 1  # How many heads share these keys and values.

    @property
    def scores(self) -> Array:
        """[queries, keys]: what enters the softmax, but for the mask."""
        scores: Array = self.products * self.scale + (0 if self.bias is None else self.bias)
        return self.cap * np.tanh(scores / self.cap) if self.cap else scores


class AttentionHead(Struct, frozen=True, tag="head"):
    """In the decoder, query t is that of the step that chooses token t. Its input is the token before."""

    question: HeadQuestion
    query_tokens: tuple[Piece, ...]
    key_tokens: tuple[Piece, ...]
    numbers: HeadNumbers

    def fits(self, source_tokens: int) -> bool:
        own, kind, written = self.numbers, self.question.kind, len(self.question.tokens)
        rows, columns = len(self.query_tokens), len(self.key_tokens)
        tables = [own.products, own.weights, *([] if own.bias is None else [own.bias])]
        vectors = [own.queries, own.keys, own.values, own.outputs]
        return (
            rows == (source_tokens if kind == "encoder" else written)
            and columns in ((written, source_tokens + written - 1) if kind == "decoder" else (source_tokens,))
            and all(each.shape == (rows, columns) for each in (*tables, own.mask))
            and all(each.ndim == 2 and each.size for each in vectors)
            and own.keys.shape == (columns, own.queries.shape[1])
            and own.outputs.shape == (rows, own.values.shape[1])
            and (len(own.queries), len(own.values)) == (rows, columns)
            and all(np.isfinite(each).all() for each in (*tables, *vectors))
        )


Question: TypeAlias = AttributionQuestion | LensQuestion | HeadQuestion
Finding: TypeAlias = Attribution | Lens | AttentionHead
