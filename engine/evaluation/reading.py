"""The files of a test set, as columns: plain text, tables, JSON Lines and MQM."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from beamscope.engine.errors import BeamscopeError, first_line
from beamscope.engine.evaluation import mqm
from beamscope.engine.evaluation.columns import Column, Role, guess_role, is_heading, language_role
from beamscope.engine.formats.registry import JSON_LINES, TABLE
from beamscope.engine.storage.parallel import read_parallel, with_line_feeds
from beamscope.engine.storage.plaintext import read_text
from beamscope.engine.storage.table import MOST_COLUMNS, Table, UnclearQuotesError, read_table, unguard

_OTHERS = (".xlsx", ".xls", ".ods", ".docx", ".pdf", ".zip", ".gz", ".xml", ".sgm", ".tmx", ".xlf", ".xliff")
_Cells = dict[str, list[str | None]]  # By heading.


@dataclass(frozen=True)
class Options:
    encodings: Mapping[Path, str] = field(default_factory=dict)  # Of the files that are not UTF-8.
    separator: str | None = None  # One of the table's SEPARATORS, or "lines" for a segment on each line.
    headed: bool = False  # Whether a table starts with headings even if none is known.
    languages: tuple[str, str] = ("", "")


def read_files(paths: Sequence[Path], options: Options) -> tuple[list[Column], list[str]]:
    """The columns with their likely roles, and notes that the user should see."""
    for path in paths:
        if path.suffix.lower() in _OTHERS:
            raise BeamscopeError(
                f"{path.name} is not plain text, CSV, TSV or JSON Lines. Save it as one of them."
            )
    has_table = any(TABLE.matches(path) for path in paths)
    plain = [path for path in paths if _is_plain(path, options, has_table)]
    lines = read_parallel(plain, options.encodings) if plain else []
    columns, notes = [], list[str]()
    for path in paths:
        if path in plain:
            index = plain.index(path)
            columns.append(_plain_column(path, [row[index] for row in lines], options, notes))
        elif JSON_LINES.matches(path):
            columns += _columns(path, _json_cells(path, options, notes), options, notes)
        else:
            columns += _table_columns(path, options, notes)
    # test.de beside test.en is a reference, but google.de could as well be an output.
    stems = {Path(column.name).stem for column in columns if column.role == "source"}
    for column in columns:
        by_language = column.path in plain and column.role == "reference" != guess_role(column.name)
        if by_language and Path(column.name).stem not in stems:
            column.role = ""
    return columns, notes


def table_of(path: Path, options: Options) -> Table:
    def knows(cell: str) -> bool:
        return is_heading(cell, options.languages) or cell.casefold() in ("rater", "category", "severity")

    def names_source_and_translation(row: Sequence[str]) -> bool:
        cells = [cell.strip() for cell in row]
        roles = {guess_role(cell, options.languages) for cell in cells if knows(cell)}
        return "source" in roles and not roles.isdisjoint({"reference", "system"})

    read = partial(
        read_table, path, knows, options.encodings.get(path), is_heading_row=names_source_and_translation
    )
    try:
        return read(separator=options.separator, headed=options.headed)
    except UnclearQuotesError:
        table = read(separator="bare-tab")
        if mqm.is_mqm(table):  # That layout does not quote.
            return table
        raise


def _is_plain(path: Path, options: Options, has_table: bool) -> bool:
    suffix = path.suffix.lower()
    if suffix in JSON_LINES.suffixes + TABLE.suffixes:
        return suffix in TABLE.suffixes and options.separator == "lines"
    if options.separator:
        return has_table or options.separator == "lines"
    first = with_line_feeds(read_text(path, options.encodings.get(path))).partition("\n")[
        0
    ]  # Excel saves tabs as .txt.
    return sum(is_heading(cell.strip(), options.languages) for cell in first.split("\t")) < 2


def _plain_column(path: Path, lines: list[str], options: Options, notes: list[str]) -> Column:
    if not any(lines):
        raise BeamscopeError(f"{path.name} is empty.")
    if not options.separator and all("\t" in line for line in lines if line):
        notes.append(f"Every line of {path.name} holds a tab. If it is a table, choose the separator.")
    if blank := "\n".join(lines).rstrip().split("\n").count(""):
        notes.append(f"Blank lines in {path.name} are empty segments ({blank:,} in all).")
    name = path.stem if path.suffix.lower() == ".txt" else path.name
    role = guess_role(name)
    if role in ("", "ignore"):
        role = language_role(name.rpartition(".")[2], options.languages)
    return Column(path, "", list(lines), role, name)


def _table_columns(path: Path, options: Options, notes: list[str]) -> list[Column]:
    table = table_of(path, options)
    notes += table.notes
    if mqm.is_mqm(table):
        rows, more = mqm.parse(path.name, table)
        notes += more
        return mqm.columns_of(path, rows)
    if not any(table.headings):
        notes.append(f"No heading of {path.name} is known, so its first row is read as a segment.")
    cells: _Cells = {}
    for number, (heading, *texts) in enumerate(zip(table.headings, *table.rows, strict=True), 1):
        heading = heading or f"Column {number}"
        cells[f"{heading} ({number})" if heading in cells else heading] = [t.strip() or None for t in texts]
    if _is_long(cells):
        cells = {heading: [text and unguard(text) for text in texts] for heading, texts in cells.items()}
    return _columns(path, cells, options, notes)


def _json_cells(path: Path, options: Options, notes: list[str]) -> _Cells:
    text = read_text(path, options.encodings.get(path))
    whole = text.lstrip().startswith("[")
    records: list[dict[str, Any]] = []
    for number, line in enumerate([text] if whole else re.split("\r\n?|\n", text), 1):
        try:
            if line.strip():
                records += msgspec.json.decode(line if whole else f"[{line}]", type=list[dict[str, Any]])
        except (ValueError, RecursionError) as error:
            what = f"{path.name} is not a list of JSON objects"
            what = what if whole else f"Line {number:,} of {path.name} is not one JSON object"
            raise BeamscopeError(f"{what} ({first_line(error).partition(' (byte')[0]}).") from error
    flat = [
        dict(pair for key in record for pair in _flattened(key.strip(), record[key])) for record in records
    ]
    keys = list(dict.fromkeys(key for record in flat for key in record))
    if not keys:
        raise BeamscopeError(f"{path.name} holds no texts.")
    if len(keys) > MOST_COLUMNS:
        raise BeamscopeError(f"{path.name} has more than the {MOST_COLUMNS:,} keys that a test set may have.")
    nested = {
        key
        for record in records
        for key, value in record.items()
        if value and not any(_flattened(key, value))
    }
    if nested := nested - {"hypotheses", "flags", "labels"}:  # Ours, which hold no column.
        notes.append(
            f"These keys of {path.name} hold no plain text and are not read: {', '.join(sorted(nested))}."
        )
    return {key: [record.get(key) for record in flat] for key in keys}


def _flattened(key: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, str | int | float):
        yield key, str(value).strip()
    elif isinstance(value, list):
        for number, text in enumerate(value, 1):
            if isinstance(text, str):  # The first shares its column with a text that stands alone.
                yield f"{key} {number}" if number > 1 else key, text.strip()
    elif isinstance(value, dict):
        yield from ((f"{key}.{name}", text.strip()) for name, text in value.items() if isinstance(text, str))


def _is_long(cells: _Cells) -> bool:
    """Whether there is a row for each output, as in our own exports."""
    return {"segment", "system", "source", "output"} <= set(cells)


def _widened(path: Path, cells: _Cells) -> list[Column]:
    firsts: dict[str | None, int] = {}
    outputs: dict[str, dict[str | None, str]] = {}
    for row, (segment, system) in enumerate(zip(cells["segment"], cells["system"], strict=True)):
        first = firsts.setdefault(segment, row)
        if cells["source"][row] != cells["source"][first] or segment in outputs.get(system or "", ()):
            raise BeamscopeError(
                f"{path.name} gives segment {segment} two sources, or two outputs of a system."
            )
        if system or cells["output"][row]:
            outputs.setdefault(system or "", {})[segment] = cells["output"][row] or ""
    shared: dict[str, Role] = {"source": "source"}
    shared |= {heading: "reference" for heading in cells if heading.startswith("ref")}
    return [
        *(Column(path, h, [cells[h][row] for row in firsts.values()], role, h) for h, role in shared.items()),
        *(Column(path, name, list(map(own.get, firsts)), "system", name) for name, own in outputs.items()),
    ]


def _columns(path: Path, cells: _Cells, options: Options, notes: list[str]) -> list[Column]:
    if _is_long(cells):
        notes.append(f"{path.name} has a row for each output. Its texts are read, but no scores or labels.")
        return _widened(path, cells)
    columns = []
    for heading, texts in cells.items():
        role: Role = guess_role(heading, options.languages)
        if not any(texts) or (not role and all(re.fullmatch(r"[-+\d.,e]*", text or "") for text in texts)):
            role = "ignore"
        name = path.stem if heading == "translation" else heading.removeprefix("outputs.")
        columns.append(Column(path, heading, texts, role, name))
        if role != "ignore" and (missing := texts.count(None)):
            notes.append(f"{columns[-1].title} lacks {missing:,} of {len(texts):,} segments.")
    return columns
