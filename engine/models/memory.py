"""Whether a model will fit, judged before it is loaded."""

import math
from pathlib import Path

import psutil
import safetensors
import torch
import transformers

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.models.checkpoint import LOCAL, may_stay_narrow
from beamscope.engine.models.devices import choose_device
from beamscope.engine.registry import hub
from beamscope.engine.registry.catalogue import size_text
from beamscope.engine.registry.taught import checkpoint_folder


def require_memory(name: str, folder: Path, device: str) -> None:
    """Refuse a model that will not fit, and name the command line's flag that loads it anyway."""
    if message := shortage(name, folder, device):
        raise BeamscopeError(
            f"{message} Free some memory, choose a smaller model, or add --ignore-memory to load it anyway."
        )


def shortage(name: str, folder: Path, device: str, *, in_float32: bool = False) -> str | None:
    """A sentence that says how much memory the weights need and how much is free; None if they fit."""
    is_narrow = not in_float32 and choose_device(device) == "cpu" and _stays_in_16_bits(folder)
    needed = (2 if is_narrow else 4) * _parameters(checkpoint_folder(name, folder))
    places = {"memory": psutil.virtual_memory().available}
    if choose_device(device) == "cuda":
        places["GPU memory"] = torch.cuda.mem_get_info()[0]
    for place, free in places.items():
        if needed > free:
            wanted, left = size_text(needed / 1e6), size_text(free / 1e6)
            return f"{name} needs about {wanted} of {place}, and {left} is free."
    return None


def _stays_in_16_bits(folder: Path) -> bool:
    try:
        config = transformers.AutoConfig.from_pretrained(folder, **LOCAL)
        return may_stay_narrow(config) and config.dtype in (torch.bfloat16, torch.float16)
    except Exception:  # It is not one of transformers' models, or loading reports what is wrong with it.
        return False


def _parameters(folder: Path) -> int:
    count = 0
    try:
        for name in hub.weight_files(folder):
            if name.endswith(".safetensors"):
                with safetensors.safe_open(folder / name, "pt") as file:
                    count += sum(math.prod(file.get_slice(key).get_shape()) for key in file.keys())  # noqa: SIM118
            elif name.endswith(".bin"):
                tensors = torch.load(folder / name, "meta", weights_only=True)
                count += sum(
                    each.numel() for key, each in tensors.items() if not key.endswith("embed_tokens.weight")
                )
    except Exception:  # Loading reports damaged files.
        return 0
    return count
