"""Small reductions of a step's output, for a search and for a forced pass."""

from collections.abc import Sequence

import torch
from torch import Tensor

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import Array
from beamscope.engine.models.protocol import StepOutput

NOT_A_NUMBER = "The model's output is not a number: its weights are damaged or overflowed."

_BLOCK = 64


def entropy(log_probs: Tensor) -> Tensor:
    return log_probs.softmax(1).mul_(log_probs).nansum(1).abs_()


def chosen_heads(output: StepOutput, heads: Sequence[tuple[int, int]]) -> Tensor | None:
    """The source attention of these (layer, head) pairs: [rows, heads, source]."""
    attention = output.source_attention
    if attention is None or not heads:
        return None
    if not all(0 <= layer < attention.shape[1] and 0 <= head < attention.shape[2] for layer, head in heads):
        raise BeamscopeError(
            "The stored calibration names a head that the model lacks. Run 'beamscope models calibrate'."
        )
    places = torch.tensor(
        [layer * attention.shape[2] + head for layer, head in heads], device=attention.device
    )
    return attention.flatten(1, 2).index_select(1, places)


def top(scores: Tensor, count: int) -> Tensor:
    """The indices of each row's `count` highest scores, highest first."""
    size = scores.shape[1]
    if not scores.is_cpu or size < 8 * count * _BLOCK:
        return scores.topk(count).indices
    # They lie in the `count` blocks with the highest maxima, which are far quicker to find.
    whole = size - size % _BLOCK
    blocks = scores[:, :whole].unflatten(1, (-1, _BLOCK)).amax(2).topk(count, sorted=False).indices
    places = torch.add(torch.arange(_BLOCK), blocks[:, :, None], alpha=_BLOCK).flatten(1)
    if whole < size:
        places = torch.cat([places, torch.arange(whole, size).expand(len(scores), -1)], 1)
    return places.gather(1, scores.gather(1, places).topk(count).indices)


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
