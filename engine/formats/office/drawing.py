"""DrawingML's paragraphs: the text of slides, shapes, charts and SmartArt."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import replace

import regex
from lxml import etree

from beamscope.engine.formats.office.looks import normal, value_of
from beamscope.engine.formats.office.paragraphs import Paragraph, Part, within
from beamscope.engine.formats.office.pieces import (
    Element,
    Leaf,
    Look,
    Piece,
    PieceRole,
    Visibility,
    cut_at_tabs,
    qualified,
)
from beamscope.engine.formats.office.writing import LINE_ENDS, ParagraphWriter
from beamscope.engine.formats.safe_xml import local_name
from beamscope.engine.text.tagged import require_plain

_PARAGRAPHS = (
    "{http://schemas.openxmlformats.org/drawingml/2006/main}p",
    "{http://purl.oclc.org/ooxml/drawingml/main}p",  # Strict.
)
_NOISE = {"lang", "altLang", "dirty", "err", "smtClean", "smtId", "noProof", "kumimoji", "rtl", "extLst"}
_NAMES = {"cap": "caps", "spc": "spacing", "solidFill": "color", "latin": "rFonts", "ea": "rFonts",
    "cs": "rFonts", "hlinkClick": "link"}  # fmt: skip


def drawn_paragraphs(
    part: Part, root: Element, family: str = "", is_wanted: Callable[[Element], bool] = lambda _: True
) -> Iterator[Paragraph]:
    for number, element in enumerate(list(root.iter(*_PARAGRAPHS)), 1):
        if is_wanted(element):
            around = {local_name(each) for each in element.iterancestors()}
            place = within(part.place, "table" if "tbl" in around else "")
            # Such a shape is stored twice, for new and old readers.
            own = family or (f"{part.name} alternatives" if "AlternateContent" in around else "")
            yield Paragraph(f"{part.name}#{number}", element, place, _pieces(element), DrawingWriter, own)


class DrawingWriter(ParagraphWriter):
    def write(self, paragraph: Element, pieces: list[Piece]) -> None:
        super().write(paragraph, pieces)
        paragraph.extend(paragraph.findall("{*}endParaRPr"))  # It must stay last.
        if self._language.is_right_to_left or self._language.was_right_to_left:
            if (properties := paragraph.find("{*}pPr")) is None:
                paragraph.insert(0, properties := etree.SubElement(paragraph, qualified(paragraph, "pPr")))
            properties.set("rtl", str(int(self._language.is_right_to_left)))

    def _content(self, parent: Element) -> list[Element]:
        return list(parent.iterchildren("{*}r", "{*}br"))

    def _keep(self, parent: Element, leaf: Leaf) -> None:
        if leaf.element is None:
            _append_runs(parent, leaf, leaf.text)
        else:
            parent.append(leaf.element)

    def _add(self, parent: Element, model: Leaf, text: str) -> None:
        for properties in _append_runs(parent, model, text):
            for name in ("err", "noProof"):
                properties.attrib.pop(name, "")
            for direction in properties.findall("{*}rtl"):
                properties.remove(direction)
            properties.set("lang", self._language.code)


def _append_runs(parent: Element, model: Leaf, text: str) -> list[Element]:
    """Append runs and line breaks, and return the properties of each."""
    assert model.run is not None
    own, made = model.run.find("{*}rPr"), []
    for index, part in enumerate(regex.split(f"({LINE_ENDS})", text)):
        if part:
            run = etree.SubElement(parent, qualified(parent, "br" if index % 2 else "r"))
            run.append(etree.Element(qualified(parent, "rPr")) if own is None else deepcopy(own))
            made.append(run[0])
            if index % 2 == 0:
                etree.SubElement(run, qualified(parent, "t")).text = part
    return made


def _pieces(paragraph: Element) -> list[Piece]:
    pieces: list[Piece] = []
    last = Leaf(PieceRole.TEXT)
    for child in paragraph.iterchildren("*"):
        name = local_name(child)
        if name == "r":
            pieces += cut_at_tabs(last := _run(child))
        elif name == "br":
            pieces.append(_line_break(child, last))
        elif name == "fld":
            shown = require_plain(child.findtext("{*}t") or "").strip()
            pieces.append(Leaf(PieceRole.WORD, shown or "field", child))
        elif name not in ("pPr", "endParaRPr"):
            pieces.append(Leaf(PieceRole.WORD, "formula", child))
    return pieces


def _line_break(element: Element, before: Leaf) -> Leaf:
    """Its formatting does not show, so it goes with the run after it or before it, and needs no tag."""
    own, after = _run(element), next(element.itersiblings("{*}r"), None)
    like = own if after is not None and _run(after).look == own.look else before
    return replace(like, text="\n", run=element)


def _run(run: Element) -> Leaf:
    leaf = Leaf(PieceRole.TEXT, run.findtext("{*}t") or "", run=run)
    if (properties := run.find("{*}rPr")) is not None:
        leaf.look = _look(properties)
        if ("strike", "") in leaf.look:
            leaf.visibility = Visibility.STRUCK
        if height := dict(leaf.look).get("vertAlign"):
            leaf.shift = "subscript" if height.startswith("-") else "superscript"
    return leaf


def _look(properties: Element) -> Look:
    look = set()
    for name, setting in ((str(name), str(setting)) for name, setting in properties.items()):
        if name == "baseline":
            if setting.strip("0%"):
                look.add(("vertAlign", setting))
        elif name == "strike":
            look.add((name, "off" if setting == "noStrike" else ""))
        elif name not in _NOISE:
            look.add((_NAMES.get(name, name), normal(setting)))
    for child in properties.iterchildren("*"):
        if (name := local_name(child)) not in _NOISE:
            # Two links differ in an id, which is noise in other properties.
            look.add((_NAMES.get(name, name), f"{name} {value_of(child)} {sorted(child.values())}"))
    return frozenset(look)
