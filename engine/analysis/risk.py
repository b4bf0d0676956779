"""The chance that a word needs correcting, and that a segment is judged poor. See docs/risk.md."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from beamscope.engine.alignment.links import WordLinks, marks
from beamscope.engine.analysis.evidence import Evidence
from beamscope.engine.analysis.weights import Features, probability, weights
from beamscope.engine.events import Array, Word

_SURPRISE_CEILING = 50.0  # Nats. A token may have no probability at all.


def word_risks(evidence: Evidence, links: WordLinks | None) -> Array:
    return probability("word", word_features(evidence, links)) if evidence.target else np.zeros(0)


def segment_risk(evidence: Evidence, links: WordLinks | None, risks: Array) -> float:
    if not evidence.target:
        return 1.0
    return float(probability("segment", segment_features(evidence, links, risks)))


def risk_without(risk: float, before: Sequence[Word], after: Sequence[Word]) -> float:
    """A segment's risk once some of its words have lost theirs."""
    old, new = (sum(word.risk**4 for word in words) ** 0.25 for words in (before, after))
    factor = float(np.exp(weights()["segment"]["worst words"] * (new - old)))
    return risk * factor / (1 - risk + risk * factor)


def word_features(evidence: Evidence, links: WordLinks | None) -> Features:
    """One value per target word. Those from links are centred, so that without links they are left out."""
    words, log_probs = evidence.target, np.maximum(evidence.log_probs, -_SURPRISE_CEILING)
    glances = evidence.glances[: len(log_probs)]
    entropy, first, second = (np.array([glance[field] for glance in glances]) for field in range(3))
    rival = np.where(log_probs < first - 1e-6, first, np.maximum(second, -_SURPRISE_CEILING))
    tokens = [list(word.tokens) for word in words]
    surprise = np.array([-log_probs[each].sum() for each in tokens])
    around = np.pad(np.log1p(surprise), 2)
    labels, punctuation = [word.label for word in words], marks(words)
    counts, source = Counter(labels), {word.label for word in evidence.source}
    place = np.arange(len(words))
    features = {
        "surprise": np.log(surprise + 0.01),
        "entropy": np.log1p([entropy[each].max() for each in tokens]),
        "margin": np.arcsinh([(log_probs - rival)[each].min() for each in tokens]),
        "surprise before": around[1:-3],
        "surprise after": around[3:-1],
        "surprise nearby": around[:-4] + around[4:],
        "first": place == 0,
        "closing punctuation": punctuation & (place == len(words) - 1),
        "punctuation": punctuation,
        "number": np.array([label[0].isdigit() and label in source for label in labels]),
        "repeated": np.array([counts[label] > 1 and len(label) > 3 for label in labels]),
        "copied in lower case": np.array([label.islower() and label in source for label in labels]),
    }
    if links is None:
        return features
    return features | {"link": links.chances.max(1) - 0.8, "attention": links.attention.sum(1) - 1}


def segment_features(evidence: Evidence, links: WordLinks | None, risks: Array) -> Features:
    """A segment is about as bad as its few worst words. Doubt and untranslated words add to that."""
    words = word_features(evidence, None)
    entropy = np.array([glance.entropy for glance in evidence.glances[: len(evidence.log_probs)]])
    ending = evidence.log_probs[-1] if evidence.pieces[-1].kind == "end" else 0.0
    last_word = sum(evidence.log_probs[index] for index in evidence.target[-1].tokens)
    features = {
        "worst words": (risks**4).sum() ** 0.25,
        "last words": risks[-4:].mean(),
        "entropy": np.sqrt((entropy**2).mean()),
        "entropy within words": np.log1p(
            np.mean([entropy[list(w.tokens[1:])].sum() for w in evidence.target])
        ),
        "copied in lower case": np.mean(words["copied in lower case"]),
        "surprise at the end": np.log1p(min(-ending - last_word, _SURPRISE_CEILING)),
    }
    if links is None:
        return features
    return features | {
        "links per word": links.chances.sum() / len(risks) - 1,
        "sharpness of attention": np.minimum(links.attention.max(1), 1.5).mean() - 0.8,
    }
