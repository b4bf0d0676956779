"""Text with inline tags. Each tag is one private-use character, so slicing and joining keep it in place.

A *tagged* text is a `str` with such characters. Spans and flags refer to its *plain* text, without them.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import regex

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import Span

MOST_TAGS = 20_000
"""In one unit."""

_FIRST = 0x100000  # The last plane of Unicode.
TAG = regex.compile(r"[\U00100000-\U0010ffff]")


class Side(IntEnum):
    OPEN = 0
    CLOSE = 1
    ALONE = 2


class Tag(NamedTuple):
    number: int  # From 1 within its unit. A pair shares one.
    side: Side

    def __str__(self) -> str:
        if self.number > MOST_TAGS:
            raise BeamscopeError(f"A paragraph has more than {MOST_TAGS:,} tags, which is the limit.")
        return chr(_FIRST + 3 * self.number + self.side)

    @property
    def typed(self) -> str:
        """As <1>, </1> or <1/>, for where it cannot be drawn."""
        return ("<{}>", "</{}>", "<{}/>")[self.side].format(self.number)

    @classmethod
    def of(cls, character: str) -> "Tag":
        number, side = divmod(ord(character) - _FIRST, 3)
        return cls(number, Side(side))


@dataclass(frozen=True)
class Code:
    """What a tag stands for."""

    label: str  # For the translator: "bold", "link", or a placeholder as it is written.
    is_word: bool = False  # A placeholder for words or a number, which the sentence is built around.
    is_fixed: bool = False  # It may not change places with other fixed ones.
    sample: str = ""  # What a model is shown for a placeholder, where it matters: a plural form's number.


def plain(tagged: str) -> str:
    return TAG.sub("", tagged)


def tags_in(tagged: str) -> list[Tag]:
    return list(map(Tag.of, TAG.findall(tagged)))


def require_plain(text: str) -> str:
    """For every text that comes from a file."""
    if found := TAG.search(text):
        raise BeamscopeError(
            f"The text has the private character U+{ord(found[0]):X}, which Beamscope reserves."
        )
    return text


def to_plain(tagged: str, position: int) -> int:
    return len(plain(tagged[:position]))


def to_tagged(tagged: str, span: Span) -> Span:
    """Tags at either end stay outside the span."""
    start, end = span
    for found in TAG.finditer(tagged):
        start, end = start + (found.start() <= start), end + (found.start() < end)
    return start, max(start, end)


def renumbered(tagged: str, numbers: dict[int, int]) -> str:
    return TAG.sub(
        lambda found: str(Tag(numbers.get((t := Tag.of(found[0])).number, t.number), t.side)), tagged
    )


def numbers_in(tagged: str) -> list[int]:
    """In order of first appearance."""
    return list(dict.fromkeys(tag.number for tag in tags_in(tagged)))


def canonical(tagged: str) -> str:
    """Numbered from 1 as the tags appear, so that two texts that differ only in their numbers are equal."""
    return renumbered(tagged, {number: new for new, number in enumerate(numbers_in(tagged), 1)})


def shape(tags: Iterable[Tag], whole: set[int]) -> list[Tag] | None:
    """The tags with a partner in another segment. None unless the `whole` pairs nest between them."""
    loose: list[Tag] = []
    opened: list[int] = []
    for tag in tags:
        if tag.side is Side.ALONE:
            continue
        if tag.number not in whole:
            if opened:
                return None
            loose.append(tag)
        elif tag.side is Side.OPEN:
            opened.append(tag.number)
        elif not opened or opened.pop() != tag.number:
            return None
    return None if opened else loose


def tag_fault(source: str, target: str, codes: dict[int, Code]) -> str:
    """Why a translation's tags could not be written into the document. Empty if they can."""
    wanted, given = tags_in(source), tags_in(target)
    for tags, fault in (
        ([tag for tag in wanted if tag not in given], "is missing"),
        ([tag for tag in given if given.count(tag) > 1], "stands twice"),
        ([tag for tag in given if tag not in wanted], "is not in the source"),
    ):
        if tags:
            code = codes.get(tags[0].number)
            return f"Tag {tags[0].number}{f' ({code.label})' if code else ''} {fault}."
    whole = {tag.number for tag in wanted if tag.side is Side.OPEN and Tag(tag.number, Side.CLOSE) in wanted}
    if (own := shape(wanted, whole)) is not None and shape(given, whole) != own:
        return "The tags cross, or one closes before it opens."
    before, after = (
        [t for t in tags if t.number in codes and codes[t.number].is_fixed] for tags in (wanted, given)
    )
    return "" if before == after else "The file does not allow these tags to change their order."
