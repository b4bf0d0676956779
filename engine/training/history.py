"""What a run reports as it goes, and keeps in its folder. It needs no torch."""

from pathlib import Path
from typing import Any, TypeAlias

from msgspec import Struct

from beamscope.engine.storage.versioned import JsonFormat
from beamscope.engine.training.recipe import Direction, Recipe

RUN_FILE = "training.json"
MOST_LOSSES = 500  # That a history keeps, however long the run.


class Probe(Struct, frozen=True):
    """One held-out sentence at one checkpoint. Tokens are spelt as the model has them."""

    direction: Direction
    source: str
    reference: str
    source_tokens: tuple[str, ...]
    # Left to itself, by greedy search:
    output: str
    output_tokens: tuple[str, ...]
    attention: tuple[
        tuple[float, ...], ...
    ]  # [output, source]: the last layer's mean. Empty without attention.
    vector: tuple[float, ...]  # All that the decoder gets of the source. Empty with attention.
    # Under teacher forcing, for each token of the reference:
    reference_tokens: tuple[str, ...]
    predictions: tuple[str, ...]  # The most probable token after the true prefix.
    cross_entropies: tuple[float, ...]  # Of the true token, in nats.


class Checkpoint(Struct, frozen=True, tag="checkpoint"):
    """Losses are cross-entropies per token, in nats."""

    step: int
    seconds: float  # Of training so far.
    held_out_loss: float
    bleu: float  # sacrebleu's, of greedy translations of held-out sentences.
    exact: float  # The share of those that are wholly right.
    probes: tuple[Probe, ...]


class Loss(Struct, frozen=True, tag="loss"):
    """The mean training loss since the last report."""

    step: int
    value: float


class History(Struct, tag="history"):
    recipe: Recipe
    steps: int  # In all.
    parameters: int
    examples: int
    data_digest: str  # A run is resumed only on the same examples.
    device: str
    notes: tuple[str, ...] = ()
    losses: list[Loss] = []
    checkpoints: list[Checkpoint] = []

    @property
    def is_finished(self) -> bool:
        return bool(self.checkpoints) and self.checkpoints[-1].step == self.steps

    @property
    def step(self) -> int:
        """The last that it tells of."""
        return max((each[-1].step for each in (self.losses, self.checkpoints) if each), default=0)

    @property
    def learning_curve(self) -> tuple[tuple[int, float], ...]:
        """Each checkpoint's step, and its share wholly right."""
        return tuple((each.step, each.exact) for each in self.checkpoints)

    def add(self, event: Loss | Checkpoint) -> None:
        if isinstance(event, Loss):
            self._add_loss(event)
        else:
            self.checkpoints.append(event)

    def _add_loss(self, new: Loss) -> None:
        """In a long run, reports are averaged until they cover their share of the steps."""
        start = self.losses[-2].step if len(self.losses) > 1 else 0
        if self.losses and self.losses[-1].step - start < self.steps / MOST_LOSSES:
            last = self.losses.pop()
            total = last.value * (last.step - start) + new.value * (new.step - last.step)
            new = Loss(new.step, total / (new.step - start))
        self.losses.append(new)

    def cut_back(self, step: int) -> None:
        self.losses = [each for each in self.losses if each.step <= step]
        self.checkpoints = [each for each in self.checkpoints if each.step <= step]


TrainingEvent: TypeAlias = History | Loss | Checkpoint
"""A run gives its history so far, and then what is to be added to it."""


class _RunFile(Struct):
    history: History


def _to_version_2(fields: dict[str, Any]) -> None:
    """Version 2 can pre-train, and thin out the numbers. Earlier runs did neither."""
    fields["history"]["recipe"]["noises"] = []


_FORMAT = JsonFormat(_RunFile, "record of a training run", upgrades=[_to_version_2])


def read_history(folder: Path) -> History | None:
    stored = _FORMAT.read(folder / RUN_FILE)
    return stored.history if stored else None


def write_history(folder: Path, history: History) -> None:
    _FORMAT.write(folder / RUN_FILE, _RunFile(history))
