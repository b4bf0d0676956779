"""A client's terms: found in the source, enforced in decoding, and checked in the translation."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from beamscope.engine.decoding import MOST_TERMS
from beamscope.engine.document.bilingual import Sides, left_out
from beamscope.engine.document.terminology.cells import Cleaner, quoted, tidied
from beamscope.engine.document.terminology.tables import read_columns
from beamscope.engine.document.terminology.termbases import Concept, read_tbx
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import Flag, Span, Word
from beamscope.engine.quality.term_places import TermPlaces
from beamscope.engine.text.inflection import Finder, bans, compounds, uses
from beamscope.engine.text.occurrences import Occurrence, found_in_prose
from beamscope.engine.text.spans import overlaps
from beamscope.engine.text.term_case import (
    capitalised,
    capitalises_nouns,
    lowered,
    may_be_lower,
)
from beamscope.engine.text.terms import LONGEST_TERM, TRANSLATES, Term

MOST_ENTRIES = 500_000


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
    entries, more = _entries(name, concepts, sides.pair)
    unclear = list(dict.fromkeys(status for concept in concepts for status in concept.unclear))
    if unclear:
        more.append(
            f"Terms in {name} are not enforced where their status is undecided or not understood: "
            f"{quoted(unclear)}. Use “approved” or “forbidden”."
        )
    if not (entries or unclear):
        if sides.has_both():
            raise BeamscopeError(" ".join([f"No term in {name} has a translation.", *more]))
        raise sides.refusal("terms")
    if len(entries) > MOST_ENTRIES:
        raise BeamscopeError(f"{name} has more than the {MOST_ENTRIES:,} terms that a glossary may have.")
    return entries, notes + sides.notes() + more + list(_cautions(name, entries))


def cleaned(entries: Sequence[Entry]) -> tuple[list[Entry], list[str]]:
    """A project's stored entries with their cells read as a file's are, and notes on what changed.

    Statuses are not stored, so only adding the file again applies those.
    """
    concepts = [Concept([e.source], list(e.targets), list(e.forbidden), [e.note]) for e in entries]
    new, notes = _entries("the glossary", concepts, entries[0].languages) if entries else ([], [])
    return new, notes if new != list(entries) else []


def _entries(name: str, concepts: list[Concept], pair: tuple[str, str]) -> tuple[list[Entry], list[str]]:
    cleaner, entries, lacking, long = Cleaner(), [], 0, 0
    for written in sorted(concepts, key=attrgetter("rank")):
        concept = cleaner.clean(written, pair)
        given = concept.sources, concept.targets, concept.forbidden
        sources, targets, forbidden = (tuple(t for t in terms if len(t) < LONGEST_TERM) for terms in given)
        long += sum(len(term) >= LONGEST_TERM for terms in given for term in terms)
        has_target = concept.targets or concept.forbidden or concept.is_untranslated or concept.unclear
        lacking += not (concept.sources and has_target)
        note = " ".join(dict.fromkeys(filter(None, map(tidied, concept.notes))))
        for term in sources:
            own = (term,) if concept.is_untranslated and not targets else targets
            if own or forbidden:
                entries.append(Entry(term, own, forbidden, note, pair))
    return entries, [
        *cleaner.notes(name),
        *left_out(name, lacking, "entry", "entries", "without both languages"),
        *left_out(name, long, "term", "terms", f"of {LONGEST_TERM} characters or more"),
    ]


class Glossary:
    """Entries for one term are joined, and the earlier one's translation is enforced."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._entries: dict[str, Entry] = {}
        for entry in entries:
            earlier = self._entries.get(entry.source)
            self._entries[entry.source] = _joined(earlier, entry) if earlier else entry
        self._source, self._target = next((entry.languages for entry in self._entries.values()), ("", ""))
        self._loose = set[str]()
        for term, entry in list(self._entries.items()):
            if not may_be_lower(term, self._source) or _is_name(entry):
                continue
            twin = self._entries.get(lowered(term, self._source, every_word=True))
            if twin is None:
                self._loose.add(term)
            elif not (twin.targets and entry.targets):  # With a translation each, they are two terms.
                self._entries[twin.source] = _joined(twin, self._entries.pop(term))
        self._finder = Finder(self._entries, self._source, self._loose)
        firsts = [e.targets[0] for e in self._entries.values() if e.targets and not _is_name(e)]
        self._capitalises_cells = sum(term[0].isupper() for term in firsts) > 0.8 * len(firsts)

    def __len__(self) -> int:
        return len(self._entries)

    def find(self, plain: str) -> list[Hit]:
        found = found_in_prose(self._finder, plain)
        return [Hit(span, self._entries[term], is_inflected) for span, term, is_inflected in found]

    def required(self, plain: str) -> tuple[str, ...]:
        """For Decoding.require, as `source => target`. Those past its limit are left to `flags`."""
        terms: dict[str, str] = {}
        for hit in self.find(plain):
            if accepted := _accepted(hit.entry):
                source = hit.entry.source
                if source in self._loose:
                    source = lowered(source, self._source, every_word=True)
                terms.setdefault(source, self._in_case(accepted[0], hit, plain))
        return tuple(map(TRANSLATES.join, terms.items()))[: MOST_TERMS["require"]]

    def _in_case(self, term: str, hit: Hit, plain: str) -> str:
        """A translation with the capitals that it needs here, which may not be those of its cell."""
        (start, end), source = hit.span, hit.entry.source
        if not any(map(str.isalnum, plain[:start] + plain[end:])) and plain[start].isupper():
            return capitalised(term) if source[0].islower() else term  # It is a heading or a label.
        starts_sentence = not any(map(str.isalnum, plain[:start]))
        is_common_noun = plain[start].islower() or (starts_sentence and hit.is_inflected)
        if source[0].isupper() and not capitalises_nouns(self._source):
            return lowered(term, self._target, every_word=source.istitle()) if is_common_noun else term
        # The source's spelling tells nothing here, but a column in which nearly all have a capital does.
        is_plain_word = term[1:].islower() and term.casefold() != source.casefold()
        return lowered(term, self._target) if self._capitalises_cells and is_plain_word else term

    def banned(self, plain: str) -> tuple[str, ...]:
        """For Decoding.ban: the forbidden translations of a source's terms.

        One that is part of an accepted translation cannot be banned, and is left to `flags`.
        """
        entries = list(dict.fromkeys(hit.entry for hit in self.find(plain)))
        accepted = [
            Term(form)
            for entry in entries
            for term in _accepted(entry)
            for form in (term, capitalised(term), lowered(term, self._target))
        ]
        banned: list[str] = []
        for term in (term for entry in entries for term in entry.forbidden):
            forms = bans(term, self._target) + bans(lowered(term, self._target), self._target)
            free = [form for form in forms if not any(map(Term(form).rules_out, accepted))]
            if term in free:
                banned += free
        return tuple(dict.fromkeys(banned))[: MOST_TERMS["ban"]]

    def flags(self, source: str, target: str, words: Sequence[Word] = ()) -> list[Flag]:
        """With the target's linked `words`, a term's place is checked too."""
        hits = self.find(source)
        flags = self._forbidden(hits, target, words)
        reported = {span for flag in flags for span in flag.source_spans}
        found = [
            Occurrence(hit.span, hit.entry.source, accepted)
            for hit in hits
            if hit.span not in reported and (accepted := tuple(_accepted(hit.entry)))
        ]
        flags += TermPlaces(found, target, words, self._target).flags("The glossary has")
        return sorted(flags, key=attrgetter("source_spans"))

    def _forbidden(self, hits: Sequence[Hit], target: str, words: Sequence[Word]) -> list[Flag]:
        places: dict[Entry, list[Span]] = defaultdict(list)
        for hit in hits:
            places[hit.entry].append(hit.span)
        accepted = {term for entry in places for term in _accepted(entry)}
        forbidden = {term for entry in places for term in entry.forbidden} - accepted
        if not forbidden:
            return []
        # Accepted terms take part, so that a forbidden word within one of them does not count.
        terms = accepted | forbidden
        found = Finder(sorted(terms), self._target, loose=terms).find(target)
        flags = []
        for entry, spans in places.items():
            wanted = " or ".join(f"“{term}”" for term in _accepted(entry))
            advice = f" Use {wanted}." if wanted else ""
            # A compound that is linked only to other words translates those.
            excused = [w.span for w in words if w.sources and not any(overlaps(s, spans) for s in w.sources)]
            excused += [each.span for each in found]
            for term in (term for term in entry.forbidden if term in forbidden):
                hosts = (each for each in accepted if term.casefold() in each.casefold())
                spared = excused + [span for each in hosts for span in uses(each, target, self._target)]
                where = [each.span for each in found if each.term == term]
                where += [s for s in compounds(term, target, self._target) if not overlaps(s, spared)]
                if where:
                    message = f"The glossary forbids “{term}” for “{entry.source}”.{advice}"
                    flags.append(Flag("term", message, tuple(spans), tuple(sorted(where))))
        return flags


def _accepted(entry: Entry) -> list[str]:
    return [term for term in entry.targets if term not in entry.forbidden]


def _is_name(entry: Entry) -> bool:
    """As in "Apple → Apple", which says nothing about apples."""
    return entry.targets == (entry.source,) and not entry.forbidden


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


def _cautions(name: str, entries: list[Entry]) -> Iterator[str]:
    choices = Counter(
        source for source, _ in dict.fromkeys((e.source, e.targets[0]) for e in entries if e.targets)
    )
    if torn := [source for source, count in choices.items() if count > 1]:
        yield (
            f"Where {name} has several entries for a term, as for “{torn[0]}”, "
            "the preferred or first translation is enforced and any is accepted."
        )
    if names := [e.source for e in entries if _is_name(e) and may_be_lower(e.source, e.languages[0])]:
        yield (
            f"Terms that {name} leaves untranslated are taken for names, "
            f"and found only with their capitals: {quoted(dict.fromkeys(names), 3)}."
        )
    if len(entries) > 1 and all(entry.source.isupper() for entry in entries):
        yield f"Every term in {name} is in capitals, and is found only where the text has them too."
