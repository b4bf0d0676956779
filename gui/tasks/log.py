"""The log file: where the code went wrong, for a user to send with a report.

Translators work under confidentiality agreements, so it holds no text, file name or path of theirs. Only what
is passed to `write_log` is written as it is. Of any other record, the log keeps the code that made it.
"""

import faulthandler
import logging
import operator
import platform
import re
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QMessageLogContext, QObject, QtMsgType, Signal, qInstallMessageHandler

from beamscope.engine.errors import first_line
from beamscope.engine.registry.register import config_folder
from beamscope.engine.worker.tracebacks import describe_exception, describe_frames

_LARGEST = 2**20  # Bytes. A larger log is set aside at the next launch.
_CALLERS = 4  # Frames that are named for a record whose message is left out.
_PACKAGES = ("beamscope", "torch", "transformers", "pyside6-essentials")
_TIME = "%Y-%m-%dT%H:%M:%S"
_EARLIER_ENTRY = re.compile(rb"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d [A-Z]+ ", re.MULTILINE)  # No "T" in its time.
_QT_FUNCTION = re.compile(r"Q[A-Z]\w*::~?\w+", re.ASCII)  # As in "QPainter::begin: Paint device returned…"
_FOLDER = re.compile(r'(?<=ile ").*[/\\]')  # Of a frame in a crash's stacks: File "…" or Binary file "…".
_log = logging.getLogger("beamscope")


def log_path() -> Path:
    return config_folder() / "beamscope.log"


def read_log() -> str:
    """The log, to show and to send; or else a sentence that says why there is none."""
    try:
        content = log_path().read_bytes()
    except OSError as error:
        return f"Cannot read the log: {error.strerror}."
    if _EARLIER_ENTRY.search(content):
        return "Do not send this log: an earlier release may have put your text in it. Restart to clear it."
    return content.decode("utf-8", errors="replace").replace("\r\n", "\n")


def write_log(level: int, entry: str) -> None:
    """Add an entry that holds nothing of the user's: no message of an exception, no name of a file."""
    _log.log(level, entry, extra={"is_public": True})


class Log(QObject):
    """Takes over the process's uncaught exceptions, Qt's warnings and the stacks of a crash."""

    complained = Signal(str)

    def start(self, schedule: Callable[[Callable[[], None]], object] = operator.call) -> None:
        """`schedule` may put off the first entry, whose versions take as long to find as a panel to draw."""
        sys.excepthook = self._uncaught
        path = log_path()
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            _clear_out(path)
            handler = logging.FileHandler(path, encoding="utf-8", errors="backslashreplace")
            handler.setFormatter(_Confidential())
            _log.addHandler(handler)
            _log.setLevel(logging.INFO)
            _watch_for_crash(path.with_name("crash.tmp"))
        except OSError as error:
            self.complained.emit(f"Cannot write the log {path}: {error.strerror}.")
            return
        qInstallMessageHandler(_qt_said)
        schedule(self._note_start)

    def _note_start(self) -> None:
        from importlib import metadata

        versions = ", ".join(f"{name} {metadata.version(name)}" for name in _PACKAGES)
        system = f"{platform.system()} {platform.release()} {platform.machine()}"
        write_log(logging.INFO, f"Started: {versions}, Python {platform.python_version()}, {system}")

    def _uncaught(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        sys.__excepthook__(kind, error, trace)
        write_log(logging.ERROR, f"In the window: {describe_exception(error)}")
        self.complained.emit(
            f"Beamscope failed unexpectedly: {kind.__name__}: {first_line(error)}. "
            "Help > Show the log says where."
        )


class _Confidential(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        start = f"{self.formatTime(record, _TIME)} {record.levelname}"
        if getattr(record, "is_public", False):
            return f"{start} {record.msg}"
        lines = [f"{start} A message, left out, from:", *_callers()]
        if (error := sys.exception()) is not None:
            lines.append(f"While handling {describe_exception(error)}")
        return "\n".join(lines)


def _callers() -> list[str]:
    """The innermost frames of this thread's stack, without those of logging itself."""
    frames = [
        (frame, number)
        for frame, number in traceback.walk_stack(sys._getframe())
        if frame.f_globals.get("__name__") not in ("logging", __name__)
    ]
    return list(describe_frames(reversed(frames[:_CALLERS])))


def _clear_out(path: Path) -> None:
    """Delete logs that an earlier release wrote to, as those quote the user, and set a large one aside."""
    aside = path.with_suffix(".old.log")
    for each in (path, aside):
        if each.is_file() and _EARLIER_ENTRY.search(each.read_bytes()):
            each.unlink()
    if path.exists() and path.stat().st_size > _LARGEST:
        path.replace(aside)


def _watch_for_crash(dump: Path) -> None:
    """A crash writes whole paths to `dump`. The next launch moves it to the log, without their folders."""
    file = dump.open("a+", encoding="utf-8", errors="replace")  # faulthandler keeps it open.
    file.seek(0)
    if stacks := file.read().strip():
        write_log(logging.ERROR, "An earlier run crashed: " + _FOLDER.sub("", stacks))
        file.truncate(0)
    faulthandler.enable(file)


def _qt_said(kind: QtMsgType, context: QMessageLogContext, message: str) -> None:
    """Qt quotes texts and paths in its warnings, so only the function that it names is kept."""
    if kind is QtMsgType.QtFatalMsg:
        print(message, file=sys.stderr)
    function = _QT_FUNCTION.match(message)
    origin = function[0] if function else f"category {context.category}"
    write_log(logging.WARNING, "\n".join([f"Qt: {kind.name} of {origin}, during:", *_callers()]))
