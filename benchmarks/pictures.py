"""The README's screenshot and recording, taken from the real window. ffmpeg makes the GIF.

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

from beamscope.gui.shell.app import start
from beamscope.gui.shell.window import Window
from benchmarks.window import run_until, translate

_DOCS = Path(__file__).parent.parent / "docs"
_PHRASES = (
    "The ferry company said on Monday that all crossings had been cancelled",
    " because of the storm, and that passengers would get their money back within a week.",
)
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
            pause(0.012)
        pause(2.5)
    playback.speed.setCurrentText("8×")
    playback.play.trigger()
    run_until(lambda: not playback.playing)
    pause(2)
    camera.stop()
    return [*frames, (time.perf_counter(), frames[-1][1])]


def write_gif(frames: list[tuple[float, QImage]], folder: Path) -> None:
    script = ["ffconcat version 1.0"]
    for number, ((shown, image), (replaced, _)) in enumerate(pairwise(frames)):
        image.save(str(folder / f"{number}.png"))
        script += [f"file {number}.png", f"duration {replaced - shown:.2f}"]
    (folder / "frames.txt").write_text("\n".join([*script, script[-2]]))
    colours = "split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=none"
    options = ["-y", "-v", "error", "-i", str(folder / "frames.txt"), "-vf", colours, "-fps_mode", "vfr"]
    subprocess.run(["ffmpeg", *options, _DOCS / "search.gif"], check=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["BEAMSCOPE_CONFIG"] = folder
        QApplication([]).setCursorFlashTime(0)
        window = start()
        window.resize(1280, 720)
        pause(0.5)
        translate(window, window.explore.session.text + " ")
        window.model_notice.hide()  # The pictures are of t5-small, whichever model is on offer.
        pause(1)
        window.grab().save(str(_DOCS / "explore.png"))
        frames = record(window)
        window.close()
        write_gif(frames, Path(folder))


if __name__ == "__main__":
    main()
