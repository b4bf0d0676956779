"""The Lab's models with their default settings: how long they train, and how many fresh lists they get right.

Times are processor seconds on one thread, preparation and checkpoints included. `window` needs a display:
it trains in the real Lab, in turn with a bare PyTorch loop, and compares their processor time and its memory.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path
from typing import NamedTuple, get_args
from unittest.mock import patch

import psutil
import torch
import torch.nn.functional as F
from msgspec.structs import replace
from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import QApplication

from beamscope.engine.models.lab.config import PAD, Architecture
from beamscope.engine.training.experiments import ALL_OTHER_PAIRS
from beamscope.engine.training.judging import Judge, fresh_lists
from beamscope.engine.training.loop import Schedule
from beamscope.engine.training.preparing import prepare
from beamscope.engine.training.recipe import Direction, Recipe
from beamscope.engine.training.run import train
from beamscope.engine.training.subwords import padded
from beamscope.gui.lab import trainer as lab_trainer
from beamscope.gui.lab.workspace import Lab
from beamscope.gui.session.preferences import Preferences, save_preferences
from beamscope.gui.shell.window import Window


def right(folder: Path, direction: Direction, length: int) -> float:
    """The share of fresh lists of this length whose greedy translation is wholly right."""
    return Judge(folder).result("", fresh_lists(direction, length)).right


def report(name: str, recipe: Recipe, tests: dict[str, tuple[Direction, int]]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        began = time.process_time()
        list(train(recipe, Path(folder), device="cpu"))
        seconds = time.process_time() - began
        shares = (f"{label} {right(Path(folder), *test):.1%}" for label, test in tests.items())
        print(f"{name}: {seconds:.0f} s; wholly right: {', '.join(shares)}", flush=True)


def bare_loop(recipe: Recipe) -> float:
    """Processor seconds for the same batches and the same optimiser, with nothing watched or saved."""
    prepared, settings = prepare(recipe), recipe.defaults
    module, examples = prepared.module.train(), prepared.examples
    schedule = Schedule([len(each.target) for each in examples], settings.batch, recipe.seed)
    optimiser = torch.optim.Adam(module.parameters(), betas=(0.9, 0.98), fused=True)
    rates = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, settings.learning_rate, recipe.total_steps, cycle_momentum=False
    )
    began = time.process_time()
    for step in range(recipe.total_steps):
        batch = [examples[index] for index in schedule.batch(step)]
        source, target = (padded([each[side] for each in batch], torch.device("cpu")) for side in (0, 1))
        logits = module.read_out(module(source, target).layers[-1])
        optimiser.zero_grad()
        F.cross_entropy(logits.flatten(0, 1), target.flatten(), ignore_index=PAD).backward()
        torch.nn.utils.clip_grad_norm_(module.parameters(), 1.0)
        optimiser.step()
        rates.step()
    return time.process_time() - began


class Usage(NamedTuple):
    window: float  # Processor seconds.
    children: float
    wall: float
    sizes: list[tuple[float, float]]  # Megabytes of the window and of the training, after each quarter.


def in_window(lab: Lab, recipe: Recipe) -> Usage:
    """From the first step to the last."""
    trainer, me, loop = lab.trainer, psutil.Process(), QEventLoop()
    clocks: dict[str, tuple[float, float, float]] = {}
    sizes: list[tuple[float, float]] = []

    def note_state() -> None:
        children = sum(sum(each.cpu_times()[:2]) for each in me.children(recursive=True))
        clocks[trainer.state] = time.process_time(), children, time.monotonic()
        if trainer.state in ("saving", "stopped"):
            loop.quit()

    def note_memory() -> None:
        if trainer.current and trainer.current.history.step >= recipe.total_steps * (len(sizes) + 1) / 4:
            child = psutil.Process(trainer.link.pid)
            sizes.append((me.memory_info().rss / 1e6, child.memory_info().rss / 1e6))

    trainer.changed.connect(note_state)
    trainer.advanced.connect(note_memory)
    trainer.start(recipe, "cpu")
    loop.exec()
    trainer.changed.disconnect(note_state)
    trainer.advanced.disconnect(note_memory)
    window, children, wall = (b - a for a, b in zip(clocks["training"], clocks["saving"], strict=True))
    return Usage(window, children, wall, sizes)


def compare_with_bare_loop(recipe: Recipe, rounds: int) -> None:
    with tempfile.TemporaryDirectory() as folder, patch.object(lab_trainer, "_MOST_THREADS", 1):
        os.environ["BEAMSCOPE_CONFIG"] = folder
        save_preferences(settings := Path(folder, "settings.json"), Preferences(text=""))
        application = QApplication([])
        window = Window(settings)
        window.show()
        window.workspaces.go_to("Lab")
        assert window.lab.workspace is not None
        for _ in range(rounds):
            used, bare = in_window(window.lab.workspace, recipe), bare_loop(recipe)
            memory = ", ".join(f"{ours:.0f} + {theirs:.0f}" for ours, theirs in used.sizes)
            print(
                f"{(used.window + used.children) / bare:.2f}x: bare {bare:.1f} s, "
                f"training {used.children:.1f} s, window {used.window:.1f} s over {used.wall:.0f} s; "
                f"MB: {memory}",
                flush=True,
            )
        window.close()
        application.quit()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", default=[*get_args(Architecture), "zero-shot"])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=3, help="for window")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    for name in arguments.runs:
        if name == "window":
            compare_with_bare_loop(Recipe("attention", seed=arguments.seed), arguments.rounds)
        elif name == "zero-shot":
            recipe = replace(ALL_OTHER_PAIRS.recipe, seed=arguments.seed)
            report(name, recipe, {"de-fr": (("de", "fr"), 1), "fr-de": (("fr", "de"), 1)})
        else:
            tests = {f"{length} numbers": (("en", "de"), length) for length in range(1, 6)}
            report(name, Recipe(name, seed=arguments.seed), tests)


if __name__ == "__main__":
    main()
