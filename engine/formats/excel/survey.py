"""One pass over a workbook: where each text stands, and what depends on it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.excel.formulas import ANYWHERE, Formulas, column_number, columns_of
from beamscope.engine.formats.excel.strings import decoded, text_of
from beamscope.engine.formats.office.package import Package
from beamscope.engine.formats.office.paragraphs import Part
from beamscope.engine.formats.office.pieces import Element, qualified
from beamscope.engine.formats.office.writing import PRESERVE
from beamscope.engine.formats.safe_xml import local_name
from beamscope.engine.storage.cancelling import cancellable

_EVERYWHERE = frozenset([ANYWHERE])
_FORMULAS = ("{*}f", "{*}formula", "{*}formula1", "{*}formula2", "{*}calculatedColumnFormula",
    "{*}totalsRowFormula", "{*}definedName")  # fmt: skip


class Cell(NamedTuple):
    place: str
    font: Element | None


class Survey:
    def __init__(self, package: Package, main: str) -> None:
        self._package, self.formulas = package, Formulas()
        related, workbook = package.related(main), self._root(main)
        entries = package.listed(main, workbook.iterfind("{*}sheets/{*}sheet"))
        self.sheets = [Part(name, "sheet", entry.get("name", "")) for entry, name in entries]
        self.tables: list[str] = []
        self.calculated: list[str] = []  # The sheets with a formula whose result is a text.
        self.first_cells: dict[int, Cell] = {}  # By the index of a shared string, in reading order.
        self._columns: defaultdict[str, set[int]] = defaultdict(set)  # By text.
        self._forms: defaultdict[str, set[object]] = defaultdict(set)  # Of each text in lower case.
        self._headings: set[str] = set()
        shared, styles = (dict(related).get(kind, "") for kind in ("sharedStrings", "styles"))
        self.shared = shared if shared in package else ""
        self._fonts = _fonts(self._root(styles)) if styles in package else {}
        strings = self._root(shared).findall("{*}si") if self.shared else []
        known = {str(index): _text_and_form(string) for index, string in enumerate(strings)}
        for sheet in self.sheets:
            self._read_sheet(sheet, known)
        self._read_rules(workbook)
        for kind, name in related:
            if kind == "pivotCacheDefinition":
                self._read_pivot_cache(self._root(name))
        if self.formulas.builds_references:
            for named in workbook.iter("{*}sheet", "{*}definedName"):
                self.formulas.require(named.get("name", ""))
        self.formulas.resolve()

    def cell(self, sheet: Part, cell: Element) -> Cell:
        return Cell(f"{sheet.place}!{cell.get('r', '')}".rstrip("!"), self._fonts.get(cell.get("s", "0")))

    def is_locked(self, text: str) -> bool:
        """A lookup takes "tea" for "Tea", so those are locked too: their translations might differ."""
        columns = self._columns.get(text, set())
        has_variants = len(self._forms.get(text.casefold(), ())) > 1
        return self.formulas.depend_on(text, columns) or (has_variants and self.formulas.look_up(columns))

    def distinct_texts(self) -> list[str]:
        """Those that must differ after translation if they did before."""
        return [
            text
            for text, own in self._columns.items()
            if text in self._headings or self.formulas.compare(own)
        ]

    def _root(self, name: str) -> Element:
        return parsed_part(self._package, name)

    def _read_sheet(self, sheet: Part, known: dict[str, tuple[str, object]]) -> None:
        root = self._root(sheet.name)
        for cell in cancellable(cells(root, "s", "inlineStr")):
            if (inline := cell.find("{*}is")) is not None:
                text, form = _text_and_form(inline)
            elif index := (cell.findtext("{*}v") or "").strip():
                if index not in known:
                    place = self.cell(sheet, cell).place
                    raise BeamscopeError(f"{self._package.name} is damaged: the text of {place} is missing.")
                text, form = known[index]
                if int(index) not in self.first_cells:
                    self.first_cells[int(index)] = self.cell(sheet, cell)
            else:
                continue
            self._columns[text].add(_column(cell))
            self._forms[text.casefold()].add(form)
        if next(cells(root, "str"), None) is not None:
            self.calculated.append(sheet.name)
        self._read_rules(root)
        for kind, name in self._package.related(sheet.name):
            if kind == "table":
                self._read_table(name)

    def _read_table(self, name: str) -> None:
        self.tables.append(name)
        self._read_rules(table := self._root(name))
        for column in table.iter("{*}tableColumn"):
            self._headings.add(heading := decoded(column.get("name", "")))
            if table.get("tableType") in ("queryTable", "xml"):  # A refresh would put the heading back.
                self.formulas.require(heading)

    def _read_pivot_cache(self, root: Element) -> None:
        """On a refresh, a pivot table drops the fields and items whose names have changed."""
        for field in root.iter("{*}cacheField"):
            self.formulas.require(decoded(field.get("name", "")))
            for item in field.iter("{*}s"):
                self.formulas.require(decoded(item.get("v", "")))

    def _read_rules(self, root: Element) -> None:
        """The formulas of cells, names, tables, conditional formats and validations, and the filters."""
        for element in cancellable(root.iter(*_FORMULAS)):
            if element.text and (owner := element.getparent()) is not None:
                self._read_formula(decoded(element.text), element, owner)
        for condition in root.iter("{*}filter", "{*}customFilter"):
            self.formulas.seek(condition.get("val", ""), _range_around(condition, "ref"))

    def _read_formula(self, formula: str, element: Element, owner: Element) -> None:
        if local_name(owner) == "c":
            homes = columns_of(element.get("ref", "")) or {_column(owner)}
            # Filled to the right, a formula reads other columns than those that it names.
            self.formulas.add(formula, homes, _EVERYWHERE if len(homes) > 1 else frozenset())
            return
        columns = _range_around(element, "sqref")
        self.formulas.add(formula, also=_EVERYWHERE if len(columns) > 1 else columns)
        if any(each.get("type") == "list" for each in element.iterancestors()) and formula.startswith('"'):
            for choice in formula.strip('"').split(","):
                self.formulas.seek(choice, columns)


def parsed_part(package: Package, name: str) -> Element:
    """Its root. Libraries such as SheetJS store a text as the result of no formula, and it is put inline.

    The later cells of an array formula look the same, so the columns of those are left as they are.
    """
    root = package.parse(name).getroot()
    if bare := [cell for cell in cells(root, "str") if cell.find("{*}f") is None]:
        arrays = columns_of(" ".join(each.get("ref", "") for each in root.iterfind(".//{*}f[@t='array']")))
        for cell in bare:
            if (text := cell.find("{*}v")) is not None and arrays.isdisjoint([ANYWHERE, _column(cell)]):
                cell.set("t", "inlineStr")
                cell.insert(0, inline := etree.SubElement(cell, qualified(cell, "is")))
                etree.SubElement(inline, qualified(cell, "t"), PRESERVE).text = text.text
                cell.remove(text)
    return root


def cells(sheet: Element, *types: str) -> Iterator[Element]:
    return (cell for cell in sheet.iter("{*}c") if cell.get("t") in types)


def _column(cell: Element) -> int:
    return column_number(cell.get("r", "").rstrip("0123456789").upper())


def _range_around(element: Element, attribute: str) -> frozenset[int]:
    ranges = (each.get(attribute) for each in element.iterancestors())
    return columns_of(next(filter(None, ranges), "")) or _EVERYWHERE


def _text_and_form(string: Element) -> tuple[str, object]:
    """Two strings of one form are sure to be one unit."""
    text = text_of(string)
    return text, (text, *(run.findtext("{*}t") for run in string.iterchildren("{*}r")))


def _fonts(styles: Element) -> dict[str, Element | None]:
    """By the number of a cell's style."""
    fonts = {str(index): font for index, font in enumerate(styles.iterfind("{*}fonts/{*}font"))}
    formats = styles.iterfind("{*}cellXfs/{*}xf")
    return {str(index): fonts.get(each.get("fontId", "0")) for index, each in enumerate(formats)}
