"""Model downloads, in a process of their own so that they can be cancelled at any moment."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal

from beamscope.engine.worker.messages import Failure, Progress
from beamscope.engine.worker.requests import Download
from beamscope.gui.tasks.engine_link import EngineLink


class Downloads(QObject):
    """One at a time; further ones wait their turn."""

    changed = Signal()
    finished = Signal(str)
    cancelled = Signal(str)
    failed = Signal(str, str)  # The model, and why.

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.queue: list[str] = []
        self.defaults: set[str] = set()  # The models whose last download the user did not ask for by name.
        self.progress = Progress(0, 0)
        self._link = EngineLink(self)

    def start(self, model: str, *, is_default: bool = False) -> None:
        if model not in self.queue:
            self.defaults = self.defaults | {model} if is_default else self.defaults - {model}
            self.queue.append(model)
            if len(self.queue) == 1:
                self._send()
            self.changed.emit()

    def cancel(self, model: str) -> None:
        if self.queue[:1] == [model]:
            self._next()
        elif model in self.queue:
            self.queue.remove(model)
            self.changed.emit()
        self.cancelled.emit(model)

    def describe(self) -> str:
        done, total = self.progress.done / 1e6, self.progress.total / 1e6
        verb = "Reading" if Path(self.queue[0]).is_absolute() else "Downloading"
        return f"{verb} {self.queue[0]}" + (f": {done:,.0f} of {total:,.0f} MB" if total else "…")

    def shut_down(self) -> None:
        self._link.shut_down()

    def _send(self) -> None:
        request = Download(self.queue[0], self.queue[0] in self.defaults)
        self._link.run(request, self._finish, self._fail, on_progress=self._advance)

    def _next(self) -> None:
        self._link.end()
        self.queue.pop(0)
        self.progress = Progress(0, 0)
        if self.queue:
            self._send()
        self.changed.emit()

    def _advance(self, progress: Progress) -> None:
        self.progress = progress
        self.changed.emit()

    def _finish(self, installed_as: str) -> None:
        model = self.queue[0]
        self._next()
        self.finished.emit(model)

    def _fail(self, failure: Failure) -> None:
        model = self.queue[0]
        self._next()
        died = f"The download of {model} stopped unexpectedly. Finished files are kept."
        self.failed.emit(model, died if failure.kind == "died" else failure.message)
