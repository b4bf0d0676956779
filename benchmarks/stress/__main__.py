"""Random moves in the real window. It ends with a traceback at the first fault.

Needs a display: xvfb-run -s "-screen 0 1600x1000x24" .venv/bin/python -m benchmarks.stress
"""

import argparse
import faulthandler
import os
import statistics
import tempfile
from pathlib import Path

from PySide6.QtWidgets import QApplication

from beamscope.engine.registry.info import STARTER_MODEL
from benchmarks.stress.moves import EVERYDAY, REOPENING, ROAMING
from benchmarks.stress.run import stress
from benchmarks.stress.scene import PATIENCE, Scene
from benchmarks.window import megabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moves", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--models", nargs="+", default=[STARTER_MODEL, "google/flan-t5-small"])
    parser.add_argument("--stay", action="store_true", help="never close the window, so that leaks add up")
    arguments = parser.parse_args()
    memory = []

    def watch(number: int) -> None:
        faulthandler.dump_traceback_later(2 * PATIENCE, exit=True)  # A blocked event loop can check nothing.
        if number % 10 == 0:
            memory.append(megabytes())
        if number == arguments.moves:
            faulthandler.cancel_dump_traceback_later()

    faulthandler.enable()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(BEAMSCOPE_CONFIG=folder, HF_HUB_OFFLINE="1")
        _application = QApplication([])
        moves = EVERYDAY + ROAMING + REOPENING * (not arguments.stay)
        outcome = stress(Scene(Path(folder), arguments.models), moves, arguments.moves, arguments.seed, watch)
    print("No fault in", ", ".join(f"{count} {name}" for name, count in outcome.moves.most_common()))
    print(f"{outcome.kills} engines killed; {outcome.verified} results matched fresh searches")
    print(f"Slowest move: {outcome.slowest[0]:.2f} s, {outcome.slowest[1]}")
    size = len(memory) // 5
    for title, values in zip(("the window", "all processes"), zip(*memory, strict=True), strict=True):
        fifths = (statistics.median(values[i * size : (i + 1) * size]) for i in range(5))
        print(f"Memory of {title}, median of each fifth: {', '.join(f'{each:.0f}' for each in fifths)} MB")


if __name__ == "__main__":
    main()
