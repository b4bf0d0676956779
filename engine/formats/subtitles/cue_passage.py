"""The cues that a sentence runs over as one text, and its translation spread over them again."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import regex

from beamscope.engine.formats.subtitles.cue_runs import GOES_ON, RESUMES, Turn
from beamscope.engine.text.line_breaks import BREAK_OPPORTUNITY, IDEOGRAPHIC, display_width
from beamscope.engine.text.tagged import Code, Side, Tag, plain, renumbered, tags_in

CUE_BREAK = "cue break"  # The label of the tag between two cues.

_WORD = regex.compile(r"[\p{L}\p{N}]")
_UNSPACED = regex.compile(f"{IDEOGRAPHIC}{{2}}")
_TRAILING_MARKS = regex.compile(r"\s*[,.;:!?،、。，！？\p{Pe}]+(?!\p{N})")
_THAI_SYLLABLE = regex.compile(r"(?<=[\p{Thai}\p{Lao}])(?=[เ-ไເ-ໄ])")


class CuePassage:
    """One turn, or several with a lone tag at each boundary. Their tags are numbered through."""

    def __init__(self, turns: Sequence[Turn]) -> None:
        self.turns = turns
        self.source = ""
        self.codes: dict[int, Code] = {}
        self.written: dict[str, str] = {}  # By tag.
        self._breaks: list[str] = []
        self._ellipses: list[tuple[str, str]] = []  # Each turn's marks of continuation, which no model sees.
        for turn in turns:
            opening, text, closing = self.split_ellipses(turn, turn.text.marked.source)
            self._ellipses.append((opening, closing))
            if turn is not turns[0]:
                self._add_break(turn, text)
            marked = turn.text.marked
            numbers = {number: number + len(self.codes) for number in marked.codes}
            self.codes |= {numbers[number]: code for number, code in marked.codes.items()}
            self.written |= {renumbered(tag, numbers): code for tag, code in marked.written.items()}
            self.source += renumbered(text, numbers)

    def spread(self, translation: str) -> list[list[str]]:
        """Each turn's lines, as they are written."""
        parts = [translation]
        if self._breaks:
            parts = _self_contained(self._filled(self._cut(translation)))
        return [
            turn.text.lines(_framed(part, *ellipses), self.written)
            for turn, part, ellipses in zip(self.turns, parts, self._ellipses, strict=True)
        ]

    def split_ellipses(self, turn: Turn, text: str) -> tuple[str, str, str]:
        """A turn's text, between the marks that join it to the turn before and to the turn after."""
        opening = None if turn is self.turns[0] else RESUMES.match(text)
        start = opening.end() if opening else 0
        closing = None if turn is self.turns[-1] else GOES_ON.search(text, start)
        end = closing.start() if closing else len(text)
        return text[:start], text[start:end], text[end:]

    def _add_break(self, turn: Turn, following: str) -> None:
        number = len(self.codes) + 1
        tag = str(Tag(number, Side.ALONE))
        self.codes[number], self.written[tag] = Code(CUE_BREAK), " --> ".join(turn.times)
        self._breaks.append(tag)
        is_unspaced = _UNSPACED.match(plain(self.source)[-1:] + plain(following)[:1])
        self.source += tag if is_unspaced else f"{tag} "

    def _cut(self, translation: str) -> list[str]:
        """At the breaks. Punctuation just after one stays with the words that it follows."""
        parts = regex.split(f"[{''.join(self._breaks)}]", translation)
        for index in range(1, len(parts)):
            if (marks := _TRAILING_MARKS.match(parts[index])) and not marks[0].endswith(".."):
                parts[index - 1] = parts[index - 1].rstrip() + marks[0]
                parts[index] = parts[index][marks.end() :]
        return parts

    def _filled(self, parts: list[str]) -> list[str]:
        """A cue without a word shares its neighbours' words, in the proportions of the source."""
        shares = [display_width(turn.text.words) for turn in self.turns]
        for index in range(len(parts)):
            reach = 1
            while not _WORD.search(parts[index]):
                near = slice(max(index - reach, 0), index + reach + 1)
                if shared := _divided("".join(parts[near]), shares[near]):
                    parts[near] = shared
                elif len(parts[near]) == len(parts):  # Too few words, so they stay on screen throughout.
                    return ["".join(parts)] * len(parts)
                reach += 1
        return parts


def _divided(text: str, shares: list[int]) -> list[str] | None:
    """A text cut between words into parts of about these proportions. None if it has too few words."""
    cuts = [0]
    for gap in sorted(
        found.start() for each in (BREAK_OPPORTUNITY, _THAI_SYLLABLE) for found in each.finditer(text)
    ):
        if _WORD.search(text, cuts[-1], gap) and _WORD.search(text, gap):
            cuts.append(gap)
    if len(cuts) < len(shares):
        return None
    chosen = [0]
    for done, share in enumerate(accumulate(shares[:-1]), 1):
        wanted = len(text) * share / sum(shares)
        free = range(chosen[-1] + 1, len(cuts) - len(shares) + done + 1)
        chosen.append(min((abs(cuts[index] - wanted), index) for index in free)[1])
    return [text[start:end] for start, end in pairwise([*(cuts[index] for index in chosen), len(text)])]


def _self_contained(parts: list[str]) -> list[str]:
    """Styling that runs over a break is closed before it, and opened again after it."""
    closed, opened = [], ""
    for part in parts:
        text = opened + part.strip()
        tags = tags_in(text)
        unclosed = [t for t in tags if t.side is Side.OPEN and Tag(t.number, Side.CLOSE) not in tags]
        closed.append(text + "".join(str(Tag(tag.number, Side.CLOSE)) for tag in reversed(unclosed)))
        opened = "".join(map(str, unclosed))
    return closed


def _framed(text: str, opening: str, closing: str) -> str:
    """With a cue's marks of continuation, unless the translator has typed them."""
    words = plain(text)
    return ("" if RESUMES.match(words) else opening) + text + ("" if GOES_ON.search(words) else closing)
