"""The concepts of a glossary, and how TBX 2 and 3 give them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from beamscope.engine.document.bilingual import Sides, language_of, read_xml
from beamscope.engine.document.terminology.statuses import (
    STATUS_FIELD,
    Status,
    answered_status,
    deciding,
    is_yes,
    named_status,
    status_of,
)
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.safe_xml import local_name

_NOTES = {"definition", "explanation", "usagenote"}


class Verdict(NamedTuple):
    """What one field says about a term."""

    status: Status | None
    wording: str


@dataclass
class Concept:
    sources: list[str] = field(default_factory=list)
    targets: list[str] = field(default_factory=list)  # The preferred one first.
    forbidden: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_untranslated: bool = False  # If it has no target, each source term is its own translation.
    rank: Status = Status.APPROVED  # Of the first target.
    unclear: list[str] = field(default_factory=list)  # The statuses for which terms were left out.

    def add_targets(self, terms: Iterable[tuple[str, list[Verdict]]]) -> None:
        """Each goes where its statuses put it."""
        judged = [(deciding([each.status for each in verdicts]), term, verdicts) for term, verdicts in terms]
        for status, term, verdicts in sorted(judged, key=lambda each: each[0]):
            self.is_untranslated |= status is Status.UNTRANSLATED
            if not term.strip():
                continue
            if status is Status.BANNED:
                self.forbidden.append(term)
            elif status is Status.UNCLEAR:
                self.unclear += [each.wording for each in verdicts if each.status is status]
            else:
                self.rank = self.rank if self.targets else status
                self.targets.append(term)


def read_tbx(path: Path, sides: Sides, encoding: str | None) -> list[Concept]:
    root = read_xml(path, encoding)
    if local_name(root).lower() not in ("martif", "tbx"):
        raise BeamscopeError(f"{path.name} is not a TBX glossary: it starts with <{local_name(root)}>.")
    return [_concept(entry, sides) for entry in root.iter("{*}termEntry", "{*}conceptEntry")]


def _concept(entry: etree._Element, sides: Sides) -> Concept:
    sections = [(language_of(each), each) for each in entry.iter("{*}langSet", "{*}langSec")]
    source, target = sides.choose(code for code, _ in sections)
    concept, targets = Concept(notes=list(_notes(entry))), []
    for code, section in sections:
        if code not in (source, target):
            continue
        concept.notes += _notes(section)
        for group in section.iterchildren("{*}tig", "{*}ntig", "{*}termSec"):
            texts = [" ".join(_text(term).split()) for term in group.iter("{*}term")]
            verdicts = [verdict for level in (entry, section, group) for verdict in _verdicts(level)]
            status = deciding([verdict.status for verdict in verdicts])
            if code == source:  # The client's text may well use a deprecated term.
                concept.sources += texts
                concept.is_untranslated |= status is Status.UNTRANSLATED
            else:
                targets += [(text, verdicts) for text in texts]
                concept.notes += _notes(group) if status < Status.UNCLEAR else ()
    concept.add_targets(targets)
    return concept


def _verdicts(parent: etree._Element) -> Iterator[Verdict]:
    for element in _fields(parent):
        kind, text = _kind(element), _text(element)
        if STATUS_FIELD.fullmatch(kind):
            yield Verdict(status_of(text), text)
        elif is_yes(text) is not None and named_status(kind) is not None:
            yield Verdict(answered_status(kind, text), f"{kind}: {text}")
        elif kind in ("termtype", "usagenote", "usage", "note"):
            yield remark(text)


def remark(text: str) -> Verdict:
    """A note counts as a status only if it is nothing but an instruction, such as "Do not use"."""
    status = named_status(text)
    return Verdict(status if status in (Status.BANNED, Status.UNTRANSLATED) else None, text)


def _notes(parent: etree._Element) -> Iterator[str]:
    return (_text(each) for each in _fields(parent) if local_name(each) == "note" or _kind(each) in _NOTES)


def _fields(parent: etree._Element) -> Iterator[etree._Element]:
    """What is said of an entry, a language or a term, without the levels below it."""
    for child in parent.iterchildren(etree.Element):
        if local_name(child).endswith("Grp"):
            yield from _fields(child)
        elif local_name(child) not in ("langSet", "langSec", "tig", "ntig", "termSec", "term"):
            yield child


def _kind(element: etree._Element) -> str:
    """A data category is an attribute, or in TBX 3 may be the element's own name."""
    return (element.get("type") or local_name(element)).lower()


def _text(element: etree._Element) -> str:
    return str(etree.tostring(element, method="text", encoding="unicode", with_tail=False)).strip()
