"""A TMX segment's inline codes as tags, and back."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count

from lxml import etree

from beamscope.engine.formats.safe_xml import local_name
from beamscope.engine.text.tagged import MOST_TAGS, TAG, Side, Tag, require_plain, tags_in

_POSITIONS = {"begin": Side.OPEN, "end": Side.CLOSE}


@dataclass(eq=False)
class _Code:
    link: str | None  # TMX's `x`, which is the same in a segment and its translation.
    native: str  # The original markup.
    sides: list[Side] = field(default_factory=list)
    number: int = 0


_Piece = str | tuple[_Code, Side]
_CLUES: tuple[Callable[[_Code], object], ...] = (
    lambda code: code.link,
    lambda code: code.native or None,
    lambda code: True if code.link is None else None,
)
"""How a translation's codes find the source's, the surest way first. Among equals, their order decides."""


def read_segments(source: etree._Element, target: etree._Element) -> tuple[str, str]:
    if not (len(source) or len(target)):
        return require_plain(source.text or ""), require_plain(target.text or "")
    texts = [list(_pieces(segment, {})) for segment in (source, target)]
    own, translated = (list(dict.fromkeys(p[0] for p in text if not isinstance(p, str))) for text in texts)
    taken: set[int] = set()
    _number(own, taken)
    for clue in _CLUES:
        used = {code.number for code in translated}
        waiting: dict[object, deque[int]] = defaultdict(deque)
        for code in own:
            if code.number not in used and clue(code) is not None:
                waiting[clue(code), *code.sides].append(code.number)
        for code in translated:
            if not code.number and (numbers := waiting[clue(code), *code.sides]):
                code.number = numbers.popleft()
    _number([code for code in translated if not code.number], taken)
    first, second = (
        "".join(require_plain(p) if isinstance(p, str) else str(Tag(p[0].number, p[1])) for p in text)
        for text in texts
    )
    return first, second


def write_segment(segment: etree._Element, tagged: str, markup: Mapping[str, str]) -> None:
    """Write a tagged text into a TMX <seg>. Each tag becomes an inline code that holds its `markup`."""
    tags, (segment.text, *tails) = tags_in(tagged), TAG.split(tagged)
    places = {tag: place for place, tag in enumerate(tags)}
    for (number, side), tail in zip(tags, tails, strict=True):
        link = str(number)
        if side is Side.ALONE:
            code = etree.SubElement(segment, "ph", x=link)
        elif places.get(Tag(number, Side.OPEN), len(tags)) > places.get(Tag(number, Side.CLOSE), -1):
            code = etree.SubElement(segment, "it", pos="begin" if side is Side.OPEN else "end", x=link)
        elif side is Side.OPEN:
            code = etree.SubElement(segment, "bpt", i=link, x=link)
        else:
            code = etree.SubElement(segment, "ept", i=link)
        code.text, code.tail = markup.get(str(Tag(number, side))), tail


def _pieces(parent: etree._Element, opened: dict[str | None, list[_Code]]) -> Iterator[_Piece]:
    yield parent.text or ""
    for child in parent:
        name, code = local_name(child), _Code(child.get("x"), child.text or "")
        if name in ("hi", "g"):
            code.native = child.get("type", "")
            yield _side(code, Side.OPEN)
            yield from _pieces(child, opened)
            yield _side(code, Side.CLOSE)
        elif name == "bpt":
            opened.setdefault(child.get("i"), []).append(code)
            yield _side(code, Side.OPEN)
        elif name == "ept":
            yield _side((opened.get(child.get("i")) or [code]).pop(), Side.CLOSE)
        elif name:
            yield _side(code, _POSITIONS.get(child.get("pos", ""), Side.ALONE))
        yield child.tail or ""


def _side(code: _Code, side: Side) -> _Piece:
    code.sides.append(side)
    return code, side


def _number(codes: list[_Code], taken: set[int]) -> None:
    """Give each code an unused tag number, the file's own where possible."""
    free = (number for number in count(1) if number not in taken)
    for code in codes:
        own = int(code.link) if code.link and code.link.isdecimal() and len(code.link) < 6 else 0
        code.number = own if 0 < own <= MOST_TAGS and own not in taken else next(free)
        taken.add(code.number)
