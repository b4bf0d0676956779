"""The lines of a cue as one sentence with tags, and its translation as balanced lines."""

import html
import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from itertools import pairwise

import regex

from beamscope.engine.formats.written_codes import WrittenCode, element, mark
from beamscope.engine.text.line_breaks import BREAK_OPPORTUNITY, IDEOGRAPHIC, display_width, widths_before
from beamscope.engine.text.tagged import TAG, Code, Side, plain, require_plain

USUAL_WIDTH = 42  # Of a line, in Latin characters: the common limit in subtitling guidelines.

_CODE = regex.compile(
    r"(?P<reading><rt\b[^<>]*>[^<]*(?:</rt>)?(?P<last></ruby>)?)|(?P<time><\d+:[\d:.]+>)"
    r"|</?(?P<name>[A-Za-z]+)(?:[.\s][^<>]*)?/?>|\{(?:\\|[A-Za-z]:)[^{}]*\}|\{/?[biu]\}|\\[Nh]"
)
_LEAD = r"(?:<[^<>]*>|\{[^{}]*\}|[\s\u200e\u200f\u202a-\u202e]|&[lr][lr]m;)*+"
_DASH = regex.compile(rf"{_LEAD}(?:[-‐–—](?![-\d])|>>|&gt;&gt;)\s*")
_TURN = regex.compile(rf"(?:<[^<>]*>)*?<v[ .]|{_LEAD}(?:\p{{Lu}}[\p{{Lu}}\d .]+:\s|[♪♫])")
_SPEAKER = regex.compile(r"\p{Lu}[\p{L}\d.]*(?: [\p{Lu}\d#][\p{L}\d.]*){0,2}:\s|[\[(（【]|\p{Lo}{1,4}：")
_NO_SPEECH = regex.compile(r"^[\[(（【][^\[\]()]*[\])）】]$|\]$|[♪♫]|^#|^\W*$")
_VOICE = regex.compile(r"<v[ .][^<>]*>")
_LOOK = regex.compile(r"(?i)<font[^<>]*color[^<>]*>|<c\.[^<>]*>|\\an?\d|\\1?c&H\w+")
_SOUND = regex.compile(rf"{_LEAD}(?:\[[^\[\]]*\]|\([^()]*\)){_LEAD}")
_REOPENED = regex.compile(r"(?=</)(?<=(<([A-Za-z]+)[^<>]*>)[^<]*)</\2>(\s*)\1")
_ENTITY = regex.compile(r"&(?:[a-zA-Z]+|#\d{1,7}|#[xX][\da-fA-F]{1,6});")
_UNSPACED_BREAK = regex.compile(rf"(?<={IDEOGRAPHIC}(?:<[^<>]*>)*)\n(?=(?:<[^<>]*>)*{IDEOGRAPHIC})")


def turns(lines: list[str]) -> list[range]:
    """The runs of lines that are translated together. A new speaker or a sound starts one."""
    starts = [
        index
        for index, (above, line) in enumerate(pairwise(lines), 1)
        if _DASH.match(line) or _TURN.match(line) or _SOUND.fullmatch(line) or _SOUND.fullmatch(above)
    ]
    return [range(*span) for span in pairwise([0, *starts, len(lines)])]


class CueText:
    def __init__(self, lines: list[str], *, is_vtt: bool, is_alone: bool) -> None:
        """A turn that `is_alone` in its cue may grow to two lines."""
        self._lines, self._is_alone = lines, is_alone
        text = "\n".join(map(str.strip, lines))
        text = (text if text.isascii() else _UNSPACED_BREAK.sub("", text)).replace("\n", " ")
        self._is_escaped = is_vtt or ("&" in text and bool(_ENTITY.search(text)))
        if "</" in text:
            text = _REOPENED.sub(r"\3", text)
        self._dash = found[0] if (found := _DASH.match(text)) else ""
        self.marked = mark(self._pieces(text[len(self._dash) :]), lambda code: True)
        self.words = plain(self.marked.source).strip()

    @property
    def is_speech(self) -> bool:
        """False for a sound caption and for song."""
        return not _NO_SPEECH.search(self.words)

    @property
    def has_dash(self) -> bool:
        return bool(self._dash)

    @property
    def names_speaker(self) -> bool:
        """Whether it begins as "ANNA: " or "[whispers]" does, or with >> for a new speaker."""
        return bool(_SPEAKER.match(self.words)) or ">>" in html.unescape(self._dash)

    @property
    def voice(self) -> str:
        """WebVTT's tag for the speaker. Empty if there is none."""
        return found[0] if (found := _VOICE.search(self._dash + self.marked.before)) else ""

    @property
    def look(self) -> list[str]:
        """The whole text's colour and position, by which broadcasters tell speakers and signs apart."""
        return _LOOK.findall(self._dash + self.marked.before)

    @property
    def has_fixed_codes(self) -> bool:
        """Whether it has a code that cannot move into another cue, such as a word's own time."""
        return any(code.is_fixed and code.label != "\\N" for code in self.marked.codes.values())

    def repeats(self, earlier: "CueText") -> bool:
        """Whether it shows an earlier cue's last line again, as rolling captions do."""
        return _CODE.sub("", self._lines[0]).strip() == _CODE.sub("", earlier._lines[-1]).strip()

    def lines(self, translation: str, written: Mapping[str, str]) -> list[str]:
        """A translation as lines of the file, given how each of its tags is written.

        Line breaks that the translator typed are kept. No line is blank, and none has the times' arrow.
        """
        lines = [line.strip() for line in translation.splitlines() if line.strip()]
        if len(lines) == 1:
            longest = max(display_width(html.unescape(_CODE.sub("", line)).strip()) for line in self._lines)
            room = longest if len(self._lines) > 1 else max(longest, USUAL_WIDTH)
            most = max(len(self._lines), 1 + self._is_alone)
            lines = balanced(lines[0], min(most, math.ceil(display_width(lines[0]) / max(room, 1))))
        text = "\n".join(lines)
        text = html.escape(text, quote=False) if self._is_escaped else text
        text = (
            self._dash + self.marked.before + TAG.sub(lambda tag: written[tag[0]], text) + self.marked.after
        )
        return [line for line in text.replace("-->", "→").splitlines() if line.strip()]

    def _pieces(self, text: str) -> Iterator[str | WrittenCode]:
        position = 0
        for found in _CODE.finditer(text):
            yield self._unescaped(text[position : found.start()])
            position = found.end()
            if found["last"]:
                yield WrittenCode(found[0], Code("ruby"), Side.CLOSE, "ruby")
            elif found["name"]:
                yield element(found[0], found["name"], is_fixed=found["name"] == "ruby")
            else:  # Times must rise, and an override holds until the next.
                yield WrittenCode(
                    found[0], Code("ruby text" if found["reading"] else found[0], is_fixed=True)
                )
        yield self._unescaped(text[position:])

    def _unescaped(self, text: str) -> str:
        if self._is_escaped and "&" in text:
            return require_plain(_ENTITY.sub(lambda entity: html.unescape(entity[0]), text))
        return text


def balanced(text: str, count: int) -> list[str]:
    """At most so many lines of about equal width. A break after punctuation is worth a little imbalance."""
    if count < 2:
        return [text]
    widths = widths_before(text)
    breaks = [
        found.span() for found in BREAK_OPPORTUNITY.finditer(text) if 0 < widths[found.start()] < widths[-1]
    ]
    middles = [(widths[end] + widths[following]) / 2 for end, following in breaks]
    lines, start = [], 0
    for left in range(count, 1, -1):
        share = (widths[-1] - widths[start]) / left
        ideal, bonus = widths[start] + share, share / 5
        first = bisect_right(breaks, widths[start], key=lambda each: widths[each[0]])
        beyond = bisect_left(middles, ideal, first)  # Only punctuation lets a later break beat this one.
        last = bisect_right(middles, middles[beyond] + bonus) if beyond < len(breaks) else beyond
        costs = {
            (end, following): abs(middle - ideal) - (bonus if text[end - 1] in ",.;:?!…、。，！？" else 0)
            for (end, following), middle in zip(breaks[first:last], middles[first:last], strict=True)
        }
        if costs:
            end, following = min(costs, key=costs.__getitem__)
            lines.append(text[start:end])
            start = following
    return [*lines, text[start:]]
