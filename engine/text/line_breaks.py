"""Line breaks within a sentence: what each stands for when the lines are joined, and where new ones go."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

import regex

from beamscope.engine import languages
from beamscope.engine.events import Span
from beamscope.engine.text.known_words import word_list
from beamscope.engine.text.tagged import TAG

MARGIN = r"[^\S\r\n]*+(?:>[^\S\r\n]*+)*+"  # Indentation, and the marks of quoted mail.
LINE_BREAK = rf"[^\S\r\n]*+(?:\r\r\n|\r\n|[\r\n]){MARGIN}"
HYPHEN = r"[-‐\u00ad]"
IDEOGRAPHIC = r"[\p{Han}\p{Hiragana}\p{Katakana}ー、。，！？：；「」（）]"
BREAK_OPPORTUNITY = (
    regex.compile(  # A space, unless French sets it by punctuation; or a Chinese or Japanese word.
        r" +(?![ ?!:;»])(?<!« )"
        rf"|(?<={IDEOGRAPHIC})(?<![「（])(?=[\p{{Han}}\p{{Katakana}}「（]|(?<=\p{{P}})\p{{L}})"
    )
)

_UNSPACED = rf"(?:{IDEOGRAPHIC}|[\p{{Thai}}\p{{Lao}}\p{{Khmer}}\p{{Myanmar}}\p{{Tibetan}}])"
_WRAP = regex.compile(rf"(?:(?<=\w)(?P<hyphen>{HYPHEN})|(?<=\S)){LINE_BREAK}(?=\S)")
_FINAL_HYPHEN = regex.compile(rf"(?r)\w{HYPHEN}")
_BETWEEN_UNSPACED = regex.compile(rf"(?<={_UNSPACED}){LINE_BREAK}{_UNSPACED}")
_HEAD = regex.compile(r"(?r)(?P<compound>\w[-‐]|[/@]\S*?)?(?P<word>\w+)")
_TAIL = regex.compile(r"(?P<word>\w*)(?P<compound>[-‐]\w)?")
_CONJUNCTIONS = {"and", "or", "und", "oder", "bzw", "sowie", "et", "ou", "och", "og", "eller"}
_CLOSED_COMPOUNDS = {"de", "nl"}  # Two words that meet are written as one, so a word list settles nothing.


def joints(text: str, language: str) -> Iterator[tuple[Span, str]]:
    """The span of each single line break, and what takes its place when the lines are joined.

    That is a space, or nothing within a word or in a script without spaces. The span covers the next line's
    margin, and a hyphen that only broke a word.
    """
    for found in _WRAP.finditer(text) if "\n" in text or "\r" in text else ():
        start, end = found.span()
        if not found["hyphen"]:
            yield (start, end), "" if _BETWEEN_UNSPACED.match(text, start) else " "
            continue
        head, tail = _HEAD.match(text, endpos=start), _TAIL.match(text, end)
        assert head
        assert tail
        is_compound = bool(head["compound"] or tail["compound"])
        joint = _hyphen_joint(head["word"], tail["word"], languages.base(language), is_compound=is_compound)
        if found["hyphen"] == "\u00ad" or not joint:
            yield (start, end), ""
        else:
            yield (start + 1, end), joint.removeprefix("-")


def breaks_word(above: str, below: str) -> bool:
    """Whether a line ends with a hyphen within a word that the next line completes."""
    return bool(_FINAL_HYPHEN.match(above)) and below[0].isalnum()


def unwrapped(text: str, language: str) -> str:
    """Wrapped lines as one, with their broken words mended."""
    parts, position = [], 0
    for (start, end), joint in joints(text, language):
        parts += [text[position:start], joint]
        position = end
    return "".join(parts) + text[position:]


def wrapped(text: str, first_width: int, width: int, breaks: list[Span] | None = None) -> list[str]:
    """Lines that are filled up to a width. Only a word that is wider by itself sticks out.

    `breaks` are the gaps where a line may end: by default, all of `BREAK_OPPORTUNITY`.
    """
    if breaks is None:
        breaks = [found.span() for found in BREAK_OPPORTUNITY.finditer(text)]
    lines: list[str] = []
    start, widths = 0, widths_before(text)
    for (end, following), (next_end, _) in pairwise([*breaks, (len(text), len(text))]):
        if end > start and widths[next_end] - widths[start] > (width if lines else first_width):
            lines.append(text[start:end])
            start = following
    return [*lines, text[start:]]


def widths_before(text: str) -> Sequence[int]:
    """For each position in a text, and for its end, the display width of all that comes before."""
    return range(len(text) + 1) if text.isascii() else [0, *accumulate(map(display_width, text))]


def display_width(text: str) -> int:
    """In columns: a Chinese or Japanese character takes two, and accents and tags take none."""
    if text.isascii():
        return len(text)
    return sum(
        1 + (unicodedata.east_asian_width(character) in "WF")
        for character in TAG.sub("", text)
        if unicodedata.category(character) not in ("Mn", "Cf")
    )


def _hyphen_joint(head: str, tail: str, language: str, *, is_compound: bool) -> str:
    """A line's final hyphen: "" in a broken word, "-" in a compound, "- " in "pre- and"."""
    if not tail or head[-1].isdigit() or tail[0].isdigit():
        return "- " if not tail or tail in _CONJUNCTIONS else "-"
    if tail[0].isupper() != head.isupper() and tail not in _CONJUNCTIONS:  # Franco-German, EU-wide
        return "-"
    words, head, tail = word_list(language), head.lower(), tail.lower()
    if head + tail in words and len(head) > 1:
        return ""
    if tail in _CONJUNCTIONS:
        return "- "
    if is_compound or min(len(head), len(tail)) == 1:  # No word is broken after one letter.
        return "-"
    return "-" if language not in _CLOSED_COMPOUNDS and head in words and tail in words else ""
