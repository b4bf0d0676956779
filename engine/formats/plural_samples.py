"""The number that a model is shown for a plural form's count, so that it writes that form."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from decimal import Decimal
from typing import TypeAlias

from beamscope.engine.text.tagged import Code, Tag, plain

Number: TypeAlias = int | Decimal


def numbers_written(text: str) -> set[Number]:
    """The runs of digits in a text. A sample among them could not be told from the text's own."""
    return {int(digits) for digits in re.findall(r"\d{1,9}", text)}


def best_sample(numbers: Iterable[Number], taken: set[Number]) -> Number:
    """Of the numbers that take a form, the one to show with a plural source: one not `taken`, if possible.

    Models spell out small and round numbers, and copy the others. 1 comes last, as "1 files" is wrong.
    """
    return min(numbers, key=lambda n: (n in taken, n == 1, n > 100, n < 13, n % 10 < 3, n))


def with_samples(tagged: str, codes: Mapping[int, Code], samples: Mapping[str, str]) -> dict[int, Code]:
    """A text's codes, with a sample for each of these tags.

    A number that the text has too is not used, as the two could not be told apart in a translation.
    """
    taken = set(map(str, numbers_written(plain(tagged))))
    free = {Tag.of(tag).number: sample for tag, sample in samples.items() if sample not in taken}
    return {number: replace(code, sample=free.get(number, code.sample)) for number, code in codes.items()}
