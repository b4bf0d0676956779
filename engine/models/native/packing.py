"""Laying a weight matrix out in the panels that `products.py` reads."""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor

from beamscope.engine.models.native.pages import Arena
from beamscope.engine.models.native.processor import Processor

_CHUNK = 1024  # Rows of a weight that are converted at a time, to keep the peak of memory low.


def holds(kind: torch.dtype, weight: Tensor, on_read: Callable[[Tensor], object] = id) -> bool:
    """Whether a type has every weight to within 2**-25, which is float32's own rounding at 1."""
    for part in () if weight.dtype == kind else weight.split(_CHUNK):
        error = part.to(kind).float().sub_(part).abs_().amax()
        on_read(part)
        if not error <= 2**-25:
            return False
    return True


def narrowest_type(weight: Tensor, processor: Processor, on_read: Callable[[Tensor], object]) -> torch.dtype:
    kinds = (torch.bfloat16, torch.float16) if processor.reads_float16 else (torch.bfloat16,)
    return next((kind for kind in kinds if holds(kind, weight, on_read)), torch.float32)


def packed(
    weight: Tensor, kind: torch.dtype, processor: Processor, arena: Arena, on_read: Callable[[Tensor], object]
) -> tuple[Tensor, Tensor | None]:
    """The panels of a weight [outputs, inputs], and for int8 each output's scale and the sum of its bytes."""
    width, together = processor.panel, 4 if kind == torch.int8 and processor.byte_lanes else 1
    count, depth = -(-len(weight) // width), -(-weight.shape[1] // together)
    panels = arena.empty((count, depth, width, together), kind)
    scales = torch.empty(2, count * width) if kind == torch.int8 else None
    for first in range(0, len(weight), _CHUNK):
        part = weight[first : first + _CHUNK]
        if any(padding := (0, -part.shape[1] % together, 0, -len(part) % width)):
            part = F.pad(part, padding)
        if scales is not None:
            scale = part.float().abs().amax(1).clamp_min_(1e-20) / 127
            part = (part / scale[:, None]).round_()
            scales[:, first : first + _CHUNK] = torch.stack([scale, part.sum(1)])
        part = part.to(kind).reshape(-1, width, depth, together).transpose(1, 2)
        panels[first // width :][: len(part)] = part
        on_read(weight[first : first + _CHUNK])
    return panels, scales
