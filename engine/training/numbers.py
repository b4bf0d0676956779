"""The built-in corpus: numbers, spelled out by CLDR's rules. German puts the ones before the tens."""

import random
from collections.abc import Sequence
from functools import cache

from beamscope.engine import languages
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.training.examples import Example
from beamscope.engine.training.recipe import Direction

# Every vocabulary for numbers has these, so that one model can start from another.
LANGUAGES = ("en", "de", "fr", "es")
BELOW = 1000
SEPARATOR = ", "


@cache
def spellings(language: str) -> tuple[str, ...]:
    """Of the numbers from 0 up."""
    from unicode_rbnf import RbnfEngine  # Kept out of the first paint.

    if language not in RbnfEngine.get_supported_languages():
        raise BeamscopeError(f"There are no rules for spelling numbers in {languages.name(language)}.")
    engine = RbnfEngine.for_language(language)
    return tuple(engine.format_number(number).text.replace("\xad", "") for number in range(BELOW))


def example(numbers: Sequence[int], direction: Direction) -> Example:
    source, target = (SEPARATOR.join(spellings(each)[number] for number in numbers) for each in direction)
    return Example(source, target, direction)


def shuffled() -> list[int]:
    """Every number, in a fixed order. A scarce pair trains on the first, and is judged on the last."""
    return random.Random(0).sample(range(BELOW), BELOW)


def draw(
    chance: random.Random, pairs: Sequence[Direction], lengths: Sequence[int], count: int
) -> list[Example]:
    """The pairs take turns, and each list has one of the lengths."""
    return [
        example(chance.choices(range(BELOW), k=chance.choice(lengths)), pairs[index % len(pairs)])
        for index in range(count)
    ]
