"""Carrying translations over to a document whose text or whose reading has changed.

Texts are compared by their *letters*: all but white space and tags, which readers may cut in other ways.
"""

from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, islice, pairwise, takewhile

from rapidfuzz.distance import Levenshtein

from beamscope.engine.document.rows import Row, joined_comments, rows_of, trimmed
from beamscope.engine.formats.document import Document, Unit
from beamscope.engine.text.tagged import TAG, Side, Tag, plain, tag_fault


@dataclass(frozen=True)
class Carried:
    rows: list[Row]  # All of the document's.
    left: list[Row]  # The earlier rows whose translations or comments have no place in it.


def carry_over(earlier: Sequence[Row], document: Document, file: int = 0, *, is_revised: bool) -> Carried:
    """A run of earlier rows takes the place of a run of fresh ones that has the same letters.

    So no translation is given to a part of a changed sentence. Where the text `is_revised`, a row must be
    confirmed again if its spaces or tags have changed, or if it may have been mistaken for its twin.
    """
    only_comments = [row.cleared() for row in earlier if row.origin == "file" and row.comment]
    earlier = [row for row in earlier if row.origin != "file" and letters(row.source)]
    fresh = [list(rows) for _, rows in groupby(rows_of(document, file), lambda row: row.unit)]
    matcher = _Matcher(earlier, fresh, document)
    doubtful = _twins(earlier, [row for rows in fresh for row in rows], document) if is_revised else set()
    rows: list[Row] = []
    for own in fresh:
        unit = document.units[own[0].unit]
        for replaced, run in matcher.runs(own):
            if not run:
                rows += replaced
                continue
            for old, place in zip(run, _recut(replaced, run, unit), strict=True):
                is_unsure = is_revised and (letters(old.source) in doubtful or not _is_alike(old, place))
                rows.append(_carried(old, place, unit, is_unsure=is_unsure))
    return _with_comments(rows, [row for row in matcher.unused() if has_work(row)] + only_comments)


def carry_across(carried: Carried, documents: Sequence[Document]) -> Carried:
    """Give the rows that were left to untranslated rows with the same letters, in any of a job's files."""
    waiting: dict[str, deque[int]] = defaultdict(deque)
    targets: dict[str, set[str]] = defaultdict(set)
    for index, old in enumerate(carried.left):
        if old.target is not None:
            waiting[text := letters(old.source)].append(index)
            targets[text].add(plain(old.target))
    rows, used = list(carried.rows), set()
    for position, place in enumerate(rows):
        if place.state == "new" and (indices := waiting.get(text := letters(place.source))):
            used.add(index := indices.popleft())
            old, document = carried.left[index], documents[place.file]
            is_unsure = len(targets[text]) > 1 or not document.SHARES_REPEATS or not _is_alike(old, place)
            rows[position] = _carried(old, place, document.units[place.unit], is_unsure=is_unsure)
    return _with_comments(rows, [row for index, row in enumerate(carried.left) if index not in used])


def has_work(row: Row) -> bool:
    return row.target is not None or bool(row.comment or row.previous)


def _carried(old: Row, place: Row, unit: Unit, *, is_unsure: bool) -> Row:
    new = replace(_moved(old, place), comment=joined_comments([place, old]), previous=old.previous)
    if new.target and new.state == "confirmed" and (is_unsure or _has_faulty_tags(new, unit)):
        return replace(new, state="edited")
    return new


def _with_comments(rows: list[Row], left: list[Row]) -> Carried:
    """Move the comments of rows that were left to the first rows with the same letters."""
    if not any(row.comment for row in left):
        return Carried(rows, left)
    places = {letters(row.source): index for index, row in reversed(list(enumerate(rows)))}
    for number, old in enumerate(left):
        if old.comment and (index := places.get(letters(old.source))) is not None:
            rows[index] = replace(rows[index], comment=joined_comments([rows[index], old]))
            left[number] = replace(old, comment="")
    return Carried(rows, list(filter(has_work, left)))


def letters(tagged: str) -> str:
    return "".join(plain(tagged).split())


class _Matcher:
    """Finds earlier rows for fresh ones, and uses each once."""

    def __init__(self, earlier: Sequence[Row], fresh: Sequence[Sequence[Row]], document: Document) -> None:
        self._earlier, self._document = earlier, document
        self._texts = [letters(row.source) for row in earlier]
        self._free = set(range(len(earlier)))
        self._by_text: dict[str, list[int]] = defaultdict(list)
        for index, text in enumerate(self._texts):
            self._by_text[text].append(index)
        self._sorted = sorted(self._by_text)
        self._next = 0  # After the row that was used last.
        self._kept: dict[int, list[int]] = {}  # For an unchanged unit, its earlier rows.
        self._match_units(fresh)

    def runs(self, own: Sequence[Row]) -> Iterator[tuple[Sequence[Row], list[Row]]]:
        """A unit's fresh rows in runs, each with the earlier rows that replace it, if there are any."""
        if kept := self._kept.get(own[0].unit):
            self._next = kept[-1] + 1
            yield own, [self._earlier[index] for index in kept]
            return
        texts, position = [letters(row.source) for row in own], 0
        while position < len(own):
            tilings = (self._tile(texts, position, first) for first in self._candidates(texts[position]))
            fitting = (t for t in tilings if t and self._outranks(t[1], own[position]))
            end, used = next(fitting, (position + 1, range(0)))
            self._free.difference_update(used)
            self._next = used.stop if used else self._next
            yield own[position:end], [self._earlier[index] for index in used]
            position = end

    def unused(self) -> list[Row]:
        return [self._earlier[index] for index in sorted(self._free)]

    def _match_units(self, fresh: Sequence[Sequence[Row]]) -> None:
        """Whole units first and in order, so that a repeated text keeps the translation of its own place."""
        indices = range(len(self._earlier))
        old = [list(run) for _, run in groupby(indices, lambda index: self._earlier[index].unit)]
        before = ["".join(self._texts[index] for index in run) for run in old]
        after = [letters(self._document.units[rows[0].unit].source) for rows in fresh]
        for block in Levenshtein.opcodes(before, after).as_matching_blocks():
            for offset in range(block.size):
                run, first = old[block.a + offset], fresh[block.b + offset][0]
                if before[block.a + offset] == after[block.b + offset] and self._outranks(run, first):
                    self._kept[first.unit] = run
                    self._free.difference_update(run)

    def _outranks(self, run: Sequence[int], fresh: Row) -> bool:
        """Whether earlier rows may replace a fresh one. Only the translator's work replaces the file's."""
        if self._document.units[fresh.unit].is_locked:
            return False
        return fresh.target is None or any(self._earlier[i].state in ("edited", "confirmed") for i in run)

    def _candidates(self, text: str) -> Iterator[int]:
        """Unused rows that may begin where `text` does: the next one, then equal, longer and shorter."""
        if not text:
            return
        yield self._next
        start = bisect_left(self._sorted, text)
        following = (self._sorted[index] for index in range(start, len(self._sorted)))
        longer = takewhile(lambda each: each.startswith(text), following)
        for texts in (longer, (text[:end] for end in range(len(text) - 1, 0, -1))):
            for each in texts:
                indices = self._by_text.get(each, [])
                later = bisect_left(indices, self._next)
                yield from islice(filter(self._free.__contains__, indices[later:] + indices[:later]), 20)

    def _tile(self, texts: Sequence[str], position: int, first: int) -> tuple[int, range] | None:
        """The shortest runs from these two places that have the same letters, if one has any work."""
        wanted, found, end, last = texts[position], "", position + 1, first
        while not found or found != wanted:
            if wanted.startswith(found) and last in self._free:
                found, last = found + self._texts[last], last + 1
            elif found and found.startswith(wanted) and end < len(texts):
                wanted, end = wanted + texts[end], end + 1
            else:
                return None
        run = range(first, last)
        return (end, run) if any(has_work(self._earlier[index]) for index in run) else None


def _twins(earlier: Sequence[Row], fresh: Sequence[Row], document: Document) -> set[str]:
    """Source texts that now occur more or less often, and whose translation depends on their place."""
    targets: dict[str, set[str | None]] = defaultdict(set)
    for row in earlier:
        targets[letters(row.source)].add(row.target and plain(row.target))
    before, after = (
        Counter(letters(r.source) for r in rows if r.origin != "file") for rows in (earlier, fresh)
    )
    return {
        text
        for text, own in targets.items()
        if after[text] not in (0, before[text]) and (len(own) > 1 or not document.SHARES_REPEATS)
    }


def _recut(replaced: Sequence[Row], run: Sequence[Row], unit: Unit) -> list[Row]:
    """The text of fresh rows, cut where the earlier ones were."""
    start, end = replaced[0].start, replaced[-1].end
    places = [index for index in range(start, end) if _is_letter(unit.source[index])]
    counts = accumulate(len(letters(row.source)) for row in run[:-1])
    cuts = []
    for count, following in zip(counts, run[1:], strict=True):
        # Of the tags between two rows, the second takes as many as it had, and any that open after those.
        had = sum(offset == 0 for offset, _ in _placed_tags(following.source))
        cut = places[count]
        for found in reversed(list(TAG.finditer(unit.source, places[count - 1], cut))):
            if had <= 0 and Tag.of(found[0]).side is not Side.OPEN:
                break
            cut, had = found.start(), had - 1
        cuts.append(cut)
    return [
        trimmed(replaced[0].file, replaced[0].unit, unit.source, *span)
        for span in pairwise([start, *cuts, end])
    ]


def _moved(old: Row, place: Row) -> Row:
    """An earlier row in its new place, with that place's tags. New ones at its ends join its translation."""
    if old.target is None:
        return place
    new = replace(old, file=place.file, unit=place.unit, start=place.start, source=place.source)
    if old.source == place.source:
        return new
    waiting: dict[tuple[int, Side], list[str]] = defaultdict(list)
    for offset, tag in _placed_tags(place.source):
        waiting[offset, Tag.of(tag).side].append(tag)
    tags, renamed = _placed_tags(old.source), {}
    for offset, tag in sorted(tags, key=lambda each: -tags.index(each) if each[0] == 0 else 0):
        if own := waiting[offset, Tag.of(tag).side]:  # At either end, the innermost are the earlier ones.
            renamed[tag] = own.pop(-1 if offset == 0 else 0)
    added = [(offset, tag) for offset, tag in _placed_tags(place.source) if tag not in renamed.values()]
    before, after = (
        "".join(tag for offset, tag in added if offset == end) for end in (0, len(letters(old.source)))
    )
    target = before + TAG.sub(lambda tag: renamed.get(tag[0], ""), old.target) + after
    if plain(old.source) == plain(place.source):
        return replace(new, target=target)
    flags = tuple(replace(flag, source_spans=()) for flag in old.flags)
    return replace(new, target=target, flags=flags, words=tuple(replace(w, sources=()) for w in old.words))


def _placed_tags(tagged: str) -> list[tuple[int, str]]:
    """Each tag, after the number of letters before it."""
    counts = accumulate(len(letters(part)) for part in TAG.split(tagged))
    return list(zip(counts, TAG.findall(tagged), strict=False))


def _is_letter(character: str) -> bool:
    return not (character.isspace() or TAG.match(character))


def _is_alike(old: Row, place: Row) -> bool:
    """Whether they have the same words, and the same kinds of tag in the same places."""
    before, after = (
        TAG.sub(lambda t: str(Tag(1, Tag.of(t[0]).side)), r.source).split() for r in (old, place)
    )
    return before == after


def _has_faulty_tags(row: Row, unit: Unit) -> bool:
    return bool(tag_fault(row.source, row.target or "", unit.codes))
