"""Strategies that follow one path: greedy search and sampling."""

import math
import zlib
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from beamscope.engine.decoding import Decoding
from beamscope.engine.events import Fate, Node
from beamscope.engine.models.protocol import Prompt, Rules
from beamscope.engine.search.prediction import LogitNeeds, Prediction
from beamscope.engine.search.strategy import Search

RIVALS = 3
"""How many tokens not taken appear in the tree at each step."""


class GreedySearch(Search):
    logit_needs = LogitNeeds(options=1, filter_logits=True, renormalise=True)
    reason_for_rivals = ""

    def advance(self, step: int, predictions: Sequence[Prediction]) -> list[Node]:
        (path,), (prediction,) = self.live, predictions
        taken = prediction.option(0)
        if not taken.filtered > -math.inf:
            self.live = []
            return []
        fate = Fate.FINISHED if self.ends(step, taken.token) else Fate.KEPT
        node = self.node(0, taken, path.score + taken.filtered, fate)

        nodes = [node]
        favourites = prediction.detail.favourites if prediction.detail else []
        for rival in [option for option in favourites if option.token != taken.token][:RIVALS]:
            if rival.filtered > -math.inf:
                margin = taken.filtered - rival.filtered
                score = path.score + rival.filtered
                nodes.append(self.node(0, rival, score, Fate.PRUNED, margin, self.reason_for_rivals))
            elif rival.log_prob > -math.inf:
                nodes.append(self.node(0, rival, -math.inf, Fate.BANNED))

        extended = self.extend(0, node)
        self.live, self.finished = ([], [extended]) if fate is Fate.FINISHED else ([extended], [])
        return sorted(nodes, key=lambda each: -each.score)


class Sampling(GreedySearch):
    """The best token after adding Gumbel noise is an exact draw from the filtered distribution.

    Each sentence has its own generator, so its draws do not depend on what it is batched with.
    """

    reason_for_rivals = "not drawn"

    def __init__(self, prompt: Prompt, decoding: Decoding, rules: Rules) -> None:
        super().__init__(prompt, decoding, rules)
        sentence = zlib.crc32(np.array(prompt.ids, "<i8").tobytes())
        self._random = np.random.default_rng([decoding.seed or 0, sentence])

    def draws(self) -> int:
        return 1

    def noise(self, size: int) -> Tensor:
        shape = len(self.live), self.draws() // len(self.live), size
        exponential = self._random.standard_exponential(shape, dtype=np.float32)
        return torch.from_numpy(-np.log(np.maximum(exponential, np.float32(1e-30))))
