"""The banner, above every workspace, about the default model: its download, a fallback, or a better one."""

from functools import partial

from beamscope.engine.registry.catalogue import Listing
from beamscope.engine.registry.info import STARTER_MODEL
from beamscope.engine.registry.upgrade import claim_offer, offer_text
from beamscope.engine.tracefile import Role
from beamscope.gui.explore.workspace import Explore
from beamscope.gui.models.library import short_name
from beamscope.gui.widgets.banner import Banner

_OFFER = "offer"


class ModelNotice(Banner):
    def __init__(self, explore: Explore) -> None:
        super().__init__(problem=False)
        self._explore, self._library = explore, explore.session.library
        self._downloading = ""  # The model whose download the message is about.
        self._considered: object = None  # The installed models and the pair, when an offer was last weighed.
        self._offer: tuple[Listing, tuple[str, str]] | None = None  # The model and the pair, until answered.
        self.dismissed.connect(self._forget_offer)
        self._library.announced.connect(self._announce)
        self._library.downloads.changed.connect(self._follow_download)
        self._library.downloads.failed.connect(self._download_failed)

    def offer_better_model(self, *, is_welcome: bool) -> None:
        """Offer a better model while Explore translates with t5-small for want of one, if the offer is due.

        It waits for the user's own first text, so that the first screen has one banner only.
        """
        session, inventory = self._explore.session, self._library.inventory
        setup, pair = session.setup, (session.setup.source, session.setup.target)
        uses_starter = (
            setup.model == STARTER_MODEL and setup.task == "translate" and not (setup.via or setup.template)
        )
        applies = is_welcome and uses_starter and session.recording is None
        if applies and self._considered != (inventory, pair):
            self._considered = inventory, pair
            if better := claim_offer(inventory, *pair, "window"):
                self._offer = better, pair
        if applies and self._offer and self._offer[1] == pair and not inventory.has(self._offer[0].name):
            better = self._offer[0]
            get = {f"Get {short_name(better.name)}": partial(self._get, better.name)}
            self.say(offer_text(better, *pair), get, cause=_OFFER)
        else:
            self.withdraw(_OFFER)

    def _get(self, model: str) -> None:
        self._forget_offer()
        self._explore.get_model(Role.TRANSLATION, model)

    def _forget_offer(self) -> None:
        self._offer = None
        self.withdraw(_OFFER)

    def _announce(self, message: str, downloading: str) -> None:
        self._downloading, self._offer = downloading, None
        cancel = partial(self._library.downloads.cancel, downloading)
        self.say(message, {"Cancel": cancel} if downloading else {})

    def _follow_download(self) -> None:
        if self._downloading and self._downloading not in self._library.downloads.queue:
            self._announce("", "")

    def _download_failed(self, model: str) -> None:
        """If t5-small could not be downloaded either, withdraw the note that it is used instead."""
        if model == STARTER_MODEL and not self.buttons:
            self.say("")
