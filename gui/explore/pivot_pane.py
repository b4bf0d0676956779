"""The inspected sentence in the pivot language. Editing it translates the second leg again."""

from collections.abc import Iterator

from PySide6.QtCore import QTimer

from beamscope.engine.tracefile import Role
from beamscope.gui.inspection import scored_text
from beamscope.gui.inspection.doubt import doubt_mark
from beamscope.gui.inspection.inspection import Inspection, Side
from beamscope.gui.inspection.pane import (
    TYPING_PAUSE_MS,
    LegPane,
    flag_marks,
    highlight_marks,
    selection_marks,
)
from beamscope.gui.inspection.scored_text import ScoredText
from beamscope.gui.session.session import Session
from beamscope.gui.widgets.actions import Action, ActionButton
from beamscope.gui.widgets.marked_editor import Mark


class PivotPane(LegPane):
    def __init__(self, session: Session, inspection: Inspection) -> None:
        super().__init__("Pivot text", Role.FIRST_LEG, session, inspection)
        self.title.setText("Via")
        self._shown = ScoredText("")
        self._updating = False
        self.revert = Action(self, "Go back to the model's text", self._revert, picture="undo")
        self.heading.addWidget(ActionButton(self.revert))
        self._pause = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MS)
        self._pause.timeout.connect(lambda: session.translate(session.text))
        self.editor.textChanged.connect(self._edited)
        self.editor.pointed.connect(lambda position: inspection.hover(self._side, position))
        inspection.highlight_changed.connect(self.mark)

    def refresh(self) -> None:
        session, inspection = self._session, self._inspection
        if not self.show_leg():
            return
        sentence = session.sentences[session.index] if session.sentences else None
        trace = sentence.traces.get(self.role) if sentence else None
        edited = session.choices.edited(sentence, session.via) if sentence else None
        if edited is not None or trace is None:
            self._shown = ScoredText(edited or "")
        elif self.is_inspected and inspection.branch:
            self._shown = inspection.scored_text
        elif trace.finished:
            self._shown = scored_text.of_result(trace, session.choices.picked(trace))
        else:
            self._shown = ScoredText("…")
        part = f"sentence {session.index + 1}" if len(session.sentences) > 1 else ""
        self.remark.setText(
            ", ".join(filter(None, [part, "editable" if edited is None else "edited by you"]))
        )
        self.revert.setEnabled(edited is not None)
        self.editor.setReadOnly(trace is None or trace.finished is None)
        if self.editor.text != self._shown.text:
            self._updating = True
            self.editor.setPlainText(self._shown.text)
            self._updating = False
        self.mark()

    def mark(self) -> None:
        self.editor.mark(self._marks())

    @property
    def _side(self) -> Side:
        """This text is the first leg's output, and the second's input."""
        return "target" if self.is_inspected else "source"

    def _marks(self) -> Iterator[Mark]:
        if not self.is_presented:
            yield from filter(None, map(doubt_mark, self._shown.words))
        if self._shown.flags and (sentences := self._session.sentences):
            flags = self._inspection.undismissed(
                sentences[self._session.index].segment.text, self._shown.flags
            )
            yield from flag_marks((span for flag in flags for span in flag.target_spans), 0)
        trace, branch = self._inspection.trace, self._inspection.branch
        if trace and branch and self.editor.text == (branch.text if self.is_inspected else trace.source):
            if self.marks_selection:
                yield from selection_marks(self._inspection, self._side, 0)
            yield from highlight_marks(getattr(self._inspection.highlight, self._side), 0)

    def _edited(self) -> None:
        session = self._session
        if not self._updating and session.sentences and self.editor.text != self._shown.text:
            self._shown = ScoredText(self.editor.text)
            session.choices.edit(session.sentences[session.index], session.via, self.editor.text)
            self._pause.start()
            self.mark()

    def _revert(self) -> None:
        session = self._session
        if session.sentences:
            session.choices.edit(session.sentences[session.index], session.via, None)
            session.translate(session.text)
