"""BART's pre-training task: writing a text again from a corrupted copy, and the loss for that."""

from collections.abc import Callable

import torch

from beamscope.engine.analysis.reconstruction import DENOISER, Reconstruction, TokenLoss
from beamscope.engine.decoding import Decoding
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import Piece
from beamscope.engine.inference.job import Job
from beamscope.engine.models.devices import reporting_memory
from beamscope.engine.models.loading import Model
from beamscope.engine.models.protocol import Prompt
from beamscope.engine.search.tensors import NOT_A_NUMBER
from beamscope.engine.text.noise import MASK
from beamscope.engine.trace import Trace


def reconstruct(
    model: Model, original: str, corrupted: str, is_abandoned: Callable[[], bool] = lambda: False
) -> Reconstruction:
    """The model's greedy output for `corrupted`, and its loss on `original` by teacher forcing."""
    if model.decoder_only or len(model.family.vocabulary.encode(MASK, controls=True)) != 1:
        raise BeamscopeError(
            f"{model.info.name} is no encoder-decoder with a {MASK} token. Use one such as {DENOISER}."
        )
    if not original.strip():
        raise BeamscopeError("There is no text to reconstruct.")
    scorer = Job(model, "", None, task="prompt")
    prompt = scorer.build_prompt(corrupted)
    labels = [token.piece for token in scorer.build_prompt(original).tokens]  # Framed as the input is.
    longest = min(2 * len(labels) + 16, scorer.room(prompt))
    job = Job(model, "", None, _decoding(longest), task="prompt")
    job.is_abandoned = is_abandoned
    best = Trace.from_events(event for _, event in job.events([corrupted], [prompt])).best
    losses = _losses(job, prompt, labels)
    return Reconstruction(original, corrupted, best.text, len(best.tokens) >= longest, losses, job.signature)


def _decoding(longest: int) -> Decoding:
    """None of the checkpoint's settings, which are for summaries.

    bart-base blocks repeated trigrams, so it could not copy a text that has one. Its beam stops at the first
    four finished hypotheses, which may all be shorter than the text.
    """
    return Decoding(
        strategy="greedy", min_length=0, max_length=longest, repetition_penalty=1.0, no_repeat_ngram=0
    )


def _losses(job: Job, prompt: Prompt, labels: list[Piece]) -> tuple[TokenLoss, ...]:
    ids = [piece.id for piece in labels]
    with reporting_memory(job.model.info.device), torch.inference_mode():
        logits = job.network.force(prompt, ids).logits.float()  # [tokens, vocabulary]
        targets = torch.tensor(ids, device=logits.device)
        losses = torch.nn.functional.cross_entropy(logits, targets, reduction="none")
    if losses.isnan().any():
        raise BeamscopeError(NOT_A_NUMBER)
    texts = (piece.data.decode(errors="replace") for piece in labels)
    return tuple(map(TokenLoss, texts, losses.tolist()))
