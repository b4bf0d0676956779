"""Raised and lowered marks in a tagged text: citation numbers, powers, formulas and ordinal endings.

Without its formatting, a mark would join its neighbour: 10 with a raised 6 would read as 106.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import regex

from beamscope.engine.events import Span
from beamscope.engine.text.tagged import TAG, Code, Side, Tag, plain, tags_in

# Every format names such a pair in its label: "superscript", "sup", "<sub>", "x-vertAlign:subscript".
_LABEL = regex.compile(r"(?i)^<?(?P<way>su[bp])(?![\w-])|(?<![/\w])(?P<way>su[bp])(?:er)?script\b")
_WRITTEN = {
    "^": str.maketrans("0123456789+-−n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻ⁿ"),
    "_": str.maketrans("0123456789+-−", "₀₁₂₃₄₅₆₇₈₉₊₋₋"),
}
_ENDING = regex.compile(  # Between what precedes it and the raised letters stands a caret.
    r"(?<![\w.,])(?:(?:\d+|[IVXL]+)\^(?i:st|nd|rd|th|ers?|è?res?|i?[eè]mes?|es?|n?de|ste|[ºª])"
    r"|\d+\.\^(?:[oa]s?|er|[ºª])|M\^(?:mes?|lles?|gr|e|r)|[nN]\.?\^(?:os?|º)|[DP]\^re?|S\^te?|C\^ie)$"
)
_PHRASE = regex.compile(r"\p{L}{2}\s+\p{L}{2}|\p{Lo}|\n")
_ATTACHED = regex.compile(r"(?r)[^\s\p{Ps}\p{Pi}]")
_WORD = regex.compile(r"\p{L}{2}")

# These read an outline of the text, in which each character of a mark, its tags included, is ^ if raised and
# _ if lowered. Any other tag of a pair is |.
_MARKS = regex.compile(r"[\^_]+(?:[,–-]\^+)*")
_TOKEN = regex.compile(r"(?:[\p{Latin}\p{Greek}\p{Cyrillic}µ\d^_|]|\([\w^|]+\)(?=\|*_))+")
_AMOUNT = regex.compile(r"\|*(?:\d[\d|]*(?=\p{L}))?")  # The 5 of 5m², which a model should see.
_FORMULA = regex.compile(
    r"(?!.*\p{Ll}{4})(?:"
    r".*[^_^].*_.*|_+[^_^].*"  # CO₂
    r"|.*\^\p{L}{1,2}[\d^]*|\^+\p{Lu}\p{Ll}?\d*"  # x²y, ¹⁴C
    r"|(?:\p{L}|[kcdmnµμ]m|ft|yd|mi)\^+"  # m²
    r"|(?!(?:19|20)\d\d\^)\d+\^[\d^]*)"  # 10⁶. A year has a citation, not a power.
)
_SIGNED = regex.compile(r"\p{L}{1,3}(?:[-−–]\d|\d?[-+−])")  # Its plain text: mol⁻¹, Ca²⁺.
_DECIMALS = regex.compile(r"(?<=\d[.,]\|*)")


@dataclass(frozen=True)
class Raised:
    """A text's marks. Spans are in `tagged`, and hold both tags of each pair that they touch."""

    tagged: str  # The same plain text, with tags moved aside where they would cut a mark or a formula.
    formulas: list[Span] = field(default_factory=list)  # A symbol or a number with its marks: CO₂, 10⁶.
    marks: list[Span] = field(default_factory=list)  # No part of the sentence: citation numbers, ®.
    endings: set[int] = field(default_factory=set)  # The numbers of the pairs around the st of 1st.
    phrases: set[int] = field(default_factory=set)  # Those of the pairs around words, which are translated.


def find_raised(tagged: str, codes: Mapping[int, Code]) -> Raised:
    pairs = list(_pairs(tagged, codes))
    if not pairs:
        return Raised(tagged)
    outline = list(TAG.sub(_outlined, regex.sub(r"[\^_|]", "#", tagged)))
    endings, phrases = set(), set()
    for (start, end), sign in pairs:
        before, text = plain(tagged[:start]), plain(tagged[start:end])
        is_attached = bool(_ATTACHED.match(before) and text[:1].strip())
        if sign == "^" and _ENDING.search(f"{before[-12:]}^{text.rstrip(' ,.')}"):
            endings.add(Tag.of(tagged[start]).number)
        elif text.strip() and not (_PHRASE if is_attached else _WORD).search(text):
            left, mark, right = _without_outer_spaces(tagged[start:end])
            tagged = tagged[:start] + left + mark + right + tagged[end:]
            outline[start:end] = left + sign * len(mark) + right
        else:
            phrases.add(Tag.of(tagged[start]).number)
    formulas = []
    for start, end in _formulas(tagged, "".join(outline)):
        whole, cut = _without_cut_pairs(tagged[start:end])
        if not (cut and any(codes[tag.number].is_fixed for tag in tags_in(cut) if tag.number in codes)):
            tagged = tagged[:start] + whole + cut + tagged[end:]
            outline[start:end] = "#" * (end - start)
            formulas.append((start, start + len(whole)))
    marks = [found.span() for found in _MARKS.finditer("".join(outline))]
    return Raised(tagged, formulas, marks, endings, phrases)


def without_citations(tagged: str, codes: Mapping[int, Code]) -> str:
    """The plain text, with spaces for the marks that follow a word or a stop, so that its spans still hold.

    In this text, sentences and terms end where a reader sees them end.
    """
    raised = find_raised(tagged, codes)
    text = raised.tagged
    for start, end in reversed(raised.marks):
        if plain(text[:start])[-1:].strip():
            text = text[:start] + " " * len(plain(text[start:end])) + text[end:]
    return plain(text)


def written(tagged: str, codes: Mapping[int, Code]) -> str:
    """The plain text, with Unicode's raised and lowered digits."""
    for (start, end), sign in list(_pairs(tagged, codes)):
        tagged = tagged[:start] + tagged[start:end].translate(_WRITTEN[sign]) + tagged[end:]
    return plain(tagged)


def _pairs(tagged: str, codes: Mapping[int, Code]) -> Iterator[tuple[Span, str]]:
    """The outermost raised (^) and lowered (_) pairs that hold no placeholder, with their tags."""
    done = 0
    for found in TAG.finditer(tagged):
        number, side = Tag.of(found[0])
        if side is not Side.OPEN or number not in codes or found.start() < done:
            continue
        label = _LABEL.search(codes[number].label)
        if label and (end := tagged.find(str(Tag(number, Side.CLOSE)), found.end()) + 1):
            inner = tags_in(tagged[found.start() : end])
            if not any(codes[tag.number].is_word for tag in inner if tag.number in codes):
                done = end
                yield (found.start(), end), "^" if label["way"].lower() == "sup" else "_"


def _outlined(tag: regex.Match[str]) -> str:
    return "#" if Tag.of(tag[0]).side is Side.ALONE else "|"


def _without_outer_spaces(pair: str) -> tuple[str, str, str]:
    """Authors often raise the space beside a mark too. It still has to part the words."""
    solid = [index for index, character in enumerate(pair) if plain(character).strip()]
    head, body, tail = pair[: solid[0]], pair[solid[0] : solid[-1] + 1], pair[solid[-1] + 1 :]
    return plain(head), "".join([*TAG.findall(head), body, *TAG.findall(tail)]), plain(tail)


def _formulas(tagged: str, outline: str) -> Iterator[Span]:
    for token in _TOKEN.finditer(outline):
        amount = _AMOUNT.match(token[0])
        start = token.start() + (amount.end() if amount else 0)
        end = token.start() + len(token[0].rstrip("|"))
        shape = outline[start:end].replace("|", "")
        if not _MARKS.search(shape) or (shape[0].isdigit() and _DECIMALS.match(outline, start)):
            continue
        if _FORMULA.fullmatch(shape) or (shape[0].isalpha() and _SIGNED.fullmatch(plain(tagged[start:end]))):
            while start > token.start() and _partner(tagged[start - 1]) in tagged[start:end]:
                start -= 1
            while end < token.end() and _partner(tagged[end]) in tagged[start:end]:
                end += 1
            yield start, end


def _partner(character: str) -> str:
    """The other tag of a pair. For anything else, a character that no text has."""
    if TAG.match(character) and (tag := Tag.of(character)).side is not Side.ALONE:
        return str(Tag(tag.number, Side(1 - tag.side)))
    return str(Tag(0, Side.ALONE))


def _without_cut_pairs(formula: str) -> tuple[str, str]:
    """The formula without the tags whose partners lie outside it, and those tags."""
    cut = [t for t in TAG.findall(formula) if Tag.of(t).side is not Side.ALONE and _partner(t) not in formula]
    return "".join(character for character in formula if character not in cut), "".join(cut)
