"""The number that a model is shown for a plural form's count, so that it writes that form."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import TypeAlias

Number: TypeAlias = int | Decimal


def numbers_written(text: str) -> set[Number]:
    """The runs of digits in a text. A sample among them could not be told from the text's own."""
    return {int(digits) for digits in re.findall(r"\d{1,9}", text)}


def best_sample(numbers: Iterable[Number], taken: set[Number]) -> Number:
    """Of the numbers that take a form, the one to show with a plural source: one not `taken`, if possible.

    Models spell out small and round numbers, and copy the others. 1 comes last, as "1 files" is wrong.
    """
    return min(numbers, key=lambda n: (n in taken, n == 1, n > 100, n < 13, n % 10 < 3, n))
