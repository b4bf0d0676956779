"""One sentence searched again and again, with one option changed."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import regex

from beamscope.engine.decoding import OPTIONS, STRATEGIES, Decoding
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.trace import Trace

MOST_VALUES = 24

_USUAL: dict[str, tuple[float, ...]] = {
    "beams": (1, 2, 3, 4, 8, 16),
    "length_penalty": (-2, -1, 0, 0.6, 1, 2, 3),
    "temperature": (0.2, 0.5, 0.8, 1, 1.3, 1.6),
}


class SweepMeasure(NamedTuple):
    label: str
    unit: str
    digits: int
    of: Callable[[Trace], float]


MEASURES = (
    SweepMeasure("log p", "nats", 2, lambda trace: trace.best.log_prob),
    SweepMeasure("Score", "", 3, lambda trace: trace.best.score),
    SweepMeasure("Length", "tokens", 0, lambda trace: len(trace.best.tokens)),
    SweepMeasure("Time", "seconds", 2, lambda trace: trace.finished.seconds if trace.finished else 0.0),
)


def sweepable(decoding: Decoding) -> list[str]:
    """The three that are always offered, then the strategy's others that can change its best output."""
    return list(
        dict.fromkeys([*_USUAL, *(n for n in STRATEGIES[decoding.strategy].options if n != "n_best")])
    )


def usual_values(name: str, decoding: Decoding) -> list[float]:
    """Values to start from: for most options, a spread around the one in force."""
    if name in _USUAL:
        return list(_USUAL[name])
    option, centre = OPTIONS[name], getattr(decoding, name)
    spread = [centre * factor for factor in (0.25, 0.5, 1, 1.5, 2)] if centre and name != "seed" else range(5)
    inside = (min(max(value, option.lowest), option.highest) for value in spread)
    return sorted({round(value) if option.whole else round(value, 3) for value in inside})


def read_values(name: str, text: str) -> list[float]:
    """Numbers as people type them, in rising order: `1, 2, 4`, `0.5 1` or `0,5; 1,5`."""
    option, values = OPTIONS[name], set()
    for piece in regex.split(r",?\s+|;", text.replace("−", "-")):
        has_decimal_comma = not option.whole and "." not in text and piece.count(",") == 1
        for word in filter(None, [piece.replace(",", ".")] if has_decimal_comma else piece.split(",")):
            try:
                value = int(word) if option.whole else float(word)
            except ValueError:
                kind = "a whole number" if option.whole else "a number"
                raise BeamscopeError(f"“{word}” is not {kind}. Type values such as 1, 2, 4.") from None
            if not option.lowest <= value <= option.highest:
                raise BeamscopeError(
                    f"{option.label} runs from {option.lowest} to {option.highest}, so not {word}."
                )
            values.add(value)
    if not 2 <= len(values) <= MOST_VALUES:
        raise BeamscopeError(
            f"A sweep takes 2 to {MOST_VALUES} different values, not {len(values)}. "
            "Separate them with a comma and a space."
        )
    return sorted(values)


def strategy_for(name: str, decoding: Decoding) -> str:
    """The one in force if it uses the option, or else the first that does."""
    return next(each for each in (decoding.strategy, *STRATEGIES) if name in STRATEGIES[each].options)


def varied(decoding: Decoding, name: str, value: float) -> Decoding:
    """All values share one seed, so that what changes is the option's doing."""
    changes: dict[str, Any] = {"n_best": None, "seed": 1 if decoding.seed is None else decoding.seed}
    changes[name] = value
    return replace(decoding, strategy=strategy_for(name, decoding), **changes)
