"""A sweep's searches, asked of the engine one after another."""

from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from beamscope.engine.analysis.sweep import varied
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.trace import Trace
from beamscope.engine.worker.messages import Failure, Task
from beamscope.engine.worker.requests import RecordSearch
from beamscope.gui.session.session import Session
from beamscope.gui.tasks.engine_link import Call


@dataclass
class Point:
    value: float
    task: Task | None = None
    trace: Trace | None = None  # Its result only: a wide search's full record is large.
    problem: str = ""

    @property
    def is_waiting(self) -> bool:
        return self.trace is None and not self.problem


class Sweep(QObject):
    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._calls: list[Call[Trace]] = []
        self.option = ""
        self.source = ""
        self.points: list[Point] = []

    @property
    def is_running(self) -> bool:
        return any(point.is_waiting for point in self.points)

    @property
    def traces(self) -> list[Trace]:
        return [point.trace for point in self.points if point.trace]

    def start(self, task: Task, option: str, values: list[float]) -> None:
        self.stop()
        self.option, self.source, self.points = option, task.text, [Point(value) for value in values]
        for point in self.points:
            try:
                point.task = replace(task, decoding=varied(task.decoding, option, point.value))
            except BeamscopeError as error:
                point.problem = str(error)
        self._calls = [
            self._session.ask(
                RecordSearch(point.task), partial(self._record, point), partial(self._fail, point)
            )
            for point in self.points
            if point.task
        ]
        self.changed.emit()

    def stop(self) -> None:
        """Stop the sweep, and keep the results so far."""
        if self.is_running:
            self._session.withdraw(*self._calls)
            for point in self.points:
                self._fail(point, Failure("Stopped."))

    def _record(self, point: Point, trace: Trace) -> None:
        point.trace = trace
        self.changed.emit()

    def _fail(self, point: Point, failure: Failure) -> None:
        if point.is_waiting:
            point.problem = failure.message
            self.changed.emit()
