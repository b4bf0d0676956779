"""The Lab's models with their default settings: how long they train, and how many fresh lists they get right.

Times are processor seconds on one thread, preparation and checkpoints included.
"""

import argparse
import random
import tempfile
import time
from pathlib import Path
from typing import get_args

import torch

from beamscope.engine.models.lab import folder as files
from beamscope.engine.models.lab.config import Architecture
from beamscope.engine.training import numbers
from beamscope.engine.training.recipe import Direction, Recipe
from beamscope.engine.training.run import train
from beamscope.engine.training.watching import translations

_LISTS = 200  # Of each length.


def right(folder: Path, direction: Direction, length: int) -> float:
    """The share of fresh lists of this length whose greedy translation is wholly right."""
    examples = numbers.draw(random.Random(f"fresh {length}"), [direction], [length], _LISTS)
    outputs = translations(files.read_module(folder), files.read_tokenizer(folder), examples)
    return sum(output == each.target for output, each in zip(outputs, examples, strict=True)) / _LISTS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("architectures", nargs="*", default=get_args(Architecture))
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    for architecture in arguments.architectures:
        with tempfile.TemporaryDirectory() as name:
            began = time.process_time()
            list(train(Recipe(architecture, seed=arguments.seed), Path(name), device="cpu"))
            seconds = time.process_time() - began
            shares = (f"{right(Path(name), ('en', 'de'), length):.0%}" for length in range(1, 6))
            print(
                f"{architecture}: {seconds:.0f} s; right at 1 to 5 numbers: {', '.join(shares)}", flush=True
            )


if __name__ == "__main__":
    main()
