"""The Lab's models with their default settings: how long they train, and how many fresh lists they get right.

Times are processor seconds on one thread, preparation and checkpoints included.
"""

import argparse
import random
import tempfile
import time
from itertools import permutations
from pathlib import Path
from typing import get_args

import torch

from beamscope.engine.models.lab import folder as files
from beamscope.engine.models.lab.config import Architecture
from beamscope.engine.training import numbers
from beamscope.engine.training.recipe import Direction, Numbers, Recipe
from beamscope.engine.training.run import train
from beamscope.engine.training.watching import translations

_LISTS = 200  # Of each length.


def right(folder: Path, direction: Direction, length: int) -> float:
    """The share of fresh lists of this length whose greedy translation is wholly right."""
    examples = numbers.draw(random.Random(f"fresh {length}"), [direction], [length], _LISTS)
    outputs = translations(files.read_module(folder), files.read_tokenizer(folder), examples)
    return sum(output == each.target for output, each in zip(outputs, examples, strict=True)) / _LISTS


def report(name: str, recipe: Recipe, tests: dict[str, tuple[Direction, int]]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        began = time.process_time()
        list(train(recipe, Path(folder), device="cpu"))
        seconds = time.process_time() - began
        shares = (f"{label} {right(Path(folder), *test):.1%}" for label, test in tests.items())
        print(f"{name}: {seconds:.0f} s; wholly right: {', '.join(shares)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", default=[*get_args(Architecture), "zero-shot"])
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    for name in arguments.runs:
        if name == "zero-shot":
            pairs = tuple((a, b) for a, b in permutations(numbers.LANGUAGES, 2) if {a, b} != {"de", "fr"})
            recipe = Recipe("stacked", Numbers(pairs, longest=1), steps=2500, seed=arguments.seed)
            report(name, recipe, {"de-fr": (("de", "fr"), 1), "fr-de": (("fr", "de"), 1)})
        else:
            tests = {f"{length} numbers": (("en", "de"), length) for length in range(1, 6)}
            report(name, Recipe(name, seed=arguments.seed), tests)


if __name__ == "__main__":
    main()
