"""Asking why a given translation is not the output, and showing it in the panels."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from beamscope.engine.analysis.verdict import Explanation, Followed, judge, tokens_of
from beamscope.engine.trace import Trace
from beamscope.engine.worker.questions import ForceTranslation, Question, Widen
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.session.inquiries import Inquiry
from beamscope.gui.session.session import Session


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
        self._inquiry: Inquiry | None = None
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
            walk = ForceTranslation(self.translation, tokens_of(trace, self.translation), trace.started.guard)
            self._put(walk, partial(self._walked, trace))

    def _walked(self, trace: Trace, followed: Followed) -> None:
        self.explanation = explanation = judge(trace, followed)
        self._inspection.show_given(explanation.node)
        if explanation.trials is None:
            self._say(explanation.message)
            return
        self._say(f"{explanation.message} Trying other searches…")
        tokens = tuple(token.id for token in explanation.tokens)
        self._put(Widen(tokens, explanation.trials), partial(self._widened, explanation))

    def _widened(self, explanation: Explanation, width: int | None) -> None:
        self.explanation = explanation.after_trials(width)
        self._say(self.explanation.message)

    def _failed(self, reason: str) -> None:
        self._say(f"{self.explanation.message} {reason}" if self.explanation else reason)

    def _put(self, question: Question, answered: Callable[[Any], None]) -> None:
        earlier, task = self._inquiry, self._session.task
        assert task is not None
        self._inquiry = Inquiry(task, question, answered, self._failed)
        self._session.ask(self._inquiry)
        if earlier:
            self._session.withdraw(earlier)

    def _forget(self) -> None:
        trace, inquiry = self._trace, self._inquiry
        self._trace = self._inquiry = self.explanation = None
        if trace:
            trace.graft((), ())
            if trace is self._inspection.trace:
                self._inspection.show_given(self._session.choices.picked(trace))
        self._say("Waiting for the search to finish…" if self.translation else "")
        if inquiry:
            self._session.withdraw(inquiry)

    def _say(self, message: str) -> None:
        self.message = message
        self.changed.emit()
