"""The model and the input that a question is about."""

from collections.abc import Callable
from dataclasses import dataclass

from beamscope.engine.inference.job import Job
from beamscope.engine.models.plain import PlainModel
from beamscope.engine.models.protocol import Prompt


@dataclass(frozen=True)
class Subject:
    job: Job
    prompt: Prompt
    # Told the work done and the work in all, often. It raises to cancel.
    progress: Callable[[int, int], object] = lambda done, total: None

    @property
    def plain(self) -> PlainModel:
        return self.job.model.kept_open()
