"""Training."""

from collections.abc import Iterator
from contextlib import closing

import torch

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.models.adding import add_model
from beamscope.engine.storage.plaintext import EncodingError
from beamscope.engine.training import run
from beamscope.engine.training.history import History, TrainingEvent, read_history
from beamscope.engine.worker import requests
from beamscope.engine.worker.serving import HandlerContext


def train(request: requests.Train, context: HandlerContext) -> Iterator[TrainingEvent]:
    if request.threads:
        torch.set_num_threads(request.threads)
    events = run.train(request.recipe, request.folder, device=request.device, resume=request.resume)
    try:
        with closing(events):
            for event in events:
                context.stop_if_superseded()
                yield event
    except EncodingError as error:  # Its own remedy is an option of the command line.
        raise BeamscopeError(f"{error.cause} Choose its encoding.") from error


def read_run(request: requests.ReadRun, context: HandlerContext) -> Iterator[History]:
    if history := read_history(request.folder):
        yield history
        if request.add:
            add_model(str(request.folder))
