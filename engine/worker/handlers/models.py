"""Installing, listing and removing models."""

import threading
from collections.abc import Iterator

from tqdm import tqdm

from beamscope.engine.models.adding import add_model
from beamscope.engine.registry import hub, manage
from beamscope.engine.registry.installed import InstalledModels
from beamscope.engine.worker.requests import Download, ListModels
from beamscope.engine.worker.serving import HandlerContext


def download(request: Download, context: HandlerContext) -> Iterator[str]:
    tqdm.set_lock(threading.RLock())  # Its own is a semaphore, which would leak when this process is ended.
    if request.is_default:
        hub.download(request.name, context.report, is_default=True)
    yield add_model(request.name, context.report)


def list_models(request: ListModels, context: HandlerContext) -> Iterator[InstalledModels]:
    if request.remove:
        manage.remove(request.remove)
    yield manage.survey()
