import json
import os
import subprocess
import sys

HEAVY = {
    "filelock", "httpx2", "lxml", "psutil", "pyqtgraph", "rapidfuzz", "sacrebleu", "scipy", "spellchecker",
    "torch", "transformers", "unicode_rbnf", "wordfreq", "beamscope.engine.registry.hub",
    "beamscope.gui.document", "beamscope.gui.evaluate", "beamscope.gui.lab.workspace",
}  # fmt: skip
# Prints the modules loaded at the engine's start, at the first paint, and when the search is drawn.
LAUNCH = """
import json, multiprocessing.process, os, sys, threading
from beamscope.cli.main import main
from beamscope.engine.worker import starting

multiprocessing.process.BaseProcess.start = lambda _: threading.Event().wait()
moments = {}

def note(moment):
    moments.setdefault(moment, list(sys.modules))

def paint(view, _):
    note("painted")
    if view.decisions:
        note("drawn")
        print(json.dumps(moments), flush=True)
        os._exit(0)

def warm_up():
    if not moments:
        note("engine")
        from beamscope.gui.inspection.map_view import MapView
        MapView.paintEvent = paint
    return True

starting.warm_up = warm_up
main([])
"""


def test_the_engine_starts_before_qt_and_heavy_libraries_wait_for_the_first_paint(tmp_path):
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen", "BEAMSCOPE_CONFIG": str(tmp_path)}
    output = subprocess.check_output([sys.executable, "-P", "-c", LAUNCH], env=environment, timeout=120)
    loaded = {moment: set(modules) for moment, modules in json.loads(output).items()}
    assert not loaded["engine"] & {"PySide6", "numpy"}
    assert not loaded["painted"] & HEAVY
    assert not loaded["drawn"] & {"pyqtgraph", "torch"}
