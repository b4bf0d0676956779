"""Each checkpoint's calibration: shipped, or in a versioned JSON file of its own."""

from dataclasses import dataclass
from importlib import resources

import msgspec

from beamscope.engine.events import Calibration
from beamscope.engine.registry.info import LOCAL_REVISION, ModelIdentity
from beamscope.engine.registry.register import config_folder
from beamscope.engine.storage.versioned import JsonFormat


@dataclass
class _Stored:
    model: str  # For whoever looks into the folder.
    calibration: Calibration


_FORMAT = JsonFormat(_Stored, "calibration", "Delete it, and a new one is made.")


class CalibrationStore:
    """The file of one model's calibration. Other weights have another fingerprint, and so another file."""

    def __init__(self, identity: ModelIdentity) -> None:
        self._identity = identity
        self.path = config_folder() / "calibrations" / f"{identity.fingerprint}.json"

    def read(self) -> Calibration | None:
        """The stored calibration, or else the one shipped for a checkpoint as it is published."""
        identity = self._identity
        if stored := _FORMAT.read(self.path):
            return stored.calibration
        is_published = identity.revision != LOCAL_REVISION and identity.adapter is None
        return shipped().get(identity.checkpoint) if is_published else None

    def write(self, calibration: Calibration) -> None:
        _FORMAT.write(self.path, _Stored(self._identity.checkpoint, calibration))


def shipped() -> dict[str, Calibration]:
    text = (resources.files("beamscope.resources") / "heads.json").read_bytes()
    return msgspec.json.decode(text, type=dict[str, Calibration])
