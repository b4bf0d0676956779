"""What every strategy shares: one sentence's growing tree."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from torch import Tensor

from beamscope.engine.analysis.evidence import StepSummary
from beamscope.engine.decoding import Decoding
from beamscope.engine.events import LENGTH_LIMIT, ROOT, Fate, Node, Stop
from beamscope.engine.models.protocol import Prompt, Rules
from beamscope.engine.search.filters import Filter, filters_for
from beamscope.engine.search.guidance import Guide
from beamscope.engine.search.prediction import LogitNeeds, Prediction, TokenOption
from beamscope.engine.search.steering import Steering


@dataclass(slots=True)
class Path:
    """A hypothesis, as a linked list from its last node back to the root."""

    history: tuple[int, ...]  # The decoder's start, then the generated tokens.
    node: Node | None = None
    parent: "Path | None" = None
    row: int = 0  # Which of the previous step's live hypotheses it continues.
    score: float = 0.0
    summary: StepSummary | None = None  # What the model predicted after it, once asked.

    @property
    def id(self) -> int:
        return self.node.id if self.node else ROOT

    @property
    def depth(self) -> int:
        return self.node.depth if self.node else 0

    @property
    def log_prob(self) -> float:
        return self.node.total_log_prob if self.node else 0.0

    def nodes(self) -> list[Node]:
        nodes = []
        path: Path | None = self
        while path and path.node:
            nodes.append(path.node)
            path = path.parent
        return nodes[::-1]

    def summaries(self) -> list[StepSummary]:
        """The prediction that each node was chosen from."""
        summaries = []
        path = self.parent
        while path and path.summary:
            summaries.append(path.summary)
            path = path.parent
        return summaries[::-1]


class Search(ABC):
    """One sentence's search. The loop asks the model about `live` and passes the answers to `advance`."""

    logit_needs: LogitNeeds

    def __init__(self, prompt: Prompt, decoding: Decoding, rules: Rules) -> None:
        self.prompt = prompt
        self.decoding = decoding
        self.rules = rules
        self.live = [Path(prompt.start)]
        self.finished: list[Path] = []  # Best first.
        self.stop = Stop.COMPLETE
        self.steering: Steering | None = None
        self.memory: Guide | None = None
        self.retreat = 0  # How many of its inputs the model must forget before the next step.
        self._ids = itertools.count()

    @abstractmethod
    def advance(self, step: int, predictions: Sequence[Prediction]) -> list[Node]:
        """Take one step: update `live` and `finished`, and return the new nodes of the tree.

        Nodes for rejected candidates are made only when the search is recorded.
        """

    def noise(self, size: int) -> Tensor | None:
        """What to add to the filtered scores before the best is taken: [rows, draws, vocabulary]."""
        return None

    def filters(self, step: int) -> list[Filter]:
        steering, forced = self.steering, self.prompt.forced
        if steering is None or (step == 1 and forced is not None):
            return filters_for(step, self.decoding, self.rules, forced)
        forcing = steering.forcing(step)
        return (
            [forcing] if forcing else filters_for(step, self.decoding, self.rules, forced, steering.filters())
        )

    def ends(self, step: int, token: int) -> bool:
        return token in self.rules.end or step == self.decoding.max_length

    def node(
        self,
        row: int,
        option: TokenOption,
        score: float,
        fate: Fate,
        margin: float | None = None,
        reason: str = "",
        note: str = "",
    ) -> Node:
        parent = self.live[row].node
        depth = parent.depth + 1 if parent else 1
        total = option.log_prob + (parent.total_log_prob if parent else 0.0)
        if fate is Fate.FINISHED and depth == self.decoding.max_length:
            # An end that the model itself favours is no cut, even where it is also forced.
            chosen = option.token in self.rules.end and (not self.rules.forced_end or option.log_prob > -0.7)
            reason = "" if chosen else LENGTH_LIMIT
        return Node(
            next(self._ids),
            parent.id if parent else ROOT,
            depth,
            self.rules.piece(option.token),
            option.log_prob,
            option.filtered,
            total,
            score,
            fate,
            margin,
            reason or option.removed_by,
            note,
        )

    def extend(self, row: int, node: Node) -> Path:
        parent = self.live[row]
        return Path((*parent.history, node.piece.id), node, parent, row, node.score)
