"""The pieces that a paragraph of any Office format is read into."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, IntEnum, auto
from typing import TypeAlias

from lxml import etree

from beamscope.engine.text.tagged import require_plain

Element: TypeAlias = etree._Element
Look: TypeAlias = frozenset[tuple[str, str]]
"""A run's formatting without its noise: the value of each property, under Word's name for it."""

_TAB_OR_SYMBOLS = re.compile(r"(\t|[\uf020-\uf0ff]+)")  # Fonts such as Wingdings use that range.
_LINE_END = re.compile(r"[\r\n]+")


def qualified(beside: Element, name: str) -> str:
    """A name in the namespace of that element."""
    return f"{beside.tag.rpartition('}')[0]}}}{name}"


class PieceRole(Enum):
    TEXT = auto()
    WORD = auto()  # Stands for words or a number.
    MARK = auto()  # Stands between words.
    ANCHOR = auto()  # One end of a range, whose other end is elsewhere.
    BORDER = auto()  # No sentence runs across it.
    ASIDE = auto()  # Its place in a sentence means nothing, so it needs no tag.
    HYPHEN = auto()  # An optional one, which belongs to a word of the source.


class Visibility(IntEnum):
    """How far a run is taken out of the sentence that a reader sees."""

    SHOWN = 0
    STRUCK = 1
    HIDDEN = 2


@dataclass(slots=True, eq=False)
class Leaf:
    """A text, or an element that is kept whole."""

    role: PieceRole
    text: str = ""  # Or the label of its tag.
    element: Element | None = None
    run: Element | None = None  # None for what stands outside runs.
    wrappers: tuple[Element, ...] = ()  # Around it: Word's tracked insertions, or OpenDocument's spans.
    look: Look = frozenset()
    opens: object = None  # A range or a field.
    closes: object = None
    visibility: Visibility = Visibility.SHOWN
    shift: str = ""  # "superscript" or "subscript", however the run came to be raised or lowered.


@dataclass(slots=True, eq=False)
class Group:
    """An element with runs in it, or what lies between the two ends of a range or a field."""

    role: PieceRole  # TEXT if it has some to translate, and BORDER if it has one inside.
    text: str
    children: list["Piece"]
    holder: Element | None = None  # The children's parent.
    element: Element | None = None  # The holder, or the content control around it.
    opening: list["Piece"] = field(default_factory=list)
    closing: list["Piece"] = field(default_factory=list)


Piece: TypeAlias = Leaf | Group


def leaves(pieces: list[Piece]) -> Iterator[Leaf]:
    for piece in pieces:
        if isinstance(piece, Leaf):
            yield piece
        else:
            yield from leaves([*piece.opening, *piece.children, *piece.closing])


def texts(pieces: list[Piece]) -> Iterator[Leaf]:
    """The leaves with the text that is translated together."""
    for piece in pieces:
        if piece.role is PieceRole.TEXT:
            if isinstance(piece, Leaf):
                yield piece
            else:
                yield from texts(piece.children)


def group_role(children: list[Piece]) -> PieceRole:
    roles = [child.role for child in children]
    return next(
        (
            role
            for role in (PieceRole.BORDER, PieceRole.TEXT, PieceRole.ANCHOR, PieceRole.WORD)
            if role in roles
        ),
        PieceRole.MARK,
    )


def cut_at_tabs(leaf: Leaf) -> list[Leaf]:
    """A run's text, with leaves of their own for tabs and symbols. A line end in it shows as a space."""
    parts = _TAB_OR_SYMBOLS.split(_LINE_END.sub(" ", require_plain(leaf.text)))
    roles = [PieceRole.TEXT if index % 2 == 0 else PieceRole.BORDER if part == "\t" else PieceRole.WORD
        for index, part in enumerate(parts)]  # fmt: skip
    return [replace(leaf, role=role, text=part) for role, part in zip(roles, parts, strict=True) if part]
