"""Training."""

from collections.abc import Iterator
from contextlib import closing

from beamscope.engine.training import run
from beamscope.engine.training.history import TrainingEvent
from beamscope.engine.worker import requests
from beamscope.engine.worker.serving import HandlerContext


def train(request: requests.Train, context: HandlerContext) -> Iterator[TrainingEvent]:
    events = run.train(request.recipe, request.folder, device=request.device, resume=request.resume)
    with closing(events):
        for event in events:
            context.stop_if_superseded()
            yield event
