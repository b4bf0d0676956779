"""The panels' questions about the model, and how far each has got."""

from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal

from beamscope.engine.findings import Finding, Question
from beamscope.engine.trace import Trace


@dataclass(frozen=True)
class Waiting:
    """Why a question has no answer yet."""

    message: str
    has_failed: bool = False


class Questions(QObject):
    """Each asker has one question at a time. Explore has them answered, and the trace keeps the answers."""

    wanted = Signal()  # `open` has changed.
    advanced = Signal()  # There is progress, an answer or a failure.

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.trace: Trace | None = None
        self._asked: dict[object, Question] = {}
        self._states: dict[Question, Waiting] = {}

    @property
    def open(self) -> set[Question]:
        """The questions that have neither an answer nor a failure."""
        answered = self.trace.findings if self.trace else {}
        failed = {question for question, state in self._states.items() if state.has_failed}
        return set(self._asked.values()) - answered.keys() - failed

    def ask(self, asker: object, question: Question) -> Finding | Waiting:
        """The answer if the trace has it. Otherwise it is sought, and `advanced` tells when to ask again."""
        if self._asked.get(asker) != question:
            self._asked[asker] = question
            self._states = {
                each: state for each, state in self._states.items() if each in self._asked.values()
            }
            self.wanted.emit()
        if self.trace and question in self.trace.findings:
            return self.trace.findings[question]
        return self._states.get(question, Waiting("Asking the model…"))

    def withdraw(self, asker: object) -> None:
        """The asker is out of sight, or has nothing to ask."""
        if self._asked.pop(asker, None):
            self.wanted.emit()

    def retry(self) -> None:
        self._states = {}
        self.wanted.emit()
        self.advanced.emit()

    def turn_to(self, trace: Trace | None) -> None:
        self.trace, self._asked, self._states = trace, {}, {}
        self.wanted.emit()

    def report(self, question: Question, state: Waiting) -> None:
        self._states[question] = state
        self.advanced.emit()
