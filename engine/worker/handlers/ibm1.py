"""Training IBM Model 1 and consulting it. The model stays in this process."""

from collections.abc import Callable, Iterator
from functools import lru_cache

from beamscope.engine.alignment.ibm1 import Ibm1, Iteration, train
from beamscope.engine.alignment.ibm1_table import Translations, TranslationTable
from beamscope.engine.alignment.ibm1_words import cut, link_units
from beamscope.engine.analysis.reranking import Likelihood
from beamscope.engine.errors import BeamscopeError, MemoryExhaustedError
from beamscope.engine.storage.parallel import read_parallel
from beamscope.engine.worker.messages import Result
from beamscope.engine.worker.requests import Ibm1Answer, Ibm1Trained, QueryIbm1, ScoreWithIbm1, TrainIbm1
from beamscope.engine.worker.serving import HandlerContext

_MOST_ROWS = 50

_trained: list[Ibm1] = []


def train_ibm1(request: TrainIbm1, context: HandlerContext) -> Iterator[Iteration | Ibm1Trained]:
    _trained[:] = [_train(request, lambda iteration: context.send(Result(iteration)))]
    corpus = _trained[0].corpus
    yield Ibm1Trained(corpus.size, corpus.skipped, (len(corpus.source.words), len(corpus.target.words)))


def query_ibm1(request: QueryIbm1, context: HandlerContext) -> Iterator[Ibm1Answer]:
    (model,), (source, target) = _trained, request.words
    tables = _look_up(model.forward, source), _look_up(model.backward, target)
    yield Ibm1Answer(request, tables, link_units(model, *request.sentences))


def score_with_ibm1(request: ScoreWithIbm1, context: HandlerContext) -> Iterator[tuple[Likelihood, ...]]:
    (model,), words = _trained, cut(request.source)
    found = (model.backward.log_prob(cut(text), words) for text in request.texts)
    yield tuple(Likelihood(log_prob, len(words), unknown) for log_prob, unknown in found)


def _train(request: TrainIbm1, on_iteration: Callable[[Iteration], None]) -> Ibm1:
    try:
        pairs = [
            (cut(source), cut(target)) for source, target in read_parallel([request.source, request.target])
        ]
        if not any(map(all, pairs)):
            raise BeamscopeError(
                f"No line has text in both {request.source} and {request.target}. Choose other files."
            )
        return train(pairs, request.iterations, on_iteration)
    except MemoryError as error:
        raise MemoryExhaustedError("The corpus does not fit in memory. Use a part of it.") from error


@lru_cache(maxsize=16)  # The words stay the same while the sentence on show grows.
def _look_up(table: TranslationTable, typed: str) -> Translations | None:
    """Of several words, the first that the corpus has."""
    if not typed.strip():
        return table.translations(None, _MOST_ROWS)
    return next(filter(None, (table.translations(word, _MOST_ROWS) for word in cut(typed))), None)
