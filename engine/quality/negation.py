"""A negation that a translation lost or added. The words for it are in resources/negation.toml."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib import resources

import regex

from beamscope.engine import languages
from beamscope.engine.events import Flag, Span
from beamscope.engine.quality.flags import quoted

_KINDS = ("neutral", "phrases", "words", "concord", "hints")  # In the order in which they are tried.
_CLAUSE_END = regex.compile(r"[,;:.!?،।]")
_APOSTROPHES = str.maketrans("’ʼ", "''")
_NEAR = 0.15  # Of a sentence's length: how far a hint may stand from the place of the negation it renders.
_ALWAYS_NEAR = 30  # Characters.


@dataclass(frozen=True)
class _Word:
    span: Span
    place: float  # From 0 at the start of its text to 1 at the end.
    clause: int


def negation_flags(
    source: str, translation: str, source_language: str, target_language: str
) -> Iterator[Flag]:
    """For two languages that both have a list. Negations are counted, so one that has moved is not seen."""
    theirs, ours = (_pattern(languages.base(each)) for each in (source_language, target_language))
    if theirs is None or ours is None or not (source.strip() and translation.strip()):
        return
    (lost, source_hints), (added, target_hints) = _negations(source, theirs), _negations(translation, ours)
    near = max(_NEAR, _ALWAYS_NEAR / max(len(source), len(translation)))
    lost, added = _unpaired(lost, added, 1)
    source_hints, target_hints = _unpaired(source_hints, target_hints, near)
    if spans := tuple(word.span for word in _unpaired(lost, target_hints, near)[0]):
        yield Flag("negation", f"The translation seems to lack the negation {quoted(source, spans)}.", spans)
    if spans := tuple(word.span for word in _unpaired(added, source_hints, near)[0]):
        message = (
            f"The translation has a negation, {quoted(translation, spans)}, that the source seems to lack."
        )
        yield Flag("negation", message, (), spans)


def count_negations(text: str, language: str) -> int:
    """0 for a language that has no list."""
    pattern = _pattern(languages.base(language))
    return len(_negations(text, pattern)[0]) if pattern else 0


def _negations(text: str, pattern: regex.Pattern[str]) -> tuple[list[_Word], list[_Word]]:
    """A text's negations, and the words that may stand for one."""
    matches = list(pattern.finditer(text.translate(_APOSTROPHES)))
    clauses = [len(_CLAUSE_END.findall(text, 0, found.start())) for found in matches]
    negated = {clause for found, clause in zip(matches, clauses, strict=True) if found.lastgroup == "words"}
    negations, hints = [], []
    for found, clause in zip(matches, clauses, strict=True):
        word = _Word(found.span(), sum(found.span()) / 2 / len(text), clause)
        if found.lastgroup == "words" or (found.lastgroup == "concord" and clause not in negated):
            negations.append(word)
            negated.add(clause)
        elif found.lastgroup in ("phrases", "hints"):
            hints.append(word)
    return negations, hints


def _unpaired(first: list[_Word], second: list[_Word], within: float) -> tuple[list[_Word], list[_Word]]:
    """What is left of two lists when their words are paired off, the nearest first."""
    paired_first, paired_second = set[_Word](), set[_Word]()
    pairs = [(a, b) for a in first for b in second if abs(a.place - b.place) <= within]
    for a, b in sorted(pairs, key=lambda pair: _distance(*pair)):
        if a not in paired_first and b not in paired_second:
            paired_first.add(a)
            paired_second.add(b)
    return [a for a in first if a not in paired_first], [b for b in second if b not in paired_second]


def _distance(a: _Word, b: _Word) -> tuple[int, float]:
    return abs(a.clause - b.clause), abs(a.place - b.place)


@cache
def _pattern(language: str) -> regex.Pattern[str] | None:
    lists = tomllib.loads(resources.files("beamscope.resources").joinpath("negation.toml").read_text("utf-8"))
    if language not in lists:
        return None
    entries = {kind: lists[language][kind].split() for kind in _KINDS if kind in lists[language]}
    groups = "|".join(f"(?P<{kind}>{'|'.join(each)})" for kind, each in entries.items()).replace("_", r"\s")
    is_spaced = languages.writes_spaces(language)
    return regex.compile(rf"(?<!\w)(?:{groups})(?!\w)" if is_spaced else groups, regex.IGNORECASE)
