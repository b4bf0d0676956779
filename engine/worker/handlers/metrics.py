"""Metrics. Nothing is downloaded here."""

import time
from collections.abc import Iterator
from functools import lru_cache

from beamscope.engine.evaluation.measures import DISTANCES, Examination, MetricColumn, Settings
from beamscope.engine.evaluation.scorers import BATCH, examine, scorer_for
from beamscope.engine.evaluation.significance import summarise
from beamscope.engine.worker.messages import ModelChoice
from beamscope.engine.worker.requests import ExplainMetrics, ScoreCorpus, ScoreSegments, SegmentScores
from beamscope.engine.worker.serving import HandlerContext

_SECONDS = 0.8  # For one reply.
_scorer = lru_cache(8)(scorer_for)
_loaded_embedder: list[str] = []  # It need not fit in the free memory a second time.


def score_segments(request: ScoreSegments, context: HandlerContext) -> Iterator[SegmentScores]:
    _check_embedder(request.metric, request.settings, context)
    scorer = _scorer(request.metric, request.settings)
    end, statistics = time.monotonic() + _SECONDS, list[list[float]]()
    for start in range(0, len(request.segments), BATCH):
        statistics += scorer.statistics(request.segments[start : start + BATCH])
        context.stop_if_superseded()
        if time.monotonic() > end:
            break
    yield SegmentScores(statistics, [scorer.segment_score(each) for each in statistics])


def score_corpus(request: ScoreCorpus, context: HandlerContext) -> Iterator[MetricColumn]:
    scorer = _scorer(request.metric, request.settings)
    yield summarise(request.metric, scorer, request.tallies, request.references, request.tallies)


def explain_metrics(request: ExplainMetrics, context: HandlerContext) -> Iterator[Examination]:
    """The metrics before one whose model is refused are still given."""
    examinations = examine(request.segment, request.metrics, request.settings)
    for metric in request.metrics:
        _check_embedder(metric, request.settings, context)
        yield next(examinations)


def _check_embedder(metric: str, settings: Settings, context: HandlerContext) -> None:
    if metric in DISTANCES:
        from beamscope.engine.worker.handlers.loading import check_loadable  # Imports torch.

        name = settings.embedder
        check_loadable(ModelChoice(name, settings.device), context, is_loaded=name in _loaded_embedder)
        _loaded_embedder[:] = [name]
