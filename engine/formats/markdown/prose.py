"""A Markdown paragraph, heading or cell as a tagged text, and its translation as Markdown again."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Literal, TypeAlias

import regex
from markdown_it.token import Token
from markdown_it.utils import EnvType

from beamscope.engine.formats.markdown.inline import EMPHASES, HARD_BREAK, pieces, prose
from beamscope.engine.formats.markdown.parser import parser
from beamscope.engine.formats.written_codes import WrittenCode, mark
from beamscope.engine.text.line_breaks import wrapped
from beamscope.engine.text.tagged import TAG, Side, Tag

Kind: TypeAlias = Literal["paragraph", "heading", "underlined heading", "cell"]

_MARKUP = regex.compile(
    r"[\\`*\[\]]|<(?! )|&(?=#?\w+;)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|\{(?=[{%#:.])"
    r"|#(?=#*$)",
    regex.MULTILINE,
)
_BLOCK_START = regex.compile(r"^[-+=#>:!?|]|(?<=^\d+)[.)](?=\s|$)", regex.MULTILINE)
_BARE_ADDRESS = regex.compile(r"\w\S*(?:://|@)|www\.")
_ESCAPED = r"\\\g<0>"
_EDGE_SPACE = regex.compile(r"^\s+|[^\S\n]+$|\n+\Z", regex.MULTILINE)
_WRAP_GAP = regex.compile(r"(?<=[^\s\\]) (?=\p{L})(?!import |export )")  # No block starts with a letter.
_NOTHING = "&#8203;"  # A space without width. It keeps apart two codes that would read as another.


class Prose:
    """`marked.source` is the text for the translator."""

    def __init__(self, inline: Token, kind: Kind, references: EnvType) -> None:
        self._kind, self._references = kind, references
        self._codes: dict[str, WrittenCode] = {}  # By a character of its own. The outer ones have no tag.
        parts: list[str | WrittenCode] = []
        for piece in pieces(inline.content, inline.children or []):
            if isinstance(piece, WrittenCode):
                character = str(Tag(len(self._codes) + 1, piece.side))
                self._codes[character] = piece
                parts.append(replace(piece, text=character))
            else:
                parts.append(piece)
        self.marked = mark(parts, lambda code: not code.is_word)
        self._hard_break = "\\\n" if "\\\n" in inline.content else "  \n"

    def markup(self) -> dict[str, str]:
        return {tag: self._codes[character].text for tag, character in self.marked.written.items()}

    def written(self, translation: str, width: int | None) -> str | None:
        """A translation as Markdown that reads back as this text with these codes. None if there is no such.

        It is wrapped to `width`, if that is given.
        """
        text = regex.sub(r"\s*[\n\v\f\r\x85\u2028\u2029]\s*", HARD_BREAK, translation.strip())
        if HARD_BREAK not in self.marked.source:
            text = text.replace(HARD_BREAK, " ")
        text = self._tidied(self.marked.before + self.marked.restore(text) + self.marked.after)
        for markdown, expected in self._spellings(text, width):
            if self._read(markdown) == _outline(self._parts(expected)):
                return markdown
        return None

    def _tidied(self, text: str) -> str:
        """Spaces go outside emphasis and around bare addresses, and footnotes outside links."""
        if emphases := "".join(c for c, found in self._codes.items() if found.name in EMPHASES):
            run = rf"(?=\s*[{emphases}])[\s{emphases}]+"
            text = regex.sub(run, lambda found: _spaces_outside(found[0]), text)
        if addresses := "".join(c for c, found in self._codes.items() if _BARE_ADDRESS.match(found.text)):
            text = regex.sub(rf"(?<=\w)(?=[{addresses}])|(?<=[{addresses}])(?=[-/]?\w)", " ", text)
        parts, waiting, depth = [], "", 0
        for character in text:
            found = self._codes.get(character)
            if found and found.name in ("[", "!["):
                depth += 1 if found.side is Side.OPEN else -1
            if depth and found and found.name == "footnote_ref":
                waiting += character
            elif depth:
                parts.append(character)
            else:
                parts.append(character + waiting)
                waiting = ""
        return _EDGE_SPACE.sub("", "".join(parts)) or "\u200b"

    def _spellings(self, text: str, width: int | None) -> Iterator[tuple[str, str]]:
        """Ways to write a text, the most natural first, each with the text that it should read as.

        Whether a mark such as `_` counts depends on its neighbours, which a translation changes.
        """
        own = {character: found.text for character, found in self._codes.items()}
        emphases = {c: found for c, found in self._codes.items() if found.name in EMPHASES}
        stars = own | {
            c: found.text.replace("_", "*") for c, found in emphases.items() if "<" not in found.text
        }
        html = own | {
            c: f"<{found.name}>" if found.side is Side.OPEN else f"</{found.name}>"
            for c, found in emphases.items()
            if "<" not in found.text
        }
        for codes in (own, stars, html):
            yield self._spelt(text, codes, width), text
        apart = TAG.sub(lambda tag: f"\u200b{tag[0]}\u200b", text)
        yield self._spelt(apart, html, width).replace("\u200b", _NOTHING), apart

    def _spelt(self, text: str, codes: dict[str, str], width: int | None) -> str:
        text = _MARKUP.sub(_ESCAPED, text)
        for sign in "$~":  # One alone pairs with nothing.
            if "".join([text, *codes.values()]).count(sign) > 1:
                text = text.replace(sign, f"\\{sign}")
        if self._kind != "heading":
            text = _BLOCK_START.sub(_ESCAPED, text)
        if self._kind == "underlined heading":  # Even an escaped bar would make it a table.
            text = regex.sub(r"(?:^\\)?\|", "&#124;", text)
        lines = []
        for line in text.split(HARD_BREAK):
            markdown, gaps = "", []
            for part in regex.splititer(f"({TAG.pattern})", line):
                if part in codes:
                    if codes[part].startswith("[") and regex.match(r"(?r)(?<!\\)(?:\\\\)*!", markdown):
                        markdown = markdown[:-1] + "\\!"  # Or a link becomes a picture.
                    markdown += regex.sub(r"\n[ \t]*", "\n", codes[part])
                    continue
                is_after_label = markdown.endswith("]") and part.startswith(("(", ":"))
                markdown += "\\" if is_after_label else ""
                gaps += [
                    (len(markdown) + gap.start(), len(markdown) + gap.end())
                    for gap in _WRAP_GAP.finditer(part)
                ]
                markdown += part
            lines.append("\n".join(wrapped(markdown, width, width, gaps)) if width else markdown)
        return self._hard_break.join(lines)

    def _parts(self, text: str) -> Iterator[str | WrittenCode]:
        for part in regex.splititer(f"({TAG.pattern})", text):
            found = self._codes.get(part, part)
            yield prose(found.text) if isinstance(found, WrittenCode) and not found.name else found

    def _read(self, markdown: str) -> str | None:
        """The outline of what the parser makes of a text. None if it makes another kind of block of it."""
        references = {"references": self._references.get("references", {})}
        opening, marker = ("heading_open", "# ") if self._kind == "heading" else ("paragraph_open", "")
        tokens = parser().parse(marker + markdown, references)
        if len(tokens) != 3 or tokens[0].type != opening:
            return None
        inline = tokens[1]
        return _outline(pieces(inline.content, inline.children or [], extensions=False))


def _outline(parts: Iterable[str | WrittenCode]) -> str:
    """Text and codes in a form that can be compared, whatever the spaces and the spelling of emphasis."""
    outline = []
    for part in parts:
        if isinstance(part, str):
            outline.append(part)
        else:
            outline.append(f"\0{part.name}{part.side.name}{'' if part.name in EMPHASES else part.text}\0")
    return "".join("".join(outline).split())


def _spaces_outside(run: str) -> str:
    """A run of spaces and tags, with one space after the tags that close and before those that open."""
    tags = TAG.findall(run)
    if len(tags) == len(run):
        return run
    closing = next((index for index, tag in enumerate(tags) if Tag.of(tag).side is Side.OPEN), len(tags))
    space = HARD_BREAK if HARD_BREAK in run else TAG.sub("", run)[0]
    return "".join(tags[:closing]) + space + "".join(tags[closing:])
