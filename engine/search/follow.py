"""Making the model write given tokens, under a strategy's filters and scoring."""

import math
from collections.abc import Sequence
from dataclasses import replace

import torch

from beamscope.engine.events import Fate, Node
from beamscope.engine.search.beam import BeamSearch
from beamscope.engine.search.prediction import LogitNeeds, Prediction
from beamscope.engine.search.strategy import Search


class Follow(Search):
    """Forces `tokens`. They get beam search's score if `like` is one, and otherwise their log-probability."""

    def __init__(self, like: Search, tokens: Sequence[int]) -> None:
        super().__init__(like.prompt, like.decoding, like.rules)
        self.steering, self.memory, self._tokens = like.steering, like.memory, tokens
        self._alpha = like.alpha if isinstance(like, BeamSearch) else None
        self.logit_needs = LogitNeeds(
            1, like.logit_needs.filter_logits, like.logit_needs.renormalise, whole_rows=True
        )

    def advance(self, step: int, predictions: Sequence[Prediction]) -> list[Node]:
        (path,), (prediction,) = self.live, predictions
        option = prediction.option(prediction.include_best_of([self._tokens[step - 1]]) or 0)
        reason = self._obstacle(step, option.token, prediction) if option.filtered == -math.inf else ""
        if step > (self.decoding.max_length or step):
            option, reason = option._replace(filtered=-math.inf), "longest output"
        score = path.score + (option.log_prob if self._alpha is None else option.filtered)
        node = self.node(0, option, score, Fate.GIVEN, reason=reason)
        if step < len(self._tokens):
            self.live = [self.extend(0, node)]
            return [node]
        self.live = []
        return [replace(node, score=score / step ** (self._alpha or 0.0))]

    def _obstacle(self, step: int, token: int, prediction: Prediction) -> str:
        assert prediction.whole is not None
        scores = torch.tensor(prediction.whole[0])[None]
        for each in self.filters(step):
            each.apply(scores, [self.live[0].history])
            if scores[0, token] == -math.inf:
                return each.name
        return ""
