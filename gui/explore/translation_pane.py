"""A translation, tinted by confidence, with its flags."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication, QResizeEvent

from beamscope.engine import languages
from beamscope.engine.analysis.narration import percent
from beamscope.engine.analysis.units import Branch
from beamscope.engine.documents.segments import separator
from beamscope.engine.events import Finished, Flag
from beamscope.engine.trace import Trace
from beamscope.engine.tracefile import Role
from beamscope.gui.explore import rendition
from beamscope.gui.explore.doubt import DoubtKey, doubt_mark
from beamscope.gui.explore.flag_list import FlagList
from beamscope.gui.explore.inspection import Inspection, Lit
from beamscope.gui.explore.pane import LegPane, flag_marks, inspected_mark, lit_marks, shifted
from beamscope.gui.explore.plan import Sentence
from beamscope.gui.explore.rendition import Rendition
from beamscope.gui.explore.session import Session
from beamscope.gui.models.library import short_name
from beamscope.gui.theme import appearance
from beamscope.gui.widgets.actions import Action, ActionButton
from beamscope.gui.widgets.marked_editor import Mark, Underline
from beamscope.gui.widgets.text import plain_label, tooltip

_PENDING = Rendition("…")


@dataclass
class _Result:
    finished: Finished  # Replaced when the trace gains word links.
    node: int | None  # Of the chosen alternative.
    rendition: Rendition


_TITLES = {Role.TRANSLATION: "{}", Role.DIRECT: "{}, direct", Role.BACK: "Back to {}"}


class TranslationPane(LegPane):
    resized = Signal()

    def __init__(self, role: Role, session: Session, inspection: Inspection) -> None:
        super().__init__(_TITLES[role].format("Translation"), role, session, inspection)
        self._results: dict[int, _Result] = {}  # By the id of a finished trace.
        self._shown: list[Rendition] = []
        self._starts: list[int] = []
        self.rendered = ""  # What the editor holds, unless the user has typed since.
        self._updating = False
        self._revealed = 0
        self.copy = Action(
            self,
            "&Copy translation",
            self._copy,
            keys="Ctrl+Shift+C" if role is Role.TRANSLATION else None,
            picture="copy",
        )
        self.flags = FlagList()
        self.flags.chosen.connect(self._show_flag)
        self.risk = plain_label(style="muted")
        self.risk.setToolTip("The estimated chance that a reader judges this sentence's translation poor.")
        self.heading.addWidget(self.risk)
        self._key = DoubtKey()
        self.heading.addWidget(self._key)
        self.heading.addWidget(ActionButton(self.copy))
        self.column.addWidget(self.flags)
        self.editor.setUndoRedoEnabled(False)
        self._allow_typing(False)
        self.editor.describe = self._describe
        self.editor.pointed.connect(self._point)
        self.editor.cursorPositionChanged.connect(self._follow_caret)
        self.editor.verticalScrollBar().valueChanged.connect(self.mark)
        inspection.lit_changed.connect(self.mark)

    @property
    def is_edited(self) -> bool:
        return not self._updating and self.editor.text != self.rendered

    def accept_edit(self, caret: int) -> None:
        """The typed text has been read, and may be replaced."""
        self._updating = True
        self.rendered, self.editor.caret = self.editor.text, caret
        self._updating = False

    def locate(self, position: int) -> tuple[int, int]:
        """A sentence's index, and the place within it."""
        index = self._sentence_at(position)
        return index, max(position - self.start_of(index), 0)

    def start_of(self, index: int) -> int:
        return self._starts[index] if index < len(self._starts) else 0

    def result(self) -> str | None:
        """The whole translation, wherever playback stands. None until every sentence is finished."""
        renditions = [self._finished(sentence.traces.get(self.role)) for sentence in self._session.sentences]
        return self._join(renditions)[0] if renditions and _PENDING not in renditions else None

    def refresh(self) -> None:
        session, inspection = self._session, self._inspection
        if not self.show_leg():
            self._results, self._shown, self._starts = {}, [], []
            return
        if self.is_edited:
            return
        traces = [sentence.traces.get(self.role) for sentence in session.sentences]
        self._results = {
            id(trace): self._results[id(trace)] for trace in traces if id(trace) in self._results
        }
        self._shown = [self._finished(trace) for trace in traces]
        self.copy.setEnabled(bool(traces) and all(each is not _PENDING for each in self._shown))
        flags = [
            (*self._earlier_flags(s), *each.flags)
            for s, each in zip(session.sentences, self._shown, strict=True)
        ]
        self.flags.show_flags(flags, self.height() // 3)
        if self.is_inspected and inspection.branch:
            self._shown[session.index] = inspection.rendition
        if self._shown and (prefix := self._prefix(session.index)):
            self._hold(prefix)
        self._show_risk(self._shown[session.index] if self._shown else _PENDING)
        text, self._starts = self._join(self._shown)
        leg = session.legs[self.role]
        self.title.setText(
            "Output"
            if session.setup.task == "prompt"
            else _TITLES[self.role].format(languages.name(leg.target))
        )
        self.remark.setText(self._remark() or short_name(leg.model) * (self.role is not Role.TRANSLATION))
        is_done = any(trace and trace.finished for trace in traces) and inspection.is_final
        self.editor.setPlaceholderText("The output is empty." if is_done else "The translation appears here.")
        self._render(text if any(traces) or self._prefix(session.index) else "")
        if self._starts and self._revealed != session.index:
            self._revealed = session.index
            self.editor.reveal(self._starts[session.index])
        self.mark()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.resized.emit()

    def mark(self) -> None:
        self.editor.mark(
            self._marks() if self.editor.text and self._session.index < len(self._starts) else ()
        )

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

    def _prefix(self, index: int) -> str:
        return self._session.steer(index).prefix if self.role is Role.TRANSLATION else ""

    def _hold(self, prefix: str) -> None:
        """The user's words stay on show while the search catches up with them."""
        index, trace = self._session.index, self._inspection.trace
        shown = self._shown[index]
        if trace and trace.finished:
            self._shown[index] = replace(shown, text=prefix) if shown.text == prefix.rstrip() else shown
        elif len(shown.text) <= len(prefix):
            self._shown[index] = Rendition(prefix)

    def _show_risk(self, inspected: Rendition) -> None:
        is_wide = self.width() > self._key.sizeHint().width() * 3.3
        self._key.setVisible(is_wide)
        self._key.show_scale(
            by_risk=self._session.setup.task == "translate" and not self._inspection.subwords
        )
        name = "Sentence risk" if is_wide else "Risk"
        self.risk.setText("" if inspected.risk is None else f"{name} {inspected.risk:.0%} ")

    def _show_flag(self, index: int, flag: Flag) -> None:
        self._session.inspect(index, self.role)
        self._inspection.light(Lit(flag.source_spans, flag.target_spans))

    def _remark(self) -> str:
        inspection, trace = self._inspection, self._inspection.trace
        if not self.is_inspected or trace is None or inspection.branch is None:
            return ""
        if not inspection.is_final:
            return "" if self._session.busy else f"Unfinished: as it stood at step {inspection.cursor}"
        ranks = [hypothesis.node for hypothesis in trace.hypotheses]
        if not trace.steps or inspection.branch.tip == ranks[0]:
            return "Continues your beginning" if self._prefix(self._session.index) else ""
        if inspection.branch.nodes and inspection.branch.nodes[-1] in trace.given:
            return "Yours, not the output"
        if inspection.branch.tip in ranks:
            return f"Alternative {ranks.index(inspection.branch.tip) + 1} of {len(ranks)}"
        return "A hypothesis that the search gave up"

    def _earlier_flags(self, sentence: Sentence) -> list[Flag]:
        """A fault of the first leg is a fault of the translation, unless the user has rewritten that text."""
        first, session = sentence.traces.get(Role.FIRST_LEG), self._session
        if (
            first is None
            or self.role is not Role.TRANSLATION
            or session.choices.edited(sentence, session.via)
        ):
            return []
        return [Flag(flag.kind, f"First leg: {flag.message}") for flag in first.flags]

    def _finished(self, trace: Trace | None) -> Rendition:
        if trace is None or trace.finished is None:
            return _PENDING
        node, known = self._session.choices.picked(trace), self._results.get(id(trace))
        if known is None or known.node != node or known.finished is not trace.finished:
            made = (
                rendition.of_best(trace)
                if node is None
                else rendition.of_branch(Branch(trace, node), subwords=False)
            )
            known = self._results[id(trace)] = _Result(trace.finished, node, made)
        return known.rendition

    def _join(self, renditions: list[Rendition]) -> tuple[str, list[int]]:
        parts, starts, position = [], [], 0
        for index, (sentence, each) in enumerate(zip(self._session.sentences, renditions, strict=True)):
            before = separator(sentence.segment, index, self._session.legs[self.role].target)
            parts.append(before + each.text + sentence.segment.after)
            starts.append(position + len(before))
            position += len(parts[-1])
        return "".join(parts), starts

    def _marks(self) -> Iterator[Mark]:
        index, inspection = self._session.index, self._inspection
        start = self._starts[index]
        if len(self._shown) > 1:
            yield inspected_mark(start, len(self._shown[index].text))
        first, last = map(self._sentence_at, self.editor.visible_span())
        for number in range(first, last + 1):
            each, offset, prefix = self._shown[number], self._starts[number], self._prefix(number).rstrip()
            if prefix and each.text.startswith(prefix):
                yield Mark((offset, offset + len(prefix)), ink=appearance().colours.accent)
            yield from filter(None, (doubt_mark(word, offset) for word in each.words))
            yield from flag_marks((span for flag in each.flags for span in flag.target_spans), offset)
        if self.is_inspected and inspection.branch and inspection.focus:
            if inspection.has_chosen_token and (
                span := inspection.branch.spelling.spans[inspection.focus.depth - 1]
            ):
                yield Mark(
                    shifted(span, start), underline=(Underline.SingleUnderline, appearance().colours.selected)
                )
            yield from lit_marks(inspection.lit.target, start)

    def _sentence_at(self, position: int) -> int:
        return max(bisect_right(self._starts, position) - 1, 0)

    def _point(self, position: int | None) -> None:
        index = self._session.index
        inside = position is not None and self.is_inspected and index < len(self._starts)
        self._inspection.hover(
            "target", position - self._starts[index] if inside and position is not None else None
        )

    def _follow_caret(self) -> None:
        if (
            self._updating
            or self.is_edited
            or len(self._starts) != len(self._session.sentences)
            or not self._starts
        ):
            return
        if self.editor.textCursor().hasSelection():
            return
        index = self._sentence_at(self.editor.caret)
        position = self.editor.caret - self._starts[index]
        if index != self._session.index or self._session.role is not self.role:
            self._session.inspect(index, self.role)
        if self.is_inspected and (branch := self._inspection.branch):
            units = branch.units(self._inspection.subwords)
            if unit := next((u for u in units if u.span and u.span[0] <= position <= u.span[1]), None):
                self._inspection.choose_unit(unit)

    def _describe(self, position: int) -> str:
        if not self._shown:
            return ""
        index = self._sentence_at(position)
        shown, position = self._shown[index], position - self._starts[index]
        lines = [
            line
            for word in shown.words
            if word.span[0] <= position < word.span[1]
            for line in (
                shown.text[slice(*word.span)],
                f"Probability {percent(word.log_prob)}",
                "" if word.risk is None else f"Risk {word.risk:.0%}",
            )
        ]
        lines += [
            flag.message for flag in shown.flags if any(a <= position < b for a, b in flag.target_spans)
        ]
        return tooltip(*lines) if lines else ""

    def _copy(self) -> None:
        if (text := self.result()) is not None:
            QGuiApplication.clipboard().setText(text)
