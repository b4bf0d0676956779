"""The banner, above every workspace, about the default model: its download, a fallback, or a better one."""

from functools import partial

from beamscope.engine.registry.info import STARTER_MODEL
from beamscope.engine.registry.upgrade import claim_offer, offer_text
from beamscope.engine.tracefile import Role
from beamscope.gui.explore.workspace import Explore
from beamscope.gui.models.library import short_name
from beamscope.gui.widgets.banner import Banner


class ModelNotice(Banner):
    def __init__(self, explore: Explore) -> None:
        super().__init__(problem=False)
        self._explore, self._library = explore, explore.session.library
        self._downloading = ""  # The model whose download the message is about.
        self._considered: object = None  # The installed models and the pair, when an offer was last weighed.
        self._library.announced.connect(self._announce)
        self._library.downloads.changed.connect(self._follow_download)
        self._library.downloads.failed.connect(self._download_failed)

    def offer_better_model(self) -> None:
        """Offer a better model, if Explore uses t5-small for want of one and the offer is due."""
        setup, inventory = self._explore.session.setup, self._library.inventory
        if setup.model != STARTER_MODEL or setup.task != "translate" or setup.via or setup.template:
            return
        pair = setup.source, setup.target
        if self._considered != (inventory, pair):
            self._considered = inventory, pair
            if better := claim_offer(inventory, *pair, "window"):
                get = partial(self._get, better.name, pair)
                self.say(offer_text(better, *pair), {f"Get {short_name(better.name)}": get})

    def _get(self, model: str, pair: tuple[str, str]) -> None:
        """Download the model. Explore uses it too, unless its languages have changed since the offer."""
        self.say("")
        setup = self._explore.session.setup
        if (setup.source, setup.target) == pair and not setup.via:
            self._explore.get_model(Role.TRANSLATION, model)
        else:
            self._library.downloads.start(model)

    def _announce(self, message: str, downloading: str) -> None:
        self._downloading = downloading
        cancel = partial(self._library.downloads.cancel, downloading)
        self.say(message, {"Cancel": cancel} if downloading else {})

    def _follow_download(self) -> None:
        if self._downloading and self._downloading not in self._library.downloads.queue:
            self._announce("", "")

    def _download_failed(self, model: str) -> None:
        """If t5-small could not be downloaded either, withdraw the note that it is used instead."""
        if model == STARTER_MODEL and not self.buttons:
            self.say("")
