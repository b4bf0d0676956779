"""What metrics take and give. The window can import this at no cost."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol, TypeAlias

from beamscope.engine.events import Array

EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TOKENISERS = ("13a", "intl", "zh", "ja-mecab", "ko-mecab", "char", "none")
"""sacrebleu's, without those that download a model."""
TITLES = {
    "bleu": "BLEU", "chrf": "chrF", "ter": "TER", "rouge1": "ROUGE-1", "rouge2": "ROUGE-2",
    "rouge": "ROUGE-L", "wmd": "WMD", "wmd-source": "WMD to source",
}  # fmt: skip
ABOUT = {
    "bleu": "Runs of 1 to 4 words shared with the reference, with a penalty for being short. 0 to 100.",
    "chrf": "Runs of 1 to 6 characters shared with the reference, with more weight on recall. 0 to 100.",
    "ter": "The edits that turn the output into the reference, for each 100 words of the reference.",
    "rouge1": "F1 of the words shared with the reference. For summaries. 0 to 100.",
    "rouge2": "F1 of the pairs of words shared with the reference. For summaries. 0 to 100.",
    "rouge": "F1 of the longest sequence of words shared with the reference. For summaries. 0 to 100.",
    "wmd": "Word Mover's Distance: how far the output's words are from the reference's in meaning. 0 to 2.",
    "wmd-source": "The same distance to the source. It shows how words pair up, not their quality.",
}
DISTANCES = ("wmd", "wmd-source")
LOWER_IS_BETTER = ("ter", *DISTANCES)

Fate: TypeAlias = Literal["matched", "clipped", "unmatched"]


class ScoredSegment(NamedTuple):
    source: str
    output: str
    references: tuple[str, ...]


@dataclass(frozen=True)
class Settings:
    language: str = ""  # Of the outputs.
    tokenize: str = ""  # For BLEU. Empty is the language's own.
    ter_asian: bool = False
    embedder: str = EMBEDDER
    device: str = "auto"


class Scorer(Protocol):
    """A score is a function of statistics that add up over segments, which is what a bootstrap needs."""

    def statistics(self, segments: Sequence[ScoredSegment]) -> list[list[float]]: ...

    def corpus_score(self, totals: Sequence[float]) -> float: ...

    def segment_score(self, statistics: Sequence[float]) -> float: ...

    def signature(self, references: Collection[int]) -> str:
        """`references` holds the different numbers of references that the segments have."""


class Mean:
    """For a metric whose corpus score is the mean of its segments'. The statistics are the score and 1."""

    def corpus_score(self, totals: Sequence[float]) -> float:
        return totals[0] / totals[1]

    segment_score = corpus_score


@dataclass(frozen=True, eq=False)
class Tally:
    """One system's statistics for one metric."""

    known: Array  # [segments], bool
    statistics: Array  # [segments, statistics]


@dataclass(frozen=True)
class Estimate:
    score: float
    low: float  # The 95% bootstrap interval.
    high: float
    segments: int

    @property
    def margin(self) -> float:
        """sacrebleu's ±."""
        return (self.high - self.low) / 2


@dataclass(frozen=True)
class MetricColumn:
    """One metric over a corpus."""

    metric: str
    signature: str
    estimates: dict[int, Estimate]  # By system.
    p_values: dict[int, dict[int, float]]  # By baseline, then by system.
    same_segments: bool  # Whether all systems were scored on the same ones.


@dataclass(frozen=True)
class Precision:
    """Of one order of n-grams."""

    ngrams: tuple[tuple[str, Fate], ...]  # In the order of the output.
    percent: float  # As BLEU counts it: smoothed, if none matched.

    @property
    def matched(self) -> int:
        return sum(fate == "matched" for _, fate in self.ngrams)


@dataclass(frozen=True)
class BleuExplained:
    score: float
    precisions: tuple[Precision, ...]  # Of 1- to 4-grams.
    brevity_penalty: float
    length: int  # In tokens.
    reference_length: int  # Of the reference that is closest in length.
    references: tuple[tuple[tuple[str, bool], ...], ...]  # Each token, and whether the output matches it.
    signature: str


@dataclass(frozen=True, eq=False)
class Transport:
    """The cheapest way to move the words of an output onto those of another text."""

    distance: float
    words: tuple[str, ...]
    others: tuple[str, ...]
    plan: Array  # [words, others]; rows sum to 1/M, and columns to 1/N.
    costs: Array  # [words, others]


@dataclass(frozen=True, eq=False)
class Examination:
    """Of one sentence. All is by metric."""

    scores: dict[str, float] = field(default_factory=dict)
    signatures: dict[str, str] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)
    transports: dict[str, Transport] = field(default_factory=dict)
    bleu: BleuExplained | None = None


def columns_for(metrics: Iterable[str]) -> list[str]:
    """In the order of a table. ROUGE has three. The distance to the source scores no system."""
    chosen = set(metrics) - {"wmd-source"}
    return [name for name in TITLES if name.rstrip("12") in chosen]


def reference_count(counts: Collection[int]) -> str:
    return "nrefs:var" if len(counts) != 1 else f"nrefs:{min(counts)}"
