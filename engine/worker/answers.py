"""Answering the window's questions."""

from collections.abc import Iterator

from beamscope.engine.errors import AbandonedError
from beamscope.engine.explaining import finding_width, follow
from beamscope.engine.job import Job
from beamscope.engine.suggesting import alternatives
from beamscope.engine.trace import Trace
from beamscope.engine.worker.messages import Answer, Answered
from beamscope.engine.worker.questions import Question, Rerun, Suggest, Walk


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
    elif isinstance(question, Walk):
        yield Answer(follow(job, text, question.translation, question.tokens))
    else:
        yield Answer(finding_width(job, text, question.tokens))
    yield Answered()
