"""All the checks of a project, as one list in the order of its segments."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from beamscope.engine import languages
from beamscope.engine.document.checks.dictionaries import Dictionary, find_dictionary
from beamscope.engine.document.checks.reading import OBJECT, as_read, without_literals
from beamscope.engine.document.checks.spelling import is_accepted, is_german_compound, unknown_words, words_in
from beamscope.engine.document.checks.typography import punctuation_faults, spacing_faults
from beamscope.engine.document.rows import Key, Row
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.quality.flags import quoted, unrestored_words
from beamscope.engine.storage.cancelling import cancellable
from beamscope.engine.text.gaps import UNKNOWN_MARK
from beamscope.engine.text.tagged import plain

Check: TypeAlias = Literal["Flag", "Spelling", "Consistency", "Spacing", "Punctuation"]


class Problem(NamedTuple):
    number: int  # Of its segment, from 1.
    key: Key
    check: Check
    message: str
    word: str = ""  # The one that the dictionary lacks.


class Checked(NamedTuple):
    problems: list[Problem]
    dictionary: str  # Its name. Empty if spelling was not checked.
    note: str  # Which dictionary was used, or why none was.

    def lines(self) -> list[str]:
        """For a terminal: each problem once, with all its segments."""
        numbers: dict[tuple[str, str], list[str]] = defaultdict(list)
        for problem in self.problems:
            numbers[problem.check, problem.message].append(str(problem.number))
        return [
            f"{'Segments' if len(own) > 1 else 'Segment'} {', '.join(own)}: {check}. {message}"
            for (check, message), own in numbers.items()
        ]


class _Seen(NamedTuple):
    """What follows from a segment's two texts alone."""

    source: str  # As they are compared with other segments'.
    target: str
    faults: list[tuple[Check, str]]
    unknown: list[str]


class Checker:
    """It remembers each segment's result, so that checking again after an edit is quick."""

    def __init__(self, bench: Workbench, dictionaries: Path | None = None) -> None:
        """`dictionaries` is a folder to use in place of those that are known."""
        self._bench, self._seen = bench, dict[tuple[str, str], _Seen]()
        self._dictionary: Dictionary | None = None
        try:
            self._dictionary = find_dictionary(bench.pair[1], dictionaries)
        except BeamscopeError as error:
            if dictionaries:
                raise
            self._note = f"Spelling was not checked. {error}"
        else:
            name = languages.name(bench.pair[1])
            self._note = f"Spelling was not checked: no Hunspell dictionary for {name} was found."
        if self._dictionary:
            self._note = f"Spelling was checked with the dictionary {self._dictionary.name}."

    def check(self) -> Checked:
        """The flags; unknown words; one source translated in two ways; spacing and punctuation."""
        bench, problems = self._bench, list[Problem]()
        own_words = words_in(bench.own_words)
        by_source: dict[str, list[tuple[int, Row, str]]] = defaultdict(list)
        for number, row in cancellable(enumerate(bench.rows, 1)):
            if (unit := bench.unit(row)).is_locked:
                continue
            problems += (Problem(number, row.key, "Flag", message) for message in _flags(row))
            if row.target:
                seen = self._see(row.source, row.target)
                problems += (Problem(number, row.key, *fault) for fault in seen.faults)
                problems += (
                    Problem(number, row.key, "Spelling", f"“{word}” is not in the dictionary.", word)
                    for word in self._not_accepted(row, seen.unknown, own_words)
                )
                if not bench.document_of(row).is_ambiguous(unit):
                    by_source[seen.source].append((number, row, seen.target))
        problems += (each for rows in by_source.values() if len(rows) > 1 for each in _inconsistent(rows))
        problems.sort(key=lambda problem: problem.number)
        return Checked(problems, self._dictionary.name if self._dictionary else "", self._note)

    def _see(self, tagged_source: str, tagged_target: str) -> _Seen:
        if seen := self._seen.get((tagged_source, tagged_target)):
            return seen
        source, target = as_read(tagged_source), as_read(tagged_target)
        faults: list[tuple[Check, str]] = []
        unknown: list[str] = []
        if source != target:
            pair, prose = self._bench.pair, without_literals(target)
            faults += (("Spacing", _shown(fault)) for fault in spacing_faults(source, prose, pair[1]))
            faults += (("Punctuation", fault) for fault in punctuation_faults(source, prose, pair))
            unknown = self._unknown(source, prose)
        seen = _Seen(" ".join(source.split()), " ".join(target.split()), faults, unknown)
        return self._seen.setdefault((tagged_source, tagged_target), seen)

    def _unknown(self, source: str, target: str) -> list[str]:
        if self._dictionary is None:
            return []
        words = dict.fromkeys(unknown_words(target, self._dictionary, words_in([source])))
        is_german = languages.base(self._bench.pair[1]) == "de"
        return [word for word in words if not (is_german and is_german_compound(word, self._dictionary))]

    def _not_accepted(self, row: Row, words: list[str], own_words: set[str]) -> list[str]:
        """Those that are neither the user's own nor in the glossary's translation of one of its terms."""
        if words := [word for word in words if not is_accepted(word, own_words)]:
            hits = self._bench.glossary.find(self._bench.wording(row))
            terms = words_in(term for hit in hits for term in hit.entry.targets)
            words = [word for word in words if not is_accepted(word, terms)]
        return words


def check_delivery(bench: Workbench, dictionaries: Path | None = None) -> Checked:
    return Checker(bench, dictionaries).check()


def _flags(row: Row) -> list[str]:
    """A character that is still missing is named even if no flag says so, or its flag was dismissed."""
    messages = [flag.message for flag in row.flags]
    is_lacking = (row.target or "").count(UNKNOWN_MARK) > row.source.count(UNKNOWN_MARK)
    if is_lacking and not any(UNKNOWN_MARK in message for message in messages):
        target = plain(row.target or "")
        words = quoted(target, unrestored_words(target))
        messages.append(f"{UNKNOWN_MARK} stands for a character that the model cannot write: {words}.")
    return messages


def _inconsistent(rows: Sequence[tuple[int, Row, str]]) -> Iterator[Problem]:
    """Among segments with one source, those that lack its commonest translation."""
    usual = Counter(target for _, _, target in rows).most_common(1)[0][0]
    first = next(number for number, _, target in rows if target == usual)
    for number, row, target in rows:
        if target != usual:
            message = f"Segment {first:,} has the same source, translated as “{_shown(usual)}”"
            yield Problem(number, row.key, "Consistency", message)


def _shown(text: str) -> str:
    return text.replace(OBJECT, "[…]")
