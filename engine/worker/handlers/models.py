"""Managing models on behalf of the window."""

import threading
from collections.abc import Callable

from tqdm import tqdm

from beamscope.engine.models.adding import add_model
from beamscope.engine.registry import hub, manage
from beamscope.engine.worker.messages import Download, Downloaded, Downloading, Reply, Survey, Surveyed


def run(request: Download | Survey, send: Callable[[Reply], None]) -> None:
    def report(done: int, total: int) -> None:
        send(Downloading(done, total))

    if isinstance(request, Download):
        tqdm.set_lock(
            threading.RLock()
        )  # Its own is a semaphore, which would leak when this process is ended.
        if request.is_default:
            hub.download(request.name, report, is_default=True)
        send(Downloaded(add_model(request.name, report)))
        return
    if request.remove:
        manage.remove(request.remove)
    send(Surveyed(manage.survey()))
