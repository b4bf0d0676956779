"""Scoring a given translation by teacher forcing: the model is fed its tokens, in one pass."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import torch

from beamscope.engine.alignment.gold import Spaced
from beamscope.engine.analysis.evidence import Evidence, StepSummary
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import Review, SourceToken, Word
from beamscope.engine.inference.job import SURELY_FITS, Job
from beamscope.engine.models.devices import reporting_memory
from beamscope.engine.models.plain import PlainModel
from beamscope.engine.models.protocol import Batch, Prompt
from beamscope.engine.quality.flags import reading_flags
from beamscope.engine.quality.review import review
from beamscope.engine.quality.score import Score, ScoredToken
from beamscope.engine.search.tensors import NOT_A_NUMBER, Distribution, chosen_heads


@dataclass(frozen=True, eq=False)
class ForcedPass:
    evidence: Evidence
    ranks: list[int]  # Of each given token among the model's choices, from 1.
    shape: tuple[int, int]  # The model's layers and heads.


def score_all(job: Job, pairs: Iterable[tuple[str, str]]) -> Iterator[Score]:
    for pair in pairs if isinstance(pairs, Sequence) else ():
        if max(map(len, pair)) > SURELY_FITS:
            prepare(job, *pair)  # One that is too long is refused now, not an hour from now.
    return (score(job, *pair) for pair in pairs)


def score(job: Job, text: str, translation: str) -> Score:
    if not text.strip() and not translation.strip():
        return Score((), Review(0.0, ()), ())
    forced = force(job, text, translation)
    evidence = forced.evidence
    judged, flags = review(evidence, reading_flags(evidence, job.model.trained_length))
    assert judged is not None
    tokens = tuple(
        ScoredToken(piece.id, piece.data.decode(errors="replace"), log_prob, rank, summary.entropy, span)
        for piece, log_prob, rank, summary, span in zip(
            evidence.pieces, evidence.log_probs, forced.ranks, evidence.summaries, evidence.spans, strict=True
        )
    )
    return Score(tokens, judged, flags)


def spaced_words(scored: Score, translation: str) -> list[Word]:
    """The translation's words, split at whitespace only. Each takes the highest risk among its parts."""
    spaced = Spaced(translation)
    log_probs, risks = [0.0] * len(spaced.words), [0.0] * len(spaced.words)
    for word in scored.review.words:
        for index in (inside := spaced.within(word.span)):
            log_probs[index] += word.log_prob / len(inside)
            risks[index] = max(risks[index], word.risk)
    return list(map(Word, spaced.words, spaced.spans, log_probs, risks))


def prepare(job: Job, text: str, translation: str) -> tuple[Prompt, list[SourceToken]]:
    """The model's input and the output that it must write, once both are known to fit."""
    prompt = job.build_prompt(text)
    return prompt, job.answer(prompt, translation)


def embed_pairs(job: Job, plain: PlainModel, pairs: Iterable[tuple[str, str]]) -> Batch:
    """Texts and their translations, tokenised as for `score`, as a batch for `plain.score`."""
    prepared = [prepare(job, text, translation) for text, translation in pairs]
    targets = [[token.piece.id for token in answer] for _, answer in prepared]
    return plain.embed([prompt for prompt, _ in prepared], targets)


def force(job: Job, text: str, translation: str, *, every_head: bool = False) -> ForcedPass:
    """Teacher-force a translation. The calibrated heads' attention is kept, or with `every_head` all."""
    prompt, answer = prepare(job, text, translation)
    ids = [token.piece.id for token in answer]
    with reporting_memory(job.model.info.device), torch.inference_mode():
        output = job.network.force(prompt, ids)
        logits = output.logits.float()  # [tokens, vocabulary]
        predicted, given = Distribution.of(logits, 2), torch.tensor(ids, device=logits.device)[:, None]
        own = predicted.log_probs(given)
        if own.isnan().any():
            raise BeamscopeError(NOT_A_NUMBER)
        ranks = ((logits > logits.gather(1, given)).sum(1) + 1).tolist()
        numbers = torch.cat([predicted.entropy[:, None], predicted.best_log_probs], 1).tolist()
        attention = output.source_attention
        shape = (0, 0) if attention is None else (attention.shape[1], attention.shape[2])
        heads = [divmod(index, shape[1]) for index in range(math.prod(shape))] if every_head else job.heads
        chosen = chosen_heads(output, heads)
    rows = [None] * len(ids) if chosen is None else chosen.float().cpu().numpy()
    evidence = Evidence(
        job.started(text, prompt),
        translation,
        [token.piece for token in answer],
        [token.span for token in answer],
        own[:, 0].tolist(),
        [StepSummary(each[0], each[1], each[2], row) for each, row in zip(numbers, rows, strict=True)],
        is_given=True,
    )
    return ForcedPass(evidence, ranks, shape)
