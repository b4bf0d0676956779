"""Building a paragraph again from its pieces, with translations in place of its passages."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

import regex
from lxml import etree

from beamscope.engine.formats.office.language import Language
from beamscope.engine.formats.office.passages import Passage
from beamscope.engine.formats.office.pieces import Element, Group, Leaf, Piece
from beamscope.engine.text.tagged import TAG, Side, Tag

LINE_ENDS = r"\r\n|[\n\v\f\r\x85\u2028\u2029]"
PRESERVE = {"{http://www.w3.org/XML/1998/namespace}space": "preserve"}

_TOKEN = regex.compile(f"({TAG.pattern})")


class ParagraphWriter(ABC):
    """It moves the paragraph's own elements, so paragraphs inside them can be written before or after."""

    def __init__(self, language: Language, translations: Mapping[Passage, str]) -> None:
        self._language = language
        self._starts = {passage.pieces[0]: (passage, text) for passage, text in translations.items()}

    def write(self, paragraph: Element, pieces: list[Piece]) -> None:
        old = self._content(paragraph)
        self._pieces(paragraph, pieces)
        _discard(paragraph, old)

    @abstractmethod
    def _content(self, parent: Element) -> list[Element]:
        """Its old runs and their wrappers, which go once the new ones are written."""

    @abstractmethod
    def _keep(self, parent: Element, leaf: Leaf) -> None:
        """Append a text or an element that is not translated."""

    @abstractmethod
    def _add(self, parent: Element, model: Leaf, text: str) -> None:
        """Append translated text, with the formatting of `model`."""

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
        else:
            self._keep(parent, piece)

    def _translation(self, parent: Element, passage: Passage, text: str) -> None:
        opened: list[tuple[Element, Leaf, list[Element]]] = [(parent, passage.models[0], [])]
        for index, token in enumerate(_TOKEN.split(text)):
            holder, model, old = opened[-1]
            if index % 2 == 0:
                if token:
                    self._add(holder, model, token)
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
        return group.holder, self._content(group.holder)

    def _close(self, holder: Element, group: Group, old: list[Element]) -> None:
        _discard(holder, old)
        for piece in group.closing:
            self._piece(holder, piece)


def wrapped(parent: Element, leaf: Leaf) -> Element:
    """Append empty copies of the leaf's wrappers, and return the innermost."""
    for wrapper in leaf.wrappers:
        parent = etree.SubElement(parent, wrapper.tag, {str(k): str(v) for k, v in wrapper.items()})
    return parent


def _discard(parent: Element, old: list[Element]) -> None:
    for element in old:
        if element.getparent() is parent:
            parent.remove(element)
