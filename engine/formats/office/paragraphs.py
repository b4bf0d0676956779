"""A paragraph as every Office format hands it over, and the part that it lies in."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from beamscope.engine.formats.office.language import Language
from beamscope.engine.formats.office.passages import Passage, passages
from beamscope.engine.formats.office.pieces import Element, Piece
from beamscope.engine.formats.office.writing import ParagraphWriter


class Part(NamedTuple):
    name: str
    kind: str  # The last word of the type of its relationship, such as "slide".
    place: str  # For the translator.
    host: str = ""  # The part that shows this chart or diagram.


@dataclass(slots=True)
class Paragraph:
    key: str  # Its part's name, "#" and what tells it from the others there.
    element: Element
    place: str
    pieces: list[Piece]
    writer: Callable[[Language, Mapping[Passage, str]], ParagraphWriter]
    family: str = ""  # Equal passages of paragraphs that name the same family are one unit.
    is_locked: bool = False
    passages: dict[Passage, str] = field(init=False)  # With their keys.

    def __post_init__(self) -> None:
        self.passages = dict(_keyed(passages(self.pieces), self.key))


def within(place: str, inner: str) -> str:
    """As in "Slide 2, table"."""
    if not place:
        return inner[:1].upper() + inner[1:]
    return f"{place}, {inner}" if inner else place


def _keyed(found: list[Passage], prefix: str) -> Iterator[tuple[Passage, str]]:
    """Such as #7.1 for a paragraph's first passage, and then #7.1.1 for the hidden text within that."""
    for index, passage in enumerate(found, 1):
        yield passage, (key := f"{prefix}.{index}")
        yield from _keyed(passage.apart, key)
