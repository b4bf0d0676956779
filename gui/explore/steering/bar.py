"""The Steer bar, and the commands that go with it."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLineEdit, QPushButton, QVBoxLayout, QWidget

from beamscope.engine.analysis.units import Branch
from beamscope.engine.decoding import Decoding
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.tracefile import Role
from beamscope.gui.explore.steering.completion import Completion
from beamscope.gui.explore.steering.onward import Onward
from beamscope.gui.explore.steering.suggestions import Suggestions
from beamscope.gui.explore.steering.why_not import WhyNot
from beamscope.gui.explore.translation_pane import TranslationPane
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.session.session import Session
from beamscope.gui.session.steers import Steer
from beamscope.gui.widgets.actions import Action, ActionButton
from beamscope.gui.widgets.layouts import hbox
from beamscope.gui.widgets.naming import described
from beamscope.gui.widgets.paragraph import WrappedLabel
from beamscope.gui.widgets.text import plain_label

_TERMS = (
    "Terms, with commas between them. They match whole words, case as typed; a final * allows any ending. "
    "customer => Auftraggeber requires a term in that source word's place."
)


class SteerBar(QFrame):
    """Everything here concerns the inspected sentence."""

    def __init__(
        self, host: QWidget, pane: TranslationPane, session: Session, inspection: Inspection
    ) -> None:
        super().__init__()
        self.setObjectName("card")
        self._pane, self._session, self._inspection = pane, session, inspection
        self._shown: object = None
        self._asked = ""
        self.completion = Completion(pane, session)
        self.suggestions = Suggestions(host, pane, session, inspection)
        self._onward = Onward(session)
        self.why_not = WhyNot(session, inspection)
        self.toggle = Action(host, "St&eer", self._toggled, keys="Ctrl+K", picture="terms", checked=False)
        self.ask = Action(host, "&Why not this?", self._go_to_question, keys="Ctrl+Shift+K")
        self.alternatives = Action(host, "&Alternatives for this word", self._suggest, keys="Ctrl+Space")
        self.onward = Action(host, "&Continue from the selected token", self._continue, keys="Ctrl+J")
        self.undo = Action(host, "&Undo steering", lambda: session.move_in_history(-1), picture="undo")
        self.redo = Action(host, "&Redo steering", lambda: session.move_in_history(1), picture="redo")
        self.reset = Action(
            host, "C&lear this sentence's steering", self._reset, keys="Ctrl+Shift+Backspace", picture="close"
        )
        self.require = described(QLineEdit(placeholderText="Terms to use"), "Required terms", _TERMS)
        self.ban = described(QLineEdit(placeholderText="Terms to avoid"), "Banned terms", _TERMS)
        self.given = described(
            QLineEdit(placeholderText="Type your translation and press Enter", clearButtonEnabled=True),
            "Why not this translation?",
        )
        self.verdict = WrappedLabel("Verdict")
        self.verdict.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.verdict.hide()
        self.to_evidence = described(
            QPushButton("Why?"), "Why?", "The evidence at the first word where yours loses"
        )
        self.to_evidence.hide()
        row = QHBoxLayout()
        row.setSpacing(6)
        for label, field, share in (
            ("Require", self.require, 1),
            ("Ban", self.ban, 1),
            ("Why not", self.given, 3),
        ):
            row.addWidget(plain_label(label, "title"))
            row.addWidget(field, share)
            row.addSpacing(6)
        for action in (self.undo, self.redo, self.reset):
            row.addWidget(ActionButton(action))
        column = QVBoxLayout(self)
        column.setContentsMargins(10, 3, 4, 3)
        column.setSpacing(2)
        column.addLayout(row)
        column.addLayout(hbox((self.verdict, 1), self.to_evidence))
        self.hide()

        for field in (self.require, self.ban):
            field.editingFinished.connect(self._set_terms)
        self.given.returnPressed.connect(lambda: self.why_not.ask(self.given.text()))
        self.given.textEdited.connect(lambda text: None if text else self.why_not.ask(""))
        self.why_not.changed.connect(self._show_verdict)
        session.changed.connect(self._refresh)
        inspection.changed.connect(self._enable)

    def ask_about(self, translation: str) -> None:
        self._open()
        self.given.setText(translation)
        self.why_not.ask(translation)

    def put_away(self) -> None:
        self.toggle.setChecked(False)
        self._toggled()

    def _open(self) -> None:
        self.toggle.setChecked(True)
        self.show()

    def _toggled(self) -> None:
        self.setVisible(self.toggle.isChecked())
        if self.toggle.isChecked():
            self.require.setFocus()
        else:
            self.why_not.ask("")

    def _go_to_question(self) -> None:
        self._open()
        if not self.given.text() and (branch := self._inspection.branch):
            self.given.setText(branch.text)  # Most questions differ from it by a word or two.
        self.given.setFocus()
        self.given.selectAll()

    def _suggest(self) -> None:
        editor = self._pane.editor
        if (
            not editor.hasFocus()
            and (branch := self._inspection.branch)
            and (focus := self._inspection.focus)
        ):
            span = branch.spelling.spans[focus.depth - 1] or (0, 0)
            editor.caret = self._pane.passage.start_of(self._session.index) + span[0]
        editor.setFocus()
        self.suggestions.open_at(editor.caret)

    def _continue(self) -> None:
        trace, focus = self._inspection.trace, self._inspection.focus
        if trace and focus and self.onward.isEnabled():
            self._onward.go_on_from(Branch(trace, focus.id))

    def _reset(self) -> None:
        self._session.set_steer(Steer())

    def _set_terms(self) -> None:
        require, ban = (
            tuple(filter(None, map(str.strip, f.text().split(",")))) for f in (self.require, self.ban)
        )
        steer = self._session.steer()
        try:
            Decoding(require=require, ban=ban)
        except BeamscopeError as error:
            self.verdict.setText(str(error).capitalize())
            self.verdict.show()
            return
        self._show_verdict()
        if (require, ban) != (steer.require, steer.ban):
            self._session.set_steer(replace(steer, require=require, ban=ban))

    def _refresh(self) -> None:
        session, steer = self._session, self._session.steer()
        self.undo.setEnabled(bool(session.steers.earlier))
        self.redo.setEnabled(bool(session.steers.later))
        self.reset.setEnabled(bool(steer))
        for field in (self.require, self.ban, self.given):
            field.setEnabled(bool(session.sentences))
        if (steer, session.index) != self._shown:
            self._shown = steer, session.index
            self.require.setText(", ".join(steer.require))
            self.ban.setText(", ".join(steer.ban))
            self._show_verdict()  # In place of any complaint about the terms that stood there.
            if steer.require or steer.ban:
                self._open()

    def _enable(self) -> None:
        can = self._inspection.focus is not None and self._session.role is Role.TRANSLATION
        self.onward.setEnabled(can)
        self.alternatives.setEnabled(can)

    def _show_verdict(self) -> None:
        if self._asked and not self.why_not.translation and self.given.text().strip() == self._asked:
            self.given.clear()
        self._asked = self.why_not.translation
        self.verdict.setText(self.why_not.message)
        self.verdict.setVisible(bool(self.why_not.message))
        explanation = self.why_not.explanation
        self.to_evidence.setVisible(explanation is not None and explanation.verdict == "model-error")
