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
class Explain:
    """An Explanation. For a search error, a second that knows which width finds it."""

    translation: str


Question: TypeAlias = Rerun | Suggest | Explain
