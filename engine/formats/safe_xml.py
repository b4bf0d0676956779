"""Reading XML from strangers. No DTD is loaded, no entity is expanded, and nothing is fetched."""

import re
from itertools import chain
from typing import Any

from lxml import etree

from beamscope.engine.errors import BeamscopeError, first_line
from beamscope.engine.storage.plaintext import decode_text

_FALSE_UTF16 = re.compile(rb"""(?i)<\?xml[^>]*encoding\s*=\s*["']utf-16""")  # True UTF-16 has zero bytes.


def parse(
    data: bytes, name: str, *, encoding: str | None = None, keep_cdata: bool = False
) -> etree._ElementTree:
    """XML declares its own encoding. `encoding` is for a file that cannot be read by its declaration."""
    try:
        return _parse(data, name, keep_cdata)
    except BeamscopeError:
        if encoding is None:
            raise
    return _parse(decode_text(data, name, encoding).encode(), name, keep_cdata, "utf-8")


def local_name(element: etree._Element) -> str:
    """Its name in whatever namespace. Empty for a comment."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def _parse(data: bytes, name: str, keep_cdata: bool, encoding: str | None = None) -> etree._ElementTree:
    parser = etree.XMLParser(
        encoding=encoding, resolve_entities=False, load_dtd=False, no_network=True, strip_cdata=not keep_cdata
    )
    try:
        tree = etree.fromstring(data, parser).getroottree()
    except (etree.XMLSyntaxError, ValueError) as error:
        if encoding is None and _FALSE_UTF16.match(data):
            raise BeamscopeError(
                f"{name} declares UTF-16, but is not saved so. Put its true encoding in its first line."
            ) from error
        raise BeamscopeError(f"{name} is not well-formed XML: {first_line(error)}.") from error
    declarations: Any = tree.docinfo.internalDTD
    declared = (entity.name for entity in declarations.iterentities()) if declarations else ()
    for entity in chain(declared, (each.text for each in tree.iter(etree.Entity))):
        raise BeamscopeError(
            f"{name} uses the entity {entity}, and entities are never expanded. Write its text out."
        )
    return tree
