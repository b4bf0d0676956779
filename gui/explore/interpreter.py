"""Having the engine answer the questions that panels ask about the model."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt

from beamscope.engine.findings import Finding, Question
from beamscope.engine.trace import Trace
from beamscope.engine.worker.messages import Failure, Progress
from beamscope.engine.worker.requests import Interpret
from beamscope.gui.inspection.questions import Questions, Waiting
from beamscope.gui.session.session import Session
from beamscope.gui.tasks.engine_link import Call


class Interpreter(QObject):
    def __init__(self, session: Session, questions: Questions) -> None:
        super().__init__(session)
        self._session, self._questions = session, questions
        self._trace: Trace | None = None
        self._calls: dict[Question, Call[Finding]] = {}
        # Queued, since panels ask while they redraw.
        questions.wanted.connect(self._follow, Qt.ConnectionType.QueuedConnection)

    def _follow(self) -> None:
        """Start the open questions, and cancel those that no panel has any longer."""
        questions, session = self._questions, self._session
        trace = questions.trace if questions.trace is session.trace else None
        wanted = questions.open if trace else set()
        stale = [each for each in self._calls if trace is not self._trace or each not in wanted]
        self._trace = trace
        if stale:
            session.withdraw(*map(self._calls.pop, stale))
        for question in wanted - self._calls.keys():
            assert trace is not None
            self._start(trace, question)

    def _start(self, trace: Trace, question: Question) -> None:
        session, task = self._session, self._session.task
        assert task is not None
        if obstacle := self._obstacle(trace):
            self._questions.report(question, Waiting(obstacle, has_failed=True))
            return
        source_ids = tuple(token.piece.id for token in trace.started.source_tokens)
        call = session.ask(
            Interpret(task, source_ids, question),
            partial(self._answered, trace),
            partial(self._failed, question),
            on_progress=partial(self._advanced, question),
        )
        if question in self._questions.open:  # A session that has a problem fails a request at once.
            self._calls[question] = call

    def _obstacle(self, trace: Trace) -> str:
        """A recording must not start a download."""
        model = trace.signature.model
        is_installed = self._session.library.inventory.get(model) or Path(model).is_absolute()
        if self._session.recording is not None and not is_installed:
            return f"This is not in the recording, and its model, {model}, is not installed."
        return ""

    def _answered(self, trace: Trace, finding: Finding) -> None:
        trace.findings[finding.question] = finding
        self._calls.pop(finding.question, None)
        self._questions.advanced.emit()

    def _advanced(self, question: Question, progress: Progress) -> None:
        share = progress.done / max(progress.total, 1)
        self._questions.report(question, Waiting(f"Asking the model… {share:.0%}. Esc stops."))

    def _failed(self, question: Question, failure: Failure) -> None:
        self._calls.pop(question, None)
        self._questions.report(question, Waiting(failure.message, has_failed=True))
