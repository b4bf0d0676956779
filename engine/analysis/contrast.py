"""Where two hypotheses of one search differ, and the token at which each difference begins."""

import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from beamscope.engine.analysis.differences import WORD
from beamscope.engine.analysis.units import Branch
from beamscope.engine.events import Node, Span
from beamscope.engine.text.spelling import subword_label

_LOOK_ALIKES = ("'’‘‚`´ʼ′", '"“”„″', "-‐‑‒–—−")

_PLAIN_NAMES = {"'": "straight apostrophe", "’": "curly apostrophe", '"': "straight quotation mark"}


@dataclass(frozen=True)
class Place:
    """One hypothesis's side of a difference."""

    span: Span  # In `Wording.text`. Empty where the hypothesis lacks what the other has.
    node: int  # Its first token there that the other does not share.


@dataclass(frozen=True)
class Difference:
    own: Place
    other: Place
    note: str = ""  # Says what differs, where that is hard to see.


class Wording:
    """A hypothesis cut into words and marks. The first and last are empty, and stand for its two ends."""

    def __init__(self, branch: Branch) -> None:
        self.nodes = branch.nodes
        text, spans = branch.text, [found.span() for found in WORD.finditer(branch.text)]
        if self.nodes and self.nodes[-1].piece.data.isspace():  # The space before a word that is to come.
            text, spans = text + " ", [*spans, (len(text), len(text) + 1)]
        self.text, self.spans = text, [(0, 0), *spans, (len(text), len(text))]
        self.words = [text[start:end] for start, end in self.spans]
        self.tokens: list[list[int]] = [[] for _ in self.spans]  # For each word, those that start in it.
        ends, word = [end for _, end in self.spans[:-1]], 1
        for index, span in enumerate(branch.spelling.spans):
            if span:
                word = bisect_right(ends, span[0])
            elif self.nodes[index].piece.kind == "end":
                word = len(ends)
            self.tokens[word].append(index)
        self.pieces = [[self.nodes[index].piece.id for index in tokens] for tokens in self.tokens]

    def gap_before(self, word: int) -> Span:
        return self.spans[word - 1][1], self.spans[word][0]

    def span_of(self, start: int, end: int) -> Span:
        """The span of words `start` to `end`. With no words, the empty span after the word before."""
        if start < end:
            return self.spans[start][0], self.spans[end - 1][1]
        return self.spans[start - 1][1], self.spans[start - 1][1]

    def first_token(self, word: int) -> int:
        """The index of the token that writes the word's first character."""
        while word > 0 and not self.tokens[word]:
            word -= 1
        return self.tokens[word][0] if self.tokens[word] else 0


def contrast(own: Wording, other: Wording) -> list[Difference]:
    """The differences in words, spaces and tokens, in order. The first is where the two paths fork."""
    fork = _shared(own.nodes, other.nodes)
    if not (own.nodes and other.nodes) or fork == len(own.nodes) == len(other.nodes):
        return []
    found = list(_differences(own, other))
    if not found:  # They differ only in tokens that write nothing.
        end = len(own.text), len(own.text)
        found = [Difference(Place(end, 0), Place(end, 0), "the same text in other tokens")]
    first = found[0]
    found[0] = replace(
        first,
        own=Place(first.own.span, _node_at(own, fork)),
        other=Place(first.other.span, _node_at(other, fork)),
    )
    return found


def _differences(own: Wording, other: Wording) -> Iterator[Difference]:
    i = j = 0  # The first words that have not been looked at.
    for a, b, length in _shared_stretches(own.words, other.words):
        if (i, j) != (a, b):
            yield _difference(own, other, (i, j), (own.span_of(i, a), other.span_of(j, b)))
        for step in range(1, length):
            words = a + step, b + step
            gaps = own.gap_before(words[0]), other.gap_before(words[1])
            if own.text[slice(*gaps[0])] != other.text[slice(*gaps[1])]:
                yield _difference(own, other, words, gaps)
            # The last word of a stretch may share a token with the difference after it.
            elif step < length - 1 and own.pieces[words[0]] != other.pieces[words[1]]:
                yield from _other_tokens(own, other, words)
        i, j = a + length, b + length


def _shared_stretches(a: Sequence[str], b: Sequence[str]) -> list[tuple[int, int, int]]:
    """Each stretch's start in both, and its length. Beams mostly share their ends, which need no search."""
    if a == b:
        return [(0, 0, len(a))]
    head = _shared(a, b)
    tail = _shared(a[head:][::-1], b[head:][::-1])
    blocks = SequenceMatcher(None, a[head:-tail], b[head:-tail], autojunk=False).get_matching_blocks()
    middle = [(head + i, head + j, length) for i, j, length in blocks if length]
    return [(0, 0, head), *middle, (len(a) - tail, len(b) - tail, tail)]


def _other_tokens(own: Wording, other: Wording, words: tuple[int, int]) -> Iterator[Difference]:
    ours, theirs = (
        "|".join(subword_label(each.nodes[index].piece) for index in each.tokens[word])
        for each, word in zip((own, other), words, strict=True)
    )
    if ours and theirs:  # Otherwise the token that differs starts in an earlier word.
        found = _difference(own, other, words, (own.spans[words[0]], other.spans[words[1]]))
        yield replace(found, note=f"other tokens: {ours}, not {theirs}")


def _difference(own: Wording, other: Wording, words: tuple[int, int], spans: tuple[Span, Span]) -> Difference:
    i, j = own.first_token(words[0]), other.first_token(words[1])
    alike = _shared(*([node.piece.id for node in nodes] for nodes in (own.nodes[i:], other.nodes[j:])))
    return Difference(
        Place(spans[0], _node_at(own, i + alike)),
        Place(spans[1], _node_at(other, j + alike)),
        _note(own.text[slice(*spans[0])], other.text[slice(*spans[1])]),
    )


def _note(ours: str, theirs: str) -> str:
    if theirs and not ours and not any(each.isalnum() for each in theirs):
        return "without the space" if theirs.isspace() else f"without “{theirs}”"
    if len(ours) != 1 or len(theirs) != 1 or ours == theirs:
        return ""
    if (ours + theirs).isspace() or any(ours in group and theirs in group for group in _LOOK_ALIKES):
        return ", not ".join(map(_name, (ours, theirs)))
    return ""


def _name(character: str) -> str:
    return _PLAIN_NAMES.get(character) or unicodedata.name(character, f"U+{ord(character):04X}").lower()


def _node_at(wording: Wording, index: int) -> int:
    return wording.nodes[min(index, len(wording.nodes) - 1)].id


def _shared(a: Sequence[Node | str | int], b: Sequence[Node | str | int]) -> int:
    """The length of the common beginning."""
    pairs = enumerate(zip(a, b, strict=False))
    return next((index for index, (x, y) in pairs if x is not y and x != y), min(len(a), len(b)))
