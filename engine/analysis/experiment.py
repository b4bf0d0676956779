"""What one of the Lab's experiments found. A system is a trained model, and a way of using it."""

from collections.abc import Sequence
from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct

ExperimentName: TypeAlias = Literal["bottleneck", "reversal", "multilingual", "zero-shot"]
ChartName: TypeAlias = Literal["length", "curves", "sharing", "start", "right", "wrong-language", "map"]
_Share: TypeAlias = Annotated[float, Meta(ge=0, le=1)]


class Result(Struct, frozen=True):
    """One system's greedy translations of one test set."""

    system: str
    direction: tuple[str, str]
    length: Annotated[int, Meta(ge=1, le=100)]  # Numbers in each list.
    right: _Share  # Wholly.
    chrf: float  # sacrebleu's. BLEU would need longer sentences.
    wrong_language: _Share  # Outputs with a subword that no number of the target language has.
    # The first sentence of the test set:
    source: str
    reference: str
    output: str


class Curve(Struct, frozen=True):
    """At each checkpoint of a system's training, its step and the held-out share that is wholly right."""

    system: str
    points: tuple[tuple[Annotated[int, Meta(ge=0, le=10**9)], _Share], ...]


class Place(Struct, frozen=True):
    """A sentence's vector, on the first two principal components of all those in its map."""

    language: str
    number: int
    text: str
    x: float
    y: float


class VectorMap(Struct, frozen=True):
    places: Annotated[tuple[Place, ...], Meta(min_length=1)]
    variance: _Share  # That the two components explain.
    beside_translation: (
        _Share  # Sentences whose nearest vector, by cosine in all dimensions, translates them.
    )


class Outcome(Struct, frozen=True):
    experiment: ExperimentName
    seed: int
    runs: dict[str, str]  # For each trained model, the name of its folder.
    results: Annotated[tuple[Result, ...], Meta(min_length=1)]
    curves: tuple[Curve, ...] = ()
    map: VectorMap | None = None

    @property
    def systems(self) -> list[str]:
        return list(dict.fromkeys(each.system for each in self.results))

    def of(self, system: str, length: int | None = None) -> Sequence[Result]:
        return [each for each in self.results if each.system == system and length in (None, each.length)]
