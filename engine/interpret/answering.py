"""Answering any question about a translation."""

from collections.abc import Callable, Sequence

from beamscope.engine.errors import BeamscopeError, MemoryExhaustedError
from beamscope.engine.findings import Finding, Question
from beamscope.engine.inference.job import Job
from beamscope.engine.interpret.attribution import attribute
from beamscope.engine.interpret.subject import Subject
from beamscope.engine.models.devices import reporting_memory


def answer(
    job: Job, text: str, source_ids: Sequence[int], question: Question, progress: Callable[[int, int], object]
) -> Finding:
    """`source_ids` are those that the trace recorded, which the model must still read `text` as."""
    prompt, name = job.build_prompt(text), job.model.info.name
    if prompt.ids != list(source_ids) or max(question.tokens) >= job.model.outputs:
        raise BeamscopeError(f"{name} now reads this source differently. Translate it again.")
    try:
        with reporting_memory(job.model.info.device):
            return _answer(Subject(job, prompt, progress), question)
    except MemoryExhaustedError as error:
        raise BeamscopeError(
            f"There is not enough memory to look inside {name}. Try a shorter sentence or a smaller model."
        ) from error


def _answer(subject: Subject, question: Question) -> Finding:
    return attribute(subject, question)
