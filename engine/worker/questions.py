"""What the window asks of a loaded model beside the text's own searches. Each has a run of answers."""

from dataclasses import dataclass
from typing import TypeAlias

from beamscope.engine.evaluation.records import Item
from beamscope.engine.events import Capture
from beamscope.engine.jobs.drafts import Order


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


@dataclass(frozen=True)
class Many:
    """For each text in order, its Trace."""

    texts: tuple[str, ...]


@dataclass(frozen=True)
class Judge:
    """For each source and translation in order, its Score."""

    pairs: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Assess:
    """For each item, its Output."""

    items: tuple[Item, ...]


@dataclass(frozen=True)
class DraftAll:
    """For each order in turn, its Draft."""

    orders: tuple[Order, ...]


@dataclass(frozen=True)
class Check:
    """One Draft: this target unchanged, with the model's risk, flags and words for it."""

    order: Order
    target: str


@dataclass(frozen=True)
class SuggestAfter:
    """Lists of Alternatives for the word after the order's prefix, each more complete than the last."""

    order: Order
    count: int


Bulk: TypeAlias = Many | Judge | Assess | DraftAll | Check | SuggestAfter
"""These wait for the model's calibration."""

Question: TypeAlias = Rerun | Suggest | Walk | Widen | Bulk
