"""The training loop, for any module and any loss. A step depends only on the seed and its number."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from beamscope.engine.errors import BeamscopeError, first_line
from beamscope.engine.storage.atomic import write_file

_WARM_UP = 0.15  # The share of the steps over which the learning rate rises.
_LARGEST_GRADIENT = 1.0
_POOL = 20  # Batches whose examples are sorted by length together, so that little is padding.
_EXTRA = "extra/"


class Schedule:
    """Which examples each step takes. Each epoch has its own order."""

    def __init__(self, lengths: Sequence[int], batch: int, seed: int) -> None:
        self._lengths, self._batch, self._seed = np.array(lengths), batch, seed
        self._per_epoch = math.ceil(len(lengths) / batch)
        self._epoch = lru_cache(1)(self._shuffled)

    def batch(self, step: int) -> list[int]:
        epoch, index = divmod(step, self._per_epoch)
        return self._epoch(epoch)[index]

    def _shuffled(self, epoch: int) -> list[list[int]]:
        chance, size = np.random.default_rng([self._seed, epoch]), self._batch
        order = chance.permutation(len(self._lengths))
        pools = (order[start : start + size * _POOL] for start in range(0, len(order), size * _POOL))
        order = np.concatenate([pool[np.argsort(self._lengths[pool], kind="stable")] for pool in pools])
        return [order[index * size :][:size].tolist() for index in chance.permutation(self._per_epoch)]


def token_batches(lengths: Sequence[int], tokens: int, epochs: float, seed: int) -> list[list[int]]:
    """The examples of each step: of like length, and about `tokens` tokens together. Epochs differ."""
    sizes, batches = np.array(lengths), list[list[int]]()
    count = min(math.ceil(sizes.sum() / tokens), len(sizes))  # In an epoch.
    for epoch in range(math.ceil(epochs)):
        chance = np.random.default_rng([seed, epoch])
        order = np.argsort(sizes + chance.random(len(sizes)))
        cuts = np.searchsorted(sizes[order].cumsum(), np.arange(1, count) * sizes.sum() / count, "right")
        own = [part.tolist() for part in np.split(order, cuts) if len(part)]
        share = min(epochs - epoch, 1)
        batches += [own[index] for index in chance.permutation(len(own))[: math.ceil(share * len(own))]]
    return batches


class Trainer:
    """Adam, with a rate that rises and then falls along a cosine. Frozen parameters are left alone."""

    def __init__(
        self, module: nn.Module, loss: Callable[[int], Tensor], steps: int, rate: float, seed: int
    ) -> None:
        """`loss` is given the step, from 0."""
        self._module, self._loss, self._steps, self._rate, self._seed = module, loss, steps, rate, seed
        self._parameters = {name: each for name, each in module.named_parameters() if each.requires_grad}
        self._optimiser = torch.optim.Adam(self._parameters.values(), rate, betas=(0.9, 0.98), fused=True)
        self.step = 0  # How many are done.

    def advance(self) -> float:
        """Take one step, and return its loss. A step that diverges changes nothing."""
        torch.manual_seed(self._seed * 1_000_003 + self.step)  # For dropout.
        self._module.train()
        self._optimiser.zero_grad()
        loss = self._loss(self.step)
        loss.backward()
        norm = nn.utils.clip_grad_norm_(self._parameters.values(), _LARGEST_GRADIENT)
        if not math.isfinite((value := loss.item()) + norm.item()):
            raise BeamscopeError(
                f"The loss diverged at step {self.step + 1:,}: it is no longer a finite number. The model "
                "is kept as it was before that step. Try another seed, or check the data for lines that "
                "are not sentences."
            )
        self._optimiser.param_groups[0]["lr"] = self._rate * self._share_of_rate()
        self._optimiser.step()
        self.step += 1
        return value

    def save(self, path: Path, extras: Mapping[str, Tensor] | None = None) -> None:
        """The weights, the optimiser's state and the caller's `extras`, in one file so that they agree."""
        tensors = {"step": torch.tensor(self.step)}
        tensors |= {_EXTRA + name: each for name, each in (extras or {}).items()}
        for name, parameter in self._parameters.items():
            own = {"value": parameter, **self._optimiser.state.get(parameter, {})}
            tensors |= {f"{name}:{key}": each.detach().cpu().clone() for key, each in own.items()}
        write_file(path, safetensors.torch.save(tensors))

    @torch.no_grad()
    def load(self, path: Path) -> dict[str, Tensor]:
        """Go on from a saved state, and return its extras."""
        try:
            tensors = safetensors.torch.load(path.read_bytes())
            self.step = int(tensors.pop("step"))
            extras = {key[len(_EXTRA) :]: tensors.pop(key) for key in list(tensors) if key.startswith(_EXTRA)}
            for name, parameter in self._parameters.items():
                parameter.copy_(tensors.pop(f"{name}:value"))
            for key, tensor in tensors.items():
                name, _, part = key.rpartition(":")
                self._optimiser.state[self._parameters[name]][part] = tensor.to(self._parameters[name].device)
        except (OSError, KeyError, RuntimeError, safetensors.SafetensorError) as error:
            raise BeamscopeError(f"Cannot resume from {path}: {first_line(error)}.") from error
        return extras

    def _share_of_rate(self) -> float:
        done = (self.step + 0.5) / self._steps
        if done < _WARM_UP:
            return done / _WARM_UP
        return (1 + math.cos(math.pi * (done - _WARM_UP) / (1 - _WARM_UP))) / 2
