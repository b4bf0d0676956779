"""Getting a workspace the default model for its languages, by a download if need be."""

from PySide6.QtCore import QObject, Signal

from beamscope.engine import languages
from beamscope.engine.registry.catalogue import catalogue
from beamscope.engine.registry.default import default_model, fallback_note, no_default_message
from beamscope.gui.models.library import Library


class DefaultModel(QObject):
    """A request ends in `ready`, `failed` or `cancelled`, which never come before `request` has returned."""

    fetching = Signal(str)  # The model whose download has begun.
    ready = Signal(str)  # The model, which is installed.
    failed = Signal(str)  # Why there is none.
    cancelled = Signal()

    def __init__(self, library: Library, parent: QObject) -> None:
        super().__init__(parent)
        self.pair: tuple[str, str] | None = None  # Of the open request.
        self.failures: dict[str, str] = {}  # The error message of each model that could not be downloaded.
        self._library, self._downloads = library, library.downloads
        self._model: str | None = None  # The one whose download it began last.
        library.surveyed.connect(self._advance)
        self._downloads.failed.connect(self._download_failed)
        self._downloads.cancelled.connect(self._download_cancelled)

    def request(self, source: str, target: str) -> None:
        """In place of any request for another pair."""
        if self.pair != (source, target):
            self.cancel()
            self.pair, self.failures = (source, target), {}
            if not self._library.busy:
                self._library.survey()

    def withdraw(self) -> None:
        """End the request. A download that has begun goes on."""
        self.pair = self._model = None

    def cancel(self) -> None:
        """End the request and its download."""
        model = self._model
        self.withdraw()
        if model in self._downloads.queue:
            self._downloads.cancel(model)

    def _advance(self) -> None:
        pair, library = self.pair, self._library
        if pair is None or library.busy or self._model in self._downloads.queue:
            return
        model = self._model or default_model(library.inventory, *pair, self.failures)
        if model is None:
            self.withdraw()
            self.failed.emit(no_default_message(self.failures, *pair))
        elif model == self._model or library.inventory.has(model):
            self.withdraw()
            self.ready.emit(model)
        else:
            self._fetch(model, *pair)

    def _fetch(self, model: str, source: str, target: str) -> None:
        self._model = model
        self._downloads.start(model, is_default=True)
        if self.failures:
            self._library.announced.emit(fallback_note(self.failures, catalogue()[model].describe()), "")
        else:
            pair = f"{languages.name(source)} to {languages.name(target)}"
            self._library.announced.emit(f"Downloading {catalogue()[model].describe()} for {pair}.", model)
        self.fetching.emit(model)

    def _download_failed(self, model: str, message: str) -> None:
        """The survey that follows every download takes the next step."""
        if model == self._model:
            self.failures[model], self._model = message, None

    def _download_cancelled(self, model: str) -> None:
        if model == self._model:
            self.withdraw()
            self.cancelled.emit()
