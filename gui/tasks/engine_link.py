"""A worker process as a Qt object."""

import logging
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal

from beamscope.engine.registry.catalogue import listed
from beamscope.engine.worker.client import Worker
from beamscope.engine.worker.messages import Cancel, Died, Failed, ModelRequest, Reply, Request
from beamscope.gui.tasks.files import between_operations
from beamscope.gui.tasks.log import write_log


class EngineLink(QObject):
    """Starts its process when first needed, and again after a death. Only the newest request is answered."""

    replied = Signal(object)
    _arrived = Signal(int, int, object)  # The number of the process's first request, then the request's.

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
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
        return self._worker is not None

    def send(self, request: Request) -> None:
        if self._is_shut:
            return
        self._number += 1
        self._doing = _describe(request)
        if self._worker is None:
            self._first = self._number
            receive = partial(self._arrived.emit, self._first)
            self._worker = Worker(receive, runs_models=isinstance(request, ModelRequest))
        self._worker.send(self._number, request)

    def cancel(self) -> None:
        if self._worker:
            self.send(Cancel())

    def end(self) -> None:
        """End the process, whatever it is doing, without waiting for it."""
        self._number += 1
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
        between_operations(partial(self._deliver, first, number, reply))

    def _deliver(self, first: int, number: int, reply: Reply) -> None:
        if isinstance(reply, Died):
            if self._worker is None or first != self._first:
                return
            write_log(logging.ERROR, f"After {self._doing}: {reply.cause}")
            self._worker = None
        elif number != self._number:
            return
        elif isinstance(reply, Failed) and reply.traceback:
            level = logging.ERROR if reply.kind == "bug" else logging.INFO
            write_log(level, f"In the engine process, for {self._doing}: {reply.traceback}")
        self.replied.emit(reply)


def _describe(request: Request) -> str:
    """Its kind, and its model if that is in the catalogue. Any other model's name may be a client's."""
    kind = type(request).__name__
    if not isinstance(request, ModelRequest):
        return kind
    return f"{kind} with {request.model.name if listed(request.model.name) else 'an unlisted model'}"
