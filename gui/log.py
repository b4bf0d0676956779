"""The log file: what went wrong, for a user to read or to send with a report."""

import faulthandler
import logging
import platform
import sys
from importlib import metadata
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QObject, QtMsgType, Signal, qInstallMessageHandler

from beamscope.engine.errors import first_line
from beamscope.engine.library.register import config_folder

_LARGEST = 2**20  # Bytes. A larger log is set aside at the next launch.
_PACKAGES = ("beamscope", "torch", "transformers", "pyside6-essentials")
_log = logging.getLogger("beamscope")


def log_path() -> Path:
    return config_folder() / "beamscope.log"


class Log(QObject):
    """Takes over the process's uncaught exceptions, Qt's warnings and the last words of a crash."""

    complained = Signal(str)

    def start(self) -> None:
        sys.excepthook = self._uncaught
        path = log_path()
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.exists() and path.stat().st_size > _LARGEST:
                path.replace(path.with_suffix(".old.log"))
            handler = logging.FileHandler(path, encoding="utf-8", errors="backslashreplace")
        except OSError as error:
            self.complained.emit(f"Cannot write the log {path}: {error.strerror}.")
            return
        handler.setFormatter(logging.Formatter("{asctime} {levelname} {message}", "%Y-%m-%d %H:%M:%S", "{"))
        _log.addHandler(handler)
        _log.setLevel(logging.INFO)
        faulthandler.enable(handler.stream or sys.stderr)
        qInstallMessageHandler(_qt_said)
        versions = ", ".join(f"{name} {metadata.version(name)}" for name in _PACKAGES)
        system = f"{platform.system()} {platform.release()} {platform.machine()}"
        _log.info("Started: %s, Python %s, %s", versions, platform.python_version(), system)

    def _uncaught(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        sys.__excepthook__(kind, error, trace)
        _log.error("In the window:", exc_info=(kind, error, trace))
        self.complained.emit(
            f"Beamscope failed unexpectedly: {kind.__name__}: {first_line(error)}. "
            "Help > Show the log has the details."
        )


def _qt_said(kind: QtMsgType, _: object, message: str) -> None:
    if kind is QtMsgType.QtFatalMsg:
        print(message, file=sys.stderr)
    _log.warning("Qt: %s", message)
