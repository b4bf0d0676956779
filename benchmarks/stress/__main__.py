"""Random moves in the real window. It ends with a traceback at the first fault.

Needs a display: xvfb-run -s "-screen 0 1600x1000x24" .venv/bin/python -m benchmarks.stress
The projects, settings and trained models lie on a 96 MB tmpfs, which Linux's `unshare` mounts for the run.
"""

import argparse
import faulthandler
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil
from PySide6.QtWidgets import QApplication

from beamscope.engine.registry.info import STARTER_MODEL
from benchmarks.stress.disk import SmallDisk, run_on_small_disk
from benchmarks.stress.file_moves import FILES, FULL_DISK
from benchmarks.stress.moves import EVERYDAY, REOPENING, ROAMING
from benchmarks.stress.run import stress
from benchmarks.stress.scene import PATIENCE, Scene
from benchmarks.stress.training_moves import TRAINING
from benchmarks.window import megabytes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moves", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--models", nargs="+", default=[STARTER_MODEL, "google/flan-t5-small"])
    parser.add_argument("--stay", action="store_true", help="never close the window, so that leaks add up")
    parser.add_argument("--no-full-disk", action="store_true", help="for a system without `unshare`")
    parser.add_argument("--on-small-disk", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if not (arguments.no_full_disk or arguments.on_small_disk):
        return run_on_small_disk("benchmarks.stress", sys.argv[1:])
    disk = SmallDisk(arguments.on_small_disk) if arguments.on_small_disk else None
    memory, began = [], time.monotonic()

    def watch(number: int) -> None:
        faulthandler.dump_traceback_later(2 * PATIENCE, exit=True)  # A blocked event loop can check nothing.
        if number % 10 == 0:  # The window's share of shared pages would change with the number of engines.
            memory.append((psutil.Process().memory_info().rss / 1e6, megabytes()[1]))
        if number % 100 == 0:
            print(f"{number} moves, {time.monotonic() - began:.0f} s, {memory[-1][0]:.0f} MB", flush=True)
        if number == arguments.moves:
            faulthandler.cancel_dump_traceback_later()

    faulthandler.enable()
    with tempfile.TemporaryDirectory() as elsewhere:
        folder = arguments.on_small_disk or Path(elsewhere)
        os.environ.update(BEAMSCOPE_CONFIG=str(folder), HF_HUB_OFFLINE="1")
        _application = QApplication([])
        moves = [*EVERYDAY, *ROAMING, *FILES, *TRAINING, *(FULL_DISK if disk else ())]
        moves += [] if arguments.stay else REOPENING
        scene = Scene(folder, Path(elsewhere, "client"), arguments.models, disk)
        outcome = stress(scene, moves, arguments.moves, arguments.seed, watch)
    print("No fault in", ", ".join(f"{count} {name}" for name, count in outcome.moves.most_common()))
    print(f"{outcome.kills} engines killed; {outcome.on_full_disk} moves on a full disk")
    print("Checked afresh:", ", ".join(f"{count} {name}" for name, count in outcome.verified.items()))
    print(f"It took {time.monotonic() - began:.0f} s")
    print(f"Slowest move: {outcome.slowest[0]:.2f} s, {outcome.slowest[1]}")
    size = len(memory) // 5
    for title, values in zip(("the window", "all processes"), zip(*memory, strict=True), strict=True):
        fifths = (statistics.median(values[i * size : (i + 1) * size]) for i in range(5))
        print(f"Memory of {title}, median of each fifth: {', '.join(f'{each:.0f}' for each in fifths)} MB")
    return 0


if __name__ == "__main__":
    sys.exit(main())
