"""The markup behind a passage's tags, for a translation memory.

A memory is passed on to others. So this is only the elements' outline: no hidden, deleted or commented
text, no author, no description, and of a field's instruction only its kind.
"""

from xml.sax.saxutils import escape, quoteattr

from lxml import etree

from beamscope.engine.formats.office.passages import Passage
from beamscope.engine.formats.office.pieces import Element, Leaf, Piece, PieceRole, leaves
from beamscope.engine.formats.office.visibility import Concealed
from beamscope.engine.formats.word.fields import Field
from beamscope.engine.formats.word.markup import attribute, name_of
from beamscope.engine.text.tagged import Side, Tag

_HARMLESS = {"id", "anchor", "fldCharType", "font", "char", "type", "val"}


def tag_markup(passage: Passage) -> dict[str, str]:
    """By the tag's character."""
    found: dict[str, str] = {}
    for number, piece in passage.meanings.items():
        start, end = _sides(piece)
        if piece.role is PieceRole.TEXT:
            found |= {str(Tag(number, Side.OPEN)): start, str(Tag(number, Side.CLOSE)): end}
        else:
            found[str(Tag(number, Side.ALONE))] = start + end
    return found


def _sides(piece: Piece) -> tuple[str, str]:
    """What stands before a piece's content, and what stands after it."""
    if isinstance(piece, Concealed):
        first = next(leaves(piece.children))
        return _run(first) if first.run is not None else (_outline(first), "")
    if isinstance(piece, Leaf):
        return _run(piece) if piece.element is None else (_outline(piece), "")
    if piece.element is not None:
        return f"<{_opening(piece.element)}>", f"</{_name(piece.element)}>"
    start, end = ("".join(map(_outline, leaves(side))) for side in (piece.opening, piece.closing))
    return start, end


def _run(leaf: Leaf) -> tuple[str, str]:
    """A run with its formatting, inside its tracked insertions."""
    assert leaf.run is not None
    around = [*leaf.wrappers, leaf.run]
    start = "".join(f"<{_opening(each)}>" for each in around)
    if (properties := leaf.run.find("{*}rPr")) is not None:
        start += _formatting(properties)
    return start, "".join(f"</{_name(each)}>" for each in reversed(around))


def _formatting(element: Element) -> str:
    opening = _opening(element, is_whole=True)
    inner = "".join(
        _formatting(each) for each in element.iterchildren("*") if name_of(each.tag) != "rPrChange"
    )
    return f"<{opening}>{inner}</{_name(element)}>" if inner else f"<{opening}/>"


def _outline(leaf: Leaf) -> str:
    """Its element, emptied."""
    element = leaf.element
    if element is None or not isinstance(element.tag, str) or name_of(element.tag) in ("t", "instrText"):
        return ""
    outline = f"<{_opening(element)}/>"
    if isinstance(leaf.opens, Field):
        name = _name(element).replace("fldChar", "instrText")
        outline += f"<{name}>{escape(leaf.opens.kind)}</{name}>"
    return outline


def _opening(element: Element, *, is_whole: bool = False) -> str:
    """An element's name and attributes, as in its start tag."""
    prefixes = {uri: f"{prefix}:" for prefix, uri in element.nsmap.items() if prefix}
    parts = [_name(element)]
    for key, value in element.items():
        name = etree.QName(key)
        written = prefixes.get(name.namespace or "", "") + name.localname
        if name.localname == "instr":
            parts.append(f"{written}={quoteattr(Field(attribute(element, 'instr')).kind)}")
        elif is_whole or name.localname in _HARMLESS:
            parts.append(f"{written}={quoteattr(str(value))}")
    return " ".join(parts)


def _name(element: Element) -> str:
    name = etree.QName(element).localname
    return f"{element.prefix}:{name}" if element.prefix else name
