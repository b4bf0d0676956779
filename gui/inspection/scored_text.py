"""A hypothesis as the editors show it: its text, its doubtful words, its risk and its flags."""

from dataclasses import dataclass

from beamscope.engine.alignment.links import link_words
from beamscope.engine.analysis.evidence import evidence_of
from beamscope.engine.analysis.units import Branch
from beamscope.engine.events import Fate, Flag, Review, Span, Word
from beamscope.engine.text.words import group_words
from beamscope.engine.trace import Trace


@dataclass(frozen=True)
class Scored:
    span: Span
    log_prob: float
    word: Word | None = None  # Only a whole word of a translation has a risk and an origin.

    @classmethod
    def of(cls, word: Word) -> "Scored":
        return cls(word.span, word.log_prob, word)


@dataclass(frozen=True)
class ScoredText:
    text: str
    words: tuple[Scored, ...] = ()
    flags: tuple[Flag, ...] = ()
    risk: float | None = None
    is_calibrated: bool = False


def of_result(trace: Trace, chosen: int | None) -> ScoredText:
    """A finished search's best hypothesis, or the alternative that ends at a chosen node."""
    return _of_best(trace) if chosen is None else of_branch(Branch(trace, chosen), subwords=False)


def _of_best(trace: Trace) -> ScoredText:
    """The best hypothesis, from the result alone, so the trace need not have recorded its steps."""
    if review := _review_of_best(trace):
        words = tuple(map(Scored.of, review.words))
        return ScoredText(trace.best.text, words, trace.flags, review.risk, review.is_calibrated)
    tokens = trace.best.tokens
    grouped = group_words(trace.best.text, [token.span for token in tokens])
    scored = (Scored(word.span, sum(tokens[index].log_prob for index in word.tokens)) for word in grouped)
    return ScoredText(trace.best.text, tuple(scored), trace.flags)


def of_branch(branch: Branch, subwords: bool) -> ScoredText:
    trace = branch.trace
    if trace.finished and not trace.steps:
        return _of_best(trace)
    flags: tuple[Flag, ...] = ()
    review = None
    if trace.finished and branch.tip == trace.best.node:
        review, flags = _review_of_best(trace), trace.flags
    elif trace.finished and _is_whole(branch):  # Flags are too slow to find while a search is drawn.
        from beamscope.engine.quality.review import review_branch

        review, flags = review_branch(branch)
    risk = review.risk if review else None  # Only a finished translation has one.
    if review is None and not subwords and trace.signature.task == "translate":
        review = _judged(branch)
    if review and not subwords:
        words = tuple(map(Scored.of, review.words))
    else:
        words = tuple(
            Scored(unit.span, branch.log_prob(unit)) for unit in branch.units(subwords) if unit.span
        )
    return ScoredText(branch.text, words, flags, risk, bool(review and review.is_calibrated))


def _is_whole(branch: Branch) -> bool:
    last = branch.nodes[-1:]
    return bool(last) and (last[0].fate is Fate.FINISHED or last == list(branch.trace.given[-1:]))


def _review_of_best(trace: Trace) -> Review | None:
    """A stored review that is not calibrated may have an earlier version's scale, so it is made anew."""
    if trace.review and not trace.review.is_calibrated and trace.steps:
        return _judged(Branch(trace, trace.best.node))
    return trace.review


def _judged(branch: Branch) -> Review:
    from beamscope.engine.quality.review import judge  # Kept out of the first paint.

    evidence = evidence_of(branch)
    return judge(evidence, link_words(evidence))
