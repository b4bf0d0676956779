"""Which of a glossary's capitals belong to a term, and which only begin a cell."""

from functools import cache

import regex

from beamscope.engine import languages

_CAPITALISING_NOUNS = {"de", "lb", "gsw"}
_CAPITALISED_WORD = regex.compile(r"\b\p{Lu}(?=\p{Ll}+\b|['’]\p{L})")
_GERMAN_ADJECTIVE = regex.compile(r"\p{Lu}\p{Ll}+e[mnrs]? \p{Lu}")


def capitalises_nouns(language: str) -> bool:
    return languages.base(language) in _CAPITALISING_NOUNS


def may_be_lower(term: str, language: str) -> bool:
    """Whether running text may write a term without its capital: "Ferry", but not "IT", "Pa" or "March"."""
    if len(term) < 3 or not _CAPITALISED_WORD.search(term) or term in _proper_names(language):
        return False
    return _GERMAN_ADJECTIVE.match(term) is not None if capitalises_nouns(language) else True


def lowered(term: str, language: str, *, every_word: bool = False) -> str:
    """As it stands within a sentence. Abbreviations and German nouns keep their capitals."""
    if not may_be_lower(term, language):
        return term
    if every_word and not capitalises_nouns(language):
        return _CAPITALISED_WORD.sub(lambda capital: capital[0].lower(), term)
    return term[0].lower() + term[1:] if _CAPITALISED_WORD.match(term) else term


def capitalised(term: str) -> str:
    return term[0].upper() + term[1:]


@cache
def _proper_names(language: str) -> frozenset[str]:
    """Countries, languages, months and days, as Unicode's CLDR writes them."""
    locale = languages.locale(language)
    if locale is None:
        return frozenset()
    places = [name for code, name in locale.territories.items() if code.isalpha()]
    tongues = [name for code, name in locale.languages.items() if len(code) == 2]
    dates = [*locale.months["format"]["wide"].values(), *locale.days["format"]["wide"].values()]
    return frozenset([*places, *tongues, *dates, "Turkey"])  # CLDR's English has "Türkiye".
