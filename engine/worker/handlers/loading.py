"""The models in this process's memory, and the checks before one is loaded."""

import time

from beamscope.engine.events import Capture
from beamscope.engine.inference.calibrating import Calibrator
from beamscope.engine.inference.job import Job
from beamscope.engine.models.devices import release_memory
from beamscope.engine.models.language_model import LanguageModel
from beamscope.engine.models.loading import load_model
from beamscope.engine.models.memory import shortage
from beamscope.engine.registry import hub
from beamscope.engine.registry.identity import has_changed
from beamscope.engine.worker.messages import Failure, Loaded, Loading, ModelChoice, Task
from beamscope.engine.worker.serving import HandlerContext, ModelRefusedError

translation_models: dict[ModelChoice, Calibrator] = {}
_language_models: dict[ModelChoice, LanguageModel] = {}
questioned: dict[ModelChoice, float] = {}  # When each model's plain module was last used.
_KEPT_OPEN = 60  # Seconds. After that, the next request frees it.


def check_loadable(choice: ModelChoice, context: HandlerContext, *, is_loaded: bool = False) -> None:
    """Refuse a model that is not installed, or that does not seem to fit unless the user insists on it."""
    name = choice.name
    if (folder := hub.installed(name)) is None:
        message = f"{name} is not installed. Get it under Translate > Models."
        raise ModelRefusedError(Failure(message, "not-installed", name))
    if is_loaded:
        return
    context.send(Loading(choice))
    if name not in context.envelope.insisted and (warning := shortage(name, folder, choice.device)):
        raise ModelRefusedError(Failure(warning, "too-large", name))


def translation_model(choice: ModelChoice, context: HandlerContext) -> Calibrator:
    """The model with its calibration, loaded if need be."""
    _free_others(choice, context)
    if choice in translation_models and has_changed(translation_models[choice].model.info.identity):
        del translation_models[choice]
        release_memory()
    if choice not in translation_models:
        check_loadable(choice, context)
        model = load_model(choice.name, choice.device, choice.precision)
        translation_models[choice] = Calibrator(model)
        context.send(Loaded(choice, model.info))
    if time.monotonic() - questioned.get(choice, 0.0) > _KEPT_OPEN:
        translation_models[choice].model.close()
    return translation_models[choice]


def language_model(choice: ModelChoice, context: HandlerContext) -> LanguageModel:
    _free_others(choice, context)
    if choice in _language_models and has_changed(_language_models[choice].identity):
        del _language_models[choice]
        release_memory()
    if choice not in _language_models:
        check_loadable(choice, context)
        _language_models[choice] = LanguageModel(choice.name, choice.device)
    return _language_models[choice]


def job_for(task: Task, capture: Capture, context: HandlerContext, *, calibrate: bool = False) -> Job:
    """With `calibrate`, wait for the model's calibration. Otherwise use it only if it is ready."""
    calibrator = translation_model(task.model, context)
    job = Job(calibrator.model, task.source, task.target, task.decoding, capture, task.name, task.template)
    if task.name == "translate":
        if calibrate or task.similar:
            for _ in calibrator.steps():
                context.stop_if_superseded()
        job.calibration = calibrator.current
    job.similar = {task.text: task.similar}
    job.is_abandoned = context.is_superseded
    return job


def _free_others(choice: ModelChoice, context: HandlerContext) -> None:
    if unwanted := {*translation_models, *_language_models} - context.envelope.keep - {choice}:
        for each in unwanted:
            translation_models.pop(each, None)
            _language_models.pop(each, None)
        release_memory()
