"""The two further terms of noisy-channel reranking, on behalf of its window. One model is kept for each."""

from collections.abc import Callable, Iterator
from typing import Any

from beamscope.engine.analysis.reranking import Likelihood
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.inference.job import Job
from beamscope.engine.inference.scoring import force
from beamscope.engine.models.devices import release_memory
from beamscope.engine.models.language_model import LanguageModel
from beamscope.engine.models.loading import Model, load_model
from beamscope.engine.models.memory import shortage
from beamscope.engine.registry import hub
from beamscope.engine.worker.messages import Failed, ModelChoice, Reply, Weigh, WeighChannel, Weighed

_loaded: dict[type, tuple[ModelChoice, Any]] = {}  # By the kind of request.


def serve(request: Weigh, send: Callable[[Reply], None], superseded: Callable[[], bool]) -> None:
    """The first reply has no values, and says that the model is loaded."""
    kind, choice = type(request), request.model
    if kind not in _loaded or _loaded[kind][0] != choice:
        if _loaded.pop(kind, None):
            release_memory()
        if (folder := hub.installed(choice.name)) is None:
            raise BeamscopeError(f"{choice.name} is no longer installed. Choose another model.")
        if not request.insist and (warning := shortage(choice.name, folder, choice.device)):
            send(Failed(warning, "too-large"))
            return
        _loaded[kind] = choice, _load(request)
    model, values = _loaded[kind][1], list[Likelihood]()
    for text in request.texts:
        send(Weighed(tuple(values)))
        sums = _channel(model, request, text) if isinstance(request, WeighChannel) else model.accumulate(text)
        for so_far in sums:
            if superseded():
                return
            value = so_far
        values.append(value)
    send(Weighed(tuple(values)))


def _load(request: Weigh) -> Model | LanguageModel:
    choice = request.model
    if isinstance(request, WeighChannel):
        return load_model(choice.name, choice.device, choice.precision)
    return LanguageModel(choice.name, choice.device)


def _channel(model: Model, request: WeighChannel, text: str) -> Iterator[Likelihood]:
    """The forced pass of `Translator.score`, without the calibration that only word links need."""
    source, target = request.languages
    evidence = force(Job(model, target, source, None, "result"), text, request.source).evidence
    unknown = sum(piece.kind == "unknown" for piece in evidence.pieces)
    yield Likelihood(sum(evidence.log_probs), len(evidence.pieces), unknown)
