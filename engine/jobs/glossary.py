"""A client's terms: found in the source, enforced in decoding, and checked in the translation."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import regex

from beamscope.engine.decoding import MOST_TERMS
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import Flag, Span
from beamscope.engine.jobs.bilingual import Sides, left_out
from beamscope.engine.jobs.inflection import Finder, bans, is_used, requirements
from beamscope.engine.jobs.termbases import read_columns, read_tbx
from beamscope.engine.text.tagged import require_plain
from beamscope.engine.text.terms import LONGEST_TERM, Term

SUFFIXES = (".tbx", ".csv", ".tsv")
MOST_ENTRIES = 500_000
_INVISIBLE = regex.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")


@dataclass(frozen=True, slots=True)
class Entry:
    source: str
    targets: tuple[str, ...] = ()  # Any is accepted, and the first is enforced.
    forbidden: tuple[str, ...] = ()
    note: str = ""
    languages: tuple[str, str] = ("en", "")  # They decide what counts as an ending.


class Hit(NamedTuple):
    span: Span
    entry: Entry
    is_inflected: bool = False


def read_glossary(
    path: Path, source: str, target: str, encoding: str | None = None
) -> tuple[list[Entry], list[str]]:
    """The entries, and notes on what was left out or assumed."""
    name, suffix, sides = path.name, path.suffix.lower(), Sides(path.name, source, target)
    if suffix in (".tbx", ".xml"):
        concepts, notes = read_tbx(path, sides, encoding), list[str]()
    elif suffix in (".xlsx", ".xls", ".ods", ".sdltb", ".tmx"):
        raise BeamscopeError(f"A glossary must be TBX, CSV or TSV. Save {name} as one of those.")
    else:
        concepts, notes = read_columns(path, sides, encoding)
    entries, lacking, long = [], 0, 0
    for concept in concepts:
        given = list(map(_tidied, (concept.sources, concept.targets, concept.forbidden)))
        sources, targets, forbidden = (tuple(t for t in terms if len(t) < LONGEST_TERM) for terms in given)
        long += sum(len(term) >= LONGEST_TERM for terms in given for term in terms)
        lacking += not (given[0] and (given[1] or given[2]))
        if targets or forbidden:
            note = " ".join(_tidied(concept.notes, ""))
            entries += [Entry(term, targets, forbidden, note, sides.pair) for term in sources]
    if not entries:
        raise sides.refusal("terms")
    if len(entries) > MOST_ENTRIES:
        raise BeamscopeError(f"{name} has more than the {MOST_ENTRIES:,} terms that a glossary may have.")
    notes += sides.notes()
    notes += left_out(name, lacking, "entry", "entries", "without both languages")
    notes += left_out(name, long, "term", "terms", f"of {LONGEST_TERM} characters or more")
    return entries, notes + list(_cautions(name, entries))


class Glossary:
    """Entries for one term are joined, and the earlier one's translation is enforced."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._entries: dict[str, Entry] = {}
        for entry in entries:
            earlier = self._entries.get(entry.source)
            self._entries[entry.source] = _joined(earlier, entry) if earlier else entry
        self._source, self._target = next((entry.languages for entry in self._entries.values()), ("", ""))
        self._finder = Finder(self._entries, self._source)

    def __len__(self) -> int:
        return len(self._entries)

    def find(self, plain: str) -> list[Hit]:
        return [
            Hit(span, self._entries[term], inflected) for span, term, inflected in self._finder.find(plain)
        ]

    def required(self, plain: str) -> tuple[str, ...]:
        """For Decoding.require. Terms past its limit are not enforced, but `flags` checks them too."""
        terms: dict[Entry, list[str]] = {}
        for (start, end), entry, is_inflected in self.find(plain):
            if _accepted(entry):
                term = _accepted(entry)[0]
                stands_alone = not any(map(str.isalnum, plain[:start] + plain[end:]))
                if stands_alone and plain[start].isupper() and entry.source[0].islower():
                    term = term[0].upper() + term[1:]
                terms.setdefault(entry, requirements(term, self._target, is_inflected=is_inflected))
        return tuple(dict.fromkeys(word for words in terms.values() for word in words))[
            : MOST_TERMS["require"]
        ]

    def banned(self, plain: str) -> tuple[str, ...]:
        """For Decoding.ban: the forbidden translations of a source's terms.

        One that is part of an accepted translation cannot be banned, and is left to `flags`.
        """
        entries = list(dict.fromkeys(hit.entry for hit in self.find(plain)))
        accepted = [
            Term(form)
            for entry in entries
            for term in _accepted(entry)
            for form in (term, term[0].upper() + term[1:])
        ]
        banned: list[str] = []
        for term in (term for entry in entries for term in entry.forbidden):
            forms = bans(term, self._target)
            free = [form for form in forms if not any(map(Term(form).rules_out, accepted))]
            if term in free:
                banned += free
        return tuple(dict.fromkeys(banned))[: MOST_TERMS["ban"]]

    def flags(self, source: str, target: str) -> list[Flag]:
        places: dict[Entry, list[Span]] = defaultdict(list)
        for hit in self.find(source):
            places[hit.entry].append(hit.span)
        accepted = {term for entry in places for term in _accepted(entry)}
        forbidden = {term for entry in places for term in entry.forbidden} - accepted
        # Accepted terms take part, so that a forbidden word within one of them does not count.
        found = Finder(sorted(accepted | forbidden), self._target).find(target) if forbidden else []
        flags = []
        for entry, spans in places.items():
            wanted = " or ".join(f"“{term}”" for term in _accepted(entry))
            wrong = {
                term: where
                for term in entry.forbidden
                if term in forbidden and (where := tuple(each.span for each in found if each.term == term))
            }
            for term, where in wrong.items():
                message = f"The glossary forbids “{term}” for “{entry.source}”." + f" Use {wanted}." * bool(
                    wanted
                )
                flags.append(Flag("term", message, tuple(spans), where))
            if wanted and not wrong and not any(is_used(t, target, self._target) for t in _accepted(entry)):
                message = f"The glossary has {wanted} for “{entry.source}”, which the translation lacks."
                flags.append(Flag("term", message, tuple(spans)))
        return flags


def _accepted(entry: Entry) -> list[str]:
    return [term for term in entry.targets if term not in entry.forbidden]


def _joined(first: Entry, second: Entry) -> Entry:
    forbidden = tuple(dict.fromkeys(first.forbidden + second.forbidden))
    return replace(
        first,
        targets=tuple(
            term for term in dict.fromkeys(first.targets + second.targets) if term not in forbidden
        ),
        forbidden=forbidden,
        note=first.note if second.note in first.note else f"{first.note} {second.note}".strip(),
    )


def _tidied(texts: Iterable[str], wildcard: str = "* ") -> list[str]:
    """A term's final `*` is how other tools allow endings, which are allowed here anyway."""
    tidy = (
        " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFC", require_plain(text))).split()).rstrip(
            wildcard
        )
        for text in texts
    )
    return list(dict.fromkeys(filter(None, tidy)))


def _cautions(name: str, entries: list[Entry]) -> Iterator[str]:
    choices = Counter(
        source for source, _ in dict.fromkeys((e.source, e.targets[0]) for e in entries if e.targets)
    )
    if torn := [source for source, count in choices.items() if count > 1]:
        yield (
            f"Where {name} has several entries for a term, as for “{torn[0]}”, "
            "the first translation is enforced and any is accepted."
        )
    if (
        len(entries) > 1
        and entries[0].languages[0][:2] != "de"
        and all(e.source[0].isupper() for e in entries)
    ):
        yield f"Every term in {name} starts with a capital, and is found only where the text has one too."
