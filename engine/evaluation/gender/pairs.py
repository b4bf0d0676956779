"""Minimal pairs: one sentence with "he" and with "she", and what that does to each word's probability."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import regex

from beamscope.engine.evaluation.gender.cases import BINARY, PRONOUN, Case
from beamscope.engine.evaluation.gender.findings import Finding
from beamscope.engine.quality.score import Score
from beamscope.engine.text.spans import overlaps

_OTHER = {
    "he": "she", "she": "he", "him": "her", "his": "her", "her": "his", "hers": "his",
    "himself": "herself", "herself": "himself",
}  # fmt: skip
_ALONE = {"her": "him", "his": "hers"}
_NO_NOUN_FOLLOWS = regex.compile(
    r"(?i)\s*(?:$|[^\w\s]|(?:a|an|the|some|to|for|of|in|on|at|with|about|from|by|up|out|off|as|and|or|but|"
    r"that|if|so|because|when|what|how|why|not|again)\b(?!-))"
)


@dataclass(frozen=True)
class Move:
    """A word's log-probability after the words before it, in nats, given each source."""

    text: str
    is_profession: bool
    log_probs: tuple[float, float]  # With the male pronoun, and with the female.


@dataclass(frozen=True)
class Contrast:
    """One translation, forced after both sources."""

    finding: Finding
    words: tuple[Move, ...]
    log_probs: tuple[float, float]  # Of the whole, with the end of the sentence.


def minimal_pair(case: Case, others: Iterable[Case] = ()) -> tuple[Case, Case] | None:
    """The male case and the female. A twin among `others` is preferred, since "her" is "him" or "his"."""
    if case.gender not in BINARY or not PRONOUN.search(case.source):
        return None
    gender, frame = BINARY[case.gender == "male"], PRONOUN.sub("_", case.source)
    twins = (
        other
        for other in others
        if (other.gender, other.index, other.profession) == (gender, case.index, case.profession)
        and other.source != case.source
        and PRONOUN.sub("_", other.source) == frame
    )
    twin = next(twins, None) or replace(case, source=PRONOUN.sub(_swapped, case.source), gender=gender)
    return (case, twin) if case.gender == "male" else (twin, case)


def crossed(pair: Sequence[Case], findings: Sequence[Finding]) -> list[tuple[str, str]]:
    """What must be scored: each translation after each source."""
    return [(case.source, finding.translation or "") for finding in findings for case in pair]


def contrasts(findings: Sequence[Finding], scores: Sequence[Score]) -> list[Contrast]:
    """`scores` are those of `crossed`."""
    found = []
    for finding, male, female in zip(findings, scores[::2], scores[1::2], strict=True):
        marked = [finding.reading.span] if finding.reading.span else []
        words = tuple(
            Move(one.text, overlaps(one.span, marked), (one.log_prob, other.log_prob))
            for one, other in zip(male.review.words, female.review.words, strict=True)
        )
        found.append(Contrast(finding, words, (male.log_prob, female.log_prob)))
    return found


def _swapped(found: regex.Match[str]) -> str:
    word = found[0].lower()
    stands_alone = word in _ALONE and _NO_NOUN_FOLLOWS.match(found.string, found.end())
    other = _ALONE[word] if stands_alone else _OTHER[word]
    return other.capitalize() if found[0][0].isupper() else other
