"""Why a given translation is not a search's output."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

from beamscope.engine.analysis.narration import filter_name, margin_text, percent
from beamscope.engine.analysis.units import Branch
from beamscope.engine.decoding import Decoding
from beamscope.engine.events import ROOT, Expansion, Fate, Node, Piece, Started, Step, Token
from beamscope.engine.text.spelling import as_tokens, spell
from beamscope.engine.text.stand_ins import lost as lost_stand_ins
from beamscope.engine.text.terms import Term
from beamscope.engine.trace import Trace

Verdict: TypeAlias = Literal["found", "search-error", "model-error"]

WIDTHS = (1, 2, 3, 4, 5, 6, 8, 12, 16, 24, 32, 48, 64)
"""Those tried when a score prefers the given translation. A wider beam may lose what a narrower one finds."""

TIE = 1e-5
_CUTS = ("top-k", "top-p")  # The filters that are a sampler's way to prune, and no rule about the text.


@dataclass(frozen=True)
class Followed:
    """A given translation, as the model wrote it under a search's filters."""

    translation: str
    steps: list[Step]
    decoding: Decoding  # The search's options, with the terms of its guard.
    length_penalty: float  # The search's own if it has one, else the model's default for beam search.
    forced: int  # How many first tokens are forced on the model, and so cost a beam search nothing.

    @property
    def nodes(self) -> list[Node]:
        return [step.nodes[0] for step in self.steps]


class Trials(NamedTuple):
    """Beam searches to try, in order. A width of None is the model's default."""

    widths: tuple[int | None, ...]
    length_penalty: float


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
    judgement: str  # The verdict with its numbers, and another score's if that disagrees.
    details: str  # Where it was lost, what cost most, and how it was read.
    trials: Trials | None = None  # The searches that may find it and are yet to be tried.
    width: int | None = None  # The narrowest beam tried that finds it.
    finding: str = ""  # What came of the trials.

    @property
    def message(self) -> str:
        return " ".join(filter(None, (self.judgement, self.finding, self.details)))

    def after_trials(self, width: int | None) -> "Explanation":
        assert self.trials is not None
        penalty = f"length penalty {self.trials.length_penalty:g}"
        if width:
            finding = f"Beam search finds it, with width {width} and {penalty}."
        elif self.trials.widths == WIDTHS:
            finding = f"No beam tried finds it, up to width {WIDTHS[-1]} with {penalty}."
        else:
            finding = ""
        return replace(self, trials=None, width=width, finding=finding)


class _Scores(NamedTuple):
    """Of the given translation and the output, by log-probability over length to the power `penalty`."""

    penalty: float
    given: float
    output: float

    @property
    def prefer_given(self) -> bool:
        return self.given > self.output + TIE

    @property
    def name(self) -> str:
        plain = {0.0: "log-probability", 1.0: "log-probability per token"}
        return plain.get(self.penalty, f"log-probability with length penalty {self.penalty:g}")

    @property
    def figures(self) -> str:
        given, output = (f"{score:z.3f}".replace("-", "−") for score in (self.given, self.output))
        side = "higher" if self.prefer_given else "no higher" if given == output else "lower"
        return f"yours scores {side} (yours {given}, the output {output})"


def tokens_of(trace: Trace, translation: str) -> tuple[int, ...] | None:
    """If the search wrote this text, its own tokens for it, which a tokenizer might not choose."""
    same = (each for each in trace.hypotheses if each.tokens and each.text.split() == translation.split())
    return next((tuple(token.id for token in each.tokens) for each in same), None)


def judge(trace: Trace, followed: Followed) -> Explanation:
    """What the search lacks of the given translation is grafted onto the trace."""
    given, best = followed.nodes, trace.best
    shared, rejected = _in_tree(trace, given)
    lost = given[len(shared)] if len(shared) < len(given) else None
    margin = _margin(trace, followed, len(shared), rejected) if lost else None
    branch = Branch(trace, _graft(trace, followed.steps, shared, margin))
    last, is_beam = branch.nodes[-1], followed.decoding.beams is not None
    is_output = branch.text == best.text or last.id == best.node
    output = [node.piece for node in trace.path(best.node)]
    barrier = obstacle(trace.started, followed, output) if lost and not is_output else ""
    if is_beam:
        own = _Scores(followed.length_penalty, last.score, best.score)
    else:
        own = _Scores(0.0, last.total_log_prob, best.log_prob)

    verdict: Verdict
    trials = None
    if is_output:
        verdict, judgement, lost, margin = "found", "Found: this is the output.", None, None
    elif barrier:
        verdict, judgement = "model-error", f"Ruled out: this search could not choose it. {barrier}"
    else:
        verdict = "search-error" if own.prefer_given else "model-error"
        other = _other_scores(trace, followed)
        judgement, trials = _judgement(own, other, is_beam), _trials(own, other, is_beam)
    departure = "" if is_output or barrier else _departure(trace, branch, lost, margin)
    details = (departure, _costs(branch), _reading(branch, followed.translation))
    return Explanation(
        verdict,
        best.text,
        last.total_log_prob,
        -math.inf if barrier else own.given,
        own.output,
        lost.depth if lost else None,
        margin,
        as_tokens(branch.nodes, branch.spelling),
        last.id,
        judgement,
        " ".join(filter(None, details)),
        trials,
    )


def obstacle(started: Started, followed: Followed, output: Sequence[Piece]) -> str:
    """Why the filters or terms of the search that wrote `output` rule a translation out; empty if none do."""
    nodes, decoding, own = followed.nodes, followed.decoding, started.signature.decoding
    pieces = [node.piece for node in nodes]
    for node in nodes:
        if node.filtered_log_prob == -math.inf and node.reason not in _CUTS:
            guarded = [term for term in decoding.ban if term not in own.ban]
            if term := next((each for each in guarded if _has(pieces[: node.depth], each, started)), None):
                return f"It has “{term}”, which was banned so that the source’s unit or currency is kept."
            return f"At step {node.depth} it is removed by {filter_name(node.reason)}."
    literals = {each.name: started.source[slice(*each.span)] for each in started.stand_ins}
    for term in decoding.require:
        if _has(output, term, started) and not _has(pieces, term, started):
            if term in own.require:
                return f"It lacks the required term “{term}”."
            return f"It lacks “{literals.get(term, term)}”, which the search was made to keep."
    return ""


def _has(pieces: Sequence[Piece], term: str, started: Started) -> bool:
    """Whether a term is in a text, as the model wrote it or with the source's own put back."""
    spelling = spell(pieces, started)
    return Term(term).is_in("".join(spelling.own)) or Term(term).is_in(spelling.text)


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


def _margin(trace: Trace, followed: Followed, shared: int, rejected: Node | None) -> float | None:
    decoding, given = followed.decoding, followed.nodes
    lost = given[shared]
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


def _graft(trace: Trace, steps: Sequence[Step], shared: Sequence[Node], margin: float | None) -> int:
    """Add the given translation's steps to the trace after `shared`, and return its last node's id."""
    parent = shared[-1].id if shared else ROOT
    free = 1 + max(node.id for step in trace.steps for node in step.nodes)
    nodes: list[Node] = []
    expansions: list[Expansion] = []
    for number, step in enumerate(steps[len(shared) :], free):
        expansions.append(replace(step.expansions[0], node=parent))
        nodes.append(replace(step.nodes[0], id=number, parent=parent, margin=None if nodes else margin))
        parent = number
    trace.graft(nodes, expansions)
    return parent


def _other_scores(trace: Trace, followed: Followed) -> _Scores:
    """By log-probability after a beam search, and by beam search's score after any other."""
    paths = followed.nodes, trace.path(trace.best.node)
    if followed.decoding.beams is not None:
        return _Scores(0.0, *(path[-1].total_log_prob for path in paths))
    penalty = followed.length_penalty
    scores = (sum(node.log_prob for node in path[followed.forced :]) / len(path) ** penalty for path in paths)
    return _Scores(penalty, *scores)


def _judgement(own: _Scores, other: _Scores, is_beam: bool) -> str:
    score = f"this search’s score, {own.name}" if is_beam else own.name
    if own.prefer_given:
        verdict = f"Search error by {score}: {own.figures}, but the search did not choose it."
    else:
        verdict = f"Model error by {score}: {own.figures}."
    if other.prefer_given == own.prefer_given:
        return verdict
    user = "Greedy and exact search go" if is_beam else "Beam search goes"
    return f"{verdict} {user} by {other.name}, which judges differently: {other.figures}."


def _trials(own: _Scores, other: _Scores, is_beam: bool) -> Trials | None:
    """Under a score that prefers the given translation, and beam search's usual one before all."""
    usual, plain = (own, other) if is_beam else (other, own)
    for scores in (usual, plain):
        if scores.prefer_given:
            return Trials(WIDTHS, scores.penalty)
    # A beam may lose the output that outscores it, and so find it all the same.
    return None if is_beam else Trials((None,), usual.penalty)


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
    return f"Costliest: {', '.join(names)}." if names else ""


def _reading(branch: Branch, translation: str) -> str:
    """How what the model scored differs from what was typed."""
    started, notes = branch.trace.started, []
    if any(node.piece.kind == "unknown" for node in branch.nodes):
        notes.append("The model has no token for one of its characters.")
    elif (started.stand_ins or started.capitals) and branch.text.split() != translation.split():
        notes.append(f"It is judged as “{branch.text}”.")
    if started.capitals:
        notes.append("The model reads and writes the capitals in sentence case.")
    for each in lost_stand_ins("".join(branch.spelling.own), started.stand_ins)[:1]:
        literal = started.source[slice(*each.span)]
        notes.append(f"The model sees “{literal}” only as “{each.name}”, which is put back unchanged.")
    return " ".join(notes)
