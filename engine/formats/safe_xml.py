"""Reading XML from strangers. No DTD is loaded, no entity is expanded, and nothing is fetched."""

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
    for entity in tree.iter(etree.Entity):
        raise BeamscopeError(
            f"{name} uses the entity {entity.text}, and entities are never expanded. Save it with the text itself."
        )
    return tree
