"""What the window asks of a loaded model beside the text's own searches. Each has a run of answers."""

from dataclasses import dataclass
from typing import TypeAlias

from beamscope.engine.analysis.verdict import Trials
from beamscope.engine.document.drafts import Order
from beamscope.engine.evaluation.records import Item
from beamscope.engine.events import Capture, Guard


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
class ForceTranslation:
    """One answer: a given translation as Followed, for a verdict on it."""

    translation: str
    tokens: tuple[int, ...] | None
    guard: Guard | None  # That of the search which it is set against.


@dataclass(frozen=True)
class Widen:
    """The width of a beam that finds these tokens, or None."""

    tokens: tuple[int, ...]
    trials: Trials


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
    """For each item, its Output, or its Rejudged if only the verdict is wanted."""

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

Question: TypeAlias = Rerun | Suggest | ForceTranslation | Widen | Bulk
