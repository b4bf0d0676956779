"""Where a source has terms whose translation is laid down, and how a model is shown them.

A model copies a foreign word that it finds in its source, and fits articles and endings to it. So it reads
"The Auftraggeber pays", and has no reason to write its own word for "customer".
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from beamscope.engine import languages
from beamscope.engine.events import Span
from beamscope.engine.text.inflection import Finder, TermOccurrence
from beamscope.engine.text.literals import literals
from beamscope.engine.text.term_case import capitalised, capitalises_nouns
from beamscope.engine.text.terms import Term

_PLURAL_IN_S = {"en", "fr", "es", "pt"}
_TAKES_S = regex.compile(r"(?r)[\p{Latin}--s]$", regex.V1)
_OPENS_SENTENCE = regex.compile(r"(?r)(?:^|[.!?:]\s)\W*$")


class Occurrence(NamedTuple):
    span: Span  # In the source.
    source: str  # The term, without its ending.
    targets: tuple[str, ...]  # Any of these translates it.
    is_inflected: bool = False


def found_in_prose(finder: Finder, source: str) -> list[TermOccurrence]:
    """Without the terms that are only a part of an address, a path or an identifier."""
    found = finder.find(source)
    carried = list(literals(source, 0)) if found else []
    return [
        each
        for each in found
        if not any(a <= each.span[0] and each.span[1] <= b and (a, b) != each.span for a, b in carried)
    ]


def occurrences(require: Iterable[str], source: str, language: str) -> list[Occurrence]:
    """Of the required terms that name the words which they translate."""
    targets = {term.source: term.text for term in map(Term, require) if term.source}
    return [
        Occurrence(span, term, (targets[term],), is_inflected)
        for span, term, is_inflected in found_in_prose(Finder(targets, language), source)
    ]


def substitutes(
    require: Sequence[str], source: str, pair: tuple[str, str], knows: Callable[[str], bool]
) -> tuple[tuple[Span, str], ...]:
    """What a model reads in place of parts of a source. `knows` says whether it can read a text."""
    found = [each for each in occurrences(require, source, pair[0]) if knows(each.targets[0])]
    edits = [(each.span, _as_source_word(each, source, pair)) for each in found]
    for first, second in pairwise(found):
        gap = first.span[1], second.span[0]
        are_nouns = all(_is_marked_noun(each, pair[1]) for each in (first, second))
        if are_nouns and source[slice(*gap)] == " " and not first.is_inflected:
            edits.append((gap, "-"))  # "battery cover" is one word in German.
    return tuple(sorted(edits))


def _as_source_word(occurrence: Occurrence, source: str, pair: tuple[str, str]) -> str:
    """The translation, with the source's plural ending and the capital that begins a sentence."""
    word, start = occurrence.targets[0], occurrence.span[0]
    may_be_noun = _is_marked_noun(occurrence, pair[1]) or not capitalises_nouns(pair[1])
    is_plural = occurrence.is_inflected and may_be_noun and languages.base(pair[0]) in _PLURAL_IN_S
    if is_plural and _TAKES_S.search(word):
        word += "s"
    opens_sentence = source[start].isupper() and _OPENS_SENTENCE.search(source[:start])
    return capitalised(word) if opens_sentence and word.split()[0].islower() else word


def _is_marked_noun(occurrence: Occurrence, language: str) -> bool:
    return capitalises_nouns(language) and occurrence.targets[0].split()[-1][0].isupper()
