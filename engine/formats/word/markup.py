"""WordprocessingML's names."""

from functools import lru_cache

from beamscope.engine.formats.office.pieces import Element, qualified

_NAMESPACES = (
    "{http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "{http://purl.oclc.org/ooxml/wordprocessingml/main",  # Strict.
)


@lru_cache(maxsize=4096)
def name_of(tag: object) -> str:
    """Such as "p" for Word's own paragraph, and ":oMath" for a name from any other namespace."""
    namespace, _, name = tag.rpartition("}") if isinstance(tag, str) else ("", "", "")
    return name if namespace in _NAMESPACES else f":{name}"


def attribute(element: Element, name: str) -> str:
    return element.get(qualified(element, name), "")
