"""Searching again, with terms, when a search has lost or changed what has one right answer."""

from collections.abc import Callable

from beamscope.engine.decoding import MOST_TERMS, Decoding
from beamscope.engine.events import Guard
from beamscope.engine.models.protocol import Prompt
from beamscope.engine.text.stand_ins import lost
from beamscope.engine.text.terms import Term
from beamscope.engine.trace import Trace

_ROUNDS = 3
_HARM = ("repetition", "length-limit")  # The flags of a search that was forced too hard.


def may_need_guard(text: str, prompt: Prompt, decoding: Decoding) -> bool:
    """Only beam search can be given terms. The other strategies are shown as they are, with flags."""
    if decoding.strategy != "beam" or decoding.end_after_prefix:
        return False
    return any(each.name for each in prompt.presentation.stand_ins)


def guarded(trace: Trace, search: Callable[[Guard], Trace]) -> Trace:
    """The first search, or else the one with a guard that has the fewest faults and does no harm."""
    best, latest, guard = trace, trace, Guard()
    for _ in range(_ROUNDS):
        faults = _faults(latest)
        if not (faults.require or faults.ban):
            break
        # A search that has been given some stand-ins may lose others.
        names = tuple(each.name for each in trace.started.stand_ins if each.name)
        tighter = Guard(_joined(guard.require, names, faults.require), _joined(guard.ban, faults.ban))
        if tighter == guard:
            break
        latest = search(guard := tighter)
        if _count(latest) < _count(best) and _harm(latest) <= _harm(trace):
            best = latest
    return best


def guard_options(decoding: Decoding, guard: Guard | None) -> dict[str, tuple[str, ...]]:
    """A search's terms with those of a guard. The user's own outrank them."""
    if guard is None:
        return {}
    required = [t for t in guard.require if not any(Term(own).rules_out(Term(t)) for own in decoding.ban)]
    require = _joined(decoding.require, tuple(required))[: MOST_TERMS["require"]]
    banned = [t for t in guard.ban if not any(Term(t).rules_out(Term(each)) for each in require)]
    return {"require": require, "ban": _joined(decoding.ban, tuple(banned))[: MOST_TERMS["ban"]]}


def _faults(trace: Trace) -> Guard:
    """The terms that would mend a search's output."""
    written = "".join(token.text for token in trace.best.tokens if token.span)
    return Guard(tuple(each.name for each in lost(written, trace.started.stand_ins)))


def _count(trace: Trace) -> int:
    faults = _faults(trace)
    return len(faults.require) + len(faults.ban)


def _harm(trace: Trace) -> int:
    return sum(flag.kind in _HARM for flag in trace.flags)


def _joined(*terms: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(term for each in terms for term in each))
