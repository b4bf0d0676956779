"""Answering any question about a translation."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from beamscope.engine.errors import BeamscopeError, MemoryExhaustedError
from beamscope.engine.findings import Finding, HeadQuestion, LensQuestion, Question
from beamscope.engine.inference.job import Job
from beamscope.engine.interpret.attribution import attribute
from beamscope.engine.interpret.head import attention_head
from beamscope.engine.interpret.lens import lens
from beamscope.engine.interpret.subject import Subject
from beamscope.engine.models.devices import reporting_memory

F = TypeVar("F", bound=Finding)


def answer(
    job: Job, text: str, source_ids: Sequence[int], question: Question, progress: Callable[[int, int], object]
) -> Finding:
    """`source_ids` are those that the trace recorded, which the model must still read `text` as."""
    prompt, name = job.build_prompt(text), job.model.info.name
    if prompt.ids != list(source_ids) or max(question.tokens) >= job.model.outputs:
        raise BeamscopeError(f"{name} now reads this source differently. Translate it again.")
    return _within_memory(Subject(job, prompt, progress), question)


def ask(subject: Subject, question: Question, kind: type[F]) -> F:
    """The answer, as the `kind` of finding that this kind of question has."""
    found = _within_memory(subject, question)
    assert isinstance(found, kind)
    return found


def _within_memory(subject: Subject, question: Question) -> Finding:
    info = subject.job.model.info
    try:
        with reporting_memory(info.device):
            return _answer(subject, question)
    except MemoryExhaustedError as error:
        raise BeamscopeError(
            f"There is not enough memory to look inside {info.name}. "
            "Try a shorter sentence or a smaller model."
        ) from error


def _answer(subject: Subject, question: Question) -> Finding:
    if isinstance(question, LensQuestion):
        return lens(subject, question)
    if isinstance(question, HeadQuestion):
        return attention_head(subject, question)
    return attribute(subject, question)
