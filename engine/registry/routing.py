"""Which model translates which leg. A route has one leg, or two if it pivots through a third language."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from beamscope.engine.registry.catalogue import listed
from beamscope.engine.registry.info import STARTER_MODEL, Coverage
from beamscope.engine.registry.installed import InstalledModels

CoverageOf: TypeAlias = Callable[[str], Coverage | None]
"""The languages of the model with a given name. None if they are not known yet."""


@dataclass(frozen=True)
class Leg:
    model: str
    source: str
    target: str


def pivot_legs(
    stops: Sequence[str],
    named: tuple[str | None, str | None],
    coverage_of: CoverageOf,
    default: Callable[[str, str], str],
) -> list[Leg]:
    """The two legs through `stops`: the source, the pivot and the target.

    `named` holds the user's model for each leg, if any, but either may take the other's leg. A leg that
    neither covers gets `default(source, target)`, unless both were named. A named model that is left
    without a leg raises BeamscopeError.
    """
    pairs = (stops[0], stops[1]), (stops[1], stops[2])
    legs = []
    for pair, (own, other) in zip(pairs, (named, named[::-1]), strict=True):
        able = _able(filter(None, (own, other)), *pair, coverage_of)
        legs.append(Leg(able or (own if own and other else default(*pair)), *pair))
    for name, pair in zip(named, pairs, strict=True):
        if name and all(leg.model != name for leg in legs) and (coverage := coverage_of(name)):
            coverage.match(name, *pair)
    return legs


def extra_leg(
    source: str,
    target: str,
    in_use: Sequence[str],
    inventory: InstalledModels,
    coverage_of: CoverageOf,
    *,
    any_installed: bool,
) -> Leg | None:
    """A leg beside a route, such as the way back. None if no model has the pair.

    Models made for the pair come first, those `in_use` before the others, and then any in use that accepts
    it. With `any_installed`, a model that accepts every pair may be loaded as a last resort.
    """
    made = sorted(inventory.covering(source, target), key=lambda name: name not in in_use)
    model = next(iter(made), None) or _able(in_use, source, target, coverage_of)
    if model is None and any_installed:
        model = next(iter(inventory.accepting(source, target)), None)
    return Leg(model, source, target) if model else None


def replacement(leg: Leg, inventory: InstalledModels, coverage_of: CoverageOf) -> str | None:
    """The best installed model for a leg whose own lacks the pair or is not downloaded. Otherwise None."""
    coverage = coverage_of(leg.model)
    is_absent = listed(leg.model) and leg.model != STARTER_MODEL and not inventory.has(leg.model)
    if is_absent or (coverage and not coverage.covers(leg.source, leg.target)):
        return next(iter(inventory.covering(leg.source, leg.target)), None)
    return None


def nearest_pair(coverage: Coverage, source: str, target: str) -> tuple[str, str]:
    """A pair that a model lacks, changed to its only source or only target if that helps."""
    new_source, new_target = (
        next(iter(side)) if side and len(side) == 1 else current
        for side, current in ((coverage.sources, source), (coverage.targets, target))
    )
    helps = not coverage.covers(source, target) and coverage.covers(new_source, new_target)
    return (new_source, new_target) if helps else (source, target)


def _able(models: Iterable[str], source: str, target: str, coverage_of: CoverageOf) -> str | None:
    """The first of the models that is known to accept the pair."""
    return next((name for name in models if (c := coverage_of(name)) and c.covers(source, target)), None)
