"""Metrics, on behalf of the window. Nothing is downloaded here."""

import time
from collections.abc import Callable
from functools import lru_cache

from beamscope.engine.evaluation.measures import DISTANCES
from beamscope.engine.evaluation.scorers import BATCH, examine, scorer_for
from beamscope.engine.evaluation.significance import summarise
from beamscope.engine.worker.messages import (
    Examine,
    Failed,
    Measure,
    Measured,
    MetricRequest,
    Reply,
    Summarise,
)

_SECONDS = 0.8  # For one reply.
_scorer = lru_cache(8)(scorer_for)
_admitted: set[str] = set()  # The embedder that is loaded, which need not fit a second time.


def serve(request: MetricRequest, send: Callable[[Reply], None], superseded: Callable[[], bool]) -> None:
    if isinstance(request, Examine):
        _examine(request, send, superseded)
        return
    if isinstance(request, Measure) and (refusal := _refusal(request.metric, request)):
        send(refusal)
        return
    scorer = _scorer(request.metric, request.settings)
    if isinstance(request, Summarise):
        send(summarise(request.metric, scorer, request.tallies, request.references, request.tallies))
        return
    end, statistics = time.monotonic() + _SECONDS, list[list[float]]()
    for start in range(0, len(request.segments), BATCH):
        statistics += scorer.statistics(request.segments[start : start + BATCH])
        if superseded() or time.monotonic() > end:
            break
    send(Measured(statistics, [scorer.segment_score(each) for each in statistics]))


def _examine(request: Examine, send: Callable[[Reply], None], superseded: Callable[[], bool]) -> None:
    """The metrics before one whose model is refused are still answered."""
    examinations = examine(request.segment, request.metrics, request.settings)
    for metric in request.metrics:
        refusal = _refusal(metric, request)
        send(refusal or next(examinations))
        if refusal or superseded():
            return


def _refusal(metric: str, request: Measure | Examine) -> Failed | None:
    """Why the model that the metric needs cannot be loaded; None if it can."""
    if metric not in DISTANCES:
        return None
    from beamscope.engine.models.memory import shortage  # Imports torch.
    from beamscope.engine.registry import hub

    model = request.settings.embedder
    if (folder := hub.installed(model)) is None:
        return Failed(f"{model} is not installed. Get it under Translate > Models.")
    must_fit = not request.insist and model not in _admitted
    if must_fit and (message := shortage(model, folder, request.settings.device)):
        return Failed(message, "too-large")
    _admitted.clear()
    _admitted.add(model)
    return None
