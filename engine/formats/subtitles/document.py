"""SRT and WebVTT. Translations are spliced into the file's own lines.

pysubs2 reads the times. It does not write the file, because it would renumber and sort the cues, and drop
their identifiers and settings and all other blocks.
"""

from collections.abc import Iterator, Mapping

import regex
from pysubs2.formats.subrip import SubripFormat
from pysubs2.formats.webvtt import WebVTTFormat

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import Document, Source, Translation, Unit
from beamscope.engine.formats.subtitles.cue_passage import CuePassage
from beamscope.engine.formats.subtitles.cue_runs import Turn, runs
from beamscope.engine.formats.subtitles.cue_text import CueText, turns
from beamscope.engine.formats.text import encode_like, require_writable, split_lines
from beamscope.engine.storage.plaintext import decode_text
from beamscope.engine.text.tagged import require_plain

_TIMES = regex.compile(r"[\s\ufeff]*(-?\d+:\d[\d:.,]*)\s*([-–—]+ ?>)\s*(\S*)")
_NUMBER = regex.compile(r"[\s\ufeff]*\d+\s*")
_OTHER_BLOCK = regex.compile(r"(?:NOTE|STYLE|REGION|WEBVTT)(?:\s|$)")


class SubtitleDocument(Document):
    def __init__(self, file: Source) -> None:
        super().__init__(file)
        text = require_plain(decode_text(file.data, file.name, file.encoding))
        self._is_vtt = text.lstrip().startswith("WEBVTT")
        if file.name.lower().endswith(".vtt") and not self._is_vtt:
            raise BeamscopeError(f"{file.name} is not WebVTT: it does not begin with WEBVTT.")
        self._lines, self._ends = split_lines(text)
        self._passages = {run[0].key: CuePassage(run) for run in runs(list(self._turns()), file.source)}
        self._by_turn = {turn.key: (each, turn) for each in self._passages.values() for turn in each.turns}
        for key, passage in self._passages.items():
            # One cue is translated whole. Several may hold the end of a sentence and the start of the next.
            place, is_one = _place(passage.turns[0], passage.turns[-1]), len(passage.turns) == 1
            self.units.append(Unit(key, passage.source, passage.codes, place, is_segment=is_one))

    def write(self, translations: Mapping[str, Translation]) -> bytes:
        lines = list(map(str.__add__, self._lines, self._ends))
        for key, passage in self._passages.items():
            if translation := translations.get(key):
                require_writable(translation.text, f"cue {passage.turns[0].cue}")
                for turn, own in zip(passage.turns, passage.spread(translation.text), strict=True):
                    first, last = turn.lines[0], turn.lines[-1]
                    text = self._ends[first - 1].join(own)
                    lines[first : last + 1] = [text and text + self._ends[last]] + [""] * (last - first)
        return encode_like("".join(lines), self.file)  # Some players know UTF-8 only by its mark.

    def markup(self, unit: Unit) -> dict[str, str]:
        """A cue break is given as the times of the cue that it starts."""
        return self._passages[unit.key].written

    def reread(self, key: str, source: str) -> str:
        """A cue that was once a unit by itself loses the ellipses that join it to its neighbours."""
        if key not in self._by_turn:
            return source
        passage, turn = self._by_turn[key]
        return passage.split_ellipses(turn, source)[1]

    def _turns(self) -> Iterator[Turn]:
        for number, (times_line, indices) in enumerate(self._cues(), 1):
            times, start, end = self._times(times_line)
            lines = [self._lines[index] for index in indices]
            parts = turns(lines) if lines else []
            for part, own in enumerate(parts, 1):
                text = CueText(lines[own.start : own.stop], is_vtt=self._is_vtt, is_alone=len(parts) == 1)
                if text.words:
                    place = range(indices[own[0]], indices[own[-1]] + 1)
                    yield Turn(number, part, text, place, times, start, end, is_alone=len(parts) == 1)

    def _cues(self) -> Iterator[tuple[int, list[int]]]:
        """The index of each cue's line of times, and those of its lines of text."""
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
            yield start, [index for index in range(start + 1, end) if lines[index].strip()]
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

    def _times(self, index: int) -> tuple[tuple[str, str], int, int]:
        """A cue's times as they are written, and its start and end in milliseconds."""
        found = _TIMES.match(self._lines[index])
        if found and found[2] == "-->":
            start, end = _milliseconds(found[1]), _milliseconds(found[3])
            if start is not None and end is not None:
                return (found[1], found[3]), start, end
        example = "00:00:01.000 --> 00:00:02.000" if self._is_vtt else "00:00:01,000 --> 00:00:02,000"
        raise BeamscopeError(
            f"The times in line {index + 1:,} of {self.file.name} cannot be read. Write them as {example}."
        )


def _place(first: Turn, last: Turn) -> str:
    cues = f"Cue {first.cue:,}" if first is last else f"Cues {first.cue:,} to {last.cue:,}"
    return f"{cues}, {first.times[0]} to {last.times[1]} ({(last.end - first.start) / 1000:.1f} s)"


def _milliseconds(time: str) -> int | None:
    for kind in (SubripFormat, WebVTTFormat):
        if found := kind.TIMESTAMP.match(time.removeprefix("-")):
            return kind.timestamp_to_ms(found.groups()) * (-1 if time.startswith("-") else 1)
    return None
