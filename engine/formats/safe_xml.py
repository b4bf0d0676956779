"""Reading XML from strangers. No DTD is loaded, no entity is expanded, and nothing is fetched."""

from itertools import chain
from typing import Any

from lxml import etree

from beamscope.engine.errors import BeamscopeError, first_line


def parse(data: bytes, name: str, *, keep_cdata: bool = False) -> etree._ElementTree:
    parser = etree.XMLParser(
        resolve_entities=False, load_dtd=False, no_network=True, strip_cdata=not keep_cdata
    )
    try:
        tree = etree.fromstring(data, parser).getroottree()
    except (etree.XMLSyntaxError, ValueError) as error:
        raise BeamscopeError(f"{name} is not well-formed XML: {first_line(error)}.") from error
    declarations: Any = tree.docinfo.internalDTD
    declared = (entity.name for entity in declarations.iterentities()) if declarations else ()
    for entity in chain(declared, (each.text for each in tree.iter(etree.Entity))):
        raise BeamscopeError(
            f"{name} uses the entity {entity}, and entities are never expanded. Write its text out."
        )
    return tree
