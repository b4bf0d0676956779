"""Depth-first search for the most probable output (Stahlberg and Byrne, 2019).

Each token lowers the log-probability, so a path below the best finished one can be given up.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from beamscope.engine.decoding import Decoding
from beamscope.engine.events import Fate, Node, Stop
from beamscope.engine.models.protocol import Prompt, Rules
from beamscope.engine.search.prediction import LogitNeeds, Prediction, TokenOption
from beamscope.engine.search.strategy import Path, Search


@dataclass
class _Frame:
    path: Path
    options: list[TokenOption]  # Still to try, the next one last.


class ExactSearch(Search):
    """Each step expands one node. The `guide` hypothesis is followed first, to give the first lower bound."""

    def __init__(self, prompt: Prompt, decoding: Decoding, rules: Rules) -> None:
        super().__init__(prompt, decoding, rules)
        self._budget = decoding.budget or 1
        # A node with more promising tokens than the budget cannot be exhausted anyway.
        self.logit_needs = LogitNeeds(self._budget + len(rules.end) + 1, False, False, whole_rows=True)
        self.guide: Path | None = None
        self._stack: list[_Frame] = []

    def advance(self, step: int, predictions: Sequence[Prediction]) -> list[Node]:
        (path,), (prediction,) = self.live, predictions
        self._budget -= 1
        guided = self._guided(path)
        for token in (*self.rules.end, *guided):
            prediction.include_best_of([token])
        options = [
            each
            for rank in range(len(prediction.tokens))
            if (each := prediction.option(rank)).filtered > -math.inf
        ]
        # Ends come first: they cost no step, and may raise the bound.
        options.sort(key=lambda each: (self.ends(step, each.token), each.token in guided, each.log_prob))
        self._stack.append(_Frame(path, options))
        nodes = self._descend()
        if self.live and self._budget <= 0 and self.finished:
            self.stop, self.live = Stop.BUDGET, []
        elif not self.live:
            self.stop = Stop.PROVEN
        else:
            self.retreat = path.depth + 1 - self.live[0].depth
        return nodes

    def _descend(self) -> list[Node]:
        """Make the next node that could still win the live one, backtracking as needed. Returns new nodes."""
        nodes = []
        while self._stack:
            frame = self._stack[-1]
            self.live = [path := frame.path]
            while frame.options:
                option = frame.options.pop()
                score, is_guided = path.score + option.log_prob, option.token in self._guided(path)
                ends, bound = self.ends(path.depth + 1, option.token), self._bound(is_guided)
                if score > bound:
                    nodes.append(self.node(0, option, score, Fate.FINISHED if ends else Fate.KEPT))
                    if not ends:
                        self.live = [self.extend(0, nodes[-1])]
                        return nodes
                    self.finished.insert(0, self.extend(0, nodes[-1]))
                elif not (ends or is_guided) or not frame.options:
                    nodes.append(self.node(0, option, score, Fate.PRUNED, bound - score))
                    break  # The rest are less probable still.
            self._stack.pop()
        self.live = []
        return nodes

    def _guided(self, path: Path) -> tuple[int, ...]:
        """The guide's next token if `path` is a prefix of the guide, and otherwise nothing."""
        history, length = self.guide.history if self.guide else (), len(path.history)
        return history[length : length + 1] if history[:length] == path.history else ()

    def _bound(self, is_guided: bool) -> float:
        """The score that a path must beat: the best finished one's, or until there is one, the guide's.

        The guide's own path is exempt from the latter, which another batch rounded a little differently.
        """
        found = self.finished[0].score if self.finished else -math.inf
        return found if is_guided or not self.guide or self.finished else self.guide.log_prob
