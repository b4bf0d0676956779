"""Building a paragraph again from its pieces, with translations in place of its passages."""

from collections.abc import Mapping
from copy import deepcopy
from itertools import count

import regex
from lxml import etree

from beamscope.engine.formats.word.language import Language
from beamscope.engine.formats.word.markup import Element, Group, Leaf, Piece, name_of, qualified
from beamscope.engine.formats.word.passages import Passage
from beamscope.engine.text.tagged import TAG, Side, Tag

_TOKEN = regex.compile(f"({TAG.pattern})")
_SPECIAL = regex.compile(r"(\r\n|[\t\n\v\f\r\x85\u2028\u2029\u2011\xad])")
_ELEMENTS = {"\t": "tab", "\u2011": "noBreakHyphen", "\xad": "softHyphen"}  # The others end a line.
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


class ParagraphWriter:
    """It moves the paragraph's own elements, so paragraphs inside them can be written before or after."""

    def __init__(self, language: Language, translations: Mapping[Passage, str]) -> None:
        self._language = language
        self._starts = {passage.pieces[0]: (passage, text) for passage, text in translations.items()}

    def write(self, paragraph: Element, pieces: list[Piece]) -> None:
        old = _content(paragraph)
        self._pieces(paragraph, pieces)
        _discard(paragraph, old)
        self._language.mark_paragraph(paragraph)

    def _pieces(self, parent: Element, pieces: list[Piece]) -> None:
        index = 0
        while index < len(pieces):
            if translation := self._starts.get(pieces[index]):
                self._translation(parent, *translation)
                index += len(translation[0].pieces)
            else:
                self._piece(parent, pieces[index])
                index += 1

    def _piece(self, parent: Element, piece: Piece) -> None:
        if isinstance(piece, Group):
            holder, old = self._open(parent, piece)
            self._pieces(holder, piece.children)
            self._close(holder, piece, old)
        elif piece.element is None:
            _fill(_new_run(parent, piece), piece.text)
        else:
            (_revised(parent, piece) if piece.run is None else _new_run(parent, piece)).append(piece.element)

    def _translation(self, parent: Element, passage: Passage, text: str) -> None:
        opened: list[tuple[Element, Leaf, list[Element]]] = [(parent, passage.models[0], [])]
        for index, token in enumerate(_TOKEN.split(text)):
            holder, model, old = opened[-1]
            if index % 2 == 0:
                for part, is_complex in self._language.by_script(token) if token else []:
                    _fill(run := _new_run(holder, model), part)
                    self._language.mark_run(run, is_complex)
                continue
            number, side = Tag.of(token)
            piece = passage.meanings[number]
            if side is Side.ALONE:
                self._piece(holder, piece)
            elif side is Side.OPEN:
                holder, old = self._open(holder, piece) if isinstance(piece, Group) else (holder, [])
                opened.append((holder, passage.models[number], old))
            else:
                opened.pop()
                if isinstance(piece, Group):
                    self._close(holder, piece, old)
        self._pieces(parent, passage.asides)

    def _open(self, parent: Element, group: Group) -> tuple[Element, list[Element]]:
        """Where its children go, and what stood there."""
        for piece in group.opening:
            self._piece(parent, piece)
        if group.element is None or group.holder is None:
            return parent, []
        parent.append(group.element)
        return group.holder, _content(group.holder)

    def _close(self, holder: Element, group: Group, old: list[Element]) -> None:
        _discard(holder, old)
        for piece in group.closing:
            self._piece(holder, piece)


def renumber_revisions(roots: list[Element]) -> None:
    """A tracked change that now lies in several runs needs a number for each."""
    changes = [each for root in roots for each in root.iter("{*}ins", "{*}moveTo", "{*}rPrChange")]
    seen: set[str | None] = set()
    numbers = count(2**30)  # Far above Word's own, which count from 0.
    taken = {change.get(qualified(change, "id")) for change in changes}
    for change in changes:
        if (number := change.get(key := qualified(change, "id"))) in seen:
            change.set(key, next(str(new) for new in numbers if str(new) not in taken))
        seen.add(number)


def _content(parent: Element) -> list[Element]:
    """Its old runs and their wrappers: all that the pieces will not move."""
    rebuilt = ("r", "proofErr", "ins", "moveTo")
    return [child for child in parent if name_of(child.tag) in rebuilt]


def _discard(parent: Element, old: list[Element]) -> None:
    for element in old:
        if element.getparent() is parent:
            parent.remove(element)


def _revised(parent: Element, leaf: Leaf) -> Element:
    for revision in leaf.revisions:
        parent = etree.SubElement(parent, revision.tag, {str(k): str(v) for k, v in revision.items()})
    return parent


def _new_run(parent: Element, leaf: Leaf) -> Element:
    assert leaf.run is not None
    run = etree.SubElement(_revised(parent, leaf), leaf.run.tag)
    if (properties := next(leaf.run.iterchildren(qualified(run, "rPr")), None)) is not None:
        run.append(deepcopy(properties))
    return run


def _fill(run: Element, text: str) -> None:
    for index, part in enumerate(_SPECIAL.split(text)):
        if index % 2:
            etree.SubElement(run, qualified(run, _ELEMENTS.get(part, "br")))
        elif part:
            etree.SubElement(run, qualified(run, "t"), {_SPACE: "preserve"}).text = part
