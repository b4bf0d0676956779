"""Choosing the heads whose attention links words."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from beamscope.engine.alignment.gold import Gold, Links, Spaced, accuracy, spaced_links
from beamscope.engine.alignment.links import WordLinks, links_from, mutual_share
from beamscope.engine.analysis.evidence import Evidence
from beamscope.engine.analysis.units import TokenGroup
from beamscope.engine.events import Array, Calibration, Span

HEADS = 8
"""How many are read on time, and how many late."""

_CONFIDENT = 0.35  # The mutual share at which a first pass's link is trusted.
_THRESHOLDS = np.arange(0.2, 0.75, 0.05).round(2).tolist()


class Sample:
    """A sentence pair, with the attention of every head of a model with `shape` (layers, heads)."""

    def __init__(self, evidence: Evidence, shape: tuple[int, int]) -> None:
        assert evidence.attention is not None
        self.attention, self.shape = evidence.attention, shape
        self.evidence = replace(evidence, summaries=())

    def maps(self, calibration: Calibration) -> Array:
        readings = enumerate((calibration.on_time, calibration.late))
        places = [(late, layer * self.shape[1] + head) for late, heads in readings for layer, head in heads]
        return self.attention[tuple(zip(*places, strict=True))]

    def links(self, calibration: Calibration) -> WordLinks:
        return links_from(self.maps(calibration), self.evidence, calibration)


def anchors(evidence: Evidence) -> Links:
    """Words that stand once on each side in the same spelling, such as names and numbers."""
    source, target = (_unique(words) for words in (evidence.source, evidence.target))
    return frozenset((i, target[word]) for word, i in source.items() if word in target)


def choose_by_anchors(samples: Sequence[Sample]) -> Calibration:
    """The heads that join anchors give first links for all words, and those choose the heads again."""
    known = [anchors(sample.evidence) for sample in samples]
    first = _best_heads(samples, known)
    shares = [mutual_share(sample.maps(first).mean(0)) for sample in samples]
    guessed = [frozenset((i, j) for j, i in np.argwhere(each > _CONFIDENT).tolist()) for each in shares]
    chosen = _best_heads(samples, [a | b for a, b in zip(known, guessed, strict=True)])
    return replace(chosen, agreement=_agreement(samples, known, chosen))


def choose_by_gold(samples: Sequence[Sample], golds: Sequence[Gold]) -> Calibration:
    """The heads that join the sure links, and the threshold with the lowest error rate."""
    known = [unit_links(sample.evidence, gold.sure) for sample, gold in zip(samples, golds, strict=True)]
    chosen = _best_heads(samples, known)
    links = [sample.links(chosen) for sample in samples]

    def error_rate(threshold: float) -> float:
        found = (
            as_spaced(replace(each, threshold=threshold), sample.evidence)
            for each, sample in zip(links, samples, strict=True)
        )
        return accuracy(found, golds).error_rate

    threshold = min(_THRESHOLDS, key=error_rate)
    return replace(chosen, origin="gold", threshold=threshold, agreement=_agreement(samples, known, chosen))


def as_spaced(links: WordLinks, evidence: Evidence) -> Links:
    spans = [(_span(links.source[i]), _span(links.target[j])) for i, j in links.pairs]
    return spaced_links(evidence.started.source, evidence.text, spans)


def unit_links(evidence: Evidence, links: Links) -> Links:
    """From links between whitespace-separated words to links between the finer words within them."""
    ours, theirs = Spaced(evidence.started.source), Spaced(evidence.text)
    source = [(i, word) for i, unit in enumerate(evidence.source) for word in ours.within(_span(unit))]
    target = [(j, word) for j, unit in enumerate(evidence.target) for word in theirs.within(_span(unit))]
    return frozenset((i, j) for i, a in source for j, b in target if (a, b) in links)


def _best_heads(samples: Sequence[Sample], known: Sequence[Links]) -> Calibration:
    merit = np.zeros(samples[0].attention.shape[:2])  # [2, every head]
    for sample, links in zip(samples, known, strict=True):
        for i, j in links:
            merit += sample.attention[:, :, j, i]
    on_time, late = (
        tuple(
            divmod(index, samples[0].shape[1]) for index in np.argsort(-row, kind="stable")[:HEADS].tolist()
        )
        for row in merit
    )
    chosen = Calibration(on_time, late)
    rows = np.concatenate([sample.maps(chosen).mean(0).sum(1) for sample in samples])
    return replace(chosen, mass=max(float(rows.mean()), 1e-6))


def _agreement(samples: Sequence[Sample], known: Sequence[Links], calibration: Calibration) -> float:
    hits = []
    for sample, links in zip(samples, known, strict=True):
        strongest = mutual_share(sample.maps(calibration).mean(0)).argmax(1).tolist()
        hits += [(strongest[j], j) in links for j in {j for _, j in links}]
    return sum(hits) / max(len(hits), 1)


def _unique(words: Sequence[TokenGroup]) -> dict[str, int]:
    counts = Counter(word.label for word in words)
    labels = (word.label for word in words)
    return {w: i for i, w in enumerate(labels) if counts[w] == 1 and len(w) > 1 and w[0].isalnum()}


def _span(unit: TokenGroup) -> Span:
    assert unit.span is not None
    return unit.span
