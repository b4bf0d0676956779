"""bart-base under each kind of noise, on runs of three sentences from a news text."""

import argparse
from pathlib import Path
from statistics import mean

from beamscope.engine import Translator
from beamscope.engine.analysis.reconstruction import DENOISER, Reconstruction
from beamscope.engine.text.noise import NOISES, WORD_RATE, corrupt_each_way, sentence_spans


def paragraphs(lines: list[str]) -> list[str]:
    """Three lines out of every thirty, where they are three sentences of 25 to 60 words in all."""
    runs = (" ".join(lines[start : start + 3]) for start in range(0, len(lines) - 3, 30))
    return [run for run in runs if 25 <= len(run.split()) <= 60 and len(sentence_spans(run)) == 3]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="English, one sentence a line")
    parser.add_argument("--count", type=int, default=20, help="paragraphs")
    arguments = parser.parse_args()
    bart = Translator.load(DENOISER, device="cpu")
    found: dict[str, list[Reconstruction]] = {name: [] for name in ("none", *NOISES)}
    for seed, text in enumerate(
        paragraphs(arguments.file.read_text("utf-8").splitlines())[: arguments.count]
    ):
        found["none"].append(bart.reconstruct(text, text))
        for corruption in corrupt_each_way(text, WORD_RATE, seed):
            found[corruption.noise].append(bart.reconstruct(text, corruption.corrupted))
    for name, results in found.items():
        restored = sum(each.text == each.original for each in results)
        copied = sum(each.text == each.corrupted for each in results)
        loss = mean(each.loss for each in results)
        print(f"{name:<12} loss {loss:.4f}, restored {restored}, copied {copied}, of {len(results)}")


if __name__ == "__main__":
    main()
