"""How the hypotheses stood after any step of a search."""

from dataclasses import dataclass, replace
from typing import Literal

from beamscope.engine.events import LENGTH_LIMIT, Fate, Node
from beamscope.engine.trace import Trace

State = Literal["finished", "cut off", "live", "pruned", "not drawn"]
DROPPED = ("pruned", "not drawn")


@dataclass(frozen=True)
class Standing:
    node: Node
    state: State
    score: float  # With the length penalty applied to unfinished ones too, so that all compare.


def is_final(trace: Trace, cursor: int) -> bool:
    return trace.finished is not None and cursor >= len(trace.steps)


def standings(trace: Trace, cursor: int) -> list[Standing]:
    """After `cursor` steps: finished and live hypotheses, best first, then those just pruned.

    Once the search is over, only its results.
    """
    if cursor == 0 or not trace.steps:
        return []
    if is_final(trace, cursor):
        return [
            replace(standing_of(trace, trace.node(each.node)), score=each.score) for each in trace.hypotheses
        ]
    latest = trace.steps[cursor - 1].nodes
    is_deep = trace.signature.decoding.strategy == "exact"  # The node being explored then leads.
    running = [
        standing_of(trace, node) for node in (*pool(trace, cursor), *latest) if node.fate is not Fate.BANNED
    ]
    unique = {standing.node.id: standing for standing in running}.values()
    return sorted(
        unique, key=lambda each: (each.state in DROPPED, is_deep and each.state != "live", -each.score)
    )


def pool(trace: Trace, cursor: int) -> list[Node]:
    """The finished hypotheses that the search still holds, best first."""
    finished = [node for step in trace.steps[:cursor] for node in step.nodes if node.fate is Fate.FINISHED]
    decoding = trace.signature.decoding
    return sorted(finished, key=lambda node: -node.score)[: decoding.beams or decoding.samples or 1]


def standing_of(trace: Trace, node: Node) -> Standing:
    if node.fate is Fate.FINISHED:
        return Standing(node, "cut off" if node.reason == LENGTH_LIMIT else "finished", node.score)
    alpha = trace.signature.decoding.length_penalty or 0.0
    dropped: State = "not drawn" if node.reason == "not drawn" else "pruned"
    return Standing(node, "live" if node.fate is Fate.KEPT else dropped, node.score / node.depth**alpha)
