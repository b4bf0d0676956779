"""Starting the window."""

import gc
import signal
import sys
from pathlib import Path

from PySide6.QtWidgets import QApplication

from beamscope.engine.heap import long_lived
from beamscope.gui.session.preferences import settings_path
from beamscope.gui.shell.window import Window
from beamscope.gui.tasks.log import Log

_NEVER = 2**30


def start(file: Path | None = None) -> Window:
    """Open the window in the application that exists."""
    QApplication.setApplicationName("Beamscope")
    QApplication.setDesktopFileName("beamscope")
    with long_lived():  # Or each full collection walks all of Qt's wrappers, and stalls the window.
        window = Window(settings_path(), file)
        log = Log(window)
        log.complained.connect(window.alert.say)
        log.start(window.explore.refresher.request)
        window.show()
    gc.set_threshold(*gc.get_threshold()[:2], _NEVER)  # The window makes full collections while it is idle.
    return window


def run(file: Path | None) -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    application = QApplication(sys.argv[:1])
    window = start(file)
    code = application.exec()
    window.deleteLater()
    return code
