"""A text cut down to its marked places and the words around them."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import regex

from beamscope.engine.events import Span
from beamscope.engine.text.words import UNSPACED

# A word with its punctuation. In a script without spaces, three characters count as one.
_CHUNK = regex.compile(rf"(?:[{UNSPACED}]\p{{M}}*){{1,3}}|[^\s{UNSPACED}]+")
_SHORTEST_ELIDED = 8  # Characters. Anything shorter takes little more room than its ellipsis.


@dataclass(frozen=True)
class Part:
    span: Span
    kind: Literal["shared", "elided", "marked"]
    mark: int | None = None  # The index of its mark.


def excerpt(text: str, marks: Sequence[Span], context: int | None) -> list[Part]:
    """Parts that make up the whole text. `marks` are in order, do not overlap, and may be empty.

    `context` words stay on either side of each mark, or at the start if there is none. None elides nothing.
    """
    chunks = [] if context is None else [found.span() for found in _CHUNK.finditer(text)]
    starts, ends = [start for start, _ in chunks], [end for _, end in chunks]
    parts, position = [], 0
    for index, (start, end) in enumerate([*marks, (len(text), len(text))]):
        left = right = start  # Of what is elided.
        if context is not None:
            first = bisect_left(starts, position) + context if index or not marks else 0
            last = bisect_right(ends, start) - 1 - (context if index < len(marks) else 0)
            if first <= last and ends[last] - starts[first] >= _SHORTEST_ELIDED:
                left, right = starts[first], ends[last]
        stretch = (
            Part((position, left), "shared"),
            Part((left, right), "elided"),
            Part((right, start), "shared"),
        )
        parts += [part for part in stretch if part.span[0] < part.span[1]]
        if index < len(marks):
            parts.append(Part((start, end), "marked", index))
        position = end
    return parts
