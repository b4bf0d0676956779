"""Teaching with the default settings: its time, its gain on a test set, its loss on news, and decoding speed.

Each set is two line-aligned files, named without their language's extension.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import psutil
import sacrebleu

from beamscope.engine import Translator
from beamscope.engine.registry.info import STARTER_MODEL
from beamscope.engine.storage.parallel import read_parallel

_TIMED = 20  # Sentences, each decoded by one model and then by the other.


def teach(arguments: argparse.Namespace, folder: Path) -> None:
    """As a user would, so that the time includes starting, loading, comparing and calibrating."""
    source, target = _files(arguments.memory, arguments.to)
    command = [
        "teach",
        f"--source={source}",
        f"--target={target}",
        f"--to={arguments.to}",
        f"--output={folder}",
    ]
    began = time.perf_counter()
    subprocess.run([sys.executable, "-m", "beamscope.cli", *command, "--model", arguments.model], check=True)
    used = psutil.Process().cpu_times()
    print(
        f"\nTaught in {time.perf_counter() - began:.0f} s ({used.children_user + used.children_system:.0f} "
        f"processor seconds); {sum(each.stat().st_size for each in folder.iterdir()) / 1e6:.1f} MB",
        flush=True,
    )


def score(models: list[Translator], stem: Path, target: str, count: int | None) -> None:
    pairs = read_parallel(_files(stem, target))
    sources, references = zip(*pairs[:: max(len(pairs) // count, 1) if count else 1][:count], strict=True)
    outputs = [[each.best.text for each in model.translate_many(sources, target=target)] for model in models]
    for title, metric in (("chrF", sacrebleu.corpus_chrf), ("BLEU", sacrebleu.corpus_bleu)):
        before, after = (metric(each, [references]).score for each in outputs)
        print(
            f"{stem.name}, {len(sources)} lines: {title} {before:.1f} to {after:.1f} ({after - before:+.1f})"
        )


def speed(models: list[Translator], stem: Path, target: str) -> None:
    """Per decoding step, since the two models write different texts."""
    ratios = []
    for number, (source, _) in enumerate(read_parallel(_files(stem, target))[:_TIMED]):
        seconds = [0.0, 0.0]
        for index in (1, 0) if number % 2 else (0, 1):
            began = time.process_time()
            steps = len(models[index].translate(source, target=target).steps)
            seconds[index] = (time.process_time() - began) / steps
        ratios.append(seconds[1] / seconds[0])
    print(f"A step of the taught model takes {median(ratios):.2f} of the base model's time")


def _files(stem: Path, target: str) -> list[Path]:
    return [Path(f"{stem}.en"), Path(f"{stem}.{target}")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("memory", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("news", type=Path)
    parser.add_argument("--to", default="de")
    parser.add_argument("--model", default=STARTER_MODEL)
    parser.add_argument("--news-lines", type=int, default=300)
    parser.add_argument("--keep", type=Path, help="the taught model's folder; one that exists is only scored")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["BEAMSCOPE_CONFIG"] = scratch  # The model stays off the user's list.
        folder = arguments.keep or Path(scratch) / "taught"
        if not folder.exists():
            teach(arguments, folder)
        models = [Translator.load(name) for name in (arguments.model, folder)]
        score(models, arguments.test, arguments.to, None)
        score(models, arguments.news, arguments.to, arguments.news_lines)
        speed(models, arguments.news, arguments.to)


if __name__ == "__main__":
    main()
