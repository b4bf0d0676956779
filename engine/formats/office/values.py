"""Texts without runs, in an attribute or an element: a picture's description, a chart's label."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

import regex

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.office.language import Language
from beamscope.engine.formats.office.paragraphs import Paragraph, Part, within
from beamscope.engine.formats.office.passages import Passage
from beamscope.engine.formats.office.pieces import Element, Leaf, Piece, PieceRole
from beamscope.engine.formats.office.writing import LINE_ENDS, ParagraphWriter
from beamscope.engine.text.tagged import require_plain

DESCRIPTION = "picture description"

_DESCRIBED = ("{*}docPr", "{*}cNvPr", "{urn:schemas-microsoft-com:vml}*")
_DELETED = ("{*}del", "{*}moveFrom")
_FILE_NAME = regex.compile(r"(?i).*\.(?:png|jpe?g|gif|bmp|tiff?|[ew]mf|svg|webp)|(?:https?://|cid:)\S+")


class Slot(NamedTuple):
    """Where an element keeps a text."""

    attribute: str = ""  # If empty, its content.
    limit: int = 0  # In characters, where the program rejects a file with more.
    escape: Callable[[str], str] = str

    def read(self, element: Element) -> str:
        return (element.get(self.attribute) if self.attribute else element.text) or ""


CONTENT = Slot()


class ValueWriter(ParagraphWriter):
    def __init__(self, slot: Slot, language: Language, translations: Mapping[Passage, str]) -> None:
        super().__init__(language, translations)
        self._slot, self._text = slot, ""

    def write(self, paragraph: Element, pieces: list[Piece]) -> None:
        super().write(paragraph, pieces)
        if self._slot.limit:
            require_length(self._text, self._slot.limit)
        if self._slot.attribute:
            paragraph.set(self._slot.attribute, self._text)
        else:
            paragraph.text = self._text

    def _content(self, parent: Element) -> list[Element]:
        return []

    def _keep(self, parent: Element, leaf: Leaf) -> None:
        self._text += self._slot.escape(leaf.text) if leaf.role is PieceRole.TEXT else leaf.text

    def _add(self, parent: Element, model: Leaf, text: str) -> None:
        self._text += self._slot.escape(regex.sub(LINE_ENDS, "\n", text))


def value(key: str, element: Element, place: str, slot: Slot = CONTENT, family: str = "") -> Paragraph:
    text = require_plain(slot.read(element))
    pieces: list[Piece] = [Leaf(PieceRole.TEXT, text)] if has_letters(text) else []
    return Paragraph(key, element, place, pieces, partial(ValueWriter, slot), family)


def descriptions(part: Part, root: Element) -> Iterator[Paragraph]:
    """Those of pictures and shapes. Some programs put a file's name there, which is no description."""
    for number, element in enumerate(root.iter(*_DESCRIBED), 1):
        for name in ("title", "descr", "alt"):
            text = element.get(name)
            if (
                text
                and not _FILE_NAME.fullmatch(text)
                and next(element.iterancestors(*_DELETED), None) is None
            ):
                place = within(part.place, DESCRIPTION)
                yield value(
                    f"{part.name}#{name}{number}", element, place, Slot(name), f"{part.name} pictures"
                )


def has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def require_length(text: str, limit: int) -> None:
    if (length := len(text.encode("utf-16-le")) // 2) > limit:
        raise BeamscopeError(
            f"The translation {text[:40]!r} has {length:,} characters, and its place in the file holds "
            f"{limit:,}. Shorten it."
        )
