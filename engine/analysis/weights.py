"""The logistic models behind links and risks. benchmarks/fit.py makes their weights."""

from collections.abc import Mapping
from functools import cache
from importlib import resources
from typing import Literal, TypeAlias

import msgspec
import numpy as np

from beamscope.engine.events import Array

Name: TypeAlias = Literal[
    "link",
    "given word",
    "own word",
    "own word with rivals",
    "given segment",
    "own segment",
]
Features: TypeAlias = Mapping[str, Array | float]


@cache
def weights() -> dict[Name, dict[str, float]]:
    text = (resources.files("beamscope.resources") / "weights.json").read_bytes()
    return msgspec.json.decode(text, type=dict[Name, dict[str, float]])


def probability(name: Name, features: Features) -> Array:
    return logistic(weights()[name], features)


def logistic(own: Mapping[str, float], features: Features) -> Array:
    """Features broadcast against each other."""
    logit = sum((own[feature] * np.asarray(values) for feature, values in features.items()), own["bias"])
    return np.asarray(0.5 + 0.5 * np.tanh(logit / 2))
