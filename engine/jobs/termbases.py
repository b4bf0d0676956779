"""The concepts in a glossary's file: TBX 2 and 3, or a table."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from lxml import etree

from beamscope.engine import languages
from beamscope.engine.documents.table import Table, read_table, unguard
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.jobs.bilingual import Sides, code_of, language_of, local_name, read_xml

_FORBIDDEN = re.compile(
    r"deprecated|superseded|not ?recommended|forbidden|obsolete|rejected|banned|do ?not ?use|non-?term", re.I
)
_STATUSES = {"administrativestatus", "normativeauthorization", "usagestatus", "status", "termtype"}
_NOTES = {"definition", "explanation", "usagenote"}
_ROLES = {
    "source": r"(source|src|original)( ?(term|text|language))?s?|terms?",
    "target": r"(target|tgt|trg|translated)( ?(term|text|language))?s?|translations?",
    "forbidden": rf"({_FORBIDDEN.pattern}|avoid)( (term|translation|target)s?)?",
    "status": r"(term |usage )?status",
    "note": r"(note|comment|definition|description|remark|context|usage)s?",
}
_TAG = re.compile(r"[a-z]{2,3}(-(latn|cyrl|arab|han[st]))?(-([a-z]{2}|\d{3}))?")
_YES, _NO = {"yes", "y", "true", "x", "1"}, {"no", "n", "false", "0"}


@dataclass
class Concept:
    sources: list[str] = field(default_factory=list)
    targets: list[str] = field(default_factory=list)  # The preferred one first.
    forbidden: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def read_tbx(path: Path, sides: Sides, encoding: str | None) -> list[Concept]:
    root = read_xml(path, encoding)
    if local_name(root).lower() not in ("martif", "tbx"):
        raise BeamscopeError(f"{path.name} is not a TBX glossary: it starts with <{local_name(root)}>.")
    return [_concept(entry, sides) for entry in root.iter("{*}termEntry", "{*}conceptEntry")]


def _concept(entry: etree._Element, sides: Sides) -> Concept:
    sections = [(language_of(each), each) for each in entry.iter("{*}langSet", "{*}langSec")]
    source, target = sides.choose(code for code, _ in sections)
    concept = Concept(notes=list(_notes(entry)))
    for code, section in sections:
        if code not in (source, target):
            continue
        concept.notes += _notes(section)
        terms = [(_status(group), group) for group in section.iterchildren("{*}tig", "{*}ntig", "{*}termSec")]
        for status, group in sorted(terms, key=lambda term: "preferred" not in term[0]):
            texts = list(map(_text, group.iter("{*}term")))
            if code == source:  # The client's text may well use a deprecated term.
                concept.sources += texts
            elif _FORBIDDEN.search(status):
                concept.forbidden += texts
            else:
                concept.targets += texts
                concept.notes += _notes(group)
    return concept


def _status(group: etree._Element) -> str:
    marks = [(_kind(each), _text(each).lower()) for each in group.iter(etree.Element)]
    return " ".join(
        text if kind in _STATUSES else "forbidden" * (kind == "forbidden" and text in _YES)
        for kind, text in marks
    )


def _notes(parent: etree._Element) -> Iterator[str]:
    for child in parent.iterchildren(etree.Element):
        if local_name(child).endswith("Grp"):
            yield from _notes(child)
        elif local_name(child) == "note" or _kind(child) in _NOTES:
            yield _text(child)


def _kind(element: etree._Element) -> str:
    """A data category is an attribute, or in TBX 3 may be the element's own name."""
    return (element.get("type") or local_name(element)).lower()


def _text(element: etree._Element) -> str:
    return str(etree.tostring(element, method="text", encoding="unicode", with_tail=False)).strip()


def read_columns(path: Path, sides: Sides, encoding: str | None) -> tuple[list[Concept], list[str]]:
    names = _own_names(sides.pair)

    def role(heading: str) -> str:
        return _role(heading, names, sides.pair)

    table = read_table(path, lambda cell: bool(role(cell)), encoding)
    roles = list(map(role, table.headings))
    known = list(filter(None, roles))
    if len(known) == 1 and not any(sides.choose(known)):  # A first term such as "note" is no heading.
        table = read_table(path, lambda _: False, encoding)
        roles = [""] * len(table.headings)
    if len(roles) < 2:
        raise BeamscopeError(f"{path.name} has one column. A glossary needs terms and their translations.")
    notes = table.notes + _assign(roles, table, sides)
    return [_row(list(zip(roles, map(unguard, row), strict=True))) for row in table.rows], notes


def _assign(roles: list[str], table: Table, sides: Sides) -> list[str]:
    """Turns the roles that are languages into sides, and returns notes on what was assumed."""
    codes = [role for role in roles if role and role not in _ROLES]
    chosen, notes, is_headed = sides.choose(codes), [], any(roles)
    for side, code in zip(("source", "target"), chosen, strict=True):
        if code:  # A column that names the language outranks one called "Source", which may cite a book.
            roles[:] = [side if role == code else "" if role == side else role for role in roles]
    for side, code in zip(("source", "target"), sides.pair, strict=True):
        if side not in roles:
            if "" not in roles or set(codes) - set(chosen):
                raise sides.refusal("terms")
            roles[column := roles.index("")] = side
            notes.append(f"column {column + 1} is read as {languages.name(code)}")
    if not is_headed:
        roles[2:] = ["note"] * len(roles[2:])
    unused = [f"“{heading}”" for heading, role in zip(table.headings, roles, strict=True) if not role]
    return [
        *[f"{sides.name} does not name both languages, so {' and '.join(notes)}."] * bool(notes),
        *[f"These columns of {sides.name} are not used: {', '.join(unused)}."] * bool(unused),
    ]


def _row(cells: list[tuple[str, str]]) -> Concept:
    concept, is_forbidden = Concept(), False
    lists = {"source": concept.sources, "target": concept.targets, "forbidden": concept.forbidden}
    for role, cell in cells:
        if role == "note":
            concept.notes.append(cell)
        elif role == "status":
            is_forbidden |= bool(_FORBIDDEN.search(cell))
        elif role == "forbidden" and cell.strip().lower() in _YES | _NO:
            is_forbidden |= cell.strip().lower() in _YES
        elif role in lists:
            lists[role] += re.split(r"[|;]", cell)
    if is_forbidden:
        concept.targets, concept.forbidden = [], concept.targets + concept.forbidden
    return concept


def _role(heading: str, names: dict[str, str], pair: tuple[str, str]) -> str:
    """One of _ROLES, a language's code, or nothing."""
    text = " ".join(heading.casefold().split())
    for role, pattern in _ROLES.items():
        if re.fullmatch(pattern, text.replace("_", " ")):
            return role
    words = [word for word in re.split(r"[\s_:()\[\]]+", text) if word]
    for role in ("note", "forbidden", "status"):  # As in "Definition (de)".
        if len(words) == 2 and any(re.fullmatch(_ROLES[role], word) for word in words):
            return role * any(names.get(word) or _code(word, pair) for word in words)
    rest = [word for word in words if not re.fullmatch(f"{_ROLES['source']}|{_ROLES['target']}", word)]
    bare = re.sub(r" ?\(.*\)|_.*", "", text)  # As in "English (US)" and "English_United_States".
    spellings = [text, *rest[: len(rest) == 1], bare]
    return next((code for each in spellings if (code := names.get(each) or _code(each, pair))), "")


def _code(text: str, pair: tuple[str, str]) -> str:
    """Many short words are also the codes of languages, and "ID" and "No" usually head a row's number."""
    code = code_of(text) if "-" not in text or _TAG.fullmatch(text) else ""  # Not "de-icer".
    if languages.base(code) in map(languages.base, pair):
        return code
    return code * (len(languages.base(code)) == 2 and text not in ("id", "no") and len(text) != 3)


def _own_names(pair: tuple[str, str]) -> dict[str, str]:
    """What the two languages call themselves and each other."""
    locales = filter(None, map(languages.locale, pair))
    return {
        name.casefold(): code
        for locale in locales
        for code in pair
        if (name := locale.languages.get(languages.base(code))) and not code_of(name)
    }
