"""The models that Explore waits for: one that is being downloaded, or the default for its languages."""

from PySide6.QtCore import QObject, Signal

from beamscope.gui.models.default import DefaultModel
from beamscope.gui.models.library import Library


class ModelSupply(QObject):
    arrived = Signal()  # The download that was waited for.
    default_chosen = Signal(str, bool)  # The model, and whether it is installed yet.
    failed = Signal(str, str, str)  # Why, the kind of Problem, and the model, which is "" for a default.
    cancelled = Signal()  # From elsewhere in the window.

    def __init__(self, library: Library, parent: QObject) -> None:
        super().__init__(parent)
        self.downloading: str | None = None
        self._downloads, self._default = library.downloads, DefaultModel(library, self)
        self._downloads.finished.connect(self._download_finished)
        self._downloads.failed.connect(self._download_failed)
        self._downloads.cancelled.connect(self._download_cancelled)
        self._default.fetching.connect(lambda model: self.default_chosen.emit(model, False))
        self._default.ready.connect(lambda model: self.default_chosen.emit(model, True))
        self._default.failed.connect(self._default_failed)
        self._default.cancelled.connect(self.cancelled)

    @property
    def is_awaited(self) -> bool:
        return self.downloading is not None or self._default.pair is not None

    def download(self, model: str) -> None:
        self._downloads.start(model)
        self.downloading = model

    def seek_default(self, source: str, target: str) -> None:
        self._default.request(source, target)

    def withdraw_default(self) -> None:
        self._default.withdraw()

    def cancel(self) -> None:
        """Stop waiting, and end the downloads."""
        model, self.downloading = self.downloading, None
        self._default.cancel()
        if model:
            self._downloads.cancel(model)

    def _download_finished(self, model: str) -> None:
        if model == self.downloading:
            self.downloading = None
            self.arrived.emit()

    def _download_failed(self, model: str, message: str) -> None:
        if model == self.downloading:
            self.downloading = None
            self.failed.emit(message, "download", model)

    def _download_cancelled(self, model: str) -> None:
        if model == self.downloading:
            self.downloading = None
            self._default.cancel()
            self.cancelled.emit()

    def _default_failed(self, message: str) -> None:
        self.failed.emit(message, "download" if self._default.failures else "pair", "")
