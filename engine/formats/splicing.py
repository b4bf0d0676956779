"""Editing a text file in place, so that every byte outside the edits stays as it is."""

import codecs
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from beamscope.engine.formats.document import Source
from beamscope.engine.storage.plaintext import byte_order_mark, decode_text


class Edit(NamedTuple):
    """`text` replaces the characters from `start` to `end`."""

    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Decoded:
    """A file's text, and how the file stores it."""

    text: str
    codec: str
    mark: bytes = b""  # Its byte-order mark.

    @property
    def line_end(self) -> str:
        return "\r\n" if "\r\n" in self.text[: self.text.find("\n") + 1] else "\n"

    def encode(self, text: str, errors: str = "strict") -> bytes:
        return self.mark + text.encode(self.codec, errors)

    def can_hold(self, text: str) -> bool:
        try:
            text.encode(self.codec)
        except UnicodeEncodeError:
            return False
        return True


def decode(file: Source, encoding: str | None) -> Decoded:
    """In the encoding of its byte-order mark, else in `encoding`, else in UTF-8."""
    text = decode_text(file.data, file.name, encoding)
    mark, marked = byte_order_mark(file.data)
    codec = marked or codecs.lookup(encoding or "utf-8").name
    # Under these names, Python would add a byte-order mark that the file lacks.
    unmarked = {"utf-8-sig": "utf-8", "utf-16": "utf-16-le", "utf-32": "utf-32-le"}
    return Decoded(text, unmarked.get(codec, codec), mark)


def spliced(text: str, edits: Iterable[Edit], start: int = 0, end: int | None = None) -> str:
    """The text from `start` to `end`, with edits that lie within it and do not overlap."""
    parts = []
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        parts += [text[start : edit.start], edit.text]
        start = edit.end
    return "".join([*parts, text[start:end]])
