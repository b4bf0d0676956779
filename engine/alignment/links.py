"""Word links from the attention of calibrated heads. See docs/evidence.md."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from beamscope.engine.ablation import Head, is_off
from beamscope.engine.analysis.evidence import Evidence
from beamscope.engine.analysis.units import TokenGroup
from beamscope.engine.analysis.weights import Features, probability
from beamscope.engine.events import Array, Calibration, Started

FAINTEST = 0.02
"""Two words whose share in each other is below this are never linked."""


@dataclass(frozen=True, eq=False)
class WordLinks:
    source: list[TokenGroup]
    target: list[TokenGroup]
    chances: Array  # [target, source]: the probability of each link.
    attention: Array  # [target, source]: the heads' mean, scaled so that a typical row sums to 1.
    threshold: float

    @cached_property
    def linked(self) -> Array:
        return self.chances > self.threshold

    @cached_property
    def pairs(self) -> frozenset[tuple[int, int]]:
        """Source index, then target index."""
        return frozenset((i, j) for j, i in np.argwhere(self.linked).tolist())


def link_words(evidence: Evidence) -> WordLinks | None:
    """None without a calibration that found heads, recorded attention, and words on both sides."""
    calibration = evidence.started.calibration
    if not (calibration and calibration.is_usable and evidence.source and evidence.target):
        return None
    if evidence.attention is None or reads_heads_off(evidence.started):
        return None
    return links_from(chosen_maps(evidence.attention, calibration), evidence, calibration)


def reads_heads_off(started: Started) -> bool:
    """Whether a calibrated head was switched off. Its weights then say nothing about the translation."""
    names, kind = started.signature.decoding.heads_off, "decoder" if started.decoder_only else "cross"
    if not (names and started.calibration):
        return False
    return any(is_off(names, Head(kind, *head)) for head in started.calibration.heads)


def chosen_maps(attention: Array, calibration: Calibration) -> Array:
    """From both readings of the calibration's heads, each head's own: [heads, target, source]."""
    early = len(calibration.on_time)
    return np.concatenate([attention[0, :early], attention[1, early:]])


def links_from(maps: Array, evidence: Evidence, calibration: Calibration) -> WordLinks:
    features = link_features(maps, evidence, calibration)
    chances = np.where(features["share"] > FAINTEST, probability("link", features), 0.0)
    attention = maps.mean(0) / calibration.mass
    return WordLinks(evidence.source, evidence.target, chances, attention, calibration.threshold)


def mutual_share(attention: Array) -> Array:
    """Normalised along both axes: the harmonic mean of a link's share of its row and of its column."""
    of_row = _shares(_shares(attention, 0), 1)
    of_column = _shares(of_row, 0)
    return np.asarray(2 * of_row * of_column / (of_row + of_column))


def link_features(maps: Array, evidence: Evidence, calibration: Calibration) -> Features:
    """Each is [target, source], or broadcasts to it."""
    attention, early = maps.mean(0) / calibration.mass, len(calibration.on_time)
    share = mutual_share(attention)
    around = np.pad(share, 1)
    row_best, column_best = share.max(1, keepdims=True), share.max(0, keepdims=True)
    source, target = _spellings(evidence.source)[None], _spellings(evidence.target)[:, None]
    source_mark, target_mark = marks(evidence.source)[None], marks(evidence.target)[:, None]
    return {
        "share": share,
        "log share": np.log(share + 0.01),
        "share on time": mutual_share(maps[:early].mean(0)),
        "share late": mutual_share(maps[early:].mean(0)),
        "share by consensus": mutual_share(np.sqrt(maps).mean(0) ** 2),
        "against row's best": share / row_best,
        "against column's best": share / column_best,
        "row's best": row_best,
        "column's best": column_best,
        "attention": np.sqrt(attention),
        "of row": np.sqrt(_shares(attention, 1)),
        "of column": np.sqrt(_shares(attention, 0)),
        "row's attention": np.minimum(attention.sum(1, keepdims=True), 2),
        "column's attention": np.minimum(attention.sum(0, keepdims=True), 2),
        "both before": around[:-2, :-2],
        "both after": around[2:, 2:],
        "crossed": around[:-2, 2:] + around[2:, :-2],
        "source before": around[1:-1, :-2],
        "source after": around[1:-1, 2:],
        "target before": around[:-2, 1:-1],
        "target after": around[2:, 1:-1],
        "same spelling": source == target,
        "both punctuation": source_mark & target_mark,
        "one punctuation": source_mark ^ target_mark,
    }


def marks(words: Sequence[TokenGroup]) -> Array:
    """Which are punctuation."""
    return np.array([not any(map(str.isalnum, word.label)) for word in words], bool)


def _spellings(words: Sequence[TokenGroup]) -> Array:
    return np.array([word.label.casefold() for word in words])


def _shares(weights: Array, axis: int) -> Array:
    positive = weights + 1e-9
    return np.asarray(positive / positive.sum(axis, keepdims=True))
