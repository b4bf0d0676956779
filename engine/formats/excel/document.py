"""Excel workbooks (.xlsx). Equal texts are one unit, so that cells which were equal stay equal."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial

from lxml import etree

from beamscope.engine.formats.document import Source
from beamscope.engine.formats.excel import strings
from beamscope.engine.formats.excel.survey import Cell, Survey, cells, parsed_part
from beamscope.engine.formats.office.document import OfficeDocument
from beamscope.engine.formats.office.drawing import drawn_paragraphs
from beamscope.engine.formats.office.graphics import (
    CHARTS,
    GRAPHICS,
    graphic_paragraphs,
    graphic_parts,
    is_copy_of_cell,
    labels,
)
from beamscope.engine.formats.office.package import Application
from beamscope.engine.formats.office.paragraphs import Paragraph, Part, within
from beamscope.engine.formats.office.pieces import Element, Leaf, PieceRole, qualified
from beamscope.engine.formats.office.values import (
    Slot,
    ValueWriter,
    descriptions,
    has_letters,
    require_length,
    value,
)
from beamscope.engine.formats.safe_xml import local_name
from beamscope.engine.text.counting import counted
from beamscope.engine.text.tagged import require_plain

_ATTACHED = {"drawing": "", "comments": "comment", "threadedComment": "comment"}
_MESSAGES = {"promptTitle": 32, "prompt": 255, "errorTitle": 32, "error": 255}  # With Excel's limits.
_HEADER = Slot(limit=255, escape=lambda text: text.replace("&", "&&"))
_LONGEST_HEADING = 255
_UNNAMED = re.compile(r"(?:Sheet)?[\W\d_]*")  # A sheet's name that says nothing.
_MOST_NAMED = 5
_INLINE = "{*}sheetData/{*}row/{*}c/{*}is"
_BEFORE_CALCULATION = ("sheets", "functionGroups", "externalReferences", "definedNames")


class ExcelDocument(OfficeDocument):
    APPLICATION = Application("Excel", "an Excel workbook", ".xlsx", ".xls")

    def __init__(self, file: Source) -> None:
        super().__init__(file)
        if names := [f"“{each.place}”" for each in self._survey.sheets if not _UNNAMED.fullmatch(each.place)]:
            listed = ", ".join(names[:_MOST_NAMED]) + (", …" if len(names) > _MOST_NAMED else "")
            self.notes.append(
                f"Sheet names are not translated: {listed}. Rename them in Excel, which keeps formulas right."
            )
        if locked := sum(unit.is_locked for unit in self.units):
            self.notes.append(
                f"Locked, since formulas, filters or lists depend on them: {counted(locked, 'text')}."
            )

    def _find_parts(self) -> Iterator[Part]:
        self._main = self._package.main_part("workbook")
        self._survey = survey = Survey(self._package, self._main)
        if any(map(has_letters, survey.formulas.literals)):
            self._found.add("formula words")
        self._note_related(survey.sheets)
        if survey.shared:
            yield Part(survey.shared, "sharedStrings", "")
        for sheet in survey.sheets:
            yield sheet
            for kind, name in self._package.related(sheet.name):
                if kind in _ATTACHED and name in self._package:
                    yield (part := Part(name, kind, within(sheet.place, _ATTACHED[kind])))
                    yield from graphic_parts(self._package, part)

    def _paragraphs(self, part: Part, root: Element) -> Iterator[Paragraph]:
        if part.kind == "sharedStrings":
            shared = root.findall("{*}si")
            for index, cell in self._survey.first_cells.items():
                yield self._cell(f"{part.name}#{index}", shared[index], cell)
        elif part.kind == "sheet":
            for number, inline in enumerate(root.findall(_INLINE), 1):
                cell = self._survey.cell(part, next(inline.iterancestors()))
                yield self._cell(f"{part.name}#{number}", inline, cell)
            yield from _page_texts(part, root)
        elif part.kind in GRAPHICS:
            yield from graphic_paragraphs(part, root, has_cells=True)
        elif part.kind == "drawing":
            yield from drawn_paragraphs(part._replace(place=within(part.place, "text box")), root)
            yield from descriptions(part, root)
        elif part.kind == "comments":
            yield from _comments(part, root)
        else:
            yield from self._threaded_comments(part, root)

    def _root(self, name: str) -> Element:
        return parsed_part(self._package, name)

    def _cell(self, key: str, string: Element, cell: Cell) -> Paragraph:
        text = strings.text_of(string)
        pieces = strings.string_pieces(string, cell.font) if has_letters(text) else []
        if string.find("{*}rPh") is not None:
            self._found.add("ruby")
        is_locked = self._survey.is_locked(text)
        place = within(cell.place, "a formula, filter or list depends on it" if is_locked else "")
        return Paragraph(
            key, string, place, pieces, partial(strings.StringWriter, cell.font), "cells", is_locked
        )

    def _threaded_comments(self, part: Part, root: Element) -> Iterator[Paragraph]:
        for number, text in enumerate(root.iterfind("*/{*}text"), 1):
            if text.find("../{*}mentions/*") is None:
                yield value(f"{part.name}#{number}", text, part.place)
            else:  # A mention is stored as a position in the text.
                self._found.add("mention")

    def _finish(self, roots: Mapping[str, Element]) -> Mapping[str, Element | bytes]:
        """Tables, charts and the results of formulas hold copies of cells' texts, which follow the cells."""
        changes = self._changes(roots)
        changed: dict[str, Element] = {}
        charts = [name for name, part in self._parts.items() if part.kind in CHARTS]
        results = {
            old: new for old, new in changes.items() if old.casefold() not in self._survey.formulas.literals
        }
        for names, follow, texts in (
            (self._survey.tables, _rename_columns, changes),
            (charts, _relabel_chart, changes),
            (self._survey.calculated, _update_results, results),
        ):
            for name in names if texts else ():
                if follow(root := roots[name] if name in roots else self._root(name), texts):
                    changed[name] = root
        if changes and self._survey.calculated:
            changed[self._main] = _recalculated(self._root(self._main))
        return changed

    def _changes(self, roots: Mapping[str, Element]) -> dict[str, str]:
        """The new text of each cell that has one, by its old text."""
        written: defaultdict[str, list[Element]] = defaultdict(list)
        for name, root in roots.items():
            if self._parts[name].kind in ("sharedStrings", "sheet"):
                for old, new in zip(_strings(self._root(name)), _strings(root), strict=True):
                    if (text := strings.text_of(old)) != strings.text_of(new):
                        written[text].append(new)
        self._keep_distinct(written)
        return {text: strings.text_of(elements[0]) for text, elements in written.items()}

    def _keep_distinct(self, written: Mapping[str, list[Element]]) -> None:
        """Two texts with one translation would be summed as one, or be a table's heading twice.

        A space at the end tells them apart, and does not show.
        """
        texts = self._survey.distinct_texts()
        taken = {text.casefold() for text in texts if text not in written} | self._survey.formulas.literals
        for elements in (written[text] for text in texts if text in written):
            while (new := strings.text_of(elements[0]).casefold()) in taken:
                for element in elements:
                    strings.append_space(element)
            taken.add(new)


def _strings(root: Element) -> list[Element]:
    """The shared strings, or a sheet's own."""
    return root.findall("{*}si") + root.findall(_INLINE)


def _page_texts(sheet: Part, root: Element) -> Iterator[Paragraph]:
    """Its headers and footers, and the messages of its validations."""
    for element in root.iterfind("{*}headerFooter/*"):
        name, pieces = local_name(element), strings.header_pieces(element.text or "")
        place = within(sheet.place, "header" if name.endswith("Header") else "footer")
        yield Paragraph(
            f"{sheet.name}#{name}", element, place, pieces, partial(ValueWriter, _HEADER), "pages"
        )
    for number, rule in enumerate(root.iter("{*}dataValidation"), 1):
        for name, limit in _MESSAGES.items():
            text = strings.decoded(rule.get(name, ""))
            if has_letters(text):
                place = within(sheet.place, f"message of at most {limit} characters")
                writer = partial(ValueWriter, Slot(name, limit, strings.encoded_name))
                leaf = Leaf(PieceRole.TEXT, require_plain(text))
                yield Paragraph(f"{sheet.name}#{name}{number}", rule, place, [leaf], writer, place)


def _comments(part: Part, root: Element) -> Iterator[Paragraph]:
    authors = {str(index): each.text or "" for index, each in enumerate(root.iter("{*}author"))}
    for number, comment in enumerate(root.findall("{*}commentList/{*}comment"), 1):
        author, text = authors.get(comment.get("authorId", ""), ""), comment.find("{*}text")
        if text is not None and not author.startswith("tc="):  # That marks the stub of a threaded comment.
            pieces = strings.string_pieces(text)
            if pieces and pieces[0].text.strip() == f"{author}:":
                pieces[0].role = PieceRole.BORDER
            place = f"{part.place} on {comment.get('ref', '')}"
            yield Paragraph(f"{part.name}#{number}", text, place, pieces, partial(strings.StringWriter, None))


def _rename_columns(table: Element, changes: Mapping[str, str]) -> bool:
    """Excel rejects a table whose column names are not the texts of its heading cells."""
    found = [
        (column, name, changes[text])
        for column in table.iter("{*}tableColumn")
        for name in ("name", "totalsRowLabel")
        if (text := strings.decoded(column.get(name, ""))) in changes
    ]
    for column, name, new in found:
        require_length(new, _LONGEST_HEADING)
        column.set(name, strings.encoded_name(new))
    return bool(found)


def _relabel_chart(chart: Element, changes: Mapping[str, str]) -> bool:
    return _replace_texts([label for label in labels(chart) if is_copy_of_cell(label)], changes)


def _update_results(sheet: Element, changes: Mapping[str, str]) -> bool:
    """For programs that show a workbook without calculating it."""
    return _replace_texts([each for cell in cells(sheet, "str") for each in cell.iterfind("{*}v")], changes)


def _replace_texts(elements: list[Element], changes: Mapping[str, str]) -> bool:
    found = [
        (each, changes[text]) for each in elements if (text := strings.decoded(each.text or "")) in changes
    ]
    for element, new in found:
        element.text = strings.encoded(new)
    return bool(found)


def _recalculated(workbook: Element) -> Element:
    """The workbook's part, which now asks for its formulas to be calculated when it is opened."""
    if (settings := workbook.find("{*}calcPr")) is None:
        before = [each for each in workbook if local_name(each) in _BEFORE_CALCULATION]
        before[-1].addnext(settings := etree.Element(qualified(workbook, "calcPr")))
    settings.set("fullCalcOnLoad", "1")
    return workbook
