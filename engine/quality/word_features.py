"""What word risk is read from. Each feature has one value per target word."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel, LCSseq

from beamscope.engine.alignment.links import WordLinks, marks
from beamscope.engine.analysis.evidence import Evidence
from beamscope.engine.analysis.units import TokenGroup
from beamscope.engine.events import Array, Hypothesis, Piece
from beamscope.engine.quality.origins import Origin
from beamscope.engine.text.words import group_words

SURPRISE_CEILING = 50.0  # Nats. A token may have no probability at all.
_QUOTES = frozenset("\"„“”«»‚‘’'")


def word_features(evidence: Evidence, links: WordLinks | None, origins: Sequence[Origin]) -> dict[str, Array]:
    """Those from links are centred, so that without links they can be left out."""
    features = _doubt(evidence, origins) | _form(evidence, origins)
    features["doubt of a copy"] = features["copied"] * features["doubt"]
    return features if links is None else features | _linked(evidence, links, features)


def rival_features(evidence: Evidence) -> dict[str, Array]:
    """Whether the rivals have each word, whether in the same order, and how surely they wrote it."""
    labels = [word.label.casefold() for word in evidence.target]
    rivals = [_surprises(rival) for rival in evidence.rivals]
    lacking, unmatched = np.ones((2, len(rivals), len(labels)))
    for row, rival in enumerate(rivals):
        theirs = [label for label, _ in rival]
        lacking[row] = [label not in theirs for label in labels]
        for block in LCSseq.editops(labels, theirs).as_matching_blocks():
            unmatched[row, block.a : block.a + block.size] = 0
    elsewhere = {label: surprise for rival in rivals[::-1] for label, surprise in rival}
    return {
        "a rival lacks it": lacking.max(0),
        "rivals that lack it": lacking.mean(0),
        "rivals that differ here": unmatched.mean(0),
        "rivals that differ nearby": _nearby(unmatched.mean(0)),
        "doubt in a rival": np.log1p([min(elsewhere.get(label, 0.0), SURPRISE_CEILING) for label in labels]),
    }


def _surprises(hypothesis: Hypothesis) -> list[tuple[str, float]]:
    tokens = hypothesis.tokens
    words = group_words(hypothesis.text, [token.span for token in tokens])
    return [(word.text.casefold(), -sum(tokens[index].log_prob for index in word.tokens)) for word in words]


def _doubt(evidence: Evidence, origins: Sequence[Origin]) -> dict[str, Array]:
    """The model counts as sure of a word that it did not choose, so that the neighbours do not suffer."""
    log_probs = np.maximum(evidence.mixed_log_probs, -SURPRISE_CEILING)
    summaries = evidence.summaries[: len(log_probs)]
    entropy, first, second = (np.array([summary[field] for summary in summaries]) for field in range(3))
    margin = log_probs - np.where(log_probs < first - 1e-6, first, np.maximum(second, -SURPRISE_CEILING))
    tokens = [list(word.tokens) for word in evidence.target]
    given = [
        index for each, origin in zip(tokens, origins, strict=True) if origin != "model" for index in each
    ]
    log_probs[given], entropy[given], margin[given] = 0.0, 0.0, 5.0
    surprise = np.array([-log_probs[each].sum() for each in tokens])
    doubt, following = np.log1p(surprise), np.append(log_probs, 0.0)[[each[-1] + 1 for each in tokens]]
    around = np.pad(doubt, 1)
    return {
        "surprise": np.log(surprise + 0.01),
        "doubt": doubt,
        "entropy": np.log1p([entropy[each].max() for each in tokens]),
        "entropy within": np.log1p([entropy[each[1:]].sum() for each in tokens]),
        "margin": np.arcsinh([margin[each].min() for each in tokens]),
        "doubt before": around[:-2],
        "doubt after": around[2:],
        "doubt of the next token": np.log1p(-following),
        "doubt nearby": _nearby(doubt),
        "doubt overall": np.full(len(tokens), doubt.mean()),
    }


def _form(evidence: Evidence, origins: Sequence[Origin]) -> dict[str, Array]:
    words = evidence.target
    labels, punctuation, place = [word.label for word in words], marks(words), np.arange(len(words))
    counts, source = Counter(labels), [word.label for word in evidence.source]
    is_chosen = np.array([origin == "model" for origin in origins])
    copied = np.isin(labels, source) & ~punctuation & is_chosen
    untranslated = copied & np.array([label.islower() for label in labels])
    likeness = process.cdist(labels, [*source, ""], scorer=Indel.normalized_similarity, processor=str.lower)
    return {
        "first": place == 0,
        "place": place / len(words),
        "closing punctuation": punctuation & (place == len(words) - 1),
        "punctuation": punctuation,
        "before punctuation": np.append(punctuation[1:], False),
        "comma": np.array([label == "," for label in labels]),
        "quotation mark": np.array([label in _QUOTES for label in labels]),
        "carried": ~is_chosen,
        "rarity": _rarity(words, evidence.pieces),
        "repeated": np.array([counts[label] > 1 and len(label) > 3 for label in labels]),
        "copied": copied,
        "copied in lower case": untranslated,
        "copies nearby": _nearby(untranslated),
        "cognate": np.where(~copied & ~punctuation & is_chosen, likeness.max(1), 0.0),
    }


def _linked(evidence: Evidence, links: WordLinks, features: dict[str, Array]) -> dict[str, Array]:
    """A word takes on what is known of the source words that it attends to."""
    attention, count = links.attention, len(evidence.target)
    paid, received = attention.sum(1), attention.sum(0)
    shares = attention / np.maximum(paid, 1e-6)[:, None]
    source_pieces = [token.piece for token in evidence.started.source_tokens]
    split = np.array([word.label.islower() and len(word.tokens) > 1 for word in evidence.source], float)

    def shared(values: Array) -> Array:
        """Among the words that translate the same source words."""
        return np.asarray(shares @ (values @ attention / (received + 0.1)) - values.mean())

    return {
        "link": links.chances.max(1) - 0.8,
        "attention": paid - 1,
        "attention nearby": _nearby(paid - 1),
        "spread of attention": -(shares * np.log(shares + 1e-9)).sum(1) - 1,
        "attention to its source": shares @ np.minimum(received, 3) - 1.3,
        "links of its source": np.minimum(links.chances.sum(0), 3)[links.chances.argmax(1)] - 1.1,
        "doubt about its source": shared(features["doubt"]),
        "entropy about its source": shared(features["entropy"]),
        "rarity of its source": shares @ _rarity(evidence.source, source_pieces),
        "split source words nearby": _nearby(shares @ split),
        "links per word": np.full(count, links.chances.sum() / count - 1),
        "unlinked source": np.full(count, 0.85 - links.chances.max(0).mean()),
        "length against the source": np.full(count, np.clip(np.log(count / len(evidence.source)), -0.5, 0.5)),
    }


def _rarity(words: Sequence[TokenGroup], pieces: Sequence[Piece]) -> Array:
    """Vocabularies list frequent pieces first. About 0 for an average word."""
    return np.asarray(np.log1p([max(pieces[index].id for index in word.tokens) for word in words]) - 6.5)


def _nearby(values: Array) -> Array:
    """A mean over the other words, in which the nearest count most."""
    place = np.arange(len(values))
    closeness = np.exp(-abs(place[:, None] - place) / 2) - np.eye(len(values))
    return np.asarray(closeness @ values / (closeness.sum(1) + 0.3))
