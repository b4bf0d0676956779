"""All that a translator and pre-translation do to the segments of an open project."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

import regex

from beamscope.engine.document import rows as rowing
from beamscope.engine.document.authorship import kept_words, with_kept
from beamscope.engine.document.drafts import Draft, Order
from beamscope.engine.document.memory import Memory
from beamscope.engine.document.open_project import OpenProject
from beamscope.engine.document.pretranslation import (
    exact_match,
    order_for,
    recall,
    with_draft,
)
from beamscope.engine.document.rows import Key, Row, TagError, copied_to
from beamscope.engine.document.tags.raised import without_citations
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import Flag
from beamscope.engine.formats.document import State
from beamscope.engine.quality.dismissal import undismissed
from beamscope.engine.storage.cancelling import report_progress
from beamscope.engine.text.tagged import TAG, plain, tag_fault


class Workbench(OpenProject):
    def wording(self, row: Row) -> str:
        """Its plain source as terms are sought in it, with spaces for citation numbers."""
        return without_citations(row.source, self.unit(row).codes)

    def order(self, row: Row, prefix: str = "") -> Order:
        order = order_for(self.document_of(row), row, self.glossary, self.memory, prefix)
        return replace(order, similar=self.references.similar_to(row.source))

    def drafted(self, row: Row, draft: Draft) -> Row:
        """The row as it would be with the model's draft."""
        return self._checked(with_draft(row, draft, "model"))

    def edit(self, row: Row, target: str, state: State = "edited", *, joining: bool = False) -> None:
        """Set the translation of a row and its unconfirmed repeats. `joining` extends the last undo step."""
        self._require_open(row)
        if target == row.target and state == "confirmed":
            new = _as_confirmed(row)
        else:
            new = self.edited(row, target, state)
        if new.state == "confirmed" and (fault := tag_fault(row.source, target, self.unit(row).codes)):
            raise TagError(f"This segment cannot be confirmed. {fault}", row.key)
        others = self._followers(row, new)
        shared = [copied_to(replace(new, state="edited") if new.target else new, other) for other in others]
        self.change([row, *others], [new, *shared], joining=joining)

    def edited(self, row: Row, target: str, state: State = "edited") -> Row:
        """The row as it would be with this translation. Nothing is changed."""
        new = replace(
            row.cleared(),
            target=target or None,
            state=state if target else "new",
            origin="user" if target else "",
            words=kept_words(row.words, row.target or "", target),
            dismissed=row.dismissed if target else (),
        )
        return self._checked(new)

    def confirm_all(self, rows: Iterable[Row]) -> list[Row]:
        """Confirm rows as one undo step, and return those that must be looked at one by one.

        These are the untranslated ones, close matches as they came, and any with bad tags or other numbers.
        """
        old, left = [], []
        for row in (row for row in rows if row.state != "confirmed"):
            is_doubtful = row.is_close or any(flag.kind == "number" for flag in row.flags)
            if not row.target or is_doubtful or tag_fault(row.source, row.target, self.unit(row).codes):
                left.append(row)
            else:
                old.append(row)
        new, keys = list(map(_as_confirmed, old)), {row.key for row in old}
        for row in {self._likeness(row): row for row in new}.values():
            others = [each for each in self._followers(row, row) if each.key not in keys]
            old += others
            new += [copied_to(replace(row, state="edited"), other) for other in others]
        self.change(old, new)
        return left

    def comment(self, row: Row, text: str) -> None:
        """Set a row's comment. An empty text removes it."""
        self.change([row], [replace(row, comment=plain(text).strip())])

    def take(self, drafts: Iterable[tuple[Row, Draft]], origin: Literal["model", "memory"]) -> int:
        """Give drafts to untranslated rows and their repeats, and return how many rows changed.

        A draft from a memory also replaces the model's unedited output, and an unedited close match.
        """
        old: dict[Key, Row] = {}
        new = []
        for row, draft in drafts:
            made = self._checked(with_draft(row, draft, origin))
            for key in self._repeats[self._likeness(row)] - old.keys():
                if (each := self.row(key)).state == "new" or (
                    origin == "memory" and (each.is_raw or each.is_close)
                ):
                    old[key] = each
                    new.append(copied_to(made, each))
        self._apply(list(old.values()), new)
        return len(new)

    def fill_from_memory(self, among: Iterable[Row] | None = None) -> int:
        """Fill in exact matches, and return how many rows changed."""
        rows = (
            row
            for row in (self.rows if among is None else among)
            if row.state == "new" or row.is_raw or row.is_close
        )
        waiting = {self._likeness(row): row for row in rows}.values()
        matches = ((row, exact_match(self.document_of(row), row, self.memory)) for row in waiting)
        return self.take(
            ((replace(row, match=100), Draft(match)) for row, match in matches if match), "memory"
        )

    def find_close_matches(self, *, has_model: bool = True) -> int:
        """Give each untranslated row its closest match's score, and return how many rows a match filled.

        If there is a model to draft the others, only a match that differs in no word or number is filled in.
        """
        waiting = {self._likeness(row): row for row in self.rows if row.state == "new"}
        own, found = Memory(self.confirmed()), {}
        for done, (likeness, row) in enumerate(waiting.items()):
            report_progress(done, len(waiting))
            found[likeness] = recall(self.document_of(row), row, self.memory, own, has_model=has_model)
        old, new = [], []
        for row in (row for row in self.rows if row.state == "new"):
            score, draft = found[likeness := self._likeness(row)]
            if draft:
                made = with_draft(replace(waiting[likeness], match=score), draft, "memory")
                old.append(row)
                new.append(self._checked(copied_to(made, row)))
            elif score != row.match:
                old.append(row)
                new.append(replace(row, match=score))
        self._apply(old, new)
        return sum(row.state != "new" for row in new)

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
        """Clear the model's unedited output, its refusals and unedited close matches, to draft them again."""
        old = [row for row in self.rows if row.is_raw or row.is_close or (row.state == "new" and row.flags)]
        self.change(old, [row.cleared() for row in old])

    def merge(self, row: Row) -> None:
        """Merge a row with the next one."""
        following = self.rows[self.index(row.key) + 1 :][:1]
        if not following:
            raise BeamscopeError("This is the last segment.")
        new = rowing.merged(row, following[0], self.unit(row), self.pair[1])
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
                edited = replace(
                    row.cleared(), target=target, state="edited", origin="user", dismissed=row.dismissed
                )
                new.append(self._checked(edited))
        self.change(old, new)
        return new

    def _followers(self, old: Row, new: Row) -> list[Row]:
        """The repeats that take a row's new translation, and do not have it yet.

        One that the translator has worded differently from the row keeps that wording.
        """
        return [
            each
            for each in self.repeats(new)
            if each.state != "confirmed"
            and each.origin != "file"
            and (each.origin != "user" or each.target == copied_to(old, each).target)
            and each.target != copied_to(new, each).target
        ]

    def _require_open(self, row: Row) -> None:
        if self.unit(row).is_locked:
            raise BeamscopeError("The client's file marks this segment as not to be translated.")


def _as_confirmed(row: Row) -> Row:
    """The translator has seen that it came from a close match. Other flags stay until they are dismissed."""
    flags = tuple(flag for flag in row.flags if flag.kind != "match")
    return replace(row, state="confirmed", origin="user" if row.origin == "file" else row.origin, flags=flags)
