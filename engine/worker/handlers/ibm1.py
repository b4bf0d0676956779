"""Training IBM Model 1 and consulting it on behalf of its window. The model stays in this process."""

from collections.abc import Callable
from functools import lru_cache

from beamscope.engine.alignment.ibm1 import Ibm1, train
from beamscope.engine.alignment.ibm1_table import Translations, TranslationTable
from beamscope.engine.alignment.ibm1_words import cut, link_units
from beamscope.engine.analysis.reranking import Likelihood
from beamscope.engine.errors import BeamscopeError, MemoryExhaustedError
from beamscope.engine.storage.parallel import read_parallel
from beamscope.engine.worker.messages import (
    Ibm1Answer,
    Ibm1Request,
    Ibm1Trained,
    Reply,
    TrainIbm1,
    Weighed,
    WeighIbm1,
)

_MOST_ROWS = 50

_trained: list[Ibm1] = []


def serve(request: Ibm1Request, send: Callable[[Reply], None]) -> None:
    if isinstance(request, TrainIbm1):
        _trained[:] = [_train(request, send)]
        corpus = _trained[0].corpus
        send(Ibm1Trained(corpus.size, corpus.skipped, (len(corpus.source.words), len(corpus.target.words))))
        return
    (model,) = _trained
    if isinstance(request, WeighIbm1):
        words = cut(request.source)
        found = (model.backward.log_prob(cut(text), words) for text in request.texts)
        send(Weighed(tuple(Likelihood(log_prob, len(words), unknown) for log_prob, unknown in found)))
        return
    source, target = request.words
    tables = _look_up(model.forward, source), _look_up(model.backward, target)
    send(Ibm1Answer(request, tables, link_units(model, *request.sentences)))


def _train(request: TrainIbm1, send: Callable[[Reply], None]) -> Ibm1:
    try:
        pairs = [
            (cut(source), cut(target)) for source, target in read_parallel([request.source, request.target])
        ]
        if not any(map(all, pairs)):
            raise BeamscopeError(
                f"No line has text in both {request.source} and {request.target}. Choose other files."
            )
        return train(pairs, request.iterations, send)
    except MemoryError as error:
        raise MemoryExhaustedError("The corpus does not fit in memory. Use a part of it.") from error


@lru_cache(maxsize=16)  # The words stay the same while the sentence on show grows.
def _look_up(table: TranslationTable, typed: str) -> Translations | None:
    """Of several words, the first that the corpus has."""
    if not typed.strip():
        return table.translations(None, _MOST_ROWS)
    return next(filter(None, (table.translations(word, _MOST_ROWS) for word in cut(typed))), None)
