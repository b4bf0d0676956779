"""Asking why a given translation is not the output, and showing it in the panels."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from beamscope.engine.analysis.verdict import Explanation, Followed, judge, tokens_of
from beamscope.engine.trace import Trace
from beamscope.engine.worker.messages import Failure, R, Task
from beamscope.engine.worker.requests import FindBeamWidth, ForceTranslation, TaskRequest
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.session.session import Session
from beamscope.gui.tasks.engine_link import Call


class WhyNot(QObject):
    """The question stands while the settings change, and is dropped when the source sentence does."""

    changed = Signal()

    def __init__(self, session: Session, inspection: Inspection) -> None:
        super().__init__(session)
        self._session, self._inspection = session, inspection
        self.translation = self.message = ""
        self.explanation: Explanation | None = None
        self._source: str | None = None  # None until a trace is on show.
        self._trace: Trace | None = None
        self._call: Call[Any] | None = None
        session.changed.connect(self._follow)

    def ask(self, translation: str) -> None:
        """An empty text takes the question back."""
        self.translation, self._source = translation.strip(), None
        self._forget()
        self._follow()

    def _follow(self) -> None:
        trace = self._session.trace
        if not self.translation or trace is self._trace:
            return
        if trace and self._source not in (None, trace.source):
            self.translation = ""
        self._forget()
        if self.translation and trace and trace.finished and trace.started.capture == "full":
            self._trace, self._source = trace, trace.source
            self._say("Following your translation…")
            tokens = tokens_of(trace, self.translation)
            request = ForceTranslation(self._task(), self.translation, tokens, trace.started.guard)
            self._put(request, partial(self._walked, trace))

    def _walked(self, trace: Trace, followed: Followed) -> None:
        self.explanation = explanation = judge(trace, followed)
        self._inspection.show_given(explanation.node)
        if explanation.trials is None:
            self._say(explanation.message)
            return
        self._say(f"{explanation.message} Trying other searches…")
        tokens = tuple(token.id for token in explanation.tokens)
        self._put(
            FindBeamWidth(self._task(), tokens, explanation.trials), partial(self._widened, explanation)
        )

    def _widened(self, explanation: Explanation, width: int | None) -> None:
        self.explanation = explanation.after_trials(width)
        self._say(self.explanation.message)

    def _failed(self, failure: Failure) -> None:
        reason = failure.message
        self._say(f"{self.explanation.message} {reason}" if self.explanation else reason)

    def _task(self) -> Task:
        task = self._session.task
        assert task is not None
        return task

    def _put(self, request: TaskRequest[R], on_result: Callable[[R], None]) -> None:
        earlier = self._call
        self._call = self._session.ask(request, on_result, self._failed)
        if earlier:
            self._session.withdraw(earlier)

    def _forget(self) -> None:
        trace, call = self._trace, self._call
        self._trace = self._call = self.explanation = None
        if trace:
            trace.graft((), ())
            if trace is self._inspection.trace:
                self._inspection.show_given(self._session.choices.picked(trace))
        self._say("Waiting for the search to finish…" if self.translation else "")
        if call:
            self._session.withdraw(call)

    def _say(self, message: str) -> None:
        self.message = message
        self.changed.emit()
