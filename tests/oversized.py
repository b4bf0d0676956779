"""Checkpoints that no computer seems to have the memory for, and that load all the same."""

import shutil

import torch
from safetensors.torch import load_file


def oversized(checkpoint, folder):
    """A copy with an unused tensor of 10**13 numbers. They are all one number, which is stored once."""
    shutil.copytree(checkpoint, folder, ignore=shutil.ignore_patterns("*.safetensors"))
    tensors = load_file(checkpoint / "model.safetensors") | {"unused": torch.zeros(1).expand(10**13)}
    torch.save(tensors, folder / "pytorch_model.bin")
    return str(folder)
