"""The search tree folded into strands: one for each hypothesis, from its fork to its end.

Every node is in exactly one strand. The first is the winner's, or the leader's until the search ends, and
runs from the root. Each other begins where its hypothesis leaves a better one.
"""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from beamscope.engine.analysis.race import SURVIVING, Race
from beamscope.engine.analysis.standings import is_final, standing_of, standings
from beamscope.engine.events import LENGTH_LIMIT, ROOT, Fate, Node
from beamscope.engine.trace import Trace

Ending: TypeAlias = Literal[
    "finished", "cut off", "live", "unfinished", "pruned", "not drawn", "banned", "given"
]


@dataclass(frozen=True, eq=False)
class Strand:
    nodes: tuple[Node, ...]
    parent: "Strand | None"  # The strand that it forks from. None for the first.
    shared: int  # How many tokens its hypothesis has in common with the first strand.
    ending: Ending  # "unfinished" was still live when the search stopped.
    # Finished or live: its score below the first's in the standings, with the length penalty.
    # Unfinished: its running score behind the leader's, in nats.
    # Pruned, not drawn or given: how far it fell short of being kept. None where the trace does not tell.
    margin: float | None
    rank: int | None = None  # From 1, among the results of a search that has ended.

    @property
    def tip(self) -> Node:
        return self.nodes[-1]

    @property
    def was_kept(self) -> bool:
        """False for a candidate that was rejected at once."""
        return self.nodes[0].fate not in (Fate.PRUNED, Fate.BANNED)


def fold(trace: Trace, cursor: int, race: Race | None = None) -> list[Strand]:
    """After `cursor` steps: the leader, the other results by rank, then the rest, longest lived first.

    `race` is that of the same steps, if the caller has it already.
    """
    table = [each for each in standings(trace, cursor) if each.node.fate in SURVIVING]
    ranking = [each.node for each in table]
    if not ranking:
        return []
    endings = _Endings(trace, cursor, race or Race(trace, cursor), table[0].score)
    nodes = [node for step in trace.steps[:cursor] for node in step.nodes]
    parents = {node.parent for node in nodes}
    tips = sorted(
        (node for node in nodes if node.id not in parents),
        key=lambda node: (node.fate is not Fate.FINISHED, -_lifetime(node), -node.depth, -node.score),
    )
    known = {node.id for node in nodes} | {ROOT}
    is_given_shown = bool(trace.given) and trace.given[0].parent in known
    given = [node for node in trace.given if is_given_shown and (endings.is_final or node.depth <= cursor)]

    strands: list[Strand] = []
    owners: dict[int, Strand] = {}
    for tip in (*ranking, *tips, *given[-1:]):
        own, node_id = [], tip.id
        while node_id != ROOT and node_id not in owners:
            own.append(trace.node(node_id))
            node_id = own[-1].parent
        if own:
            own.reverse()
            parent = owners.get(node_id, strands[0]) if strands else None
            shared = len(own) if parent is None else parent.shared if parent.parent else own[0].depth - 1
            strands.append(Strand(tuple(own), parent, shared, *endings.of(tip), endings.ranks.get(tip.id)))
            owners.update((node.id, strands[-1]) for node in own)
    return strands


def _lifetime(tip: Node) -> int:
    return tip.depth if tip.fate in SURVIVING else tip.depth - 1


class _Endings:
    """What became of the hypothesis that ends at a node, and by what margin."""

    def __init__(self, trace: Trace, cursor: int, race: Race, best_score: float) -> None:
        self._trace, self._race, self._best_score = trace, race, best_score
        self.is_final = is_final(trace, cursor)
        results = trace.hypotheses if self.is_final else ()
        self.ranks = {each.node: rank for rank, each in enumerate(results, 1)}
        self._scores = {each.node: each.score for each in results}
        self._latest = {node.id for node in trace.steps[cursor - 1].nodes}

    def of(self, tip: Node) -> tuple[Ending, float | None]:
        if tip.fate is Fate.FINISHED:
            return "cut off" if tip.reason == LENGTH_LIMIT else "finished", self._below_best(tip)
        if tip.fate is Fate.GIVEN:
            return "given", self._trace.given[0].margin
        if tip.fate is Fate.BANNED:
            return "banned", None
        if tip.fate is Fate.PRUNED:
            return "not drawn" if tip.reason == "not drawn" else "pruned", tip.margin
        if tip.id in self._latest or self._trace.expansion(tip.id) is None:
            return (
                ("unfinished", self._race.behind(tip)) if self.is_final else ("live", self._below_best(tip))
            )
        return "pruned", self._short_of_the_cut(tip)

    def _below_best(self, tip: Node) -> float | None:
        is_by_utility = self._trace.signature.decoding.strategy == "mbr"
        if self.is_final and is_by_utility and tip.id not in self._scores:
            return None
        return self._best_score - self._scores.get(tip.id, standing_of(self._trace, tip).score)

    def _short_of_the_cut(self, tip: Node) -> float | None:
        """For a hypothesis so far behind that the beam did not record its best continuation as a node."""
        expansion = self._trace.expansion(tip.id)
        if self._trace.signature.decoding.strategy != "beam" or expansion is None or tip.note:
            return None  # Groups and banks each have a cut of their own.
        kept = [node.score for node in self._trace.steps[tip.depth].nodes if node.fate is Fate.KEPT]
        onward = [each.filtered_log_prob for each in expansion.candidates if each.piece.kind != "end"]
        return min(kept) - tip.score - max(onward) if kept and onward else None
