"""A new Word document with one table, and the texts of such a table when it comes back."""

import io
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from lxml import etree

from beamscope.engine.formats.office.language import Language
from beamscope.engine.formats.office.package import Package
from beamscope.engine.formats.office.pieces import Element, Visibility
from beamscope.engine.formats.word.document import WordDocument
from beamscope.engine.formats.word.language import mark_paragraph, mark_run
from beamscope.engine.formats.word.markup import attribute, name_of
from beamscope.engine.formats.word.styles import Styles
from beamscope.engine.formats.word.writing import fill_run
from beamscope.engine.storage.cancelling import cancellable

_SCHEMAS = "http://schemas.openxmlformats.org"
_W = f"{_SCHEMAS}/wordprocessingml/2006/main"
_PARTS = ("document", "styles", "settings")
_STYLES = (
    '<w:docDefaults><w:rPrDefault><w:rPr><w:rFonts w:ascii="Calibri" w:hAnsi="Calibri"/><w:sz w:val="21"/>'
    '</w:rPr></w:rPrDefault><w:pPrDefault><w:pPr><w:spacing w:before="40" w:after="40"/></w:pPr>'
    "</w:pPrDefault></w:docDefaults>"
) + "".join(
    f'<w:style w:type="character" w:customStyle="1" w:styleId="{name}"><w:name w:val="Table {name}"/>'
    f"<w:rPr>{properties}</w:rPr></w:style>"
    for name, properties in {
        "heading": "<w:b/>",
        "tag": '<w:noProof/><w:color w:val="B0306A"/>',
        "aside": '<w:noProof/><w:color w:val="666666"/><w:sz w:val="15"/>',
    }.items()
)
_SETTINGS = (
    '<w:trackRevisions/><w:compat><w:compatSetting w:name="compatibilityMode" '
    'w:uri="http://schemas.microsoft.com/office/word" w:val="15"/></w:compat>'
)
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "\u2011", "softHyphen": "\xad"}
_NOT_TEXT = {"sym", "drawing", "pict", "object", "footnoteReference", "endnoteReference", ":oMath", "tbl"}
_DELETED = ("{*}del", "{*}moveFrom")


class Run(NamedTuple):
    text: str
    style: Literal["", "heading", "tag", "aside"] = ""


class Column(NamedTuple):
    title: str
    width: int  # In twentieths of a point. An A4 page on its side has room for 15,400.
    language: str = ""
    is_shaded: bool = False


@dataclass(frozen=True)
class Cell:
    text: str  # With its tracked changes accepted.
    is_plain: bool  # False if it has hidden or struck-out words, or something that is no text.
    comments: tuple[str, ...]  # Word's own, each after its author's name.


def write_table(
    preface: Sequence[Run], columns: Sequence[Column], rows: Iterable[Sequence[Sequence[Run]]]
) -> bytes:
    """Each run of the preface is a paragraph. Word will track the changes to the document."""
    document = etree.Element(f"{{{_W}}}document", nsmap={"w": _W})
    body = _add(document, "body")
    for run in preface:
        _add_paragraph(body, [run], None)
    table = _add_table(body, columns)
    languages = [Language(each.language, each.language) if each.language else None for each in columns]
    for cells in cancellable(rows):
        row = _add(table, "tr")
        for column, language, runs in zip(columns, languages, cells, strict=True):
            _add_paragraph(_add_cell(row, column.width, column.is_shaded), runs, language)
    _add(body, "p")
    page = _add(body, "sectPr")
    _add(page, "pgSz", w=16838, h=11906, orient="landscape")
    _add(page, "pgMar", top=720, right=720, bottom=720, left=720, header=360, footer=360, gutter=0)
    return _packed(document)


def read_table(data: bytes, name: str) -> tuple[str, list[list[Cell]]]:
    """The text outside a document's tables, and their rows. A row whose deletion is tracked is left out."""
    package = Package(data, name, WordDocument.APPLICATION)
    main = package.main_part("document")
    parts = {
        kind: package.parse(part).getroot()
        for kind, part in package.related(main)
        if kind in ("styles", "comments")
    }
    styles, comments = Styles(parts.get("styles")), {}
    for comment in parts["comments"].iterfind("{*}comment") if "comments" in parts else ():
        comments[attribute(comment, "id")] = (
            f"{attribute(comment, 'author')}: {_text(comment).strip()}".lstrip(": ")
        )
    root = package.parse(main).getroot()
    rows = [
        [_cell(cell, styles, comments) for cell in _own(row, "tc")]
        for row in cancellable(_own(root, "tr"))
        if row.find("{*}trPr/{*}del") is None
    ]
    return "\n".join(_text(each) for each in _own(root, "p")), rows


def _add(parent: Element, name: str, /, **attributes: object) -> Element:
    return etree.SubElement(
        parent, f"{{{_W}}}{name}", {f"{{{_W}}}{k}": str(v) for k, v in attributes.items()}
    )


def _add_table(body: Element, columns: Sequence[Column]) -> Element:
    """With its row of titles, which is repeated on each page."""
    table = _add(body, "tbl")
    properties, grid, titles = (_add(table, name) for name in ("tblPr", "tblGrid", "tr"))
    _add(properties, "tblW", w=sum(column.width for column in columns), type="dxa")
    borders = _add(properties, "tblBorders")
    for side in ("top", "left", "bottom", "right", "insideH", "insideV"):
        _add(borders, side, val="single", sz=4, color="BBBBBB")
    _add(properties, "tblLayout", type="fixed")
    margins = _add(properties, "tblCellMar")
    for side in ("left", "right"):
        _add(margins, side, w=100, type="dxa")
    _add(_add(titles, "trPr"), "tblHeader")
    for column in columns:
        _add(grid, "gridCol", w=column.width)
        _add_paragraph(_add_cell(titles, column.width, True), [Run(column.title, "heading")], None)
    return table


def _add_cell(row: Element, width: int, is_shaded: bool) -> Element:
    properties = _add(cell := _add(row, "tc"), "tcPr")
    _add(properties, "tcW", w=width, type="dxa")
    if is_shaded:
        _add(properties, "shd", val="clear", fill="F3F3F3")
    return cell


def _add_paragraph(parent: Element, runs: Sequence[Run], language: Language | None) -> None:
    paragraph = _add(parent, "p")
    for text, style in runs:
        for part, is_complex in language.by_script(text) if language and not style else [(text, False)]:
            run = _add(paragraph, "r")
            if style:
                _add(_add(run, "rPr"), "rStyle", val=style)
            fill_run(run, part)
            if language:
                mark_run(language, run, is_complex)
    if language:
        mark_paragraph(language, paragraph)


def _packed(document: Element) -> bytes:
    types = "".join(
        f'<Override PartName="/word/{part}.xml" ContentType="application/vnd.openxmlformats-officedocument.'
        f'wordprocessingml.{"document.main" if part == "document" else part}+xml"/>'
        for part in _PARTS
    )
    parts: dict[str, str | bytes] = {
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        f'<Default Extension="rels" '
        f'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{types}</Types>',
        "_rels/.rels": _relationships(officeDocument="word/document.xml"),
        "word/_rels/document.xml.rels": _relationships(styles="styles.xml", settings="settings.xml"),
        "word/document.xml": etree.tostring(document, encoding="UTF-8", xml_declaration=True),
        "word/styles.xml": f'<w:styles xmlns:w="{_W}">{_STYLES}</w:styles>',
        "word/settings.xml": f'<w:settings xmlns:w="{_W}">{_SETTINGS}</w:settings>',
    }
    with zipfile.ZipFile(output := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return output.getvalue()


def _relationships(**targets: str) -> str:
    links = "".join(
        f'<Relationship Id="rId{number}" Type="{_SCHEMAS}/officeDocument/2006/relationships/{kind}" '
        f'Target="{target}"/>'
        for number, (kind, target) in enumerate(targets.items(), 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{links}</Relationships>'


def _own(parent: Element, name: str) -> Iterator[Element]:
    """The elements of this name in it, but not those within a cell or a paragraph of it."""
    for child in parent:
        if (found := name_of(child.tag)) == name:
            yield child
        elif found not in ("tc", "p"):
            yield from _own(child, name)


def _cell(cell: Element, styles: Styles, comments: dict[str, str]) -> Cell:
    kept = list(_kept(cell))
    worded = (each for each in kept if name_of(each.tag) == "r" and (each.findtext("{*}t") or "").strip())
    is_concealed = any(styles.effect(run, ())[0] is not Visibility.SHOWN for run in worded)
    is_plain = not is_concealed and not any(name_of(each.tag) in _NOT_TEXT for each in kept)
    references = (attribute(each, "id") for each in cell.iter("{*}commentReference"))
    return Cell(_text(cell), is_plain, tuple(comments[each] for each in references if each in comments))


def _kept(parent: Element) -> Iterator[Element]:
    """The content that is left in it once tracked changes are accepted. A paragraph follows its own."""
    for child in parent:
        if name_of(child.tag) not in ("del", "moveFrom", "pPr", "rPr", "tcPr"):
            yield from _kept(child)
            yield child


def _text(parent: Element) -> str:
    parts = []
    for element in _kept(parent):
        name = name_of(element.tag)
        if name == "p":  # If its mark is deleted, it runs on into the next.
            is_joined = any(element.find(f"{{*}}pPr/{{*}}rPr/{each}") is not None for each in _DELETED)
            parts.append("" if is_joined else "\n")
        else:
            parts.append((element.text or "") if name == "t" else _CHARACTERS.get(name, ""))
    return "".join(parts)
