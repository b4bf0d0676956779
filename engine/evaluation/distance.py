"""Word Mover's Distance (Kusner et al., 2015) over contextual embeddings, solved by POT."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import ot

from beamscope.engine.evaluation.measures import Mean, Segment, Settings, Transport, reference_count
from beamscope.engine.models.embedder import Embedded, Embedder
from beamscope.engine.models.language_model import LanguageModel

FARTHEST = 2.0  # Between vectors of length 1.
FLUENCY_WEIGHT = 0.1  # As in XMoverScore (Zhao et al., 2020), for nats a token.

_embedder, _language_model = lru_cache(1)(Embedder), lru_cache(1)(LanguageModel)


def transport(output: Embedded, other: Embedded) -> Transport:
    """Each side's words share a mass of 1 equally. An empty text is as far from any other as can be."""
    m, n = len(output.words), len(other.words)
    if not (m and n):
        return Transport(FARTHEST * (m != n), output.words, other.words, np.zeros((m, n)), np.zeros((m, n)))
    costs = ot.dist(output.vectors, other.vectors, metric="euclidean")  # [m, n]
    plan = ot.emd(np.full(m, 1 / m), np.full(n, 1 / n), costs, numItermax=100_000_000)
    return Transport(float((plan * costs).sum()), output.words, other.words, plan, costs)


class Distance(Mean):
    """To the nearest reference, or to the source. The models are loaded when they are first needed."""

    def __init__(self, metric: str, settings: Settings) -> None:
        self._settings, self._to_source = settings, metric == "wmd-source"
        self._fluency = settings.fluency if self._to_source else ""

    def transports(self, segments: Sequence[Segment]) -> list[Transport]:
        others = [(each.source,) if self._to_source else each.references for each in segments]
        texts = list(
            dict.fromkeys([*(each.output for each in segments), *(t for own in others for t in own)])
        )
        vectors = _embedder(self._settings.embedder, self._settings.device).embed(texts)
        embedded = dict(zip(texts, vectors, strict=True))
        return [
            min((transport(embedded[each.output], embedded[text]) for text in own), key=lambda t: t.distance)
            for each, own in zip(segments, others, strict=True)
        ]

    def fluency_term(self, output: str) -> float:
        if not self._fluency:
            return 0.0
        model = _language_model(self._fluency, self._settings.device)
        found = model.score(output)
        predicted = found.units + (not model.is_masked)  # A causal model predicts the end too.
        return -FLUENCY_WEIGHT * found.log_prob / max(predicted, 1)

    def statistics(self, segments: Sequence[Segment]) -> list[list[float]]:
        pairs = zip(self.transports(segments), segments, strict=True)
        return [[moved.distance + self.fluency_term(each.output), 1] for moved, each in pairs]

    def signature(self, references: Collection[int]) -> str:
        against = "against:source" if self._to_source else reference_count(references)
        fluency = f"|lm:{Path(self._fluency).name}|weight:{FLUENCY_WEIGHT}" if self._fluency else ""
        model = Path(self._settings.embedder).name
        return f"{against}|model:{model}|layer:last|mass:uniform|cost:euclidean{fluency}|pot:{ot.__version__}"
