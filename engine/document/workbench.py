"""A document project in memory, with undo. Every change goes to the file first."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from operator import attrgetter
from pathlib import Path
from typing import Literal, Self

import regex

from beamscope.engine.document import rows as rowing
from beamscope.engine.document.authorship import kept_words, with_kept
from beamscope.engine.document.drafts import Draft, Order
from beamscope.engine.document.memory import Memory, Pair
from beamscope.engine.document.migration import fitted_rows
from beamscope.engine.document.pretranslation import exact_match, glossary_flags, order_for, with_draft
from beamscope.engine.document.project import DocumentProject
from beamscope.engine.document.rows import Key, Row, TagError, copied_to
from beamscope.engine.document.tags.raised import without_citations
from beamscope.engine.document.terminology.glossary import Entry, Glossary
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import Flag
from beamscope.engine.formats.document import Document, State, Unit
from beamscope.engine.formats.registry import open_document
from beamscope.engine.quality.dismissal import undismissed
from beamscope.engine.text.tagged import TAG, canonical, tag_fault

_UNDOABLE = 1000
_Change = tuple[list[Row], list[Row]]  # Before and after.


class Workbench:
    def __init__(self, project: DocumentProject, document: Document | None = None) -> None:
        """`document` saves reading the file again, for a project that was just made from it."""
        self.project = project
        self.document = document or open_document(project.original())
        self.rows, notes = fitted_rows(project, self.document)
        self.notes = notes + self.document.notes  # For the translator, on opening.
        self.earlier: list[_Change] = []
        self.later: list[_Change] = []
        self._repeats: dict[object, set[Key]] = defaultdict(set)
        for row in self.rows:
            self._repeats[self._likeness(row)].add(row.key)
        self._load_resources()

    @classmethod
    def open(cls, path: Path, document: Document | None = None, *, snapshot: bool = False) -> Self:
        project = DocumentProject(path, snapshot=snapshot)
        try:
            return cls(project, document)
        except BaseException:
            project.close()
            raise

    def set_resource(self, kind: str, name: str, entries: Sequence[object] | None) -> None:
        """Add or replace a "glossary" or a "memory". With None for `entries`, remove it."""
        self.project.set_resource(kind, name, entries)
        self._load_resources()
        if kind == "glossary":
            self.check_all()

    def check_all(self) -> None:
        """Bring the flags that need no model up to date."""
        changed = [(row, new) for row in self.rows if row.target and (new := self._checked(row)) != row]
        self._apply([old for old, _ in changed], [new for _, new in changed])

    def _load_resources(self) -> None:
        glossaries, memories = (
            self.project.resources("glossary", Entry),
            self.project.resources("memory", Pair),
        )
        self.resources = {"glossary": list(glossaries), "memory": list(memories)}
        self.glossary = Glossary([entry for each in glossaries.values() for entry in each])
        self.memory = Memory([pair for each in memories.values() for pair in each])

    def index(self, key: Key) -> int:
        """The position in `rows` of the row that contains `key`."""
        index = bisect_left(self.rows, key, key=attrgetter("key"))
        return index if index < len(self.rows) and self.rows[index].key == key else max(index - 1, 0)

    def row(self, key: Key) -> Row:
        return self.rows[self.index(key)]

    def unit(self, row: Row) -> Unit:
        return self.document.units[row.unit]

    def repeats(self, row: Row) -> list[Row]:
        """The other rows with the same source."""
        return [self.row(key) for key in sorted(self._repeats[self._likeness(row)] - {row.key})]

    def wording(self, row: Row) -> str:
        """Its plain source as terms are sought in it, with spaces for citation numbers."""
        return without_citations(row.source, self.unit(row).codes)

    def order(self, row: Row, prefix: str = "") -> Order:
        return order_for(self.document, row, self.glossary, self.memory, prefix)

    def edit(self, row: Row, target: str, state: State = "edited", *, joining: bool = False) -> None:
        """Set the translation of a row and its unconfirmed repeats. `joining` extends the last undo step."""
        self._require_open(row)
        if target == row.target and state == "confirmed":
            new = replace(row, state=state, origin="user" if row.origin == "file" else row.origin)
        else:
            new = Row(
                row.unit,
                row.start,
                row.source,
                target or None,
                state if target else "new",
                "user" if target else "",
                words=kept_words(row.words, row.target or "", target),
                dismissed=row.dismissed if target else (),
            )
            new = self._checked(new)
        if new.state == "confirmed" and (fault := tag_fault(row.source, target, self.unit(row).codes)):
            raise TagError(f"This segment cannot be confirmed. {fault}", row.key)
        others = [each for each in self.repeats(row) if each.state != "confirmed" and each.origin != "file"]
        others = [each for each in others if each.target != copied_to(new, each).target]
        shared = [copied_to(replace(new, state="edited") if new.target else new, other) for other in others]
        self.change([row, *others], [new, *shared], joining=joining)

    def take(self, drafts: Iterable[tuple[Row, Draft]], origin: Literal["model", "memory"]) -> int:
        """Give drafts to untranslated rows and their repeats, and return how many rows changed.

        A draft from a memory also replaces the model's unedited output.
        """
        old: dict[Key, Row] = {}
        new = []
        for row, draft in drafts:
            made = self._checked(with_draft(row, draft, origin))
            for key in self._repeats[self._likeness(row)] - old.keys():
                if (each := self.row(key)).state == "new" or (origin == "memory" and each.is_raw):
                    old[key] = each
                    new.append(copied_to(made, each))
        self._apply(list(old.values()), new)
        return len(new)

    def fill_from_memory(self) -> int:
        waiting = {self._likeness(row): row for row in self.rows if row.state == "new" or row.is_raw}.values()
        matches = ((row, exact_match(self.document, row, self.memory)) for row in waiting)
        return self.take(((row, Draft(match)) for row, match in matches if match), "memory")

    def review(self, row: Row, draft: Draft) -> None:
        """Store the model's risk and flags for a translation, in each row that still has that translation."""
        draft = with_kept(draft, row.words if row.target == draft.target else ())
        seen = self._checked(
            replace(
                row, target=draft.target, risk=draft.risk, flags=draft.flags, words=draft.words, dismissed=()
            )
        )
        same = [
            each
            for key in self._repeats[self._likeness(row)]
            if (each := self.row(key)).target == copied_to(seen, each).target
        ]
        self._apply(
            same, [replace(each, risk=seen.risk, words=seen.words).with_flags(seen.flags) for each in same]
        )

    def dismiss(self, row: Row, flag: Flag) -> None:
        """Set a flag aside, in a row and in its repeats. It stays so for as long as it says the same."""
        old = [each for each in (row, *self.repeats(row)) if undismissed(each.flags, [flag]) != each.flags]
        self.change(
            old, [replace(each, dismissed=(*each.dismissed, flag)).with_flags(each.flags) for each in old]
        )

    def discard_raw(self) -> None:
        """Clear the model's unedited output and its refusals, so that it translates those rows again."""
        old = [row for row in self.rows if row.is_raw or (row.state == "new" and row.flags)]
        self.change(old, [Row(row.unit, row.start, row.source) for row in old])

    def merge(self, row: Row) -> None:
        """Merge a row with the next one."""
        following = self.rows[self.index(row.key) + 1 :][:1]
        if not following:
            raise BeamscopeError("This is the last segment.")
        new = rowing.merged(row, following[0], self.unit(row), self.document.file.target)
        self.change([row, *following], [self._checked(new)])

    def split(self, row: Row, position: int) -> None:
        self._require_open(row)
        self.change([row], list(map(self._checked, rowing.split(row, position, self.unit(row)))))

    def replace_all(
        self, pattern: regex.Pattern[str], text: str, among: Iterable[Row] | None = None
    ) -> list[Row]:
        """Find and replace in translations, as one undo step. Returns the changed rows.

        Tags inside a match are kept, after the new text.
        """
        old, new = [], []
        for row in self.rows if among is None else among:
            target, found = pattern.subn(lambda hit: text + "".join(TAG.findall(hit[0])), row.target or "")
            if found and not self.unit(row).is_locked:
                old.append(row)
                edited = Row(
                    row.unit, row.start, row.source, target, "edited", "user", dismissed=row.dismissed
                )
                new.append(self._checked(edited))
        self.change(old, new)
        return new

    def change(self, old: list[Row], new: list[Row], *, joining: bool = False) -> None:
        if old == new:
            return
        self._apply(old, new)
        if joining and self.earlier and [r.key for r in self.earlier[-1][1]] == [r.key for r in old]:
            old = self.earlier.pop()[0]
        self.earlier, self.later = [*self.earlier[1 - _UNDOABLE :], (old, new)], []

    def move_in_history(self, by: int) -> Key | None:
        """Undo or redo, and return the place of the change."""
        taken, given = (self.earlier, self.later) if by < 0 else (self.later, self.earlier)
        if not taken:
            return None
        before, after = taken[-1] if by < 0 else taken[-1][::-1]
        now = [self.row(row.key) for row in after]  # They may have been translated or checked since.
        self._apply(now, before)
        taken.pop()
        given.append((before, now) if by < 0 else (now, before))
        return before[0].key

    def confirmed(self) -> list[Pair]:
        rows = (row for row in self.rows if row.state == "confirmed" and not self.unit(row).is_locked)
        return [Pair(row.source, row.target) for row in rows if row.target]

    def _checked(self, row: Row) -> Row:
        """The row with its tag and glossary flags brought up to date. These need no model."""
        if row.target is None:
            return row
        fault = "" if row.origin == "file" else tag_fault(row.source, row.target, self.unit(row).codes)
        flags = [Flag("tag", fault)] if fault else []
        flags += glossary_flags(self.document, row, self.glossary)
        flags += [flag for flag in row.flags if flag.kind != "term" and flag.message != fault]
        return row.with_flags(flags)

    def _likeness(self, row: Row) -> object:
        is_shared = self.document.SHARES_REPEATS and not self.document.is_ambiguous(self.unit(row))
        return canonical(row.source) if is_shared else row.key

    def _require_open(self, row: Row) -> None:
        if self.unit(row).is_locked:
            raise BeamscopeError("The client's file marks this segment as not to be translated.")

    def _apply(self, old: Sequence[Row], new: Sequence[Row]) -> None:
        if not old:
            return
        self.project.replace(old, new)
        if [row.key for row in old] == [row.key for row in new] and all(
            a.source == b.source for a, b in zip(old, new, strict=True)
        ):
            for row in new:
                self.rows[self.index(row.key)] = row
            return
        for row in old:
            del self.rows[self.index(row.key)]
            self._repeats[self._likeness(row)].discard(row.key)
        for row in new:
            self.rows.insert(bisect_left(self.rows, row.key, key=attrgetter("key")), row)
            self._repeats[self._likeness(row)].add(row.key)
