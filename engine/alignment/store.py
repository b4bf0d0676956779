"""Each checkpoint's calibration: shipped, or in a versioned JSON file of its own."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

import msgspec

from beamscope.engine.documents.atomic import replacing
from beamscope.engine.errors import BeamscopeError, first_line
from beamscope.engine.events import Calibration
from beamscope.engine.library.register import config_folder

VERSION = 1
_OF_THE_MODEL = ("config.json", "*.safetensors", "*.bin")


@dataclass
class _Versioned:
    version: int


@dataclass
class _Stored(_Versioned):
    model: str  # For whoever looks into the folder.
    calibration: Calibration


class Store:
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
        try:
            content = self.path.read_bytes()
            if msgspec.json.decode(content, type=_Versioned).version > VERSION:
                raise ValueError("a newer Beamscope wrote it")
            stored = msgspec.json.decode(content, type=_Stored)
        except (FileNotFoundError, NotADirectoryError):
            return shipped().get(self._name)
        except (OSError, ValueError) as error:
            raise BeamscopeError(
                f"Cannot read the calibration of {self._name} in {self.path} ({first_line(error)}). "
                "Delete it, and a new one is made."
            ) from error
        return stored.calibration

    def write(self, calibration: Calibration) -> None:
        with suppress(OSError):  # Writing the file reports the cause.
            self.path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(self.path) as file:
            file.write(msgspec.json.encode(_Stored(VERSION, self._name, calibration)))


def shipped() -> dict[str, Calibration]:
    text = (resources.files("beamscope.resources") / "heads.json").read_bytes()
    return msgspec.json.decode(text, type=dict[str, Calibration])
