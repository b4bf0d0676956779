"""Beam search, by the rules of transformers' `generate()`."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from beamscope.engine.decoding import Decoding
from beamscope.engine.events import Fate, Node, Stop
from beamscope.engine.models.protocol import Prompt, Rules
from beamscope.engine.search.prediction import LogitNeeds, Prediction
from beamscope.engine.search.strategy import Path, Search

Candidate: TypeAlias = tuple[float, int, int]
"""(Negated score, row of the hypothesis extended, rank of the token in that row). The best sorts first."""


@dataclass
class Chosen:
    nodes: list[Node] = field(default_factory=list)
    survivors: list[Path] = field(default_factory=list)
    finished: list[Path] = field(default_factory=list)
    cutoff: float = math.inf  # The score of the last candidate accepted.


class BeamSearch(Search):
    def __init__(self, prompt: Prompt, decoding: Decoding, rules: Rules) -> None:
        super().__init__(prompt, decoding, rules)
        self.width = decoding.beams or 1
        self.alpha = decoding.length_penalty or 0.0
        # Enough candidates that a full beam goes on even if every hypothesis offers every end token.
        self.spare = max(2, 1 + len(rules.end))
        like_greedy = self.width == 1
        self.logit_needs = LogitNeeds(self.width * self.spare, like_greedy, like_greedy or rules.renormalise)

    def advance(self, step: int, predictions: Sequence[Prediction]) -> list[Node]:
        candidates = self.candidates(range(len(self.live)), predictions)
        chosen = self.choose(step, candidates, predictions, self.width)
        nodes = chosen.nodes + self.banned(predictions, chosen.cutoff)
        self.finished = best_of(self.finished + chosen.finished, self.width)
        self.live = chosen.survivors
        if self.live and (stop := self.reason_to_stop(step, self.live, self.finished, self.width)):
            self.stop, self.live = stop, []
        return nodes

    def candidates(self, rows: Iterable[int], predictions: Sequence[Prediction]) -> list[Candidate]:
        return [
            (-(self.live[row].score + log_prob), row, rank)
            for row in rows
            for rank, log_prob in enumerate(predictions[row].filtered)
            if log_prob > -math.inf
        ]

    def choose(
        self,
        step: int,
        candidates: list[Candidate],
        predictions: Sequence[Prediction],
        width: int,
        note: str = "",
    ) -> Chosen:
        """Keep the best `width` unfinished candidates. An end token is accepted only in the top `width`."""
        ranked, chosen = sorted(candidates)[: width * self.spare], Chosen()
        for place, (cost, row, rank) in enumerate(ranked):
            option = predictions[row].option(rank)
            score, ends = self.live[row].score + option.filtered, self.ends(step, option.token)
            if ends and place < width:
                node = self.node(row, option, score / step**self.alpha, Fate.FINISHED, note=note)
                chosen.finished.append(self.extend(row, node))
                chosen.cutoff = -cost
            elif not ends and len(chosen.survivors) < width:
                node = self.node(row, option, score, Fate.KEPT, note=note)
                chosen.survivors.append(self.extend(row, node))
                chosen.cutoff = -cost
            elif predictions[row].detail:
                needed = -ranked[width - 1][0] if ends else chosen.cutoff
                node = self.node(row, option, score, Fate.PRUNED, needed + cost, note=note)
            else:
                continue
            chosen.nodes.append(node)
        return chosen

    def banned(self, predictions: Sequence[Prediction], cutoff: float) -> list[Node]:
        """The candidates that would have been kept if a filter had not removed them."""
        banned = sorted(
            (-(path.score + option.log_prob), row, option)
            for row, (path, prediction) in enumerate(zip(self.live, predictions, strict=True))
            for option in (prediction.detail.favourites if prediction.detail else ())
            if option.removed_by and path.score + option.log_prob >= cutoff
        )
        return [self.node(row, option, -math.inf, Fate.BANNED) for _, row, option in banned[: self.width]]

    def reason_to_stop(self, step: int, live: list[Path], finished: list[Path], width: int) -> Stop | None:
        if len(finished) < width:
            return None
        if self.rules.early_stopping is True:
            return Stop.POOL_FULL
        exhaustive = self.rules.early_stopping == "never" and self.alpha > 0 and self.width > 1
        length = (self.decoding.max_length or step) if exhaustive else step
        promise = max(path.score for path in live) / length**self.alpha
        return Stop.NO_BETTER if promise <= finished[-1].score else None


def best_of(paths: list[Path], count: int) -> list[Path]:
    return sorted(paths, key=lambda path: -path.score)[:count]
