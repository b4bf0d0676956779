"""The words and figures of a worked attention head: its columns of numbers, and its sums written out."""

from dataclasses import dataclass

import numpy as np

from beamscope.engine.analysis.inside import KeyRow, product_label, scale_label
from beamscope.engine.events import Array
from beamscope.engine.findings import HeadNumbers
from beamscope.gui.widgets.text import number


@dataclass(frozen=True, eq=False)
class Column:
    """One step on the way from the products to the softmax."""

    title: str
    meaning: str
    figures: Array  # [keys]

    def text(self, row: KeyRow) -> str:
        """For several keys, the highest figure."""
        figures = self.figures[list(row.keys)]
        return ("≤ " if figures.min() < figures.max() else "") + number(float(figures.max()))


def columns(numbers: HeadNumbers, query: int) -> list[Column]:
    """Only the steps that this head takes."""
    products, mask = numbers.products[query], numbers.mask[query]
    found = [Column(product_label(numbers), "match", products)]
    if label := scale_label(numbers):
        found.append(Column(label, "scaled", products * numbers.scale))
    if numbers.bias is not None:
        found.append(Column("+ bias", "position", numbers.bias[query]))
    if numbers.mask.any():
        found.append(Column("+ mask", "hidden", mask))
    if numbers.bias is not None or numbers.mask.any() or numbers.cap:
        found.append(Column("= score", "capped" if numbers.cap else "sum", numbers.scores[query] + mask))
    return found


def weight_text(weight: float) -> str:
    if weight == 0:
        return "0"
    return "<0.001" if weight < 0.0005 else f"{weight:.3f}"


def worked_sums(numbers: HeadNumbers, query: int, key: int) -> list[tuple[str, str]]:
    """The arithmetic for one key, as a name and a line for each step."""
    scores, weights = numbers.scores[query] + numbers.mask[query], numbers.weights[query]
    product = number(float(numbers.products[query, key]))
    if numbers.is_additive:
        match = f"{product_label(numbers)} = {product}"
    else:
        match = f"q·k = {_sum_of_products(numbers.queries[query], numbers.keys[key])} = {product}"
    order = np.argsort(-weights, kind="stable")[: int(np.isfinite(scores).sum())]
    below = _sum([f"exp({number(float(scores[each]))})" for each in order[:2]], len(order))
    mixed = _sum_of_products(weights[order], numbers.values[order, 0], digits=3)
    return [
        ("Match", match),
        ("Weight", f"exp({number(float(scores[key]))}) ÷ ({below}) = {weight_text(float(weights[key]))}"),
        ("Output", f"its first number is {mixed} = {number(float(numbers.outputs[query, 0]))}"),
    ]


def _sum_of_products(left: Array, right: Array, digits: int = 2) -> str:
    terms = [f"{_factor(a, digits)} × {_factor(b, 2)}" for a, b in zip(left[:3], right[:3], strict=True)]
    return _sum(terms, len(left))


def _sum(terms: list[str], count: int) -> str:
    return " + ".join(terms) + (f" + … {count - len(terms)} more" if count > len(terms) else "")


def _factor(value: float, digits: int) -> str:
    text = number(float(value), digits)
    return f"({text})" if text.startswith("−") else text


def peculiarities(numbers: HeadNumbers) -> list[str]:
    """Where this head differs from the textbook's."""
    notes = []
    if not scale_label(numbers) and not numbers.is_additive:
        notes.append("This model does not scale its products.")
    if numbers.is_rotary:
        notes.append("Query and keys are already rotated by position.")
    if numbers.group > 1:
        notes.append(f"{numbers.group} heads share these keys and values.")
    return notes
