"""Loops: a translation that repeats itself more than its source does."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import regex

from beamscope.engine.events import Flag, Span

_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]|\w+")
_STUTTER = regex.compile(r"(?!\d)(\S{1,12}?)\1{4,}")
_LONGEST_UNIT = 30
_ECHO = 6  # A run of this many words, said again elsewhere, is no accident.


class _Loop(NamedTuple):
    times: int
    words: int
    span: Span
    unit: Span


def repetition_flags(source: str, translation: str) -> Iterator[Flag]:
    loop = _worst_loop(translation)
    if loop and loop.times > _most_repeats(source, loop.words):
        yield _flag(translation[slice(*loop.unit)], loop.times, loop.span)
    elif (stutter := _STUTTER.search(translation)) and not _STUTTER.search(source):
        yield _flag(stutter[1], len(stutter[0]) // len(stutter[1]), stutter.span())


def _flag(unit: str, times: int, span: Span) -> Flag:
    return Flag(
        "repetition", f"“{unit}” is repeated {times} times, which the source does not do.", (), (span,)
    )


def _worst_loop(text: str) -> _Loop | None:
    """The longest stretch that is one unit said again and again, or else a long phrase that comes back."""
    found = list(_WORD.finditer(text))
    words = [match[0].casefold() for match in found]

    def span(start: int, end: int) -> Span:
        return found[start].start(), found[end - 1].end()

    loops = []
    for size in range(1, min(_LONGEST_UNIT, len(words) // 2) + 1):
        run = 0  # How many words in a row equal the one `size` before.
        for index in range(size, len(words)):
            run = run + 1 if words[index] == words[index - size] else 0
            times, start = run // size + 1, index + 1 - run - size
            # Twice is normal for one word, as in "die die" and "nous nous".
            if times >= (3 if size == 1 or len(words[index]) == 1 == size - 1 else 2):
                loops.append(_Loop(times, size, span(start, index + 1), span(start, start + size)))
    if loops:
        return max(loops, key=lambda loop: (loop.span[1] - loop.span[0], loop.times))
    for phrase, times in _phrases(words, _ECHO).most_common(1):
        if times > 1 and len("".join(phrase)) > 2 * _ECHO:
            last = max(i for i in range(len(words)) if tuple(words[i : i + _ECHO]) == phrase)
            return _Loop(times, _ECHO, span(last, last + _ECHO), span(last, last + _ECHO))
    return None


def _most_repeats(source: str, unit: int) -> int:
    """How often the source repeats something that could translate into a unit of that many words."""
    words = [word.casefold() for word in _WORD.findall(source)]
    if unit >= 4:
        return max(_phrases(words, min(unit // 2, 3)).values(), default=1)
    loop = _worst_loop(source)
    doubled = any(a == b for a, b in pairwise(words))
    return loop.times if loop else 1 + doubled


def _phrases(words: list[str], size: int) -> Counter[tuple[str, ...]]:
    return Counter(tuple(words[start : start + size]) for start in range(len(words) - size + 1))
