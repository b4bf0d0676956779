"""The card around an editor, and the marks that all editors draw alike."""

from collections.abc import Iterable, Iterator

from PySide6.QtWidgets import QFrame, QHBoxLayout, QVBoxLayout, QWidget

from beamscope.engine.events import Span
from beamscope.engine.tracefile import Role
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.session.session import Session
from beamscope.gui.widgets.actions import Action, ActionButton
from beamscope.gui.widgets.marked_editor import Mark, MarkedEditor, Underline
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


def flag_marks(spans: Iterable[Span], start: int) -> Iterator[Mark]:
    wave = Underline.WaveUnderline, appearance().colours.alert
    return (Mark(shifted(span, start), underline=wave) for span in spans)


def inspected_mark(start: int, length: int) -> Mark:
    colours = appearance().colours
    return Mark((start, start + length), colours.tint(colours.accent, 0.09))
