"""What the two generations of XLIFF share: the walk through groups, and a unit's texts."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from lxml import etree

from beamscope.engine import languages
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import State
from beamscope.engine.formats.xliff.content import Content, Scope
from beamscope.engine.formats.xliff.marks import (
    ITS_TRANSLATE,
    LANG,
    SPACE,
    Element,
    Token,
    fill,
    says_translate,
    text_of,
)

_INHERITED = {"translate", ITS_TRANSLATE, SPACE, "canResegment"}


@dataclass
class UnitPart:
    """A segment, or a text inside a code."""

    content: Content
    is_final: bool = True
    is_segment: bool = False
    name: str = ""
    is_copy: bool = False  # Its target repeats its source, and the file does not say that this is right.
    is_confirmed: bool = False  # The file says that its target is right.


class Written(NamedTuple):
    """A part's new target."""

    tokens: list[Token]
    state: State


class XmlUnit(ABC):
    """A <trans-unit> or a <unit>."""

    def __init__(self, element: Element, scope: Scope, remarks: list[str]) -> None:
        self.element = element
        self.namespace = element.tag[: element.tag.rfind("}") + 1]
        self.name = element.get("resname") or element.get("name") or element.get("id") or ""
        self.remarks = remarks
        self.parts: list[UnitPart] = []
        self.notes: list[str] = []
        self.read(scope)

    @abstractmethod
    def read(self, scope: Scope) -> None: ...

    @abstractmethod
    def write(self, translations: Mapping[int, Written], language: str) -> None:
        """By index in `parts`. It changes the tree, and may be called once."""

    def child(self, parent: Element, name: str) -> Element | None:
        tag = self.namespace + name
        for child in parent:  # Among so few, quicker than lxml's own search.
            if child.tag == tag:
                return child
        return None

    def source_of(self, parent: Element) -> Element:
        source = self.child(parent, "source")
        if source is None:
            raise BeamscopeError(f"The unit on line {self.element.sourceline} has no <source>.")
        return source

    def target_for(self, source: Element, after: Element, language: str) -> Element:
        """The <target> beside a source, made if there is none."""
        parent = source.getparent()
        assert parent is not None
        target = self.child(parent, "target")
        if target is None:
            target = etree.SubElement(parent, self.namespace + "target")
            after.addnext(target)
            earlier = after.getprevious()
            indent = parent.text if earlier is None else earlier.tail
            after.tail, target.tail = indent if indent and indent.isspace() else None, after.tail
            if space := source.get(SPACE):
                target.set(SPACE, space)
        named = target.get(LANG)
        if (named or source.get(LANG)) and base(named or "") != base(language):
            target.set(LANG, language)
        return target


def put(target: Element, tokens: list[Token], source: Element, *, has_cp: bool = False) -> None:
    """Where the source is a CDATA section, so is its translation."""
    fill(target, tokens, has_cp=has_cp)
    text = target.text or ""
    is_plain = not (len(target) or "]]>" in text or "\r" in text)
    if is_plain and b"<![CDATA[" in etree.tostring(source, with_tail=False):
        target.text = etree.CDATA(text)


def base(code: str) -> str:
    return languages.base(languages.canonical(code) or code.lower().replace("_", "-"))


def within(scope: Scope, element: Element) -> Scope:
    if _INHERITED.isdisjoint(element.keys()):
        return scope
    said, space, resegment = says_translate(element), element.get(SPACE), element.get("canResegment")
    return Scope(
        scope.translate if said is None else said,
        space == "preserve" if space else scope.preserve,
        resegment != "no" if resegment else scope.resegment,
        scope.original,
        scope.markers,
    )


def walk(parent: Element, scope: Scope, remarks: list[str]) -> Iterator[tuple[Element, Scope, list[str]]]:
    """The units, each with what it inherits from its groups."""
    namespace = parent.tag[: parent.tag.rfind("}") + 1]
    for element in parent.iterchildren(etree.Element):
        name = element.tag.removeprefix(namespace)
        if name in ("trans-unit", "unit"):
            yield element, within(scope, element), remarks_of(element, namespace) + remarks
        elif name in ("body", "group", "bin-unit"):
            yield from walk(element, within(scope, element), remarks_of(element, namespace) + remarks)


def remarks_of(parent: Element, namespace: str) -> list[str]:
    """Its own notes and context."""
    found = []
    if parent.get("maxwidth") and parent.get("size-unit") == "char":
        found.append(f"At most {parent.get('maxwidth')} characters")
    holders = (namespace + "note", namespace + "notes", namespace + "context-group")
    for holder in [child for child in parent if child.tag in holders]:
        for element in holder.iter(namespace + "note", namespace + "context"):
            if text := " ".join(text_of(element).split()):
                kind = element.get("context-type", "").removeprefix("x-")
                found.append(f"{kind}: {text}" if kind else text)
    return found
