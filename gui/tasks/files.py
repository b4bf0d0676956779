"""Reading or writing a file in a thread, while the window shows the progress and offers to cancel."""

import gc
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QProgressBar, QWidget

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.storage.cancelling import Operation
from beamscope.gui.widgets.layouts import vbox
from beamscope.gui.widgets.naming import described
from beamscope.gui.widgets.text import ElidedLabel

T = TypeVar("T")
_UNNOTICED = 0.25  # Seconds. Work that takes less shows no dialog.
_running: list[Operation] = []
_deferred = deque[Callable[[], object]]()


class CancelledError(BeamscopeError):
    """The user cancelled. It has no message, so a banner that is given it stays hidden."""


def between_operations(call: Callable[[], object]) -> None:
    """Call it now, or when no file operation runs. An engine's reply may change what one is working on."""
    _deferred.append(call)
    _call_deferred()


def _call_deferred() -> None:
    while _deferred and not _running:
        _deferred.popleft()()


def wait_for(host: QWidget, message: str, work: Callable[[], T], *, can_cancel: bool = True) -> T:
    """What `work` returns or raises. It runs in a thread, and must not touch Qt.

    Cancelling raises CancelledError, once `work` has stopped with no file changed and no lock held.
    """
    operation, was_collecting = Operation(can_cancel=can_cancel), gc.isenabled()
    gc.disable()  # A collection in that thread could destroy a Qt object of this one.
    _running.append(operation)
    try:
        with ThreadPoolExecutor(1) as pool:
            future = pool.submit(operation.run, work)
            if not wait([future], _UNNOTICED).done:
                dialog = ProgressDialog(host.window(), message, operation, future)
                if not dialog.exec():  # The application is quitting.
                    operation.cancel()
                dialog.deleteLater()
    finally:
        _running.remove(operation)
        if _deferred:
            QTimer.singleShot(0, _call_deferred)
        if was_collecting:
            gc.enable()
    if operation.is_cancelled:
        raise CancelledError
    return future.result()


def read_in_thread(host: QWidget, path: Path, read: Callable[[Path], T]) -> T:
    """`wait_for`, for a look at a file that is quick unless its disk is slow, and cannot be cancelled."""
    return wait_for(host, f"Reading {path.name}…", lambda: read(path), can_cancel=False)


class ProgressDialog(QDialog):
    """It stays until the work has ended. Cancel, Escape and closing it all ask the work to stop."""

    def __init__(self, parent: QWidget, message: str, operation: Operation, future: Future[T]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Beamscope")
        self._operation, self._is_done = operation, future.done
        self.label = ElidedLabel("title")
        self.label.setText(message)
        self.bar = described(QProgressBar(maximum=0, textVisible=False), message)
        self.bar.setFixedHeight(10)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.rejected.connect(self.reject)
        self.cancel = buttons.button(QDialogButtonBox.StandardButton.Cancel)
        self.cancel.setAutoDefault(False)
        self.cancel.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Or someone still typing would press it.
        vbox(self.label, self.bar, buttons, on=self)
        self.setFixedSize(self.fontMetrics().height() * 22, self.sizeHint().height())
        timer = QTimer(self, interval=20)
        timer.timeout.connect(self._refresh)
        self.finished.connect(timer.stop)
        timer.start()

    def reject(self) -> None:
        self._operation.cancel()
        if self._operation.is_cancelled:
            self.label.setText("Cancelling…")

    def _refresh(self) -> None:
        done, total = self._operation.progress
        self.bar.setMaximum(total)
        self.bar.setValue(done)
        self.cancel.setEnabled(self._operation.can_cancel and not self._operation.is_cancelled)
        if self._is_done():
            self.accept()
