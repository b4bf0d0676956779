"""Which cues a sentence runs over."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import regex

from beamscope.engine.formats.subtitles.cue_text import CueText
from beamscope.engine.text import run_on
from beamscope.engine.text.line_breaks import display_width

LONGEST_PAUSE = 2000  # In milliseconds, within a sentence.
LONGEST_OVERLAP = 200  # Cues that share the screen for longer are two voices, or a voice and a sign.
LONGEST_RUN = 400  # In Latin characters.
LONGEST_UNPUNCTUATED_RUN = 140

# Subtitlers mark a sentence that goes on with an ellipsis or, in some countries, a dash.
GOES_ON = regex.compile(r"(?r)\s*(?:\.{2,}|…+|\s[-–])\Z")
RESUMES = regex.compile(r"\A(?:\.{2,}|…+)\s*")
_COMMA = regex.compile(r"(?r)[,;،，、]")


@dataclass(frozen=True)
class Turn:
    """What one speaker says in one cue, or a sound caption."""

    cue: int  # Counted from 1, as is `part` within the cue.
    part: int
    text: CueText
    lines: range  # In the file.
    times: tuple[str, str]  # As they are written.
    start: int  # In milliseconds.
    end: int
    is_alone: bool  # In its cue.

    @property
    def key(self) -> str:
        return f"{self.cue}.{self.part}"


def runs(turns: Sequence[Turn], language: str) -> Iterator[Sequence[Turn]]:
    """The turns in order, grouped where a sentence goes on from one into the next."""
    # Where sentences end without a stop, as in most Chinese subtitles, a missing one says nothing.
    stops = sum(turn.text.words.endswith((".", "。", "।", "۔")) for turn in turns)
    is_punctuated = stops >= len(turns) / 8
    goes_on = [False] * len(turns)
    finds_stop = False
    for i in reversed(range(len(turns) - 1)):
        before, after = turns[i], turns[i + 1]
        finds_stop = run_on.has_stop(after.text.words) or (finds_stop and goes_on[i + 1])
        goes_on[i] = _is_one_voice(before, after) and _runs_on(
            before.text.words, after.text.words, language, awaits_stop=is_punctuated and finds_stop
        )
    ends = [i + 1 for i in range(len(turns)) if not goes_on[i]]
    for start, end in pairwise([0, *ends]):
        yield from _bounded(turns[start:end], language)


def _is_one_voice(before: Turn, after: Turn) -> bool:
    """Whether one speaker goes on in the next cue, without a long pause."""
    if before.cue == after.cue or not -LONGEST_OVERLAP <= after.start - before.end <= LONGEST_PAUSE:
        return False
    one, other = before.text, after.text
    if not (one.is_speech and other.is_speech) or one.has_fixed_codes or other.has_fixed_codes:
        return False
    if (
        other.names_speaker
        or other.voice not in ("", one.voice)
        or other.look != one.look
        or other.repeats(one)
    ):
        return False
    if not other.has_dash:
        return True
    # A dash before a small letter may continue a dash, or only set the speaker apart from the next one.
    is_resumed = run_on.starts_small(other.words) or bool(RESUMES.match(other.words))
    return is_resumed and before.is_alone and (not after.is_alone or one.words.endswith((" -", " –")))


def _runs_on(before: str, after: str, language: str, *, awaits_stop: bool) -> bool:
    """Whether the words are one sentence. `awaits_stop` if a later full stop is there to end it."""
    if GOES_ON.search(before):
        return bool(RESUMES.match(after)) or run_on.starts_small(after)
    if run_on.ends_sentence(before, after, language) or before.endswith(("--", "—")):
        return False
    if run_on.starts_small(after) or RESUMES.match(after):
        return not before.isupper()
    if before.isupper() != after.isupper() and len(min(before, after, key=len)) > 3:  # One is a sign.
        return False
    if _COMMA.match(before) or run_on.needs_more(before, language):
        return True
    if before.isupper() or run_on.is_caseless(run_on.first_word(after)):
        return awaits_stop
    is_heading = run_on.is_title(before) or before.endswith(":")
    return awaits_stop and not is_heading and not run_on.opens_sentence(after, language)


def _bounded(run: Sequence[Turn], language: str) -> Iterator[Sequence[Turn]]:
    """A run that is too long for a model, cut at commas and pauses."""
    is_punctuated = any(run_on.has_stop(turn.text.words) for turn in run)
    limit = LONGEST_RUN if is_punctuated else LONGEST_UNPUNCTUATED_RUN

    def merit(cut: int) -> tuple[bool, bool, int, int]:
        before, pause = run[cut - 1].text.words, run[cut].start - run[cut - 1].end
        return bool(_COMMA.match(before)), not run_on.needs_more(before, language), pause // 250, cut

    start, index, width = 0, 0, 0
    while index < len(run):
        width += display_width(run[index].text.words) + 1
        if width > limit and index > start:
            cut = max(range((start + index + 1) // 2, index + 1), key=merit)
            yield run[start:cut]
            start, index, width = cut, cut, 0
        else:
            index += 1
    yield run[start:]
