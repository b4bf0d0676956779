"""The offer of a better model to someone who has only t5-small for a pair. It is made once."""

import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import huggingface_hub

from beamscope.engine import languages
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.registry.catalogue import Listing, listed
from beamscope.engine.registry.default import default_model
from beamscope.engine.registry.info import STARTER_MODEL
from beamscope.engine.registry.installed import InstalledModels
from beamscope.engine.registry.register import config_folder
from beamscope.engine.storage.locking import updating
from beamscope.engine.storage.versioned import JsonFormat

_QUIET_SECONDS = 7 * 24 * 3600  # After a failed download, which would probably fail again.


@dataclass
class _Offers:
    made_in: set[str] = field(default_factory=set)
    failed_at: float = 0  # Of the last failed download of a better model, in seconds since 1970.


_FORMAT = JsonFormat(_Offers, "record of offers", "Delete it.")


def claim_offer(
    inventory: InstalledModels, source: str, target: str, place: Literal["window", "command line"]
) -> Listing | None:
    """The model to offer in place of t5-small, if an offer is due. It then counts as made in `place`.

    None is due in offline mode, soon after a failed download, or if it cannot be recorded and so would recur.
    """
    better = listed(default_model(InstalledModels(), source, target) or "")
    if inventory.covering(source, target) != [STARTER_MODEL] or huggingface_hub.is_offline_mode():
        return None
    with suppress(BeamscopeError), updating(_path()):
        offers = _read()
        if place not in offers.made_in and time.time() - offers.failed_at > _QUIET_SECONDS:
            offers.made_in.add(place)
            _FORMAT.write(_path(), offers)
            return better
    return None


def offer_text(better: Listing, source: str, target: str) -> str:
    pair = f"{languages.name(source)} to {languages.name(target)}"
    return f"{better.describe()} is a better model for {pair} than t5-small."


def postpone_offer(failed: str) -> None:
    """Take note that the download of a model has failed, if it is of the kind that is offered."""
    listing = listed(failed)
    if listing and listing.may_be_default and not huggingface_hub.is_offline_mode():
        with suppress(BeamscopeError), updating(_path()):
            offers = _read()
            offers.failed_at = time.time()
            _FORMAT.write(_path(), offers)


def _path() -> Path:
    return config_folder() / "offers.json"


def _read() -> _Offers:
    return _FORMAT.read(_path()) or _Offers()
