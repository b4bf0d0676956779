"""The logit lens (nostalgebraist, 2020): what the model would predict if it stopped after each layer."""

import torch
from torch import Tensor

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.findings import LayerPrediction, Lens, LensCandidate, LensQuestion, LensToken
from beamscope.engine.interpret.subject import Subject
from beamscope.engine.search.tensors import NOT_A_NUMBER

CANDIDATES = 5
_ROWS_AT_ONCE = 128  # Their logits take 131 MB with NLLB's vocabulary.


@torch.no_grad()
def lens(subject: Subject, question: LensQuestion) -> Lens:
    plain, count = subject.plain, len(question.tokens)
    batch = plain.embed([subject.prompt], [question.tokens])
    logits, hidden_states = plain.loader.forward(plain.module, batch)
    # The first state is the decoder's input, and the last is what gave `logits`.
    inner, layers = hidden_states[1:-1], max(len(hidden_states) - 1, 1)
    predictions: list[LayerPrediction] = []  # Layer by layer, and within a layer token by token.
    if inner:
        states, chosen = torch.cat(inner, 1)[0], batch.target_ids[0].repeat(len(inner))
        for rows, ids in zip(states.split(_ROWS_AT_ONCE), chosen.split(_ROWS_AT_ONCE), strict=True):
            subject.progress(len(predictions), layers * count)
            predictions += _predictions(subject, plain.loader.read_out(plain.module, rows), ids)
    predictions += _predictions(subject, logits[0], batch.target_ids[0])
    piece = subject.job.rules.piece
    return Lens(
        question,
        tuple(
            LensToken(piece(token), tuple(predictions[i::count])) for i, token in enumerate(question.tokens)
        ),
    )


def _predictions(subject: Subject, logits: Tensor, chosen: Tensor) -> list[LayerPrediction]:
    """From logits [rows, vocabulary] and each row's chosen token."""
    log_probs = logits.float().log_softmax(1)
    own = log_probs.gather(1, chosen[:, None])
    if own.isnan().any():
        raise BeamscopeError(NOT_A_NUMBER)
    ranks = (log_probs > own).sum(1) + 1
    top = log_probs.topk(min(CANDIDATES, log_probs.shape[1]))
    rows = zip(own[:, 0].tolist(), ranks.tolist(), top.indices.tolist(), top.values.tolist(), strict=True)
    piece = subject.job.rules.piece
    return [
        LayerPrediction(log_prob, rank, tuple(map(LensCandidate, map(piece, ids), values)))
        for log_prob, rank, ids, values in rows
    ]
