"""OpenDocument texts (.odt): the body with its notes, frames and comments, then headers and footers."""

from collections.abc import Iterator
from functools import partial

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.office.document import OfficeDocument
from beamscope.engine.formats.office.package import Application
from beamscope.engine.formats.office.paragraphs import Paragraph, Part, within
from beamscope.engine.formats.office.pieces import Element
from beamscope.engine.formats.office.values import DESCRIPTION, value
from beamscope.engine.formats.opendocument.paragraphs import OpenDocumentWriter, ParagraphReader
from beamscope.engine.formats.opendocument.styles import DRAW, OFFICE, SVG, TABLE, TEXT, Styles
from beamscope.engine.formats.safe_xml import local_name

_MANIFEST = "meta-inf/manifest.xml"
_PLACES = {"table": "table", "text-box": "text box", "annotation": "comment", "header": "header",
    "header-left": "header", "header-first": "header", "footer": "footer", "footer-left": "footer",
    "footer-first": "footer"}  # fmt: skip
_VALUES = {
    f"{SVG}title": DESCRIPTION,
    f"{SVG}desc": DESCRIPTION,
    f"{TEXT}index-title-template": "index title",
}
_UNTRANSLATED = {f"{DRAW}object": "oleObject", f"{DRAW}object-ole": "oleObject", f"{DRAW}control": "control"}


class OpenDocumentText(OfficeDocument):
    APPLICATION = Application("LibreOffice", "an OpenDocument text", ".odt", ".doc")

    def _find_parts(self) -> list[Part]:
        if _MANIFEST in self._package and self._root(_MANIFEST).find(".//{*}encryption-data") is not None:
            raise self._package.encrypted()
        if "content.xml" not in self._package:
            raise BeamscopeError(f"{self.file.name} is a zip archive, but not an OpenDocument text.")
        if "meta-inf/documentsignatures.xml" in self._package:
            self._found.add("origin")
        self._common = self._root("styles.xml") if "styles.xml" in self._package else None
        return [
            Part(f"{kind}.xml", kind, "") for kind in ("content", "styles") if f"{kind}.xml" in self._package
        ]

    def _paragraphs(self, part: Part, root: Element) -> Iterator[Paragraph]:
        body = root.find(f"{OFFICE}body/{OFFICE}text" if part.kind == "content" else f"{OFFICE}master-styles")
        if body is None:
            if part.kind == "content":
                raise BeamscopeError(f"{self.file.name} is not an OpenDocument text: it is of another kind.")
            return
        self._found |= {_UNTRANSLATED[each.tag] for each in body.iter(*_UNTRANSLATED)}
        styles = Styles(root, self._common)
        for number, element in enumerate(list(body.iter(f"{TEXT}p", f"{TEXT}h", *_VALUES)), 1):
            around = list(element.iterancestors())
            if any(map(_is_left_alone, around)):
                continue
            key, place = f"{part.name}#{number}", _place(around)
            if element.tag in _VALUES:
                yield value(key, element, within(place, _VALUES[element.tag]))
            else:
                pieces = ParagraphReader(styles, self._found).read(element)
                yield Paragraph(key, element, place, pieces, partial(OpenDocumentWriter, styles))


def _is_left_alone(element: Element) -> bool:
    """Whether it holds deleted text, or is a cell whose text is made from a value or a formula."""
    if element.tag == f"{TABLE}table-cell":
        return element.get(f"{OFFICE}value-type", "string") != "string" or bool(
            element.get(f"{TABLE}formula")
        )
    return element.tag == f"{TEXT}tracked-changes"


def _place(ancestors: list[Element]) -> str:
    names = [each.get(f"{TEXT}note-class") or _PLACES.get(local_name(each)) for each in reversed(ancestors)]
    return within("", ", ".join(dict.fromkeys(filter(None, names))))
