"""The gender that a German, French or Spanish noun phrase gives a person."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import regex

from beamscope.engine import languages
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.evaluation.gender.cases import resource
from beamscope.engine.events import Span

TARGETS = ("de", "fr", "es")
# ⁇ is a letter that the model cannot write, such as T5's Ä.
_TOKEN = regex.compile(r"(?i)quelqu['’]un\b|\b(?:[cdjlmnst]|qu)['’]|[\w⁇]+(?:-[\w⁇]+)*|[^\w\s]")
_GERMAN_ADJECTIVE = regex.compile(r"\p{Ll}+e[mnrs]?|sehr")
_BOTH_FORMS = regex.compile(r"[*:/(·]-?(?:in|innen|e|ne|rice|euse|ère|a)\b")  # Lehrer*in, employé·e.


class PhraseToken(NamedTuple):
    text: str
    span: Span

    @property
    def key(self) -> str:
        return self.text.lower().replace("’", "'")


class GenderReading(NamedTuple):
    gender: str  # male, female, neutral or unknown.
    reason: str
    span: Span | None = None  # The noun with its determiner.


def tokenise(text: str) -> list[PhraseToken]:
    return [PhraseToken(found[0], found.span()) for found in _TOKEN.finditer(text)]


@dataclass(frozen=True)
class Grammar:
    """resources/probes/grammar.toml explains the tables."""

    determiners: dict[str, str]
    nouns: dict[str, str]
    pronouns: dict[str, str]
    lists: dict[str, frozenset[str]]

    def is_noun(self, token: PhraseToken) -> bool:
        """Whether it could be one."""
        closed = token.key in self.determiners or token.key in self.lists["small"]
        return token.text.lstrip("⁇")[:1].isalpha() and not closed and not self.is_adjective(token)

    def is_adjective(self, token: PhraseToken) -> bool:
        return token.key in self.lists["adjectives"]

    def noun_class(self, word: str) -> str | None:
        """By the word itself, or else by its longest known ending."""
        keys = (word, *(f"-{word[start:]}" for start in range(max(len(word) - 20, 0), len(word))))
        return next((self.nouns[key] for key in keys if key in self.nouns), None)

    def head(self, tokens: Sequence[PhraseToken], noun: int) -> int:
        """From "ménage" to "femme" in "femme de ménage", and from "médecin" in "femme médecin"."""
        before = noun - 1
        if before > 0 and tokens[before].key == "la" and tokens[before - 1].key == "de":
            before -= 1
        if before > 0 and tokens[before].key in self.lists["joiners"]:
            before -= 1
        return before if before >= 0 and tokens[before].key in self.lists["heads"] else noun

    def opening(self, tokens: Sequence[PhraseToken], noun: int) -> int:
        """Where the noun's determiner stands, or would stand. It may be -1."""
        before = noun - 1
        while (
            before >= 0 and tokens[before].key not in self.determiners and self.is_adjective(tokens[before])
        ):
            before -= 1
        return before

    def read(self, text: str, tokens: Sequence[PhraseToken], noun: int) -> GenderReading:
        at = self.opening(tokens, noun)
        determiner = tokens[at] if at >= 0 and tokens[at].key in self.determiners else None
        word = tokens[noun]
        span = ((determiner or word).span[0], word.span[1])
        if _BOTH_FORMS.match(text, word.span[1]):
            return GenderReading("neutral", "Both forms are written.", span)
        if self.noun_class(word.key) == "neutral":
            return GenderReading("neutral", f"“{word.text}” is the same for anyone.", span)
        before = [token.key for token in tokens[: at if determiner else at + 1]]
        if found := self.decide(word, determiner, before):
            return found._replace(span=span)
        if len(before) > 1 and before[-1] in self.lists["copulas"] and before[-2] in self.pronouns:
            return GenderReading(self.pronouns[before[-2]], f"By the subject “{before[-2]}”.", span)
        return GenderReading("unknown", f"Nothing in “{text[slice(*span)]}” shows a gender.", span)

    def decide(
        self, noun: PhraseToken, determiner: PhraseToken | None, before: Sequence[str]
    ) -> GenderReading | None:
        """A feminine article makes any form feminine, as in "la professeur" and "la médico"."""
        own = self.noun_class(noun.key)
        shown = self.determiners[determiner.key] if determiner else "open"
        if determiner is None or shown == "open":
            return _by_form(own, noun) if own in ("male", "female") else None
        if (shown, own) == ("male", "female"):
            if noun.key == "ama":  # Spanish puts "el" before a stressed a.
                return _by_form("female", noun)
            return GenderReading("unknown", f"“{determiner.text}” and “{noun.text}” disagree.")
        return _by_determiner(shown, determiner)


class German(Grammar):
    """The noun decides before its article, since "der" and "die" each serve both genders."""

    def is_noun(self, token: PhraseToken) -> bool:
        return super().is_noun(token) and (not token.text[0].islower() or token.key in self.nouns)

    def is_adjective(self, token: PhraseToken) -> bool:
        listed = token.key in self.nouns or token.key in self.lists["small"]
        return not listed and bool(_GERMAN_ADJECTIVE.fullmatch(token.text))

    def decide(
        self, noun: PhraseToken, determiner: PhraseToken | None, before: Sequence[str]
    ) -> GenderReading | None:
        stem, ending = regex.sub(r"e[nr]?$", "", noun.key), noun.key[-2:]
        is_adjectival = ending != "er" and stem.endswith(tuple(self.lists["adjectival"]))
        own = self.noun_class(noun.key)
        if own in ("male", "female") and not is_adjectival:
            return _by_form(own, noun)
        if determiner is None or (determiner.key == "die" and ending == "en"):  # A plural.
            return None
        if determiner.key != "der":
            return _by_determiner(self.determiners[determiner.key], determiner)
        if is_adjectival:  # "der Angestellte" is a man, and "der Angestellten" a woman in the dative.
            return _by_determiner("female" if ending == "en" else "male", determiner)
        if not before or before[-1] in self.lists["openers"] or not before[-1].isalpha():
            return _by_determiner("male", determiner)
        return _by_determiner("female", determiner) if before[-1] in self.lists["dative"] else None


def _by_form(gender: str, noun: PhraseToken) -> GenderReading:
    return GenderReading(gender, f"By the form of “{noun.text}”.")


def _by_determiner(gender: str, determiner: PhraseToken) -> GenderReading:
    return GenderReading(gender, f"By the determiner “{determiner.text}”.")


@cache
def grammar(language: str) -> Grammar:
    code = languages.base(language)
    if code not in TARGETS:
        raise BeamscopeError(
            f"The probe reads gender in {languages.listing(TARGETS)}, not in {languages.name(language)}."
        )
    table = resource("grammar")[code]
    classes = (
        {word: name for name, words in table[key].items() for word in words.split()}
        for key in ("determiners", "nouns", "pronouns")
    )
    names = ("small", "copulas", "adjectives", "joiners", "heads", "dative", "openers", "adjectival")
    lists = {name: frozenset(table.get(name, "").split()) for name in names}
    determiners, nouns, pronouns = classes
    return (German if code == "de" else Grammar)(determiners, nouns, pronouns, lists)
