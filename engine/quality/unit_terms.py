"""The terms that make a search keep a unit or currency that it has changed."""

from decimal import Decimal

import regex
from babel.numbers import format_decimal

from beamscope.engine import languages
from beamscope.engine.events import Guard, Hypothesis, Started
from beamscope.engine.quality.literal_flags import without_literals
from beamscope.engine.quality.quantities import Quantity, changes, quantities, unmatched
from beamscope.engine.quality.terms import term_spans
from beamscope.engine.quality.unit_names import kind_of, name_for
from beamscope.engine.text.spans import overlaps
from beamscope.engine.text.terms import Term


def has_amounts(source: str, language: str) -> bool:
    """Whether a number in it has a unit, a currency or a scale."""
    return bool(language) and any(each.number for each in quantities(source, language))


def unit_terms(started: Started, hypothesis: Hypothesis) -> Guard:
    """For each amount whose unit changed: the amount with the right unit, and the wrong word to ban.

    What the user has typed, required or banned is left as it is.
    """
    if not started.source_language:
        return Guard()
    source, text = without_literals(started, hypothesis.text)
    written = "".join(token.text for token in hypothesis.tokens if token.span)
    decoding, pair = started.signature.decoding, (started.source_language, started.target_language)
    own = [
        (0, len(decoding.prefix.strip())),
        *(span for term in decoding.require for span in term_spans(Term(term), text, started)),
    ]
    needed = {meaning for each in quantities(source, pair[0]) for meaning in each.name.meanings}
    require, ban = [], []
    for change in changes(source, text, *pair):
        right, wrong = change.source, change.target
        if not (right.number and wrong and wrong.number) or overlaps(wrong.name.span, own):
            continue
        term = _corrected(right, wrong, text, written, pair[1])
        if term and not any(Term(each).rules_out(Term(term)) for each in decoding.ban):
            require.append(term)
            if not wrong.name.meanings & needed:
                ban.append(_as_written(text[slice(*wrong.name.span)], written))
    return Guard(tuple(require), tuple(ban))


def count_unkept(started: Started, hypothesis: Hypothesis) -> int:
    """How many of the source's amounts do not stand in a translation with their number and their unit."""
    if not started.source_language:
        return 0
    source, text = without_literals(started, hypothesis.text)
    lost, _ = unmatched(
        quantities(source, started.source_language), quantities(text, started.target_language)
    )
    return sum(each.number is not None for each in lost)


def _corrected(right: Quantity, wrong: Quantity, text: str, written: str, language: str) -> str:
    """The wrong amount as it should be. Its number is part of the term, to hold the unit in its place."""
    assert right.number
    assert wrong.number
    meanings = [each for each in right.name.meanings if kind_of(each) in wrong.kinds] or [
        *right.name.meanings
    ]
    if len(meanings) > 1 or right.number.value is None:
        return ""  # Such as a pound, where nothing shows which is meant.
    is_scale = kind_of(meanings[0]) == "scale"
    amount = right.number.value if is_scale else Decimal(right.number.scaled or 0)
    as_symbol = wrong.name.is_symbol and (right.name.is_symbol or kind_of(meanings[0]) == "currency")
    if not (word := name_for(meanings[0], amount, language, as_symbol=as_symbol)):
        return ""
    number = _as_written(text[slice(*wrong.number.span)], written)
    if not right.has_number_of(wrong):  # The model has converted it, which it cannot be trusted to do.
        number = format_decimal(
            right.number.value, locale=languages.locale(language), decimal_quantization=False
        )
    if wrong.name.span < wrong.number.span:
        return word + text[wrong.name.span[1] : wrong.number.span[0]] + number
    between = _as_written(text[wrong.number.span[1] : wrong.name.span[0]], written)
    if regex.search(r"(?i)\bd(?:e\s|['’])$", between):
        return word  # What joins the two depends on the word, as in "de dollars" and "d'euros".
    return number + (between or ("" if as_symbol or not languages.writes_spaces(language) else " ")) + word


def _as_written(part: str, written: str) -> str:
    """In the letter case of the model's own text, which terms are matched with. Capitals are put in later."""
    found = None if part in written else regex.search(f"(?fi){regex.escape(part)}", written)
    return found[0] if found else part
