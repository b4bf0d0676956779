"""The README's screenshot and recording, taken from the real window. ImageMagick makes the GIF.

Needs a display: xvfb-run -s "-screen 0 1600x1000x24" .venv/bin/python -m benchmarks.pictures
"""

import os
import subprocess
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from beamscope.gui.app import start
from beamscope.gui.window import Window
from benchmarks.window import run_until, translate

_DOCS = Path(__file__).parent.parent / "docs"
_PHRASES = ("The ferry is late", " because of the storm", ", so we missed our train.")
_FRAME_MS = 40


def pause(seconds: float) -> None:
    end = time.perf_counter() + seconds
    run_until(lambda: time.perf_counter() > end)


def record(window: Window) -> list[tuple[float, QImage]]:
    """Typing with pauses, then a replay. Each frame has the time at which it was on screen."""
    frames: list[tuple[float, QImage]] = []

    def grab() -> None:
        image = window.screen().grabWindow(window.winId()).toImage()
        if not frames or image != frames[-1][1]:
            frames.append((time.perf_counter(), image))

    explore, camera = window.explore, QTimer(interval=_FRAME_MS)
    playback = explore.panels.playback
    translate(window, "")
    camera.timeout.connect(grab)
    camera.start()
    for phrase in _PHRASES:
        for letter in phrase:
            QTest.keyClicks(explore.source.editor, letter)
            pause(0.04)
        pause(1.8)
    playback.speed.setCurrentText("2×")
    playback.play.trigger()
    run_until(lambda: not playback.playing)
    pause(2)
    camera.stop()
    return [*frames, (time.perf_counter(), frames[-1][1])]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["BEAMSCOPE_CONFIG"] = folder
        QApplication([]).setCursorFlashTime(0)
        window = start()
        pause(0.5)
        translate(window, window.explore.session.text + " ")
        pause(1)
        window.grab().save(str(_DOCS / "explore.png"))
        window.resize(1280, 760)
        command = ["convert", "-loop", "0"]
        for number, ((shown, image), (replaced, _)) in enumerate(pairwise(record(window))):
            image.save(name := f"{folder}/{number}.png")
            command += ["-delay", str(max(2, round(100 * (replaced - shown)))), name]
        window.close()
        subprocess.run([*command, "+dither", "-layers", "Optimize", _DOCS / "search.gif"], check=True)


if __name__ == "__main__":
    main()
