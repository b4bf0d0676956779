"""The lines of a cue as one sentence with tags, and its translation as balanced lines."""

import html
import math
import unicodedata
from collections.abc import Iterator
from itertools import accumulate, pairwise

import regex

from beamscope.engine.formats.written_codes import Found, element, mark
from beamscope.engine.text.tagged import TAG, Code, Side, require_plain

USUAL_WIDTH = 42  # Of a line, in Latin characters: the common limit in subtitling guidelines.

_CODE = regex.compile(
    r"(?P<reading><rt\b[^<>]*>[^<]*(?:</rt>)?(?P<last></ruby>)?)|(?P<time><\d+:[\d:.]+>)"
    r"|</?(?P<name>[A-Za-z]+)(?:[.\s][^<>]*)?/?>|\{(?:\\|[A-Za-z]:)[^{}]*\}|\{/?[biu]\}|\\[Nh]"
)
_LEAD = r"(?:<[^<>]*>|\{[^{}]*\}|[\s\u200e\u200f\u202a-\u202e]|&[lr][lr]m;)*+"
_DASH = regex.compile(rf"{_LEAD}(?:[-‐–—](?![-\d])|>>|&gt;&gt;)\s*")
_TURN = regex.compile(rf"(?:<[^<>]*>)*?<v[ .]|{_LEAD}(?:\p{{Lu}}[\p{{Lu}}\d .]+:\s|[♪♫])")
_SOUND = regex.compile(rf"{_LEAD}(?:\[[^\[\]]*\]|\([^()]*\)){_LEAD}")
_REOPENED = regex.compile(r"(?=</)(?<=(<([A-Za-z]+)[^<>]*>)[^<]*)</\2>(\s*)\1")
_ENTITY = regex.compile(r"&(?:[a-zA-Z]+|#\d{1,7}|#[xX][\da-fA-F]{1,6});")
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー、。，！？：；「」（）]"
_UNSPACED_BREAK = regex.compile(rf"(?<={_UNSPACED}(?:<[^<>]*>)*)\n(?=(?:<[^<>]*>)*{_UNSPACED})")
_BREAK = regex.compile(  # A space, unless French sets it by punctuation; or a Chinese or Japanese word.
    r" +(?![ ?!:;»])(?<!« )"
    rf"|(?<={_UNSPACED})(?<![「（])(?=[\p{{Han}}\p{{Katakana}}「（]|(?<=\p{{P}})\p{{L}})"
)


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

    def lines(self, translation: str) -> list[str]:
        """Line breaks that the translator typed are kept. No line is blank, and none has the times' arrow."""
        lines = [line.strip() for line in translation.splitlines() if line.strip()]
        if len(lines) == 1:
            longest = max(_width(html.unescape(_CODE.sub("", line)).strip()) for line in self._lines)
            room = longest if len(self._lines) > 1 else max(longest, USUAL_WIDTH)
            most = max(len(self._lines), 1 + self._is_alone)
            lines = balanced(lines[0], min(most, math.ceil(_width(lines[0]) / max(room, 1))))
        text = "\n".join(lines)
        text = html.escape(text, quote=False) if self._is_escaped else text
        text = self._dash + self.marked.before + self.marked.restore(text) + self.marked.after
        return [line for line in text.replace("-->", "→").splitlines() if line.strip()]

    def _pieces(self, text: str) -> Iterator[str | Found]:
        position = 0
        for found in _CODE.finditer(text):
            yield self._unescaped(text[position : found.start()])
            position = found.end()
            if found["last"]:
                yield Found(found[0], Code("ruby"), Side.CLOSE, "ruby")
            elif found["name"]:
                yield element(found[0], found["name"], is_fixed=found["name"] == "ruby")
            else:  # Times must rise, and an override holds until the next.
                yield Found(found[0], Code("ruby text" if found["reading"] else found[0], is_fixed=True))
        yield self._unescaped(text[position:])

    def _unescaped(self, text: str) -> str:
        if self._is_escaped and "&" in text:
            return require_plain(_ENTITY.sub(lambda entity: html.unescape(entity[0]), text))
        return text


def balanced(text: str, count: int) -> list[str]:
    """At most so many lines of about equal width. A break after punctuation is worth a little imbalance."""
    if count < 2:
        return [text]
    widths = [0, *accumulate(map(_width, text))]
    breaks = [found.span() for found in _BREAK.finditer(text) if 0 < widths[found.start()] < widths[-1]]
    lines, start = [], 0
    for left in range(count, 1, -1):
        share = (widths[-1] - widths[start]) / left
        costs = {
            (end, following): abs((widths[end] + widths[following]) / 2 - widths[start] - share)
            - share / 5 * (text[end - 1] in ",.;:?!…、。，！？")
            for end, following in breaks
            if widths[end] > widths[start]
        }
        if costs:
            end, following = min(costs, key=costs.__getitem__)
            lines.append(text[start:end])
            start = following
    return [*lines, text[start:]]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        1 + (unicodedata.east_asian_width(character) in "WF")
        for character in TAG.sub("", text)
        if unicodedata.category(character) not in ("Mn", "Cf")
    )
