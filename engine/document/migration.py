"""Fitting a stored project to today's reading of its file, which may differ from the one it was made with."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import PurePath

from beamscope.engine.document.carrying import Carried, carry_over, letters
from beamscope.engine.document.memory import Pair
from beamscope.engine.document.project import DocumentProject
from beamscope.engine.document.resources import EARLIER
from beamscope.engine.document.rows import Row, file_row, joined_comments
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import STATES, UNKNOWN_SPACE, Document, Unit
from beamscope.engine.formats.registry import by_suffix
from beamscope.engine.text.counting import counted
from beamscope.engine.text.tagged import TAG, Side, Tag, plain

_WIDEST_GAP = 10_000  # Characters between two segments. Only a damaged project has more.


def fitted_rows(project: DocumentProject, documents: Sequence[Document]) -> tuple[list[Row], list[str]]:
    """The project's rows, migrated and saved where they no longer fit, and notes for the translator."""
    stored = {number: list(rows) for number, rows in groupby(project.rows(), lambda row: row.file)}
    rows: list[Row] = []
    notes = [
        f"This project reads {file.name} as plain text, so check its code, links and marks."
        for file in (document.file for document in documents)
        if file.format == "lines" and by_suffix(PurePath(file.name).suffix) == "markdown"
    ]
    if project.opened_version == 1 and project.select("SELECT 1 FROM resources WHERE kind = 'glossary'"):
        notes.append(
            "Cells such as “n/a” in this project's glossaries are no longer terms. If a glossary has a "
            "status column, add it again, so that its forbidden terms are banned."
        )
    for number, (keys, document) in enumerate(zip(project.keys(), documents, strict=True)):
        own = stored.get(number, [])
        if not is_current(keys, own, document):
            carried = migrate(keys, own, document, number)
            if own and not carried.rows:
                raise BeamscopeError(
                    f"The project {project.path} is damaged: {document.file.name} has no text."
                )
            own, left = carried.rows, [row for row in carried.left if row.target is not None]
            project.refit(number, document, own, earlier_translations(project, left))
            if left:
                notes.append(
                    f"{document.file.name} is now cut into other segments, which left no place for "
                    f"{counted(len(left), 'translation')}. The memory “{EARLIER}” offers them as matches."
                )
            notes += homeless_comments(carried.left)
        rows += own
    if not rows:
        raise BeamscopeError(f"The project {project.path} is damaged: it has no text.")
    return rows, notes


def homeless_comments(left: Sequence[Row]) -> list[str]:
    """A note for each comment whose segment is gone."""
    return [f"“{plain(row.source)}” is gone. Its comment was: {row.comment}" for row in left if row.comment]


def earlier_translations(project: DocumentProject, left: Sequence[Row]) -> dict[tuple[str, str], list[Pair]]:
    """The resource that keeps these rows' translations, after those that it has. Empty if there are none."""
    if not left:
        return {}
    kept = project.resources("memory", Pair).get(EARLIER, [])
    return {("memory", EARLIER): kept + [Pair(row.source, row.target or "") for row in left]}


def is_current(keys: Sequence[str], rows: Sequence[Row], document: Document) -> bool:
    """Whether rows that were stored for units with these keys are rows of the document as it is read now."""
    if list(keys) != [unit.key for unit in document.units]:
        return False
    by_unit = {number: list(own) for number, own in groupby(rows, lambda row: row.unit)}
    fit = all(_fit(by_unit.pop(number, []), number, unit) for number, unit in enumerate(document.units))
    return fit and not by_unit


def migrate(keys: Sequence[str], rows: Sequence[Row], document: Document, file: int) -> Carried:
    """The document's rows, with the stored translations and states."""
    numbers = {unit.key: number for number, unit in enumerate(document.units)}
    earlier: list[Row] = []
    recut: dict[int, Row] = {}
    for number, group in groupby(rows, lambda row: row.unit):
        own, key = list(group), keys[number] if 0 <= number < len(keys) else ""
        if key in numbers and _fit(own, numbers[key], document.units[numbers[key]]):
            earlier += own
        elif made := list(_recut(key, own, document, numbers)):
            recut |= {row.unit: row for row in made}
        else:
            own = [_reread(row, document.reread(key, row.source)) for row in own]
            earlier += _set_apart(own, document.units[numbers[key]]) if key in numbers else own
    carried = carry_over(earlier, document, file, is_revised=False)
    kept = [row for row in carried.rows if row.unit not in recut]
    lost = [row for row in carried.rows if row.unit in recut and row.target and row.origin != "file"]
    return Carried(sorted([*kept, *recut.values()], key=lambda row: row.key), carried.left + lost)


def _fit(rows: Sequence[Row], number: int, unit: Unit) -> bool:
    """Whether these rows cover the unit's text, and agree with what the file says of it."""
    given = file_row(number, unit)
    if unit.is_locked or any(row.origin == "file" for row in rows):
        return given is not None and [(r.source, r.target, r.state) for r in rows] == [
            (given.source, given.target, given.state)
        ]
    if not rows:
        return given is None and not letters(unit.source)
    end = 0
    for row in rows:
        if row.start < end or unit.source[end : row.start].strip():
            return False
        if not unit.source.startswith(row.source, row.start):
            return False
        end = row.end
    return not unit.source[end:].strip()


def _reread(row: Row, source: str) -> Row:
    """A row with another source, to which the spans of its flags and links do not apply."""
    return row if source == row.source else replace(row, source=source, flags=(), words=())


def _recut(key: str, rows: Sequence[Row], document: Document, numbers: dict[str, int]) -> Iterator[Row]:
    """The rows that the format itself makes of one earlier unit's. They take the least advanced state."""
    done = [row for row in rows if row.target is not None and row.origin != "file"]
    if not done:
        return
    source = target = ""
    for row in rows:
        gap = UNKNOWN_SPACE * min(row.start - len(source), _WIDEST_GAP)
        source, target = source + gap + row.source, target + gap + (row.target or row.source)
    least = min(done, key=lambda row: STATES.index(row.state))
    state = "edited" if least.state == "confirmed" and len(done) < len(rows) else least.state
    is_own = any(row.state != "machine" for row in done)  # Then it must not count as raw output.
    for new_key, text in document.recut(key, source, target).items():
        number = numbers[new_key]
        row = Row(number, 0, document.units[number].source, text, state, "user" if is_own else least.origin)
        yield replace(row, file=least.file, comment=joined_comments(rows))


def _set_apart(rows: Sequence[Row], unit: Unit) -> list[Row]:
    """Where the unit now has a lone tag for the text of a pair, that text goes into rows of its own."""
    gone = _pairs_gone("".join(row.source for row in rows), unit.source)
    if not gone:
        return list(rows)
    main, apart, opened = [], [], 0
    for row in rows:
        (source, sources, now), (target, targets, _) = (
            _without(text, gone, opened) for text in (row.source, row.target or "")
        )
        opened, bare = now, replace(row, flags=(), words=())
        is_translated = row.target is not None
        main.append(replace(bare, source=source, target=target if is_translated else None))
        apart += [
            replace(
                bare, unit=-1 - row.unit, source=text.strip(), target=targets.get(number, "").strip() or None
            )
            for number, text in sources.items()
        ]
    return main + apart


def _pairs_gone(old: str, new: str) -> set[int]:
    """The numbers of the pairs in `old` that, taken out, leave the letters of `new`. Empty if none do."""
    wanted, text, gone, inside = letters(new), "", set(), 0
    lone = {
        len(letters(new[: tag.start()])) for tag in TAG.finditer(new) if Tag.of(tag[0]).side is Side.ALONE
    }
    opening = {
        len(letters(new[: tag.start()])) for tag in TAG.finditer(new) if Tag.of(tag[0]).side is Side.OPEN
    }
    for index, character in enumerate(old):
        if not TAG.match(character):
            text += "" if inside else character.strip()
            continue
        number, side = Tag.of(character)
        if side is Side.CLOSE and number == inside:
            inside = 0
        elif side is Side.OPEN and not inside and len(text) in lone:
            content = letters(old[index:].partition(str(Tag(number, Side.CLOSE)))[0])
            if not (len(text) in opening and wanted.startswith(content, len(text))):
                gone.add(inside := number)
    return gone if text == wanted else set()


def _without(tagged: str, gone: set[int], inside: int) -> tuple[str, dict[int, str], int]:
    """The text with a lone tag for each of these pairs, their texts by number, and the one left open."""
    parts = {0: "", inside: ""}
    for character in tagged:
        tag = Tag.of(character) if TAG.match(character) else None
        if tag is None or tag.number not in gone:
            parts[inside] += character
        elif tag.side is Side.OPEN:
            parts[0] += str(Tag(tag.number, Side.ALONE))
            parts[inside := tag.number] = ""
        else:
            inside = 0
    return parts.pop(0), parts, inside
