"""The source editor, and the choice of the sentence to inspect."""

from collections.abc import Iterator

from PySide6.QtCore import QTimer, Signal

from beamscope.engine import languages
from beamscope.engine.events import Flag
from beamscope.gui.explore import model_input
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.inspection.pane import (
    TYPING_PAUSE_MS,
    Pane,
    flag_marks,
    highlight_marks,
    inspected_mark,
    selection_marks,
)
from beamscope.gui.session.plan import Sentence
from beamscope.gui.session.session import Session
from beamscope.gui.widgets.actions import Action, ActionButton
from beamscope.gui.widgets.marked_editor import Mark
from beamscope.gui.widgets.text import displayable, plain_label, tooltip


class SourcePane(Pane):
    paused = Signal()  # The user has stopped typing for a moment.

    def __init__(self, session: Session, inspection: Inspection) -> None:
        super().__init__("Source text")
        self._session, self._inspection = session, inspection
        self.editor.setPlaceholderText("Type or paste the text to translate.")
        self.editor.describe = self._describe
        self.previous = Action(
            self, "P&revious sentence", lambda: self._move(-1), keys="Alt+Up", picture="back"
        )
        self.next = Action(self, "&Next sentence", lambda: self._move(1), keys="Alt+Down", picture="forward")
        self._count = plain_label(style="muted")
        self._picker = [ActionButton(self.previous), self._count, ActionButton(self.next)]
        for widget in self._picker:
            self.heading.addWidget(widget)
        self._pause = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MS)
        self._pause.timeout.connect(self.paused)
        self.editor.textChanged.connect(self._pause.start)
        self.editor.textChanged.connect(self.mark)
        self.editor.cursorPositionChanged.connect(self._follow_caret)
        self.editor.pointed.connect(self._point)
        self.editor.verticalScrollBar().valueChanged.connect(self.mark)
        inspection.highlight_changed.connect(self.mark)

    @property
    def is_current(self) -> bool:
        """Whether the session's results are for the text as it now stands."""
        return self.editor.text == displayable(self._session.text)

    def refresh(self) -> None:
        session = self._session
        self.title.setText(
            "Prompt" if session.setup.task == "prompt" else languages.name(session.setup.source)
        )
        self.editor.set_language(session.setup.source)
        # Beside several legs the panes are narrow, so even a short sentence takes two lines.
        self.editor.setMinimumHeight(self.editor.sizeHint().height() if len(session.legs) > 1 else 0)
        several = len(session.sentences) > 1
        for widget in self._picker:
            widget.setVisible(several)
        place = f"{session.index + 1} of {len(session.sentences)}"
        self._count.setText(f"Sentence {place}" if len(session.legs) == 1 else place)
        self.previous.setEnabled(session.index > 0)
        self.next.setEnabled(session.index + 1 < len(session.sentences))
        self._show_input()
        if several and self.is_current:
            sentence = session.sentences[session.index]
            self.reveal_sentence(session.index, sentence.start, len(sentence.segment.text))
        self.mark()

    def mark(self) -> None:
        self.editor.mark(self._marks() if self.is_current and self._session.sentences else ())

    def _show_input(self) -> None:
        """The heading says only what the source does not. Its tooltip has all that the model saw."""
        session, trace = self._session, self._inspection.trace
        replaced = remark = whole = ""
        if trace and self.is_current:
            seen = " ".join(trace.started.model_input.split())
            if session.sentences and session.sentences[session.index].was_read_by(trace):
                replaced, remark = model_input.replacements(trace.started), model_input.summary(trace.started)
                whole = tooltip("The model saw", seen)
            elif not self.is_presented:
                remark, whole = f"The inspected leg saw: {seen}", tooltip("The inspected leg saw", seen)
        self.remark.setText(replaced or remark)
        self.remark.setToolTip(whole)
        if self.remark.objectName() != (style := "notable" if replaced else "muted"):
            self.remark.setObjectName(style)
            self.remark.style().polish(self.remark)

    def _marks(self) -> Iterator[Mark]:
        session = self._session
        inspected = session.sentences[session.index]
        if len(session.sentences) > 1:
            yield inspected_mark(inspected.start, len(inspected.segment.text))
        first, last = map(session.sentence_at, self.editor.visible_span())
        for sentence in session.sentences[first : last + 1]:
            spans = (span for flag in self._flags(sentence) for span in flag.source_spans)
            yield from flag_marks(spans, sentence.start)
        if inspected.was_read_by(self._inspection.trace):
            if self.marks_selection:
                yield from selection_marks(self._inspection, "source", inspected.start)
            yield from highlight_marks(self._inspection.highlight.source, inspected.start)

    def _flags(self, sentence: Sentence) -> tuple[Flag, ...]:
        """A sentence's flags. For the inspected sentence, those of the hypothesis on show."""
        if sentence.reader is None:
            return ()
        is_inspected = sentence.reader is self._inspection.trace
        flags = self._inspection.scored_text.flags if is_inspected else sentence.reader.flags
        return self._inspection.undismissed(sentence.segment.text, flags)

    def _move(self, by: int) -> None:
        if 0 <= (index := self._session.index + by) < len(self._session.sentences):
            self._session.inspect(index)

    def _follow_caret(self) -> None:
        index = self._session.sentence_at(self.editor.caret)
        if self.is_current and self.editor.hasFocus() and index != self._session.index:
            self._session.inspect(index)

    def _point(self, position: int | None) -> None:
        session = self._session
        sentence = session.sentences[session.index] if session.sentences and self.is_current else None
        if sentence is None or position is None or not sentence.was_read_by(self._inspection.trace):
            self._inspection.hover("source", None)
        else:
            self._inspection.hover("source", position - sentence.start)

    def _describe(self, position: int) -> str:
        if not (self.is_current and self._session.sentences):
            return ""
        sentence = self._session.sentences[self._session.sentence_at(position)]
        flags = self._flags(sentence)
        here = [
            f.message for f in flags if any(a <= position - sentence.start < b for a, b in f.source_spans)
        ]
        return tooltip(*here) if here else ""
