"""Answering the window's questions."""

from collections.abc import Iterator

from beamscope.engine.document.drafting import check, draft_all, suggest_after
from beamscope.engine.errors import AbandonedError
from beamscope.engine.evaluation.assessing import assess
from beamscope.engine.inference.batching import Batches
from beamscope.engine.inference.explaining import finding_width, follow
from beamscope.engine.inference.job import Job
from beamscope.engine.inference.scoring import score_all
from beamscope.engine.inference.suggesting import alternatives
from beamscope.engine.trace import Trace
from beamscope.engine.worker.messages import Answer, Answered
from beamscope.engine.worker.questions import (
    Assess,
    Check,
    DraftAll,
    ForceTranslation,
    Judge,
    Many,
    Question,
    Rerun,
    Suggest,
    SuggestAfter,
)


def answer(job: Job, text: str, question: Question) -> Iterator[Answer | Answered]:
    if isinstance(question, Rerun):
        job.capture, events = question.capture, []
        for event in job.stream(text):
            if job.is_abandoned():
                raise AbandonedError
            events.append(event)
        yield Answer(Trace.from_events(events))
    elif isinstance(question, Suggest):
        yield from map(Answer, alternatives(job, text, question.before, question.count))
    elif isinstance(question, ForceTranslation):
        yield Answer(follow(job, text, question.translation, question.tokens, question.guard))
    elif isinstance(question, Many):
        job.capture = "result"
        yield from map(Answer, Batches(job).traces(question.texts))
    elif isinstance(question, Judge):
        yield from map(Answer, score_all(job, question.pairs))
    elif isinstance(question, Assess):
        job.capture = "result"
        yield from map(Answer, assess(job, question.items))
    elif isinstance(question, DraftAll):
        job.capture = "result"
        yield from (Answer(draft) for draft, _ in draft_all(job, question.orders))
    elif isinstance(question, Check):
        yield Answer(check(job, question.order, question.target))
    elif isinstance(question, SuggestAfter):
        yield from map(Answer, suggest_after(job, question.order, question.count))
    else:
        yield Answer(finding_width(job, text, question.tokens, question.trials))
    yield Answered()
