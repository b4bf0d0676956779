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


class Inquiries:
    def __init__(self) -> None:
        self._waiting: list[Inquiry] = []

    @property
    def first(self) -> Inquiry | None:
        return self._waiting[0] if self._waiting else None

    def add(self, inquiry: Inquiry, *, urgent: bool) -> None:
        self._waiting.insert(0 if urgent else len(self._waiting), inquiry)

    def remove(self, *inquiries: Inquiry) -> None:
        self._waiting = [each for each in self._waiting if each not in inquiries]

    def fail_all(self, reason: str) -> None:
        ended, self._waiting = self._waiting, []
        for inquiry in ended:
            inquiry.failed(reason)
