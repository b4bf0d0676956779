"""BART's five kinds of noise (Lewis et al. 2020, section 2.2), applied to words instead of subword tokens.

A word is a run of characters between spaces. In scripts that write no spaces, it is one character.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import Literal, get_args

import regex

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import Span
from beamscope.engine.text.segments import split_sentences
from beamscope.engine.text.words import UNSPACED

Noise = Literal["masking", "deletion", "infilling", "permutation", "rotation"]
NOISES: tuple[Noise, ...] = get_args(Noise)
WORD_NOISES: tuple[Noise, ...] = ("masking", "deletion", "infilling")  # Their rate is a share of the words.
NOISE_NAMES: dict[Noise, str] = {
    "masking": "Token masking",
    "deletion": "Token deletion",
    "infilling": "Text infilling",
    "permutation": "Sentence permutation",
    "rotation": "Document rotation",
}

MASK = "<mask>"
WORD_RATE = 0.3  # The paper's large model has 30% of its tokens masked, and all its sentences permuted.
MEAN_SPAN = 3.0  # λ of the Poisson distribution of span lengths.

_WORD = regex.compile(rf"\p{{P}}*(?=[{UNSPACED}])\X[ー\p{{Po}}\p{{Pe}}\p{{Pf}}]*|[^\s{UNSPACED}]+")
_UNSPACED = regex.compile(rf"[{UNSPACED}]")

_Edit = tuple[int, int, str]  # A start and an end in the original, and what is written there instead.


@dataclass(frozen=True, slots=True)
class Change:
    """`before`, at `original` in the original text, became `after`, at `corrupted` in the corrupted text.

    Spans count code points, and exclude their end. Outside the spans of all changes, the two texts are equal.
    """

    action: Literal["mask", "insert", "delete", "move"]
    original: Span
    corrupted: Span
    before: str
    after: str


@dataclass(frozen=True, slots=True)
class Corruption:
    original: str
    corrupted: str
    changes: tuple[Change, ...]  # In the order of the corrupted text.
    noise: Noise
    rate: float
    seed: int


def corrupt(
    text: str,
    noise: Noise,
    *,
    rate: float | None = None,
    seed: int = 0,
    language: str = "en",
    separator: str | None = None,
) -> Corruption:
    """`text` under one kind of noise, with each change located in both texts.

    `rate` is the share of words that are masked or deleted (0.3 by default), the share of sentences that are
    shuffled (1), or the chance that the text is rotated (1). Sentences are found by the rules of `language`,
    or lie between occurrences of `separator` if that is given.
    """
    if noise not in NOISES:
        raise BeamscopeError(f"There is no noise called {noise!r}. Choose from {', '.join(NOISES)}.")
    if rate is None:
        rate = WORD_RATE if noise in WORD_NOISES else 1.0
    if not 0 <= rate <= 1:
        raise BeamscopeError(f"The rate must be from 0 to 1, not {rate:g}.")
    if separator == "":
        raise BeamscopeError("The separator of sentences must not be empty.")
    random = Random(seed)
    if noise == "permutation":
        corrupted, changes = _move(
            text, _permutation(sentence_spans(text, language, separator), rate, random)
        )
    elif noise == "rotation":
        corrupted, changes = _move(text, _rotation(word_spans(text), rate, random))
    else:
        edits = {"masking": _masking, "deletion": _deletion, "infilling": _infilling}[noise]
        words = word_spans(text)
        corrupted, changes = _edit(text, edits(text, words, _share(len(words), rate, random), random))
    return Corruption(text, corrupted, changes, noise, rate, seed)


def corrupt_each_way(text: str, rate: float, seed: int) -> list[Corruption]:
    """`text` under each kind of noise. `rate` is the share of words; the order is always changed."""
    return [corrupt(text, noise, rate=rate if noise in WORD_NOISES else None, seed=seed) for noise in NOISES]


def runs(corruption: Corruption) -> Iterator[tuple[str, Change | None]]:
    """The corrupted text in pieces: unchanged ones, and between them what each change wrote."""
    position = 0
    for change in corruption.changes:
        yield corruption.corrupted[position : change.corrupted[0]], None
        yield change.after, change
        position = change.corrupted[1]
    yield corruption.corrupted[position:], None


def word_spans(text: str) -> list[Span]:
    return [word.span() for word in _WORD.finditer(text)]


def _share(total: int, rate: float, random: Random) -> int:
    """`rate * total`, rounded up or down at random so that short texts too have that rate on average."""
    return min(total, int(rate * total + random.random()))


def _masking(text: str, words: list[Span], count: int, random: Random) -> Iterator[_Edit]:
    for start, end in sorted(random.sample(words, count)):
        yield start, end, MASK


def _deletion(text: str, words: list[Span], count: int, random: Random) -> Iterator[_Edit]:
    """A word goes with the space after it, or at the text's end with the one before, and leaves no clue."""
    deleted = set(random.sample(range(len(words)), count))
    last_kept = max(set(range(len(words))) - deleted, default=-1)
    for index in sorted(deleted):
        if index < last_kept:
            yield words[index][0], words[index + 1][0], ""
        else:
            yield words[index - 1][1] if index else words[0][0], words[index][1], ""


def _infilling(text: str, words: list[Span], count: int, random: Random) -> Iterator[_Edit]:
    """One mask for each span. Spans never overlap, and touch only if too few words are left to part them."""
    lengths = _span_lengths(count, random)
    gaps = range(len(words) - count + 1)  # Before, between and after the words that are kept.
    if len(lengths) <= len(gaps):
        places = random.sample(gaps, len(lengths))
    else:
        places = [*gaps, *random.choices(gaps, k=len(lengths) - len(gaps))]
    masked = 0
    for place, length in zip(sorted(places), lengths, strict=True):
        first = place + masked
        if length:
            yield words[first][0], words[first + length - 1][1], MASK
        else:
            yield _insertion(text, words, first)
        masked += length


def _span_lengths(count: int, random: Random) -> list[int]:
    """Poisson draws that add up to `count`, in random order. The last drawn is cut short to fit."""
    lengths = []
    while count:
        lengths.append(min(count, _poisson(random)))
        count -= lengths[-1]
    random.shuffle(lengths)
    return lengths


def _poisson(random: Random) -> int:
    """Knuth's method: multiply uniform numbers until the product falls below exp(-λ)."""
    count, product = 0, random.random()
    while product > math.exp(-MEAN_SPAN):
        count += 1
        product *= random.random()
    return count


def _insertion(text: str, words: list[Span], index: int) -> _Edit:
    """The mask of an empty span, before word `index` or after the last word."""
    start, end = words[min(index, len(words) - 1)]
    space = "" if _UNSPACED.search(text, start, end) else " "
    if index < len(words):
        return start, start, MASK + space
    return end, end, space + MASK


def sentence_spans(text: str, language: str = "en", separator: str | None = None) -> list[Span]:
    if separator is None:
        parts = [(len(segment.before), segment.text) for segment in split_sentences(text, language)]
    else:
        parts = [(len(separator) if n else 0, part) for n, part in enumerate(text.split(separator))]
    spans, end = [], 0
    for gap, sentence in parts:
        start, end = end + gap, end + gap + len(sentence)
        if sentence.strip():
            spans.append((start, end))
    return spans


def _permutation(sentences: list[Span], rate: float, random: Random) -> list[tuple[Span, Span]]:
    """Each place that gets another sentence, and that sentence. The unchanged order is never drawn."""
    places = sorted(random.sample(sentences, _share(len(sentences), rate, random)))
    order = list(places)
    while len(places) > 1 and order == places:
        random.shuffle(order)
    return [(place, sentence) for place, sentence in zip(places, order, strict=True) if place != sentence]


def _rotation(words: list[Span], rate: float, random: Random) -> list[tuple[Span, Span]]:
    """The text from a word other than the first changes places with the text before that word."""
    if len(words) < 2 or random.random() >= rate:
        return []
    first = random.randrange(1, len(words))
    head, tail = (words[0][0], words[first - 1][1]), (words[first][0], words[-1][1])
    return [(head, tail), (tail, head)]


def _edit(text: str, edits: Iterator[_Edit]) -> tuple[str, tuple[Change, ...]]:
    ordered = list(edits)
    corrupted, spans = _splice(text, ordered)
    return corrupted, tuple(
        Change(
            "delete" if not new else "mask" if start < end else "insert",
            (start, end),
            span,
            text[start:end],
            new,
        )
        for (start, end, new), span in zip(ordered, spans, strict=True)
    )


def _move(text: str, moves: list[tuple[Span, Span]]) -> tuple[str, tuple[Change, ...]]:
    edits = [(*place, text[start:end]) for place, (start, end) in moves]
    corrupted, spans = _splice(text, edits)
    return corrupted, tuple(
        Change("move", origin, span, moved, moved)
        for (_, origin), (_, _, moved), span in zip(moves, edits, spans, strict=True)
    )


def _splice(text: str, edits: list[_Edit]) -> tuple[str, list[Span]]:
    """The text after ordered edits, and where in it each one's new text lies."""
    parts, spans = [], []
    position = shift = 0
    for start, end, new in edits:
        parts += [text[position:start], new]
        spans.append((start + shift, start + shift + len(new)))
        shift += len(new) - (end - start)
        position = end
    return "".join([*parts, text[position:]]), spans
