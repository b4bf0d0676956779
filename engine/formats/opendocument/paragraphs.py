"""Reading and writing an OpenDocument paragraph, whose text lies between its elements."""

import re
from collections.abc import Mapping
from dataclasses import replace

from lxml import etree

from beamscope.engine.formats.office.language import Language
from beamscope.engine.formats.office.passages import Passage
from beamscope.engine.formats.office.pieces import (
    Element,
    Group,
    Leaf,
    Piece,
    PieceRole,
    cut_at_tabs,
    group_role,
)
from beamscope.engine.formats.office.ranges import paired
from beamscope.engine.formats.office.writing import LINE_ENDS, ParagraphWriter, wrapped
from beamscope.engine.formats.opendocument.styles import DRAW, OFFICE, TEXT, Styles
from beamscope.engine.formats.safe_xml import local_name
from beamscope.engine.text.tagged import require_plain

_HOLDERS = {f"{TEXT}a": "link", f"{TEXT}meta": "metadata"}
_MARKS = {"annotation": "comment", "change": "deletion", "bookmark": "bookmark", "script": "script",
    "reference-mark": "bookmark", "hidden-text": "hidden text", "hidden-paragraph": "field"}  # fmt: skip
_RANGES = {"bookmark": "bookmark", "reference-mark": "bookmark", "change": "tracked change",
    "annotation": "comment"}  # fmt: skip
_IDS = (f"{TEXT}name", f"{TEXT}id", f"{TEXT}change-id", f"{OFFICE}name")
_WHITE_SPACE = re.compile(r"[ \t\r\n]+")
_SPECIAL = re.compile(rf"({LINE_ENDS}|\t| +)")
_MOST_SPACES = 20  # A longer run of them lays the line out, as a tab does.


class ParagraphReader:
    """For one paragraph. White space in a row counts as one space (OpenDocument 1.3, part 3, 6.1.2)."""

    def __init__(self, styles: Styles, found: set[str]) -> None:
        self._styles, self._found = styles, found
        self._is_after_space = True

    def read(self, parent: Element, spans: tuple[Element, ...] = ()) -> list[Piece]:
        return paired(self._children(parent, spans))

    def _children(self, parent: Element, spans: tuple[Element, ...]) -> list[Piece]:
        pieces = self._text(parent.text, spans)
        for child in parent:
            pieces += self._element(child, spans)
            pieces += self._text(child.tail, spans)
        return pieces

    def _text(self, text: str | None, spans: tuple[Element, ...]) -> list[Piece]:
        text = _WHITE_SPACE.sub(" ", text or "")
        if not (text := text.removeprefix(" ") if self._is_after_space else text):
            return []
        self._is_after_space = text.endswith(" ")
        return list(cut_at_tabs(self._styles.leaf(text, spans)))

    def _element(self, element: Element, spans: tuple[Element, ...]) -> list[Piece]:
        if element.tag == f"{TEXT}span":
            return self._children(element, (*spans, element))
        if element.tag in _HOLDERS:
            inner = self.read(element, spans)
            return [Group(group_role(inner), _HOLDERS[element.tag], inner, element, element)]
        if element.tag == f"{TEXT}ruby" and (base := element.find(f"{TEXT}ruby-base")) is not None:
            self._found.add("ruby")
            return self._children(base, spans)
        leaf = self._whole(element, self._styles.leaf("", spans))
        if leaf.role not in (PieceRole.ANCHOR, PieceRole.ASIDE):
            self._is_after_space = False
        return [leaf]

    def _whole(self, element: Element, text: Leaf) -> Leaf:
        """`text` is an empty leaf with the formatting of its place."""
        name, kept = local_name(element), replace(text, role=PieceRole.MARK, element=element)
        if name == "line-break":
            return replace(text, text="\n")
        if name == "s" and (count := element.get(f"{TEXT}c", "1")) in map(str, range(1, _MOST_SPACES)):
            return replace(text, text=" " * int(count))
        if name in ("s", "tab", "number"):
            return replace(kept, role=PieceRole.BORDER, text=" ")
        if name in ("soft-page-break", ""):
            return replace(kept, role=PieceRole.ASIDE)
        if name.endswith(("-start", "-end")) or (name == "annotation" and element.get(f"{OFFICE}name")):
            return _range_end(kept, element, name)
        if name == "note":
            return replace(kept, text=require_plain(element.get(f"{TEXT}note-class", "footnote")))
        if element.tag.startswith(DRAW):
            return replace(kept, text="drawing" if element.find(f"{DRAW}image") is None else "picture")
        if name in _MARKS or not (shown := require_plain("".join(map(str, element.itertext()))).strip()):
            return replace(kept, text=_MARKS.get(name, "mark"))
        if any(map(str.isalpha, shown)):
            self._found.add("field")
        return replace(kept, role=PieceRole.WORD, text=shown)


def _range_end(leaf: Leaf, element: Element, name: str) -> Leaf:
    kind = name.removesuffix("-start").removesuffix("-end")
    key = kind, next(filter(None, map(element.get, _IDS)), "")
    opens, closes = (None, key) if name.endswith("-end") else (key, None)
    return replace(leaf, role=PieceRole.ANCHOR, text=_RANGES.get(kind, "mark"), opens=opens, closes=closes)


class OpenDocumentWriter(ParagraphWriter):
    def __init__(self, styles: Styles, language: Language, translations: Mapping[Passage, str]) -> None:
        super().__init__(language, translations)
        self._styles = styles
        self._is_after_space = True

    def write(self, paragraph: Element, pieces: list[Piece]) -> None:
        super().write(paragraph, pieces)
        if self._language.is_right_to_left or self._language.was_right_to_left:
            base = paragraph.get(f"{TEXT}style-name", "")
            paragraph.set(f"{TEXT}style-name", self._styles.with_direction(base, self._language))

    def _content(self, parent: Element) -> list[Element]:
        """Text hangs on the elements before it, so all goes at once."""
        parent.text = None
        del parent[:]
        return []

    def _open(self, parent: Element, group: Group) -> tuple[Element, list[Element]]:
        if group.element is not None:
            group.element.tail = None
        return super()._open(parent, group)

    def _keep(self, parent: Element, leaf: Leaf) -> None:
        if leaf.element is None:
            self._fill(wrapped(parent, leaf), leaf.text)
        else:
            leaf.element.tail = None
            wrapped(parent, leaf).append(leaf.element)
            if leaf.role in (PieceRole.WORD, PieceRole.BORDER):
                self._is_after_space = False

    def _add(self, parent: Element, model: Leaf, text: str) -> None:
        style = {f"{TEXT}style-name": self._styles.of_language(self._language)}
        self._fill(etree.SubElement(wrapped(parent, model), f"{TEXT}span", style), text)

    def _fill(self, parent: Element, text: str) -> None:
        for index, part in enumerate(_SPECIAL.split(text)):
            if part.startswith(" "):
                self._spaces(parent, len(part))
            elif index % 2:
                etree.SubElement(parent, f"{TEXT}tab" if part == "\t" else f"{TEXT}line-break")
                self._is_after_space = True
            elif part:
                _append_text(parent, part)
                self._is_after_space = False

    def _spaces(self, parent: Element, count: int) -> None:
        """Only the first space after a word may be written as itself."""
        if not self._is_after_space:
            _append_text(parent, " ")
            count -= 1
        if count:
            etree.SubElement(parent, f"{TEXT}s", {f"{TEXT}c": str(count)})
        self._is_after_space = True


def _append_text(parent: Element, text: str) -> None:
    if len(parent):
        parent[-1].tail = (parent[-1].tail or "") + text
    else:
        parent.text = (parent.text or "") + text
