"""One attention head's real numbers, from its queries to its outputs."""

from typing import get_args

import numpy as np
import torch

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import Piece
from beamscope.engine.findings import AttentionHead, HeadKind, HeadNumbers, HeadQuestion
from beamscope.engine.inference.job import Job
from beamscope.engine.interpret.subject import Subject

_TOLERANCE = 1e-3  # On a weight.


def head_question(
    job: Job, tokens: tuple[int, ...], kind: HeadKind | None, layer: int | None, head: int | None
) -> HeadQuestion:
    """By default the attention that reads the source, and a head that links words or else the first."""
    onto_source: HeadKind = "decoder" if job.model.decoder_only else "cross"
    if kind is not None and kind not in get_args(HeadKind):
        raise BeamscopeError(f"Unknown attention {kind!r}. Choose from {', '.join(get_args(HeadKind))}.")
    if (layer is None) != (head is None):
        raise BeamscopeError("Give both a layer and a head, or neither.")
    if layer is None or head is None:
        layer, head = job.heads[0] if job.heads and kind in (None, onto_source) else (0, 0)
    return HeadQuestion(tokens, kind or onto_source, layer, head)


@torch.no_grad()
def attention_head(subject: Subject, question: HeadQuestion) -> AttentionHead:
    plain, prompt, kind = subject.plain, subject.prompt, question.kind
    subject.progress(0, 1)
    batch = plain.embed([prompt], [question.tokens])
    numbers = plain.loader.attention_head(plain.module, batch, kind, question.layer, question.head)
    if not _adds_up(numbers):
        raise BeamscopeError(
            f"{subject.job.model.info.name} computes its attention with a step that Beamscope cannot show."
        )
    source = tuple(token.piece for token in prompt.tokens)
    target = tuple(map(subject.job.rules.piece, question.tokens))
    start = Piece(prompt.start[-1], "⟨start⟩".encode(), "control")
    read = (*(source if subject.job.model.decoder_only else [start]), *target[:-1])
    return AttentionHead(
        question, source if kind == "encoder" else target, read if kind == "decoder" else source, numbers
    )


def _adds_up(numbers: HeadNumbers) -> bool:
    """Whether the steps that are shown lead to the weights that the model itself used."""
    weights = torch.from_numpy(numbers.scores + numbers.mask).softmax(1).numpy()
    return bool(np.allclose(weights, numbers.weights, atol=_TOLERANCE))
