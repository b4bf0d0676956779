"""Loading and decoding on behalf of the window."""

from collections.abc import Callable
from contextlib import suppress

from beamscope.engine.errors import AbandonedError
from beamscope.engine.inference.calibrating import Calibrator
from beamscope.engine.inference.job import Job
from beamscope.engine.models.devices import release_memory
from beamscope.engine.models.loading import load_model
from beamscope.engine.models.memory import shortage
from beamscope.engine.registry import hub
from beamscope.engine.worker.handlers.questions import answer
from beamscope.engine.worker.messages import (
    Ask,
    Calibrate,
    Calibrated,
    Calibrating,
    Decode,
    Failed,
    Load,
    Loaded,
    Loading,
    ModelChoice,
    NotInstalled,
    Reply,
)
from beamscope.engine.worker.questions import Bulk

_loaded: dict[ModelChoice, Calibrator] = {}


def serve(
    request: Load | Decode | Calibrate, send: Callable[[Reply], None], superseded: Callable[[], bool]
) -> None:
    if isinstance(request, Calibrate):
        _calibrate(_loaded[request.model], send, superseded)
        return
    choice = request.model
    if unwanted := _loaded.keys() - request.keep - {choice}:
        for each in unwanted:
            del _loaded[each]
        release_memory()
    is_new = choice not in _loaded
    if is_new:
        if (folder := hub.installed(choice.name)) is None:
            send(NotInstalled(choice.name))
            return
        send(Loading(choice))
        if not request.insist and (warning := shortage(choice.name, folder, choice.device)):
            send(Failed(warning, "too-large"))
            return
        _loaded[choice] = Calibrator(load_model(choice.name, choice.device, choice.precision))
    model = _loaded[choice].model
    if is_new or isinstance(request, Load):
        send(Loaded(choice, model.info))
    if isinstance(request, Load):
        return
    task = request.task
    job = Job(model, task.source, task.target, task.decoding, request.capture, task.name, task.template)
    if task.name == "translate":
        is_bulk = isinstance(request, Ask) and isinstance(request.question, Bulk)
        for _ in _loaded[choice].steps() if is_bulk else ():
            if superseded():
                return
        job.calibration = _loaded[choice].current  # Explore does not wait for one.
    job.is_abandoned = superseded
    with suppress(AbandonedError):
        for reply in (
            answer(job, task.text, request.question) if isinstance(request, Ask) else job.stream(task.text)
        ):
            if superseded():
                return
            send(reply)


def _calibrate(calibrator: Calibrator, send: Callable[[Reply], None], superseded: Callable[[], bool]) -> None:
    told = None
    for progress in calibrator.steps():
        if superseded():
            return
        if progress != told:
            send(Calibrating(*(told := progress)))
    send(Calibrated(calibrator.wait()))
