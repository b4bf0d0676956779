"""How far each hypothesis was behind the leader, step by step."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from beamscope.engine.events import ROOT, Candidate, Fate, Node
from beamscope.engine.trace import Trace

SURVIVING = (Fate.KEPT, Fate.FINISHED)


@dataclass(frozen=True)
class Overtaking:
    node: Node  # Where the hypothesis takes the lead.
    passed: Node  # The leader one step earlier.
    deficit: float  # The furthest that it was behind since it last led, in nats.
    steps: int  # How long it was behind.


@dataclass(frozen=True)
class GreedyPath:
    """The most probable token at each step, for as long as the search recorded that path."""

    nodes: tuple[Node, ...]
    parting: int | None  # How many tokens it shares with a given path. None if it never leaves that path.
    choice: Candidate | None  # What it takes there.


class Race:
    """The hypotheses after `cursor` steps. Those with the same number of tokens are compared.

    A strategy that follows one path has no other hypothesis, so there the tokens not taken are compared too.
    """

    def __init__(self, trace: Trace, cursor: int) -> None:
        self.trace = trace
        decoding = trace.signature.decoding
        self.is_single = not (decoding.beams or decoding.samples or decoding.budget)
        self._alpha = decoding.length_penalty or 0.0
        fates = (*SURVIVING, Fate.PRUNED) if self.is_single else SURVIVING
        self.nodes = [node for step in trace.steps[:cursor] for node in step.nodes if node.fate in fates]
        self.leaders: dict[int, Node] = {}  # By depth.
        for node in self.nodes:
            if node.depth not in self.leaders or self.behind(node) < 0:
                self.leaders[node.depth] = node

    def running_score(self, node: Node) -> float:
        """The sum that the search ranks by, before any length penalty."""
        return node.score * math.pow(node.depth, self._alpha) if node.fate is Fate.FINISHED else node.score

    def behind(self, node: Node) -> float:
        """In nats. It is negative for a rejected candidate that was better than any which was kept."""
        return self.running_score(self.leaders.get(node.depth, node)) - self.running_score(node)

    def overtakings(self, path: Sequence[Node]) -> list[Overtaking]:
        """Each time that a path comes from behind to lead. Only a beam has hypotheses side by side."""
        found: list[Overtaking] = []
        deficits: list[float] = []
        for node in path if self.trace.signature.decoding.beams else ():
            if (deficit := self.behind(node)) > 0:
                deficits.append(deficit)
            elif deficits:
                found.append(Overtaking(node, self.leaders[node.depth - 1], max(deficits), len(deficits)))
                deficits = []
        return found

    def greedy_path(self, path: Sequence[Node]) -> GreedyPath:
        # Groups of a diverse beam may take the same token. The one on `path` comes last, and so is followed.
        children = {(node.parent, node.piece.id): node for node in (*self.nodes, *path)}
        nodes: list[Node] = []
        parting, choice = None, None
        while (expansion := self.trace.expansion(nodes[-1].id if nodes else ROOT)) and expansion.candidates:
            best = max(expansion.candidates, key=lambda candidate: candidate.filtered_log_prob)
            if choice is None and len(nodes) < len(path) and path[len(nodes)].piece.id != best.piece.id:
                parting, choice = len(nodes), best
            if (child := children.get((expansion.node, best.piece.id))) is None:
                break
            nodes.append(child)
        return GreedyPath(tuple(nodes), parting, choice)
