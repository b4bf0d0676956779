"""Each checkpoint's calibration: shipped, or in a versioned JSON file of its own."""

import hashlib
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

import msgspec

from beamscope.engine.events import Calibration
from beamscope.engine.registry.register import config_folder
from beamscope.engine.storage.versioned import read_stored, write_stored

VERSION = 1
_OF_THE_MODEL = ("config.json", "*.safetensors", "*.bin")


@dataclass
class _Stored:
    version: int
    model: str  # For whoever looks into the folder.
    calibration: Calibration


class CalibrationStore:
    """A download is known by its revision, and a folder by its files' sizes and dates."""

    def __init__(self, name: str, revision: str, folder: Path) -> None:
        self._name = name
        identity: object = name, revision
        if revision == "local":
            files = sorted(file for pattern in _OF_THE_MODEL for file in folder.resolve().glob(pattern))
            identity = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        digest = hashlib.sha256(ascii(identity).encode()).hexdigest()[:24]
        self.path = config_folder() / "calibrations" / f"{digest}.json"

    def read(self) -> Calibration | None:
        what, remedy = f"the calibration of {self._name}", "Delete it, and a new one is made."
        stored = read_stored(self.path, _Stored, VERSION, what, remedy)
        return stored.calibration if stored else shipped().get(self._name)

    def write(self, calibration: Calibration) -> None:
        write_stored(self.path, _Stored(VERSION, self._name, calibration))


def shipped() -> dict[str, Calibration]:
    text = (resources.files("beamscope.resources") / "heads.json").read_bytes()
    return msgspec.json.decode(text, type=dict[str, Calibration])
