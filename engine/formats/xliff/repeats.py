"""Inline codes that a target repeats, because it has more branches than its source."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import count

from beamscope.engine.formats.xliff.marks import InlineCode, Token, text_of
from beamscope.engine.text.tagged import Side

_NAMING = ("id", "rid", "startRef", "copyOf")
_DATA = ("dataRef", "dataRefStart", "dataRefEnd")


def likeness(mark: InlineCode) -> tuple[object, ...]:
    """What is equal in two codes that show the same thing. A code that says nothing else has only its id."""
    if mark.written:
        return (mark.written.text,)
    said = sorted((str(name), str(value)) for name, value in mark.element.items() if name not in _NAMING)
    native = text_of(mark.element) if mark.side is Side.ALONE else ""
    return (mark.name, mark.side, native, *said) if said or native else _origin(mark)


def as_codes_of(source: list[Token], target: list[Token], synonyms: Sequence[Sequence[str]]) -> list[Token]:
    """A branch of a target, in which each code has the identity of the source's code that it repeats."""

    def meaning(mark: InlineCode) -> object:
        text = mark.written.text if mark.written else ""
        return next((group for group in synonyms if text in group), likeness(mark))

    unused = [token for token in source if isinstance(token, InlineCode)]
    marks = [token for token in target if isinstance(token, InlineCode)]
    twins: dict[InlineCode, InlineCode] = {}
    keys: tuple[Callable[[InlineCode], object], ...] = (_origin, meaning)
    for key in keys:
        for mark in marks:
            if mark not in twins and (twin := next((own for own in unused if key(own) == key(mark)), None)):
                twins[mark] = twin
                unused.remove(twin)
    for mark in marks:
        if mark.side is Side.CLOSE and mark.partner in twins:  # Alike elements may nest in another order.
            twins[mark] = twins[mark.partner].partner or mark
        mark.identity = twins[mark].identity if mark in twins else ("unknown",)
    return target


def with_unique_ids(branches: list[list[Token]], ids: set[str]) -> list[list[Token]]:
    """As XLIFF 2 demands, a code that stands again becomes a copy with an id that is not among `ids`."""
    taken = ids.copy()
    seen: set[str] = set()
    found = []
    for tokens in branches:
        own = {token.element.get("id", "") for token in tokens if isinstance(token, InlineCode)} - {""}
        new = {}
        for old in sorted(own & seen):
            new[old] = next(name for number in count(2) if (name := f"{old}_{number}") not in taken)
            taken.add(new[old])
        seen |= own
        found.append([token if isinstance(token, str) else _copied(token, new) for token in tokens])
    return found


def _origin(mark: InlineCode) -> tuple[object, ...]:
    """The id of the code, or of the one that it copies."""
    start = mark.partner if mark.partner and mark.element.get("startRef") else mark
    name = start.element.get("copyOf") or start.element.get("id")
    return (mark.name, mark.side, name) if name else mark.identity


def _copied(mark: InlineCode, new_ids: dict[str, str]) -> InlineCode:
    name = "id" if mark.element.get("id") else "startRef"
    old = mark.element.get(name, "")
    if old not in new_ids:
        return mark
    element = deepcopy(mark.element)
    element.set(name, new_ids[old])
    if mark.name in ("ph", "pc", "sc") and not any(map(element.get, (*_DATA, "copyOf"))):
        element.set("copyOf", old)  # A code with original data refers to that instead.
    return replace(mark, element=element)
