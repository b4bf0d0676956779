"""Small reductions of a step's output, for a search and for a forced pass."""

from collections.abc import Sequence
from functools import lru_cache

import torch
from torch import Tensor

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import Array
from beamscope.engine.models.operations import Summarise
from beamscope.engine.models.program import summarised
from beamscope.engine.models.protocol import StepOutput

NOT_A_NUMBER = "The model's output is not a number: its weights are damaged or overflowed."


class Distribution:
    """Rows of scores [rows, vocabulary], read as log-probabilities without writing those out."""

    def __init__(self, summary: Summarise, count: int, normalises: bool) -> None:
        self._scores, self._sums, self._normalises = summary.scores, summary.sums, normalises
        self.best, best_scores = summary.best[:, :count], summary.best_scores[:, :count]  # Highest first.
        self.peak, self.log_total = best_scores[:, :1], summary.sums[:, :1].log()
        self.best_log_probs = self._normalised(best_scores)

    @classmethod
    def of(
        cls, scores: Tensor, count: int, known: Summarise | None = None, *, normalises: bool = True
    ) -> "Distribution":
        """With the `count` best of each row. Without `normalises`, the scores are taken as they are."""
        is_enough = known is not None and known.best.shape[1] >= count
        return cls(known if known and is_enough else summarised(scores, count), count, normalises)

    @property
    def entropy(self) -> Tensor:
        return self.log_total[:, 0] - self._sums[:, 1] / self._sums[:, 0]

    def log_probs(self, tokens: Tensor | None = None) -> Tensor:
        """Of some tokens [rows, n], or of all."""
        return self._normalised(self._scores if tokens is None else self._scores.gather(1, tokens))

    def _normalised(self, scores: Tensor) -> Tensor:
        return (scores - self.peak).sub_(self.log_total) if self._normalises else scores


def chosen_heads(output: StepOutput, heads: Sequence[tuple[int, int]]) -> Tensor | None:
    """The source attention of these (layer, head) pairs: [rows, heads, source]."""
    attention = output.source_attention
    if attention is None or not heads:
        return None
    places = _places(tuple(heads), attention.shape[1], attention.shape[2], attention.device)
    return attention.flatten(1, 2).index_select(1, places)


@lru_cache(8)
def _places(heads: tuple[tuple[int, int], ...], layers: int, count: int, device: torch.device) -> Tensor:
    if not all(0 <= layer < layers and 0 <= head < count for layer, head in heads):
        raise BeamscopeError(
            "The stored calibration names a head that the model lacks. Run 'beamscope models calibrate'."
        )
    return torch.tensor([layer * count + head for layer, head in heads], device=device)


def to_host(parts: dict[str, Tensor]) -> dict[str, Array]:
    """All the tensors as arrays, in one transfer. Token ids are exact in float32 below 2**24."""
    if all(part.is_cpu and part.dtype != torch.bfloat16 for part in parts.values()):
        return {name: part.numpy() for name, part in parts.items()}
    flat = torch.cat([part.flatten().float() for part in parts.values()]).cpu()
    chunks = flat.split([part.numel() for part in parts.values()])
    return {
        name: chunk.view(part.shape).numpy()
        for (name, part), chunk in zip(parts.items(), chunks, strict=True)
    }
