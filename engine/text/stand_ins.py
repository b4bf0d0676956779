"""What must come through unchanged is shown to a model as a *stand-in* that it copies, and is put back after.

Tokens stay the model's own. Only the text that they spell has the source's literals and capitals again.
"""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count

import regex

from beamscope.engine.events import Span, StandIn, Started
from beamscope.engine.text import capitals
from beamscope.engine.text.literals import list_marker, literals
from beamscope.engine.text.normalise import Normalised

FAMILIAR = regex.compile(r"(?:[A-Za-z]+[²³₀-₉]+)+[A-Za-z]*")
"""Formulas that models know in their flat form, as CO2 and m2."""

_NUMBERS = ("17", "26", "38", "45", "59", "67", "78", "86")
_AMOUNT = regex.compile(r"\p{N}[\p{N}\p{Sm}.,⁄]*")
_CITATION = regex.compile(r"[⁰¹²³⁴-⁹]+")
_LEGIBLE = regex.compile(r"[¼-¾⅐-⅞]|\d*[℃℉]")  # As 3/4 and 20°C.
_OWN_NAME = regex.compile(r"X\d+")
_Edit = tuple[Span, str]


class Names:
    """Stand-ins that a text does not have already.

    Models copy "X1" most reliably. An amount gets a number, or "X1 files" would become "X1-Dateien".
    """

    def __init__(self, text: str, reserved: Iterable[str] = ()) -> None:
        taken = set(reserved)
        self._numbers = (number for number in _NUMBERS if number not in text and number not in taken)
        self._words = (name for n in count(1) if (name := f"X{n}") not in text)

    def new(self, *, is_amount: bool) -> str:
        return next(chain(self._numbers, self._words) if is_amount else self._words)


def find_names(text: str, names: Iterable[str]) -> list[regex.Match[str]]:
    """The stand-ins in a model's text. It may join one to a word, but a longer number is another."""
    wanted = [name for name in names if name]
    return list(regex.finditer(r"(?:(?=\D)|(?<!\d))\L<names>(?!\d)", text, names=wanted)) if wanted else []


@dataclass(frozen=True)
class Presentation:
    """How a source is shown to a model. Without stand-ins and capitals, it is shown as it is."""

    source: str = ""
    languages: tuple[str, str] = ("", "")
    stand_ins: tuple[StandIn, ...] = ()
    capitals: int = 0  # How many of its first characters are in capitals.
    terms: tuple[_Edit, ...] = ()  # Translations that it reads in place of the source's words.

    @classmethod
    def of(cls, source: str, languages: tuple[str, str]) -> "Presentation":
        marker = list_marker(source, languages[0])
        spans = list(literals(source, marker[1] if marker else 0))
        fresh, names = Names(source), dict[str, str]()
        for literal in (source[start:end] for start, end in spans):
            if literal not in names:
                names[literal] = _natural_name(literal, source, names.values()) or fresh.new(
                    is_amount=bool(_AMOUNT.fullmatch(literal))
                )
        stand_ins = [StandIn("", marker)] if marker else []
        stand_ins += [StandIn(names[source[slice(*span)]], span) for span in spans]
        length = capitals.in_capitals(source, [each.span for each in stand_ins])
        return cls(source, languages, tuple(stand_ins), length)

    @property
    def has_words(self) -> bool:
        """Whether any letter is left to translate."""
        rest = _edited(self.source, [(each.span, "") for each in self.stand_ins]).text
        return any(map(str.isalpha, rest))

    def shown(self, cost: Callable[[str], int]) -> Normalised:
        """The source for the model. `cost` counts a word's tokens."""
        edits = _merged([(each.span, each.name) for each in self.stand_ins], self.terms)
        words = capitals.sentence_case(self.source, self.capitals, self.languages[0], cost)
        return _edited(self.source, _merged(edits, words))

    def shown_translation(self, text: str, cost: Callable[[str], int]) -> Normalised:
        """A given translation, or its beginning, as the model would write it."""
        names = {self.source[slice(*each.span)]: each.name for each in self.stand_ins if each.name}
        edits: list[_Edit] = []
        if names:
            found = regex.finditer(
                r"(?<![\p{Latin}_](?=[\p{Latin}_])|\d(?=\d))\L<literals>", text, literals=list(names)
            )
            edits += [(each.span(), names[each[0]]) for each in found]
        if (marker := list_marker_of(self.source, self.stand_ins)) and text.lstrip().startswith(marker):
            edits = _merged([((0, text.index(marker) + len(marker)), "")], edits)
        length = capitals.in_capitals(text, [span for span, _ in edits]) if self.capitals else 0
        return _edited(text, _merged(edits, capitals.sentence_case(text, length, self.languages[1], cost)))


def put_back(text: str, spans: Sequence[Span | None], started: Started) -> tuple[str, list[Span | None]]:
    """A model's text with the source's literals, list marker and capitals, and its tokens' spans in that.

    A beginning that the user gave keeps its own marker and letter case.
    """
    if not (text and (started.stand_ins or started.capitals)):
        return text, list(spans)
    source, given = started.source, started.signature.decoding.prefix.strip()
    originals = {each.name: source[slice(*each.span)] for each in started.stand_ins}
    edits = [_restored(found, originals[found[0]], source) for found in find_names(text, originals)]
    if started.capitals and not _has_small_letters(given, started):
        end = len(text) if started.capitals == len(source) else capitals.end_of_label(text)
        raised = (((i, i + 1), capitals.upper(text[i], started.target_language)) for i in range(end))
        edits = _merged(edits, raised)
    marker = list_marker_of(source, started.stand_ins)
    lead = f"{marker} " if marker and (not given or given.startswith(marker)) else ""
    edited = _edited(text, edits)
    starts, ends = [len(edited.text)] * (len(text) + 1), [0] * (len(text) + 1)
    for index, (start, end) in enumerate(edited.origins):
        for position in range(start, end):
            starts[position], ends[position + 1] = min(starts[position], index), index + 1
    moved = (
        span and (starts[span[0]], ends[span[1]] if span[0] < span[1] else starts[span[0]]) for span in spans
    )
    return lead + edited.text, [span and (span[0] + len(lead), span[1] + len(lead)) for span in moved]


def lost(written: str, stand_ins: Sequence[StandIn]) -> list[StandIn]:
    """Those whose names are not in the model's own text."""
    found = {each[0] for each in find_names(written, (each.name for each in stand_ins))}
    return [each for each in stand_ins if each.name and each.name not in found]


def _restored(name: regex.Match[str], literal: str, source: str) -> _Edit:
    """A literal in place of its stand-in, less any space that the model put before a citation or a stop."""
    (start, end), text = name.span(), name.string
    if _CITATION.match(literal) and text[start - 1 : start] == " " and f" {literal}" not in source:
        start -= 1
    if text[end : end + 2] in (" .", " ,") and literal + text[end : end + 2] not in source:
        end += 1
    return (start, end), literal


def _natural_name(literal: str, source: str, taken: Iterable[str]) -> str:
    """A stand-in that tells the model what the literal is, if there is one."""
    if _OWN_NAME.fullmatch(literal):
        return literal
    flat = unicodedata.normalize("NFKC", literal).replace("⁄", "/")
    if _CITATION.fullmatch(literal):
        flat = f"[{flat}]"
    elif not (FAMILIAR.fullmatch(literal) or _LEGIBLE.fullmatch(literal)):
        return ""
    is_taken = flat in source or flat[0] == "X" or any(flat in name or name in flat for name in taken)
    return "" if is_taken else flat


def list_marker_of(source: str, stand_ins: Sequence[StandIn]) -> str:
    return next((source[slice(*each.span)] for each in stand_ins if not each.name), "")


def _has_small_letters(given: str, started: Started) -> bool:
    """Where the source has capitals, and outside its literals."""
    for each in started.stand_ins:
        given = given.replace(started.source[slice(*each.span)], "")
    if started.capitals < len(started.source):
        given = given[: capitals.end_of_label(given) or len(given)]
    return any(map(str.islower, given.replace("ß", "")))


def _merged(first: Sequence[_Edit], second: Iterable[_Edit]) -> list[_Edit]:
    """In order, without those of `second` that overlap one of `first`."""
    taken = {index for span, _ in first for index in range(*span)}
    return sorted([*first, *(edit for edit in second if taken.isdisjoint(range(*edit[0])))])


def _edited(text: str, edits: Sequence[_Edit]) -> Normalised:
    characters, origins = zip(*found, strict=True) if (found := list(_characters(text, edits))) else ((), ())
    return Normalised("".join(characters), list(origins))


def _characters(text: str, edits: Sequence[_Edit]) -> Iterator[tuple[str, Span]]:
    """Each with what it stands for: its counterpart if only its case changed, else all that was replaced."""
    position = 0
    for (start, end), new in [*edits, ((len(text), len(text)), "")]:
        yield from ((text[index], (index, index + 1)) for index in range(position, start))
        is_recased = len(new) == end - start and new.lower() == text[start:end].lower()
        yield from ((c, (i, i + 1) if is_recased else (start, end)) for i, c in enumerate(new, start))
        position = end
