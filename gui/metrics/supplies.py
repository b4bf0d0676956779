"""The models that the distances need, and the offer to download them."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox

from beamscope.engine.evaluation.measures import DISTANCES, EMBEDDER, TOKENISERS, Settings
from beamscope.engine.library.catalogue import listed, size_text
from beamscope.gui.models.library import Library, short_name
from beamscope.gui.rerank.offers import NONE, language_models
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

    def lacking(self, metrics: Iterable[str], settings: Settings) -> list[str]:
        own = set(metrics) & set(DISTANCES)
        needed = (settings.embedder * bool(own), settings.fluency * ("wmd-source" in own))
        return [model for model in needed if model and not self._library.shelf.has(model)]

    def offer(self, metrics: Iterable[str], settings: Settings) -> None:
        downloads = self._library.downloads
        model = next(iter(self.lacking(metrics, settings)), "")
        if not model:
            self.say("")
        elif model in downloads.queue:
            self.say(downloads.describe(), {"Cancel": partial(downloads.cancel, model)})
        else:
            size = f" ({size_text(listing.download_mb)})" if (listing := listed(model)) else ""
            user = "Word Mover's Distance" if model == settings.embedder else "The fluency term"
            message = self._failures.get(model) or f"{user} needs the model {short_name(model)}{size}."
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


def fluency_picker(chosen: Callable[[], object]) -> Picker:
    return Picker(
        "Fluency", "A language model, whose surprise at the output is added to WMD to source.", chosen
    )


def fluency_offers(library: Library, language: str, current: str) -> list[tuple[object, str]]:
    models = {"": "None"} | language_models(library.shelf, language)
    models.setdefault(current, short_name(current))
    return [(name, label) for name, label in models.items() if name not in (NONE, EMBEDDER)]


TOKENISER_OFFERS: list[tuple[object, str]] = [("", "Automatic"), *((each, each) for each in TOKENISERS)]
