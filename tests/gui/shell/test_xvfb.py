"""The installed command, in a real X window, driven by keyboard."""

import json
import os
import shutil
import subprocess
import sys
import time

import psutil
import pytest

from beamscope.engine import Trace
from tests.processes import survivors

pytestmark = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="Needs Xvfb and xdotool"
)


@pytest.fixture
def desktop(tmp_path):
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        display = ":" + server.stdout.readline().strip()
        yield os.environ | {"DISPLAY": display, "QT_QPA_PLATFORM": "xcb", "BEAMSCOPE_CONFIG": str(tmp_path)}
        server.terminate()


def test_type_translate_save_and_quit(desktop, t5, tmp_path):
    def xdotool(*words):
        return subprocess.check_output(["xdotool", *words], env=desktop, text=True, timeout=60).split()

    def find(title):
        return xdotool("search", "--sync", "--onlyvisible", "--name", title)[0]

    def focus(window):
        xdotool("windowfocus", "--sync", window)
        time.sleep(0.5)

    def save(path):
        xdotool("key", "ctrl+s")
        time.sleep(1)
        if subprocess.call(["xdotool", "search", "--onlyvisible", "--name", "^Save the trace$"], env=desktop):
            return None  # Save is off until the engine has begun.
        focus(find("^Save the trace$"))
        xdotool("type", str(path))
        xdotool("key", "Return")
        time.sleep(0.5)
        focus(main)  # A search would fail if it met the dialog while that is being destroyed.
        return Trace.load(path) if path.exists() else None

    text = "The ferry is late."
    app = subprocess.Popen(
        [sys.executable, "-m", "beamscope.cli"], env=desktop, stderr=subprocess.PIPE, cwd=tmp_path
    )
    try:
        main = find("^Beamscope$")
        focus(main)
        xdotool("key", "ctrl+a", "type", text)
        xdotool("key", "ctrl+Return")
        attempts = (save(tmp_path / f"{number}.beamtrace") for number in range(90))
        trace = next(each for each in attempts if each and each.finished)
        children = psutil.Process(app.pid).children(recursive=True)
        xdotool("key", "ctrl+q")
        errors = app.communicate(timeout=30)[1]
    finally:
        app.kill()
    assert trace.best.text == t5.translate(text, target="de").best.text
    assert (app.returncode, b"Traceback" in errors) == (0, False)
    assert json.loads((tmp_path / "settings.json").read_text())["text"] == text
    assert "INFO Started: beamscope" in (tmp_path / "beamscope.log").read_text()
    assert not survivors(children, 20)
