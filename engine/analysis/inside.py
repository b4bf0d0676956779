"""Reading the logit lens and a worked attention head: what to say of them, and which parts to show."""

import math
from dataclasses import dataclass

import numpy as np

from beamscope.engine.analysis.narration import percent
from beamscope.engine.events import Array
from beamscope.engine.findings import HeadNumbers, LensToken


def decision_line(token: LensToken, label: str) -> str:
    """When the token took the lead, in one sentence."""
    count, last, decided = len(token.layers), token.layers[-1], token.decided
    chance = percent(last.log_prob)
    if decided is None:
        return f"“{label}” is not the favourite: it ends at rank {last.rank:,}, with {chance}"
    if count == 1:
        return f"“{label}” leads after the only layer, with {chance}"
    if decided == count - 1:
        return f"“{label}” takes the lead only in the last of {count} layers, with {chance}"
    return f"“{label}” leads from layer {decided + 1} of {count}, and ends with {chance}"


def telling_layers(token: LensToken, most: int) -> list[int]:
    """As many layers as fit: the last, those around the decision, the first, and others evenly between."""
    count = len(token.layers)
    decided = count - 1 if token.decided is None else token.decided
    kept = list(dict.fromkeys([count - 1, decided, max(decided - 1, 0), 0]))[: max(most, 1)]
    while len(kept) < min(most, count):
        kept.append(max(range(count), key=lambda layer: (min(abs(layer - each) for each in kept), layer)))
    return sorted(kept)


def scale_label(numbers: HeadNumbers) -> str:
    """Empty if the products are not scaled."""
    width = numbers.queries.shape[1]
    if math.isclose(numbers.scale, 1):
        return ""
    return f"÷ √{width}" if math.isclose(numbers.scale, width**-0.5) else f"× {numbers.scale:.3g}"


def product_label(numbers: HeadNumbers) -> str:
    return "w·tanh(q+k)" if numbers.is_additive else "q·k"


def formula(numbers: HeadNumbers) -> str:
    terms = [product_label(numbers), scale_label(numbers), "" if numbers.bias is None else "+ bias"]
    score = " ".join(filter(None, terms))
    if numbers.cap:
        score = f"{numbers.cap:g} tanh(({score}) ÷ {numbers.cap:g})"
    if numbers.mask.any():
        score += " + mask"
    return f"output = Σ softmax({score}) × v"


@dataclass(frozen=True, eq=False)
class KeyRow:
    """One key, or several that there is no room to list. The rows' weight × value add up to the output."""

    keys: tuple[int, ...]
    weight: float
    value: Array  # Of several keys, the mean by weight.
    is_masked: bool


def key_rows(numbers: HeadNumbers, query: int, most: int) -> list[KeyRow]:
    """The heaviest keys in their own order, one row for the lighter ones, and then the masked ones.

    Every key is in exactly one row. There are `most` rows or fewer, if `most` is at least 3.
    """
    weights, is_masked = numbers.weights[query], np.isinf(numbers.mask[query])
    seen = [int(key) for key in np.argsort(-weights, kind="stable") if not is_masked[key]]
    masked = np.flatnonzero(is_masked).tolist()
    # Of the masked keys, the one that would have won is the first to be listed, and then the earliest.
    strongest = max(masked, key=numbers.scores[query].__getitem__, default=None)
    masked.sort(key=lambda key: key != strongest)
    masked_rows = min(len(masked), max(most - len(seen), most // 5, 1))
    groups = [*_folded(seen, most - masked_rows), *_folded(masked, masked_rows)]

    def row(keys: list[int]) -> KeyRow:
        weight, values = float(weights[keys].sum()), numbers.values[keys]
        value = np.average(values, axis=0, weights=weights[keys].astype(float) if weight > 0 else None)
        return KeyRow(tuple(keys), weight, value, bool(is_masked[keys[0]]))

    return list(map(row, groups))


def _folded(keys: list[int], rows: int) -> list[list[int]]:
    """A row for each of the first keys, and if not all fit, a last row for the rest."""
    alone = len(keys) if len(keys) <= rows else max(rows - 1, 0)
    rest = [sorted(keys[alone:])] if keys[alone:] else []
    return [*([key] for key in sorted(keys[:alone])), *rest]
