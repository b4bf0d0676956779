"""The work that the window can ask of a child process.

Each request gives the type of its results as its base's parameter, and names its handler. Handlers import
torch, so they are named here and imported only in the child.
"""

from dataclasses import dataclass
from pathlib import Path

from beamscope.engine.alignment.ibm1 import Iteration
from beamscope.engine.alignment.ibm1_table import Translations
from beamscope.engine.alignment.ibm1_words import PairLinks
from beamscope.engine.analysis.alternative import Alternative
from beamscope.engine.analysis.experiment import ExperimentName
from beamscope.engine.analysis.reconstruction import Reconstruction
from beamscope.engine.analysis.reranking import Likelihood
from beamscope.engine.analysis.verdict import Followed, Trials
from beamscope.engine.document.drafts import Draft, Order
from beamscope.engine.evaluation.measures import Examination, MetricColumn, ScoredSegment, Settings, Tally
from beamscope.engine.evaluation.records import Item, Output, Rejudged
from beamscope.engine.events import Calibration, Capture, Event, Guard, Word
from beamscope.engine.findings import Finding, Question
from beamscope.engine.quality.score import Score
from beamscope.engine.registry.installed import InstalledModels
from beamscope.engine.trace import Trace
from beamscope.engine.training.experiments import ExperimentEvent
from beamscope.engine.training.history import History, TrainingEvent
from beamscope.engine.training.recipe import Recipe
from beamscope.engine.training.teaching.plan import Plan, TeachingEvent
from beamscope.engine.worker.messages import Loaded, ModelChoice, R, Request, Task


@dataclass(frozen=True)
class ModelRequest(Request[R]):
    """Work that needs one model."""

    model: ModelChoice

    @property
    def model_name(self) -> str:
        return self.model.name


@dataclass(frozen=True)
class TaskRequest(Request[R]):
    """Work with a task's model, languages and options. One that brings its own texts ignores the task's."""

    task: Task

    @property
    def model_name(self) -> str:
        return self.task.model.name


# One sentence


@dataclass(frozen=True)
class Load(ModelRequest[Loaded]):
    """Load a translation model ahead of its use, and free those that are not to be kept."""

    handler = "decoding.load"


@dataclass(frozen=True)
class Calibrate(Request[Calibration]):
    """Find a loaded model's alignment heads. If this is superseded, the next one goes on from there."""

    handler = "decoding.calibrate"
    model: ModelChoice


@dataclass(frozen=True)
class Decode(TaskRequest[Event]):
    """Run the search, and give its events as they happen."""

    handler = "decoding.decode"
    capture: Capture = "full"


@dataclass(frozen=True)
class RecordSearch(TaskRequest[Trace]):
    """Run the search, and give its whole Trace at the end."""

    handler = "decoding.record_search"
    capture: Capture = "result"


@dataclass(frozen=True)
class SuggestWords(TaskRequest[list[Alternative]]):
    """Alternatives for one word of the output. Each list is more complete than the last."""

    handler = "decoding.suggest_words"
    before: tuple[int, ...]  # The tokens before the word.
    count: int


@dataclass(frozen=True)
class ForceTranslation(TaskRequest[Followed]):
    """Score a given translation token by token, to explain why the search did not choose it."""

    handler = "decoding.force_translation"
    translation: str
    tokens: tuple[int, ...] | None
    guard: Guard | None  # That of the search which it is set against.


@dataclass(frozen=True)
class FindBeamWidth(TaskRequest[int | None]):
    """The width of a beam that finds these tokens, or None if none of the trials does."""

    handler = "decoding.find_beam_width"
    tokens: tuple[int, ...]
    trials: Trials


@dataclass(frozen=True)
class Interpret(TaskRequest[Finding]):
    """Answer a question about the model behind one of the task's translations."""

    handler = "interpreting.interpret"
    source_ids: tuple[int, ...]  # As the trace recorded them.
    question: Question


@dataclass(frozen=True)
class IdentifyLanguage(Request[str | None]):
    """The language that a text seems to be in, or None if it may well be the one expected."""

    handler = "text.identify_language"
    text: str
    expected: str


# Documents and test sets. These wait for the model's calibration.


@dataclass(frozen=True)
class TranslateTexts(TaskRequest[Trace]):
    """A Trace for each text, in order."""

    handler = "batches.translate_texts"
    texts: tuple[str, ...]


@dataclass(frozen=True)
class ScoreTranslations(TaskRequest[Score]):
    """A Score for each source and translation, in order."""

    handler = "batches.score_translations"
    pairs: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class AssessSegments(TaskRequest[Output | Rejudged | str]):
    """For each item its Output, or its Rejudged if only the verdict is wanted. A str is the signature."""

    handler = "batches.assess_segments"
    items: tuple[Item, ...]


@dataclass(frozen=True)
class DraftSegments(TaskRequest[Draft]):
    """A Draft for each order, in turn."""

    handler = "batches.draft_segments"
    orders: tuple[Order, ...]


@dataclass(frozen=True)
class CheckSegment(TaskRequest[Draft]):
    """This target unchanged, with the model's risk, flags and word links for it."""

    handler = "batches.check_segment"
    order: Order
    target: str


@dataclass(frozen=True)
class LinkWords(TaskRequest[tuple[int, tuple[Word, ...]]]):
    """For each pair of plain texts, its index and its translation's words, with their links to the source."""

    handler = "batches.link_words"
    pairs: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class SuggestAfterPrefix(TaskRequest[list[Alternative]]):
    """Alternatives for the word after the order's prefix. Each list is more complete than the last."""

    handler = "batches.suggest_after_prefix"
    order: Order
    count: int


# The Lab


@dataclass(frozen=True)
class Train(Request[TrainingEvent]):
    """The run's history so far, and then what is added to it. If it is superseded, it is saved."""

    handler = "lab.train"
    recipe: Recipe
    folder: Path
    device: str = "auto"
    resume: bool = False
    threads: int | None = None  # None leaves torch's own choice.

    @property
    def model_name(self) -> str:
        return str(self.folder)


@dataclass(frozen=True)
class RunExperiment(Request[ExperimentEvent]):
    """Its runs in turn, each as for `Train`, and then its outcome."""

    handler = "lab.experiment"
    name: ExperimentName
    seed: int
    folder: Path
    device: str = "auto"
    threads: int | None = None

    @property
    def model_name(self) -> str:
        return str(self.folder)


@dataclass(frozen=True)
class Teach(Request[TeachingEvent]):
    """A run's events, of which the last is its outcome. If it is superseded, it is saved."""

    handler = "teaching.teach"
    plan: Plan
    folder: Path
    finish: bool = False  # Of an unfinished run, which is otherwise resumed.

    @property
    def model_name(self) -> str:
        return self.plan.model


@dataclass(frozen=True)
class ReadRun(Request[History]):
    """A run's history as it is saved, if there is one. It supersedes `Train`, so it comes after that save."""

    handler = "lab.read_run"
    folder: Path
    add: bool = False  # Also list its model among those installed.


# BART's noise


@dataclass(frozen=True)
class Reconstruct(ModelRequest[Reconstruction]):
    """A Reconstruction from each corrupted copy of one text, in order."""

    handler = "denoising.reconstruct_each"
    original: str
    corrupted: tuple[str, ...]


# Installed models


@dataclass(frozen=True)
class Download(Request[str]):
    """Install a model, and give the name that it is installed under. Progress is in bytes."""

    handler = "models.download"
    name: str  # A hub id, or a folder to add.
    is_default: bool = False  # The user did not name it, so a refusal is not retried.


@dataclass(frozen=True)
class ListModels(Request[InstalledModels]):
    handler = "models.list_models"
    remove: str | None = None  # A model to remove first.


# IBM Model 1, which stays in the process that trained it


@dataclass(frozen=True)
class Ibm1Trained:
    pairs: int
    skipped: int  # For an empty side.
    vocabularies: tuple[int, int]


@dataclass(frozen=True)
class TrainIbm1(Request[Iteration | Ibm1Trained]):
    """Each iteration as it ends, and then the size of the corpus."""

    handler = "ibm1.train_ibm1"
    source: Path
    target: Path
    iterations: int


@dataclass(frozen=True)
class Ibm1Answer:
    question: "QueryIbm1"
    tables: tuple[Translations | None, Translations | None]  # None for a word that the corpus lacks.
    links: PairLinks


@dataclass(frozen=True)
class QueryIbm1(Request[Ibm1Answer]):
    """The translations of a word of each language, and the word links of a sentence pair."""

    handler = "ibm1.query_ibm1"
    words: tuple[str, str]  # Of the source language and of the target language. An empty one is NULL.
    sentences: tuple[tuple[str, ...], tuple[str, ...]]


# Reranking. Each gives the likelihoods of all its texts as one result.


@dataclass(frozen=True)
class ScoreWithIbm1(Request[tuple[Likelihood, ...]]):
    """p(source | text) for each text."""

    handler = "ibm1.score_with_ibm1"
    source: str
    texts: tuple[str, ...]


@dataclass(frozen=True)
class ScoreChannel(ModelRequest[tuple[Likelihood, ...]]):
    """p(source | text) for each text, by a model that translates the other way."""

    handler = "reranking.score_channel"
    source: str
    texts: tuple[str, ...]
    languages: tuple[str, str]  # Of the source, and of the texts.


@dataclass(frozen=True)
class ScoreFluency(ModelRequest[tuple[Likelihood, ...]]):
    """p(text) for each text, by a language model."""

    handler = "reranking.score_fluency"
    texts: tuple[str, ...]


# Metrics


@dataclass(frozen=True)
class SegmentScores:
    statistics: list[list[float]]
    scores: list[float]


@dataclass(frozen=True)
class ScoreSegments(Request[SegmentScores]):
    """One metric for the first segments only, as many as take about a second."""

    handler = "metrics.score_segments"
    settings: Settings
    metric: str
    segments: tuple[ScoredSegment, ...]


@dataclass(frozen=True)
class ScoreCorpus(Request[MetricColumn]):
    """A metric's corpus scores, with a significance test of each pair of systems."""

    handler = "metrics.score_corpus"
    settings: Settings
    metric: str
    tallies: dict[int, Tally]  # By system.
    references: frozenset[int]  # The numbers of references that the scored segments have.


@dataclass(frozen=True)
class ExplainMetrics(Request[Examination]):
    """Several metrics for one sentence, with their workings. Each result holds one more of them."""

    handler = "metrics.explain_metrics"
    settings: Settings
    metrics: tuple[str, ...]
    segment: ScoredSegment
