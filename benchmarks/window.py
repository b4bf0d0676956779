"""The real window with the real model: event-loop gaps, Stop and memory.

Needs a display: xvfb-run -s "-screen 0 1600x1000x24" .venv/bin/python -m benchmarks.window SENTENCES
"""

import argparse
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import psutil
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from beamscope.engine import Decoding
from beamscope.gui.shell.app import start
from beamscope.gui.shell.window import Window


def run_until(done: Callable[[], object]) -> list[float]:
    """Run the event loop, and return the gaps in ms between ticks of a 1 ms timer."""
    loop, timer, ticks = QEventLoop(), QTimer(timerType=Qt.TimerType.PreciseTimer), [time.perf_counter()]

    def tick() -> None:
        ticks.append(time.perf_counter())
        if done():
            loop.quit()

    timer.timeout.connect(tick)
    timer.start(1)
    loop.exec()
    timer.stop()
    return [1000 * (after - before) for before, after in pairwise(ticks)]


def translate(window: Window, text: str) -> list[float]:
    explore = window.explore
    explore.source.editor.setPlainText(text)
    QTimer.singleShot(0, explore.translate.trigger)
    session = explore.session
    return run_until(lambda: session.text == text and not session.busy and explore.refresher.idle)


def stop_latency(window: Window, text: str) -> float:
    """Milliseconds from Stop until the engine uses no more processor time."""
    explore = window.explore
    explore.source.editor.setPlainText(text)
    explore.change(decoding=Decoding(min_length=250))
    run_until(lambda: explore.inspection.steps > 10)
    engine = psutil.Process(explore.session.link.pid)
    began = last_busy = time.perf_counter()
    explore.stop.trigger()
    used = 0.0

    def quiet() -> bool:
        nonlocal used, last_busy
        if (now := sum(engine.cpu_times()[:2])) > used:
            used, last_busy = now, time.perf_counter()
        return time.perf_counter() - last_busy > 0.3

    run_until(quiet)
    return 1000 * (last_busy - began)


def megabytes() -> tuple[float, float]:
    """Of the window's process, and of all. Pages that forks share are counted once."""
    sizes = []
    for process in (me := psutil.Process(), *me.children(recursive=True)):
        with suppress(psutil.Error):
            sizes.append(process.memory_full_info().pss / 1e6)
    return sizes[0], sum(sizes)


def report_gaps(name: str, gaps: list[float]) -> None:
    print(f"Gaps {name}: worst {max(gaps):.0f} ms; {sum(gap > 50 for gap in gaps)} of {len(gaps)} over 50 ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", type=Path, help="at least 200 English sentences, one a line")
    lines = parser.parse_args().sentences.read_text("utf-8").splitlines()[:200]
    with tempfile.TemporaryDirectory() as folder:
        os.environ["BEAMSCOPE_CONFIG"] = folder
        _application = QApplication([])
        window = start()
        shown = time.perf_counter()
        run_until(lambda: time.perf_counter() > shown + 0.3)  # start.py measures the first paint.
        report_gaps("while loading", run_until(lambda: window.explore.session.info))
        gaps, memory = [], []
        for line in lines:
            gaps += translate(window, line)
            memory.append(megabytes()[1])
        report_gaps(f"over {len(lines)} translations", gaps)
        quarters = ", ".join(f"{statistics.mean(memory[i : i + 50]):.0f}" for i in range(0, len(memory), 50))
        print(f"Memory of all processes: peak {max(memory):.0f} MB; means of each 50: {quarters} MB")
        window.explore.change(decoding=Decoding(beams=12, min_length=60))
        report_gaps("at width 12 and 60 steps", translate(window, lines[1]))
        long = [line for line in lines if 25 <= len(line.split()) <= 45][:20]
        for width in (4, 12):
            window.explore.change(decoding=Decoding(beams=width, max_length=200))  # So that none is cached.
            gaps = [gap for line in long for gap in translate(window, line)]
            report_gaps(f"over {len(long)} sentences of 25 to 45 words at width {width}", gaps)
        stops = [stop_latency(window, line) for line in lines[:10]]
        print(f"Stop: median {statistics.median(stops):.0f} ms, worst {max(stops):.0f} ms")
        window.close()


if __name__ == "__main__":
    main()
