"""Sentence pairs to learn from."""

from dataclasses import dataclass
from typing import NamedTuple

from beamscope.engine.training.recipe import Direction


class Example(NamedTuple):
    source: str
    target: str
    direction: Direction


@dataclass(frozen=True)
class TrainingData:
    train: list[Example]
    held_out: list[Example]
    probes: list[Example]  # A few of the held-out ones, whose translations are watched.
    vocabulary_texts: list[str]  # What the subwords are learnt from.
    languages: tuple[str, ...]  # Those that get a target token.
    notes: tuple[str, ...] = ()  # What was left out, for the user.
