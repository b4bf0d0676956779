"""Choosing a device, and recognising when it is out of memory."""

import gc
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch

from beamscope.engine.errors import BeamscopeError, MemoryExhaustedError
from beamscope.engine.heap import trim_heap
from beamscope.engine.registry.info import DEVICES


def choose_device(name: str) -> str:
    if name not in DEVICES:
        raise BeamscopeError(f"Unknown device {name!r}. Choose from {', '.join(DEVICES)}.")
    if name in ("auto", "cuda") and (obstacle := _cuda_obstacle()):
        if name == "cuda":
            raise BeamscopeError(f"{obstacle} Choose cpu or auto.")
        return "cpu"
    has_cuda = name != "cpu" and torch.cuda.is_available()  # Asking would spend torch's one driver warning.
    available = {"cuda": has_cuda, "mps": torch.backends.mps.is_available(), "cpu": True}
    if name == "auto":
        return next(device for device, present in available.items() if present)
    if not available[name]:
        raise BeamscopeError(
            f"No {name.upper()} device is available to torch {torch.__version__}. Choose cpu or auto."
        )
    return name


def passed_over(name: str) -> tuple[str, ...]:
    """A note for the user if `auto` finds a GPU and cannot use it."""
    obstacle = _cuda_obstacle() if name == "auto" else None
    return (f"The CPU is used. {obstacle}",) if obstacle else ()


def _cuda_obstacle() -> str | None:
    """Why this build of torch cannot run on the NVIDIA card. None if it can, or if there is no card."""
    if complaint := _driver_complaint():
        return f"torch {torch.__version__} cannot use the NVIDIA driver: {complaint}."
    if not torch.cuda.is_available():
        return None
    with warnings.catch_warnings(action="ignore"):  # torch's own advice on an unsupported card.
        card, builds = torch.cuda.get_device_capability(), torch.cuda.get_arch_list()
    targets = re.findall(r"(sm|compute)_(\d+)(\d)", " ".join(builds))  # An AMD build has none.
    # Machine code (sm) runs on later cards of its own major version, and PTX (compute) on all later cards.
    if not targets or any(
        (int(major), int(minor)) <= card and (kind == "compute" or int(major) == card[0])
        for kind, major, minor in targets
    ):
        return None
    return (
        f"torch {torch.__version__} has no code for the {torch.cuda.get_device_name()} (compute capability "
        f"{card[0]}.{card[1]}). Delete .venv and start run.py again to get a build that has, if there is one."
    )


@cache
def _driver_complaint() -> str | None:
    """torch reports a driver that is too old with a warning, and only the first time that it is asked."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        is_available = torch.cuda.is_available()
    if is_available or not caught:
        return None
    return str(caught[0].message).removeprefix("CUDA initialization: ").split(". ")[0]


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
