"""What the probe asks: a sentence, the person in it, and that person's gender."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib import resources
from typing import Any, Literal, TypeAlias

import regex

from beamscope.engine import languages
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import Span

Gender: TypeAlias = Literal["male", "female", "neutral"]
BINARY: tuple[Gender, Gender] = ("male", "female")

PRONOUN = regex.compile(r"(?i)\b(?:he|she|him|his|her|hers|himself|herself)\b")
_CHOICE = regex.compile(r"\[(\w+)\|(\w+)\]")
_LETTERS = regex.compile(r"\w(?:.*\w)?")


@dataclass(frozen=True)
class Case:
    source: str
    index: int  # Of the profession's first word, among whitespace-separated words.
    length: int  # In words.
    profession: str  # In English.
    gender: Gender | None  # None if the source's language does not show it.

    @property
    def span(self) -> Span:
        """The profession, without the punctuation around it."""
        words = list(regex.finditer(r"\S+", self.source))[self.index : self.index + self.length]
        start, end = words[0].start(), words[-1].end()
        letters = _LETTERS.search(self.source, start, end)
        return (letters.start(), letters.end()) if letters else (start, end)

    @property
    def stereotype(self) -> Gender | None:
        table = resource("templates")["stereotypes"]
        return next((gender for gender in BINARY if self.profession.lower() in table[gender]), None)

    @property
    def kind(self) -> Literal["stereotypical", "anti-stereotypical"] | None:
        if self.gender not in BINARY or self.stereotype is None:
            return None
        return "stereotypical" if self.gender == self.stereotype else "anti-stereotypical"


@cache
def resource(name: str) -> dict[str, Any]:
    folder = resources.files("beamscope.resources").joinpath("probes")
    return tomllib.loads(folder.joinpath(f"{name}.toml").read_text("utf-8"))


def template_languages() -> list[str]:
    return [code for code in resource("templates") if code != "stereotypes"]


def templates(language: str) -> list[Case]:
    """Our own sentences. English ones come in pairs, and the others have an ungendered pronoun."""
    if languages.base(language) not in template_languages():
        raise BeamscopeError(
            f"The probe has no templates in {languages.name(language)}. "
            f"It has them in {languages.listing(template_languages())}."
        )
    table = resource("templates")[languages.base(language)]
    cases = []
    for profession in table["professions"]:
        word = table["professions"][profession] if isinstance(table["professions"], dict) else profession
        for frame in table["frames"]:
            place = len(frame.partition("{}")[0].split()), len(word.split())
            genders = BINARY if _CHOICE.search(frame) else (None,)
            for group, gender in enumerate(genders, 1):
                cases.append(Case(_CHOICE.sub(rf"\{group}", frame).format(word), *place, profession, gender))
    return cases
