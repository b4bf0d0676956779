"""What a search reports: one Started, a Step per decoding step, one Finished.

These records are also the schema of a `.beamtrace` file. Give a new field a default; to rename or remove
one, raise the file's version and migrate. Log-probabilities are in nats. Spans count code points.
"""

from dataclasses import dataclass, field, fields
from enum import StrEnum
from typing import Any, Literal, TypeAlias

import numpy as np

from beamscope.engine.decoding import Decoding

Array: TypeAlias = np.ndarray[Any, Any]
Span: TypeAlias = tuple[int, int]
Capture: TypeAlias = Literal["full", "result"]
TaskName: TypeAlias = Literal["translate", "prompt"]


class WithArrays:
    """Equality by value for a dataclass that holds arrays."""

    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        names = [each.name for each in fields(self)]  # type: ignore[arg-type]
        return all(_same(getattr(self, name), getattr(other, name)) for name in names)


def _same(a: Any, b: Any) -> bool:
    return bool(np.array_equal(a, b) if isinstance(a, np.ndarray) or isinstance(b, np.ndarray) else a == b)


@dataclass(frozen=True, slots=True)
class Piece:
    """An entry of the model's vocabulary."""

    id: int
    data: bytes  # UTF-8, with a leading space where a word starts. May be part of a character.
    kind: Literal["text", "control", "end", "unknown"] = "text"


@dataclass(frozen=True, slots=True)
class SourceToken:
    piece: Piece
    span: Span | None  # In the source as typed. None for the prompt's own tokens.


@dataclass(frozen=True, slots=True)
class Signature:
    """All that is needed to repeat a search."""

    model: str
    revision: str
    device: str
    precision: str
    decoding: Decoding
    versions: dict[str, str]
    task: TaskName = "translate"
    template: str | None = None  # The user's own, if any.


@dataclass(frozen=True, slots=True)
class Calibration:
    """The attention heads, as (layer, head) from 0, that a model's word links are read from."""

    on_time: tuple[tuple[int, int], ...]  # Read at the step that chooses a token.
    late: tuple[tuple[int, int], ...]  # Read a step later, when that token is the input.
    mass: float = 1.0  # How much of their attention goes to the source's words, on average.
    threshold: float = 0.4  # The probability above which two words are linked.
    agreement: float = 0.0  # The share of the words with a known link whose strongest link is right.
    origin: Literal["self", "gold", "shipped"] = "self"

    @property
    def heads(self) -> tuple[tuple[int, int], ...]:
        return self.on_time + self.late

    @property
    def is_usable(self) -> bool:
        return bool(self.on_time and self.late) and self.mass > 0 and self.agreement >= 0.6


@dataclass(frozen=True, slots=True)
class StandIn:
    """A part of the source that is carried over unchanged, such as an address."""

    name: str  # What the model reads and writes in its place. Empty for a list marker, which it never sees.
    span: Span


@dataclass(frozen=True, slots=True)
class Guard:
    """Terms that were added to a search, because without them it lost a stand-in or changed a unit."""

    require: tuple[str, ...] = ()
    ban: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class SimilarPair:
    """An earlier translation that guides a search."""

    source: str
    target: str
    similarity: float  # Of the two sources, from 0 to 1.

    def withheld(self) -> "SimilarPair":
        """Without its texts, as files keep it."""
        return SimilarPair("", "", self.similarity)


@dataclass(frozen=True, slots=True)
class Vote:
    """A token that similar pairs propose at one step. The model has the share that the votes leave."""

    token: int
    share: float  # Of the mixture's probability.
    pair: int  # The pair that speaks for it most, by its place in `Started.similar`.


@dataclass(frozen=True, slots=True, eq=False)
class Started(WithArrays):
    source: str
    source_language: str  # Both languages are empty for a prompt as typed.
    target_language: str
    signature: Signature
    model_input: str  # What the model saw: prompt and normalised source.
    source_tokens: tuple[SourceToken, ...]
    capture: Capture = "full"
    decoder_only: bool = False
    encoder_attention: Array | None = None  # [layers, heads, source, source]
    calibration: Calibration | None = None
    typed: tuple[str, ...] = ()  # What the unknown tokens of a given beginning stand for.
    stand_ins: tuple[StandIn, ...] = ()
    capitals: int = 0  # How many of the source's first characters the model read in sentence case.
    guard: Guard | None = None
    accented: tuple[str, ...] = ()  # Required terms that the model writes without their accents.
    similar: tuple[SimilarPair, ...] = ()
    source_vector: Array | None = None  # [width]: all that a model without attention keeps of the source.


class Fate(StrEnum):
    KEPT = "kept"
    PRUNED = "pruned"
    FINISHED = "finished"
    BANNED = "banned"
    GIVEN = "given"  # No part of the search: a translation that it is asked about.


LENGTH_LIMIT = "length limit"
"""The reason on a finished node that was cut off."""

ROOT = -1
"""The parent id of the first step's nodes: the empty hypothesis."""


@dataclass(frozen=True, slots=True)
class Node:
    """A hypothesis extended by one token, and what the search did with it."""

    id: int
    parent: int
    depth: int  # Tokens generated, this one included.
    piece: Piece
    log_prob: float  # The model's own, for this token.
    filtered_log_prob: float  # After the filters; -inf if banned.
    total_log_prob: float  # The model's own, summed over the path.
    score: float  # What the strategy ranks by.
    fate: Fate
    margin: float | None = None  # How far the score of a pruned node fell short.
    reason: str = ""  # The filter that banned it, why it was pruned, or why it had to finish.
    note: str = ""  # Its group, its required terms, or how many samples took it.
    typed: tuple[str, ...] = ()  # In a given translation: what its unknown tokens stand for.


@dataclass(frozen=True, slots=True)
class Candidate:
    piece: Piece
    log_prob: float
    filtered_log_prob: float
    removed_by: str = ""


@dataclass(frozen=True, slots=True, eq=False)
class Expansion(WithArrays):
    """What the model predicted after one node."""

    node: int
    candidates: tuple[Candidate, ...]  # The model's most probable, then any other that the search took.
    remaining_mass: float  # The model's probability for all other tokens.
    entropy: float
    allowed: int | None = None  # How many tokens top-k and top-p left.
    source_attention: Array | None = None  # [layers, heads, source]
    self_attention: Array | None = None  # [layers, heads, the decoder's inputs so far]
    votes: tuple[Vote, ...] = ()


@dataclass(frozen=True, slots=True)
class Step:
    number: int  # From 1. Also the depth of its nodes, except in exact search.
    expansions: tuple[Expansion, ...]
    nodes: tuple[Node, ...]  # In the order in which the search ranked them.


@dataclass(frozen=True, slots=True)
class Token:
    id: int
    text: str  # In the model's own spelling.
    log_prob: float
    span: Span | None  # In the hypothesis's text. None for a language token or the end of the sentence.


@dataclass(frozen=True, slots=True)
class Hypothesis:
    text: str
    log_prob: float
    score: float
    tokens: tuple[Token, ...]
    node: int = ROOT  # Where it ends in the search tree.


@dataclass(frozen=True, slots=True)
class Flag:
    kind: str
    message: str
    source_spans: tuple[Span, ...] = ()
    target_spans: tuple[Span, ...] = ()


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    span: Span
    log_prob: float
    risk: float  # The chance that it needs correcting.
    sources: tuple[Span, ...] = ()  # The source words that it is linked to.
    origin: Literal["model", "carried", "term", "typed"] = "model"  # Only the first is the model's choice.
    pair: SimilarPair | None = None  # The earlier translation that it came from.


@dataclass(frozen=True, slots=True)
class Review:
    """How far one translation can be trusted."""

    risk: float  # The chance that a reader judges it poor.
    words: tuple[Word, ...]
    is_calibrated: bool = False  # Whether the risks were measured as chances for this model and language.


class Stop(StrEnum):
    """Why a search ended."""

    COMPLETE = "complete"  # No hypothesis was left to extend.
    NO_BETTER = "no-better"  # The beam's pool was full, and no live hypothesis scored above its worst.
    POOL_FULL = "pool-full"  # The beam's pool was full, and the model asks to stop there.
    COPIED = "copied"  # There was nothing to translate, so the model was not run.
    PROVEN = "proven"  # Exact search has ruled out every other output.
    BUDGET = "budget"  # Exact search ran out of nodes first.


@dataclass(frozen=True, slots=True)
class Utilities:
    """What minimum Bayes risk chose by, in the order of the hypotheses."""

    counts: tuple[int, ...]  # How often each was drawn.
    matrix: tuple[tuple[float, ...], ...]  # A row's chrF with each column as its reference.


@dataclass(frozen=True, slots=True)
class Finished:
    hypotheses: tuple[Hypothesis, ...]  # Best first.
    flags: tuple[Flag, ...]
    stop: Stop
    seconds: float = field(default=0.0, compare=False)
    review: Review | None = None  # Of the best hypothesis, if that is a translation.
    utilities: Utilities | None = None
    restored: dict[str, str] = field(default_factory=dict)  # Letters for unknown tokens, by `Gap.key`.


Event: TypeAlias = Started | Step | Finished


def attention_bytes(step: Step) -> int:
    arrays = (array for each in step.expansions for array in (each.source_attention, each.self_attention))
    return sum(array.nbytes for array in arrays if array is not None)
