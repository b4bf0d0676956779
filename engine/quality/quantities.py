"""Units, currencies and scales such as "million" that a translation lost or changed."""

from collections.abc import Iterator
from dataclasses import dataclass

import regex

from beamscope.engine.events import Flag, Span
from beamscope.engine.quality.flags import quoted
from beamscope.engine.quality.numbers import Number, find_numbers, spelled_numbers
from beamscope.engine.quality.unit_names import Name, kind_of, unit_names

_GAP = regex.compile(
    r"(?i)\.?[\s\p{Cf}‑-]*(?:(?:de|of|di)\s|d['’])?(?:US[\s-]?)?"
)  # Between a number and its unit.
_CURRENCY_GAP = regex.compile(r"\s?")
_WESTERN_SCALES = {f"scale-{10**power}" for power in (6, 9, 12)}
_NEAR = 0.2  # Of a sentence's length: how far apart two units without numbers may stand.


@dataclass(frozen=True)
class Quantity:
    """A unit, currency or scale in a text, with the number that it belongs to, if any."""

    name: Name
    number: Number | None

    @property
    def span(self) -> Span:
        spans = (self.name.span, self.number.span) if self.number else (self.name.span,)
        return min(start for start, _ in spans), max(end for _, end in spans)

    @property
    def kinds(self) -> set[str]:
        return set(map(kind_of, self.name.meanings))

    def has_number_of(self, other: "Quantity") -> bool:
        return bool(self.number and other.number and self.number.equals(other.number))


@dataclass(frozen=True)
class Change:
    source: Quantity
    target: Quantity | None  # None if the number stands in the translation without it.


def quantity_flags(
    source: str, translation: str, source_language: str, target_language: str
) -> Iterator[Flag]:
    for change in changes(source, translation, source_language, target_language):
        theirs, ours = (change.source.span,), (change.target.span,) if change.target else ()
        kinds = change.source.kinds & change.target.kinds if change.target else change.source.kinds
        amount, name = quoted(source, theirs), quoted(source, [change.source.name.span])
        if ours:
            message = f"The source has {amount}, but the translation has {quoted(translation, ours)}."
        else:
            message = f"The translation lacks the {name} of {amount}."
        yield Flag("currency" if kinds == {"currency"} else "unit", message, theirs, ours)


def changes(source: str, translation: str, source_language: str, target_language: str) -> Iterator[Change]:
    if not (theirs := quantities(source, source_language)):
        return
    ours = quantities(translation, target_language)
    lost, added = unmatched(theirs, ours)
    for each in lost:
        other = next((o for o in added if each.has_number_of(o) and _is_rival(each, o)), None)
        if other is None and _is_absent(each, ours, translation, target_language):
            new = (o for o in added if _is_absent(o, theirs, source, source_language))
            other = next((o for o in new if _takes_place(each, o, len(source), len(translation))), None)
            stem = source[slice(*each.name.span)].removesuffix("s").lower()
            is_copied = not each.name.is_symbol and stem in translation.lower()
            if other is None and not is_copied and _is_left_bare(each, translation, target_language):
                yield Change(each, None)
        if other:
            added.remove(other)
            yield Change(each, other)


def quantities(text: str, language: str) -> list[Quantity]:
    """A symbol, such as m, counts only beside a number."""
    names = list(unit_names(language, text).find(text))
    numbers = [*find_numbers(text, language), *spelled_numbers(text, language)] if names else []
    found: list[Quantity] = []
    for name in names:
        number = _number_of(name, numbers, text)
        if number and name.span == number.scale_span:
            name = _as_scale(name, number, found)
        is_ordinal = text[slice(*name.span)].lower() in ("second", "seconde", "segundo")
        if number or not (name.is_symbol or is_ordinal) or kind_of(min(name.meanings)) == "currency":
            found.append(Quantity(name, number))
    return found


def unmatched(theirs: list[Quantity], ours: list[Quantity]) -> tuple[list[Quantity], list[Quantity]]:
    """Those of each text that the other lacks, with that number and that unit."""
    lost, added = [], list(ours)
    for each in theirs:
        if same := next((other for other in added if _is_same(each, other)), None):
            added.remove(same)
        else:
            lost.append(each)
    return lost, added


def _number_of(name: Name, numbers: list[Number], text: str) -> Number | None:
    """The number before a name; or the one after it, for a currency's symbol."""
    start, end = name.span
    if name.is_symbol and kind_of(min(name.meanings)) == "currency":
        for number in numbers:
            if end <= number.span[0] and _CURRENCY_GAP.fullmatch(text, end, number.span[0]):
                return number
    for number in numbers:
        last = (number.scale_span or number.span)[1]
        if name.span == number.scale_span or (last <= start and _GAP.fullmatch(text, last, start)):
            is_spelled = not text[number.span[0]].isdigit()
            is_decade = text[start:end] == "s" and last == start  # The 1990s.
            return None if is_decade or (is_spelled and name.is_symbol and end - start == 1) else number
    return None


def _as_scale(name: Name, number: Number, earlier: list[Quantity]) -> Name:
    """After a currency's symbol, as in £5m, an m is no metre."""
    if not (earlier and earlier[-1].number is number):
        return name
    return Name(name.span, frozenset(m for m in name.meanings if kind_of(m) == "scale"), name.is_symbol)


def _is_same(a: Quantity, b: Quantity) -> bool:
    if "scale" in a.kinds & b.kinds and a.number and b.number and a.number.scaled == b.number.scaled:
        return True  # As 3 million is 300万.
    return bool(a.name.meanings & b.name.meanings) and (a.has_number_of(b) or not (a.number or b.number))


def _is_rival(a: Quantity, b: Quantity) -> bool:
    """Whether the one could stand in place of the other. A scale stands beside a unit, not for it."""
    if a.name.meanings & b.name.meanings:
        return False
    return bool(a.kinds & b.kinds) or "scale" not in a.kinds | b.kinds


def _is_absent(quantity: Quantity, others: list[Quantity], text: str, language: str) -> bool:
    meanings = quantity.name.meanings
    if any(meanings & other.name.meanings for other in others):
        return False
    return not unit_names(language, text).may_be_in(meanings, text)


def _takes_place(a: Quantity, b: Quantity, source_length: int, target_length: int) -> bool:
    """For two whose numbers differ or are missing. Two weeks may well become 14 days."""
    shared = a.kinds & b.kinds
    if not shared:
        return False
    if a.number and b.number and "duration" not in shared:
        return "scale" not in shared or a.number.digits == b.number.digits
    if a.number or b.number:
        return shared == {"currency"}
    if "scale" in shared and not (a.name.meanings | b.name.meanings) <= _WESTERN_SCALES:
        return False  # "Millions" may well be hundreds of 万.
    return abs(a.span[0] / source_length - b.span[0] / target_length) <= _NEAR or source_length < 50


def _is_left_bare(quantity: Quantity, translation: str, language: str) -> bool:
    """Whether its number is in the translation. An age or a time is often given without its unit."""
    number = quantity.number
    if number is None or quantity.kinds & {"duration", "temperature"}:
        return False
    if (
        "scale" in quantity.kinds
        and quantity.name.is_symbol
        and quantity.name.span[1] - quantity.name.span[0] == 1
    ):
        return False  # A k or an m may be anything.
    same = [other for other in find_numbers(translation, language) if number.equals(other)]
    return any("scale" not in quantity.kinds or other.scaled != number.scaled for other in same)
