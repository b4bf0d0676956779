"""Links between whitespace-separated words, as alignment files hold them, and their error rate."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import regex

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import Span

Links: TypeAlias = frozenset[tuple[int, int]]
"""Source index, then target index, from 0."""

_LINK = regex.compile(r"([0-9]{1,6})([-p?])([0-9]{1,6})")


@dataclass(frozen=True)
class Gold:
    sure: Links
    possible: Links  # Includes the sure ones.


class Spaced:
    """A text's whitespace-separated words."""

    def __init__(self, text: str) -> None:
        self.words = text.split()
        self.spans: list[Span] = []
        end = 0
        for word in self.words:
            start = text.index(word, end)
            end = start + len(word)
            self.spans.append((start, end))

    def within(self, span: Span) -> range:
        """The words that a span touches."""
        first = bisect_right(self.spans, span[0], key=lambda each: each[1])
        return range(first, bisect_left(self.spans, span[1], key=lambda each: each[0]))


def spaced_links(source: str, target: str, linked: Iterable[tuple[Span, Span]]) -> Links:
    ours, theirs = Spaced(source), Spaced(target)
    return frozenset((i, j) for a, b in linked for i in ours.within(a) for j in theirs.within(b))


def format_links(links: Links) -> str:
    return " ".join(f"{i}-{j}" for i, j in sorted(links))


def read_gold(rows: Sequence[Sequence[str]], name: str) -> list[Gold]:
    """From rows of a source, a target and their links: `i-j` is sure, and `ipj` or `i?j` possible."""
    golds = []
    for number, (source, target, line) in enumerate(rows, 1):
        sure, possible = set(), set()
        words = len(source.split()), len(target.split())
        for text in line.split():
            if not (found := _LINK.fullmatch(text)):
                raise BeamscopeError(
                    f"{name}, line {number}: {text[:30]!r} is not a link such as 0-1 or 0p1."
                )
            link = int(found[1]), int(found[3])
            if link[0] >= words[0] or link[1] >= words[1]:
                raise BeamscopeError(
                    f"{name}, line {number}: the link {text} lies outside a pair of {words[0]} and "
                    f"{words[1]} words. Words are counted from 0, with the source's first."
                )
            possible.add(link)
            if found[2] == "-":
                sure.add(link)
        golds.append(Gold(frozenset(sure), frozenset(possible)))
    if not any(gold.sure for gold in golds):
        raise BeamscopeError(f"{name} holds no sure link such as 0-1.")
    return golds


@dataclass(frozen=True)
class Accuracy:
    """Over a corpus, in percent (Och and Ney, 2003)."""

    error_rate: float
    precision: float
    recall: float


def accuracy(found: Iterable[Links], golds: Iterable[Gold]) -> Accuracy:
    made = sure = in_sure = in_possible = 0
    for links, gold in zip(found, golds, strict=True):
        made, sure = made + len(links), sure + len(gold.sure)
        in_sure, in_possible = in_sure + len(links & gold.sure), in_possible + len(links & gold.possible)
    return Accuracy(
        100 * (1 - (in_sure + in_possible) / (made + sure)),
        100 * in_possible / max(made, 1),
        100 * in_sure / sure,
    )
