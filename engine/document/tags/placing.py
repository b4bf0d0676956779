"""Putting a source's tags, placeholders and line breaks into the text that a model wrote for it."""

from collections.abc import Iterator, Sequence

import regex
from rapidfuzz.distance import Levenshtein

from beamscope.engine.document.tags.anchors import Anchors, around
from beamscope.engine.document.tags.layout import Layout, Slot
from beamscope.engine.document.tags.masking import LINE_BREAK, Masked, MaskedPart, mask
from beamscope.engine.events import Flag, Span, Word
from beamscope.engine.quality.numbers import number_flags
from beamscope.engine.text.tagged import TAG, Side, Tag, tag_fault, tags_in

_NO_SPACE_BEFORE = regex.compile(r"[\s.,;:!?\p{Pe}\p{Pf}]")


def place(
    source: Masked, text: str, words: Sequence[Word], prefix: str = "", language: str = ""
) -> tuple[str, list[Flag]]:
    """The tagged translation, and flags whose spans are in the model's own texts.

    It passes `tag_fault`, unless the tags of `prefix`, which `text` begins with, rule that out.
    """
    prefix = _completed(source, prefix)
    start = _end_of(mask(prefix, source.codes, source.names).text, text)
    marks, slots = _remaining(source, prefix), []
    for span, tag in source.find(text):
        if span[1] > start:
            mark = next((mark for mark in marks if mark.text == tag), None)
            marks = [each for each in marks if each is not mark]
            slots.append(Slot(mark, span))
    lost = [mark for mark in marks if mark.text in source.names]
    for mark in lost if language else ():
        if (word := _spelt_out(source, mark, words, language)) and word.span[0] >= start:
            marks.remove(mark)
            slots.append(Slot(mark, word.span, is_guess=True))
    laid = Layout(source, text, Anchors(source, text, words)).slots(marks, start)
    slots = sorted(laid + slots, key=lambda slot: slot.span)
    for tried in _orders(slots, source, prefix):
        tags = prefix + "".join(slot.mark.text for slot in tried if slot.mark)
        if not (fault := tag_fault(source.tagged, tags, dict(source.codes))):
            slots = tried
            break
    flags = ([Flag("tag", fault)] if fault else []) + list(_flags(source, text, slots, lost))
    return _written(source, text, start, slots, prefix), flags


def _spelt_out(source: Masked, mark: MaskedPart, words: Sequence[Word], language: str) -> Word | None:
    """The word for a lost stand-in of 1, as in "vor einem Tag". It is linked to that or to its noun."""
    if source.names[mark.text] != "1":
        return None
    counted = (mark.span[0], around(source.text, (mark.span[1] + 1, mark.span[1] + 2))[1])
    linked = {
        index
        for index, word in enumerate(words)
        if any(start < counted[1] and counted[0] < end for start, end in word.sources)
    }
    near = [word for index, word in enumerate(words) if {index, index + 1} & linked]
    is_one = (w for w in near if w.text.isalpha() and not any(number_flags("1", w.text, "en", language)))
    return next(is_one, None)


def _completed(source: Masked, prefix: str) -> str:
    """A prefix that ends inside a carried stretch is given the rest of it."""
    for mark in source.marks:
        tags = TAG.findall(mark.text)
        if (begun := [tag for tag in tags if tag in prefix]) and begun != tags:
            typed, rest = (text.partition(begun[-1])[2] for text in (prefix, mark.text))
            missing = "".join(tag for tag in tags if tag not in begun)
            prefix += rest.removeprefix(typed) if rest.startswith(typed) else missing
    return prefix


def _end_of(beginning: str, text: str) -> int:
    """The model may have spelt its given beginning with other quotation marks or spaces."""
    ends = range(min(len(text), 2 * len(beginning)) + 1)
    if text.startswith(beginning):
        return len(beginning)
    return min(ends, key=lambda end: (Levenshtein.distance(beginning, text[:end]), abs(end - len(beginning))))


def _remaining(source: Masked, prefix: str) -> list[MaskedPart]:
    breaks = sum(bool(LINE_BREAK.search(gap)) for gap in regex.findall(r"\s+", prefix))
    marks = []
    for mark in source.marks:
        if mark.tag:
            is_done = any(tag in prefix for tag in TAG.findall(mark.text))
        else:
            is_break = bool(LINE_BREAK.search(mark.text))
            is_done = (is_break and breaks > 0) or (bool(prefix) and mark.span[0] == 0)
            breaks -= is_break
        if not is_done:
            marks.append(mark)
    return marks


def _orders(slots: list[Slot], source: Masked, prefix: str) -> Iterator[list[Slot]]:
    """The slots as they are, and then with ever more of their tags put back into the source's order."""
    yield slots
    tags = {slot.mark.tag: index for index, slot in enumerate(slots) if slot.mark and slot.mark.tag}
    fixed = {tag for tag in tags if tag.number in source.codes and source.codes[tag.number].is_fixed}
    loose = {t for t in tags if t.side is not Side.ALONE and Tag(t.number, Side(1 - t.side)) not in tags}
    own = [mark.tag for mark in source.marks if mark.tag and mark.tag in tags]
    closing = [Tag(tag.number, Side.CLOSE) for tag in reversed(tags_in(prefix)) if tag.side is Side.OPEN]
    for moved in (fixed, fixed | loose, set(tags)):
        for order in (own, list(dict.fromkeys(closing + own))):
            tried = slots.copy()
            taken = [tags[tag] for tag in order if tag in moved]
            for old, new in zip(taken, sorted(taken), strict=True):
                if old != new:
                    tried[new] = Slot(slots[old].mark, slots[new].span, True)
            yield tried


def _written(source: Masked, text: str, start: int, slots: list[Slot], prefix: str) -> str:
    parts: list[str] = []  # Text and marks in turn.
    for slot in slots:
        parts += [text[start : slot.span[0]], slot.mark.text if slot.mark else ""]
        start = max(start, slot.span[1])
    parts.append(text[start:])
    shown = "".join(source.names.get(character, character) for character in prefix)
    if not TAG.sub("", shown)[-1:].strip():
        _strip(parts, -1, 1, source)
    for number, slot in enumerate(slots):
        at, mark = 2 * number + 1, slot.mark
        if mark is None:
            if parts[at - 1].endswith(" ") and (not parts[at + 1] or _NO_SPACE_BEFORE.match(parts[at + 1])):
                parts[at - 1] = parts[at - 1][:-1]
        elif mark.tag is None or (mark.separates and not mark.is_carried):
            _strip(parts, at, -1, source)
            _strip(parts, at, 1, source)
        elif mark.tag.side is Side.ALONE:
            _space(parts, at, slot, source, prefix)
    return prefix + "".join(parts)


def _strip(parts: list[str], at: int, step: int, source: Masked) -> None:
    """The model's spaces on one side of a mark, past any tags."""
    for index in range(at + step, len(parts) if step > 0 else -1, step):
        if index % 2 == 0:
            parts[index] = parts[index].lstrip(" ") if step > 0 else parts[index].rstrip(" ")
        if parts[index] and (index % 2 == 0 or parts[index] in source.names):
            return


def _space(parts: list[str], at: int, slot: Slot, source: Masked, prefix: str) -> None:
    """A lone tag gets the spaces that it has in the source."""
    assert slot.mark is not None
    start, end = slot.mark.index, slot.mark.index + len(slot.mark.text)
    had_left, had_right = _beside(source.tagged[:start], source.tagged[end:])
    if slot.span[0] < slot.span[1]:  # The model has spaced a stand-in, which was set apart for it.
        if had_right.strip() and (parts[at + 1] + "".join(parts[at + 2 : at + 3]))[:2] == " " + had_right:
            parts[at + 1] = parts[at + 1][1:]
        if had_left.isalnum() and TAG.sub("", "".join(parts[:at])).endswith(had_left + " "):
            _strip(parts, at, -1, source)
        return
    left, right = _beside(prefix + "".join(parts[:at]), "".join(parts[at + 1 :]))
    if had_left and had_right and had_left != had_right and slot.mark.text not in source.names:
        # It clings to a word, and had no space of its own. One more would show beside hidden text.
        if had_left == " " and left.strip() and parts[at + 1].startswith(" "):
            parts[at - 1], parts[at + 1] = parts[at - 1] + " ", parts[at + 1][1:]
        elif had_right == " " and right.strip() and parts[at - 1].endswith(" "):
            parts[at - 1], parts[at + 1] = parts[at - 1][:-1], " " + parts[at + 1]
        return
    if had_left == " " and left.strip():
        parts[at - 1] += " "
    if had_right == " " and right and not _NO_SPACE_BEFORE.match(right):
        parts[at + 1] = " " + parts[at + 1]


def _beside(before: str, after: str) -> tuple[str, str]:
    """The nearest character on each side that is not one of a pair of tags."""
    left, right = (
        next((c for c in side if not TAG.match(c) or Tag.of(c).side is Side.ALONE), "")
        for side in (before[::-1], after)
    )
    return left, right


def _flags(source: Masked, text: str, slots: list[Slot], lost: list[MaskedPart]) -> Iterator[Flag]:
    groups: dict[int, list[tuple[MaskedPart, Slot]]] = {}
    for slot in slots:
        if slot.mark is None:
            label = source.readable(text[slice(*slot.span)])
            message = f"The model wrote {label} twice, and one was taken out. Check the words around it."
            yield Flag("tag", message, (), (_near(text, slot.span),))
        else:
            key = slot.mark.tag.number if slot.mark.tag else -1 - slot.mark.index
            groups.setdefault(key, []).append((slot.mark, slot))
    for group in groups.values():
        if not any(slot.is_guess for _, slot in group):
            continue
        (first, opening), (last, closing) = group[0], group[-1]
        here, there = (first.span[1], last.span[0]), (opening.span[1], closing.span[0])
        if first is last:
            here, there = _near(source.text, first.span), _near(text, opening.span)
        if first.tag is None:
            message = "The place of a line break or tab is a guess."
        elif first in lost:
            message = f"The model left out {source.label(first.text)}, so its place is a guess."
        else:
            label = source.label(first.text)
            message = f"The place of tag {first.tag.number}{f' ({label})' if label else ''} is a guess."
        yield Flag("tag", message, (around(source.text, here),), (around(text, there),))


def _near(text: str, span: Span) -> Span:
    return around(text, (span[0], span[0]))[0], around(text, (span[1], span[1]))[1]
