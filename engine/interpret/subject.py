"""The model and the input that a question is about."""

from collections.abc import Callable
from dataclasses import dataclass

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.inference.job import Job
from beamscope.engine.models.plain import PlainModel
from beamscope.engine.models.protocol import Prompt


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
