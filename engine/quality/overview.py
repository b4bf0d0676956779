"""Which sentences of a passage deserve a look, and why."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from beamscope.engine.events import Flag, Word
from beamscope.engine.quality.risk_scale import SEGMENT_LEVELS

_RISKY = SEGMENT_LEVELS[1]


@dataclass(frozen=True)
class SentenceReview:
    """What is known of a finished sentence. Leave out the flags that were dismissed."""

    risk: float | None
    words: Sequence[Word] = ()
    flags: Sequence[Flag] = ()


@dataclass(frozen=True)
class Concern:
    index: int  # Of the sentence.
    kind: Literal["flag", "high risk", "highest risk"]
    reason: str


def concerns(sentences: Sequence[SentenceReview | None]) -> list[Concern]:
    """Flagged sentences, then those of high risk, each with the riskiest first. None is a pending sentence.

    If all are finished and none stands out, the riskiest is named, provided that its risk is not low.
    """
    finished = [(index, each) for index, each in enumerate(sentences) if each]
    finished.sort(key=lambda pair: (not pair[1].flags, -(pair[1].risk or 0.0)))
    found = [
        _flagged(index, each.flags) if each.flags else _doubted(index, each, "high risk")
        for index, each in finished
        if each.flags or (each.risk or 0.0) >= _RISKY
    ]
    if not found and finished and len(finished) == len(sentences):
        index, riskiest = finished[0]
        if (riskiest.risk or 0.0) >= SEGMENT_LEVELS[0]:
            return [_doubted(index, riskiest, "highest risk")]
    return found


def _flagged(index: int, flags: Sequence[Flag]) -> Concern:
    more = f" (and {len(flags) - 1} more)" if len(flags) > 1 else ""
    return Concern(index, "flag", flags[0].message + more)


def _doubted(index: int, sentence: SentenceReview, kind: Literal["high risk", "highest risk"]) -> Concern:
    """Names the least probable of the words that the model chose, which is the one that Explore selects."""
    own = [word for word in sentence.words if word.origin == "model"]
    if not own:
        return Concern(index, kind, kind.capitalize())
    word = min(own, key=lambda word: word.log_prob)
    return Concern(index, kind, f"Least sure of “\u2068{word.text}\u2069”")
