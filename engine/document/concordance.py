"""Concordance: the pairs of the project and its memories that have a phrase, on either side."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import regex

from beamscope.engine.document.memory import Memory
from beamscope.engine.document.rows import Key, Row
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.events import Span, Word
from beamscope.engine.storage.cancelling import cancellable
from beamscope.engine.text.spans import overlaps
from beamscope.engine.text.tagged import plain
from beamscope.engine.text.words import SPACED_LETTER

MOST_HITS = 50


@dataclass(frozen=True)
class Hit:
    """Its texts are plain. Spans are pairs: those in the source, and those in the target."""

    source: str
    target: str
    key: Key | None  # Of its segment. None if it is from a memory.
    found: tuple[tuple[Span, ...], tuple[Span, ...]]
    counterpart: tuple[tuple[Span, ...], tuple[Span, ...]] = ((), ())

    def linked(self, words: Sequence[Word]) -> "Hit":
        """With the phrase's counterpart, from the target's words and their links to the source."""
        in_source, in_target = self.found
        sources = [span for word in words if overlaps(word.span, in_target) for span in word.sources]
        targets = [word.span for word in words if any(overlaps(span, in_source) for span in word.sources)]
        counterpart = _joined(sources, self.source, in_source), _joined(targets, self.target, in_target)
        return replace(self, counterpart=counterpart)


class Concordance(NamedTuple):
    hits: list[Hit]
    total: int  # Of different pairs that have the phrase. At most MOST_HITS of them are hits.


_Index = dict[tuple[str, str], str]  # For each pair, both its texts as they are searched.
_indexes: WeakKeyDictionary[Memory, _Index] = WeakKeyDictionary()


def concordance(bench: Workbench, phrase: str) -> Concordance:
    """Whatever its case, tags and spaces, and within longer words too.

    Whole words come first; then the project before the memories, confirmed before not, and new before old.
    """
    sought = _folded(phrase)
    if not sought:
        return Concordance([], 0)
    found: dict[tuple[str, str], Key | None] = {}
    for row in sorted(_having(bench.rows, sought), key=lambda row: row.state != "confirmed"):
        found.setdefault((plain(row.source), plain(row.target or "")), row.key)
    for pair, text in _index(bench).items():
        if sought in text:
            found.setdefault(pair, None)
    pattern = _pattern(phrase)
    hits = [
        Hit(*pair, found[pair], (_spans(pattern, pair[0]), _spans(pattern, pair[1])))
        for pair in _whole_words_first(found, sought)
    ]
    return Concordance(hits, len(found))


def _having(rows: Iterable[Row], sought: str) -> list[Row]:
    return [row for row in rows if row.target and sought in _searched(row.source, row.target)]


def _index(bench: Workbench) -> _Index:
    """Made at the first search, and kept for as long as the memories stay as they are."""
    if bench.memory not in _indexes:
        newest_first = cancellable(reversed(bench.references.memory_pairs))
        pairs = ((_plain(source), _plain(target)) for source, target in newest_first)
        _indexes[bench.memory] = {pair: _searched(*pair) for pair in pairs}
    return _indexes[bench.memory]


def _whole_words_first(pairs: Iterable[tuple[str, str]], sought: str) -> list[tuple[str, str]]:
    word = regex.compile(rf"(?<!{SPACED_LETTER}){regex.escape(sought)}(?!{SPACED_LETTER})")
    whole: list[tuple[str, str]] = []
    within: list[tuple[str, str]] = []
    for pair in pairs:
        (whole if word.search(_searched(*pair)) else within).append(pair)
        if len(whole) == MOST_HITS or len(within) == 100 * MOST_HITS:  # A single letter is in every pair.
            break
    return (whole + within)[:MOST_HITS]


def _plain(tagged: str) -> str:
    return tagged if tagged.isascii() else plain(tagged)


def _searched(source: str, target: str) -> str:
    return f"{_folded(source)}\n{_folded(target)}"


def _folded(tagged: str) -> str:
    if not tagged.isascii():
        tagged = unicodedata.normalize("NFC", plain(tagged)).replace("’", "'")
    return " ".join(tagged.casefold().split())


def _pattern(phrase: str) -> regex.Pattern[str]:
    """Finds in a plain text what `_folded` makes equal to the phrase."""
    forms = (unicodedata.normalize(form, _folded(phrase)) for form in ("NFC", "NFD"))
    written = (r"\s+".join(map(regex.escape, form.split())).replace("'", "['’]") for form in forms)
    return regex.compile("|".join(written), regex.IGNORECASE | regex.FULLCASE)


def _spans(pattern: regex.Pattern[str], text: str) -> tuple[Span, ...]:
    return tuple(found.span() for found in pattern.finditer(text))


def _joined(spans: Iterable[Span], text: str, found: Sequence[Span]) -> tuple[Span, ...]:
    """Words with only space between them become one span. Punctuation and the phrase itself are left out."""
    joined: list[Span] = []
    for start, end in _words_among(sorted(set(spans)), text, found):
        if joined and not text[joined[-1][1] : start].strip():
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return tuple(joined)


def _words_among(spans: Iterable[Span], text: str, found: Sequence[Span]) -> Iterator[Span]:
    return (span for span in spans if regex.search(r"\w", text[slice(*span)]) and not overlaps(span, found))
