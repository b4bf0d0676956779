"""One sentence translated twice by the engine: with every attention head, and with some switched off."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from beamscope.engine.trace import Trace
from beamscope.engine.worker.messages import Failure, Task
from beamscope.engine.worker.requests import RecordSearch
from beamscope.gui.session.session import Session
from beamscope.gui.tasks.engine_link import Call


def with_heads_off(task: Task, names: tuple[str, ...]) -> Task:
    return replace(task, decoding=replace(task.decoding, heads_off=names))


class WhatIf(QObject):
    """The intact run is made anew too, since a recording may be from other weights or another device."""

    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._tasks: list[Task] = []  # The intact search, then any ablated one.
        self._traces: dict[Task, Trace] = {}
        self._calls: dict[Task, Call[Trace]] = {}
        self.problem = ""

    @property
    def runs(self) -> list[Trace]:
        """Those that are finished, the intact one first."""
        return [self._traces[task] for task in self._tasks if task in self._traces]

    @property
    def is_complete(self) -> bool:
        return 0 < len(self.runs) == len(self._tasks)

    @property
    def is_running(self) -> bool:
        return len(self.runs) < len(self._tasks) and not self.problem

    def start(self, task: Task, names: tuple[str, ...]) -> None:
        """Searches that are no longer wanted are cancelled."""
        self._tasks = list(dict.fromkeys(with_heads_off(task, each) for each in ((), names)))
        self._traces = {each: trace for each, trace in self._traces.items() if each in self._tasks}
        self.problem = ""
        if stale := [self._calls.pop(each) for each in list(self._calls) if each not in self._tasks]:
            self._session.withdraw(*stale)
        for each in self._tasks:
            if each not in self._traces and each not in self._calls:
                self._ask(each)
        self.changed.emit()

    def _ask(self, task: Task) -> None:
        request = RecordSearch(task, "full")
        call = self._session.ask(request, partial(self._record, task), partial(self._fail, task))
        if not self.problem:  # A session that has a problem fails a request at once.
            self._calls[task] = call

    def _record(self, task: Task, trace: Trace) -> None:
        self._calls.pop(task, None)
        self._traces[task] = trace
        self.changed.emit()

    def _fail(self, task: Task, failure: Failure) -> None:
        self._calls.pop(task, None)
        if task in self._tasks:
            self.problem = failure.message
            self.changed.emit()
