"""What the inline codes of XLIFF mean to a translator, and where the file lets them stand."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from xml.sax.saxutils import quoteattr

from beamscope.engine.formats.xliff.marks import InlineCode, Token, text_of
from beamscope.engine.formats.xml_editing import prefixed
from beamscope.engine.text.tagged import Code, Side

_NO_WORDS = {"lb", "pb", "fmt", "xlf:lb", "xlf:pb"}
_MARKUP = re.compile(r"<(?:/|(?:br|hr|p|li|wbr)\b)|\\[nrt]$", re.IGNORECASE)


def code_of(mark: InlineCode, original: Mapping[str, str], *, is_fixed: bool) -> Code:
    """`original` is the unit's <originalData>, by id."""
    if mark.written:
        return replace(mark.written.code, is_fixed=is_fixed or mark.written.code.is_fixed)
    get = mark.element.get
    if mark.name == "cp":
        return Code(f"U+{get('hex', '').upper()}")
    kind = get("ctype") or get("subType") or get("type") or get("mtype") or ""
    native = (
        get("disp")
        or get("dispStart")
        or get("equiv-text")
        or original.get(get("dataRef") or get("dataRefStart") or "")
        or (text_of(mark.element) if mark.side is Side.ALONE else "")
        or get("equiv")
        or ""
    )
    is_word = (
        mark.name in ("x", "ph")
        and mark.role is Side.ALONE
        and not (kind in _NO_WORDS or native.isspace() or _MARKUP.match(native))
    )
    label = native.strip() or kind.removeprefix("x-") or f"{mark.name} {get('id', '')}"
    return Code(short(label), is_word, is_fixed)


def markup_of(token: Token, original: Mapping[str, str]) -> str:
    """A code's native text where the file holds it, and otherwise the inline element's own tag."""
    if isinstance(token, str):
        return token
    if token.written:
        return token.written.text
    element = token.element
    references = {Side.OPEN: "dataRefStart", Side.CLOSE: "dataRefEnd", Side.ALONE: "dataRef"}
    if native := original.get(element.get(references[token.side], "")):
        return native
    if token.side is Side.ALONE and (native := text_of(element)):
        return native
    name = prefixed(element.tag, element)
    if token.side is Side.CLOSE:
        return f"</{name}>"
    attributes = "".join(
        f" {prefixed(str(key), element)}={quoteattr(str(value))}" for key, value in element.items()
    )
    return f"<{name}{attributes}>" if token.side is Side.OPEN else f"<{name}{attributes}/>"


def short(label: str) -> str:
    label = " ".join(label.split())
    return label if len(label) <= 60 else label[:59] + "…"


def fixed_marks(tokens: Iterable[Token]) -> set[InlineCode]:
    """Those that may not be reordered, the pairs around them, and halves whose partner is elsewhere."""
    fixed: set[InlineCode] = set()
    around: list[InlineCode] = []
    for mark in tokens:
        if isinstance(mark, str):
            continue
        if mark.partner and mark.role is Side.CLOSE:
            around.pop()
            if (_is_bound(mark) or mark.partner in fixed) and around:
                fixed.add(around[-1])
        if _is_bound(mark) or (mark.role is not Side.ALONE and not mark.partner):
            fixed.add(mark)
            fixed.update(around[-1:])  # When that one closes, it hands this on to its own parent.
        if mark.partner and mark.role is Side.OPEN:
            around.append(mark)
    return fixed | {mark.partner for mark in fixed if mark.partner}


def sequences(tokens: Iterable[Token]) -> dict[InlineCode, tuple[InlineCode | None, InlineCode | None]]:
    """For each code that may not be reordered: its parent, and the code that it must directly follow."""
    found: dict[InlineCode, tuple[InlineCode | None, InlineCode | None]] = {}
    around: list[InlineCode | None] = [None]
    before = None
    for mark in tokens:
        if isinstance(mark, str) or mark.name not in ("ph", "pc", "sc", "ec"):
            continue
        if mark.side is Side.CLOSE:
            around.pop()
            continue
        if _is_bound(mark):
            found[mark] = (around[-1], before if mark.element.get("canReorder") == "no" else None)
        if mark.side is Side.OPEN:
            around.append(mark)
        before = mark
    return found


def _is_bound(mark: InlineCode) -> bool:
    return mark.element.get("canReorder") in ("no", "firstNo")
