"""Which texts a workbook's formulas depend on.

Formulas are not evaluated. Each is taken to read whole columns, on any sheet, and all that the formulas in
those columns read. That errs towards leaving a text alone.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Set
from fnmatch import fnmatchcase
from functools import lru_cache

ANYWHERE = 0
"""Among the numbers of columns, which count from 1."""

_LITERAL = re.compile(r""""((?:[^"]|"")*+)"|'(?:[^']|'')*+'!""")  # Or a sheet's name, which may hold a quote.
_COLUMNS = re.compile(r"(?<![\w.])\$?([A-Z]{1,3})(?:\$?\d+|(?=:))(?::\$?([A-Z]{1,3})(?:\$?\d+)?)?(?![\w.(!])")
_NO_REFERENCE = re.compile(r"(?<![\w.])[\w.]++[(!]|\b(?:TRUE|FALSE)\b")
_UNKNOWN_REFERENCE = re.compile(r"[^\W\d]|\d:")  # A name, a table or whole rows.
_COMPUTED_REFERENCE = re.compile(r"\b(?:INDIRECT|OFFSET)\(")
_HEADING = re.compile(r"\[@?((?:[^][']|'.)++)\]")
_LOOKUP = re.compile(r"(?:LOOKUP|MATCH|[A-Z]IFS?|FILTER|UNIQUE|\bD(?:SUM|COUNTA?|GET|AVERAGE|MIN|MAX))\(")
_PARTIAL = re.compile(r"\b(?:SEARCH|FIND|SUBSTITUTE|LEFT|RIGHT|MID|TEXTBEFORE|TEXTAFTER)B?\(")
_WIDEST = 200  # A range of more columns counts as all.


class Formulas:
    """Add them all, call `resolve`, and then ask."""

    def __init__(self) -> None:
        self.literals: set[str] = set()  # In lower case, as Excel compares them.
        self.builds_references = False  # Then a cell may hold the name of a sheet or a range.
        self._names: set[str] = set()  # Texts that matter in any column.
        self._equal: defaultdict[str, set[int]] = defaultdict(set)  # The columns in which each is sought.
        self._patterns: defaultdict[str, set[int]] = defaultdict(set)
        self._sources: defaultdict[int, set[int]] = defaultdict(set)  # What each column's formulas read.
        self._looked_up: set[int] = set()
        self._compared: set[int] = set()

    def add(self, formula: str, homes: Iterable[int] = (), also: Set[int] = frozenset()) -> None:
        """It stands in the columns `homes`, and reads the columns `also` without naming them."""
        code = _LITERAL.sub(" ", formula)
        columns = _columns_read(re.sub(r"\d+", "1", code)) | also
        literals = [text.replace('""', '"') for text in _LITERAL.findall(formula) if text]
        for home in homes:
            self._sources[home] |= columns
        for literal in literals:
            self.seek(f"*{literal}*" if _PARTIAL.search(code) else literal, columns)
            self.literals.add(literal.casefold())
        for heading in _HEADING.findall(formula):
            self.require(re.sub(r"'(.)", r"\1", heading))
        if _LOOKUP.search(code):
            self._looked_up |= columns
        if literals or "=" in code or "<>" in code:
            self._compared |= columns
        self.builds_references |= "INDIRECT(" in code

    def seek(self, criterion: str, columns: Set[int]) -> None:
        """A text that is sought in these columns. As in COUNTIF, it may have an operator and wildcards."""
        text = criterion.casefold()
        if any(map(str.isalpha, text)):
            for each in {text, text.lstrip("<>=")}:
                self._equal[each.strip()] |= columns
                if "*" in each or "?" in each:
                    self._patterns[each.replace("[", "[[]").replace("~", "")] |= columns

    def require(self, name: str) -> None:
        """A text that something refers to, wherever it stands."""
        self._names.add(name.casefold().strip())

    def resolve(self) -> None:
        """Add to each set of columns those that their own formulas read."""
        for columns in (*self._equal.values(), *self._patterns.values(), self._looked_up, self._compared):
            waiting = list(columns)
            while waiting and ANYWHERE not in columns:
                new = self._sources.get(waiting.pop(), set()) - columns
                columns |= new
                waiting += new

    def depend_on(self, text: str, columns: Set[int]) -> bool:
        """Whether translating a text that stands in these columns could change a result."""
        text = text.casefold().strip()
        if text in self._names or _meet(self._equal.get(text, set()), columns):
            return True
        return any(_meet(own, columns) and fnmatchcase(text, each) for each, own in self._patterns.items())

    def look_up(self, columns: Set[int]) -> bool:
        return _meet(self._looked_up, columns)

    def compare(self, columns: Set[int]) -> bool:
        return self.look_up(columns) or _meet(self._compared, columns)


def columns_of(references: str) -> frozenset[int]:
    """Those of cells and ranges, as in "A1 C2:E9"."""
    found: set[int] = set()
    for first, last in _COLUMNS.findall(references):
        start, end = sorted((column_number(first), column_number(last or first)))
        found.update(range(start, end + 1) if end - start < _WIDEST else [ANYWHERE])
    return frozenset(found)


@lru_cache(maxsize=1024)
def column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters[-3:])))


@lru_cache(maxsize=1024)
def _columns_read(code: str) -> frozenset[int]:
    rest = _NO_REFERENCE.sub("", _COLUMNS.sub("", code))
    if _COMPUTED_REFERENCE.search(code) or _UNKNOWN_REFERENCE.search(rest):
        return frozenset([ANYWHERE])
    return columns_of(code)


def _meet(read: Set[int], columns: Set[int]) -> bool:
    return bool(read) and (ANYWHERE in read or ANYWHERE in columns or not read.isdisjoint(columns))
