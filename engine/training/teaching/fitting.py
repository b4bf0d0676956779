"""Training an adapter until the loss on held-out pairs stops falling."""

import math
import time
from collections.abc import Generator, Sequence
from pathlib import Path

import torch
from torch import Tensor

from beamscope.engine.models.lora import Encoded, Student
from beamscope.engine.training.loop import Trainer, token_batches
from beamscope.engine.training.teaching.plan import Checked, Loss, Stepped

RATE = 0.002  # At its peak.
BATCH_TOKENS = 640  # Of both sides.
TOKEN_BUDGET = 180_000
"""What a run reads by default, unless one epoch is more."""
MOST_EPOCHS = 3  # After two, the held-out loss of a small memory rises again.
CHECKS = 6  # Of the held-out loss in a run, or more in a long one.
PATIENCE = 3  # Checks in a row without a new best, after which the run stops.
SAVED_EVERY = 20.0  # Seconds.
_FEWEST_STEPS = 16  # In an epoch. Little text is cut into smaller batches.
_MOST_UNCHECKED = 500  # Steps.


def default_epochs(examples: Sequence[Encoded]) -> float:
    return min(max(TOKEN_BUDGET / sum(_lengths(examples)), 1), MOST_EPOCHS)


def schedule(examples: Sequence[Encoded], epochs: float, seed: int) -> list[list[Encoded]]:
    """Each step's batch."""
    return _batches(examples, min(BATCH_TOKENS, sum(_lengths(examples)) // _FEWEST_STEPS + 1), epochs, seed)


class Fitting:
    """A run that can be left at any event. It goes on from its `state` file, if there is one."""

    def __init__(
        self,
        student: Student,
        batches: Sequence[Sequence[Encoded]],
        held_out: Sequence[Encoded],
        seed: int,
        state: Path,
    ) -> None:
        self._student, self._steps, self._state = student, len(batches), state
        self._held_out = _batches(held_out, BATCH_TOKENS, 1, 0)
        count = max(CHECKS, self._steps // _MOST_UNCHECKED)
        self._checks = {math.ceil(self._steps * index / count) for index in range(count + 1)}

        def loss(step: int) -> Tensor:
            total, tokens = student.summed_loss(batches[step])
            return total / tokens

        self._trainer = Trainer(student.trainable, loss, self._steps, RATE, seed)
        self.losses: list[Loss] = []
        self.held_out_losses: list[Loss] = []
        self._best = self._weights()
        if state.is_file():
            extras = self._trainer.load(state)
            self.losses, self.held_out_losses = _read_losses(extras["losses"]), _read_losses(extras["checks"])
            self._best = extras["best"]

    def events(self, *, finish: bool = False) -> Generator[Stepped | Checked, None, None]:
        """When they end, the student has the weights that did best. Closing the iterator saves the run.

        With `finish`, no more steps are taken.
        """
        trainer, began, first = self._trainer, time.monotonic(), self._trainer.step
        saved = began
        try:
            while True:
                is_last = finish or trainer.step >= self._steps
                if (is_last or trainer.step in self._checks) and trainer.step not in dict(
                    self.held_out_losses
                ):
                    yield Checked(self._check())
                if is_last or self._has_stalled():
                    break
                if time.monotonic() - saved > SAVED_EVERY:
                    self._save()
                    saved = time.monotonic()
                value = trainer.advance()
                self.losses.append(Loss(trainer.step, value))
                pace = (time.monotonic() - began) / (trainer.step - first + self._head_start(first))
                yield Stepped(self.losses[-1], pace * (self._steps - trainer.step))
        except GeneratorExit:
            self._save()  # After any other interruption, a step may be half taken.
            raise
        self._save()
        torch.nn.utils.vector_to_parameters(
            self._best.to(self._student.trainable[0].device), self._student.trainable
        )

    def _head_start(self, first: int) -> float:
        """About how many steps the opening check is worth. Without gradients, a batch takes half as long."""
        return len(self._held_out) / 2 if first == 0 else 0

    @torch.no_grad()
    def _check(self) -> Loss:
        totals, tokens = zip(*map(self._student.summed_loss, self._held_out), strict=True)
        loss = Loss(self._trainer.step, float(sum(totals)) / sum(tokens))
        if all(loss.value < each.value for each in self.held_out_losses):
            self._best = self._weights()
        self.held_out_losses.append(loss)
        return loss

    def _has_stalled(self) -> bool:
        values = [each.value for each in self.held_out_losses]
        return len(values) - 1 - values.index(min(values)) >= PATIENCE

    def _weights(self) -> Tensor:
        return torch.nn.utils.parameters_to_vector(self._student.trainable).detach().cpu()

    def _save(self) -> None:
        losses, checks = (
            torch.tensor(each, dtype=torch.float64) for each in (self.losses, self.held_out_losses)
        )
        self._trainer.save(self._state, {"best": self._best, "losses": losses, "checks": checks})


def _batches(examples: Sequence[Encoded], tokens: int, epochs: float, seed: int) -> list[list[Encoded]]:
    batches = token_batches(_lengths(examples), tokens, epochs, seed)
    return [[examples[index] for index in batch] for batch in batches]


def _lengths(examples: Sequence[Encoded]) -> list[int]:
    return [len(each.source) + len(each.labels) for each in examples]


def _read_losses(rows: Tensor) -> list[Loss]:
    return [Loss(int(step), value) for step, value in rows.tolist()]
