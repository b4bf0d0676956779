"""A document's work for its model. What the translator waits for comes before pre-translation."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from beamscope.engine.decoding import Decoding
from beamscope.engine.document.authorship import as_typed
from beamscope.engine.document.drafts import Draft
from beamscope.engine.document.measured import note_model
from beamscope.engine.document.pretranslation import next_batch
from beamscope.engine.document.refreshing import Refreshing
from beamscope.engine.document.rows import Key, Row
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.worker.messages import Failure, ModelChoice, R, Task
from beamscope.engine.worker.requests import CheckSegment, DraftSegments, TaskRequest
from beamscope.gui.tasks.engine_link import EngineLink
from beamscope.gui.tasks.gathering import Gathering


class Drafter(QObject):
    changed = Signal()  # Rows, or what it is doing.
    completed = Signal()  # Pre-translation.
    refreshed = Signal(int)  # So many segments followed a confirmed correction.
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.bench: Workbench | None = None
        self._refreshing: Refreshing | None = None
        self._followed = 0
        self.model = ModelChoice("")
        self.is_running = False
        self._loading = self._failure = ""
        self.link = EngineLink(self)
        self._urgent: tuple[TaskRequest[Any], Callable[[Any], object]] | None = None
        self._unchecked: dict[Key, None] = {}
        self._interrupted: tuple[bool, dict[Key, None]] = False, {}  # `is_running` and `_unchecked`.
        self._arrived = Gathering[tuple[Row, Draft]](self, self._save, self._fail)
        self.link.loading.connect(self._load)

    @property
    def activity(self) -> str:
        if self._loading and self.link.busy:
            return f"Loading {self._loading}…"
        if self._urgent:
            return "Asking the model…"
        return "Pre-translating…" if self.is_running else ""

    def task(self, text: str = "") -> Task:
        assert self.bench is not None
        return Task(self.model, text, *self.bench.pair, Decoding())

    def set_bench(self, bench: Workbench | None) -> None:
        self.bench, self._refreshing = bench, Refreshing(bench) if bench else None

    def learn_from(self, row: Row) -> None:
        """A row that has just been confirmed, as it was before."""
        if self._refreshing:
            self._refreshing.note_confirmed(row)
            self._followed = 0
            if not self.link.busy:
                self._next()

    def start(self) -> None:
        self.is_running = True
        self._next()

    def resume(self) -> None:
        """Take up the pre-translation and the checks that the last failure ended."""
        self.is_running, self._unchecked = self._interrupted
        self._next()

    def stop(self) -> None:
        self.is_running, self._urgent, self._unchecked, self._loading = False, None, {}, ""
        self.set_bench(self.bench)
        self.link.cancel()
        self._arrived.flush()
        self.changed.emit()

    def ask(self, request: TaskRequest[R], on_result: Callable[[R], object]) -> None:
        """In place of any earlier request of the translator's."""
        self._urgent = request, on_result
        self._next()

    def is_asking(self, request: TaskRequest[Any]) -> bool:
        return self._urgent is not None and self._urgent[0] is request

    def withdraw(self) -> None:
        if self._urgent:
            self._urgent, self._loading = None, ""
            self._next()

    def check(self, row: Row) -> None:
        self._unchecked[row.key] = None
        if not self.link.busy:
            self._next()

    def _next(self) -> None:
        bench = self.bench
        if bench is None or not self._arrived.flush():
            return
        if self._urgent:
            self.link.run(*self._urgent, self._fail, self.withdraw)
        elif self._unchecked:
            key = next(iter(self._unchecked))
            row = bench.row(key)
            self.link.run(
                CheckSegment(self.task(), bench.order(row), row.target or ""),
                lambda draft: bench.review(row, as_typed(draft)),
                self._fail,
                partial(self._checked, key, row),
            )
        elif self._refreshing and (rows := self._refreshing.next_batch()):
            drafts: list[Draft] = []
            request = DraftSegments(self.task(), tuple(map(bench.order, rows)))
            self.link.run(request, drafts.append, self._fail, partial(self._refresh, rows, drafts))
        elif self.is_running and (rows := next_batch(bench.rows)):
            waiting = iter(rows)
            request = DraftSegments(self.task(), tuple(map(bench.order, rows)))
            self.link.run(request, lambda draft: self._arrive(next(waiting), draft), self._fail, self._next)
        else:
            self.link.cancel()
            if self.is_running:
                self.is_running = False
                self.completed.emit()
        self.changed.emit()

    def _checked(self, key: Key, row: Row) -> None:
        self._loading = ""
        if self.bench and self.bench.row(key).target == row.target:  # Or it was edited again meanwhile.
            self._unchecked.pop(key, None)
        self._next()

    def _refresh(self, rows: list[Row], drafts: list[Draft]) -> None:
        self._loading = ""
        try:
            changed = self._refreshing.take(zip(rows, drafts, strict=True)) if self._refreshing else 0
        except BeamscopeError as error:
            self._fail(Failure(str(error)))
            return
        if changed:
            self._followed += changed
            self.refreshed.emit(self._followed)
        self._next()

    def _arrive(self, row: Row, draft: Draft) -> None:
        self._arrived.add((row, draft))
        self._loading = ""

    def _save(self, arrived: list[tuple[Row, Draft]]) -> None:
        if self.bench:
            note_model(self.bench, self.model.name)
            self.bench.take(arrived, "model")
            self.changed.emit()

    def _load(self, name: str) -> None:
        self._loading = name
        self.changed.emit()

    def _fail(self, failure: Failure) -> None:
        """Checks run unasked after every edit, so they report one cause only once."""
        cause = self.link.too_large or failure.message  # That message gives the free memory, which varies.
        is_news = self.is_running or self._urgent or not self._unchecked or cause != self._failure
        self._failure = cause
        if is_news:
            self._interrupted = self.is_running, self._unchecked
        self.stop()
        if is_news:
            self.failed.emit(failure.message)
