"""Why a given translation is not a search's output."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from beamscope.engine.analysis.narration import filter_name, margin_text, percent
from beamscope.engine.analysis.units import Branch
from beamscope.engine.events import ROOT, Expansion, Fate, Node, Step, Token
from beamscope.engine.text.spelling import as_tokens
from beamscope.engine.text.terms import Term
from beamscope.engine.trace import Trace

Verdict: TypeAlias = Literal["found", "search-error", "model-error"]

WIDTHS = (1, 2, 3, 4, 5, 6, 8, 12, 16, 24, 32, 48, 64)
"""Those tried after a search error. A wider beam may lose what a narrower one finds."""

TIE = 1e-5


@dataclass(frozen=True)
class Explanation:
    """Beam searches are judged by their own score, and other strategies by log-probability."""

    verdict: Verdict
    output: str  # The search's own.
    log_prob: float
    score: float  # -inf if the search's filters or terms rule it out.
    best_score: float  # The output's.
    lost_at_step: int | None  # The first token that the search did not follow.
    margin: float | None  # How far it then fell short, if it was pruned.
    tokens: tuple[Token, ...]
    node: int  # Where it ends in the trace's tree.
    reasons: tuple[str, ...]  # Sentences: the verdict, where it was lost, what cost most.
    width: int | None = None  # After a search error, the narrowest beam tried that finds it.
    is_widened: bool = False  # Whether other widths have been tried.

    @property
    def message(self) -> str:
        found = (
            f"A beam of width {self.width} finds it."
            if self.width
            else f"No width tried, up to {WIDTHS[-1]}, finds it."
        )
        return " ".join((self.reasons[0], *[found] * self.is_widened, *self.reasons[1:]))


def tokens_of(trace: Trace, translation: str) -> tuple[int, ...] | None:
    """If the search wrote this text, its own tokens for it, which a tokenizer might not choose."""
    same = (each for each in trace.hypotheses if each.tokens and each.text.split() == translation.split())
    return next((tuple(token.id for token in each.tokens) for each in same), None)


def judge(trace: Trace, walk: Sequence[Step]) -> Explanation:
    """`walk` follows the given translation. What the search lacks of it is grafted onto the trace."""
    given = [step.nodes[0] for step in walk]
    shared, rejected = _in_tree(trace, given)
    lost = given[len(shared)] if len(shared) < len(given) else None
    margin = _margin(trace, given, len(shared), rejected) if lost else None
    branch = Branch(trace, _graft(trace, walk, shared, margin))
    is_beam = trace.signature.decoding.beams is not None
    last, best = branch.nodes[-1], trace.best.score if is_beam else trace.best.log_prob
    obstacle = _obstacle(trace, given, branch.text) if lost else ""
    score = -math.inf if obstacle and is_beam else last.score if is_beam else last.total_log_prob
    verdict: Verdict = "search-error" if score > best + TIE else "model-error"
    verdict = "found" if branch.text == trace.best.text else verdict
    if verdict == "found":
        lost, margin, obstacle = None, None, ""
    reasons = (
        _verdict(verdict, score, best, is_beam),
        obstacle or _departure(trace, branch, lost, margin) * (verdict != "found"),
        _costs(branch),
    )
    step = lost.depth if lost else None
    return Explanation(
        verdict,
        trace.best.text,
        last.total_log_prob,
        score,
        best,
        step,
        margin,
        as_tokens(branch.nodes, branch.spelling),
        last.id,
        tuple(filter(None, reasons)),
    )


def _in_tree(trace: Trace, given: Sequence[Node]) -> tuple[list[Node], Node | None]:
    """The longest path of the search that agrees with it, and the rejected node that would have come next."""
    reached, deepest = {ROOT}, ROOT
    rejected: dict[int, Node] = {}  # By parent.
    depth = 0
    for node in (node for step in trace.steps for node in step.nodes):
        if (
            node.parent in reached
            and node.depth <= len(given)
            and node.piece.id == given[node.depth - 1].piece.id
        ):
            if node.fate not in (Fate.KEPT, Fate.FINISHED):
                rejected[node.parent] = node
                continue
            reached.add(node.id)
            if node.depth > depth:
                deepest, depth = node.id, node.depth
    return trace.path(deepest), rejected.get(deepest)


def _margin(trace: Trace, given: Sequence[Node], shared: int, rejected: Node | None) -> float | None:
    decoding, lost = trace.signature.decoding, given[shared]
    if rejected:
        return rejected.margin if rejected.fate is Fate.PRUNED and not rejected.reason else None
    is_plain = decoding.strategy in ("beam", "greedy") and not decoding.require
    if not is_plain or lost.filtered_log_prob == -math.inf or lost.depth > len(trace.steps):
        return None
    rivals = [node for node in trace.steps[shared].nodes if node.fate is not Fate.BANNED]
    taken = [node for node in rivals if node.fate is not Fate.PRUNED]
    # To end, a candidate must rank within the width. To go on, it must beat the last one kept.
    last = rivals[: decoding.beams or 1][-1] if lost is given[-1] else taken[-1]
    needed, own = (
        sum(n.filtered_log_prob for n in path) for path in (trace.path(last.id), given[: shared + 1])
    )
    return max(needed - own, 0.0)


def _graft(trace: Trace, walk: Sequence[Step], shared: Sequence[Node], margin: float | None) -> int:
    """Returns the id of its last node."""
    parent = shared[-1].id if shared else ROOT
    free = 1 + max(node.id for step in trace.steps for node in step.nodes)
    nodes: list[Node] = []
    expansions: list[Expansion] = []
    for number, step in enumerate(walk[len(shared) :], free):
        expansions.append(replace(step.expansions[0], node=parent))
        nodes.append(replace(step.nodes[0], id=number, parent=parent, margin=None if nodes else margin))
        parent = number
    trace.graft(nodes, expansions)
    return parent


def _obstacle(trace: Trace, given: Sequence[Node], text: str) -> str:
    if removed := next((node for node in given if node.filtered_log_prob == -math.inf), None):
        return f"At step {removed.depth} it is ruled out by {filter_name(removed.reason)}."
    missing = [term for term in trace.signature.decoding.require if not Term(term).is_in(text)]
    return f"It lacks the required term “{missing[0]}”." if missing else ""


def _verdict(verdict: Verdict, score: float, best: float, is_beam: bool) -> str:
    figures = f"{'score' if is_beam else 'log-probability'} {score:.3f} against {best:.3f}".replace(
        " -", " −"
    )
    if verdict == "found":
        return "Found: this is the output."
    if verdict == "search-error":
        return f"Search error: the model prefers it to the output ({figures}), but the search missed it."
    if score == -math.inf:
        return "With these settings no search can find it."
    return f"Model error: the model prefers its own output ({figures}), so a better search would not help."


def _departure(trace: Trace, branch: Branch, lost: Node | None, margin: float | None) -> str:
    if lost is None:
        return "It stayed in the search to the end, and was outranked."
    unit = next(unit for unit in branch.units(False) if lost.depth - 1 in unit.tokens)
    where = f"step {lost.depth}, at " + (f"“{unit.label}”" if unit.span else "its end")
    if trace.signature.decoding.strategy == "exact":
        where = "token" + where.removeprefix("step")
    elif lost.depth > len(trace.steps):
        return f"It was still in the beam when the search stopped, before {where}."
    return f"It left the search at {where}" + ("." if margin is None else f", {margin_text(margin)} short.")


def _costs(branch: Branch) -> str:
    costly = sorted(branch.units(False), key=branch.log_prob)[:3]
    names = [
        f"{f'“{unit.label}”' if unit.span else unit.label} ({percent(branch.log_prob(unit))})"
        for unit in costly
        if branch.log_prob(unit) < math.log(0.5)
    ]
    unknown = any(node.piece.kind == "unknown" for node in branch.nodes)
    caution = " The model has no token for one of its characters." * unknown
    return (f"Costliest: {', '.join(names)}." * bool(names) + caution).strip()
