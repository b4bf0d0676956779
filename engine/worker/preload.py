"""The fork server's program. multiprocessing offers no way to run one but to import it."""

import os
import threading

from beamscope.engine.worker.child import give_way, import_engine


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
    import_engine()
    imported.set()
    watcher.join()  # A fork takes no threads along.


_preload()
