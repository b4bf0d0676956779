"""Choosing a device, and recognising when it is out of memory."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from beamscope.engine.errors import BeamscopeError, MemoryExhaustedError
from beamscope.engine.heap import trim_heap
from beamscope.engine.models.info import DEVICES


def choose_device(name: str) -> str:
    if name not in DEVICES:
        raise BeamscopeError(f"Unknown device {name!r}. Choose from {', '.join(DEVICES)}.")
    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if name == "auto":
        return next(device for device, present in available.items() if present)
    if not available[name]:
        raise BeamscopeError(
            f"No {name.upper()} device is available to torch {torch.__version__}. Choose cpu or auto."
        )
    return name


@contextmanager
def reporting_memory(device: str) -> Iterator[None]:
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        # A failed allocation on the CPU or on MPS is a plain RuntimeError.
        failed = any(
            words in str(error) for words in ("out of memory", "can't allocate memory", "not enough memory")
        )
        if not failed and not isinstance(error, MemoryError | torch.OutOfMemoryError):
            raise
        what, remedy = ("computer", "a shorter text") if device == "cpu" else ("GPU", "the CPU")
        raise MemoryExhaustedError(
            f"The {what} ran out of memory. Use {remedy}, a narrower beam or a smaller model."
        ) from None


def release_memory(*, in_cycles: bool = True) -> None:
    """Give what a dropped model held back to the system, which no allocator does unasked.

    Looking for reference cycles takes a fifth of a second once transformers is imported.
    """
    if in_cycles:
        gc.collect()
    if torch.cuda.is_initialized():
        torch.cuda.empty_cache()
    if torch.backends.mps.is_available():
        torch.mps.empty_cache()
    trim_heap()
