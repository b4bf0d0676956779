"""A document project in memory, and all that a translator does to its segments."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, Self

import regex

from beamscope.engine.document import rows as rowing
from beamscope.engine.document.authorship import kept_words, with_kept
from beamscope.engine.document.drafts import Draft, Order
from beamscope.engine.document.gathering import Skipped, naming
from beamscope.engine.document.ledger import Ledger
from beamscope.engine.document.matches import changed_numbers
from beamscope.engine.document.memory import Memory
from beamscope.engine.document.migration import fitted_rows
from beamscope.engine.document.pretranslation import (
    exact_match,
    glossary_flags,
    order_for,
    recall,
    with_draft,
)
from beamscope.engine.document.project import ClientFile, DocumentProject
from beamscope.engine.document.references import References
from beamscope.engine.document.rows import Key, Row, TagError, copied_to
from beamscope.engine.document.tags.raised import without_citations
from beamscope.engine.document.terminology.glossary import Entry, Glossary
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import Flag
from beamscope.engine.formats.document import STATES, Document, State
from beamscope.engine.formats.registry import open_document
from beamscope.engine.quality.dismissal import undismissed
from beamscope.engine.storage.cancelling import report_progress
from beamscope.engine.text.tagged import TAG, plain, tag_fault
from beamscope.engine.text.terms import LONGEST_TERM


class Workbench(Ledger):
    def __init__(self, project: DocumentProject, documents: Sequence[Document] = ()) -> None:
        """`documents` saves reading the files again, for a project that was just made from them."""
        documents = documents or [open_document(file) for file in project.originals()]
        rows, self.notes = fitted_rows(project, documents)  # For the translator, on opening.
        super().__init__(project, list(map(ClientFile, documents, project.origins())), rows)
        self.pair = project.pair  # The source and the target language.
        self.notes += self.file_notes()
        self.skipped: list[Skipped] = []  # The files that were left out when it was just started or revised.
        self.references = References(project, self.confirmed(), may_write=project.is_writer)
        if self.references.is_behind:
            self.references.catch_up({row.source for row in self.rows})

    @classmethod
    def open(cls, path: Path, documents: Sequence[Document] = (), *, snapshot: bool = False) -> Self:
        project = DocumentProject(path, snapshot=snapshot)
        try:
            return cls(project, documents)
        except BaseException:
            project.close()
            raise

    @property
    def folder(self) -> Path | None:
        """The client's folder, if the project was made from one."""
        return Path(folder) if (folder := self.project.fact("folder")) else None

    @property
    def client_folders(self) -> list[Path]:
        """Its folder and those of its earlier versions. No translation is written into them."""
        earlier = self.project.read(self.project.fact("earlier folders") or "[]", list[str])
        return [*map(Path, earlier), *filter(None, [self.folder])]

    @property
    def is_tree(self) -> bool:
        """Whether its translation is a folder, and not one file."""
        return len(self.files) > 1 or self.folder is not None

    @property
    def title(self) -> str:
        if folder := self.folder:
            return folder.name
        return self.project.path.stem if self.is_tree else self.files[0].name

    @property
    def glossary(self) -> Glossary:
        return self.references.glossary

    @property
    def memory(self) -> Memory:
        """The added memories and the client's. The project's own confirmed segments are not among them."""
        return self.references.memory

    @property
    def own_words(self) -> frozenset[str]:
        """Words that the spelling check accepts."""
        return self.references.own_words

    @property
    def resources(self) -> dict[str, list[str]]:
        """The names of the glossaries and of the memories."""
        return {"glossary": self.references.glossary_names, "memory": self.references.memory_names}

    def file_notes(self) -> list[str]:
        """What the readers have to say about the files, such as parts that are not translated."""
        if len(self.files) == 1:
            return list(self.files[0].document.notes)
        return [naming(file.name, note) for file in self.files for note in file.document.notes]

    def add_files(self, files: Sequence[ClientFile]) -> None:
        """Their segments take the translations of those that they repeat."""
        if taken := {file.name for file in files} & {file.name for file in self.files}:
            raise BeamscopeError(f"The project has a file named {min(taken)} already.")
        rows = self.project.append(files)
        self._extend(files, rows)
        self.references.record([], self._confirmed_among(rows))
        self.fill_repeats()
        self.check_all()

    def set_resource(self, kind: str, name: str, entries: Sequence[object] | None) -> None:
        """Add or replace a "glossary" or a "memory". With None for `entries`, remove it."""
        self.references.set_resource(kind, name, entries)
        if kind == "glossary":
            self.check_all()

    def add_term(self, source: str, target: str, note: str = "") -> None:
        """To the client's glossary, or to the project's if it has no client."""
        source, target = (" ".join(plain(text).split()) for text in (source, target))
        if not all(0 < len(text) < LONGEST_TERM for text in (source, target)):
            raise BeamscopeError(f"A term and its translation need 1 to {LONGEST_TERM - 1} characters each.")
        self.references.add_term(Entry(source, (target,), (), note.strip(), self.pair))
        self.check_all()

    def add_own_word(self, word: str) -> None:
        """To the client's words, or to the project's if it has no client."""
        if not word.strip():
            raise BeamscopeError("There is no word to add.")
        self.references.add_own_word(word.strip())

    def set_client(self, name: str) -> None:
        """An empty name means none. Unedited drafts, which may draw on the earlier client, are cleared."""
        earlier = self.references.client_name
        self.references.set_client(name)
        if earlier and earlier != self.references.client_name:
            old = [row for row in self.rows if row.state in ("new", "machine") and row.origin != "file"]
            self._apply(old, [replace(row.cleared(), match=None) for row in old])
            self.earlier, self.later = [], []  # Undoing could bring them back.
        self.check_all()

    def check_all(self) -> None:
        """Bring the flags that need no model up to date."""
        changed = [(row, new) for row in self.rows if row.target and (new := self._checked(row)) != row]
        self._apply([old for old, _ in changed], [new for _, new in changed])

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
        others = self._followers(new)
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
            others = [each for each in self._followers(row) if each.key not in keys]
            old += others
            new += [copied_to(replace(row, state="edited"), other) for other in others]
        self.change(old, new)
        return left

    def comment(self, row: Row, text: str) -> None:
        """Set a row's comment. An empty text removes it."""
        self.change([row], [replace(row, comment=plain(text).strip())])

    def fill_repeats(self) -> None:
        """Give each untranslated row the most advanced translation among its repeats."""
        old, new = [], []
        for keys in (keys for keys in self._repeats.values() if len(keys) > 1):
            rows = [self.row(key) for key in sorted(keys)]
            done = [row for row in rows if row.target and row.origin != "file"]
            if best := max(done, key=lambda row: STATES.index(row.state), default=None):
                shared = replace(best, state="edited") if best.state == "confirmed" else best
                old += (waiting := [row for row in rows if row.state == "new"])
                new += [self._checked(copied_to(shared, row)) for row in waiting]
        self._apply(old, new)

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

    def _followers(self, row: Row) -> list[Row]:
        """The repeats that take a row's translation, and do not have it yet."""
        others = (each for each in self.repeats(row) if each.state != "confirmed" and each.origin != "file")
        return [each for each in others if each.target != copied_to(row, each).target]

    def _checked(self, row: Row) -> Row:
        """The row with its tag and glossary flags brought up to date. These need no model."""
        if row.target is None:
            return row
        fault = "" if row.origin == "file" else tag_fault(row.source, row.target, self.unit(row).codes)
        flags = [Flag("tag", fault)] if fault else []
        flags += glossary_flags(self.document_of(row), row, self.glossary)
        flags += [flag for flag in row.flags if flag.kind != "term" and flag.message != fault]
        is_reused = row.origin == "user" and row.risk is None and (row.match or row.previous)
        if is_reused and not any(flag.kind == "number" for flag in flags):  # No model has checked it.
            flags += changed_numbers(self.document_of(row), row, row.target)
        return row.with_flags(flags)

    def _require_open(self, row: Row) -> None:
        if self.unit(row).is_locked:
            raise BeamscopeError("The client's file marks this segment as not to be translated.")

    def _apply(self, old: Sequence[Row], new: Sequence[Row]) -> None:
        super()._apply(old, new)
        self.references.record(self._confirmed_among(old), self._confirmed_among(new))


def _as_confirmed(row: Row) -> Row:
    """The translator has seen that it came from a close match. Other flags stay until they are dismissed."""
    flags = tuple(flag for flag in row.flags if flag.kind != "match")
    return replace(row, state="confirmed", origin="user" if row.origin == "file" else row.origin, flags=flags)
