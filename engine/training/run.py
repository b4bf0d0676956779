"""One training run, in a folder that is a model from its first step on."""

import copy
import statistics
import time
from collections.abc import Generator, Iterator
from pathlib import Path

import torch
from msgspec.structs import replace

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.models.devices import choose_device, reporting_memory
from beamscope.engine.models.lab import folder as files
from beamscope.engine.training.folders import holding, require_empty
from beamscope.engine.training.history import (
    Checkpoint,
    History,
    Loss,
    TrainingEvent,
    read_history,
    write_history,
)
from beamscope.engine.training.loop import Schedule, Trainer
from beamscope.engine.training.preparing import Prepared, check, prepare
from beamscope.engine.training.recipe import Numbers, Recipe
from beamscope.engine.training.watching import Watcher, token_losses

STATE_FILE = "training.state"  # In the safetensors format. Its name keeps it apart from the model's weights.
CHECKPOINTS = 16
_LOSSES = 200  # Reports in a run.
_LONGEST_SILENCE = 25  # Steps between two reports, which is also how soon a run can be stopped.
SAVED_EVERY = 20.0  # Seconds.


def train(
    recipe: Recipe, folder: Path, *, device: str = "auto", resume: bool = False
) -> Generator[TrainingEvent, None, None]:
    """Train a model into a new or empty folder, or with `resume` go on with the same recipe's run there.

    Closing the iterator pauses the run, and saves it. A resumed run ends with the weights that an
    uninterrupted one would have, on the same device with as many threads.
    """
    check(recipe)
    device, earlier = choose_device(device), _earlier_run(recipe, folder, resume)
    recipe = earlier.recipe if earlier else recipe
    if earlier and earlier.is_finished:
        yield earlier
        return
    has_begun = earlier is not None and (folder / STATE_FILE).is_file()
    prepared = prepare(recipe, folder if has_begun else None)
    if earlier and earlier.data_digest != prepared.digest:
        raise BeamscopeError(
            f"The training data has changed since the run in {folder} began. Start a new run."
        )
    with holding(folder), reporting_memory(device):
        yield from _Run(recipe, folder, prepared, device, earlier if has_begun else None).events()


def checkpoint_steps(steps: int) -> set[int]:
    """They are closer together early on, when most changes."""
    return {round(steps * (index / CHECKPOINTS) ** 1.5) for index in range(CHECKPOINTS + 1)}


class _Run:
    def __init__(
        self, recipe: Recipe, folder: Path, prepared: Prepared, device: str, earlier: History | None
    ) -> None:
        self._folder, self._module = folder, prepared.module.to(device)
        self._watcher = Watcher(prepared.tokenizer, prepared.data.held_out, prepared.data.probes)
        examples, settings = prepared.examples, recipe.defaults
        steps = earlier.steps if earlier else recipe.total_steps  # The default may have changed since.
        schedule = Schedule([len(each.target) for each in examples], settings.batch, recipe.seed)

        def loss(step: int) -> torch.Tensor:
            return token_losses(self._module, prepared.batch(schedule.batch(step), step)).mean()

        self._trainer = Trainer(self._module, loss, steps, settings.learning_rate, recipe.seed)
        if earlier:
            self._trainer.load(folder / STATE_FILE)
            earlier.cut_back(self._trainer.step)
        parameters = sum(each.numel() for each in self._module.parameters())
        self._history = earlier or History(
            recipe, steps, parameters, len(examples), prepared.digest, device, prepared.notes
        )
        if not earlier:
            self._history.add(self._watcher.checkpoint(self._module, 0, 0.0))
            write_history(folder, self._history)  # First: it is what marks the folder as a run's own.
            files.write_description(folder, self._module.config, prepared.tokenizer)
            self._save()

    def events(self) -> Iterator[TrainingEvent]:
        trainer, history = self._trainer, self._history
        yield copy.deepcopy(history)
        stops, every = (
            checkpoint_steps(history.steps),
            min(max(history.steps // _LOSSES, 1), _LONGEST_SILENCE),
        )
        saved = time.monotonic()
        began, recent = saved - history.checkpoints[-1].seconds, []
        try:
            while trainer.step < history.steps:
                recent.append(trainer.advance())
                new: list[Loss | Checkpoint] = []
                if trainer.step % every == 0 or trainer.step == history.steps:
                    new.append(Loss(trainer.step, statistics.fmean(recent)))
                    recent = []
                if trainer.step in stops:
                    new.append(self._watcher.checkpoint(self._module, trainer.step, time.monotonic() - began))
                for event in new:
                    history.add(event)
                if trainer.step == history.steps or time.monotonic() - saved > SAVED_EVERY:
                    self._save()
                    saved = time.monotonic()
                yield from new
        except (GeneratorExit, BeamscopeError):
            self._save()  # After any other interruption, a step may be half taken.
            raise

    def _save(self) -> None:
        """In this order, a kill between two files leaves a run that can be resumed."""
        files.write_weights(self._folder, self._module)
        write_history(self._folder, self._history)
        if self._history.is_finished:
            (self._folder / STATE_FILE).unlink(missing_ok=True)
        else:
            self._trainer.save(self._folder / STATE_FILE)


def _earlier_run(recipe: Recipe, folder: Path, resume: bool) -> History | None:
    earlier = read_history(folder) if folder.is_dir() else None
    if resume and earlier is None:
        raise BeamscopeError(f"{folder} holds no training run to resume.")
    if resume and earlier and _chosen(earlier.recipe) != _chosen(recipe):
        raise BeamscopeError(
            f"The run in {folder} has other settings. Resume it with those that it began with."
        )
    if not resume:
        require_empty(folder, is_resumable=earlier is not None and not earlier.is_finished)
    return earlier


def _chosen(recipe: Recipe) -> Recipe:
    """What the user chose. The lengths of the built-in lists are Beamscope's choice."""
    if isinstance(recipe.data, Numbers):
        return replace(recipe, data=replace(recipe.data, thinning=1))
    return recipe
