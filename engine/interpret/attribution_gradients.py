"""Gradient × input, and integrated gradients (Sundararajan, Taly and Yan, 2017)."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from beamscope.engine.interpret.attribution_case import Case, Shares

STEPS = 16


def gradient_times_input(case: Case) -> list[Shares]:
    shares: list[Shares] = []
    for word in case.words:
        case.subject.progress(len(shares), len(case.words))
        shares.append(_by_word(case, word, _slopes(case, word, 1.0)[1]))
    return shares


def integrated_gradients(case: Case) -> list[Shares]:
    points, weights = np.polynomial.legendre.leggauss(STEPS)
    shares: list[Shares] = []
    for word in case.words:
        total = torch.zeros(1)
        for step, (point, weight) in enumerate(zip(points, weights, strict=True)):
            case.subject.progress(len(shares) * STEPS + step, len(case.words) * STEPS)
            total = total + _slopes(case, word, (point + 1) / 2)[1] * weight / 2
        change = _slopes(case, word, 1.0)[0] - _slopes(case, word, 0.0)[0]
        error = abs(float(total.sum()) - change) / max(abs(change), 1e-6)
        shares.append(replace(_by_word(case, word, total), error=error))
    return shares


@torch.enable_grad()
def _slopes(case: Case, word: int, scale: float) -> tuple[float, Tensor]:
    """The score with the words' embeddings scaled, and its slope along each token's, source first."""
    question, prompt, plain = case.question, case.subject.prompt, case.subject.plain
    own, start, sources = question.target_words[word], case.start(word), len(prompt.tokens)
    targets = [question.tokens[: max(own, default=0) + 1]]
    if case.rival:
        targets.append(question.tokens[:start] + case.rival)
    batch = plain.embed([prompt] * len(targets), targets)
    scaled = torch.zeros(sources + batch.target_ids.shape[1], dtype=torch.bool)
    scaled[[i for each in question.source_words for i in each]] = True
    scaled[[sources + i for each in case.earlier(word) for i in each]] = True
    scales = torch.where(scaled, scale, 1.0).requires_grad_()
    gates = scales.to(batch.source_ids.device)[:, None]
    log_probs = plain.score(
        replace(
            batch,
            source_embeddings=batch.source_embeddings * gates[:sources],
            target_embeddings=batch.target_embeddings * gates[sources:],
        )
    ).log_probs
    score = log_probs[0, list(own)].sum() - log_probs[1:, start:].sum()
    return float(score.detach()), torch.autograd.grad(score, scales)[0] * scaled


def _by_word(case: Case, word: int, slopes: Tensor) -> Shares:
    values, sources = slopes.tolist(), len(case.subject.prompt.tokens)
    return Shares(
        tuple(float(sum(values[i] for i in each)) for each in case.question.source_words),
        tuple(float(sum(values[sources + i] for i in each)) for each in case.earlier(word)),
    )
