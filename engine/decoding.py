"""Decoding options, their limits, and which strategy uses which."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any, NamedTuple

from beamscope.engine.ablation import normalised
from beamscope.engine.errors import BeamscopeError


class Option(NamedTuple):
    label: str
    lowest: float
    highest: float
    fallback: float | None  # Used when neither the user nor the model gives a value.
    help: str

    @property
    def whole(self) -> bool:
        return isinstance(self.lowest, int)


class Strategy(NamedTuple):
    label: str
    help: str
    options: tuple[str, ...]
    optional: tuple[str, ...] = ()  # Honoured when given, and otherwise off.


OPTIONS = {
    "beams": Option("Width", 1, 64, 4, "How many hypotheses survive each step."),
    "length_penalty": Option(
        "Length penalty",
        -10.0,
        10.0,
        1.0,
        "Scores are divided by length to this power; higher favours longer.",
    ),
    "n_best": Option("N-best", 1, 64, None, "How many finished hypotheses to list, at most the width."),
    "groups": Option("Groups", 1, 64, 4, "The beam is shared among this many groups, at most the width."),
    "diversity": Option(
        "Diversity", 0.0, 100.0, 2.0, "What a token costs, in nats, for each earlier group's use of it."
    ),
    "samples": Option("Samples", 1, 100, 16, "How many translations are drawn and compared."),
    "budget": Option("Budget", 1, 100_000, 500, "The search gives up after this many nodes."),
    "top_k": Option("Top-k", 1, 1_000_000, 50, "Draw from the k most probable tokens only."),
    "top_p": Option("Top-p", 0.001, 1.0, 0.9, "Draw from the fewest tokens whose probabilities sum to p."),
    "temperature": Option(
        "Temperature", 0.001, 100.0, 1.0, "Below 1 sharpens the distribution; above 1 flattens it."
    ),
    "seed": Option("Seed", 0, 2**63 - 1, None, "The same seed repeats the same draws."),
    "min_length": Option("Shortest output", 0, 2048, 0, "The sentence cannot end before this many tokens."),
    "max_length": Option("Longest output", 1, 2048, 256, "Decoding stops after this many tokens."),
    "repetition_penalty": Option(
        "Repetition penalty", 0.1, 10.0, 1.0, "Above 1 makes tokens already used less likely."
    ),
    "no_repeat_ngram": Option(
        "Block n-grams", 0, 100, 0, "No run of this many tokens may occur twice; 0 is off."
    ),
}

_LIMITS = ("min_length", "max_length", "repetition_penalty", "no_repeat_ngram")
_RANDOM = ("temperature", "seed", *_LIMITS)

STRATEGIES = {
    "greedy": Strategy("Greedy", "Takes the most probable token at each step.", _LIMITS),
    "beam": Strategy(
        "Beam search",
        "Keeps the best few hypotheses at each step.",
        ("beams", "length_penalty", "n_best", *_LIMITS),
    ),
    "sample": Strategy(
        "Random sampling", "Draws each token from the whole distribution.", _RANDOM, ("top_k", "top_p")
    ),
    "top-k": Strategy(
        "Top-k sampling", "Draws among the k most probable tokens.", ("top_k", *_RANDOM), ("top_p",)
    ),
    "nucleus": Strategy(
        "Nucleus sampling",
        "Draws among the tokens that hold most of the probability.",
        ("top_p", *_RANDOM),
        ("top_k",),
    ),
    "diverse": Strategy(
        "Diverse beam search",
        "Groups of hypotheses avoid each other's tokens.",
        ("beams", "groups", "diversity", "length_penalty", "n_best", *_LIMITS),
    ),
    "mbr": Strategy(
        "Minimum Bayes risk",
        "Takes the sample that is most like the others, by chrF.",
        ("samples", "top_p", *_RANDOM),
        ("top_k",),
    ),
    "exact": Strategy(
        "Exact search",
        "Looks for the most probable output, depth first.",
        ("budget", "min_length", "max_length", "no_repeat_ngram"),
    ),
}

STEERING = ("prefix", "prefix_tokens", "end_after_prefix", "require", "ban")
MOST_TERMS = {"require": 32, "ban": 1000}


@dataclass(frozen=True, kw_only=True)
class Decoding:
    """How to search. An option left at None takes the model's own default; lengths count generated tokens."""

    strategy: str = "beam"
    beams: int | None = None
    length_penalty: float | None = None
    n_best: int | None = None
    top_k: int | None = None
    top_p: float | None = None
    temperature: float | None = None
    seed: int | None = None
    min_length: int | None = None
    max_length: int | None = None
    repetition_penalty: float | None = None
    no_repeat_ngram: int | None = None
    groups: int | None = None
    diversity: float | None = None
    samples: int | None = None
    budget: int | None = None
    prefix: str = ""  # The translation begins so. Its last word may go on, unless a space follows it.
    prefix_tokens: tuple[int, ...] = ()  # The same, as the ids of generated tokens.
    end_after_prefix: bool = False  # If a beginning is given, only the end of the sentence may follow it.
    require: tuple[str, ...] = ()
    ban: tuple[str, ...] = ()
    heads_off: tuple[str, ...] = ()  # Attention heads to switch off, such as "cross:3" or "encoder:2.5".

    def __post_init__(self) -> None:
        if self.strategy not in STRATEGIES:
            raise BeamscopeError(f"Unknown strategy {self.strategy!r}. Choose from {', '.join(STRATEGIES)}.")
        for name, value in given_options(self).items():
            option = OPTIONS[name]
            is_number = isinstance(value, Integral if option.whole else Real)
            if not (is_number and option.lowest <= value <= option.highest):
                kind = "a whole number" if option.whole else "a number"
                raise BeamscopeError(
                    f"{name} must be {kind} from {option.lowest} to {option.highest}, not {value!r}."
                )
            object.__setattr__(self, name, int(value) if option.whole else float(value))
        self._check_steering()
        object.__setattr__(self, "heads_off", normalised(self.heads_off))

    def _check_steering(self) -> None:
        if not isinstance(self.prefix, str) or (self.prefix and self.prefix_tokens):
            raise BeamscopeError("prefix must be text, and cannot be given with prefix_tokens.")
        if not all(isinstance(token, Integral) and token >= 0 for token in self.prefix_tokens):
            raise BeamscopeError("prefix_tokens must be token ids.")
        object.__setattr__(self, "prefix_tokens", tuple(map(int, self.prefix_tokens)))
        for name, most in MOST_TERMS.items():
            given: Any = getattr(self, name)
            terms = (given,) if isinstance(given, str) else tuple(dict.fromkeys(given))
            if len(terms) > most or not all(isinstance(t, str) and t.strip("* \t") for t in terms):
                raise BeamscopeError(f"{name} takes up to {most:,} terms, none of them empty.")
            object.__setattr__(self, name, terms)


def given_options(decoding: Decoding) -> dict[str, Any]:
    values = {field.name: getattr(decoding, field.name) for field in fields(decoding)}
    return {name: value for name, value in values.items() if name in OPTIONS and value is not None}


def unused_options(decoding: Decoding) -> list[str]:
    strategy = STRATEGIES[decoding.strategy]
    return [name for name in given_options(decoding) if name not in strategy.options + strategy.optional]


def resolve(decoding: Decoding, model_defaults: Mapping[str, float]) -> Decoding:
    """The options in force: a value for each one that the strategy uses, and None for the rest."""
    strategy = STRATEGIES[decoding.strategy]
    given = given_options(decoding)
    values = {name: given.get(name) for name in strategy.optional}
    for name in strategy.options:
        values[name] = given.get(name, model_defaults.get(name, OPTIONS[name].fallback))
    chosen: dict[str, Any] = values
    if "seed" in chosen and chosen["seed"] is None:
        chosen["seed"] = secrets.randbelow(2**31)
    if "n_best" in chosen:
        chosen["n_best"] = chosen["n_best"] or chosen["beams"]
        if chosen["n_best"] > chosen["beams"]:
            raise BeamscopeError(
                f"n_best ({chosen['n_best']}) cannot exceed the width ({chosen['beams']}). Widen the beam."
            )
    if chosen.get("groups", 0) > chosen.get("beams", 0):
        if "groups" in given:
            raise BeamscopeError(
                f"groups ({chosen['groups']}) cannot exceed the width ({chosen['beams']}). Widen the beam."
            )
        chosen["groups"] = chosen["beams"]
    if decoding.require and decoding.strategy != "beam":
        raise BeamscopeError(f"Required terms need beam search, not {strategy.label.lower()}.")
    if chosen["min_length"] > chosen["max_length"]:
        if "min_length" in given:
            raise BeamscopeError(
                f"min_length ({chosen['min_length']}) cannot exceed max_length ({chosen['max_length']})."
            )
        chosen["min_length"] = chosen["max_length"]
    steering = {name: getattr(decoding, name) for name in STEERING}
    return Decoding(strategy=decoding.strategy, heads_off=decoding.heads_off, **chosen, **steering)
