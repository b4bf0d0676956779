"""The card above the workspace: a page's caption, and the few controls that a presenter needs."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QMainWindow

from beamscope.engine.decoding import OPTIONS, STRATEGIES, given_options
from beamscope.engine.events import Signature
from beamscope.gui.explore.workspace import Explore
from beamscope.gui.lessons.controls import PresenterControls
from beamscope.gui.lessons.courses import neighbour
from beamscope.gui.lessons.player import Player
from beamscope.gui.lessons.presentation import PresentationMode
from beamscope.gui.lessons.stage import Stage
from beamscope.gui.models.library import short_name
from beamscope.gui.widgets.actions import Action, ActionButton, key_hint
from beamscope.gui.widgets.layouts import hbox, vbox
from beamscope.gui.widgets.paragraph import WrappedLabel
from beamscope.gui.widgets.text import ElidedLabel, plain_label
from beamscope.gui.widgets.theme import appearance

_LONGEST_TITLE = 44  # Characters on show. The tooltip has them all.
# The options worth naming, each with the value at which it does nothing.
_TELLING = {"beams": None, "top_k": None, "top_p": 1, "length_penalty": 1, "temperature": 1}
_TOLD_BY_OPTIONS = ("beam", "sample", "top-k", "nucleus")


class LessonBar(QFrame):
    lesson_wanted = Signal(object, int)  # A built-in lesson's path, and its page: 0, or -1 for the last.

    def __init__(
        self,
        window: QMainWindow,
        explore: Explore,
        stage: Stage,
        player: Player,
        presentation: PresentationMode,
    ) -> None:
        super().__init__()
        self.setObjectName("notice")
        self._explore, self._player, self._presentation = explore, player, presentation
        self._news, self._news_of = "", ""  # A message, and the origin that it stands in for.
        self.previous = Action(self, "P&revious page", lambda: self._turn(-1), keys="PgUp", picture="back")
        self.next = Action(self, "&Next page", lambda: self._turn(1), keys="PgDown", picture="forward")
        self.again = Action(self, "Run it live", player.run_again)
        self.leave = Action(self, "&Leave the lesson", player.leave, keys="Ctrl+W", picture="close")
        self.title, self.count, self.origin = ElidedLabel("title"), plain_label(), ElidedLabel("muted")
        self.caption = WrappedLabel("Caption", scale=1.1)
        self.controls = PresenterControls(window, explore, stage)
        self._present = ActionButton(
            Action(self, f"Present ({key_hint('F11')})", presentation.enter, picture="enlarge")
        )
        self._end, self._leave = ActionButton(presentation.end), ActionButton(self.leave)
        self._back, self._on = ActionButton(self.previous), ActionButton(self.next)
        self._again = ActionButton(self.again)
        self._lay_out()
        for signal in (player.changed, presentation.changed, explore.session.changed, appearance().changed):
            signal.connect(self.refresh)
        self.refresh()

    def tell(self, news: str) -> None:
        """Show a passing message of the status bar, which a presentation hides."""
        self._news, self._news_of = news, self._origin()
        self.refresh()

    def refresh(self) -> None:
        player, presenting = self._player, self._presentation.active
        lesson, page = player.lesson, player.page
        # Past either end the keys do nothing. Were they off, they would move the focused panel's selection.
        for action in (self.previous, self.next, self.again, self.leave):
            action.setEnabled(lesson is not None)
        live = "Show recording" if player.is_live else "Run it live"
        if (trace := self._explore.session.trace) and trace.signature.decoding.heads_off:
            live = "Run it with every head"
        self.again.relabel(player.exhibit.AGAIN if player.exhibit else live, None)
        self.setVisible(lesson is not None or presenting)
        if self.isHidden():
            return
        for widget in (self.title, self._again, self._back, self.count, self._on):
            widget.setVisible(lesson is not None)
        self.caption.setVisible(bool(page and page.caption))
        self._present.setVisible(not presenting)
        self._leave.setVisible(not presenting)
        self._end.setVisible(presenting)
        self.controls.setVisible(presenting)
        self.controls.set_searching(player.exhibit is None)
        if (origin := self._origin()) != self._news_of:
            self._news = ""
        self.origin.setText(self._news if presenting and self._news else origin)
        if lesson and page:
            self._show_ways(is_first=player.index == 0, is_last=player.index + 1 == len(lesson.pages))
            self.title.setText(lesson.title)
            self.title.ensurePolished()
            self.title.setFixedWidth(
                self.title.fontMetrics().horizontalAdvance(lesson.title[:_LONGEST_TITLE]) + 8
            )
            self.count.setText(f"{player.index + 1} of {len(lesson.pages)}")
            self.caption.setText(page.caption)

    def _origin(self) -> str:
        session = self._explore.session
        if self._player.exhibit:
            return ""
        if session.trace is None:
            return "Loading the model…" if session.busy and (session.loading or not session.info) else ""
        return ("Recorded: " if session.recording else "Live: ") + _settings(session.trace.signature)

    def _show_ways(self, *, is_first: bool, is_last: bool) -> None:
        """Past either end of a built-in lesson lies its neighbour in the course."""
        goes_back, goes_on = (neighbour(self._player.path, by) is not None for by in (-1, 1))
        self.previous.relabel("P&revious lesson" if is_first and goes_back else "P&revious page", "back")
        self.next.relabel("&Next lesson" if is_last and goes_on else "&Next page", "forward")
        styles = Qt.ToolButtonStyle
        self._on.setToolButtonStyle(
            styles.ToolButtonTextOnly if is_last and goes_on else styles.ToolButtonIconOnly
        )
        self._back.setEnabled(goes_back or not is_first)
        self._on.setEnabled(goes_on or not is_last)

    def _turn(self, by: int) -> None:
        player = self._player
        if player.lesson and 0 <= player.index + by < len(player.lesson.pages):
            player.turn_to(player.index + by)
        elif path := neighbour(player.path, by):
            self.lesson_wanted.emit(path, min(by, 0))

    def _lay_out(self) -> None:
        buttons = self._again, self.controls, self._back, self.count, self._on
        row = hbox(self.title, (self.origin, 1), *buttons, self._present, self._end, self._leave, spacing=4)
        row.insertSpacing(1, 6)
        vbox(row, self.caption, on=self, margins=(12, 3, 6, 5), spacing=0)


def _settings(signature: Signature) -> str:
    """Such as "beam width 4, t5-small". It is brief, since large text leaves it few letters."""
    strategy = signature.decoding.strategy
    parts = [
        f"{'beam ' if name == 'beams' else ''}{OPTIONS[name].label.lower()} {value:g}"
        for name, value in given_options(signature.decoding).items()
        if name in _TELLING and value != _TELLING[name]
    ]
    if not (parts and strategy in _TOLD_BY_OPTIONS):
        parts.insert(0, STRATEGIES[strategy].label.lower())
    if heads_off := signature.decoding.heads_off:
        parts.insert(0, f"heads off ({' '.join(heads_off)})")
    return ", ".join([*parts, short_name(signature.model)])
