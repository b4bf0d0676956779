"""Diverse beam search (Vijayakumar et al., 2016), with Hamming diversity.

As in the paper, the penalty sways each step's choice and is no part of a hypothesis's score.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from beamscope.engine.decoding import Decoding
from beamscope.engine.events import Node
from beamscope.engine.models.protocol import Prompt, Rules
from beamscope.engine.search.beam import BeamSearch, best_of
from beamscope.engine.search.prediction import Prediction
from beamscope.engine.search.strategy import Path


@dataclass
class _Group:
    width: int
    rows: range = range(1)  # Its share of the live hypotheses.
    finished: list[Path] = field(default_factory=list)


class DiverseSearch(BeamSearch):
    def __init__(self, prompt: Prompt, decoding: Decoding, rules: Rules) -> None:
        super().__init__(prompt, decoding, rules)
        count = decoding.groups or 1
        self._groups = [_Group(len(range(number, self.width, count))) for number in range(count)]

    def advance(self, step: int, predictions: Sequence[Prediction]) -> list[Node]:
        nodes: list[Node] = []
        live: list[Path] = []
        taken: Counter[int] = Counter()  # By earlier groups, at this step.
        cutoffs, penalty = [], self.decoding.diversity or 0.0
        for number, group in enumerate(self._groups, 1):
            candidates = [
                (cost + penalty * taken[predictions[row].tokens[rank]], row, rank)
                for cost, row, rank in self.candidates(group.rows, predictions)
            ]
            chosen = self.choose(step, candidates, predictions, group.width, f"Group {number}")
            nodes += chosen.nodes
            cutoffs.append(chosen.cutoff)
            taken.update(path.history[-1] for path in chosen.survivors)
            group.finished = best_of(group.finished + chosen.finished, group.width)
            going = chosen.survivors
            if going and self.reason_to_stop(step, going, group.finished, group.width):
                going = []
            group.rows = range(len(live), len(live) + len(going))
            live += going
        nodes += self.banned(predictions, cutoffs[0])
        # Groups can still arrive at the same tokens.
        distinct = {path.history: path for group in self._groups[::-1] for path in group.finished}
        self.finished, self.live = best_of(list(distinct.values()), self.width), live
        return nodes
