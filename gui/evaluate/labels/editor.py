"""Turning a rater's commands into saved labels."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QStackedWidget

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.evaluation.labelling import CATEGORIES, Ledger
from beamscope.engine.evaluation.records import Error, Label
from beamscope.engine.evaluation.sheet import Sheet
from beamscope.gui.evaluate.detail_text import WordText
from beamscope.gui.evaluate.detail_texts import Texts
from beamscope.gui.evaluate.labels.form import SCALES, LabelForm, words_of
from beamscope.gui.evaluate.labels.picker import ErrorPicker


class LabelEditor(QStackedWidget):
    """The form, or in its place the picker, so that the text stays in view."""

    labelled = Signal(int, int)
    complained = Signal(str)
    prompted = Signal(str)  # What to do next; empty for the usual keys.

    def __init__(self, texts: Texts) -> None:
        super().__init__()
        self._texts, self.active = texts, texts.output
        self.form, self.picker = LabelForm(), ErrorPicker()
        self.addWidget(self.form)
        self.addWidget(self.picker)
        self._ledger = Ledger()
        self._sheet: Sheet | None = None
        self._place: tuple[Sheet, int, int, str] | None = None  # With a system, a segment and a rater.
        self._category = CATEGORIES["am"]  # The last one used.
        self._editing: Error | None = None
        self._typing = QTimer(self, singleShot=True, interval=800)
        self._typing.timeout.connect(self._keep_note)
        self.form.note.textEdited.connect(lambda: self._typing.isActive() or self._typing.start())
        self.form.note.editingFinished.connect(self._keep_note)
        self.form.rated.connect(lambda scale, value: self._change(**{scale: value}))
        self.form.list.itemClicked.connect(self._select_error)
        self.form.list.itemDoubleClicked.connect(self.edit)
        self.picker.chosen.connect(self._picked)
        for text in (texts.source, texts.output):
            text.selectionChanged.connect(partial(self._selected, text))

    @property
    def label(self) -> Label | None:
        return self._ledger.label(*self._place) if self._exists() and self._place else None

    @property
    def errors(self) -> tuple[Error, ...]:
        return self.label.errors if self.label else ()

    def open(self, sheet: Sheet | None, system: int, segment: int, rater: str) -> None:
        place = (sheet, system, segment, rater) if sheet else None
        if place != self._place:
            self.flush()
            if sheet and sheet is not self._sheet:
                self._ledger.forget_history()
            self._sheet, self._place = sheet or self._sheet, place
            self._close_picker()
            self.form.arm(SCALES[0])
            self.form.list.setCurrentRow(-1)
            self.use(self._texts.output, focus=self._texts.source.hasFocus())
        self.setEnabled(self._exists())
        self._show(self.form.list.currentRow())

    def flush(self) -> bool:
        """Save what is being typed or could not be saved before, and say whether all is saved."""
        self._take_note()
        sheet = self._place[0] if self._place else None
        try:
            for key in self._ledger.waiting(sheet) if sheet else ():
                assert sheet
                self._ledger.save(sheet, key)
                self.labelled.emit(key[1], key[2])
        except BeamscopeError as error:
            self.complained.emit(f"{error} Your labels are kept, and will be saved with your next change.")
            return False
        return True

    def use(self, text: WordText, *, focus: bool = True) -> None:
        if text is not self.active:
            before, self.active = self.active, text
            before.select(None)
            self._texts.point_at(text)
        if focus:
            text.setFocus()

    def mark(self, severity: str) -> None:
        span = self.active.span
        in_source = span is not None and self.active is self._texts.source
        self._ask(Error(self._category, severity, span, "source" if in_source else "target"), None)

    def edit(self) -> None:
        if 0 <= (row := self.form.list.currentRow()) < len(self.errors):
            self._ask(self.errors[row], self.errors[row])

    def remove(self) -> None:
        if (label := self.label) and 0 <= (row := self.form.list.currentRow()) < len(label.errors):
            self._change(errors=label.errors[:row] + label.errors[row + 1 :])

    def next_error(self) -> None:
        if self.errors:
            self.form.list.setCurrentRow((self.form.list.currentRow() + 1) % len(self.errors))
            self._select_error()

    def marked_word(self) -> tuple[int, Callable[[str], None] | None] | None:
        """Where the chosen error, or else the selection, begins, and how to keep evidence with that error."""
        errors = [each for each in self.errors if each.side == "target" and each.span]
        row, selected = self.form.list.currentRow(), self._texts.output.span
        error = self.errors[row] if 0 <= row < len(self.errors) else None
        if error not in errors and selected is None:
            error = next(iter(errors), None)
        if error and error in errors and error.span and self._place:
            return error.span[0], partial(self._keep_evidence, self._place, error)
        return (selected[0], None) if selected else None

    def _keep_evidence(self, place: tuple[Sheet, int, int, str], error: Error, evidence: str) -> None:
        """The rater may have gone on to another output by now, or closed the project."""
        is_open = self._place and place[0] is self._place[0] and place[1] in place[0].systems
        if is_open and (label := self._ledger.label(*place)):
            errors = tuple(
                replace(each, evidence=evidence)
                if (each.side, each.span) == (error.side, error.span)
                else each
                for each in label.errors
            )
            self._ledger.change(*place, replace(label, errors=errors))
            self.flush()
            self._show(self.form.list.currentRow())

    def approve(self) -> None:
        self._change(errors=(), approved=True)

    def rate(self, value: int | None) -> None:
        scale = self.form.armed
        self._change(self.form.list.currentRow(), **{scale: value})
        if value:
            self.form.arm(SCALES[1 - SCALES.index(scale)])

    def undo(self) -> None:
        if self._exists() and self._place:
            self._take_note()
            self._ledger.undo(*self._place)
            self.flush()
            self._show()

    def _exists(self) -> bool:
        if self._place is None:
            return False
        sheet, system, segment, _ = self._place
        return system in sheet.systems and bool(sheet.systems[system].present[segment])

    def _change(self, row: int = -1, **fields: Any) -> None:
        self._take_note()
        self._record(**fields)
        self.flush()
        self._show(row)

    def _record(self, *, approved: bool = False, **fields: Any) -> None:
        """An empty label says "no errors", so one that is merely emptied is removed."""
        if self._exists() and self._place:
            blank = Label(*self._place[1:])
            label = replace(self.label or blank, **fields)
            if approved or label != (self.label or blank):
                self._ledger.change(*self._place, label if approved or label != blank else None)

    def _take_note(self) -> None:
        self._typing.stop()
        if self.form.note.isModified():
            self.form.note.setModified(False)
            self._record(note=self.form.note.text())

    def _keep_note(self) -> None:
        if self.form.note.isModified():
            self._change(self.form.list.currentRow())

    def _ask(self, error: Error, editing: Error | None) -> None:
        if self._exists():
            self._editing = editing
            self.setCurrentWidget(self.picker)
            self.picker.ask(error)
            words = words_of(error, self._texts.source.text, self._texts.output.text)
            self.prompted.emit(f"Enter marks · Tab comment and severity · Esc cancels · {words}")

    def _picked(self, error: Error | None) -> None:
        self._close_picker()
        if error:
            self._category, errors = error.category, list(self.errors)
            row = errors.index(self._editing) if self._editing and self._editing in errors else len(errors)
            errors[row : row + 1] = [error]
            self._change(row, errors=tuple(errors))

    def _close_picker(self) -> None:
        if self.currentWidget() is self.picker:
            if self.picker.isAncestorOf(self.window().focusWidget() or self):
                self.active.setFocus()
            self.setCurrentWidget(self.form)
            self.prompted.emit("")

    def _selected(self, text: WordText) -> None:
        """The chosen error follows the selection, so Delete never removes one that is elsewhere."""
        if span := text.span:
            self.use(text, focus=False)
            side = "source" if text is self._texts.source else "target"
            here = [
                row
                for row, each in enumerate(self.errors)
                if each.side == side and each.span and each.span[0] < span[1] and span[0] < each.span[1]
            ]
            if self.form.list.currentRow() not in here:
                self.form.list.setCurrentRow(here[0] if here else -1)

    def _select_error(self) -> None:
        if 0 <= (row := self.form.list.currentRow()) < len(self.errors):
            error = self.errors[row]
            self.use(self._texts.source if error.side == "source" else self._texts.output)
            self.active.select(error.span)

    def _show(self, row: int = -1) -> None:
        own, others, texts = self.label, [], self._texts
        if self._exists() and self._place:
            sheet, system, segment, rater = self._place
            others = [x for x in sheet.systems[system].labels.get(segment, {}).values() if x.rater != rater]
        self.form.show_labels(own, others, texts.source.text, texts.output.text)
        self.form.list.setCurrentRow(row if row < len(self.errors) else -1)
        note = own.note if own else ""
        if not self.form.note.isModified() and note != self.form.note.text():
            self.form.note.setText(note)
        errors = [error for label in others for error in label.errors] + list(self.errors)
        texts.source.show_errors([each for each in errors if each.side == "source"])
        texts.output.show_errors([each for each in errors if each.side == "target"])
