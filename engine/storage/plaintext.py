"""Plain text files."""

import codecs
import shlex
from contextlib import suppress
from pathlib import Path

from beamscope.engine.errors import BeamscopeError

LARGEST_FILE = 200 * 2**20
STANDARD_INPUT = "Standard input"
_MARKS = {  # UTF-32's comes first, as it begins with UTF-16's.
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
BYTE_ORDER_MARKS = tuple(_MARKS)


class EncodingError(BeamscopeError):
    """Bytes that are not text in the encoding that was tried. `cause` is the message without its remedy."""

    def __init__(self, cause: str, name: str) -> None:
        option = "cp1252" if name == STANDARD_INPUT else shlex.quote(f"{name}=cp1252")
        super().__init__(f"{cause} Save it as UTF-8, or name its encoding, as in --encoding {option}.")
        self.cause, self.name = cause, name


def read_text(path: Path, encoding: str | None = None) -> str:
    return decode_text(read_file(path), str(path), encoding)


def read_file(path: Path) -> bytes:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise BeamscopeError(f"{path} is larger than the 200 MB that a file may be. Split it.")
        return path.read_bytes()
    except OSError as error:
        raise BeamscopeError(f"Cannot read {path}: {error.strerror}.") from error


def byte_order_mark(data: bytes) -> tuple[bytes, str]:
    """The one that it begins with, and the codec of the rest. Both are empty if it has none."""
    return next((each for each in _MARKS.items() if data.startswith(each[0])), (b"", ""))


def skim(data: bytes) -> str:
    """Text that is good enough to read ASCII from, before the encoding is known."""
    if data.startswith(BYTE_ORDER_MARKS):
        with suppress(BeamscopeError):  # Opening the file reports it.
            return decode_text(data, "")
    return data.decode("utf-8-sig", errors="replace")


def decode_text(data: bytes, name: str, encoding: str | None = None) -> str:
    """Text in the encoding that its byte-order mark or the user names, else UTF-8. Nothing is guessed."""
    mark, marked = byte_order_mark(data)
    used = marked.removesuffix("-le").removesuffix("-be").upper() or encoding or "UTF-8"
    try:
        text = data[len(mark) :].decode(marked or used)
    except LookupError as error:
        raise BeamscopeError(f"Unknown encoding {encoding!r}. Try utf-8, utf-16 or cp1252.") from error
    except UnicodeError as error:
        where = ""
        if isinstance(error, UnicodeDecodeError):
            where = " (line {})".format(error.object.count(b"\n", 0, error.start) + 1)
        raise EncodingError(f"{name} is not {used} text{where}.", name) from error
    if "\0" in text:
        raise EncodingError(f"{name} is not {used} text: it holds zero bytes.", name)
    return text
