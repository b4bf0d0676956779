"""The child process: takes requests, newest first, and ends when its parent does."""

import os
import signal
import threading
from contextlib import suppress
from functools import partial
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from queue import SimpleQueue

from beamscope.engine.heap import long_lived
from beamscope.engine.worker.messages import Envelope, Reply
from beamscope.engine.worker.serving import serve

Inbox = SimpleQueue[tuple[int, Envelope]]


def give_way() -> None:
    """Ctrl+C is the parent's to handle, and its window must stay smooth when every core is busy."""
    import psutil  # The window imports this module only to name `main`.

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(psutil.Error):
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 5))


def import_engine() -> None:
    """Import what it takes to run a model. A fork has it already."""
    # The request will meet the same failure, and can tell the user.
    with suppress(Exception), long_lived():
        import_module("beamscope.engine.models.libraries").import_libraries()
        for name in ("decoding", "batches"):
            import_module(f"beamscope.engine.worker.handlers.{name}")


def main(requests: Connection, replies: Connection, environment: dict[str, str], runs_models: bool) -> None:
    give_way()
    os.environ.update(environment)  # A fork has its server's, which is older.
    inbox: Inbox = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    if runs_models:
        import_engine()
    while True:
        number, envelope = inbox.get()
        if inbox.empty():
            serve(envelope, partial(_send, replies, number), lambda: not inbox.empty())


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

    Windows cannot delete an open file. There the next listing of the models does it.
    """
    import psutil

    with suppress(OSError, psutil.Error):
        for file in psutil.Process().open_files():
            if file.path.endswith(".incomplete"):
                Path(file.path).unlink()
    os._exit(0)
