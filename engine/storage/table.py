"""Delimited tables, as spreadsheets and scripts save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.storage.atomic import replacing
from beamscope.engine.storage.cancelling import cancellable
from beamscope.engine.storage.plaintext import LARGEST_FILE, read_text

SEPARATORS = {"tab": "\t", "bare-tab": "\t", "semicolon": ";", "comma": ",", "bar": "|"}
"""With bare-tab, quotation marks are part of the text. The others may have quoted cells."""
MOST_COLUMNS = 1_000
_TOP = 30  # The rows among which the headings are looked for.
_LONGEST_TITLE = 10  # Rows that are as full as the table's.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")
_SEEMS_QUOTED = re.compile(r"""'*"(?:["\s]*[=+\-@＝＋－＠]|.*"")""")
_Rows = list[tuple[int, list[str]]]  # Each with the line that it starts on.


class UnclearQuotesError(BeamscopeError):
    """A tab-separated file can be read both with quoted cells and without."""


@dataclass(frozen=True)
class Table:
    headings: list[str]  # Trimmed. All are empty if the table has none.
    rows: list[list[str]]  # Each as long as the headings. Cells are not trimmed.
    lines: list[int]  # Where each row starts in the file, from 1.
    notes: list[str]  # What was skipped or filled in, for the user to see.


def read_table(
    path: Path,
    is_heading: Callable[[str], bool],
    encoding: str | None = None,
    *,
    separator: str | None = None,
    headed: bool = False,
    is_heading_row: Callable[[Sequence[str]], bool] = lambda row: False,
) -> Table:
    """The headings are the row near the top in which `is_heading` knows most cells. If it knows none, they
    are the first full row when `headed`, and otherwise there are none. `separator` is one of SEPARATORS.

    Above a row that `is_heading_row` is sure of, even full rows are skipped as a title."""
    csv.field_size_limit(LARGEST_FILE)
    name, text = path.name, read_text(path, encoding).replace("\r\n", "\n")
    if "\r" in text.partition("\n")[0]:  # Rows end with CR. In any other file, a lone CR is a cell's own.
        text = text.replace("\r", "\n")
    if fenced := re.fullmatch(r"```\w*(\n.*\n)```\s*", text, re.DOTALL):  # Pasted from Markdown.
        text = fenced[1]
    if declared := re.match(r'"?sep=([\t;,|])"?[\t;,]*$', text.partition("\n")[0], re.IGNORECASE):
        text = text[declared.end() :]
    delimiter = SEPARATORS[separator] if separator else declared[1] if declared else None
    delimiter = delimiter or _delimiter(name, text, is_heading)
    if separator == "bare-tab" or (not separator and delimiter == "\t" and _quotes_are_text(name, text)):
        rows = _bare(text)
    else:
        rows = _quoted(name, text, delimiter)
    return _shape(name, rows, is_heading, is_heading_row, headed)


def guard(cell: str, *, is_bare: bool = False) -> str:
    """With an apostrophe before what a spreadsheet would run as a formula.

    `is_bare` is for a file that does not quote its cells, where a spreadsheet takes off a text's own quotes.
    """
    return f"'{cell}" if _FORMULA.match(cell) or (is_bare and _SEEMS_QUOTED.match(cell)) else cell


def unguard(cell: str, *, is_bare: bool = False) -> str:
    return cell[1:] if guard(cell[1:], is_bare=is_bare) == cell else cell


def delimited(rows: Iterable[Sequence[str | float | None]], delimiter: str = ",") -> str:
    """For a spreadsheet: texts are guarded, and numbers stay numbers."""
    text = io.StringIO()
    guarded = ([guard(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    csv.writer(text, delimiter=delimiter).writerows(cancellable(guarded))
    return text.getvalue()


def write_table(path: Path, rows: Iterable[Sequence[str | float | None]]) -> None:
    with replacing(path) as file:
        file.write(delimited(rows).encode("utf-8-sig"))  # Without the mark, Excel assumes a code page.


def _delimiter(name: str, text: str, is_heading: Callable[[str], bool]) -> str:
    known, regular = {}, {}
    for delimiter in "\t;,|":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
        top = list(islice((row for row in reader if "".join(row).strip()), _TOP))
        known[delimiter] = max((_known(row, is_heading) for row in top if len(row) > 1), default=0)
        width, count = max(Counter(map(len, top)).items(), key=lambda pair: pair[::-1], default=(0, 0))
        regular[delimiter] = count / len(top) if width > 1 else 0
    best = max(known, key=lambda delimiter: known[delimiter])
    if known[best] > 1 or (known[best] and regular[best]):
        return best
    likely = [delimiter for delimiter, share in regular.items() if share > 0.5]
    is_tabbed = name.lower().endswith((".tsv", ".tab"))
    if is_tabbed and 2 * text.count(", ") > text.count(","):  # These commas are a sentence's own.
        likely = [delimiter for delimiter in likely if delimiter != ","]
    if "\t" in likely or (not likely and is_tabbed):
        return "\t"  # Sentences hold commas, but hardly ever tabs.
    likely = [delimiter for delimiter in likely if regular[delimiter] == 1] or likely
    if len(likely) > 1:
        raise BeamscopeError(
            f"The columns of {name} could be separated by “{likely[0]}” or by “{likely[1]}”. "
            f"Choose the separator, or start the file with a line such as sep={likely[0]}"
        )
    return likely[0] if likely else ","


def _quotes_are_text(name: str, text: str) -> bool:
    """A program that quotes cells quotes every cell that has a quotation mark in it."""
    whole = re.compile(r'(?<![^\t\n])"((?:[^"]++|"")*+)"(?![^\t\n])')
    if '"' not in text or '"' in whole.sub("", text):
        return True
    cells = whole.findall(text)
    bare = [row for _, row in _bare(text)]
    if any('""' in cell for cell in cells) or all(cell[:1] in '"' for row in bare[:1] for cell in row):
        return False
    if any("\n" in cell or "\t" in cell for cell in cells) and len(set(map(len, bare))) > 1:
        return False
    line = text.count("\n", 0, text.index('"')) + 1
    raise UnclearQuotesError(
        f"The quotation marks on line {line:,} of {name} may enclose a cell or belong to its text. "
        "Choose the separator that says which, or save the table as CSV."
    )


def _bare(text: str) -> _Rows:
    return [(number, line.split("\t")) for number, line in enumerate(text.split("\n"), 1) if line.strip()]


def _quoted(name: str, text: str, delimiter: str) -> _Rows:
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, strict=True, skipinitialspace=delimiter != "\t"
    )
    rows, line = [], 1
    try:
        for row in cancellable(reader):
            if "".join(row).strip():
                rows.append((line, row))
            line = reader.line_num + 1
    except csv.Error as error:
        raise BeamscopeError(
            f"A quoted cell from line {line:,} of {name} is not closed where it should be. "
            "Double each quotation mark within a quoted cell."
        ) from error
    return rows


def _known(row: Sequence[str], is_heading: Callable[[str], bool]) -> int:
    return sum(len(cell) < 100 and is_heading(cell.strip()) for cell in row[:MOST_COLUMNS])


def _filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _heading_row(top: list[list[str]], known: list[int], sure: list[int]) -> int:
    """Which of the first rows has the headings, if any has. `known` counts each row's known headings."""
    if sure:
        start = sure[0]
        while start + 1 in sure and known[start + 1] >= known[start] and top[start + 1] != top[start]:
            start += 1  # The title named the languages too.
        return start
    # A row of data may hold a word such as "Source", so here only a title's sparser rows are skipped.
    best = known.index(max(known))
    if known[best] > 1 and all(_filled(row) < _filled(top[best]) for row in top[:best]):
        return best
    return next((index for index, row in enumerate(top) if _filled(row) > 1), 0)


def _shape(
    name: str,
    rows: _Rows,
    is_heading: Callable[[str], bool],
    is_heading_row: Callable[[Sequence[str]], bool],
    headed: bool,
) -> Table:
    if not rows:
        raise BeamscopeError(f"{name} is empty.")
    if max(len(row) for _, row in rows) > MOST_COLUMNS:
        raise BeamscopeError(f"{name} has more than the {MOST_COLUMNS:,} columns that a table may have.")
    top = [row for _, row in rows[:_TOP]]
    full = next((index for index, row in enumerate(top) if _filled(row) > 1), 0)
    known = [_known(row, is_heading) if index >= full else 0 for index, row in enumerate(top)]
    candidates = top[: min(_LONGEST_TITLE + 1, len(rows) - 1)]
    sure = [index for index, row in enumerate(candidates) if known[index] > 1 and is_heading_row(row)]
    start = _heading_row(top, known, sure)
    notes = []
    if headed or known[start]:
        headings, body = [cell.strip() for cell in top[start]], rows[start + 1 :]
        if start:
            notes.append(f"The title above line {rows[start][0]:,} of {name} is skipped.")
        if not headed and known[start] == 1 < _filled(headings):
            notes.append(f"Line {rows[start][0]:,} of {name} is read as headings.")
        if again := {line for line, row in body if [cell.strip() for cell in row] == headings}:
            notes.append(f"The headings that {name} repeats, first on line {min(again):,}, are skipped.")
            body = [(line, row) for line, row in body if line not in again]
    else:
        headings, body = [""] * Counter(len(row) for _, row in rows).most_common(1)[0][0], rows
    if not body:
        raise BeamscopeError(f"{name} has headings, but no rows below them.")
    width = len(headings)
    for line, row in body:
        if _filled(row[width:]):
            raise BeamscopeError(
                f"Line {line:,} of {name} has {len(row)} cells, but the table has {width}. "
                "Put a cell that holds the separator in quotation marks."
            )
    used = [i for i in range(width) if headings[i] or any(_filled(row[i : i + 1]) for _, row in body)]
    if short := [line for line, row in body if len(row) <= used[-1]]:
        notes.append(
            f"Cells missing from the end of a row of {name} count as empty "
            f"({len(short):,} in all, first on line {short[0]:,})."
        )
    cells = [[row[i] if i < len(row) else "" for i in used] for _, row in body]
    return Table([headings[i] for i in used], cells, [line for line, _ in body], notes)
