"""What an evaluation project holds. Segments count from 0, and spans count code points."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from beamscope.engine.decoding import Decoding
from beamscope.engine.events import Flag, Guard, Span

METRICS = ("bleu", "chrf", "ter", "rouge", "wmd")
"""Those that score a system, and each of its outputs."""

STORED_METRICS = (*METRICS, "wmd-source")
"""A project of release 0.1 may hold the last, which is only exported."""

VERDICTS = {
    "found": "Found",
    "search-error": "Search error",
    "model-error": "Model error",
    "best-known": "Best known",
}
ABOUT_VERDICTS = (
    "Each output is set against the references and the other systems' outputs, by its own run's score. "
    "Search error: one of those scores higher. If none does, the output is a reference (Found), or is "
    "labelled with an error although there is a reference (Model error), or else is the Best known, which "
    "may be right or wrong."
)


@dataclass(frozen=True)
class Corpus:
    """All lists are as long as `sources`."""

    sources: list[str]
    references: list[list[str]] = field(default_factory=list)  # An empty text is a missing reference.
    outputs: dict[str, list[str | None]] = field(default_factory=dict)  # By system. None is a missing output.
    origins: list[tuple[str, ...]] | None = None  # An MQM file's doc, doc_id and seg_id.


@dataclass(frozen=True)
class Run:
    """How a system of our own translates."""

    model: str
    decoding: Decoding
    device: str = "auto"
    precision: str = "exact"
    template: str | None = None


@dataclass(frozen=True)
class System:
    id: int
    name: str
    run: Run | None = None  # None for outputs that were opened from a file.


@dataclass(frozen=True)
class Comparison:
    """What a run's output is judged by, now and whenever a further translation becomes known."""

    score: float | None = None  # Its search's own. None in a project of version 1.
    guard: Guard | None = None
    rival: str = ""  # After a search error, a known translation that scores higher.
    tokens: tuple[int, ...] = ()  # The search's own, if the tokenizer would split the text otherwise.


class Item(NamedTuple):
    """A segment for a model to translate. With an output, that is checked; with a comparison, rejudged."""

    segment: int
    source: str
    references: tuple[str, ...] = ()
    others: tuple[str, ...] = ()  # The other systems' outputs.
    output: str | None = None
    comparison: Comparison | None = None
    written: tuple[tuple[str, tuple[int, ...]], ...] = ()  # Others by this model, with `Comparison.tokens`.


class Output(NamedTuple):
    """Of one system for one segment. All but the text needs a model."""

    segment: int
    text: str
    confidence: float | None = None  # Log-probability per token.
    risk: float | None = None
    flags: tuple[Flag, ...] = ()
    verdict: str = ""  # One of the VERDICTS. Empty if no other translation is known.
    comparison: Comparison | None = None


class Rejudged(NamedTuple):
    """A new verdict on an output that is already saved."""

    segment: int
    verdict: str
    comparison: Comparison


@dataclass(frozen=True)
class Error:
    category: str  # As in MQM files, such as "Accuracy/Mistranslation".
    severity: str
    span: Span | None = None
    side: Literal["source", "target"] = "target"
    comment: str = ""
    evidence: str = ""  # What was found when the model was asked why it wrote the marked word.


@dataclass(frozen=True)
class Label:
    """One rater's judgement of one output. With no errors, it says that there are none."""

    system: int
    segment: int
    rater: str
    errors: tuple[Error, ...] = ()
    adequacy: int | None = None  # From 1 to 5.
    fluency: int | None = None
    note: str = ""
