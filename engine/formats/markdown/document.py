"""Markdown. Translations of its prose are spliced into the file's own text, so that all else stays."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import regex
from markdown_it.token import Token
from markdown_it.utils import EnvType

from beamscope.engine.events import Span
from beamscope.engine.formats.document import Document, Source, Translation, Unit
from beamscope.engine.formats.markdown.front_matter import MatterField, front_matter_end, prose_fields
from beamscope.engine.formats.markdown.parser import parser
from beamscope.engine.formats.markdown.prose import Kind, Prose
from beamscope.engine.formats.text import encode_like, require_writable, split_lines
from beamscope.engine.storage.cancelling import cancellable
from beamscope.engine.storage.plaintext import decode_text
from beamscope.engine.text.line_breaks import display_width
from beamscope.engine.text.tagged import Code, plain, require_plain

_KINDS: dict[str, Kind] = {
    "paragraph_open": "paragraph",
    "heading_open": "heading",
    "th_open": "cell",
    "td_open": "cell",
}
_NARROWEST = 40  # In columns. A paragraph with shorter lines was not wrapped to a width.
_LETTER = regex.compile(r"\p{L}")
_NO_PROSE = regex.compile(r"(?is)<!--.*?-->|<(script|style|pre|math|svg)\b.*?</\1>|<[^<>]*>|&\w+;")
_OWN_ANCHOR = regex.compile(r"\]\(#|\]: *#")


@dataclass(frozen=True)
class _ProseBlock:
    prose: Prose
    kind: Kind
    span: Span
    margin: str  # What its second line starts with: indentation and the marks of quotation.
    width: int | None  # Of its lines, if they are wrapped.

    def written(self, translation: str) -> str | None:
        markdown = self.prose.written(translation, self.width)
        if markdown is None or self.kind != "cell":
            return markdown and markdown.replace("\n", f"\n{self.margin}")
        return markdown.replace("|", "\\|") + (" " if markdown.endswith("\\") else "")


class MarkdownDocument(Document):
    def __init__(self, file: Source) -> None:
        super().__init__(file)
        self._lines, self._ends = split_lines(require_plain(decode_text(file.data, file.name, file.encoding)))
        self._text = "\n".join(self._lines)  # Spans are in this.
        self._starts = [0, *accumulate(len(line) + 1 for line in self._lines)]
        self._places: dict[str, MatterField | _ProseBlock] = {}
        for field in prose_fields(self._text):
            self._add(field, require_plain(field.value), {}, f"front matter's {field.key}")
        skipped = front_matter_end(self._text)
        references: EnvType = {}
        body = "\n" * self._text.count("\n", 0, skipped) + self._text[skipped:]
        tokens = parser().parse(body, references)
        if skipped:
            but = ", but for its title or description" if self.units else ""
            self.notes.append(f"The front matter is kept and not translated{but}.")
        for block in self._blocks(tokens, references):
            self._add(block, block.prose.marked.source, block.prose.marked.codes, block.kind)
        self._note_what_is_left(tokens)

    def write(self, translations: Mapping[str, Translation]) -> bytes:
        parts, position = [], 0
        for unit in cancellable(self.units):
            translation = translations.get(unit.key)
            if translation is None or translation.text == unit.source:
                continue
            place = self._places[unit.key]
            line = self._line_at(place.span[0])
            require_writable(translation.text, f"line {line + 1:,}")
            if (text := place.written(translation.text)) is None:
                note = f"Line {line + 1:,} is left untranslated: Markdown cannot hold its tags in that order."
                if note not in self.notes:
                    self.notes.append(note)
                continue
            parts += [self._as_read(position, place.span[0]), text.replace("\n", self._ends[line] or "\n")]
            position = place.span[1]
        return encode_like("".join([*parts, self._as_read(position, len(self._text))]), self.file)

    def markup(self, unit: Unit) -> dict[str, str]:
        place = self._places[unit.key]
        return place.prose.markup() if isinstance(place, _ProseBlock) else {}

    def _add(self, place: MatterField | _ProseBlock, source: str, codes: dict[int, Code], what: str) -> None:
        if _LETTER.search(plain(source)):
            key = str(len(self.units) + 1)
            self._places[key] = place
            self.units.append(Unit(key, source, codes, f"Line {self._line_at(place.span[0]) + 1:,}, {what}"))

    def _blocks(self, tokens: Sequence[Token], references: EnvType) -> Iterator[_ProseBlock]:
        position = 0  # Past the last block, as the cells of a row share their line.
        for opening, inline in pairwise(tokens):
            kind = _KINDS.get(opening.type)
            if not (kind and inline.map and inline.content):
                continue
            if kind == "heading" and not opening.markup.startswith("#"):
                kind = "underlined heading"
            first = inline.map[0]
            lines = inline.content.split("\n")
            if kind == "cell":
                written = inline.content.replace("|", "\\|")
                start = self._text.index(written, max(position, self._starts[first]))
                position = start + len(written)
            else:  # Only markers come before a block's content on its lines, and only #s or spaces after it.
                start = self._start_of(lines[0], first)
                position = self._start_of(lines[-1], first + len(lines) - 1) + len(lines[-1].strip(" \t"))
            margin, width = "", None
            if len(lines) > 1:
                margin = self._text[self._starts[first + 1] : self._start_of(lines[1], first + 1)]
                widest = max(map(display_width, lines))
                width = widest if widest >= _NARROWEST and kind == "paragraph" else None
            yield _ProseBlock(Prose(inline, kind, references), kind, (start, position), margin, width)

    def _start_of(self, content: str, line: int) -> int:
        return self._starts[line] + self._lines[line].rindex(content.strip(" \t"))

    def _line_at(self, position: int) -> int:
        return bisect_right(self._starts, position) - 1

    def _as_read(self, start: int, end: int) -> str:
        """A stretch of the text with the file's own line ends."""
        *lines, last = self._text[start:end].split("\n")
        first = self._line_at(start)
        return "".join(map(str.__add__, lines, self._ends[first : first + len(lines)])) + last

    def _note_what_is_left(self, tokens: Sequence[Token]) -> None:
        lines = [
            token.map[0] + 1
            for token in tokens
            if token.map
            and (
                (token.type == "html_block" and _LETTER.search(_NO_PROSE.sub("", token.content)))
                or (token.type == "admonition_open" and '"' in self._lines[token.map[0]])
            )
        ]
        if lines:
            self.notes.append(
                f"Text in blocks of HTML and in admonitions' titles is kept, and not translated. "
                f"The first is in line {lines[0]:,}."
            )
        if _OWN_ANCHOR.search(self._text):
            self.notes.append("Links to headings keep their addresses. Check them, as the headings change.")
