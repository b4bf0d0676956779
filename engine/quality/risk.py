"""The chance that a word gets changed, and that a segment is judged poor. See docs/warnings.md."""

from collections.abc import Sequence

import numpy as np

from beamscope.engine.alignment.links import WordLinks
from beamscope.engine.analysis.evidence import Evidence
from beamscope.engine.analysis.weights import Features, probability
from beamscope.engine.events import Array
from beamscope.engine.quality.origins import Origin
from beamscope.engine.quality.word_features import SURPRISE_CEILING, rival_features, word_features


def word_risks(evidence: Evidence, links: WordLinks | None, origins: Sequence[Origin]) -> Array:
    """A term or a typed word has none. A model is surer of its own output, so that has its own weights."""
    if not evidence.target:
        return np.zeros(0)
    features = word_features(evidence, links, origins)
    if evidence.is_given:
        risks = probability("given word", features)
    elif evidence.rivals:
        risks = probability("own word with rivals", features | rival_features(evidence))
    else:
        risks = probability("own word", features)
    return np.where(np.isin(origins, ("term", "typed")), 0.0, risks)


def segment_risk(
    evidence: Evidence, links: WordLinks | None, risks: Array, origins: Sequence[Origin]
) -> float:
    if evidence.is_given and evidence.target:
        return float(probability("given segment", given_segment_features(evidence, links, risks, origins)))
    return own_segment_risk(risks.tolist(), origins)


def own_segment_risk(risks: Sequence[float], origins: Sequence[Origin]) -> float:
    """From its words alone, so that it can follow them as they are corrected."""
    if not risks:
        return 1.0
    return float(probability("own segment", own_segment_features(np.array(risks), origins)))


def own_segment_features(risks: Array, origins: Sequence[Origin]) -> Features:
    return {"mean risk": _of_chosen(risks, origins).mean()}


def given_segment_features(
    evidence: Evidence, links: WordLinks | None, risks: Array, origins: Sequence[Origin]
) -> Features:
    """A segment is about as bad as its few worst words. Doubt and untranslated words add to that."""
    words, doubts = word_features(evidence, None, origins), _of_chosen(risks, origins)
    ending = evidence.log_probs[-1] if evidence.pieces[-1].kind == "end" else 0.0
    last_word = np.expm1(words["doubt"][-1])
    features = {
        "worst words": (doubts**4).sum() ** 0.25,
        "last words": doubts[-4:].mean(),
        "entropy": np.sqrt((np.expm1(words["entropy"]) ** 2).mean()),
        "entropy within words": np.log1p(np.expm1(words["entropy within"]).mean()),
        "copied in lower case": words["copied in lower case"].mean(),
        "surprise at the end": np.log1p(min(last_word - ending, SURPRISE_CEILING)),
    }
    if links is None:
        return features
    return features | {
        "links per word": links.chances.sum() / len(risks) - 1,
        "sharpness of attention": np.minimum(links.attention.max(1), 1.5).mean() - 0.8,
    }


def _of_chosen(risks: Array, origins: Sequence[Origin]) -> Array:
    return np.where([origin == "model" for origin in origins], risks, 0.0)
