"""The texts of a <message>, in which a character that XML forbids is a <byte> element."""

import re

from lxml import etree

from beamscope.engine.formats.xml_editing import Element

_FORBIDDEN = re.compile("([\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff])")


def text_of(element: Element | None) -> str:
    """Of several <lengthvariant> elements, the first, which is the longest."""
    if element is None:
        return ""
    holder = _holder(element)
    return (holder.text or "") + "".join(_character(child) + (child.tail or "") for child in holder)


def set_text(element: Element, text: str) -> None:
    holder = _holder(element)
    del holder[:]
    holder.text, *rest = _FORBIDDEN.split(text)
    for character, following in zip(rest[::2], rest[1::2], strict=True):
        etree.SubElement(holder, "byte", value=f"x{ord(character):x}").tail = following


def append(parent: Element, name: str, indent: str) -> Element:
    """A new last child, on a line of its own if the file has such. `indent` is the space before `parent`."""
    last = parent[-1] if len(parent) else None
    child = etree.SubElement(parent, name)
    if last is None:
        parent.text, child.tail = indent and indent + "    ", indent
    else:
        last.tail, child.tail = parent.text, last.tail
    return child


def _holder(element: Element) -> Element:
    return next(element.iterchildren("lengthvariant"), element)


def _character(element: Element) -> str:
    value = element.get("value", "") if element.tag == "byte" else ""
    found = re.fullmatch(r"x([0-9a-fA-F]{1,4})|(\d{1,4})", value)
    return chr(int(found[1], 16) if found[1] else int(found[2])) if found else ""
