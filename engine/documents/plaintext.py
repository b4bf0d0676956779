"""Plain text files."""

import codecs
from pathlib import Path

import webencodings

from beamscope.engine.errors import BeamscopeError

LARGEST_FILE = 200 * 2**20


class EncodingError(BeamscopeError):
    """Bytes that are not text in the encoding that was tried. `cause` is the message without its remedy."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"{cause} Save it as UTF-8, or name its encoding, as in --encoding cp1252.")
        self.cause = cause


def read_text(path: Path, encoding: str | None = None) -> str:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise BeamscopeError(f"{path} is larger than the 200 MB that a text file may be. Split it.")
        return decode_text(path.read_bytes(), str(path), encoding)
    except OSError as error:
        raise BeamscopeError(f"Cannot read {path}: {error.strerror}.") from error


def decode_text(data: bytes, name: str, encoding: str | None = None) -> str:
    """Text in the encoding that its byte-order mark or the user names, else UTF-8. Nothing is guessed."""
    try:
        text, used = webencodings.decode(data, _lookup(encoding or "utf-8"), errors="strict")
    except UnicodeError as error:
        where = ""
        if isinstance(error, UnicodeDecodeError):
            where = " (line {})".format(error.object.count(b"\n", 0, error.start) + 1)
        raise EncodingError(f"{name} is not {encoding or 'UTF-8'} text{where}.") from error
    if "\0" in text:
        raise EncodingError(f"{name} is not {used.name} text: it holds zero bytes.")
    return str(text)


def _lookup(encoding: str) -> webencodings.Encoding:
    try:
        "".encode(encoding)  # Unlike a look-up, this also refuses codecs such as "zip".
        return webencodings.Encoding(encoding, codecs.lookup(encoding))
    except LookupError as error:
        raise BeamscopeError(f"Unknown encoding {encoding!r}. Try utf-8, utf-16 or cp1252.") from error
