"""Work on the segments of documents and test sets. It needs word links, so it waits for calibration."""

from collections.abc import Iterator

from beamscope.engine.analysis.alternative import Alternative
from beamscope.engine.document.drafting import check, draft_all, suggest_after
from beamscope.engine.document.drafts import Draft, Order
from beamscope.engine.evaluation.assessing import assess
from beamscope.engine.evaluation.records import Output, Rejudged
from beamscope.engine.events import Word
from beamscope.engine.inference.batching import Batches
from beamscope.engine.inference.job import Job
from beamscope.engine.inference.scoring import score_all
from beamscope.engine.quality.score import Score
from beamscope.engine.trace import Trace
from beamscope.engine.worker import requests
from beamscope.engine.worker.handlers.loading import job_for
from beamscope.engine.worker.messages import Task
from beamscope.engine.worker.serving import HandlerContext


def translate_texts(request: requests.TranslateTexts, context: HandlerContext) -> Iterator[Trace]:
    yield from Batches(_job(request.task, context)).traces(request.texts)


def score_translations(request: requests.ScoreTranslations, context: HandlerContext) -> Iterator[Score]:
    yield from score_all(_job(request.task, context), request.pairs)


def assess_segments(
    request: requests.AssessSegments, context: HandlerContext
) -> Iterator[Output | Rejudged | str]:
    yield from assess(_job(request.task, context), request.items)


def draft_segments(request: requests.DraftSegments, context: HandlerContext) -> Iterator[Draft]:
    for draft, _ in draft_all(_job(request.task, context), request.orders):
        yield draft


def check_segment(request: requests.CheckSegment, context: HandlerContext) -> Iterator[Draft]:
    yield check(_job(request.task, context), request.order, request.target)


def link_words(
    request: requests.LinkWords, context: HandlerContext
) -> Iterator[tuple[int, tuple[Word, ...]]]:
    job = _job(request.task, context)
    for index, (source, target) in enumerate(request.pairs):
        yield index, check(job, Order(source), target).words


def suggest_after_prefix(
    request: requests.SuggestAfterPrefix, context: HandlerContext
) -> Iterator[list[Alternative]]:
    yield from suggest_after(_job(request.task, context), request.order, request.count)


def _job(task: Task, context: HandlerContext) -> Job:
    return job_for(task, "result", context, calibrate=True)
