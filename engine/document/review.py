"""A bilingual table for a reviewer who has only Word, and reading their edits back."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import regex

from beamscope.engine import languages
from beamscope.engine.document.review_marks import CODE, code_of, digest, identified, parsed, runs_of, shown
from beamscope.engine.document.rows import Key, Row
from beamscope.engine.document.trees import require_no_original
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.office.package import Package
from beamscope.engine.formats.registry import REVIEW
from beamscope.engine.formats.word.document import WordDocument
from beamscope.engine.formats.word.table import Cell, Column, Run, read_table, write_table
from beamscope.engine.storage.atomic import write_file
from beamscope.engine.storage.plaintext import read_file
from beamscope.engine.text.counting import counted
from beamscope.engine.text.tagged import numbers_in, require_plain, tag_fault, tags_in

_TITLES = ("Segment", "Source", "Translation", "Comment")
_INSTRUCTIONS = (
    "Edit the Translation column, and write remarks in the Comment column. Keep tags such as <1>, </1> and "
    "<2/>, which stand for formatting and placeholders; you may move them. Leave the grey columns alone."
)
_PROJECT = regex.compile(r"Beamscope project ([0-9a-f]{32})")
_FIRST_VERSION_WITH_ID = 3


@dataclass
class Review:
    """What reading a table back did."""

    edited: int = 0
    commented: int = 0
    problems: list[str] = field(default_factory=list)  # A sentence or two for each.

    @property
    def summary(self) -> str:
        taken = f"Took {counted(self.edited, 'edit')} and {counted(self.commented, 'comment')} from the table"
        return f"{taken}, with {counted(len(self.problems), 'problem')}." if self.problems else f"{taken}."


class _Line(NamedTuple):
    """A row of the table."""

    label: Cell
    source: Cell
    target: Cell
    comment: Cell


def export_review(bench: Workbench, path: Path) -> int:
    """Write the table of all segments that are not locked, and return their number."""
    if not REVIEW.matches(path):
        raise BeamscopeError(
            f"A review table is a Word document, so {path.name} must end in {REVIEW.suffix}."
        )
    require_no_original(path, (file.origin for file in bench.files))
    source, target = bench.pair
    preface = [
        Run(shown(f"{bench.title}: {languages.name(source)} to {languages.name(target)}"), "heading"),
        Run(_INSTRUCTIONS),
        Run(f"Beamscope project {bench.project.fact('id')}", "aside"),
    ]
    settings = [(2600, "", True), (4900, source, True), (5300, target, False), (2600, "", False)]
    columns = [Column(title, *rest) for title, rest in zip(_TITLES, settings, strict=True)]
    rows = [
        [_label(bench, number, segment_id, row), *map(runs_of, (row.source, row.target or "", row.comment))]
        for number, (segment_id, row) in enumerate(identified(bench), 1)
        if not bench.unit(row).is_locked
    ]
    write_file(path, write_table(preface, columns, rows))
    return len(rows)


def export_stored_review(project: Path, path: Path) -> int:
    """As `export_review`, for a project that a window may have open."""
    bench = Workbench.open(project, snapshot=True)
    if bench.project.opened_version < _FIRST_VERSION_WITH_ID:  # The id that the table names must be saved.
        bench.project.close()
        bench = Workbench.open(project)
    with closing(bench.project):
        return export_review(bench, path)


def is_review_of(bench: Workbench, path: Path) -> bool:
    """Whether a file is a Word document that names this project, as its review tables do."""
    if not REVIEW.matches(path):
        return False
    try:
        package = Package(read_file(path), path.name, WordDocument.APPLICATION)
        return package.mentions(package.main_part("document"), [bench.project.fact("id").encode()])
    except BeamscopeError:  # Opening it says why.
        return False


def import_review(bench: Workbench, path: Path) -> Review:
    """Take a table's edits and comments, as one undo step. Edited segments need confirming again.

    An edit that cannot be taken is reported, and is kept in its segment's comment.
    """
    preface, rows = read_table(read_file(path), path.name)
    if not (project := _PROJECT.search(preface)):
        raise BeamscopeError(f"{path.name} is not a review table: no line above the table names its project.")
    if project[1] != bench.project.fact("id"):
        raise BeamscopeError(f"{path.name} is the review table of another project.")
    reading = _Reading(bench)
    for line in _lines(rows, path.name, reading.review.problems):
        reading.take(line)
    reading.finish()
    return reading.review


def _label(bench: Workbench, number: int, segment_id: str, row: Row) -> list[Run]:
    """Its number, its place, what its tags stand for, and its code."""
    unit = bench.unit(row)
    tags = [f"{each}: {unit.codes[each].label}" for each in numbers_in(row.source) if each in unit.codes]
    lines = [bench.files[row.file].name if bench.is_tree else "", unit.place, *tags, code_of(segment_id, row)]
    return [Run(str(number)), Run("".join(f"\n{shown(line)}" for line in lines if line), "aside")]


def _lines(rows: Sequence[Sequence[Cell]], name: str, problems: list[str]) -> Iterator[_Line]:
    """Columns are found by their titles, since a reviewer may have added one."""
    titles: list[str] = []
    for cells in rows:
        texts = [require_plain(cell.text).strip() for cell in cells]
        if set(_TITLES) <= set(texts):
            titles = texts
        elif titles and len(cells) == len(titles) and CODE.search(texts[titles.index(_TITLES[0])]):
            yield _Line(*(cells[titles.index(title)] for title in _TITLES))
        elif titles and any(texts):
            problems.append(f"A row has lost its code or a cell, and was not read: “{' | '.join(texts)}”")
    if not titles:
        raise BeamscopeError(f"{name} has no table with the columns {', '.join(_TITLES)}.")


class _Reading:
    """Gathers the changes that a table's lines make."""

    def __init__(self, bench: Workbench) -> None:
        self._bench, self.review = bench, Review()
        self._rows = dict(identified(bench)) | dict(identified(bench, as_lone_file=True))
        self._revised = {shown(row.previous.source): row for row in bench.rows if row.previous}
        self._seen: set[Key] = set()
        self._new: dict[Key, Row] = {}

    def take(self, line: _Line) -> None:
        code = list(CODE.finditer(line.label.text))[-1]
        text, comment = line.target.text.strip(), line.comment.text.strip()
        is_edited = digest(text, 8) != code["target"] or not line.target.is_plain
        remarks = [comment] if comment and digest(comment, 4) != code["comment"] else []
        remarks += [require_plain(each) for cell in line for each in cell.comments]
        if (row := self._rows.get(code["id"])) is None:
            self._take_orphan(line, [text] if is_edited else [], remarks)
            return
        if self._note(row, remarks):
            self.review.commented += 1
        if line.source.text.strip() != shown(row.source):
            self._report(
                row, f"the source was edited in the table, and is kept. “{line.source.text.strip()}”"
            )
        is_outdated = digest(shown(row.target), 8) != code["target"]
        if text != shown(row.target) or not line.target.is_plain:
            if is_edited:
                self._take_edit(row, line.target, is_outdated=is_outdated, is_repeated=row.key in self._seen)
            elif is_outdated:
                self._report(
                    row, "its translation has changed since the table was made, so it was not reviewed."
                )
        self._seen.add(row.key)

    def finish(self) -> None:
        bench = self._bench
        if missing := sum(row.key not in self._seen and not bench.unit(row).is_locked for row in bench.rows):
            self.review.problems.append(f"The table lacks {counted(missing, 'segment')} of the project.")
        keys = sorted(self._new)
        bench.change([bench.row(key) for key in keys], [self._new[key] for key in keys])

    def _take_edit(self, row: Row, cell: Cell, *, is_outdated: bool, is_repeated: bool) -> None:
        text = cell.text.strip()
        target = parsed(text, row.target or row.source)
        if is_outdated:
            obstacle = "Its translation has changed since the table was made."
        elif is_repeated:
            obstacle = "It stands in the table twice."
        else:
            obstacle = self._fault(row, cell, target)
        if obstacle:
            self._report(row, f"the edit was not taken, and is in the segment's comment. {obstacle}")
            self._note(row, [f"The reviewer's version, not taken: {text or '(empty)'}"])
            return
        self._new[row.key] = self._bench.edited(self._new.get(row.key, row), target)
        self._note(row, [f"Before the review: {shown(row.target)}"] if row.target else [])
        self.review.edited += 1

    def _fault(self, row: Row, cell: Cell, target: str) -> str:
        unit = self._bench.unit(row)
        if unit.is_locked:
            return "It is locked."
        if not cell.is_plain:
            return "The cell has struck-out or hidden words, a symbol or a picture."
        if not target.strip():
            return "The cell is empty."
        has_same_tags = row.target is not None and tags_in(target) == tags_in(row.target)
        return "" if has_same_tags else tag_fault(row.source, target, unit.codes)

    def _take_orphan(self, line: _Line, edits: list[str], remarks: list[str]) -> None:
        """A line whose source is no longer in the project. What the reviewer wrote is quoted."""
        number = line.label.text.split()[0]
        quoted = "".join(f" “{each}”" for each in edits + remarks)
        self.review.problems.append(
            f"Row {number} of the table: its source has changed in the project, or was split or merged."
            + (f" Not taken:{quoted}" if quoted else "")
        )
        if row := self._revised.get(line.source.text.strip()):
            self._note(
                row, [f"The reviewer's version, of the earlier source: {each}" for each in edits] + remarks
            )

    def _note(self, row: Row, remarks: Sequence[str]) -> bool:
        """Add to a row's comment the lines that it lacks, and say whether there were any."""
        row = self._new.get(row.key, row)
        known = {*row.comment.splitlines(), *shown(row.comment).splitlines()}
        lines = [
            line for remark in remarks for line in remark.splitlines() if line.strip() and line not in known
        ]
        if lines:
            self._new[row.key] = replace(row, comment="\n".join([row.comment, *lines]).strip())
        return bool(lines)

    def _report(self, row: Row, message: str) -> None:
        self.review.problems.append(f"Segment {self._bench.index(row.key) + 1}: {message}")
