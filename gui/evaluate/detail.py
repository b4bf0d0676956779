"""One output in full, and the place to label it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QStackedLayout, QWidget

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.evaluation.labelling import SEVERITIES
from beamscope.engine.evaluation.sheet import Sheet
from beamscope.gui.evaluate.detail_texts import Texts
from beamscope.gui.evaluate.labels.editor import LabelEditor
from beamscope.gui.evaluate.labels.keys import HINT, KeyList, Keys
from beamscope.gui.widgets.actions import Action, ActionButton
from beamscope.gui.widgets.layouts import hbox, vbox
from beamscope.gui.widgets.naming import described, styled
from beamscope.gui.widgets.text import ElidedLabel, plain_label
from beamscope.gui.widgets.theme import appearance

_RATER = "me"
_SELECT_A_WORD = "Select a word of the output, or mark an error, to ask why the model wrote it."


class DetailPane(QFrame):
    labelled = Signal(int, int)  # A system and a segment.
    move_wanted = Signal(int)
    left = Signal()
    explore_wanted = Signal()
    metrics_wanted = Signal()
    evidence_wanted = Signal()
    complained = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        styled(self, "card").setAccessibleName("The chosen output")
        self._sheet: Sheet | None = None
        self._system = self._segment = 0
        self._rater = _RATER
        self.texts = Texts()
        self.editor = LabelEditor(self.texts)
        self.title, self.hint = ElidedLabel("title"), ElidedLabel("muted")
        self.rater = described(QLineEdit(_RATER), "Rater", "The name that your labels are saved under")
        self.key_list = KeyList(self)
        self._lay_out()
        self._bind_keys()
        self.rater.editingFinished.connect(self._rename)
        self.editor.labelled.connect(self.labelled)
        self.editor.labelled.connect(self._show_remarks)
        self.texts.output.selectionChanged.connect(self._drop_advice)
        self.editor.complained.connect(self.complained)
        self.editor.prompted.connect(lambda prompt: self.hint.setText(prompt or HINT))
        self.hint.setText(HINT)
        appearance().changed.connect(self._show)
        self._show()

    def show_output(self, sheet: Sheet | None, system_id: int = 0, segment: int = 0) -> None:
        """Showing the same output again disturbs nothing that the rater is doing."""
        if sheet and sheet is not self._sheet:
            try:
                self._rater = sheet.project.fact("rater") or _RATER
            except BeamscopeError as error:
                self.complained.emit(str(error))
            self.rater.setText(self._rater)
        if (system_id, segment) != (self._system, self._segment):
            self.hint.setText(HINT)
        self._sheet, self._system, self._segment = sheet, system_id, segment
        self._show()

    def focus_output(self) -> None:
        self.editor.use(self.texts.output)

    def flush(self) -> bool:
        """Call before closing the project. False if a label could not be saved."""
        return self.editor.flush()

    def advise_selecting(self) -> None:
        """Until a word is selected, or another output."""
        self.hint.setText(_SELECT_A_WORD)

    def hideEvent(self, event: QHideEvent) -> None:
        self.flush()

    def _show(self) -> None:
        sheet, system, segment = self._sheet, self._system, self._segment
        if sheet and (system not in sheet.systems or not 0 <= segment < len(sheet.sources)):
            sheet = None
        self._pages.setCurrentIndex(int(sheet is not None))
        if sheet:
            outputs = sheet.systems[system]
            self.title.setText(f"Segment {segment + 1:,} · {outputs.system.name}")
            self.texts.show_segment(sheet, system, segment)
        self.editor.open(sheet, system, segment, self._rater)
        self.rater.setFixedWidth(self.fontMetrics().height() * 5)
        self.editor.setMaximumWidth(self.fontMetrics().height() * 22)

    def _show_remarks(self) -> None:
        if self._sheet and self._system in self._sheet.systems:
            self.texts.show_remarks(self._sheet, self._system, self._segment)

    def _drop_advice(self) -> None:
        if self.hint.text() == _SELECT_A_WORD:
            self.hint.setText(HINT)

    def _rename(self) -> None:
        name = " ".join(self.rater.text().split()) or _RATER
        self.rater.setText(name)
        if self._sheet and name != self._rater:
            self._rater = name
            self._show()
            try:
                self._sheet.project.set_fact("rater", name)
            except BeamscopeError as error:
                self.complained.emit(str(error))

    def _button(self, text: str, key: str, run: Callable[[], object], picture: str | None = None) -> QWidget:
        action = Action(self, text, run, picture=picture)
        action.setToolTip(f"{text} ({key})")
        button = ActionButton(action)
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Each has a key.
        return button

    def _lay_out(self) -> None:
        editor = self.editor
        heading = hbox(
            (self.title, 1),
            self._button("Open in Explore", "O", self.explore_wanted.emit),
            self._button("Why this word?", "W", self.evidence_wanted.emit),
            self._button("Why this score?", "B", self.metrics_wanted.emit),
            self._button("Undo", "U", editor.undo, "undo"),
            self._button("Labelling keys", "?", self.key_list.show, "question"),
            plain_label("  Rater ", "muted"),
            self.rater,
            spacing=2,
        )
        for widget in (
            self._button("▲ Major", "M", partial(editor.mark, SEVERITIES[0])),
            self._button("● Minor", "N", partial(editor.mark, SEVERITIES[1])),
            self._button("No errors", "0", editor.approve),
            self._button("Remove the chosen error", "Delete", editor.remove, "close"),
        ):
            editor.form.commands.addWidget(widget)
        body = hbox((self.texts, 2), (editor, 1))
        page = QWidget()
        column = vbox(heading, (body, 1), on=page, margins=(9, 3, 7, 3), spacing=2)
        column.addSpacing(3)
        column.addWidget(self.hint)
        empty = plain_label("Choose a row of the table to read its output and label it.", "muted", wrap=True)
        empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(empty)
        self._pages.addWidget(page)

    def _bind_keys(self) -> None:
        editor, texts, form = self.editor, self.texts, self.editor.form
        keys: dict[str, Callable[[], object]] = {
            "M": partial(editor.mark, SEVERITIES[0]),
            "N": partial(editor.mark, SEVERITIES[1]),
            "E": editor.next_error,
            **dict.fromkeys(("Return", "Enter"), editor.edit),
            **dict.fromkeys(("Del", "Backspace"), editor.remove),
            "0": editor.approve,
            **{str(value): partial(editor.rate, value) for value in range(1, 6)},
            "-": partial(editor.rate, None),
            "A": partial(form.arm, "adequacy"),
            "F": partial(form.arm, "fluency"),
            "T": form.note.setFocus,
            **dict.fromkeys(("U", "Ctrl+Z"), editor.undo),
            "Up": partial(self.move_wanted.emit, -1),
            "Down": partial(self.move_wanted.emit, 1),
            "PgUp": partial(texts.scroll_page, -1),
            "PgDown": partial(texts.scroll_page, 1),
            "O": self.explore_wanted.emit,
            "W": self.evidence_wanted.emit,
            "B": self.metrics_wanted.emit,
            **dict.fromkeys(("?", "Shift+?"), self.key_list.show),
            "Esc": self.left.emit,
        }
        for text, other in ((texts.source, texts.output), (texts.output, texts.source)):
            own: dict[str, Callable[[], object]] = {
                "S": partial(editor.use, other),
                "X": partial(text.select, None),
            }
            for prefix, extend in (("", False), ("Shift+", True)):
                own[f"{prefix}Left"] = partial(text.step, -1, extend=extend)
                own[f"{prefix}Right"] = partial(text.step, 1, extend=extend)
                own[f"{prefix}Home"] = partial(text.jump, 0, extend=extend)
                own[f"{prefix}End"] = partial(text.jump, -1, extend=extend)
            Keys(self, [text], keys | own)
        Keys(self, [form.note, self.rater], dict.fromkeys(("Return", "Enter", "Esc"), self._resume))

    def _resume(self) -> None:
        self._rename()
        self.flush()
        self.editor.active.setFocus()
        self._show()
