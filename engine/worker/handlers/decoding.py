"""Searching for one sentence's translation, and questions about that search."""

from collections.abc import Iterator

from beamscope.engine.analysis.alternative import Alternative
from beamscope.engine.analysis.verdict import Followed
from beamscope.engine.events import Calibration, Event
from beamscope.engine.inference.explaining import finding_width, follow
from beamscope.engine.inference.suggesting import alternatives
from beamscope.engine.trace import Trace
from beamscope.engine.worker import requests
from beamscope.engine.worker.handlers.loading import job_for, translation_model, translation_models
from beamscope.engine.worker.messages import Loaded
from beamscope.engine.worker.serving import HandlerContext


def load(request: requests.Load, context: HandlerContext) -> Iterator[Loaded]:
    yield Loaded(request.model, translation_model(request.model, context).model.info)


def calibrate(request: requests.Calibrate, context: HandlerContext) -> Iterator[Calibration]:
    calibrator, reported = translation_models[request.model], None
    for progress in calibrator.steps():
        context.stop_if_superseded()
        if progress != reported:
            context.report(*progress)
            reported = progress
    yield calibrator.wait()


def decode(request: requests.Decode, context: HandlerContext) -> Iterator[Event]:
    yield from job_for(request.task, request.capture, context).stream(request.task.text)


def record_search(request: requests.RecordSearch, context: HandlerContext) -> Iterator[Trace]:
    events = []
    for event in job_for(request.task, request.capture, context).stream(request.task.text):
        context.stop_if_superseded()
        events.append(event)
    yield Trace.from_events(events)


def suggest_words(request: requests.SuggestWords, context: HandlerContext) -> Iterator[list[Alternative]]:
    job = job_for(request.task, "full", context)
    yield from alternatives(job, request.task.text, request.before, request.count)


def force_translation(request: requests.ForceTranslation, context: HandlerContext) -> Iterator[Followed]:
    job = job_for(request.task, "full", context)
    yield follow(job, request.task.text, request.translation, request.tokens, request.guard)


def find_beam_width(request: requests.FindBeamWidth, context: HandlerContext) -> Iterator[int | None]:
    job = job_for(request.task, "full", context)
    yield finding_width(job, request.task.text, request.tokens, request.trials)
