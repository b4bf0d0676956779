"""The channel model's and the language model's terms of noisy-channel reranking."""

from collections.abc import Callable, Iterable, Iterator

from beamscope.engine.analysis.reranking import Likelihood
from beamscope.engine.inference.job import Job
from beamscope.engine.inference.scoring import force
from beamscope.engine.worker.handlers.loading import language_model, translation_model
from beamscope.engine.worker.requests import ScoreChannel, ScoreFluency
from beamscope.engine.worker.serving import HandlerContext


def score_channel(request: ScoreChannel, context: HandlerContext) -> Iterator[tuple[Likelihood, ...]]:
    """The forced pass of `Translator.score`, without the calibration that only word links need."""
    model, (source, target) = translation_model(request.model, context).model, request.languages

    def score(text: str) -> Iterator[Likelihood]:
        evidence = force(Job(model, target, source, None, "result"), text, request.source).evidence
        unknown = sum(piece.kind == "unknown" for piece in evidence.pieces)
        yield Likelihood(sum(evidence.log_probs), len(evidence.pieces), unknown)

    yield tuple(_score_each(request.texts, score, context))


def score_fluency(request: ScoreFluency, context: HandlerContext) -> Iterator[tuple[Likelihood, ...]]:
    yield tuple(_score_each(request.texts, language_model(request.model, context).accumulate, context))


def _score_each(
    texts: tuple[str, ...], running_sums: Callable[[str], Iterable[Likelihood]], context: HandlerContext
) -> Iterator[Likelihood]:
    """The last of each text's running sums. The work can be superseded after any of them."""
    for done, text in enumerate(texts):
        context.report(done, len(texts))
        for so_far in running_sums(text):
            context.stop_if_superseded()
            likelihood = so_far
        yield likelihood
