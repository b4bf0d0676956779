"""The fork server's program. multiprocessing offers no way to run one but to import it."""

import gc
import os
import threading
from contextlib import suppress
from importlib import import_module

from beamscope.engine.worker.child import give_way

_MODULES = (
    "beamscope.engine.worker.handlers.decoding",
    "beamscope.engine.worker.handlers.batches",
    "transformers.modeling_utils",
    "transformers.generation.utils",
)


def _leave_with(parent: int, imported: threading.Event) -> None:
    """The server watches its parent by itself only after the imports."""
    while not imported.wait(0.1):
        if os.getppid() != parent:
            os._exit(0)


def _preload() -> None:
    give_way()
    imported = threading.Event()
    watcher = threading.Thread(target=_leave_with, args=(os.getppid(), imported))
    watcher.start()
    with suppress(Exception):  # The child will meet the same failure, and can tell the user.
        for name in _MODULES:
            import_module(name)
    imported.set()
    watcher.join()  # A fork takes no threads along.
    gc.freeze()  # Or a fork's collections would copy the pages that it shares.


_preload()
