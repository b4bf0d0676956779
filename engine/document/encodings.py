"""Which encoding the user has named for a file of a job."""

import os
from collections.abc import Mapping
from pathlib import Path

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.storage.plaintext import read_file

Encodings = Mapping[Path, str]
"""By the place of a file, or of a folder for those of its files that are not UTF-8."""


def encoding_of(path: Path, encodings: Encodings) -> str | None:
    if found := encodings.get(path):
        return found
    real = path.resolve()
    for place, name in encodings.items():
        if real == place.resolve() or (
            real.is_relative_to(place.resolve()) and not is_utf8(content_of(path) or b"")
        ):
            return name
    return None


def is_utf8(data: bytes) -> bool:
    try:
        return "\0" not in data.decode()
    except UnicodeError:
        return False


def content_of(path: Path) -> bytes | None:
    """None if it cannot be read."""
    try:
        return read_file(path) if os.path.isfile(path) else None  # noqa: PTH113  Unlike Path's, it never raises.
    except BeamscopeError:
        return None
