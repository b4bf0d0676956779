"""The window's way to run a request in a child process."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic

from PySide6.QtCore import QObject, Qt, Signal

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.registry.catalogue import listed
from beamscope.engine.worker.client import Worker, start_worker
from beamscope.engine.worker.messages import (
    Died,
    Done,
    Envelope,
    Failure,
    Loaded,
    Loading,
    ModelChoice,
    Progress,
    R,
    Reply,
    Request,
    Result,
)
from beamscope.gui.tasks.files import between_operations
from beamscope.gui.tasks.log import write_log
from beamscope.gui.widgets.banner import Remedies


@dataclass(frozen=True, eq=False)
class Call(Generic[R]):
    """A request with its callbacks, which `EngineLink.run` describes."""

    request: Request[R]
    on_result: Callable[[R], object]
    on_failure: Callable[[Failure], object]
    on_done: Callable[[], object] | None = None
    on_progress: Callable[[Progress], object] | None = None


class EngineLink(QObject):
    """One child process, started when first needed and again after a death. It runs one request at a time."""

    loading = Signal(str)  # The name of a model that the running request has to load.
    loaded = Signal(Loaded)
    died_idle = Signal(Failure)  # The process, and whatever it held, was lost between requests.
    _arrived = Signal(int, int, object)  # The number of the process's first request, then the request's.

    def __init__(self, parent: QObject, death_message: str = "{cause} What it had finished is kept.") -> None:
        """`death_message` is the failure's if the process dies. It may use `{cause}` and `{model}`."""
        super().__init__(parent)
        self.keep: frozenset[ModelChoice] = frozenset()  # Models that stay loaded beside a request's own.
        self.insisted: set[str] = set()  # Models to load although they do not seem to fit.
        self.too_large = ""  # The model that the last request was refused for lack of memory, if any.
        self._death_message = death_message
        self._call: Call[Any] | None = None
        self._worker: Worker | None = None
        self._ending: Worker | None = None
        self._first = self._number = 0
        self._is_shut = False
        self._doing = ""  # The newest request, as the log names it.
        self._arrived.connect(self._receive, Qt.ConnectionType.QueuedConnection)

    @property
    def pid(self) -> int | None:
        return self._worker.pid if self._worker else None

    @property
    def is_running(self) -> bool:
        """Whether there is a process, busy or not."""
        return self._worker is not None

    @property
    def busy(self) -> bool:
        return self._call is not None

    def run(
        self,
        request: Request[R],
        on_result: Callable[[R], object],
        on_failure: Callable[[Failure], object],
        on_done: Callable[[], object] | None = None,
        on_progress: Callable[[Progress], object] | None = None,
    ) -> None:
        """Start a request in place of any running one, whose callbacks are never called again.

        Callbacks come later, on the window's thread. The last is `on_done` or `on_failure`. A BeamscopeError
        from `on_result`, such as a failure to save, stops the request and goes to `on_failure`.
        """
        if self._is_shut:
            return
        self._call = Call(request, on_result, on_failure, on_done, on_progress)
        self._doing, self.too_large = _describe(request), ""
        self._number += 1
        if self._worker is None:
            self._first = self._number
            receive = partial(self._arrived.emit, self._first)
            self._worker = start_worker(receive, runs_models=bool(request.model_name))
        self._worker.send(self._number, Envelope(request, self.keep, frozenset(self.insisted)))

    def remedies(self, resume: Callable[[], object]) -> Remedies:
        """After a failure, the offer to load a model that was too large, and then to `resume` the work."""
        model = self.too_large

        def insist() -> None:
            self.insisted.add(model)
            resume()

        return {"Load it anyway": insist} if model else {}

    def cancel(self) -> None:
        """Stop the running request. The process and its models stay."""
        self._call = None
        self._number += 1
        if self._worker:
            self._worker.send(self._number, Envelope(None))

    def end(self) -> None:
        """End the process, whatever it is doing, without waiting for it. This frees its models."""
        self._call = None
        if self._worker:
            self._worker.close()
            self._ending, self._worker = self._worker, None

    def shut_down(self) -> None:
        """End the process for good: a timer that fires after its window has closed starts no other."""
        self._is_shut = True
        self.end()
        if self._ending:
            self._ending.wait()

    def _receive(self, first: int, number: int, reply: Reply) -> None:
        between_operations(partial(self._route, first, number, reply))

    def _route(self, first: int, number: int, reply: Reply) -> None:
        if isinstance(reply, Died):
            if self._worker and first == self._first:
                self._report_death(reply)
        elif self._call and number == self._number:
            self._deliver(self._call, reply)

    def _deliver(self, call: Call[R], reply: Reply) -> None:
        match reply:
            case Result(value):
                try:
                    call.on_result(value)
                except BeamscopeError as error:
                    self.cancel()
                    call.on_failure(Failure(str(error)))
            case Progress() if call.on_progress:
                call.on_progress(reply)
            case Loading(model):
                self.loading.emit(model.name)
            case Loaded():
                self.loaded.emit(reply)
            case Done():
                self._call = None
                if call.on_done:
                    call.on_done()
            case Failure():
                if reply.traceback:
                    level = logging.ERROR if reply.kind == "bug" else logging.INFO
                    write_log(level, f"In the engine process, for {self._doing}: {reply.traceback}")
                self._call, self.too_large = None, reply.model if reply.kind == "too-large" else ""
                call.on_failure(reply)

    def _report_death(self, death: Died) -> None:
        write_log(logging.ERROR, f"After {self._doing}: {death.cause}")
        call, self._call, self._worker = self._call, None, None
        model = call.request.model_name if call else ""
        failure = Failure(self._death_message.format(cause=death.cause, model=model), "died")
        if call:
            call.on_failure(failure)
        else:
            self.died_idle.emit(failure)


def _describe(request: Request[Any]) -> str:
    """Its kind, and its model if that is in the catalogue. Any other model's name may be a client's."""
    kind, model = type(request).__name__, request.model_name
    return f"{kind} with {model if listed(model) else 'an unlisted model'}" if model else kind
