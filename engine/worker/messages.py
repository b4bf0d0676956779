"""What crosses the pipe. Failures travel as text: unpickling a torch exception would import torch."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeAlias

from beamscope.engine.alignment.ibm1 import Iteration
from beamscope.engine.alignment.ibm1_table import Translations
from beamscope.engine.alignment.ibm1_words import PairLinks
from beamscope.engine.analysis.reranking import Likelihood
from beamscope.engine.decoding import Decoding
from beamscope.engine.evaluation.measures import Examination, MetricColumn, ScoredSegment, Settings, Tally
from beamscope.engine.events import Calibration, Capture, Event, TaskName
from beamscope.engine.registry.info import ModelInfo
from beamscope.engine.registry.installed import InstalledModels
from beamscope.engine.worker.questions import Question


@dataclass(frozen=True)
class ModelChoice:
    name: str
    device: str = "auto"
    precision: str = "exact"


@dataclass(frozen=True)
class Task:
    """One search. Equal tasks have equal results."""

    model: ModelChoice
    text: str
    source: str
    target: str
    decoding: Decoding
    name: TaskName = "translate"
    template: str | None = None


@dataclass(frozen=True)
class Load:
    model: ModelChoice
    keep: frozenset[ModelChoice] = frozenset()  # Any other loaded model is freed first.
    insist: bool = False  # Load it even if it does not seem to fit.


@dataclass(frozen=True)
class Decode:
    task: Task
    capture: Capture = "full"
    keep: frozenset[ModelChoice] = frozenset()
    insist: bool = False

    @property
    def model(self) -> ModelChoice:
        return self.task.model


@dataclass(frozen=True)
class Ask(Decode):
    """In place of the search's events come Answers, and then Answered."""

    question: Question = field(kw_only=True)


@dataclass(frozen=True)
class Calibrate:
    """For a model that is loaded. A later request interrupts it, and the next of these goes on from there."""

    model: ModelChoice


@dataclass(frozen=True)
class Identify:
    text: str
    expected: str


@dataclass(frozen=True)
class Download:
    name: str  # A hub id, or a folder to add.
    is_default: bool = False  # The user did not name it, so a refusal is not retried.


@dataclass(frozen=True)
class Survey:
    remove: str | None = None  # A model to remove first.


@dataclass(frozen=True)
class TrainIbm1:
    source: Path
    target: Path
    iterations: int


@dataclass(frozen=True)
class AskIbm1:
    """All that its window shows, in one request, since a second would supersede the first."""

    words: tuple[str, str]  # Of the source language and of the target language. An empty one is NULL.
    sentences: tuple[tuple[str, ...], tuple[str, ...]]


@dataclass(frozen=True)
class WeighIbm1:
    """p(source | text) for each text, by the IBM Model 1 that the process has trained."""

    source: str
    texts: tuple[str, ...]


@dataclass(frozen=True)
class WeighChannel:
    """p(source | text) for each text, by a model that translates the other way."""

    model: ModelChoice
    source: str
    texts: tuple[str, ...]
    languages: tuple[str, str]  # Of the source, and of the texts.
    insist: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class WeighFluency:
    """p(text) for each text, by a language model."""

    model: ModelChoice
    texts: tuple[str, ...]
    insist: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class Measure:
    """Answered for the first segments only, as many as take about a second."""

    settings: Settings
    metric: str
    segments: tuple[ScoredSegment, ...]
    insist: bool = False  # Load its models even if they do not seem to fit.


@dataclass(frozen=True)
class Summarise:
    """A metric's corpus scores, with a test of each pair of systems."""

    settings: Settings
    metric: str
    tallies: dict[int, Tally]  # By system.
    references: frozenset[int]  # The numbers of references that the scored segments have.


@dataclass(frozen=True)
class Examine:
    """One sentence. Each reply holds more of the metrics than the one before."""

    settings: Settings
    metrics: tuple[str, ...]
    segment: ScoredSegment
    insist: bool = False


@dataclass(frozen=True)
class Cancel:
    """Stop the running request without starting another."""


@dataclass(frozen=True)
class Loading:
    model: ModelChoice


@dataclass(frozen=True)
class Loaded:
    model: ModelChoice
    info: ModelInfo


@dataclass(frozen=True)
class Answer:
    value: object


@dataclass(frozen=True)
class Answered:
    pass


@dataclass(frozen=True)
class Calibrating:
    done: int
    total: int


@dataclass(frozen=True)
class Calibrated:
    calibration: Calibration


@dataclass(frozen=True)
class NotInstalled:
    name: str


@dataclass(frozen=True)
class Identified:
    language: str | None  # None if it may well be the one expected.


@dataclass(frozen=True)
class Surveyed:
    inventory: InstalledModels


@dataclass(frozen=True)
class Downloading:
    done: int
    total: int


@dataclass(frozen=True)
class Downloaded:
    name: str


@dataclass(frozen=True)
class Ibm1Trained:
    pairs: int
    skipped: int  # For an empty side.
    vocabularies: tuple[int, int]


@dataclass(frozen=True)
class Ibm1Answer:
    question: AskIbm1
    tables: tuple[Translations | None, Translations | None]  # None for a word that the corpus lacks.
    links: PairLinks


@dataclass(frozen=True)
class Weighed:
    values: tuple[Likelihood, ...]  # For the request's texts so far.


@dataclass(frozen=True)
class Measured:
    statistics: list[list[float]]
    scores: list[float]


@dataclass(frozen=True)
class Failed:
    message: str
    kind: Literal["input", "memory", "too-large", "download", "bug"] = "input"
    traceback: str = ""  # For the log. Unlike the message, it holds none of the user's text.


@dataclass(frozen=True)
class Died:
    """Made by the client when the pipe closes."""

    exit_code: int | None

    @property
    def cause(self) -> str:
        if self.exit_code == -9:
            return "The engine process was killed, perhaps for lack of memory."
        return f"The engine process ended{f' with code {self.exit_code}' if self.exit_code else ''}."


Weigh: TypeAlias = WeighChannel | WeighFluency
ModelRequest: TypeAlias = Load | Decode | Weigh
Ibm1Request: TypeAlias = TrainIbm1 | AskIbm1 | WeighIbm1
MetricRequest: TypeAlias = Measure | Summarise | Examine
Request: TypeAlias = (
    Load | Decode | Calibrate | Identify | Download | Survey | Ibm1Request | Weigh | MetricRequest | Cancel
)
Ibm1Reply: TypeAlias = Iteration | Ibm1Trained | Ibm1Answer
Reply: TypeAlias = (
    Event
    | Loading
    | Loaded
    | Answer
    | Answered
    | Calibrating
    | Calibrated
    | NotInstalled
    | Identified
    | Surveyed
    | Downloading
    | Downloaded
    | Ibm1Reply
    | Weighed
    | Measured
    | MetricColumn
    | Examination
    | Failed
    | Died
)
