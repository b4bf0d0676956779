"""Many samples of one sentence at once, for minimum Bayes risk. Those that agree so far share their nodes."""

import math
from collections import Counter
from collections.abc import Sequence

from beamscope.engine.events import Fate, Node
from beamscope.engine.search.greedy_and_sampling import Sampling
from beamscope.engine.search.prediction import Prediction
from beamscope.engine.search.strategy import Path


class Samples(Sampling):
    """`live` and `finished` hold a path once for each sample that took it."""

    def draws(self) -> int:
        return self.decoding.samples or 1 if self.live[0].node is None else len(self.live)

    def advance(self, step: int, predictions: Sequence[Prediction]) -> list[Node]:
        drawn = [
            (row, prediction.option(rank))
            for row, prediction in enumerate(predictions)
            for rank, log_prob in enumerate(prediction.filtered)
            if log_prob > -math.inf
        ]
        counts = Counter((self.live[row].id, option.token) for row, option in drawn)
        paths: dict[tuple[int, int], Path] = {}
        live: list[Path] = []
        for row, option in drawn:
            key, ends = (self.live[row].id, option.token), self.ends(step, option.token)
            if key not in paths:
                score, fate = self.live[row].score + option.log_prob, Fate.FINISHED if ends else Fate.KEPT
                note = f"{counts[key]} of {self.decoding.samples} samples"
                paths[key] = self.extend(row, self.node(row, option, score, fate, note=note))
            (self.finished if ends else live).append(paths[key])
        self.live = live
        return sorted((path.node for path in paths.values() if path.node), key=lambda node: -node.score)
