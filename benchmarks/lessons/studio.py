"""Writing a lesson. Captions take their numbers from the recordings, and `claim` checks the rest."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from beamscope.engine import Decoding, Trace
from beamscope.engine.alignment.attention import Kind, attention_map
from beamscope.engine.analysis.experiment import ExperimentName, Outcome
from beamscope.engine.analysis.narration import percent
from beamscope.engine.analysis.reconstruction import Reconstruction
from beamscope.engine.analysis.reranking import Likelihood
from beamscope.engine.analysis.units import Branch
from beamscope.engine.events import Node
from beamscope.engine.findings import Finding, Question
from beamscope.engine.lessonfile import Lesson, Page, TracePage, View
from beamscope.engine.registry.info import STARTER_MODEL
from beamscope.engine.trace import TraceEntry


class Recorder(Protocol):
    def __call__(self, model: str, text: str, source: str, target: str, decoding: Decoding) -> Trace: ...


Denoiser = Callable[[str, str], Reconstruction]  # Takes the original and the corrupted text.
Weigher = Callable[[Trace], tuple[tuple[Likelihood, ...], tuple[Likelihood, ...]]]  # Channel, and fluency.
Experimenter = Callable[[ExperimentName, int], Outcome]  # Takes the seed too.


class Studio:
    def __init__(
        self,
        recorder: Recorder,
        answerer: Callable[[Trace, Question], Finding],
        denoiser: Denoiser,
        experimenter: Experimenter,
        weigher: Weigher,
    ) -> None:
        self.reconstruct, self.experiment, self.weigh = denoiser, experimenter, weigher
        self._recorder, self._answerer = recorder, answerer
        self.lesson = Lesson()

    def record(
        self, text: str, target: str = "de", *, source: str = "en", model: str = STARTER_MODEL, **options: Any
    ) -> Trace:
        return self._recorder(model, text, source, target, Decoding(**options))

    def ask(self, trace: Trace, question: Question) -> Any:
        """The finding, which the trace keeps. Ask before adding a page, since a page copies its trace."""
        if question not in trace.findings:
            trace.findings[question] = self._answerer(trace, question)
        return trace.findings[question]

    def page(self, shown: Trace | Sequence[TraceEntry], panel: str, caption: str, **view: Any) -> None:
        view.setdefault("detail", "map")
        self.add(TracePage(caption=caption, view=View(panel=panel, **view)), shown)

    def add(self, page: Page, shown: Trace | Sequence[TraceEntry]) -> None:
        self.lesson = self.lesson.with_page(page, [TraceEntry(shown)] if isinstance(shown, Trace) else shown)


Script = Callable[[Studio], None]


class FalseClaimError(Exception):
    """A recording does not show what its caption says. The traceback names the claim."""


def claim(*facts: object) -> None:
    for number, fact in enumerate(facts, 1):
        if not fact:
            raise FalseClaimError(f"Fact {number} is not true of the recording.")


def node(trace: Trace, step: int, token: str) -> Node:
    """The best-ranked one of a step that adds this token."""
    return next(each for each in trace.steps[step - 1].nodes if each.piece.data.decode().strip() == token)


def token_of(trace: Trace, word: str) -> int:
    """The node that completes this word of the best hypothesis."""
    best = Branch(trace, trace.best.node)
    unit = next(each for each in best.units(False) if each.label == word)
    return best.nodes[unit.tokens[-1]].id


def chance(trace: Trace, step: int, token: str) -> str:
    return percent(node(trace, step, token).log_prob)


def weight(trace: Trace, kind: Kind, row: str, column: str, layer: int | None, head: int | None) -> float:
    """The raw attention from one word of the best hypothesis, or of the source, to another."""
    found = attention_map(Branch(trace, trace.best.node), kind, layer, head, subwords=False)
    assert found is not None
    rows, columns = ([unit.label for unit in units] for units in (found.rows, found.columns))
    return float(found.weights[rows.index(row), columns.index(column)])


def links(trace: Trace) -> dict[str, list[str]]:
    """The source words that each word of the translation is linked to."""
    assert trace.review is not None
    return {word.text: [trace.source[a:b] for a, b in word.sources] for word in trace.review.words}


def nats(value: float, digits: int = 2) -> str:
    return f"{value:.{digits}f}".replace("-", "−")


def times(log_ratio: float) -> str:
    """Two significant digits at most."""
    return f"{float(f'{math.exp(log_ratio):.2g}'):,.10g}"
