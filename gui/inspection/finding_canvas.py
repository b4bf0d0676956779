"""The base of the views that draw the model's answer to a question."""

from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QKeyEvent, QMouseEvent

from beamscope.engine.findings import Finding, Question
from beamscope.gui.inspection.empty import why_empty
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.inspection.questions import Waiting
from beamscope.gui.widgets.canvas import Canvas

F = TypeVar("F", bound=Finding)


class FindingCanvas(Canvas):
    """It asks only while it is in view, and a click or Enter asks again after a failure."""

    def __init__(self, inspection: Inspection) -> None:
        super().__init__()
        self._inspection = inspection
        self._has_failed = False

    def is_ready(self, invitation: str) -> bool:
        """Whether there is a finished search to ask about. If not, the message says so."""
        trace, self._has_failed = self._inspection.trace, False
        self.message = why_empty(self._inspection, invitation)
        if not self.message and not (trace and trace.finished):
            self.message = "This appears when the search has ended."
        if self.message:
            self._inspection.questions.withdraw(self)
        return not self.message

    def ask(self, question: Question, kind: type[F]) -> F | None:
        """The answer. Until there is one, the message tells the progress or the failure."""
        found = self._inspection.questions.ask(self, question)
        if isinstance(found, Waiting):
            self._has_failed = found.has_failed
            self.message = f"{found.message} Click to try again." if found.has_failed else found.message
        return found if isinstance(found, kind) else None

    def hideEvent(self, event: QHideEvent) -> None:
        self._inspection.questions.withdraw(self)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if self._has_failed:
            self._inspection.questions.retry()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._has_failed and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._inspection.questions.retry()
        else:
            super().keyPressEvent(event)
