"""The Lab's models on real sentences: BLEU on Multi30k's validation set with default settings.

Times are processor seconds on one thread, preparation and checkpoints included.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path
from typing import get_args

import sacrebleu
import torch

from beamscope.engine import Translator
from beamscope.engine.models.lab.config import Architecture
from beamscope.engine.training.recipe import ParallelFiles, Recipe
from beamscope.engine.training.run import train


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("architectures", nargs="*", default=get_args(Architecture))
    parser.add_argument("--steps", type=int)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    data = Path(os.environ["BEAMSCOPE_TEST_DATA"]) / "multi30k"
    files = ParallelFiles(str(data / "train.en"), str(data / "train.de"), ("en", "de"))
    sources, references = ((data / f"val.{code}").read_text("utf-8").splitlines() for code in ("en", "de"))
    for name in arguments.architectures:
        recipe = Recipe(name, files, steps=arguments.steps)
        with tempfile.TemporaryDirectory() as folder:
            began = time.process_time()
            list(train(recipe, Path(folder), device="cpu"))
            seconds = time.process_time() - began
            results = Translator.load(folder, device="cpu").translate_many(sources, target="de")
            bleu = sacrebleu.corpus_bleu([result.best.text for result in results], [references])
        print(f"{name}: {recipe.total_steps:,} steps, {seconds:.0f} s, BLEU {bleu.score:.1f}", flush=True)


if __name__ == "__main__":
    main()
