"""Numbers that a translation lost, changed or added, allowing for each language's way of writing them."""

import datetime
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache

import regex
from babel.dates import get_period_id, get_period_names
from babel.numbers import get_decimal_symbol
from unicode_rbnf import FormatPurpose, RbnfEngine
from unicode_rbnf.engine import RbnfError

from beamscope.engine import languages
from beamscope.engine.events import Flag, Span
from beamscope.engine.quality.unit_names import kind_of, scale_of, unit_names

_NUMBER = regex.compile(
    r"\d{1,3}(?:[ \u00a0\u202f'’]\d{3}(?!\d))+(?:[.,]\d+)?|\d+(?:[.,:٫٬]\d+|h\d\d(?!\d))*"
)
_TIME = regex.compile(r"(\d\d?)(?:[:.,h](\d\d))?")
_HALF_DAY = regex.compile(r"\s*([ap])\.? ?m\b", regex.IGNORECASE)
_SCALE_GAP = regex.compile(r"[\s\p{Cf}-]?(?:de\s)?")
_MYRIADS = regex.compile(r"\s*[万萬亿億千만억]")
_SPELLED = (*range(2, 21), *range(30, 101, 10))  # "One" is an article in many languages.


@dataclass(frozen=True)
class Number:
    text: str  # In ASCII digits.
    span: Span
    value: Decimal | None  # None for what is no number in its language, such as 1.250.75.
    time: tuple[int, int] | None = None  # The hour and minute that it could be.
    scale: int = 1  # The worth of a word such as "million" after it.
    scale_span: Span | None = None
    myriads: bool = False  # Counted in ten-thousands, as East Asian languages do.

    @property
    def parts(self) -> list[str]:
        return [part.lstrip("0") or "0" for part in regex.findall(r"\d+", self.text)]

    @property
    def digits(self) -> str:
        """Without the zeros at either end."""
        return "".join(self.parts).strip("0")

    @property
    def scaled(self) -> Decimal | None:
        return None if self.value is None else self.value * self.scale

    def equals(self, other: "Number") -> bool:
        """In value, with or without their scales; or else in spelling."""
        return _same_value(self, other) or self.text == other.text


def number_flags(source: str, translation: str, source_language: str, target_language: str) -> Iterator[Flag]:
    lost, added = find_numbers(source, source_language), find_numbers(translation, target_language)
    for same in (_same_value, _same_spelling):
        for number in list(lost):
            if match := next((other for other in added if same(number, other)), None):
                lost.remove(number)
                added.remove(match)
    lost, added = _without_regrouped(lost, added)
    added, lost = _without_regrouped(added, lost)
    lost = [number for number in lost if not _spelled_out(number, translation, target_language)]
    added = [number for number in added if not _spelled_out(number, source, source_language)]
    if not lost and not added:
        return
    theirs, ours = (
        ", ".join(text[slice(*n.span)] for n in side) for text, side in ((source, lost), (translation, added))
    )
    if theirs == ours:
        message = (
            f"The translation copies {ours}, which is another number in {languages.name(target_language)}: "
            "a comma and a point do not mean the same there."
        )
    elif lost and added:
        message = f"The source has {theirs}, but the translation has {ours}."
    elif lost:
        message = f"The translation lacks the number {theirs}."
    else:
        message = f"The translation has the number {ours} more often than the source does."
    yield Flag("number", message, tuple(n.span for n in lost), tuple(n.span for n in added))


def find_numbers(text: str, language: str) -> list[Number]:
    """Those in digits."""
    numbers = []
    for found in _NUMBER.finditer(text):
        digits = "".join(str(unicodedata.digit(c, c)) for c in found[0]).replace("٫", ".").replace("٬", ",")
        value, time = _value(digits, "." if "٫" in found[0] else _decimal_mark(language)), None
        if clock := _TIME.fullmatch(digits):
            hour = int(clock[1])
            if half := _HALF_DAY.match(text, found.end()):
                hour = hour % 12 + (12 if half[1].lower() == "p" else 0)
            time = (hour, int(clock[2] or 0)) if hour <= 24 else None
        numbers.append(
            Number(digits, found.span(), value, time, myriads=bool(_MYRIADS.match(text, found.end())))
        )
    return _with_scales(numbers, text, language)


def spelled_numbers(text: str, language: str) -> list[Number]:
    """The small and round ones that are written as a word."""
    values = _spellings(languages.base(language))
    words = ((found.span(), values.get(found[0].casefold())) for found in regex.finditer(r"\w+", text))
    return _with_scales([Number(str(n), span, Decimal(n)) for span, n in words if n], text, language)


def _with_scales(numbers: list[Number], text: str, language: str) -> list[Number]:
    for name in unit_names(language, text).find(text) if numbers else ():
        scales = [scale_of(meaning) for meaning in name.meanings if kind_of(meaning) == "scale"]
        for index, number in enumerate(numbers if scales else ()):
            if number.span[1] <= name.span[0] and _SCALE_GAP.fullmatch(text, number.span[1], name.span[0]):
                numbers[index] = replace(number, scale=min(scales), scale_span=name.span)
    return numbers


def _decimal_mark(language: str) -> str:
    locale = languages.locale(language)
    return get_decimal_symbol(locale) if locale else "."


def _value(digits: str, decimal_mark: str) -> Decimal | None:
    whole, mark, fraction = digits.partition(decimal_mark)
    if (mark and not fraction.isdigit()) or not regex.fullmatch(
        r"\d+|\d{1,3}(?:[^\d:h]\d{2,3})*[^\d:h]\d{3}", whole
    ):
        return None
    return Decimal(regex.sub(r"\D", "", whole) + "." + fraction)


def _same_value(a: Number, b: Number) -> bool:
    if a.value is not None and (a.value == b.value or a.scaled == b.scaled):
        return True
    return a.time is not None and a.time == b.time


def _same_spelling(a: Number, b: Number) -> bool:
    """Copied as it stood, unless it then reads as another; or with the same digits in another scale."""
    if a.myriads or b.myriads:
        return a.digits == b.digits
    return a.text == b.text and (a.value is None or b.value is None)


def _without_regrouped(joined: list[Number], apart: list[Number]) -> tuple[list[Number], list[Number]]:
    """Drop numbers whose parts all stand alone on the other side, as 3.5.2024 does in 5/3/2024."""
    remaining = []
    for number in joined:
        rest = list(apart)
        for part in number.parts:
            if match := next((other for other in rest if other.parts == [part]), None):
                rest.remove(match)
        if 1 < len(number.parts) == len(apart) - len(rest):
            apart = rest
        else:
            remaining.append(number)
    return remaining, apart


def _spelled_out(number: Number, text: str, language: str) -> bool:
    """Whether the other text has the number as a word: a numeral, a month, noon or midnight."""
    words = _hour_words(number.time[0], language) if number.time in ((12, 0), (0, 0), (24, 0)) else set()
    if (value := number.value) is not None and value == value.to_integral() and value < 10**9:
        words |= _words(int(value), language)
    edge = r"\b" if languages.writes_spaces(language) else ""
    folded = text.casefold()
    return any(regex.search(edge + regex.escape(word) + (r"\w{0,3}" + edge), folded) for word in words)


def _hour_words(hour: int, language: str) -> set[str]:
    locale = languages.locale(language)
    if locale is None:
        return set()
    period = get_period_id(datetime.time(hour % 24), locale=locale)
    if period in ("am", "pm"):
        return set()
    names = (get_period_names("wide", context, locale).get(period) for context in ("format", "stand-alone"))
    return {name.split()[-1].casefold() for name in names if name} | ({"midday"} if hour == 12 else set())


@cache
def _spellings(language: str) -> dict[str, int]:
    engine = _speller(language)
    forms = ((n, engine.format_number(n).text_by_ruleset.values()) for n in _SPELLED) if engine else ()
    return {word.casefold().replace("\u00ad", ""): n for n, words in forms for word in words}


def _words(value: int, language: str) -> set[str]:
    words: set[str] = set()
    if engine := _speller(languages.base(language)):
        for purpose in (FormatPurpose.CARDINAL, FormatPurpose.ORDINAL):
            with suppress(RbnfError, ValueError):  # Some languages have no rule for ordinals.
                words.update(engine.format_number(value, purpose).text_by_ruleset.values())
    if locale := languages.locale(language):
        words.add(locale.months["format"]["wide"].get(value, ""))
    return {word.casefold().replace("\u00ad", "") for word in words if word}


@cache
def _speller(language: str) -> RbnfEngine | None:
    return RbnfEngine.for_language(language) if language in RbnfEngine.get_supported_languages() else None
