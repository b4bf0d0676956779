"""Codes that a file writes within its text, such as <b> and %s, as tags and back."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from beamscope.engine.text.tagged import TAG, Code, Side, Tag, renumbered

_LABELS = {
    "a": "link", "b": "bold", "c": "class", "em": "emphasis", "i": "italic", "s": "struck out",
    "u": "underline", "v": "voice", "br": "line break", "rt": "ruby text",
}  # fmt: skip


@dataclass(frozen=True, slots=True)
class WrittenCode:
    """A code as it is written."""

    text: str
    code: Code
    side: Side = Side.ALONE
    name: str = ""  # Of an element, by which its two sides find each other.


@dataclass(frozen=True, slots=True)
class Marked:
    """`before` and `after` are as written: white space, and the codes that cover all of the text."""

    before: str
    source: str
    after: str
    codes: dict[int, Code]
    written: dict[str, str]  # By tag.

    def restore(self, tagged: str) -> str:
        return TAG.sub(lambda tag: self.written[tag[0]], tagged) if self.written else tagged


def element(text: str, name: str, *, is_fixed: bool = False) -> WrittenCode:
    name = name.lower()
    side = Side.CLOSE if text.startswith("</") else Side.ALONE if text.endswith("/>") else Side.OPEN
    return WrittenCode(text, Code(_LABELS.get(name, name), is_fixed=is_fixed), side, name)


def mark(
    pieces: Iterable[str | WrittenCode], is_outer: Callable[[Code], bool] = lambda code: False
) -> Marked:
    """A lone code at either end is kept from the translator if it `is_outer`."""
    parts = list(pieces)
    if len(parts) == 1 and isinstance(text := parts[0], str):  # Most texts, so it pays to be quick.
        return Marked(*text.partition(text.strip()), {}, {}) if text.strip() else Marked(text, "", "", {}, {})
    partners = _partners(parts)
    tagged, written = [], {}
    codes: dict[int, Code] = {}
    numbers: dict[int, int] = {}
    for index, part in enumerate(parts):
        if isinstance(part, str):
            tagged.append(part)
            continue
        number = numbers.setdefault(min(index, partners.get(index, index)), len(numbers) + 1)
        side, code = part.side, part.code
        if (
            side is not Side.ALONE and index not in partners
        ):  # It may pair with one like it, so it keeps its order.
            side, code = Side.ALONE, replace(code, is_fixed=part.name != "br")
        tagged.append(tag := str(Tag(number, side)))
        codes.setdefault(number, code)
        written[tag] = part.text
    text = "".join(tagged)
    start, end = _inner(text, codes, is_outer)
    whole = Marked("", text, "", codes, written)
    inner = TAG.findall(text, start, end) if written else []
    new = {old: n for n, old in enumerate(dict.fromkeys(Tag.of(tag).number for tag in inner), 1)}
    return Marked(
        whole.restore(text[:start]),
        renumbered(text[start:end], new) if new else text[start:end],
        whole.restore(text[end:]),
        {n: codes[old] for old, n in new.items()},
        {str(Tag(new[(t := Tag.of(tag)).number], t.side)): written[tag] for tag in inner},
    )


def _partners(parts: list[str | WrittenCode]) -> dict[int, int]:
    """The indices of the pairs that nest, both ways round."""
    partners: dict[int, int] = {}
    opened: list[int] = []
    by_name: dict[str, list[int]] = {}
    names: dict[int, str] = {}
    for index, part in enumerate(parts):
        if isinstance(part, str):
            continue
        if part.side is Side.OPEN:
            opened.append(index)
            by_name.setdefault(part.name, []).append(index)
            names[index] = part.name
        elif part.side is Side.CLOSE and by_name.get(part.name):
            first = by_name[part.name][-1]
            partners |= {first: index, index: first}
            while opened and opened[-1] >= first:
                by_name[names[opened.pop()]].pop()
    return partners


def _inner(text: str, codes: dict[int, Code], is_outer: Callable[[Code], bool]) -> tuple[int, int]:
    def is_edge(character: str) -> bool:
        if not (codes and TAG.match(character)):
            return character.isspace()
        tag = Tag.of(character)
        return tag.side is Side.ALONE and is_outer(codes[tag.number])

    start, end = 0, len(text)
    while start < end:
        if is_edge(text[start]):
            start += 1
        elif is_edge(text[end - 1]):
            end -= 1
        elif (
            codes
            and TAG.match(text[start])
            and (tag := Tag.of(text[start])).side is Side.OPEN
            and text[end - 1] == str(Tag(tag.number, Side.CLOSE))
        ):
            start, end = start + 1, end - 1
        else:
            break
    return start, end
