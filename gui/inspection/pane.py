"""The card around an editor, and the marks that all editors draw alike."""

from collections.abc import Iterable, Iterator

from PySide6.QtWidgets import QFrame, QHBoxLayout, QVBoxLayout, QWidget

from beamscope.engine.alignment.attention import Kind
from beamscope.engine.events import Span
from beamscope.engine.tracefile import Role
from beamscope.gui.inspection.inspection import Inspection, Side
from beamscope.gui.session.session import Session
from beamscope.gui.widgets.actions import Action, ActionButton
from beamscope.gui.widgets.marked_editor import Mark, MarkedEditor, Underline
from beamscope.gui.widgets.tabbing import put_before
from beamscope.gui.widgets.text import ElidedLabel, plain_label
from beamscope.gui.widgets.theme import appearance

TYPING_PAUSE_MS = 300


class Pane(QFrame):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setObjectName("card")
        self.title = plain_label(name, "title")
        self.remark = ElidedLabel("muted")
        self.editor = MarkedEditor(name)
        self.setProperty("pane", True)
        self._revealed: object = None
        self.marks_selection = True  # Off while no panel shows the selected word.
        self.is_presented = False  # A projected pane leaves out what only a translator needs.
        self.heading = QHBoxLayout()
        self.heading.setContentsMargins(5, 0, 0, 0)
        self.heading.addWidget(self.title)
        self.heading.addSpacing(6)
        self.heading.addWidget(self.remark, 1)
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(5, 1, 4, 1)
        self.column.setSpacing(0)
        self.column.addLayout(self.heading)
        self.column.addWidget(self.editor, 1)
        self.setFocusProxy(self.editor)
        appearance().changed.connect(self._size_heading)
        self._size_heading()

    def add_beside_title(self, widget: QWidget) -> None:
        self.heading.insertWidget(self.heading.indexOf(self.remark), widget)
        self.heading.insertSpacing(self.heading.indexOf(self.remark), 4)

    def reveal_sentence(self, index: int, start: int, length: int) -> None:
        """Scroll to the inspected sentence if it is another or has moved, unless the caret is in it."""
        editor, place = self.editor, (index, start, length, self.editor.size())
        if place != self._revealed:
            self._revealed = place
            if not (editor.hasFocus() and start <= editor.caret <= start + length + 1):
                editor.reveal(start, start + length)

    def _size_heading(self) -> None:
        """As high without buttons as with them, so that the texts of all panes stand level."""
        self.title.setMinimumHeight(appearance().icon_size.height() + 7)


class LegPane(Pane):
    """The output of one leg. When there are several, a button chooses whose search the panels show."""

    def __init__(self, name: str, role: Role, session: Session, inspection: Inspection) -> None:
        super().__init__(name)
        self.role, self._session, self._inspection = role, session, inspection
        self.inspect = Action(
            self,
            "Inspect this leg",
            lambda: session.inspect(session.index, role),
            picture="inspect",
            checked=False,
        )
        self._inspect_button = ActionButton(self.inspect)
        self.heading.addWidget(self._inspect_button)
        self.setVisible(False)

    @property
    def is_inspected(self) -> bool:
        session, trace = self._session, self._inspection.trace
        return trace is not None and trace is session.trace and session.role is self.role

    def add_beside_title(self, widget: QWidget) -> None:
        super().add_beside_title(widget)
        put_before(self._inspect_button, [widget])

    def show_leg(self) -> bool:
        """Show or hide the pane, and return whether its leg exists."""
        legs = self._session.legs
        self.setVisible(self.role in legs)
        self._inspect_button.setVisible(len(legs) > 1)
        self.inspect.setChecked(self._session.role is self.role)
        if self.role in legs:
            self.editor.set_language(legs[self.role].target)
        return self.role in legs


def shifted(span: Span, by: int) -> Span:
    return span[0] + by, span[1] + by


def highlight_marks(spans: Iterable[Span], start: int) -> Iterator[Mark]:
    colours = appearance().colours
    return (
        Mark(shifted(span, start), colours.tint(colours.accent, 1.0), colours.on_accent) for span in spans
    )


def selected_word(inspection: Inspection) -> Span | None:
    """The word, or the subword, of the token on show."""
    branch, focus = inspection.branch, inspection.focus
    if branch is None or focus is None or branch.trace.finished is None:
        return None  # It would flicker while the search runs.
    return next((u.span for u in branch.units(inspection.subwords) if focus.depth - 1 in u.tokens), None)


def selection_marks(inspection: Inspection, side: Side, start: int) -> Iterator[Mark]:
    """A frame around the selected word, or on the source's side a tint on the words linked to it."""
    colours, word = appearance().colours, selected_word(inspection)
    if word and side == "target":
        yield Mark(shifted(word, start), outline=colours.selected)
    elif word and inspection.word_links() and (links := inspection.attention(Kind.LINKS)):
        rows = [i for i, u in enumerate(links.rows) if u.span and u.span[0] < word[1] and word[0] < u.span[1]]
        for column in {column for row in rows for column in links.partners_of_row(row)}:
            if span := links.columns[column].span:
                yield Mark(shifted(span, start), colours.tint(colours.selected, 0.2))


def flag_marks(spans: Iterable[Span], start: int) -> Iterator[Mark]:
    wave = Underline.WaveUnderline, appearance().colours.alert
    return (Mark(shifted(span, start), underline=wave) for span in spans)


def inspected_mark(start: int, length: int) -> Mark:
    colours = appearance().colours
    return Mark((start, start + length), colours.tint(colours.accent, 0.09))
