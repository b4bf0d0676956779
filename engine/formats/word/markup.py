"""WordprocessingML's names, and the pieces that a paragraph is read into."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from functools import lru_cache
from typing import TypeAlias

from lxml import etree

Element: TypeAlias = etree._Element
Look: TypeAlias = frozenset[tuple[str, str]]
"""A run's formatting without its noise: the name and the value of each property."""

_NAMESPACES = (
    "{http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "{http://purl.oclc.org/ooxml/wordprocessingml/main",  # Strict.
)


@lru_cache(maxsize=4096)
def name_of(tag: object) -> str:
    """Such as "p" for Word's own paragraph, and ":oMath" for a name from any other namespace."""
    namespace, _, name = tag.rpartition("}") if isinstance(tag, str) else ("", "", "")
    return name if namespace in _NAMESPACES else f":{name}"


def qualified(beside: Element, name: str) -> str:
    return f"{beside.tag.rpartition('}')[0]}}}{name}"


def attribute(element: Element, name: str) -> str:
    return element.get(qualified(element, name), "")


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
    revisions: tuple[Element, ...] = ()  # The tracked insertions around it.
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
