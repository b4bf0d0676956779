"""All that search and scoring know about a model. Tests put a probability table behind it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

from torch import Tensor

from beamscope.engine.events import Array, Piece, SimilarPair, SourceToken
from beamscope.engine.models.operations import Summarise
from beamscope.engine.text.stand_ins import Presentation


@dataclass(frozen=True)
class Prompt:
    """One segment, ready for a model."""

    text: str
    tokens: tuple[SourceToken, ...]
    start: tuple[int, ...]  # The decoder's first input. For a decoder-only model, all of `ids`.
    forced: int | None = None  # The token that must be generated first, such as the target language's.
    plain: str = ""  # The part of `text` that was tokenised as text.
    presentation: Presentation = field(default_factory=Presentation)
    similar: tuple[SimilarPair, ...] = ()

    @property
    def ids(self) -> list[int]:
        return [token.piece.id for token in self.tokens]


@dataclass(frozen=True)
class Continuation:
    """Token ids to be scored, and those of the translation before them."""

    before: tuple[int, ...]
    tokens: tuple[int, ...]


@dataclass(frozen=True)
class Rules:
    """What a checkpoint's generation config demands of any search."""

    piece: Callable[[int], Piece]
    end: tuple[int, ...]
    forced_end: tuple[int, ...] = ()
    banned: tuple[tuple[int, ...], ...] = ()  # Token sequences that may not be completed.
    banned_first: tuple[int, ...] = ()
    renormalise: bool = False
    early_stopping: bool | Literal["never"] = False


@dataclass(frozen=True)
class StepOutput:
    """One step of the model. A row is a live hypothesis; the rows of a prompt are adjacent.

    A model gives None for a kind of attention that it lacks. A single attention is one layer with one head.
    The next step may overwrite the tensors.
    """

    logits: Tensor  # [rows, vocabulary]
    source_attention: Tensor | None = None  # [rows, layers, heads, longest source], padded on the right
    self_attention: Tensor | None = None  # [rows, layers, heads, inputs so far]
    states: Tensor | None = None  # [rows, width]: what the output layer reads.
    summary: Summarise | None = None  # Of the logits, if the step has made one anyway.

    def part(self, rows: slice) -> "StepOutput":
        rest = self.source_attention, self.self_attention, self.states
        attention, own, states = (None if each is None else each[rows] for each in rest)
        return StepOutput(self.logits[rows], attention, own, states, self.summary and self.summary.part(rows))


class Decoder(Protocol):
    """A batch of prompts being decoded, with its key-value cache."""

    def encoder_attention(self, prompt: int) -> Array | None: ...

    def first(self) -> StepOutput:
        """One row per prompt."""

    def advance(self, parents: Sequence[int], tokens: Sequence[int]) -> StepOutput:
        """New row i continues the last output's row `parents[i]` with `tokens[i]`. Other rows are dropped."""

    def rewind(self, steps: int) -> None:
        """Forget the only row's last inputs, so that the next `advance` continues an earlier node."""


def source_vector(decoder: Decoder, prompt: int) -> Array | None:
    """Before the first step, all that a decoder without attention has of a source. Only ours can tell."""
    own = getattr(decoder, "source_vector", None)
    return own(prompt) if own else None


class Network(Protocol):
    batches: bool  # Whether a decoder takes several prompts.

    def decoder(self, prompts: Sequence[Prompt], *, attention: bool) -> Decoder:
        """Attention to the source is always given, for word links. `attention` asks for self-attention."""

    def force(self, prompt: Prompt, tokens: Sequence[int]) -> StepOutput:
        """Teacher forcing, in one pass: row i is the step at which `tokens[i]` is chosen."""


@dataclass(frozen=True)
class BuiltNetwork:
    network: Network
    precision: str  # What the network computes in, which is "exact" where "fast" could not be had.
    notes: tuple[str, ...]  # Why it is slower than what was asked for.


@dataclass(frozen=True, eq=False)
class Batch:
    """Prompts and their given translations, each side padded on the right. A mask is false in the padding."""

    source_ids: Tensor  # [pairs, source]
    source_mask: Tensor
    source_embeddings: Tensor  # [pairs, source, width]
    target_ids: Tensor  # [pairs, target]
    target_mask: Tensor
    target_embeddings: Tensor  # [pairs, target, width]. That of token t bears only on the tokens after t.
    start_ids: Tensor  # [pairs]: the decoder's input at the step that chooses the first token.


class ForwardPass(NamedTuple):
    """Teacher forcing of a batch. Position t is the step at which the target's token t is chosen."""

    logits: Tensor  # [pairs, target, vocabulary]
    # The decoder's input, then each layer's output, each [pairs, target, width]. The last has been through
    # the decoder's final normalisation, if it has one.
    hidden_states: tuple[Tensor, ...]
