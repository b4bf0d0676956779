"""The model and the input that a question is about."""

from collections.abc import Callable
from dataclasses import dataclass

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.inference.job import Job
from beamscope.engine.inference.scoring import prepare
from beamscope.engine.models.plain import PlainModel
from beamscope.engine.models.protocol import Prompt
from beamscope.engine.trace import Trace


@dataclass(frozen=True)
class Subject:
    job: Job
    prompt: Prompt
    # Told the work done and the work in all, often. It raises to cancel.
    progress: Callable[[int, int], object] = lambda done, total: None

    def __post_init__(self) -> None:
        if self.job.decoding.heads_off:  # The plain module has every head, so it is another model.
            raise BeamscopeError(
                "This run has heads switched off, and Beamscope can look inside the whole model only. "
                "Translate with every head on, and ask again."
            )

    @property
    def plain(self) -> PlainModel:
        return self.job.model.kept_open()


def given_or_own(job: Job, text: str, translation: str | None) -> tuple[Prompt, tuple[int, ...]]:
    """The model's input, and the token ids of a translation. Without one, the model translates the text."""
    if translation is not None:
        prompt, answer = prepare(job, text, translation)
        return prompt, tuple(token.piece.id for token in answer)
    if not (tokens := Trace.from_events(job.stream(text)).best.tokens):
        raise BeamscopeError("This text has no words to translate, so the model was not run.")
    return job.build_prompt(text), tuple(token.id for token in tokens)
