"""What to train, on what. A recipe and its seed fix a run. It needs no torch."""

from typing import TypeAlias

from msgspec import Struct

from beamscope.engine import languages
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.models.lab.config import Architecture, Shape
from beamscope.engine.text.noise import Noise

Direction: TypeAlias = tuple[str, str]  # The source language and the target language.
_FEW_PAIRS = 3


class Numbers(Struct, frozen=True, tag="numbers"):
    """Lists of numbers below 1,000, spelled out and separated by commas."""

    pairs: tuple[Direction, ...] = (("en", "de"),)
    longest: int = 5  # Numbers in a list.
    size: int = 30_000  # Training examples, over all pairs.
    thinning: int = 1  # Lists of each length are this many times as common as the next longer ones.
    # With this, the first pair has only so many single numbers, repeated, and the run is judged on others.
    scarce: int | None = None


class ParallelFiles(Struct, frozen=True, tag="files"):
    source: str  # Paths.
    target: str
    direction: Direction
    encodings: tuple[str | None, str | None] = (None, None)


class BilingualFile(Struct, frozen=True, tag="bilingual"):
    """A TMX memory, or a table with a column for each language."""

    path: str
    direction: Direction
    encoding: str | None = None


Data: TypeAlias = Numbers | ParallelFiles | BilingualFile


class Settings(Struct, frozen=True):
    shape: Shape
    steps: int
    learning_rate: float  # At its peak.
    batch: int  # Sentence pairs.
    subwords: int  # The size of the vocabulary.


class Recipe(Struct, frozen=True):
    architecture: Architecture
    data: Data = Numbers()
    reverse_source: bool = False
    start_from: str | None = None  # A Lab model's folder, whose vocabulary, shape and weights are taken over.
    steps: int | None = None  # None takes the default.
    seed: int = 1
    noises: tuple[Noise, ...] = ()  # With any, it learns to restore each side's text, and not to translate.

    @property
    def defaults(self) -> Settings:
        return (_FOR_NUMBERS if isinstance(self.data, Numbers) else _FOR_SENTENCES)[self.architecture]

    @property
    def total_steps(self) -> int:
        if self.steps is not None:
            return self.steps
        if isinstance(self.data, Numbers) and (pairs := len(self.data.pairs)) > 1:
            more = self.defaults.steps * (pairs ** (1 / 3) - 1)  # Pairs share much of what is learnt.
            return self.defaults.steps + int(round(more, -2))
        return self.defaults.steps


def numbers_for(pairs: tuple[Direction, ...]) -> Numbers:
    """The default corpus. With many pairs most lists are short, so that a run still takes about a minute."""
    return Numbers(pairs, thinning=4 if len(pairs) > _FEW_PAIRS else 1)


def read_pairs(text: str) -> tuple[Direction, ...]:
    """From "en-de, en-fr"."""
    pairs = []
    for pair in text.split(","):
        if len(sides := pair.strip().split("-")) != 2:
            raise BeamscopeError(f"“{pair.strip()}” is not a pair of languages, such as en-de.")
        pairs.append((languages.resolve(sides[0]), languages.resolve(sides[1])))
    return tuple(dict.fromkeys(pairs))


_FOR_NUMBERS: dict[Architecture, Settings] = {
    "recurrent": Settings(Shape(48, 128), 3000, 0.004, 48, 300),
    "attention": Settings(Shape(48, 96), 700, 0.01, 48, 300),
    "stacked": Settings(Shape(48, 96, layers=2, dropout=0.1), 1200, 0.01, 48, 300),
    "transformer": Settings(Shape(64, 128, layers=2, heads=4), 1200, 0.005, 48, 300),
}
_FOR_SENTENCES: dict[Architecture, Settings] = {
    "recurrent": Settings(Shape(128, 256, dropout=0.3), 2700, 0.004, 64, 3000),
    "attention": Settings(Shape(128, 160, dropout=0.3), 2000, 0.004, 64, 3000),
    "stacked": Settings(Shape(128, 192, layers=2, dropout=0.3), 2000, 0.004, 64, 3000),
    "transformer": Settings(Shape(128, 256, layers=2, heads=4, dropout=0.1), 2400, 0.002, 64, 3000),
}
