"""What an evaluation project holds. Segments count from 0, and spans count code points."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from beamscope.engine.decoding import Decoding
from beamscope.engine.events import Flag, Span

METRICS = ("bleu", "chrf", "ter", "rouge", "wmd", "wmd-source")
"""Those that are stored for each output."""

VERDICTS = {"found": "Found", "search-error": "Search error", "model-error": "Model error"}
ABOUT_VERDICTS = (
    "Found: the output is the first reference. Search error: the model prefers that reference, but the "
    "search missed it. Model error: the model prefers its own output, which may still be a good translation."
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


class Item(NamedTuple):
    """A segment for a model to translate, or to judge if it comes with an output."""

    segment: int
    source: str
    reference: str = ""
    output: str | None = None


class Output(NamedTuple):
    """Of one system for one segment. All but the text needs a model."""

    segment: int
    text: str
    confidence: float | None = None  # Log-probability per token.
    risk: float | None = None
    flags: tuple[Flag, ...] = ()
    verdict: str = ""  # One of the VERDICTS, on the first reference.


@dataclass(frozen=True)
class Error:
    category: str  # As in MQM files, such as "Accuracy/Mistranslation".
    severity: str
    span: Span | None = None
    side: Literal["source", "target"] = "target"
    comment: str = ""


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
