"""A translation, tinted by confidence, with its flags."""

from collections.abc import Iterator

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QGuiApplication, QResizeEvent

from beamscope.engine import languages
from beamscope.engine.events import Flag
from beamscope.engine.quality.risk_scale import ABOUT_RANKS, is_measured, risk_label
from beamscope.engine.tracefile import Role
from beamscope.gui.explore.flag_list import FlagList
from beamscope.gui.explore.passage import FIRST_LEG, JoinedTranslation
from beamscope.gui.inspection.doubt import DoubtKey, doubt_mark
from beamscope.gui.inspection.inspection import Highlight, Inspection
from beamscope.gui.inspection.pane import (
    LegPane,
    flag_marks,
    highlight_marks,
    inspected_mark,
    selection_marks,
)
from beamscope.gui.inspection.scored_text import ScoredText
from beamscope.gui.models.library import short_name
from beamscope.gui.session.session import Session
from beamscope.gui.widgets.actions import Action, ActionButton
from beamscope.gui.widgets.marked_editor import Mark
from beamscope.gui.widgets.text import plain_label, tooltip
from beamscope.gui.widgets.theme import appearance

_ABOUT_RISK = "The estimated chance that a reader judges this sentence's translation poor."
_KEY_EMS, _WIDE_EMS = 23, 27  # The widths from which a heading has room for the key, and for full wording.
_TITLES = {Role.TRANSLATION: "{}", Role.DIRECT: "{}, direct", Role.BACK: "Back to {}"}


class TranslationPane(LegPane):
    resized = Signal()

    def __init__(self, role: Role, session: Session, inspection: Inspection) -> None:
        super().__init__(_TITLES[role].format("Translation"), role, session, inspection)
        self.passage = JoinedTranslation(role, session, inspection)
        self.rendered = ""  # What the editor holds, unless the user has typed since.
        self._updating = False
        self.copy = Action(
            self,
            "&Copy translation",
            self._copy,
            keys="Ctrl+Shift+C" if role is Role.TRANSLATION else None,
            picture="copy",
        )
        self.flags = FlagList()
        self.flags.chosen.connect(self._show_flag)
        self.flags.dismissed.connect(self._dismiss)
        self.risk = plain_label()
        self.add_beside_title(self.risk)
        self.heading.addSpacing(4)
        self._key = DoubtKey()
        self.heading.addWidget(self._key)
        self._buttons: list[ActionButton] = []
        self.add_button(self.copy)
        self.column.addWidget(self.flags)
        self.editor.setUndoRedoEnabled(False)
        self._allow_typing(False)
        self.editor.describe = self._describe
        self.editor.pointed.connect(self._point)
        self.editor.cursorPositionChanged.connect(self._follow_caret)
        self.editor.verticalScrollBar().valueChanged.connect(self.mark)
        inspection.highlight_changed.connect(self.mark)

    @property
    def is_edited(self) -> bool:
        return not self._updating and self.editor.text != self.rendered

    def add_button(self, action: Action) -> None:
        self._buttons.append(ActionButton(action))
        self.heading.addWidget(self._buttons[-1])

    def accept_edit(self, caret: int) -> None:
        """The typed text has been read, and may be replaced."""
        self._updating = True
        self.rendered, self.editor.caret = self.editor.text, caret
        self._updating = False

    def result(self) -> str | None:
        return self.passage.result()

    def refresh(self) -> None:
        session, inspection, passage = self._session, self._inspection, self.passage
        if not self.show_leg():
            passage.clear()
            return
        if self.is_edited:
            return
        passage.update(inspection if self.is_inspected else None)
        for widget in (self.risk, *self._buttons):
            widget.setVisible(not self.is_presented)
        self.copy.setEnabled(passage.is_complete)
        self.flags.show_flags(passage.flags, QSize(self.width(), self.window().height() // 9))
        self._show_risk(passage.shown[session.index] if passage.shown else ScoredText(""))
        leg = session.legs[self.role]
        title = _TITLES[self.role].format(languages.name(leg.target))
        self.title.setText("Output" if session.setup.task == "prompt" else title)
        model = "" if self.role is Role.TRANSLATION else short_name(leg.model)
        self.remark.setText(self._remark() or model)
        is_done = any(trace and trace.finished for trace in passage.traces) and inspection.is_final
        self.editor.setPlaceholderText("The output is empty." if is_done else "The translation appears here.")
        self._render(passage.text)
        # Flags must not crowd out a second line of the text.
        needed = min(self.editor.document().size().height(), self.editor.sizeHint().height())
        self.editor.setMinimumHeight(round(needed) if any(passage.flags) else 0)
        if len(passage.starts) > 1:
            index = session.index
            self.reveal_sentence(index, passage.starts[index], len(passage.shown[index].text))
        self.mark()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.resized.emit()

    def mark(self) -> None:
        is_shown = self.editor.text and self._session.index < len(self.passage.starts)
        self.editor.mark(self._marks() if is_shown else ())

    def _render(self, text: str) -> None:
        editor, caret = self.editor, self.editor.caret
        self._updating = True
        if text != self.rendered:
            editor.replace_text(text)
            if self.window().focusWidget() is editor:
                editor.caret = caret
        self.rendered, self._updating = editor.text, False
        self._allow_typing(self.role is Role.TRANSLATION and bool(text))

    def _allow_typing(self, allowed: bool) -> None:
        flags = Qt.TextInteractionFlag
        reading = flags.TextSelectableByMouse | flags.TextSelectableByKeyboard
        self.editor.setTextInteractionFlags(reading | flags.TextEditable if allowed else reading)

    def _show_risk(self, shown: ScoredText) -> None:
        leg = self._session.legs[self.role]
        is_calibrated = shown.is_calibrated if shown.words else is_measured(leg.model, leg.source, leg.target)
        ems = self.width() / self.fontMetrics().height()
        is_wide = ems > _WIDE_EMS
        has_room = is_wide or (ems > _KEY_EMS and len(self._session.legs) == 1)
        self._key.show_scale(
            by_risk=self._session.setup.task == "translate" and not self._inspection.subwords,
            is_calibrated=is_calibrated,
        )
        name = "Sentence risk" if is_wide else "Risk"
        self.risk.setText("" if shown.risk is None else f"{name} {risk_label(shown.risk, is_calibrated)} ")
        self._key.setVisible(has_room and bool(shown.words) and not (self.is_presented or self._remark()))
        self.risk.setToolTip(_ABOUT_RISK if is_calibrated else ABOUT_RANKS)

    def _show_flag(self, index: int, flag: Flag) -> None:
        self._session.inspect(index, self.role)
        self._inspection.set_highlight(Highlight(flag.source_spans, flag.target_spans))

    def _dismiss(self, index: int, flag: Flag) -> None:
        """Dismiss a flag. One that comes from a pivot's first leg is dismissed there too."""
        own = Flag(flag.kind, flag.message.removeprefix(FIRST_LEG))
        self._inspection.dismiss(self._session.sentences[index].segment.text, flag, own)

    def _remark(self) -> str:
        inspection, trace = self._inspection, self._inspection.trace
        if not self.is_inspected or trace is None or inspection.branch is None:
            return ""
        if not inspection.is_final:
            return "" if self._session.busy else f"Unfinished: as it stood at step {inspection.cursor}"
        ranks = [hypothesis.node for hypothesis in trace.hypotheses]
        if not trace.steps or inspection.branch.tip == ranks[0]:
            if not self.passage.prefix(self._session.index):
                return ""
            is_ended = self._session.steer().ends
            return "Ended by you: type a space to go on" if is_ended else "Continues your beginning"
        if inspection.branch.nodes and inspection.branch.nodes[-1] in trace.given:
            return "Yours, not the output"
        if inspection.branch.tip in ranks:
            return f"Alternative {ranks.index(inspection.branch.tip) + 1} of {len(ranks)}"
        return "A hypothesis that the search gave up"

    def _marks(self) -> Iterator[Mark]:
        index, inspection, passage = self._session.index, self._inspection, self.passage
        start = passage.starts[index]
        if len(passage.shown) > 1:
            yield inspected_mark(start, len(passage.shown[index].text))
        (first, _), (last, _) = map(passage.locate, self.editor.visible_span())
        for number in range(first, last + 1):
            each, offset, prefix = (
                passage.shown[number],
                passage.starts[number],
                passage.prefix(number).rstrip(),
            )
            if prefix and each.text.startswith(prefix):
                yield Mark((offset, offset + len(prefix)), ink=appearance().colours.accent)
            if not self.is_presented:
                yield from filter(None, (doubt_mark(word, offset) for word in each.words))
            yield from flag_marks((span for flag in each.flags for span in flag.target_spans), offset)
        if self.is_inspected and inspection.branch and inspection.focus:
            if self.marks_selection:
                yield from selection_marks(inspection, "target", start)
            yield from highlight_marks(inspection.highlight.target, start)

    def _point(self, position: int | None) -> None:
        if position is None or not self.is_inspected:
            self._inspection.hover("target", None)
        else:
            self._inspection.hover("target", position - self.passage.start_of(self._session.index))

    def _follow_caret(self) -> None:
        is_current = 0 < len(self.passage.starts) == len(self._session.sentences)
        if self._updating or self.is_edited or not is_current or self.editor.textCursor().hasSelection():
            return
        index, position = self.passage.locate(self.editor.caret)
        if index != self._session.index or self._session.role is not self.role:
            self._session.inspect(index, self.role)
        if self.is_inspected and (branch := self._inspection.branch):
            units = branch.units(self._inspection.subwords)
            if unit := next((u for u in units if u.span and u.span[0] <= position <= u.span[1]), None):
                self._inspection.choose_unit(unit)

    def _describe(self, position: int) -> str:
        lines = self.passage.describe(position)
        return tooltip(*lines) if lines else ""

    def _copy(self) -> None:
        if (text := self.result()) is not None:
            QGuiApplication.clipboard().setText(text)
