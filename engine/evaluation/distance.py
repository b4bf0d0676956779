"""Word Mover's Distance (Kusner et al., 2015) over contextual embeddings, solved by POT."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
import ot

from beamscope.engine.evaluation.measures import Mean, ScoredSegment, Settings, Transport, reference_count
from beamscope.engine.models.embedder import Embedded, cached_embedder

FARTHEST = 2.0  # Between vectors of length 1.


def transport(output: Embedded, other: Embedded) -> Transport:
    """Each side's words share a mass of 1 equally. An empty text is as far from any other as can be."""
    m, n = len(output.words), len(other.words)
    if not (m and n):
        return Transport(
            0.0 if m == n else FARTHEST, output.words, other.words, np.zeros((m, n)), np.zeros((m, n))
        )
    costs = ot.dist(output.vectors, other.vectors, metric="euclidean")  # [m, n]
    plan = ot.emd(np.full(m, 1 / m), np.full(n, 1 / n), costs, numItermax=100_000_000)
    return Transport(float((plan * costs).sum()), output.words, other.words, plan, costs)


class Distance(Mean):
    """To the nearest reference, or to the source. The model is loaded when it is first needed."""

    def __init__(self, metric: str, settings: Settings) -> None:
        self._settings, self._to_source = settings, metric == "wmd-source"

    def transports(self, segments: Sequence[ScoredSegment]) -> list[Transport]:
        others = [(each.source,) if self._to_source else each.references for each in segments]
        texts = list(
            dict.fromkeys([*(each.output for each in segments), *(t for own in others for t in own)])
        )
        vectors = cached_embedder(self._settings.embedder, self._settings.device).embed(texts)
        embedded = dict(zip(texts, vectors, strict=True))
        return [
            min((transport(embedded[each.output], embedded[text]) for text in own), key=lambda t: t.distance)
            for each, own in zip(segments, others, strict=True)
        ]

    def statistics(self, segments: Sequence[ScoredSegment]) -> list[list[float]]:
        return [[moved.distance, 1] for moved in self.transports(segments)]

    def signature(self, references: Collection[int]) -> str:
        against = "against:source" if self._to_source else reference_count(references)
        model = Path(self._settings.embedder).name
        return f"{against}|model:{model}|layer:last|mass:uniform|cost:euclidean|pot:{ot.__version__}"
