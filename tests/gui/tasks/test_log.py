"""A secret is sent towards the log by every way in. The log must say where, and never what."""

import logging
import subprocess
import sys
import threading
import warnings
from pathlib import Path

import pytest
from PySide6.QtCore import QFile, qWarning

from beamscope.engine import Decoding
from beamscope.engine.worker.messages import ModelChoice, Task
from beamscope.engine.worker.requests import Calibrate, Decode, Load, TrainIbm1
from beamscope.gui.tasks.engine_link import EngineLink
from beamscope.gui.tasks.log import log_path, read_log
from tests.gui.shell.test_help import log  # noqa: F401

SECRET = "Acme-merger"
RELEASED = f"2026-01-05 09:00:00 INFO Shown: Cannot read /clients/{SECRET}.docx.\n"


@pytest.fixture
def logged(log):  # noqa: F811
    log.start()

    def read():
        text = log_path().read_text("utf-8")
        assert SECRET not in text
        assert str(Path(__file__).parent) not in text
        return text

    return read


def fail_in_every_part(folder):
    try:
        try:
            (folder / SECRET).read_text()
        except OSError:
            compile(f"{SECRET} (", SECRET, "exec")
    except SyntaxError as error:
        error.add_note(SECRET)
        raise ExceptionGroup(SECRET, [KeyError(SECRET), UnicodeError(SECRET)]) from error


def test_an_exception_leaves_its_types_and_frames(app, logged, tmp_path):
    try:
        fail_in_every_part(tmp_path)
    except ExceptionGroup:
        sys.excepthook(*sys.exc_info())
    assert SECRET in app.window.alert.label.text()
    for expected in (
        "In the window: ExceptionGroup",
        "Including KeyError",
        "Caused by SyntaxError",
        "While handling FileNotFoundError (ENOENT)",
        "test_log, line",
        "in fail_in_every_part\n    (folder / SECRET).read_text()",
    ):
        assert expected in logged()


def test_a_message_that_was_shown_leaves_the_code_that_raised_it(app, logged, tmp_path):
    (path := tmp_path / f"{SECRET}.beamtrace").write_text(SECRET)
    app.window.open_file(path)
    assert SECRET in app.window.alert.label.text()
    assert "beamscope.engine.tracefile, line" in logged()


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_warnings_and_loggers_leave_none_of_their_words(logged, recwarn):
    qWarning(SECRET)
    QFile(SECRET).read(1)
    warnings.warn(SECRET, stacklevel=1)
    for name in ("", "transformers", "beamscope", "beamscope.gui.anything"):
        logging.getLogger(name).error(SECRET)
        logging.getLogger(name).error("%s", SECRET, exc_info=ValueError(SECRET), stack_info=True)
    (thread := threading.Thread(target=int, args=(SECRET,), name=SECRET)).start()
    thread.join()
    assert "Qt: QtWarningMsg of QIODevice::read" in logged()
    assert "logging.getLogger(name).error(SECRET)" in logged()


def test_failures_of_the_engine_process_leave_their_request_and_frames(app, logged, t5, tmp_path):
    (folder := tmp_path / SECRET).mkdir()
    link, starter = EngineLink(app.window), ModelChoice(t5.info.name, "cpu")
    try:
        for request in (
            Load(ModelChoice(str(folder))),
            Calibrate(ModelChoice(SECRET)),
            TrainIbm1(folder / "absent", folder / "absent", 1),
            Decode(Task(starter, SECRET, "en", SECRET, Decoding())),
        ):
            failures = []
            link.run(request, pytest.fail, failures.append)
            app.wait(lambda: not link.busy)
            assert SECRET in failures[0].message
    finally:
        link.shut_down()
    for expected in ("Load with an unlisted model", "KeyError", "ENOENT", f"Decode with {t5.info.name}"):
        assert expected in logged()


def test_a_crash_reaches_the_log_without_its_folders(log, tmp_path):  # noqa: F811
    (folder := tmp_path / SECRET).mkdir()
    program = "import os\nfrom beamscope.gui.tasks.log import Log\nLog().start()\nos.abort()\n"
    (folder / "crashing.py").write_text(program)
    assert subprocess.run([sys.executable, folder / "crashing.py"], cwd=folder, check=False).returncode
    assert SECRET not in log_path().read_text()
    log.start()
    log.start()
    assert SECRET not in log_path().read_text()
    assert log_path().read_text().count('File "crashing.py", line 4') == 1


def test_logs_that_an_earlier_release_wrote_to_are_deleted(log):  # noqa: F811
    log_path().parent.mkdir()
    log_path().with_suffix(".old.log").write_text(RELEASED)
    log_path().write_text("2027-01-05T09:00:00 INFO Started: beamscope\n" + RELEASED * 20_000)
    assert read_log().startswith("Do not send")
    log.start()
    assert [path for path in log_path().parent.iterdir() if SECRET in path.read_text()] == []
    kept = log_path().read_text()
    log.start()
    assert read_log().startswith(kept)
