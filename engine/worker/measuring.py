"""Metrics, on behalf of the window. Nothing is downloaded here."""

import time
from collections.abc import Callable
from functools import lru_cache

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.evaluation.measures import DISTANCES
from beamscope.engine.evaluation.scorers import BATCH, examine, scorer_for
from beamscope.engine.evaluation.significance import summarise
from beamscope.engine.worker.messages import Examine, Measured, MetricRequest, Reply, Summarise

_SECONDS = 0.8  # For one reply.
_scorer = lru_cache(8)(scorer_for)


def serve(request: MetricRequest, send: Callable[[Reply], None], superseded: Callable[[], bool]) -> None:
    _require_installed(request)
    if isinstance(request, Examine):
        for found in examine(request.segment, request.metrics, request.settings):
            send(found)
            if superseded():
                return
        return
    scorer = _scorer(request.metric, request.settings)
    if isinstance(request, Summarise):
        send(summarise(request.metric, scorer, request.tallies, request.references, request.tallies))
        return
    end, statistics = time.monotonic() + _SECONDS, list[list[float]]()
    size = 1 if request.metric == "wmd-source" and request.settings.fluency else BATCH
    for start in range(0, len(request.segments), size):
        statistics += scorer.statistics(request.segments[start : start + size])
        if superseded() or time.monotonic() > end:
            break
    send(Measured(statistics, [scorer.segment_score(each) for each in statistics]))


def _require_installed(request: MetricRequest) -> None:
    metrics = request.metrics if isinstance(request, Examine) else (request.metric,)
    if isinstance(request, Summarise) or not set(metrics) & set(DISTANCES):
        return
    from beamscope.engine.library import hub

    for model in (request.settings.embedder, request.settings.fluency * ("wmd-source" in metrics)):
        if model and hub.installed(model) is None:
            raise BeamscopeError(f"{model} is not installed. Get it under Translate > Models.")
