"""Occlusion (Zeiler and Fergus, 2014): how far a word's log-probability falls when another is deleted."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import torch

from beamscope.engine.events import SourceToken
from beamscope.engine.interpret.attribution_case import Case, Shares
from beamscope.engine.models.protocol import Prompt


@dataclass(frozen=True)
class Deletion:
    """The indices of the tokens that the model is not shown."""

    source: Collection[int] = ()
    target: Collection[int] = ()


@dataclass(frozen=True)
class Measured:
    """A word's log-probability, its rival's, and how much of the difference is owed to the source."""

    log_prob: float
    rival: float | None
    reliance: float

    @property
    def score(self) -> float:
        return self.log_prob - (self.rival or 0.0)


def measure(case: Case) -> list[Measured]:
    every_word = {index for word in case.question.source_words for index in word}
    whole, bare = _log_probs(case, [Deletion(), Deletion(source=every_word)])
    return [
        Measured(own, rival if case.rival else None, (own - rival) - (bare_own - bare_rival))
        for (own, rival), (bare_own, bare_rival) in zip(whole, bare, strict=True)
    ]


def occlude(case: Case, measured: Sequence[Measured]) -> list[Shares]:
    question = case.question
    deletions = [Deletion(source=word) for word in question.source_words]
    sources = len(deletions)
    deletions += [Deletion(target=word) for word in question.target_words[: max(case.words, default=0)]]
    scores = []
    for found in _log_probs(case, deletions):
        scores.append([own - rival for own, rival in found])
        case.subject.progress(len(scores), len(deletions))
    shares = []
    for column, (word, whole) in enumerate(zip(case.words, measured, strict=True)):
        drops = [whole.score - row[column] for row in scores[: sources + word]]
        earlier = zip(drops[sources:], case.earlier(word), strict=True)
        shares.append(Shares(tuple(drops[:sources]), tuple(drop if own else 0.0 for drop, own in earlier)))
    return shares


@torch.inference_mode()
def _log_probs(case: Case, deletions: Sequence[Deletion]) -> Iterator[list[tuple[float, float]]]:
    tokens, network = case.question.tokens, case.subject.job.model.network

    def force(prompt: Prompt, ids: list[int]) -> list[float]:
        logs = network.force(prompt, ids).logits.float().log_softmax(1)
        return logs[range(len(ids)), ids].tolist()

    for deletion in deletions:
        prompt = _without(case, deletion.source)
        kept = [i for i in range(len(tokens)) if i not in deletion.target]
        own = dict(zip(kept, force(prompt, [tokens[i] for i in kept]), strict=True))
        rival = 0.0
        if case.rival:
            before = [tokens[i] for i in kept if i < case.start(case.words[0])]
            rival = sum(force(prompt, [*before, *case.rival])[len(before) :])
        yield [(sum(own.get(i, 0.0) for i in case.question.target_words[w]), rival) for w in case.words]


def _without(case: Case, deleted: Collection[int]) -> Prompt:
    job, prompt = case.subject.job, case.subject.prompt
    tokens = tuple(token for index, token in enumerate(prompt.tokens) if index not in deleted)
    if not tokens:  # A model must read something, and the end of a text says the least.
        tokens = (SourceToken(job.rules.piece(job.rules.end[0]), None),)
    start = tuple(token.piece.id for token in tokens) if job.model.decoder_only else prompt.start
    return replace(prompt, tokens=tokens, start=start)
