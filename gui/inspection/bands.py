"""Two linked rows of words, wrapped into bands in which each word stands near its partners.

`links` is a matrix [lower words, upper words] of weights, with 0 for no link. Lengths are in any one unit.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from beamscope.engine.events import Array

# What leaving a whole band empty costs, in links cut. The later prices are for when bands are scarce.
_PRICES_OF_SPACE = (5.0, 14.0, 60.0)
_ROUNDS = 6  # Of moving each row towards the other.
_MOVED_PULL = 0.02  # A reordered word hardly pulls, or it would drag its neighbours out of register.


@dataclass(frozen=True)
class Widths:
    upper: Sequence[float]
    lower: Sequence[float]
    echo: float  # How much wider an upper word is when another band repeats it.
    band: float


@dataclass(frozen=True)
class Band:
    upper: range
    lower: range
    echoes: tuple[int, ...]  # Upper words of other bands, repeated here for the lower words linked to them.

    @property
    def upper_row(self) -> list[int]:
        return sorted([*self.upper, *self.echoes])


def reordered(links: Array) -> Array:
    """Which links move a word: those outside the heaviest set of links that do not cross each other."""
    rows, columns = np.nonzero(links)
    best = links[rows, columns].astype(float)  # The heaviest chain that ends with each link.
    previous = np.full(len(rows), -1)
    for index in range(1, len(rows)):
        before = best[:index] * (columns[:index] <= columns[index])
        if before[choice := before.argmax()] > 0:
            previous[index] = choice
            best[index] += before[choice]
    moved = links > 0
    last = int(best.argmax()) if len(rows) else -1
    while last >= 0:
        moved[rows[last], columns[last]] = False
        last = previous[last]
    return moved


def wrap(widths: Widths, links: Array, echoed: Array, wanted: int) -> list[Band]:
    """Cut where few links cross, and at more links if that is what it takes to get down to `wanted` bands.

    `echoed` marks the links whose upper word is repeated if it lies in another band. Bands are cut from the
    first on, so words that are added at the end leave the early bands as they were.
    """
    attempts = []
    for price in _PRICES_OF_SPACE:
        attempts.append(_wrap_at(widths, links, echoed, price))
        if len(attempts[-1]) <= wanted:
            return attempts[-1]
    return attempts[0]


def place(band: Band, widths: Widths, links: Array, moved: Array) -> tuple[Array, Array]:
    """The left edges of the words of `band.upper_row` and `band.lower`: in order, and near their partners."""
    upper, lower = row_widths(band, widths)
    cells = np.ix_(np.array(band.lower, int), np.array(band.upper_row, int))
    pulls = links[cells] * np.where(moved[cells], _MOVED_PULL, 1.0)
    above, below = np.cumsum(upper) - upper, np.cumsum(lower) - lower
    for _ in range(_ROUNDS):
        above = _towards(upper, pulls.T, below + lower / 2, widths.band)
        below = _towards(lower, pulls, above + upper / 2, widths.band)
    margin = min([*above[:1], *below[:1]], default=0.0)
    return above - margin, below - margin


def row_widths(band: Band, widths: Widths) -> tuple[Array, Array]:
    upper = [widths.upper[i] + (0.0 if i in band.upper else widths.echo) for i in band.upper_row]
    return np.array(upper, float), np.array([widths.lower[j] for j in band.lower], float)


def _wrap_at(widths: Widths, links: Array, echoed: Array, price: float) -> list[Band]:
    before = np.pad(links.astype(float).cumsum(0).cumsum(1), ((1, 0), (1, 0)))
    crossing = before[:, -1:] + before[-1:, :] - 2 * before  # [lower cut, upper cut]
    bands: list[Band] = []
    upper = lower = 0
    while upper < len(widths.upper) or lower < len(widths.lower):
        bands.append(_next_band(widths, crossing, echoed, price, upper, lower))
        upper, lower = bands[-1].upper.stop, bands[-1].lower.stop
    return bands


def _next_band(widths: Widths, crossing: Array, echoed: Array, price: float, upper: int, lower: int) -> Band:
    """The cheapest band that starts at these words. Matrices are [lower words taken, upper words taken]."""
    above, below = _fitting(widths.upper[upper:], widths.band), _fitting(widths.lower[lower:], widths.band)
    needed = np.pad(echoed[lower : lower + len(below) - 1].cumsum(0) > 0, ((1, 0), (0, 0)))
    repeats = needed * (np.array(widths.upper) + widths.echo)
    own = np.pad(repeats[:, upper : upper + len(above) - 1].cumsum(1), ((0, 0), (1, 0)))
    fits = above + repeats.sum(1, keepdims=True) - own <= widths.band
    fits[0, 0] = False
    cost = crossing[lower : lower + len(below), upper : upper + len(above)]
    cost = np.where(fits, cost - price * (above + below[:, None]) / (2 * widths.band), np.inf)
    down, across = divmod(int(cost.argmin()), len(above))
    if not fits.any():  # One word, or its partners, are wider than a band.
        down, across = (0, 1) if upper < len(widths.upper) else (1, 0)
    columns, rows = range(upper, upper + across), range(lower, lower + down)
    partners = np.flatnonzero(echoed[lower : lower + down].any(0))
    return Band(columns, rows, tuple(int(i) for i in partners if i not in columns))


def _fitting(widths: Sequence[float], room: float) -> Array:
    """The widths of the first 0, 1, 2... words, as far as they fit."""
    totals = np.cumsum([0.0, *widths])
    return np.asarray(totals[totals <= room])


def _towards(widths: Array, pulls: Array, centres: Array, room: float) -> Array:
    """Left edges nearest to the pulling centres by least squares, found by pooling adjacent violators."""
    packed, weights = np.cumsum(widths) - widths, pulls.sum(1)
    wishes = pulls @ centres / np.maximum(weights, 1e-9) - widths / 2 - packed  # Shifts from `packed`.
    pools: list[tuple[float, float, int]] = []  # A shift, its weight, and how many words share it.
    for shift, weight in zip(wishes.tolist(), weights.tolist(), strict=True):
        count = 1
        while pools and (weight == 0 or pools[-1][1] == 0 or pools[-1][0] > shift):
            other, heft, more = pools.pop()
            shift = (shift * weight + other * heft) / (weight + heft) if weight + heft else 0.0
            weight, count = weight + heft, count + more
        pools.append((shift, weight, count))
    shifts = [shift for shift, _, count in pools for _ in range(count)]
    return np.asarray(packed + np.clip(shifts, 0, max(room - widths.sum(), 0)))
