"""The fixtures that watch for leaks fire on a planted leak of each kind, and on nothing else."""

import re
import subprocess
import sys
from pathlib import Path

PLANTED = """
import multiprocessing, subprocess, sys, threading, time
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget
from tests import leaks
from tests.conftest import no_leaked_process, no_leaked_thread, shared_processes
from tests.gui.conftest import earlier_windows, no_leaked_timer, no_leaked_window

leaks.STRICT, leaks.PATIENCE, kept = ("",), 0, []

def test_thread():
    threading.Thread(target=threading.Event().wait, daemon=True).start()

def test_subprocess():  # It ends when this process does.
    command = [sys.executable, "-c", "import sys; sys.stdin.read()"]
    kept.append(subprocess.Popen(command, stdin=subprocess.PIPE))

def test_worker():
    multiprocessing.get_context("spawn").Process(target=time.sleep, args=(600,), daemon=True).start()

def test_timer():
    kept.append(timer := QTimer(interval=1000))
    timer.start()

def test_window():
    kept.append(window := QWidget())
    window.show()

def test_tidy(qtbot):
    qtbot.addWidget(window := QWidget())
    window.show()
    QTimer(window, interval=1000).start()
    (thread := threading.Thread(target=int)).start()
    thread.join()
    subprocess.run([sys.executable, "-c", ""])
"""


def test_each_planted_leak_fails_its_own_test(tmp_path):
    (tmp_path / "test_planted.py").write_text(PLANTED)
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", tmp_path / "test_planted.py"]
    output = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True).stdout
    assert re.findall(r"teardown of test_(\w+) _+\nLeaked (\w+)", output) == [
        ("thread", "thread"),
        ("subprocess", "process"),
        ("worker", "process"),
        ("timer", "timer"),
        ("window", "window"),
    ]
    assert "6 passed, 5 errors" in output
