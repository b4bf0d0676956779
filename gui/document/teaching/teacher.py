"""One run of teaching, in a child process of its own."""

from pathlib import Path
from typing import Literal, TypeAlias

from PySide6.QtCore import QObject, Signal

from beamscope.engine.training.teaching.plan import (
    Begun,
    Checked,
    Loss,
    Outcome,
    Plan,
    Stepped,
    TeachingEvent,
    Working,
)
from beamscope.engine.worker.messages import Failure
from beamscope.engine.worker.requests import Teach
from beamscope.gui.tasks.engine_link import EngineLink

State: TypeAlias = Literal["new", "running", "paused", "ended"]


class Teacher(QObject):
    changed = Signal()
    failed = Signal(Failure)
    ended = Signal(object)  # The Outcome.

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.link = EngineLink(self, "Teaching was cut off. {cause} It can be resumed.")
        self.request: Teach | None = None
        self.reset()

    def reset(self) -> None:
        """Forget the run. Its folder stays."""
        self.link.end()
        self.state: State = "new"
        self.begun: Begun | None = None
        self.latest: Stepped | Working | None = None  # None while the model is loaded.
        self.losses: list[Loss] = []
        self.held_out_losses: list[Loss] = []
        self.outcome: Outcome | None = None
        self.changed.emit()

    def start(self, plan: Plan, folder: Path) -> None:
        """An unfinished run in the folder is resumed."""
        self._run(Teach(plan, folder))

    def resume(self) -> None:
        if self.request:
            self._run(self.request)

    def finish(self) -> None:
        """Train no further, and judge what has been learnt."""
        if self.request:
            self._run(Teach(self.request.plan, self.request.folder, finish=True))

    def pause(self) -> None:
        """The child saves a run that is stopped, and frees its model."""
        self.link.cancel()
        self._set_state("paused")

    def _run(self, request: Teach) -> None:
        self.request, self.latest = request, None
        self.link.run(request, self._receive, self._fail, self._end)
        self._set_state("running")

    def _receive(self, event: TeachingEvent) -> None:
        if isinstance(event, Begun):
            self.begun, self.latest = event, None
            self.losses, self.held_out_losses = list(event.losses), list(event.held_out_losses)
        elif isinstance(event, Checked):
            self.held_out_losses.append(event.loss)
        elif isinstance(event, Outcome):
            self.outcome = event
        else:
            self.latest = event
            if isinstance(event, Stepped):
                self.losses.append(event.loss)
        self.changed.emit()

    def _end(self) -> None:
        self.link.end()
        self._set_state("ended")
        self.ended.emit(self.outcome)

    def _fail(self, failure: Failure) -> None:
        self.link.end()
        self._set_state("paused" if self.begun else "new")
        self.failed.emit(failure)

    def _set_state(self, state: State) -> None:
        self.state = state
        self.changed.emit()
