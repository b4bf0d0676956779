"""Questions that wait for the engine, which answers them once the inspected sentence is decoded."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from beamscope.engine.worker.messages import Task
from beamscope.engine.worker.questions import Question


@dataclass(frozen=True, eq=False)
class Inquiry:
    """One that is interrupted starts again, so an answer may come twice."""

    task: Task
    question: Question
    answered: Callable[[Any], None]
    failed: Callable[[str], None]
