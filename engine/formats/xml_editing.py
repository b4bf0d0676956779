"""Writing an edited XML tree back, with the file's own text for all that has not changed.

lxml would write quotes, entities, empty elements, line ends and the declaration in its own way.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias
from xml.sax.saxutils import escape, quoteattr

from lxml import etree

from beamscope.engine.formats.document import Source
from beamscope.engine.formats.splicing import Decoded, decode
from beamscope.engine.storage.cancelling import cancellable
from beamscope.engine.storage.plaintext import EncodingError

Element: TypeAlias = etree._Element

_XML_NAMESPACE = "http://www.w3.org/XML/1998/namespace"
_QUOTED = r""""[^"]*+"|'[^']*+'"""
# Only for text that a parser has accepted. A comment or a processing instruction is a node, as in lxml.
_MARKUP = re.compile(
    rf"""(?P<leaf><!--.*?-->|<\?.*?\?>)|<!\[CDATA\[.*?\]\]>|<!(?:[^>\["']|{_QUOTED})*+[>\[]"""
    rf"""|(?P<end></[^>]*+>)|(?P<start><(?:[^>"']++|{_QUOTED})*+>)""",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(rf"(\s+([^\s=]+)\s*=\s*)({_QUOTED})")
_DECLARED = re.compile(r"""\A(<\?xml\s[^>]*encoding\s*=\s*["'])[^"']*""")
_TAG_END = re.compile(r"\s*/?>\Z")


@dataclass(slots=True)
class _Original:
    """A node as it was read. The numbers are offsets in the file's text."""

    text: str | None
    tail: str | None
    attributes: dict[str, str]
    start: int
    content_start: int
    text_end: int = 0
    content_end: int = 0  # Equal to `end` if it has no end tag.
    end: int = 0
    tail_end: int = 0


class XmlEditor:
    """Make it from a file and its parsed tree, change what lies within the root, and call `write`."""

    def __init__(self, file: Source, tree: etree._ElementTree) -> None:
        self._root = tree.getroot()
        self._file = _decoded(file, tree)
        self._line_end = self._file.line_end
        self._originals: dict[Element, _Original] = {}
        self._locate()

    def write(self) -> bytes:
        """In the file's own encoding. A character that this lacks is written as a reference."""
        text, root = self._file.text, self._originals[self._root]
        parts = [text[: root.start], *self._node(self._root), text[root.end :]]
        return self._file.encode("".join(parts), "xmlcharrefreplace")

    def _locate(self) -> None:
        nodes = self._root.iter()
        opened: list[_Original] = []
        last: _Original | None = None  # The node that has just ended, whose tail is being read.
        for found in cancellable(_MARKUP.finditer(self._file.text)):
            if not found.lastgroup or (found.lastgroup == "leaf" and not opened):
                continue
            if last:
                last.tail_end = found.start()
            elif opened:
                opened[-1].text_end = found.start()
            if found.lastgroup == "end":
                last = opened.pop()
                last.content_end, last.end = found.span()
                continue
            node = next(nodes)
            own = self._originals[node] = _Original(node.text, node.tail, _attributes(node), *found.span())
            if found.lastgroup == "leaf" or found[0].endswith("/>"):
                own.text_end = own.content_end = own.end = found.end()
                last = own
            else:
                opened.append(own)
                last = None

    def _node(self, node: Element) -> Iterator[str]:
        text, own = self._file.text, self._originals.get(node)
        if not isinstance(node.tag, str):
            yield text[own.start : own.end] if own else etree.tostring(node, encoding=str, with_tail=False)
            return
        start_tag = _patched(text[own.start : own.content_start], own, node) if own else _start_tag(node)
        end_tag = text[own.content_end : own.end] if own else ""
        if not end_tag and (node.text or len(node)):
            start_tag, end_tag = _TAG_END.sub(">", start_tag), f"</{_name(node)}>"
        yield start_tag
        yield text[own.content_start : own.text_end] if own and own.text == node.text else self._text(node)
        for child in cancellable(node):
            yield from self._node(child)
            was = self._originals.get(child)
            yield text[was.end : was.tail_end] if was and was.tail == child.tail else self._escape(child.tail)
        yield end_tag

    def _text(self, element: Element) -> str:
        text = element.text or ""
        is_cdata = text and not len(element) and b"<![CDATA[" in etree.tostring(element, with_tail=False)
        if is_cdata and self._file.can_hold(text):
            return f"<![CDATA[{text}]]>".replace("\n", self._line_end)
        return self._escape(text)

    def _escape(self, text: str | None) -> str:
        return escape(text or "", {"\r": "&#13;", "\n": self._line_end})


def prefixed(name: str, element: Element) -> str:
    """An element's or attribute's name as the file writes it."""
    qualified = etree.QName(name)
    prefixes = {uri: prefix for prefix, uri in element.nsmap.items() if prefix} | {_XML_NAMESPACE: "xml"}
    prefix = element.prefix if name == element.tag else prefixes.get(qualified.namespace or "")
    return f"{prefix}:{qualified.localname}" if prefix else qualified.localname


def _decoded(file: Source, tree: etree._ElementTree) -> Decoded:
    """As the parser read it. A file that is not in its declared encoding is written as UTF-8, and says so."""
    unmarked = {b"<\0": "utf-16-le", b"\0<": "utf-16-be"}.get(file.data[:2])
    try:
        return decode(file, unmarked or tree.docinfo.encoding)
    except EncodingError:
        text = decode(file, file.encoding).text
    return Decoded(_DECLARED.sub(r"\1UTF-8", text), "utf-8")


def _attributes(node: Element) -> dict[str, str]:
    return {str(name): str(value) for name, value in node.items()}


def _name(element: Element) -> str:
    return prefixed(element.tag, element)


def _start_tag(element: Element) -> str:
    """That of a new element, as if it were empty."""
    inherited = next(element.iterancestors()).nsmap
    written = {
        f"xmlns:{prefix}" if prefix else "xmlns": uri
        for prefix, uri in element.nsmap.items()
        if inherited.get(prefix) != uri
    }
    written |= {prefixed(name, element): value for name, value in _attributes(element).items()}
    return f"<{_name(element)}{''.join(f' {name}={quoteattr(value)}' for name, value in written.items())}/>"


def _patched(tag: str, own: _Original, element: Element) -> str:
    """A start tag as the file has it, with the attributes that were changed, removed or added."""
    now = _attributes(element)
    if now == own.attributes:
        return tag
    changed = {
        prefixed(name, element): now.get(name)
        for name in own.attributes | now
        if now.get(name) != own.attributes.get(name)
    }

    def rewritten(found: re.Match[str]) -> str:
        if found[2] not in changed:
            return found[0]
        value = changed.pop(found[2])
        return "" if value is None else found[1] + quoteattr(value)

    tag = _ATTRIBUTE.sub(rewritten, tag)
    added = "".join(f" {name}={quoteattr(value)}" for name, value in changed.items() if value is not None)
    return _TAG_END.sub(lambda end: added + end[0], tag, count=1)
