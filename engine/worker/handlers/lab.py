"""Training."""

from collections.abc import Generator, Iterator
from contextlib import closing
from typing import TypeVar

import torch

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.models.adding import add_model
from beamscope.engine.storage.plaintext import EncodingError
from beamscope.engine.training import run
from beamscope.engine.training.experimenting import run_experiment
from beamscope.engine.training.experiments import ExperimentEvent
from beamscope.engine.training.history import History, TrainingEvent, read_history
from beamscope.engine.worker import requests
from beamscope.engine.worker.serving import HandlerContext

T = TypeVar("T")


def train(request: requests.Train, context: HandlerContext) -> Iterator[TrainingEvent]:
    events = run.train(request.recipe, request.folder, device=request.device, resume=request.resume)
    yield from _until_superseded(events, request.threads, context)


def experiment(request: requests.RunExperiment, context: HandlerContext) -> Iterator[ExperimentEvent]:
    events = run_experiment(request.name, request.folder, seed=request.seed, device=request.device)
    yield from _until_superseded(events, request.threads, context)


def _until_superseded(
    events: Generator[T, None, None], threads: int | None, context: HandlerContext
) -> Iterator[T]:
    if threads:
        torch.set_num_threads(threads)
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
