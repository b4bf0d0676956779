"""Searching again, with terms, when a search has lost or changed what has one right answer."""

from collections.abc import Callable

from beamscope.engine.decoding import MOST_TERMS, Decoding
from beamscope.engine.events import Guard
from beamscope.engine.models.lexicon import UNKNOWN_LETTER
from beamscope.engine.models.protocol import Prompt
from beamscope.engine.quality.unit_terms import count_unkept, has_amounts, unit_terms
from beamscope.engine.text.gaps import UNKNOWN_MARK
from beamscope.engine.text.stand_ins import lost
from beamscope.engine.text.terms import LONGEST_TERM, Term
from beamscope.engine.trace import Trace

_ROUNDS = 3
_FEW_WORDS = 3  # Given so few, a model may write nothing but unknown tokens.
_HARM = ("repetition", "length-limit")  # The flags of a search that was forced too hard.
_MEANING = ("number", "negation", "omission", "addition", "term")


def may_need_guard(text: str, prompt: Prompt, decoding: Decoding) -> bool:
    """Whether a search may have to be repeated with terms. Only beam search can take them."""
    if decoding.strategy != "beam" or decoding.end_after_prefix:
        return False
    shown = prompt.presentation
    is_short = bool(shown.source) and len(text.split()) <= _FEW_WORDS
    return is_short or any(each.name for each in shown.stand_ins) or has_amounts(text, shown.languages[0])


def guarded(trace: Trace, search: Callable[[Guard], Trace]) -> Trace:
    """Repeat a search with terms that mend its faults, and return the best of the attempts.

    `trace` is the first attempt. A later one wins only if it has fewer faults and no more harmful flags.
    """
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
        if _is_better(latest, best) and _count(latest, _HARM) <= _count(trace, _HARM):
            best = latest
    return best


def guard_options(decoding: Decoding, guard: Guard | None) -> dict[str, tuple[str, ...]]:
    """The decoding options that add a guard's terms to the user's. The user's win a conflict."""
    if guard is None:
        return {}
    required = [t for t in guard.require if not any(Term(own).rules_out(Term(t)) for own in decoding.ban)]
    require = _joined(decoding.require, tuple(required))[: MOST_TERMS["require"]]
    banned = [t for t in guard.ban if not any(Term(t).rules_out(Term(each)) for each in require)]
    return {"require": require, "ban": _joined(decoding.ban, tuple(banned))[: MOST_TERMS["ban"]]}


def _faults(trace: Trace) -> Guard:
    """The terms to require and to ban, so that another search avoids this one's faults."""
    if _is_blank(trace):
        source = trace.source.strip()  # A lone word that a model cannot translate is best left as it is.
        is_word = source.isascii() and source.isalpha() and len(source) <= LONGEST_TERM
        shown = source.capitalize() if trace.started.capitals else source
        return Guard((shown,) if is_word else (), (f"{UNKNOWN_LETTER}*",))
    units = unit_terms(trace.started, trace.best)
    return Guard(_lost(trace) + units.require, units.ban)


def _is_blank(trace: Trace) -> bool:
    """Whether it answers words with punctuation alone, or mostly with unknown tokens."""
    if any(map(str.isalpha, trace.source)) and not any(map(str.isalnum, trace.best.text)):
        return True
    words = trace.best.text.split()
    return 2 * words.count(UNKNOWN_MARK) > len(words) and UNKNOWN_MARK not in trace.source


def _lost(trace: Trace) -> tuple[str, ...]:
    written = "".join(token.text for token in trace.best.tokens if token.span)
    return tuple(each.name for each in lost(written, trace.started.stand_ins))


def _is_better(trace: Trace, other: Trace) -> bool:
    """Whether `trace` loses fewer stand-ins, or else keeps more units with no new error of meaning."""
    if _is_blank(trace) or _is_blank(other):
        return not _is_blank(trace)
    if len(_lost(trace)) != len(_lost(other)):
        return len(_lost(trace)) < len(_lost(other))
    ours, theirs = (count_unkept(each.started, each.best) for each in (trace, other))
    return ours < theirs and all(_count(trace, (kind,)) <= _count(other, (kind,)) for kind in _MEANING)


def _count(trace: Trace, kinds: tuple[str, ...]) -> int:
    return sum(flag.kind in kinds for flag in trace.flags)


def _joined(*terms: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(term for each in terms for term in each))
