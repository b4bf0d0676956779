"""The user's own work, put aside while a lesson is on show."""

from dataclasses import replace

from beamscope.gui.explore.remembering import own_work, with_work
from beamscope.gui.explore.workspace import Explore
from beamscope.gui.lessons.views import current_view, show_selection, show_switches
from beamscope.gui.session.preferences import Preferences


class SavedWork:
    def __init__(self, explore: Explore) -> None:
        self._explore = explore
        session = explore.session
        self._text, self._setup = explore.source.editor.text, session.setup
        self._choices, self._steers = session.choices, session.steers
        self._translated, self._trace = session.text, session.trace  # The text may be ahead of these.
        self._recording = (session.recording, session.entries()) if session.recording else None
        self._work = own_work(explore)
        self._view = current_view(explore)

    def remembered(self, now: Preferences, earlier: Preferences) -> Preferences:
        """The preferences as they would be without the lesson."""
        return replace(with_work(now, self._work or earlier), subwords=self._view.subwords)

    def restore(self) -> None:
        explore, session, view = self._explore, self._explore.session, self._view
        session.setup, session.choices, session.steers = self._setup, self._choices, self._steers
        session.sentences, session.recording = [], None  # Or the page's steering would be carried over.
        if self._recording:
            session.show_recording(*self._recording)
            session.setup = self._setup
        else:
            session.translate(self._translated)
        explore.source.editor.replace_text(self._text)
        if view.segment < len(session.sentences) and view.role in session.legs:
            session.inspect(view.segment, view.role)
        if session.trace is self._trace:
            show_selection(explore, view)
        show_switches(explore, view)
