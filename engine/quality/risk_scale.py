"""How a risk is put to the user: as a percentage where it was measured, and elsewhere as a rank."""

from beamscope.engine import languages
from beamscope.engine.events import SimilarPair, Word
from beamscope.engine.registry.info import STARTER_MODEL

WORD_LEVELS = (0.6, 0.75)
"""A word's risk is medium, and it is tinted, from the first of these. From the second it is high."""

SEGMENT_LEVELS = (0.26, 0.31)
"""On news, half of t5-small's sentences reach the first of these, and a fifth the second."""

ABOUT_RANKS = (
    "Risks were not measured for this model and language pair, so they are ranked low, medium or high."
)
_ORIGINS = {"carried": "Carried over from the source", "term": "A required term", "typed": "Your wording"}


def is_measured(model: str, source: str, target: str) -> bool:
    """Whether risks were checked against people's translations for this model and language pair."""
    return model == STARTER_MODEL and (languages.base(source), languages.base(target)) == ("en", "de")


def risk_label(risk: float, is_calibrated: bool, levels: tuple[float, float] = SEGMENT_LEVELS) -> str:
    if is_calibrated:
        return f"{risk:.0%}"
    return "high" if risk >= levels[1] else "medium" if risk >= levels[0] else "low"


def about_word(word: Word, is_calibrated: bool) -> list[str]:
    """Its risk, or else why it has none to speak of; then the pair of the memory that it came from."""
    risk = (
        _ORIGINS.get(word.origin)
        or f"Risk {risk_label(word.risk, is_calibrated and not word.pair, WORD_LEVELS)}"
    )
    return [risk, *(about_pair(word.pair) if word.pair else ())]


def about_pair(pair: SimilarPair) -> list[str]:
    texts = [pair.source, pair.target] if pair.source else ["A saved search does not keep the pair's text."]
    return [f"From the memory, {pair.similarity:.0%} alike:", *texts]
