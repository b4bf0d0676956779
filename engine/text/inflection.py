"""Finding terms in running text, in spite of capitals and endings. The rules are simple ones for nouns."""

import unicodedata
from collections.abc import Container, Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import regex

from beamscope.engine import languages
from beamscope.engine.events import Span
from beamscope.engine.text.term_case import capitalised, lowered
from beamscope.engine.text.terms import LONGEST_TERM, is_letter, may_inflect, pattern_of
from beamscope.engine.text.words import SPACED_LETTER

_TOKEN = regex.compile(rf"{SPACED_LETTER}+|(?!(?<=\w)[-‐‑]\w)\S\p{{M}}*")  # A hyphen counts as a space.
_ALIKE = str.maketrans("’şţİ", "'șți")
_UMLAUTS = str.maketrans("äöü", "aou")
_LAST_VOWEL = regex.compile(r"(?i)(?<![aeiou])[aou](?=u?[^\Waeiouäöü]+(e[lnr])?$)")  # As in Haus and Vogel.
_UMLAUT_ENDINGS = ("", "n", "e", "en", "er", "ern")
_VOWELS = "aeiouyăąęėаеиоуыяьйіαηο"
_ENDINGS = {  # An ending in the text, and after a colon what it replaces in the term.
    "en": "s ses:s xes:x zes:z ches:ch shes:sh oes:o ies:y ves:f ves:fe yses:ysis ices:ex ices:ix",
    "de": "e en er ern es em n s nen se sen en:um",
    "fr": "s x e es aux:al aux:ail",
    "es": "s es ces:z ones:ón",
    "pt": "s es ões:ão ães:ão ais:al eis:el ns:m",
    "it": "i:o i:e e:a i:a i:io che:ca ghe:ga chi:co ghi:go",
    "nl": "s en e n",
}
_VERB_ENDINGS = {"de": "t:en et:en e:en t:n", "fr": "e:er é:er"}  # The same, for an infinitive.
_COMPOUNDING = {"de", "nl", "af", "sv", "da", "nb", "nn", "no", "is", "fi", "et", "hu", "ko", "ar", "he", ""}
"""These join a term to other words or to particles. So may a language that is not known."""
_VOWEL_CHANGING = {"it", "ro", "ru", "uk", "be", "bg", "pl", "cs", "sk", "sl", "hr", "sr", "el", "lt", "lv"}


class TermOccurrence(NamedTuple):
    span: Span
    term: str
    is_inflected: bool


class Finder:
    """Whole words, longest first. A term's capitals must be in the text, which may have more."""

    def __init__(self, terms: Iterable[str], language: str, loose: Container[str] = ()) -> None:
        """The `loose` terms are also found without the capitals that begin their words."""
        self._loose = loose
        self._language = languages.base(language)
        self._terms: dict[str, list[str]] = {}  # By their words' keys, each after a space.
        self._starts: set[str] = set()
        for term in terms:
            path = ""
            for word in _TOKEN.findall(term):
                self._starts.add(path := f"{path} {self._key(_folded(word))}")
            self._terms.setdefault(path, []).append(term)

    def find(self, text: str) -> list[TermOccurrence]:
        tokens = list(_TOKEN.finditer(text)) if self._terms else []
        words = [token[0] for token in tokens]
        keys = [self._keys(_folded(word)) for word in words]
        options = sorted(
            (start - end, *_misfit(term, words[start:end]), start, end, term)
            for start in range(len(words))
            for end, term in self._from(keys, start)
            if _has_capitals(term, words[start:end], text)
            or (term in self._loose and self._is_lowered(term, words[start:end], text))
        )
        found, taken = [], set[int]()
        for _, cut, _, start, end, term in options:
            if taken.isdisjoint(range(start, end)):
                taken.update(range(start, end))
                found.append(TermOccurrence((tokens[start].start(), tokens[end - 1].end()), term, cut > 0))
        return sorted(found)

    def _is_lowered(self, term: str, words: list[str], text: str) -> bool:
        return _has_capitals(lowered(term, self._language, every_word=True), words, text)

    def _from(self, keys: list[set[str]], start: int) -> Iterator[tuple[int, str]]:
        paths = [""]
        for end in range(start, len(keys)):
            paths = [
                longer for path in paths for key in keys[end] if (longer := f"{path} {key}") in self._starts
            ]
            if not paths:
                return
            yield from ((end + 1, term) for path in paths for term in self._terms.get(path, ()))

    def _key(self, word: str) -> str:
        return word if self._language in _ENDINGS else _stem(word)

    def _keys(self, word: str) -> set[str]:
        """Of the terms' words that this one may be a form of."""
        if self._language not in _ENDINGS:
            shortest = 2 if self._language == "ko" else 4
            return {word, *(word[:-cut] for cut in (1, 2, 3) if len(word) - cut >= shortest)}
        forms = {word.removesuffix(end) + own for end, own in _endings(self._language) if word.endswith(end)}
        if self._language == "de":
            forms |= {form.translate(_UMLAUTS) for form in forms}
        return {word, *(form for form in forms if len(form) > 2)}


def uses(term: str, text: str, language: str) -> list[Span]:
    """Where a translation has a term. More lenient than a Finder, since a false alarm costs time."""
    folded, origins = "", list[Span]()
    for character in regex.finditer(r"\X", text):
        folded += _folded(character[0]).translate(_UMLAUTS)
        origins += [character.span()] * (len(folded) - len(origins))
    found = _lenient(term, languages.base(language)).finditer(folded)
    return [(origins[each.start()][0], origins[each.end() - 1][1]) for each in found]


def compounds(term: str, text: str, language: str) -> list[Span]:
    """The longer words that are built from a term, as Rechnungsbetrag is, and Berechnung is not."""
    if languages.base(language) not in _COMPOUNDING or len(term) < 4:
        return []
    part, body = rf"{SPACED_LETTER}{{3,}}", pattern_of(term)
    shapes = rf"(?:{part})?{body}{part}|{part}{body}{SPACED_LETTER}*"
    return [found.span() for found in regex.finditer(rf"(?fi)(?<!{SPACED_LETTER})(?:{shapes})", text)]


@lru_cache(maxsize=4096)
def forms(term: str, language: str, *, is_inflected: bool, is_whole: bool = False) -> regex.Pattern[str]:
    """What counts as a term while a model writes: each word with any ending, and the first in a compound.

    With `is_whole`, it is no part of a longer word, and its case is free.
    """
    language = languages.base(language)
    ending = f"{SPACED_LETTER}{{0,3}}"
    words = [
        f"(?:{'|'.join(_bases(word, language, is_inflected))}){ending}"
        if may_inflect(word)
        else pattern_of(word)
        for word in term.split()
    ]
    body = r"\s+".join(words)
    start = f"(?<!{SPACED_LETTER})" if is_letter(term[0]) else ""
    is_open = not is_letter(term[-1]) or (may_inflect(term) and not is_whole)
    end = "" if is_open else f"(?!{SPACED_LETTER})"
    if is_whole:
        return regex.compile(f"(?fi){start}{body}{end}")
    first = pattern_of(term[0])
    openings = [f"{start}(?=(?i:{first}))" if term[0].islower() else f"{start}(?={first})"]
    if language in _COMPOUNDING and len(term) > 3 and term[0].isupper():
        openings.append(f"(?<={SPACED_LETTER}{{3}})")
    return regex.compile(f"(?:{'|'.join(openings)}){body}{end}")


def _bases(word: str, language: str, is_inflected: bool) -> list[str]:
    """Regular expressions for what a word's forms begin with. The case of their first letter is free."""
    spellings = [word, *_conjugated(word, language)]
    if is_inflected:
        spellings += [
            word.removesuffix(own) + end for end, own in _endings(language) if own and word.endswith(own)
        ]
    if is_inflected and language == "de":
        spellings.append(unicodedata.normalize("NFC", _LAST_VOWEL.sub("\\g<0>\u0308", word)))
    if (is_inflected or language in _VOWEL_CHANGING) and _stem(word) != word:
        spellings += [_stem(word) + vowel for vowel in _VOWELS]
    return [f"(?i:{pattern_of(each[0])}){pattern_of(each[1:])}" for each in dict.fromkeys(spellings)]


def _conjugated(term: str, language: str) -> list[str]:
    """What the forms of a term begin with, if it is a verb."""
    endings = (ending.split(":") for ending in _VERB_ENDINGS.get(language, "").split())
    may_be_verb = term.islower() and term.isalpha() and len(term) > 4
    return [term.removesuffix(own) + end for end, own in endings if may_be_verb and term.endswith(own)]


def bans(term: str, language: str) -> list[str]:
    """For Decoding.ban: the term with each ending of its last word, also as it begins a sentence."""
    language, last = languages.base(language), term.rpartition(" ")[2]
    forms = [term]
    if language in _ENDINGS and len(last) > 2 and last[-1].isalpha():
        endings = [(end, own) for end, own in _endings(language) if term.endswith(own)]
        # A final e is not doubled: "Karree" is another word than "Karre".
        forms += [term.removesuffix(own) + end for end, own in endings if own or term[-1] + end[0] != "ee"]
        if language == "de" and (mutated := _LAST_VOWEL.sub("\\g<0>\u0308", term)) != term:
            forms += [unicodedata.normalize("NFC", mutated + end) for end in _UMLAUT_ENDINGS]
    elif len(last) > 4 and last[-1].isalpha():  # A shorter stem would begin too many other words.
        forms.append(term.removesuffix(last) + _stem(last) + "*")
    forms += [capitalised(form) for form in forms]
    return [form for form in dict.fromkeys(forms) if len(form) <= LONGEST_TERM]


@lru_cache(maxsize=4096)
def _lenient(term: str, language: str) -> regex.Pattern[str]:
    words, parts = _TOKEN.findall(_folded(term)), []
    is_joined = language in _COMPOUNDING and len(term) > (1 if language == "ko" else 2)
    for word in words:
        changed = (
            word.removesuffix(own) + end for end, own in _endings(language) if own and word.endswith(own)
        )
        stems = (_stem(word), *changed, *_conjugated(term, language))
        choices = "|".join(regex.escape(form.translate(_UMLAUTS)) for form in stems)
        longest = 5 if len(word) > 3 else 2 if len(word) > 2 else 0
        ending = f"{SPACED_LETTER}{{0,{longest}}}" if is_letter(word[-1]) else ""
        parts.append(f"(?:{choices}){ending}")
    body = r"[\s‐‑-]*".join(parts)
    start = f"(?<!{SPACED_LETTER})" if is_letter(term[0]) else ""
    end = f"(?!{SPACED_LETTER})" if is_letter(term[-1]) else ""
    if not is_joined:
        return regex.compile(start + body + end)
    return regex.compile(body if len(term) > 3 else f"{start}{body}|{body}{end}")


def _folded(text: str) -> str:
    return (
        text.lower()
        if text.isascii()
        else unicodedata.normalize("NFC", text).translate(_ALIKE).casefold().translate(_ALIKE)
    )


def _stem(word: str) -> str:
    """Without up to two final vowels, but of four letters at least."""
    return word[: max(len(word.rstrip(_VOWELS)), len(word) - 2, 4)]


@cache
def _endings(language: str) -> list[tuple[str, str]]:
    return [ending.partition(":")[::2] for ending in _ENDINGS.get(language, "").split()]


def _has_capitals(term: str, words: list[str], text: str) -> bool:
    """So "IT" is not found in "it", nor "us" in "US", unless the whole text is in capitals."""
    return text.isupper() or not any(
        any(a.isupper() and b.islower() for a, b in zip(own, word, strict=False))
        or (own.islower() and word.isupper() and 1 < len(word) < 4)
        for own, word in zip(_TOKEN.findall(term), words, strict=True)
    )


def _misfit(term: str, words: list[str]) -> tuple[int, int]:
    """How many words differ in their endings, and how many in any way."""
    pairs = list(zip(_TOKEN.findall(term), words, strict=True))
    return sum(_folded(a) != _folded(b) for a, b in pairs), sum(a != b for a, b in pairs)
