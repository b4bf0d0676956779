"""Tensors in huge pages. With pages of 4 kB, finding them takes a seventh of a product's time.

On Linux, numpy asks for huge pages for each array of 4 MB or more, and torch does not. So numpy allocates.
"""

import math

import numpy as np
import torch
from torch import Tensor

_LINE = 64  # Bytes. No vector of the kernels should lie across two cache lines.
_BLOCK = 2**26  # Bytes. What is never written takes no memory.


def empty(shape: tuple[int, ...], kind: torch.dtype, device: torch.device) -> Tensor:
    if device.type != "cpu":
        return torch.empty(shape, dtype=kind, device=device)
    return _bytes(math.prod(shape) * kind.itemsize).view(kind).view(shape)


class Arena:
    """For a model's matrices, most of which are too small for huge pages of their own."""

    def __init__(self) -> None:
        self._free = _bytes(0)

    def empty(self, shape: tuple[int, ...], kind: torch.dtype) -> Tensor:
        size = math.prod(shape) * kind.itemsize
        if size > _BLOCK // 8:
            return empty(shape, kind, self._free.device)
        if size > len(self._free):
            self._free = _bytes(_BLOCK)
        taken, self._free = self._free[:size], self._free[-(-size // _LINE) * _LINE :]
        return taken.view(kind).view(shape)


def _bytes(count: int) -> Tensor:
    block = np.empty(count + _LINE, np.uint8)
    return torch.from_numpy(block[-block.ctypes.data % _LINE :])[:count]
