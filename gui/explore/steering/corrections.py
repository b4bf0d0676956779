"""What an edit of a translation, or the choice of another word, makes of the sentence's steering.

A correction is a span of the beginning that the user typed or chose; a deletion leaves an empty span.
Each function keeps the corrections that it was not asked to change.
"""

import os
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

import regex

from beamscope.engine.analysis.alternative import Alternative
from beamscope.engine.events import Span
from beamscope.gui.session.steers import Steer

# In a script without spaces, each character counts as a word.
_LETTER = r"[\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]]"
_WORD = regex.compile(rf"{_LETTER}+|\S", regex.V1)
_REST_OF_WORD = regex.compile(rf"(?<={_LETTER}){_LETTER}*\W?|", regex.V1)  # With the space or mark after it.


@dataclass(frozen=True)
class Edit:
    """`inserted` has taken the place of the characters from `start` to `end`."""

    start: int
    end: int
    inserted: str

    @classmethod
    def between(cls, old: str, new: str, caret: int) -> "Edit":
        """The caret stands at the edit's end, or before it."""
        same_end = min(len(os.path.commonprefix([old[::-1], new[::-1]])), len(new) - caret)  # noqa: RUF071
        same_start = len(os.path.commonprefix([old, new]))  # noqa: RUF071
        start = min(same_start, len(old) - same_end, caret)
        return cls(start, len(old) - same_end, new[start : len(new) - same_end])

    @property
    def growth(self) -> int:
        return len(self.inserted) - (self.end - self.start)


def single_spaced(text: str) -> str:
    return regex.sub(r"\s+", " ", text).lstrip()


def after_edit(steer: Steer, shown: str, edit: Edit, *, is_cut: bool) -> Steer:
    """The steering after an edit of the sentence `shown`. `is_cut` says that the user deleted its text.

    What stands before the edit's end is kept, and so is the rest of an earlier beginning.
    """
    head, tail = shown[: edit.start] + edit.inserted, shown[edit.end :]
    text, given = head + tail, len(steer.prefix)
    if steer.ends:
        starts_over = edit.start == 0 and not tail
        asks_for_more = edit.inserted.endswith(" ") and not tail
        ends = not (starts_over or asks_for_more)
    else:
        cuts_last_words = not regex.search(r"\w", tail)
        cuts_continuation = 0 < given < edit.end and not shown[given : edit.start].strip()
        ends = is_cut and (cuts_last_words or cuts_continuation)
    kept = len(text) if ends else max(len(head), given + edit.growth)
    if is_cut and _removes_whole_words(shown, edit) and (following := _WORD.search(text, len(head))):
        kept = max(kept, _whole_word(text, following.end()))  # Or the model would write them again.
    prefix = single_spaced(text[:kept])
    if not prefix:
        return steer.beginning("")
    corrections = tuple(
        (len(single_spaced(text[:start])), len(single_spaced(text[:end])))
        for start, end in _with_edit(steer.corrections, edit)
    )
    return replace(steer.beginning(prefix), corrections=corrections, ends=ends)


def with_alternative(steer: Steer, shown: str, word: Span, alternative: Alternative) -> Steer:
    """The steering after `alternative` is chosen for the word at `word` in the sentence `shown`.

    The model goes on from the new word in its own way until it is back at the words that lead to the next
    correction. From there the sentence stays as it was.
    """
    start, end = word
    earlier = _before(steer.corrections, start)
    later = [(max(first, end), last) for first, last in steer.corrections if last > end or first >= end]
    if not (later or steer.ends):
        return replace(steer.beginning(alternative.prefix), corrections=(*earlier, alternative.span))
    if alternative.word == shown[start:end]:
        return steer
    next_correction = later[0][0] if later else len(shown)
    old, new = _meeting_point(shown, end, next_correction, alternative.preview, alternative.span[1])
    kept = len(shown) if steer.ends else _whole_word(shown, len(steer.prefix))
    moved = tuple((first + new - old, last + new - old) for first, last in later)
    return replace(
        steer.beginning(alternative.preview[:new] + shown[old:kept]),
        corrections=(*earlier, alternative.span, *moved),
        ends=steer.ends,
    )


def with_turn(steer: Steer, shown: str, taken: Steer, continued: str) -> Steer:
    """The steering after going on from a node: `taken`, if `steer` has no correction after that node.

    `shown` is the sentence as `steer` made it, and `continued` as `taken` did.
    """
    turn = len(os.path.commonprefix([shown, taken.prefix]))  # noqa: RUF071
    # The first words that differ. One may be the other's start, so they are compared whole.
    pairs = zip(_WORD.finditer(shown), _WORD.finditer(continued), strict=False)
    old, new = next((pair for pair in pairs if pair[0][0] != pair[1][0]), (None, None))
    if old and new and (steer.ends or steer.corrections[-1][1] > old.end()):
        return with_alternative(steer, shown, old.span(), Alternative(0.0, continued, new.span(), True))
    return replace(taken, corrections=(*_before(steer.corrections, turn), (turn, len(taken.prefix))))


def _before(corrections: tuple[Span, ...], position: int) -> tuple[Span, ...]:
    return tuple((start, min(end, position)) for start, end in corrections if start < position)


def _meeting_point(old: str, old_start: int, limit: int, new: str, new_start: int) -> tuple[int, int]:
    """The last place up to `limit` in `old` where both texts have the same words, as a position in each.

    One shared word may be chance, so it counts only right at the limit. Without any, it is the two starts.
    """
    old_words, new_words = list(_WORD.finditer(old, old_start)), list(_WORD.finditer(new, new_start))
    free = sum(word.end() <= limit for word in old_words)
    matcher = SequenceMatcher(None, [w[0] for w in old_words], [w[0] for w in new_words], autojunk=False)
    for in_old, in_new, size in reversed(matcher.get_matching_blocks()):
        usable = min(size, free - in_old)
        if usable > 0 and (size > 1 or in_old + usable == free):
            return old_words[in_old + usable - 1].end(), new_words[in_new + usable - 1].end()
    return old_start, new_start


def _with_edit(corrections: tuple[Span, ...], edit: Edit) -> list[Span]:
    """The corrections in the edited text, in order. The edit is one, merged with those that it touches."""
    before = [span for span in corrections if span[1] < edit.start]
    after = [(start + edit.growth, end + edit.growth) for start, end in corrections if start > edit.end]
    touched = [(start, end) for start, end in corrections if end >= edit.start and start <= edit.end]
    starts, ends = zip((edit.start, edit.end), *touched, strict=True)
    return [*before, (min(starts), max(ends) + edit.growth), *after]


def _whole_word(text: str, position: int) -> int:
    """Where a beginning must end so that the model cannot change the word that `position` lies in or ends."""
    rest = _REST_OF_WORD.match(text, position)
    return rest.end() if rest else position


def _removes_whole_words(shown: str, edit: Edit) -> bool:
    """With one of the two spaces around them. A user who leaves both is about to type another word."""
    before, removed, after = shown[: edit.start], shown[edit.start : edit.end], shown[edit.end :]
    with_space_after = removed.endswith(" ") and before[-1:] in ("", " ")
    with_space_before = removed.startswith(" ") and not after[:1].isalnum()
    return not edit.inserted and bool(removed.strip()) and (with_space_after or with_space_before)
