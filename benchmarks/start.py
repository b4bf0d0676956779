"""How long Beamscope takes to start: the first paint, the first translation, and one sentence by command.

Needs a display: xvfb-run -s "-screen 0 1600x1000x24" .venv/bin/python -m benchmarks.start
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time

from beamscope.gui.session.plan import Setup
from beamscope.gui.session.preferences import Preferences, save_preferences, settings_path

_SENTENCE = "The government said on Tuesday that it would publish the results of the inquiry next week."
# Each script calls `done` at the moment that is measured. It adds up the time of all their processes.
_DONE = """
import os, time
def done(*_):
    now, used = time.time(), time.process_time()
    import psutil
    for child in psutil.Process().children(recursive=True):
        used += sum(child.cpu_times()[:4])
    print(now, used + sum(os.times()[2:4]), flush=True)
    os._exit(0)
"""
_EMPTY_WINDOW = """
from PySide6.QtWidgets import QApplication, QWidget
class Empty(QWidget):
    paintEvent = done
app = QApplication([]); window = Empty(); window.show(); app.exec()
"""
# The command's own path to the window, ended when the search's panel is painted in some state.
_WINDOW = """
from beamscope.cli import main
def start_engine(start=main._start_engine):
    start()
    from beamscope.gui.inspection.map_view import MapView
    def paint(self, event, paint=MapView.paintEvent):
        paint(self, event)
        if {condition}: done()
    MapView.paintEvent = paint
main._start_engine = start_engine
main.main([])
"""
_COMMAND = f"""
import subprocess, sys
command = ["translate", {_SENTENCE!r}, "--to", "de", "--model", "google-t5/t5-small", "--device", "cpu"]
subprocess.run([sys.executable, "-m", "beamscope.cli", *command], check=True, capture_output=True)
done()
"""
_SCRIPTS = {
    "an empty Qt window": _EMPTY_WINDOW,
    "First paint": _WINDOW.format(condition="True"),
    "importing torch": "import torch; done()",
    "First live translation": _WINDOW.format(condition="self.decisions and self.decisions.trace.finished"),
    "One sentence by command": _COMMAND,
}
_BESIDE = {
    "First paint": "an empty Qt window",
    "First live translation": "importing torch",
    "One sentence by command": "importing torch",
}


def seconds(script: str) -> tuple[float, float]:
    """On the clock, and of processor time."""
    began = time.time()
    ended, used = map(float, subprocess.check_output([sys.executable, "-c", _DONE + script]).split())
    return ended - began, used


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as folder:
        os.environ["BEAMSCOPE_CONFIG"] = folder
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Or each launch would compile a checkout anew.
        left_off = Preferences(setup=Setup(device="cpu"), text=_SENTENCE)
        save_preferences(settings_path(), left_off, since=Preferences())
        for warming in ("One sentence by command", "First paint"):  # Calibrates, and fills the caches.
            seconds(_SCRIPTS[warming])
        runs = [{name: seconds(script) for name, script in _SCRIPTS.items()} for _ in range(rounds)]
    for name, other in _BESIDE.items():
        clock, used = (statistics.median(run[name][kind] for run in runs) for kind in (0, 1))
        ratio = statistics.median(run[name][0] / run[other][0] for run in runs)
        theirs = statistics.median(run[other][1] for run in runs)
        print(
            f"{name}: {clock:.2f} s, {ratio:.1f}x {other}. Processor time: {used:.2f} s beside {theirs:.2f} s"
        )


if __name__ == "__main__":
    main()
