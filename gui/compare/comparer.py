"""Pinning and comparing, as the main window offers them."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.trace import Trace, TraceEntry
from beamscope.gui.compare.pins import Pins, ask_where_to_save
from beamscope.gui.context import Context
from beamscope.gui.widgets.actions import Action
from beamscope.gui.widgets.unsaved import settled

if TYPE_CHECKING:
    from beamscope.gui.compare.window import CompareWindow


class Comparer(QObject):
    lesson_wanted = Signal(object)  # The two Traces of a "what if", for a page of the user's lesson.

    def __init__(self, context: Context) -> None:
        super().__init__(parent := context.parent)
        self._context, self._session = context, context.session
        self.pins = Pins(self)
        self.window: CompareWindow | None = None  # Made when it is first wanted.
        self.pin = Action(parent, "Pi&n this run", self._pin, keys="Ctrl+P", picture="pin")
        self.compare = Action(parent, "&Compare pinned runs…", self.open, keys="Ctrl+Shift+P")
        self.sweep = Action(parent, "S&weep an option…", lambda: self.open(sweep=True), keys="Ctrl+Shift+W")
        self.what_if = Action(parent, "W&hat if…", self.open_what_if)
        self._session.changed.connect(self._refresh)
        self._refresh()

    def open(self, *, sweep: bool = False) -> "CompareWindow":
        window = self._made_window()
        window.show_page(window.sweep if sweep else None)
        return window

    def open_what_if(self, names: tuple[str, ...] = ()) -> "CompareWindow":
        """With these heads off, or else those of the inspected run, or else those of the last time."""
        window, trace = self._made_window(), self._session.trace
        window.show_page(window.what_if)
        if names := names or (trace.signature.decoding.heads_off if trace else ()):
            window.what_if.switch_off(names)
        return window

    def _made_window(self) -> "CompareWindow":
        from beamscope.gui.compare.window import CompareWindow  # Kept out of the first paint.

        if self.window is None:
            self.window = CompareWindow(self.pins, self.pin, self._session, self._context.parent)
            self.window.show_wanted.connect(self._show)
            self.window.what_if.lesson_wanted.connect(self.lesson_wanted)
        return self.window

    def may_close(self) -> bool:
        """Whether the window may close. The user is asked if a pinned run is not saved."""
        message = "Pinned runs are kept only until Beamscope closes."
        return not self.pins.has_unsaved or settled(
            self._context.parent, "Save the pinned runs?", message, self._save
        )

    def shut_down(self) -> None:
        if self.window:
            self.window.close()

    def _refresh(self) -> None:
        self.pin.setEnabled(self._session.trace is not None)

    def _save(self) -> bool:
        try:
            if path := ask_where_to_save(self._context.parent):
                self.pins.save(path, self._context.parent)
        except BeamscopeError as error:
            self._context.alert(str(error))
        return not self.pins.has_unsaved

    def _pin(self) -> None:
        if (trace := self._session.trace) is None:
            return
        say = (
            self.window.problem.say if self.window and self.window.isActiveWindow() else self._context.notify
        )
        was_pinned = self.pins.find(trace) is not None
        say("")
        try:
            self.pins.add(trace)
        except BeamscopeError as error:
            say(str(error))
            return
        index = self.pins.find(trace) or 0
        news = f"{'Already pinned' if was_pinned else 'Pinned'} as run {index + 1}."
        keys = self.compare.shortcut().toString(self.compare.shortcut().SequenceFormat.NativeText)
        self._context.notify(f"{news} {keys} compares the pinned runs.")
        if self.window:
            self.window.note.setText(news)
            self.window.runs.choose(index)

    def _show(self, name: str, trace: Trace) -> None:
        self._context.show_recording(name, [TraceEntry(trace)])
        if self.window:
            self.window.hide()  # It stays above the window that owns it, and would cover the run.
        self._context.parent.activateWindow()
