"""The model's help within a cell: alternatives, completion, linked words and tooltips."""

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from beamscope.engine.analysis.alternative import Alternative
from beamscope.engine.document.drafts import Draft
from beamscope.engine.document.measured import has_calibrated_risks, note_model
from beamscope.engine.document.rows import Row
from beamscope.engine.document.tags.unmasking import continued
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import Span
from beamscope.engine.quality.risk_scale import about_word
from beamscope.engine.text.tagged import TAG, Tag, plain, to_plain, to_tagged
from beamscope.engine.text.words import word_at
from beamscope.engine.worker.requests import DraftSegments, SuggestAfterPrefix
from beamscope.gui.document.editing import Editing
from beamscope.gui.inspection.alternatives_popup import FIRST_COUNT, FULL_COUNT, AlternativesPopup
from beamscope.gui.inspection.pane import highlight_marks
from beamscope.gui.widgets.text import tooltip


class Assistance(QObject):
    def __init__(self, host: QWidget, editing: Editing) -> None:
        super().__init__(host)
        self._editing, self._table = editing, editing.table
        self._about: tuple[Row, str] | None = None  # With the translation before the word.
        self._after = ""  # And after it.
        self.popup = AlternativesPopup(host)
        self.popup.chosen.connect(self._choose)
        self.popup.more_wanted.connect(lambda: self._ask(FULL_COUNT))
        self.popup.closed.connect(editing.drafter.withdraw)
        editing.drafter.failed.connect(self.popup.close_list)
        for signal in (self._table.moved, self._table.verticalScrollBar().valueChanged):
            signal.connect(self.popup.close_list)
        for cell, is_source in ((self._table.source, True), (self._table.target, False)):
            cell.pointed.connect(partial(self._light, is_source))
            cell.describe = partial(self._describe, is_source)
        self._table.target.clicked.connect(lambda at: None if at is None else self.popup.close_list())
        self._table.target.double_clicked.connect(self.suggest)

    def suggest(self) -> None:
        """List the alternatives to the word at the caret."""
        cell = self._table.target
        if not (self._editing.save() and (row := self._editing.row) and row.target) or cell.isReadOnly():
            return
        text, cursor = plain(row.target), cell.textCursor()
        if span := word_at(text, to_plain(row.target, cell.caret - cursor.hasSelection())):
            start, end = to_tagged(row.target, span)
            self._about = row, row.target[:start]
            self._after = "".join(TAG.findall(row.target[start:end])) + row.target[end:]
            cell.setFocus()
            self.popup.open_at(cell, cell.below(start), text[slice(*span)])
            self._ask(FIRST_COUNT)

    def complete(self) -> None:
        """Keep what stands before the caret, and let the model write the rest."""
        cell = self._table.target
        if self._editing.save() and (row := self._editing.row) and not cell.isReadOnly():
            self._go_on(row, (row.target or "")[: cell.caret])

    def _ask(self, count: int) -> None:
        def show(found: list[Alternative]) -> None:
            self.popup.offer(found, more=len(found) == count < FULL_COUNT)

        if self._about and (bench := self._editing.bench):
            drafter = self._editing.drafter
            drafter.ask(SuggestAfterPrefix(drafter.task(), bench.order(*self._about), count), show)

    def _choose(self, alternative: Alternative) -> None:
        if self._about and (bench := self._editing.bench):
            row, before = self._about
            gap = alternative.preview[: alternative.span[0]].endswith(" ")
            before = before if gap or TAG.match(before[-1:]) else before.rstrip()
            prefix = continued(bench.order(row, before), alternative.prefix[alternative.span[0] :])
            self._go_on(row, prefix, prefix.rstrip(" ") + self._after)

    def _go_on(self, row: Row, prefix: str, word_only: str = "") -> None:
        """`word_only` has the new word amid the old wording. It becomes a step in the history."""

        def put(draft: Draft, bench: Workbench, now: Row) -> None:
            if (now.key, now.target) == (row.key, row.target):  # Or the translator has gone on without it.
                if not draft.target:
                    raise BeamscopeError(
                        " ".join(flag.message for flag in draft.flags) or "The model wrote nothing."
                    )
                if word_only and word_only != draft.target:
                    if word_only != now.target:
                        bench.edit(now, word_only)
                    self._editing.remark = (
                        "The model rewrote the rest. Undo restores that, and keeps the new word."
                    )
                bench.edit(bench.row(now.key), draft.target)
                note_model(bench, self._editing.drafter.model.name)
                bench.review(bench.row(now.key), draft)

        if bench := self._editing.bench:
            request = DraftSegments(self._editing.drafter.task(), (bench.order(row, prefix),))
            self._editing.drafter.ask(request, lambda draft: self._editing.apply(partial(put, draft)))

    def _light(self, is_source: bool, position: int | None) -> None:
        source: list[Span] = []
        target: list[Span] = []
        if (row := self._editing.row) and position is not None:
            at = to_plain(row.source if is_source else row.target or "", position)
            for word in row.words:
                if hits := [s for s in (word.sources if is_source else [word.span]) if s[0] <= at < s[1]]:
                    source += hits if is_source else word.sources
                    target.append(word.span)
        self._editing.mark(list(highlight_marks(source, 0)), list(highlight_marks(target, 0)))

    def _describe(self, is_source: bool, position: int) -> str:
        bench, row = self._editing.bench, self._editing.row
        if bench is None or row is None:
            return ""
        tagged = (self._table.source if is_source else self._table.target).tagged
        if TAG.match(character := tagged[position : position + 1]):
            code = bench.unit(row).codes.get(Tag.of(character).number)
            return tooltip(code.label) if code and code.label else ""
        at = to_plain(tagged, position)
        lines = [
            line
            for word in row.words
            if not is_source and word.span[0] <= at < word.span[1]
            for line in about_word(word, has_calibrated_risks(bench))
        ]
        lines += [
            f.message
            for f in row.flags
            if any(a <= at < b for a, b in (f.source_spans if is_source else f.target_spans))
        ]
        return tooltip(*lines) if lines else ""
