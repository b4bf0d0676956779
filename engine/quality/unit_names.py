"""What each language calls units, currencies and scales such as "million": CLDR, and resources/units.toml."""

import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from difflib import SequenceMatcher
from functools import cache
from importlib import resources
from typing import Any

import regex
from babel import Locale
from babel.numbers import get_currency_name
from babel.units import format_unit

from beamscope.engine import languages
from beamscope.engine.events import Span

_COUNTS: tuple[int | Decimal, ...] = (1, 2, 3, 5, 11, 21, 100, Decimal("1.5"))  # Every plural form.
_SYMBOL = regex.compile(r"[\p{Latin}\p{Cyrillic}]{1,3}|\p{Lu}+|.*[^\w\s'’-].*|\w+[²³23]")
_SPACED_LETTER = r"[\p{L}\p{M}--\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Hangul}ー]"
_FLAT = str.maketrans("²³", "23")
_AROUND_NAME = regex.compile(r"^\W*\{0\}\s*(?:de\s)?|\s*\{0\}$")


@dataclass(frozen=True)
class Name:
    """A word or symbol in a text. Its meanings are such as length-foot, currency-pound and scale-1000000."""

    span: Span
    meanings: frozenset[str]  # "Pound" has two.
    is_symbol: bool


class UnitNames:
    def __init__(self, language: str, *, in_capitals: bool) -> None:
        self._symbols: dict[str, set[str]] = defaultdict(set)
        self._words: dict[str, set[str]] = defaultdict(set)
        unwanted = _listed(_resource()["not-names"], "all") + _listed(_resource()["not-names"], language)
        for meaning, written in _names(language):
            name = " ".join(written.split())
            if name and name not in unwanted and (name := name.rstrip(".")):
                if _SYMBOL.fullmatch(name):
                    self._symbols[name.upper() if in_capitals else name].add(meaning)
                else:
                    self._words[name.lower()].add(meaning)
        symbols, words = _either(self._symbols), _either(self._words)
        self._pattern = regex.compile(
            rf"(?V1)(?:(?<!{_SPACED_LETTER})|(?!{_SPACED_LETTER}))"
            rf"(?:(?P<word>(?i-f:{words}))(?:(?<={_SPACED_LETTER}{{3}})(?i:{_endings(language)}))??"
            rf"|(?P<symbol>{symbols})(?!['’]\w))"
            rf"(?:(?!{_SPACED_LETTER})|(?<!{_SPACED_LETTER}))"
        )

    def find(self, text: str) -> Iterator[Name]:
        for found in self._pattern.finditer(text):
            name = " ".join((found["symbol"] or found["word"].lower()).split())
            if meanings := (self._symbols if found["symbol"] else self._words).get(name):
                yield Name(found.span(), frozenset(meanings), bool(found["symbol"]))

    def may_be_in(self, meanings: frozenset[str], text: str) -> bool:
        """Whether the stem of one of their names is anywhere in a text, even within a compound."""
        folded = text.lower()
        words = (word for word, own in self._words.items() if own & meanings)
        return any(word[: max(len(word) - 1, 4)] in folded for word in words)


def unit_names(language: str, text: str) -> UnitNames:
    """For finding them in `text`, which may be in capitals."""
    return _unit_names(languages.base(language) if language != "zh-Hant" else language, text.isupper())


def kind_of(meaning: str) -> str:
    """What it measures, such as "length"; or "currency" or "scale"."""
    return meaning.partition("-")[0]


def scale_of(meaning: str) -> int:
    return int(meaning.partition("-")[2])


def name_for(meaning: str, amount: Decimal, language: str, *, as_symbol: bool) -> str:
    """How a language writes a unit after an amount. Empty if that is not known."""
    locale, (kind, _, name) = languages.locale(language), meaning.partition("-")
    if locale is None:
        return ""
    if kind == "scale":
        forms = [(form, word) for form, scale, word in _scale_words(locale, "long") if scale == int(name)]
        return dict(forms).get(locale.plural_form(amount)) or dict(forms).get("other", "")
    if kind == "currency":
        symbol, *codes = _resource()["currencies"][name].split()
        return str(symbol) if as_symbol else _currency_word(codes, amount, locale)
    return _unit_word(meaning, amount, "short" if as_symbol else "long", locale)


@cache
def _unit_names(language: str, in_capitals: bool) -> UnitNames:
    return UnitNames(language, in_capitals=in_capitals)


def _names(language: str) -> Iterator[tuple[str, str]]:
    """Each meaning with each of its names. English symbols, which are mostly the SI's, serve everywhere."""
    resource, english = _resource(), Locale("en", "GB")
    locales = [each for each in (languages.locale(language), english if language == "en" else None) if each]
    for kind, units in resource["units"].items():
        for first, *others in (each.split("+") for each in units.split()):
            meaning = f"{kind}-{first}"
            for unit in (meaning, *others):
                styles = [(length, each) for each in locales for length in ("long", "short")]
                for length, locale in (*styles, ("short", Locale("en"))):
                    for name in {_unit_word(unit, count, length, locale) for count in _counts(locale)}:
                        if locale in locales or (kind != "duration" and _SYMBOL.fullmatch(name)):
                            yield from ((meaning, each) for each in (name, name.translate(_FLAT)))
    for name, listed in resource["currencies"].items():
        words = [
            _currency_word(listed.split()[1:], count, each) for each in locales for count in _counts(each)
        ]
        yield from ((f"currency-{name}", each) for each in (*listed.split(), *words))
    for locale in locales:
        yield from ((f"scale-{scale}", word) for _, scale, word in _scale_words(locale, "long"))
        yield from ((f"scale-{scale}", w) for _, scale, w in _scale_words(locale, "short") if len(w) > 1)
    for own in (resource["names"]["all"], resource["names"].get(languages.base(language), {})):
        for key in own:
            meaning = f"scale-{int(key)}" if key[0].isdigit() else key
            yield from ((meaning, name) for name in _listed(own, key))


@cache
def _counts(locale: Locale) -> list[int | Decimal]:
    """One count for each of a language's plural forms."""
    return list({locale.plural_form(count): count for count in reversed(_COUNTS)}.values())


def _unit_word(unit: str, amount: int | Decimal, length: Any, locale: Locale) -> str:
    """Empty where CLDR has none, or one that surrounds its number."""
    written = regex.sub(r"\d[\d.,٫]*", "{0}", format_unit(amount, unit, length, locale=locale), count=1)
    name = _AROUND_NAME.sub("", regex.sub(r"\p{Cf}", "", written))
    return "" if "{0}" in name or unit in name else name


def _currency_word(codes: list[str], amount: int | Decimal, locale: Locale) -> str:
    """Without its country, as "dollars" for "US dollars": the part that it shares with its namesake."""
    name, *namesakes = (get_currency_name(code, amount, locale) for code in codes)
    if not languages.writes_spaces(str(locale.language)):
        shared = SequenceMatcher(None, name, namesakes[0] if namesakes else "").find_longest_match()
        if shared.size > 1:
            return name[shared.a : shared.a + shared.size].strip()
        return name.replace(locale.territories.get(codes[0][:2], ""), "").strip() or name
    words = regex.split(r"[\s-]+", name)
    shared_words = [word for word in words if namesakes and word in regex.split(r"[\s-]+", namesakes[0])]
    if shared_words:
        return str(shared_words[0])
    canadian, australian = (get_currency_name(code, 1, locale).split() for code in ("CAD", "AUD"))
    return str(words[0] if canadian[0] == australian[0] else words[-1])


def _scale_words(locale: Locale, length: str) -> Iterator[tuple[str, int, str]]:
    """Each with its plural form and its worth. CLDR writes ten million as "00 million"."""
    for form, patterns in locale.compact_decimal_formats.get(length, {}).items():
        for magnitude, pattern in patterns.items():
            if found := regex.fullmatch(
                r"(0+)\s*(?:de\s)?(\D+)", regex.sub(r"['\p{Cf}]", "", pattern.pattern)
            ):
                yield form, int(magnitude) // 10 ** (len(found[1]) - 1), found[2]


def _endings(language: str) -> str:
    """What case and number may add to a name. CLDR has few such forms, and English has few to add."""
    return (
        "s"
        if language in ("en", "fr", "es")
        else "e?[ns]"
        if language == "de"
        else rf"{_SPACED_LETTER}{{1,3}}"
    )


def _either(names: Iterable[str]) -> str:
    ordered = sorted(names, key=len, reverse=True)
    return "|".join(regex.escape(name, literal_spaces=True).replace(" ", r"\s") for name in ordered) or "(?!)"


def _listed(table: dict[str, str], key: str) -> list[str]:
    return table[key].split(", ") if key in table else []


@cache
def _resource() -> dict[str, Any]:
    return tomllib.loads(resources.files("beamscope.resources").joinpath("units.toml").read_text("utf-8"))
