"""A hypothesis as the editors show it: its text, its doubtful words, its risk and its flags."""

from dataclasses import dataclass

from beamscope.engine.alignment.links import link_words
from beamscope.engine.analysis.evidence import evidence_of
from beamscope.engine.analysis.review import review_branch
from beamscope.engine.analysis.risk import word_risks
from beamscope.engine.analysis.units import Branch
from beamscope.engine.events import Fate, Flag, Span
from beamscope.engine.text.words import group_words
from beamscope.engine.trace import Trace


@dataclass(frozen=True)
class Scored:
    span: Span
    log_prob: float
    risk: float | None = None  # Only a whole word of a translation has one.


@dataclass(frozen=True)
class Rendition:
    text: str
    words: tuple[Scored, ...] = ()
    flags: tuple[Flag, ...] = ()
    risk: float | None = None


def of_result(trace: Trace, chosen: int | None) -> Rendition:
    """A finished search's best hypothesis, or the alternative that ends at a chosen node."""
    return _of_best(trace) if chosen is None else of_branch(Branch(trace, chosen), subwords=False)


def _of_best(trace: Trace) -> Rendition:
    """Needs no recorded search."""
    if review := trace.review:
        words = tuple(Scored(word.span, word.log_prob, word.risk) for word in review.words)
        return Rendition(trace.best.text, words, trace.flags, review.risk)
    tokens = trace.best.tokens
    grouped = group_words(trace.best.text, [token.span for token in tokens])
    scored = (Scored(word.span, sum(tokens[index].log_prob for index in word.tokens)) for word in grouped)
    return Rendition(trace.best.text, tuple(scored), trace.flags)


def of_branch(branch: Branch, subwords: bool) -> Rendition:
    trace = branch.trace
    if trace.finished and not trace.steps:
        return _of_best(trace)
    flags: tuple[Flag, ...] = ()
    review = None
    if trace.finished and branch.tip == trace.best.node:
        review, flags = trace.review, trace.flags
    elif branch.nodes and (
        branch.nodes[-1].fate is Fate.FINISHED or branch.nodes[-1:] == list(trace.given[-1:])
    ):
        review, flags = review_branch(branch)
    units = [unit for unit in branch.units(subwords) if unit.span]
    risks: list[float | None] = [None] * len(units)
    if not subwords and review:
        risks = [word.risk for word in review.words]
    elif not subwords and trace.signature.task == "translate":
        evidence = evidence_of(branch)
        risks = word_risks(evidence, link_words(evidence)).tolist()
    words = (Scored(u.span, branch.log_prob(u), risk) for u, risk in zip(units, risks, strict=True) if u.span)
    return Rendition(branch.text, tuple(words), flags, review.risk if review else None)
