"""SRT and WebVTT. Translations are spliced into the file's own lines.

pysubs2 reads the times. It does not write the file, because it would renumber and sort the cues, and drop
their identifiers and settings and all other blocks.
"""

import codecs
from collections.abc import Iterator, Mapping

import regex
from pysubs2.formats.subrip import SubripFormat
from pysubs2.formats.webvtt import WebVTTFormat

from beamscope.engine.documents.plaintext import decode_text
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.cue_text import CueText, turns
from beamscope.engine.formats.document import Document, Source, Translation, Unit
from beamscope.engine.formats.text import require_writable, split_lines
from beamscope.engine.text.tagged import plain, require_plain

_TIMES = regex.compile(r"[\s\ufeff]*(-?\d+:\d[\d:.,]*)\s*([-–—]+ ?>)\s*(\S*)")
_NUMBER = regex.compile(r"[\s\ufeff]*\d+\s*")
_OTHER_BLOCK = regex.compile(r"(?:NOTE|STYLE|REGION|WEBVTT)(?:\s|$)")
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class SubtitleDocument(Document):
    def __init__(self, file: Source) -> None:
        super().__init__(file)
        text = require_plain(decode_text(file.data, file.name, file.encoding))
        self._is_vtt = text.lstrip().startswith("WEBVTT")
        if file.name.lower().endswith(".vtt") and not self._is_vtt:
            raise BeamscopeError(f"{file.name} is not WebVTT: it does not begin with WEBVTT.")
        self._lines, self._ends = split_lines(text)
        self._turns: dict[str, tuple[CueText, int, int]] = {}  # With its first and last line.
        for number, (times, indices) in enumerate(self._cues(), 1):
            lines = [self._lines[index] for index in indices]
            runs = turns(lines) if lines else []
            for part, run in enumerate(runs, 1):
                cue = CueText(lines[run.start : run.stop], is_vtt=self._is_vtt, is_alone=len(runs) == 1)
                if plain(cue.marked.source).strip():
                    key = f"{number}.{part}"
                    self._turns[key] = cue, indices[run[0]], indices[run[-1]]
                    place = f"Cue {number:,}, {times}"
                    self.units.append(Unit(key, cue.marked.source, cue.marked.codes, place, is_segment=True))

    def write(self, translations: Mapping[str, Translation]) -> bytes:
        lines = list(map(str.__add__, self._lines, self._ends))
        for key, (cue, first, last) in self._turns.items():
            if translation := translations.get(key):
                require_writable(translation.text, f"cue {key.partition('.')[0]}")
                text = self._ends[first - 1].join(cue.lines(translation.text))
                lines[first : last + 1] = [text and text + self._ends[last]] + [""] * (last - first)
        # Some players know UTF-8 only by its mark.
        return "".join(lines).encode("utf-8-sig" if self.file.data.startswith(_MARKS) else "utf-8")

    def _cues(self) -> Iterator[tuple[str, list[int]]]:
        """Each cue's times, and the indices of its lines of text."""
        lines = self._lines
        starts = [index for index, line in enumerate(lines) if ">" in line and _TIMES.match(line)]
        if not starts:
            if not self._is_vtt and any(map(str.strip, lines)):
                raise BeamscopeError(
                    f"{self.file.name} has no cues: no line has times such as 00:00:01,000 --> 00:00:02,000."
                )
            return
        is_numbered = not self._is_vtt and starts[0] > 0 and _NUMBER.fullmatch(lines[starts[0] - 1])
        stray = [] if self._is_vtt else [i for i in range(starts[0] - 1) if lines[i].strip()]
        for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
            if start + 1 < end < len(lines) and (
                not lines[end - 2].strip() or (is_numbered and _NUMBER.fullmatch(lines[end - 1]))
            ):
                end -= 1  # The next cue's number or identifier.
            if self._is_vtt:
                end, rest = self._end_of_block(start, end), end
                stray += [
                    index
                    for index in range(end + 1, rest)
                    if not lines[index - 1] and lines[index].strip() and not _OTHER_BLOCK.match(lines[index])
                ]
            yield self._times(start), [index for index in range(start + 1, end) if lines[index].strip()]
        if stray:
            self.notes.append(
                f"Text outside the cues is kept, and not translated. The first is in line {stray[0] + 1:,}."
            )

    def _end_of_block(self, start: int, end: int) -> int:
        """A line of spaces does not end a WebVTT cue, unless a block of another kind follows it."""
        for index in range(start + 1, end):
            line = self._lines[index]
            if not line or (not self._lines[index - 1].strip() and _OTHER_BLOCK.match(line)):
                return index
        return end

    def _times(self, index: int) -> str:
        found = _TIMES.match(self._lines[index])
        if found and found[2] == "-->":
            start, end = _milliseconds(found[1]), _milliseconds(found[3])
            if start is not None and end is not None:
                return f"{found[1]} to {found[3]} ({(end - start) / 1000:.1f} s)"
        example = "00:00:01.000 --> 00:00:02.000" if self._is_vtt else "00:00:01,000 --> 00:00:02,000"
        raise BeamscopeError(
            f"The times in line {index + 1:,} of {self.file.name} cannot be read. Write them as {example}."
        )


def _milliseconds(time: str) -> int | None:
    for kind in (SubripFormat, WebVTTFormat):
        if found := kind.TIMESTAMP.match(time.removeprefix("-")):
            return kind.timestamp_to_ms(found.groups()) * (-1 if time.startswith("-") else 1)
    return None
