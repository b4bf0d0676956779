"""Gradient × input, and integrated gradients (Sundararajan, Taly and Yan, 2017).

Each token's embedding is `baseline + gate * (embedding - baseline)`. The derivative of a word's score by a
token's gate is then the gradient times the input, already summed over the embedding's width.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from beamscope.engine.events import Array
from beamscope.engine.interpret.attribution_case import Case, Shares
from beamscope.engine.interpret.quadrature import MOST_POINTS, PathPoint, integrate
from beamscope.engine.interpret.subject import Subject

Baselines = tuple[Tensor | float, Tensor | float]  # The source's and the target's, each [width].

BATCH_TOKENS = 512  # Whose activations are held for one backward pass.
BATCH_LOGITS = 2**24
WORDS_A_PASS = 6  # They share a forward pass. More would make the early ones' backward passes long.


def gradient_times_input(case: Case) -> list[Shares]:
    shares: list[Shares] = []
    for first in range(0, len(case.words), WORDS_A_PASS):
        words = case.words[first : first + WORDS_A_PASS]
        case.subject.progress(len(shares), len(case.words))
        for word, (point,) in zip(words, _differentiate(case, words, [1.0], (0.0, 0.0)), strict=True):
            shares.append(_by_word(case, word, point.slopes))
            case.subject.progress(len(shares), len(case.words))
    return shares


def integrated_gradients(case: Case) -> list[Shares]:
    """From the mean embedding. At zero, a model that normalises its input jumps, and no sum is complete."""
    baselines, shares = _mean_embeddings(case.subject), list[Shares]()
    for word in case.words:
        integral = integrate(_path(case, word, baselines, len(shares) * MOST_POINTS))
        shares.append(replace(_by_word(case, word, integral.parts), error=integral.error))
    case.subject.progress(len(shares) * MOST_POINTS, len(shares) * MOST_POINTS)
    return shares


def _path(
    case: Case, word: int, baselines: Baselines, done: int
) -> Callable[[Sequence[float]], list[PathPoint]]:
    """A function that evaluates points between the baseline and the input, a bounded batch at a time."""
    length = max(case.question.target_words[word]) + 1 + len(case.rival)
    rows = min(
        BATCH_TOKENS // (len(case.subject.prompt.tokens) + length),
        BATCH_LOGITS // (length * case.subject.job.model.outputs),
    )
    size = max(rows // 2 if case.rival else rows, 1)

    def evaluate(scales: Sequence[float]) -> list[PathPoint]:
        nonlocal done
        points = []
        for first in range(0, len(scales), size):
            case.subject.progress(done + first, len(case.words) * MOST_POINTS)
            points += next(_differentiate(case, [word], scales[first : first + size], baselines))
        done += len(scales)
        return points

    return evaluate


def _differentiate(
    case: Case, words: Sequence[int], scales: Sequence[float], baselines: Baselines
) -> Iterator[list[PathPoint]]:
    """For each word and scale, the score and its slope along each token's gate, the source's first.

    The gates of the source's words, and of the target's before the last of `words`, stand at that scale.
    """
    sources = len(case.subject.prompt.tokens)
    gated = [*case.source_tokens, *(sources + index for each in case.earlier(words[-1]) for index in each)]
    with torch.inference_mode(False), torch.enable_grad():
        gates = torch.tensor(scales)[:, None].repeat(1, len(gated)).requires_grad_()  # [scales, gated]
        scores = _scores(case, words, gated, gates, baselines)
        totals = [score.sum() for score in scores]
    for score, total in zip(scores, totals, strict=True):
        slopes = np.zeros((len(scales), sources + len(case.question.tokens)))
        slopes[:, gated] = torch.autograd.grad(total, gates, retain_graph=total is not totals[-1])[0].numpy()
        yield list(map(PathPoint, score.tolist(), slopes))


def _scores(
    case: Case, words: Sequence[int], gated: list[int], gates: Tensor, baselines: Baselines
) -> list[Tensor]:
    """Each word's log-probability, less any rival's, for each row of `gates`."""
    question, prompt, plain = case.question, case.subject.prompt, case.subject.plain
    owns = [list(question.target_words[word]) for word in words]
    start, rows, sources = min(owns[0]), len(gates), len(prompt.tokens)
    targets = [question.tokens[: max(map(max, owns)) + 1]] * rows
    if case.rival:
        targets += [question.tokens[:start] + case.rival] * rows
    batch = plain.embed([prompt] * len(targets), targets)
    every = torch.ones(len(targets), sources + batch.target_ids.shape[1])
    every[:, gated] = gates.repeat(len(targets) // rows, 1)
    every = every.to(batch.source_ids.device)[..., None]  # [pairs, source + target, 1]
    source = baselines[0] + every[:, :sources] * (batch.source_embeddings.detach() - baselines[0])
    target = baselines[1] + every[:, sources:] * (batch.target_embeddings.detach() - baselines[1])
    log_probs = plain.score(replace(batch, source_embeddings=source, target_embeddings=target)).log_probs
    rival = log_probs[rows:, start:].sum(1) if case.rival else 0.0
    return [log_probs[:rows, own].sum(1) - rival for own in owns]


@torch.no_grad()
def _mean_embeddings(subject: Subject) -> Baselines:
    """Over each side's whole vocabulary."""
    plain, model = subject.plain, subject.job.model
    device, means = next(plain.module.parameters()).device, []
    for side, size in enumerate((model.inputs, model.outputs)):
        total = torch.zeros((), device=device)
        for ids in torch.arange(size, device=device)[None].split(4096, 1):
            sides = (ids, ids[:, :1] * 0) if side == 0 else (ids[:, :1] * 0, ids)
            total = total + plain.loader.embed(plain.module, *sides)[side][0].sum(0)
        means.append(total / size)
    return means[0], means[1]


def _by_word(case: Case, word: int, by_token: Array) -> Shares:
    source, target = np.split(by_token, [len(case.subject.prompt.tokens)])
    return Shares(
        tuple(float(source[list(tokens)].sum()) for tokens in case.question.source_words),
        tuple(float(target[list(tokens)].sum()) for tokens in case.earlier(word)),
    )
