"""The model that the distances need, and the offer to download it."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox

from beamscope.engine.evaluation.measures import DISTANCES, EMBEDDER, TOKENISERS
from beamscope.engine.registry.catalogue import listed, size_text
from beamscope.gui.models.library import Library, short_name
from beamscope.gui.widgets.banner import Banner
from beamscope.gui.widgets.naming import described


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


class Picker(QComboBox):
    """Values and their labels. Only the user's own choice is announced."""

    def __init__(self, name: str, tip: str, chosen: Callable[[], object]) -> None:
        super().__init__()
        described(self, name, tip)
        self._offers: list[tuple[object, str]] = []
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(11)
        self.activated.connect(lambda _: chosen())

    def offer(self, offers: Iterable[tuple[object, str]], current: object) -> None:
        if (offers := list(offers)) != self._offers:
            self._offers = offers
            self.clear()
            for value, label in offers:
                self.addItem(label, value)
            self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 20)
        if not self.view().isVisible():
            self.setCurrentIndex(max(self.findData(current), 0))


def tokeniser_picker(chosen: Callable[[], object]) -> Picker:
    picker = Picker("Tokeniser", "How BLEU splits a text. Automatic goes by the language.", chosen)
    picker.offer(TOKENISER_OFFERS, "")
    return picker


TOKENISER_OFFERS: list[tuple[object, str]] = [("", "Automatic"), *((each, each) for each in TOKENISERS)]
