"""Speed beside generate() and CTranslate2, as medians of ratios between runs that follow each other."""

import argparse
import statistics
import time
from pathlib import Path

import torch

from benchmarks.systems import for_ctranslate2, subject_named
from benchmarks.workers import Worker

QUICKEST = ("ct2-float32", "ct2-int8", "ct2-int8-packed")
RIVALS: dict[str, list[tuple[str, tuple[str, ...]]]] = {  # Where there are several, the quickest counts.
    "sentence": [("exact", ("generate",)), ("exact", ("ct2-float32",)), ("fast", QUICKEST)],
    "file": [("exact", ("ct2-float32",)), ("fast", QUICKEST[1:2])],
}
_REST = 0.03  # Seconds for the last engine's threads to stop spinning.


def interleave(systems: dict[str, Worker], works: list[list[str]]) -> dict[str, list[float]]:
    """Each system's seconds for each work. Who goes first changes every time."""
    seconds: dict[str, list[float]] = {name: [] for name in systems}
    outputs: dict[str, list[str]] = {name: [] for name in systems}
    for number, lines in enumerate(works):
        for name in list(systems)[:: -1 if number % 2 else 1]:
            time.sleep(_REST)
            texts, took = systems[name].run(lines)
            outputs[name] += texts
            seconds[name].append(took)
    for name, texts in outputs.items():
        same = sum(map(str.__eq__, texts, outputs["exact"]))
        print(
            f"  {name}: {1000 * sum(seconds[name]) / len(texts):.1f} ms a sentence; {same} texts as exact's"
        )
    return seconds


def contenders(rivals: tuple[str, ...], systems: dict[str, Worker], line: str) -> tuple[str, ...]:
    """Those that may prove quickest. Forced onto MKL, CTranslate2 is many times slower on some processors."""
    if len(rivals) == 1:
        return rivals
    seconds = {name: systems[name].run([line])[1] for name in rivals}
    return tuple(name for name in rivals if seconds[name] < 3 * min(seconds.values()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", choices=RIVALS, help="one sentence with a full trace, or a whole file")
    parser.add_argument("sentences", type=Path, help="English, one a line")
    parser.add_argument("--models", nargs="+", choices=["t5", "opus", "chat"], default=["t5", "opus"])
    parser.add_argument("--count", type=int, help="default: 40 sentences, or a file of 1,000")
    parser.add_argument("--rounds", type=int, default=3, help="times that the file is translated")
    parser.add_argument("--device", default="cpu", help="on a GPU or for chat, only generate() is compared")
    arguments = parser.parse_args()
    single = arguments.work == "sentence"
    count = arguments.count or (40 if single else 1000)
    lines = arguments.sentences.read_text("utf-8").splitlines()
    lines = lines[:: max(len(lines) // count, 1)][:count]
    works = [[line] for line in lines] if single else [lines] * arguments.rounds
    for model in arguments.models:
        print(f"{model}, {len(lines)} sentences, {torch.get_num_threads()} threads")
        subject = subject_named(model, arguments.sentences)
        pairs: list[tuple[str, tuple[str, ...]]] = [("exact", ("generate",)), ("fast", ("generate",))]
        if arguments.device == "cpu" and model != "chat":
            pairs = RIVALS[arguments.work]
            for_ctranslate2(subject)
        names = dict.fromkeys(name for ours, rivals in pairs for name in (ours, *rivals))
        systems = {name: Worker(name, subject, arguments.device, record=single) for name in names}
        pairs = [(ours, contenders(rivals, systems, lines[0])) for ours, rivals in pairs]
        timed = {name: systems[name] for ours, rivals in pairs for name in (ours, *rivals)}
        seconds = interleave(timed, works)
        for worker in systems.values():
            worker.close()
        for ours, rivals in pairs:
            _, theirs = min((sum(seconds[name]), name) for name in rivals)
            ratios = sorted(b / a for a, b in zip(seconds[ours], seconds[theirs], strict=True))
            low, high = ratios[len(ratios) // 4], ratios[-1 - len(ratios) // 4]
            print(f"  {ours} is {statistics.median(ratios):.2f}x {theirs} ({low:.2f} to {high:.2f})")


if __name__ == "__main__":
    main()
