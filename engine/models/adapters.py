"""A taught model: a low-rank adapter in peft's format, which is added to its base's weights at each load."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import safetensors.torch
import torch
from torch import Tensor, nn

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.models.checkpoint import TransformersLoader
from beamscope.engine.models.families.family import CheckpointFiles, Family
from beamscope.engine.models.native.packing import holds
from beamscope.engine.registry.info import TAUGHT_FAMILY
from beamscope.engine.registry.taught import WEIGHTS_FILE, Taught, locate_base
from beamscope.engine.storage.atomic import write_file

_KEY = "base_model.model.{matrix}.lora_{factor}.weight"


class Factors(NamedTuple):
    """A matrix's update is `up @ down`. peft calls them B and A."""

    down: Tensor  # [rank, inputs]
    up: Tensor  # [outputs, rank]


class AdaptedLoader(TransformersLoader):
    """The family and its files are the base's. Only the weights differ."""

    def __init__(self, name: str, folder: Path, taught: Taught) -> None:
        self.name, self.folder, self.taught = name, folder, taught

    def read_family(self, name: str, folder: Path) -> Family:
        family = super().read_family(self.taught.base, locate_base(name, self.taught))
        family.label = f"{TAUGHT_FAMILY}: {family.label}"
        family.notes += self.taught.warnings(name)
        return family

    def load_module(self, files: CheckpointFiles, warn: Callable[[str], object]) -> Any:
        module = super().load_module(replace(files, keeps_16_bits=False), warn)
        if weights_digest(module) != self.taught.base_digest:
            raise BeamscopeError(
                f"{self.name} was taught from {self.taught.base}, whose weights have changed since. "
                "Put the earlier ones back, or teach it again."
            )
        matrices = adapted_matrices(module)
        for name, factors in read_factors(self.folder, module).items():
            # A new tensor, because the old one may be a view of the base's file.
            matrices[name].weight = nn.Parameter(_merged(matrices[name].weight.detach(), factors))
        return module


def adapted_matrices(module: Any) -> dict[str, Any]:
    """The linear layers of attention and of the feed-forward blocks, by name."""
    head = module.get_output_embeddings()
    return {
        name: each for name, each in module.named_modules() if type(each) is nn.Linear and each is not head
    }


def weights_digest(module: Any) -> str:
    """Of two rows of each matrix, which any training changes. Copying or downloading them again does not."""
    digest = hashlib.sha256()
    for layer in (*adapted_matrices(module).values(), module.get_output_embeddings()):
        digest.update(layer.weight.detach()[[0, -1]].cpu().numpy().tobytes())
    return digest.hexdigest()[:24]


def read_factors(folder: Path, module: Any) -> dict[str, Factors]:
    """In float32, for each adapted matrix of the module."""
    stored = safetensors.torch.load((folder / WEIGHTS_FILE).read_bytes())
    return {
        name: Factors(*(stored[_KEY.format(matrix=name, factor=factor)].float() for factor in "AB"))
        for name in adapted_matrices(module)
    }


def write_factors(folder: Path, factors: Mapping[str, Factors]) -> None:
    """In float16, which halves the file and is finer than the bfloat16 that training may compute in."""
    tensors = {
        _KEY.format(matrix=name, factor=factor): tensor.half().contiguous()
        for name, pair in factors.items()
        for factor, tensor in zip("AB", pair, strict=True)
    }
    write_file(folder / WEIGHTS_FILE, safetensors.torch.save(tensors, {"format": "pt"}))


def _merged(weight: Tensor, factors: Factors) -> Tensor:
    """The sum keeps the base's precision: where 16 bits hold the base, the decoder reads half as much."""
    merged = torch.addmm(weight, factors.up, factors.down)
    return merged.half().float() if holds(torch.float16, weight) else merged
