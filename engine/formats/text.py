"""Plain text: a unit for each paragraph or line, or for each of a line's tab-separated pieces."""

from collections.abc import Iterator, Mapping

import regex

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import Span
from beamscope.engine.formats.document import Document, Source, Translation, Unit
from beamscope.engine.storage.plaintext import BYTE_ORDER_MARKS, decode_text
from beamscope.engine.text.line_breaks import display_width, unwrapped, wrapped
from beamscope.engine.text.paragraphs import Line, paragraphs
from beamscope.engine.text.tagged import require_plain

_SEPARATORS = r"\t\n\v\f\r\x85\u2028\u2029"
_SEPARATOR = regex.compile(rf"[{_SEPARATORS}]+")
_PIECE = regex.compile(rf"[^{_SEPARATORS}]+")
_LINE_END = regex.compile(r"\r\n|[\r\n]")


class LinesDocument(Document):
    """Each line by itself."""

    def __init__(self, file: Source) -> None:
        super().__init__(file)
        self._text = require_plain(decode_text(file.data, file.name, file.encoding))
        self._spans: dict[str, Span] = {}
        line, position = 1, 0
        for (start, end), source in self._passages():
            line += len(_LINE_END.findall(self._text, position, start))
            key, position = str(len(self.units) + 1), start
            self._spans[key] = start, end
            self.units.append(Unit(key, source, place=f"Line {line:,}"))

    def write(self, translations: Mapping[str, Translation]) -> bytes:
        parts, position = [], 0
        for unit in self.units:
            if translation := translations.get(unit.key):
                require_writable(translation.text, unit.place.lower())
                start, end = self._spans[unit.key]
                text = _SEPARATOR.sub(" ", translation.text.strip())
                parts += [self._text[position:start], self._laid_out(text, start)]
                position = end
        return "".join([*parts, self._text[position:]]).encode()

    def _passages(self) -> Iterator[tuple[Span, str]]:
        """Each unit's place in the text, and its source."""
        return self._pieces(0, len(self._text))

    def _laid_out(self, translation: str, start: int) -> str:
        """A translation as it is written in place of the unit at `start`."""
        return translation

    def _pieces(self, start: int, end: int) -> Iterator[tuple[Span, str]]:
        for piece in _PIECE.finditer(self._text, start, end):
            if source := piece[0].strip():
                first = piece.start() + piece[0].index(source)
                yield (first, first + len(source)), source


class TextDocument(LinesDocument):
    """The lines of a wrapped paragraph are one unit, whose translation is wrapped to the same width."""

    def __init__(self, file: Source) -> None:
        self._wrapped: dict[int, list[Line]] = {}  # By the start of the first line.
        super().__init__(file)

    def _passages(self) -> Iterator[tuple[Span, str]]:
        for lines in paragraphs(self._text, self.file.source):
            start, end = lines[0].start, lines[-1].end
            if len(lines) == 1:
                yield from self._pieces(start, end)
            else:
                self._wrapped[start] = lines
                yield (start, end), unwrapped(self._text[start:end], self.file.source)

    def _laid_out(self, translation: str, start: int) -> str:
        if start not in self._wrapped:
            return translation
        first, second, *_ = lines = self._wrapped[start]
        width = max(line.width for line in lines)
        rooms = [width - display_width(line.margin.expandtabs()) for line in (first, second)]
        return self._text[first.end : second.start].join(wrapped(translation, rooms[0], rooms[1]))


def require_writable(text: str, what: str, also: str = "") -> None:
    """No text file holds a zero byte or half of a surrogate pair."""
    if found := regex.search(rf"[\0\ud800-\udfff{also}]", text):
        raise BeamscopeError(
            f"The translation of {what} has the character U+{ord(found[0]):04X}, which the file cannot hold."
        )


def encode_like(text: str, file: Source) -> bytes:
    """UTF-8, with a byte-order mark if the client's file has one of any kind."""
    return text.encode("utf-8-sig" if file.data.startswith(BYTE_ORDER_MARKS) else "utf-8")


def split_lines(text: str) -> tuple[list[str], list[str]]:
    """The lines and their ends. CR CR LF, which a second conversion to Windows leaves, is one end."""
    parts = regex.split(r"(\r\r\n|\r\n|[\r\n])", text)
    return parts[::2], [*parts[1::2], ""]
