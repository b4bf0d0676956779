"""The parent's end of the pipe. No call here waits for the child."""

import multiprocessing
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from queue import SimpleQueue

from beamscope.engine.worker import child, starting
from beamscope.engine.worker.messages import Died, Envelope, Reply

Receiver = Callable[[int, Reply], None]

_GRACE = 1.0  # Seconds for a child to leave by itself.


class Worker:
    """One child process. `receive` is called on a background thread with a request's number and a reply."""

    def __init__(self, receive: Receiver, *, runs_models: bool = False) -> None:
        their_requests, self._requests = multiprocessing.Pipe(duplex=False)
        self._replies, their_replies = multiprocessing.Pipe(duplex=False)
        self._theirs = their_requests, their_replies
        self._process = starting.process_type(runs_models=runs_models)(
            target=child.main, args=(*self._theirs, dict(os.environ), runs_models), daemon=True
        )
        self._receive = receive
        self._closed = False
        self._outbox: SimpleQueue[tuple[int, Envelope] | None] = SimpleQueue()
        self._threads = [threading.Thread(target=task, daemon=True) for task in (self._write, self._read)]
        for thread in self._threads:
            thread.start()

    @property
    def pid(self) -> int | None:
        """None until the process has started."""
        return self._process.pid

    def send(self, number: int, envelope: Envelope) -> None:
        self._outbox.put((number, envelope))

    def close(self) -> None:
        """End the child. Nothing more is received."""
        self._closed = True
        self._outbox.put(None)

    def wait(self) -> None:
        """After `close`, wait until the child is gone. One that is yet to start will leave at once."""
        if self.pid is not None:
            for thread in self._threads:
                thread.join(_GRACE)
            self._process.kill()

    def _write(self) -> None:
        with suppress(OSError), self._requests:
            while message := self._outbox.get():
                self._requests.send(message)

    def _read(self) -> None:
        with suppress(EOFError, OSError), self._replies:
            with self._theirs[0], self._theirs[1]:
                self._process.start()
            while True:
                message = self._replies.recv()
                if not self._closed:
                    self._receive(*message)
        self._outbox.put(None)
        if self.pid is not None:
            self._process.join(_GRACE)
        if not self._closed:
            self._receive(0, Died(self._process.exitcode))


# A child that was started before it was wanted, and the way to tell it who has taken it.
_spare: list[tuple[Worker, SimpleQueue[Receiver]]] = []


def start_spare() -> None:
    """Spawn a child now, so that its imports are under way when a model is first wanted."""
    taker: SimpleQueue[Receiver] = SimpleQueue()
    receiver = cache(taker.get)  # A death is reported only once there is someone to tell.
    _spare.append((Worker(lambda number, reply: receiver()(number, reply), runs_models=True), taker))


def start_worker(receive: Receiver, *, runs_models: bool) -> Worker:
    """The spare child if there is one that suits, or else a new one."""
    if not (runs_models and _spare):
        return Worker(receive, runs_models=runs_models)
    worker, taker = _spare.pop()
    taker.put(receive)
    return worker
