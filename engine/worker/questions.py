"""What the window asks of a loaded model beside the text's own searches. Each has a run of answers."""

from dataclasses import dataclass
from typing import TypeAlias

from beamscope.engine.events import Capture


@dataclass(frozen=True)
class Rerun:
    """One answer: the search's Trace."""

    capture: Capture = "result"


@dataclass(frozen=True)
class Suggest:
    """Lists of Alternatives, each more complete than the last."""

    before: tuple[int, ...]  # The tokens before the word.
    count: int


@dataclass(frozen=True)
class Walk:
    """The Steps that write a given translation, for a verdict on it."""

    translation: str
    tokens: tuple[int, ...] | None


@dataclass(frozen=True)
class Widen:
    """The width of a beam that finds these tokens, or None."""

    tokens: tuple[int, ...]


Question: TypeAlias = Rerun | Suggest | Walk | Widen
