"""The model that the distances need, and the offer to download it."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import Signal

from beamscope.engine.evaluation.measures import DISTANCES, EMBEDDER, TOKENISERS
from beamscope.engine.registry.catalogue import listed, size_text
from beamscope.gui.models.library import Library, short_name
from beamscope.gui.widgets.banner import Banner
from beamscope.gui.widgets.picker import Picker

TOKENISER_LABELS = {"": "Automatic"} | {each: each for each in TOKENISERS}


class Supplies(Banner):
    """Nothing is downloaded until its button is pressed."""

    changed = Signal()

    def __init__(self, library: Library) -> None:
        super().__init__(problem=False)
        self._library = library
        self._failures: dict[str, str] = {}
        library.downloads.failed.connect(self._failed)
        library.changed.connect(self.changed)
        library.downloads.changed.connect(self.changed)

    def lacks(self, metrics: Iterable[str]) -> bool:
        """Whether one of these metrics needs a model that is not installed."""
        return any(each in DISTANCES for each in metrics) and not self._library.inventory.has(EMBEDDER)

    def offer(self, metrics: Iterable[str]) -> None:
        downloads, model = self._library.downloads, EMBEDDER
        if not self.lacks(metrics):
            self.say("")
        elif model in downloads.queue:
            self.say(downloads.describe(), {"Cancel": partial(downloads.cancel, model)})
        else:
            size = f" ({size_text(listing.download_mb)})" if (listing := listed(model)) else ""
            need = f"Word Mover's Distance needs the model {short_name(model)}{size}."
            message = self._failures.get(model) or need
            self.say(message, {"Download": partial(self._download, model)})

    def _download(self, model: str) -> None:
        self._failures.pop(model, None)
        self._library.downloads.start(model)

    def _failed(self, model: str, message: str) -> None:
        self._failures[model] = message
        self.changed.emit()


def tokeniser_picker() -> Picker:
    picker = Picker("Tokeniser", "How BLEU splits a text. Automatic goes by the language.")
    picker.offer(TOKENISER_LABELS, "")
    return picker
