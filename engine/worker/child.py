"""The child process: takes requests, newest first, and ends when its parent does."""

import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from queue import SimpleQueue

import psutil

from beamscope.engine.errors import BeamscopeError, DownloadError, MemoryExhaustedError, first_line
from beamscope.engine.text.identify import other_language
from beamscope.engine.worker import messages
from beamscope.engine.worker.handlers import ibm1 as ibm1_service
from beamscope.engine.worker.messages import Reply, Request
from beamscope.engine.worker.tracebacks import describe_exception

Inbox = SimpleQueue[tuple[int, Request]]


def give_way() -> None:
    """Ctrl+C is the parent's to handle, and its window must stay smooth when every core is busy."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(psutil.Error):
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 5))


def main(requests: Connection, replies: Connection, environment: dict[str, str]) -> None:
    give_way()
    os.environ.update(environment)  # A fork has its server's, which is older.
    inbox: Inbox = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    while True:
        number, request = inbox.get()
        if inbox.empty():
            _handle(request, partial(_send, replies, number), lambda: not inbox.empty())


def _handle(request: Request, send: Callable[[Reply], None], superseded: Callable[[], bool]) -> None:
    try:
        # These imports take seconds, so they wait until the thread that watches the parent is running.
        if isinstance(request, messages.Download | messages.Survey):
            from beamscope.engine.worker.handlers import models as errands

            errands.run(request, send)
        elif isinstance(request, messages.Ibm1Request):
            ibm1_service.serve(request, send)
        elif isinstance(request, messages.Weigh):
            from beamscope.engine.worker.handlers import reranking as weighing

            weighing.serve(request, send, superseded)
        elif isinstance(request, messages.MetricRequest):
            from beamscope.engine.worker.handlers import metrics as measuring

            measuring.serve(request, send, superseded)
        elif isinstance(request, messages.Identify):
            send(messages.Identified(other_language(request.text, request.expected)))
        elif not isinstance(request, messages.Cancel):
            from beamscope.engine.worker.handlers import decoding as service

            service.serve(request, send, superseded)
    except Exception as error:
        send(_failure(error))


def _failure(error: Exception) -> messages.Failed:
    where = describe_exception(error)
    if isinstance(error, MemoryExhaustedError):
        return messages.Failed(str(error), "memory", where)
    if isinstance(error, DownloadError):
        return messages.Failed(str(error), "download", where)
    if isinstance(error, BeamscopeError):
        return messages.Failed(str(error), "input", where)
    message = f"The engine failed unexpectedly: {type(error).__name__}: {first_line(error)}."
    return messages.Failed(message, "bug", where)


def _send(replies: Connection, number: int, reply: Reply) -> None:
    try:
        replies.send((number, reply))
    except OSError:
        _exit()


def _listen(requests: Connection, inbox: Inbox) -> None:
    with suppress(EOFError, OSError):
        while True:
            inbox.put(requests.recv())
    _exit()


def _exit() -> None:
    """Leave at once, even in the middle of a load, taking along a download that cannot be resumed.

    Windows cannot delete an open file. There the next survey of the models does it.
    """
    with suppress(OSError, psutil.Error):
        for file in psutil.Process().open_files():
            if file.path.endswith(".incomplete"):
                Path(file.path).unlink()
    os._exit(0)
