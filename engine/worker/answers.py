"""Answering the window's questions."""

from collections.abc import Iterator

from beamscope.engine.job import Job
from beamscope.engine.trace import Trace
from beamscope.engine.worker.messages import Answer, Answered, Ask
from beamscope.engine.worker.questions import Rerun


def answer(job: Job, text: str, request: Ask) -> Iterator[Answer | Answered | None]:
    """None marks a moment at which the work can be given up."""
    question = request.question
    if isinstance(question, Rerun):
        job.capture, events = question.capture, []
        for event in job.stream(text):
            events.append(event)
            yield None
        yield Answer(Trace.from_events(events))
    yield Answered()
