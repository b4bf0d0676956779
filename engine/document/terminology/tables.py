"""The concepts in a glossary that is a table: what each column holds, and whose status it gives."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from beamscope.engine import languages
from beamscope.engine.document.bilingual import Sides, code_of
from beamscope.engine.document.terminology.statuses import (
    STATUS_FIELD,
    Status,
    answered_status,
    is_yes,
    named_status,
    status_of,
)
from beamscope.engine.document.terminology.termbases import Concept, Verdict, remark
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.storage.table import Table, read_table, unguard

_SIDES = {
    "source": r"(source|src|original)( ?(term|text|language))?s?|terms?",
    "target": r"(target|tgt|trg|translated)( ?(term|text|language))?s?|translations?",
}
_NOTE = r"(note|comment|definition|description|remark|context|usage)s?"
_TAG = re.compile(r"[a-z]{2,3}(-(latn|cyrl|arab|han[st]))?(-([a-z]{2}|\d{3}))?")


@dataclass
class _Column:
    heading: str
    role: str = ""  # "term", "note", "status", "forbidden", "yes-no", or empty if it is not used.
    side: str = ""  # "source", "target", a language's code, or empty if the heading names none.
    question: str = ""  # The status that the heading names, such as "approved".
    term: int | None = None  # The one column of terms that a status is about. None means all of its side.
    blank_is_no: bool = False


def read_columns(path: Path, sides: Sides, encoding: str | None) -> tuple[list[Concept], list[str]]:
    """The concepts, and notes on what was assumed."""
    table, columns = _read(path, sides, encoding)
    if len(columns) < 2:
        raise BeamscopeError(f"{path.name} has one column. A glossary needs terms and their translations.")
    rows = [[unguard(cell) for cell in row] for row in table.rows]
    is_headed = any(column.role for column in columns)
    for index, column in enumerate(columns):
        if is_headed or index > 1:
            _settle_role(column, [row[index].strip() for row in rows], is_headed)
    notes = table.notes + _settle_sides(columns, sides)
    _attach_statuses(columns)
    notes += _turn_status(columns, rows, sides)
    if unused := [f"“{column.heading}”" for column in columns if not column.role]:
        notes.append(f"These columns of {sides.name} are not used: {', '.join(unused)}.")
    return [_concept(columns, row) for row in rows], notes


def _read(path: Path, sides: Sides, encoding: str | None) -> tuple[Table, list[_Column]]:
    def names_both_sides(row: Sequence[str]) -> bool:
        columns = [_column(cell, sides.pair) for cell in row]
        named = [column.side for column in columns if column.role == "term"]
        chosen = Sides(sides.name, *sides.pair).choose(side for side in named if side not in _SIDES)
        return all(code or side in named for side, code in zip(_SIDES, chosen, strict=True))

    table = read_table(
        path, lambda cell: bool(_column(cell, sides.pair).role), encoding, is_heading_row=names_both_sides
    )
    columns = [_column(heading, sides.pair) for heading in table.headings]
    named = [column.side for column in columns if column.role == "term"]
    has_language = any(sides.choose(side for side in named if side not in _SIDES))
    if has_language or len(named) > 1 or any(each.role in ("note", "status") for each in columns[2:]):
        return table, columns
    table = read_table(path, lambda _: False, encoding)  # A first term such as "note" is no heading.
    return table, [_Column("") for _ in table.headings]


def _settle_role(column: _Column, cells: list[str], is_headed: bool) -> None:
    """Where a heading leaves it open, the cells tell whether they are statuses, answers or terms."""
    filled = [cell for cell in cells if cell]
    if column.question and 2 * sum(is_yes(cell) is not None for cell in filled) >= len(filled):
        column.role = "yes-no"
        column.blank_is_no = bool(filled) and all(map(is_yes, filled))
    elif column.role in ("term", "status"):
        return
    elif 2 * sum(named_status(cell) is not None for cell in filled) > len(filled) and column.role != "note":
        column.role = "status"
    elif column.question and named_status(column.question) is not Status.BANNED:
        is_translation = column.side and named_status(column.question) is not Status.UNTRANSLATED
        column.role = "term" if is_translation else ""  # As in "Preferred German".
    elif not is_headed:
        column.role = "note"


def _settle_sides(columns: list[_Column], sides: Sides) -> list[str]:
    """Turns languages into sides, and returns a note on what was assumed."""
    codes = [column.side for column in columns if column.role == "term" and column.side not in _SIDES]
    chosen, assumed = sides.choose(codes), []
    for side, code, wanted in zip(_SIDES, chosen, sides.pair, strict=True):
        for column in columns:
            if code and (column.role, column.side) == ("term", side):
                column.role = ""  # A language's name outranks "Source", which may cite a book.
            elif column.side == code or (column.role != "term" and _is_variant(column.side, wanted, codes)):
                column.side = side
    for side, code in zip(_SIDES, sides.pair, strict=True):
        if not _term_columns(columns, side):
            free = [index for index, column in enumerate(columns) if not column.role]
            if not free or set(codes) - set(chosen):
                raise sides.refusal("terms")
            columns[free[0]].role, columns[free[0]].side = "term", side
            assumed.append(f"column {free[0] + 1} is read as {languages.name(code)}")
    return [f"{sides.name} does not name both languages, so {' and '.join(assumed)}."] if assumed else []


def _is_variant(code: str, wanted: str, codes: list[str]) -> bool:
    """So "Status (de)" goes with "de-DE", unless "de" has a column of its own."""
    return code not in codes and languages.base(code) == languages.base(wanted)


def _term_columns(columns: list[_Column], side: str) -> list[int]:
    return [index for index, column in enumerate(columns) if (column.role, column.side) == ("term", side)]


def _attach_statuses(columns: list[_Column]) -> None:
    """A heading that is repeated, as in "English, Status, German, Status", is about the terms beside it."""
    terms = [index for index, column in enumerate(columns) if column.role == "term"]
    for index, column in enumerate(columns):
        if column.role not in ("status", "yes-no", "forbidden") or column.side:
            continue
        column.side = "target"
        same = [at for at, other in enumerate(columns) if other.heading == column.heading]
        if column.heading and any(same[0] < at < same[-1] for at in terms):
            before, after = [at for at in terms if at < index], [at for at in terms if at > index]
            column.term = after[0] if after and same[0] < terms[0] else before[-1]
            column.side = columns[column.term].side


def _turn_status(columns: list[_Column], rows: list[list[str]], sides: Sides) -> list[str]:
    """In a glossary that is used backwards, the only status is about the source terms.

    That shows where terms that it bans stand beside an approved one with the same translation.
    """
    source, target = (_term_columns(columns, side)[0] for side in _SIDES)
    statuses = [at for at, column in enumerate(columns) if column.role in ("status", "yes-no")]
    if len(statuses) != 1 or not target < source < statuses[0] or columns[statuses[0]].side != "target":
        return []
    column = columns[statuses[0]]
    banned, others = list[list[str]](), list[list[str]]()
    for row in rows:
        (banned if _verdict(column, row[statuses[0]]).status is Status.BANNED else others).append(row)
    shares_source, shares_target = (
        not {row[side] for row in banned}.isdisjoint(row[side] for row in others) for side in (source, target)
    )
    if shares_source or not shares_target:
        return []
    column.side = "source"
    return [f"The statuses in {sides.name} are read as those of the {languages.name(sides.pair[0])} terms."]


def _concept(columns: list[_Column], row: list[str]) -> Concept:
    concept, verdicts = Concept(), list[tuple[int | None, Verdict]]()
    for column, cell in zip(columns, row, strict=True):
        if column.role == "note":
            concept.notes.append(cell)
            if column.side in ("", "target"):
                verdicts.append((None, remark(cell)))
        elif (column.role, column.side) == ("term", "source"):
            concept.sources.append(cell)
        elif (column.role, column.side) == ("forbidden", "target") and is_yes(cell) is None:
            concept.forbidden.append(cell)
        elif column.role in ("status", "yes-no", "forbidden"):
            verdict = _verdict(column, cell)
            # The client's text may well use a deprecated source term, which is translated all the same.
            if column.side == "target" or (column.side, verdict.status) == ("source", Status.UNTRANSLATED):
                verdicts.append((column.term if column.side == "target" else None, verdict))
    concept.add_targets(
        (row[index], [verdict for term, verdict in verdicts if term in (None, index)])
        for index in _term_columns(columns, "target")
    )
    return concept


def _verdict(column: _Column, cell: str) -> Verdict:
    if column.role == "status":
        return Verdict(status_of(cell), cell.strip())
    wording = f"{column.heading}: {cell.strip() or 'blank'}"
    if column.blank_is_no and not cell.strip() and named_status(column.question) is Status.APPROVED:
        return Verdict(Status.UNCLEAR, wording)
    return Verdict(answered_status(column.question, cell), wording)


def _column(heading: str, pair: tuple[str, str]) -> _Column:
    """What a heading says, as "German", "Status (de)", "Target status" and "Approved?" do."""
    text = " ".join(heading.casefold().split())
    words = [word for word in re.split(r"[\s_:?()\[\]]+", text.replace("(y/n)", "")) if word]
    readings = [("", words)]
    if len(words) > 1:
        readings += [(_side(words[0], pair), words[1:]), (_side(words[-1], pair), words[:-1])]
    for side, rest in readings:
        name = " ".join(rest)
        if not side and rest != words:
            continue
        if re.fullmatch(_NOTE, name):
            return _Column(heading, "note", side)
        if STATUS_FIELD.fullmatch(name):
            return _Column(heading, "status", side)
        if (status := named_status(name)) is not None:
            return _Column(heading, "forbidden" if status is Status.BANNED else "yes-no", side, name)
    rest = [word for word in words if not re.fullmatch("|".join(_SIDES.values()), word)]
    bare = re.sub(r" ?\(.*\)|_.*", "", text)  # As in "English (US)" and "English_United_States".
    for side, pattern in _SIDES.items():
        if re.fullmatch(pattern, " ".join(words)):
            return _Column(heading, "term", side)
    spellings = [text, *rest, bare] if len(rest) == 1 else [text, bare]
    code = next((code for each in spellings if (code := _language(each, pair))), "")
    return _Column(heading, "term" if code else "", code)


def _side(word: str, pair: tuple[str, str]) -> str:
    if word in ("term", "terms"):  # "Term status" is not about the source.
        return ""
    named = (side for side, pattern in _SIDES.items() if re.fullmatch(pattern, word))
    return next(named, "") or _language(word, pair)


def _language(text: str, pair: tuple[str, str]) -> str:
    """Many short words are also the codes of languages, and "ID" and "No" usually head a row's number."""
    if own := _own_names(pair).get(text):
        return own
    code = code_of(text) if "-" not in text or _TAG.fullmatch(text) else ""  # Not "de-icer".
    if languages.base(code) in map(languages.base, pair):
        return code
    return code if len(languages.base(code)) == 2 and text not in ("id", "no") and len(text) != 3 else ""


@cache
def _own_names(pair: tuple[str, str]) -> dict[str, str]:
    """What the two languages call themselves and each other."""
    locales = filter(None, map(languages.locale, pair))
    return {
        name.casefold(): code
        for locale in locales
        for code in pair
        if (name := locale.languages.get(languages.base(code))) and not code_of(name)
    }
