"""Plain text: a unit for each line, or for each of its tab-separated pieces."""

from collections.abc import Mapping

import regex

from beamscope.engine.documents.plaintext import decode_text
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import Document, Source, Translation, Unit
from beamscope.engine.text.tagged import require_plain

_SEPARATOR = regex.compile(r"([\t\n\v\f\r\x85\u2028\u2029]+)")
_LINE_END = regex.compile(r"\r\n|[\r\n]")


class TextDocument(Document):
    def __init__(self, file: Source) -> None:
        super().__init__(file)
        text = require_plain(decode_text(file.data, file.name, file.encoding))
        self._parts = _SEPARATOR.split(text)  # Pieces and separators, in turn.
        self._indices: dict[str, int] = {}
        line = 1
        for index in range(0, len(self._parts), 2):
            if index:
                line += len(_LINE_END.findall(self._parts[index - 1]))
            if source := self._parts[index].strip():
                key = str(len(self.units) + 1)
                self._indices[key] = index
                self.units.append(Unit(key, source, place=f"Line {line:,}"))

    def write(self, translations: Mapping[str, Translation]) -> bytes:
        parts = self._parts.copy()
        for unit in self.units:
            if translation := translations.get(unit.key):
                require_writable(translation.text, unit.place.lower())
                text = _SEPARATOR.sub(" ", translation.text.strip())
                index = self._indices[unit.key]
                parts[index] = parts[index].replace(unit.source, text, 1)
        return "".join(parts).encode()


def require_writable(text: str, what: str, also: str = "") -> None:
    """No text file holds a zero byte or half of a surrogate pair."""
    if found := regex.search(rf"[\0\ud800-\udfff{also}]", text):
        raise BeamscopeError(
            f"The translation of {what} has the character U+{ord(found[0]):04X}, which the file cannot hold."
        )


def split_lines(text: str) -> tuple[list[str], list[str]]:
    """The lines and their ends. CR CR LF, which a second conversion to Windows leaves, is one end."""
    parts = regex.split(r"(\r\r\n|\r\n|[\r\n])", text)
    return parts[::2], [*parts[1::2], ""]
