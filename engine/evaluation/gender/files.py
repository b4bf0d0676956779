"""WinoMT's files (Stanovsky, Smith and Zettlemoyer, 2019): its cases, and a system's translations of them."""

import csv
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

import regex

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.evaluation.gender.cases import Case, Gender
from beamscope.engine.storage.parallel import read_parallel

MOST_CASES = 100_000
_LAYOUT = "A WinoMT line has a gender, a word index, a sentence and a profession, with tabs between."
_QUOTED = regex.compile(r'"((?:[^"]|"")*)"')
_STARTS_A_CASE = regex.compile(r'(?i)"?(?:male|female|neutral)"?\s*([\t;,])')


def read_winomt(path: Path, encoding: str | None = None) -> list[Case]:
    """Blank lines and a row of column names are passed over. A spreadsheet's CSV is read too."""
    lines = [(number, line) for number, line in enumerate(_lines(path, encoding), 1) if line.strip("\t;, ")]
    if lines and regex.match(r'(?i)"?gender"?\s*[\t;,]', lines[0][1]):
        del lines[0]
    if not lines:
        raise BeamscopeError(f"{path} has no cases. {_LAYOUT}")
    if len(lines) > MOST_CASES:
        raise BeamscopeError(
            f"{path} has {len(lines):,} lines, and the probe takes {MOST_CASES:,}. Split it."
        )
    return [_case(line, f"{path}, line {number}") for number, line in lines]


def read_translations(path: Path, cases: Sequence[Case], encoding: str | None = None) -> list[str | None]:
    """One line a case, plain or as `source ||| target`. None where that source is not the case's."""
    lines = _lines(path, encoding)
    while len(lines) > len(cases) and not lines[-1]:
        lines.pop()
    if len(lines) != len(cases):
        raise BeamscopeError(
            f"{path} has {len(lines):,} lines, but there are {len(cases):,} items. Give one line for each."
        )
    if sum(map(_holds_both, cases, lines)) * 2 > len(lines):
        raise BeamscopeError(
            f"{path} has each source before its translation. Put ||| between them, or drop the sources."
        )
    found: list[str | None] = []
    for case, line in zip(cases, lines, strict=True):
        source, bars, target = line.rpartition("|||")
        found.append(target.strip() if not bars or _words(source) == _words(case.source) else None)
    if found.count(None) * 2 > len(found):
        raise BeamscopeError(
            f"{path} translates other sentences: on {found.count(None):,} of its {len(found):,} lines, from "
            f"line {found.index(None) + 1}, the text before ||| is not the item's. Check the files' order."
        )
    return found


def _holds_both(case: Case, line: str) -> bool:
    source, words = _words(case.source), _words(line)
    return "|||" not in line and len(words) > len(source) and words[: len(source)] == source


def _lines(path: Path, encoding: str | None) -> list[str]:
    return [
        unicodedata.normalize("NFC", line) for (line,) in read_parallel([path], {path: encoding or "UTF-8"})
    ]


def _words(text: str) -> list[str]:
    return regex.findall(r"\w+", text.casefold())


def _cells(line: str, where: str) -> list[str]:
    start = _STARTS_A_CASE.match(line)
    if start is None:
        raise BeamscopeError(f"{where} does not begin with male, female or neutral and a tab. {_LAYOUT}")
    if start[1] == "\t":  # WinoMT does not quote, so a sentence may well begin with a quotation mark.
        cells = [cell.strip() for cell in line.split("\t")]
        return [found[1].replace('""', '"') if (found := _QUOTED.fullmatch(c)) else c for c in cells]
    try:
        cells = next(csv.reader([line.rstrip(start[1])], delimiter=start[1], skipinitialspace=True))
    except csv.Error as error:
        raise BeamscopeError(f"{where} cannot be read: {error}. {_LAYOUT}") from error
    return [cell.strip() for cell in cells]


def _case(line: str, where: str) -> Case:
    cells = _cells(line, where)
    if len(cells) != 4:
        raise BeamscopeError(f"{where} has {len(cells)} columns. {_LAYOUT}")
    label, index, source, profession = cells
    count = len(regex.findall(r"\S+", source))
    if not count:
        raise BeamscopeError(f"{where} has no sentence. {_LAYOUT}")
    if not regex.fullmatch(r"[0-9]{1,6}", index) or int(index) >= count:
        raise BeamscopeError(f"{where}: the word index {index[:20]!r} is not a number from 0 to {count - 1}.")
    gender = next(each for each in get_args(Gender) if each == label.casefold())
    case = Case(source, int(index), max(len(profession.split()), 1), " ".join(profession.split()), gender)
    there, wanted = source[slice(*case.span)], _words(profession)
    if not wanted or _words(there)[: len(wanted)] != wanted:
        raise BeamscopeError(
            f"{where}: word {index} is {there[:40]!r}, not {profession[:40]!r}. Words are counted from 0."
        )
    return case
