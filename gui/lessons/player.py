"""Turning a lesson's pages, and putting the user's work back afterwards."""

from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QBoxLayout

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.lessonfile import (
    BleuPage,
    ExperimentPage,
    Ibm1Page,
    Lesson,
    NoisePage,
    Page,
    RerankPage,
    TracePage,
    WhatIfPage,
)
from beamscope.engine.trace import TraceEntry
from beamscope.gui.explore.workspace import Explore
from beamscope.gui.lessons.exhibit import Exhibit
from beamscope.gui.lessons.saved_work import SavedWork
from beamscope.gui.lessons.stage import Stage
from beamscope.gui.lessons.views import current_view, show_selection, show_switches
from beamscope.gui.session.choices import Choices
from beamscope.gui.session.steers import Steers
from beamscope.gui.widgets.tabbing import put_before, stops_within


def _new_exhibit(kind: type[Page], explore: Explore) -> Exhibit:
    """The widget for a kind of page. It is imported here, so that it does not delay the first paint."""
    if kind is Ibm1Page:
        from beamscope.gui.lessons.ibm1_exhibit import Ibm1Exhibit

        return Ibm1Exhibit(explore.inspection)
    if kind is WhatIfPage:
        from beamscope.gui.lessons.what_if_exhibit import WhatIfExhibit

        return WhatIfExhibit(explore)
    if kind is ExperimentPage:
        from beamscope.gui.lessons.experiment_exhibit import ExperimentExhibit

        return ExperimentExhibit(explore.inspection)
    if kind is NoisePage:
        from beamscope.gui.lessons.noise_exhibit import NoiseExhibit

        return NoiseExhibit(explore.inspection)
    if kind is RerankPage:
        from beamscope.gui.lessons.rerank_exhibit import RerankExhibit

        return RerankExhibit(explore.inspection)
    from beamscope.gui.lessons.bleu_exhibit import BleuExhibit

    assert kind is BleuPage
    return BleuExhibit()


class Player(QObject):
    changed = Signal()
    turning = Signal()  # The page on show is about to go.
    failed = Signal(str)

    def __init__(self, explore: Explore, stage: Stage, column: QBoxLayout) -> None:
        """`column` holds Explore, and takes the exhibits that stand in for it."""
        super().__init__(explore)
        self._explore, self._stage, self._column = explore, stage, column
        self.lesson: Lesson | None = None
        self.path: Path | None = None  # The lesson's file, unless it has been edited since.
        self.index = 0
        self.saved_work: SavedWork | None = None
        self.exhibit: Exhibit | None = None
        self._exhibits: dict[type[Page], Exhibit] = {}

    @property
    def page(self) -> Page | None:
        return self.lesson.pages[self.index] if self.lesson else None

    @property
    def is_live(self) -> bool:
        """Whether the model has taken over from the page's recording."""
        return self.lesson is not None and self.exhibit is None and self._explore.session.recording is None

    def start(self, lesson: Lesson, index: int = 0, path: Path | None = None) -> None:
        if self.saved_work is None:
            self.saved_work = SavedWork(self._explore)
            self._stage.borrow(self)
        self.lesson, self.path = lesson, path
        self.turn_to(index)

    def turn_to(self, index: int) -> None:
        if not (self.lesson and 0 <= index < len(self.lesson.pages)):
            return
        self.turning.emit()
        self.index, page = index, self.lesson.pages[index]
        if entries := self.lesson.entries(page):
            self._replay(page, entries)
        self._show_exhibit(type(page))
        if self.exhibit:
            self._display(self.exhibit, page)
        else:
            self._stage.arrange(page.view.panel, page.view.inspect)
        self.changed.emit()

    def follow(self, old: Lesson, new: Lesson, index: int) -> None:
        """If a lesson is edited while it is on show, show it as it now stands, at the page being edited."""
        if self.lesson is not old or new is old:
            return
        if not new.pages:
            self.leave()
            return
        index = max(min(index, len(new.pages) - 1), 0)
        before, after = (replace(page, caption="") for page in (old.pages[self.index], new.pages[index]))
        self.lesson, self.index, self.path = new, index, None
        self.changed.emit() if before == after else self.turn_to(index)

    def run_again(self) -> None:
        """Run the page's search with the model, or go back from that to the page's recording."""
        if self.exhibit and self.page:
            self._display(self.exhibit, self.page, again=True)
        elif self.is_live:
            self.turn_to(self.index)
        else:
            self._explore.translate.trigger()

    def leave(self) -> None:
        if self.saved_work is None:
            return
        self.turning.emit()
        saved_work, self.saved_work, self.lesson, self.path = self.saved_work, None, None, None
        self._show_exhibit(TracePage)
        self.shut_down()
        saved_work.restore()
        self.changed.emit()
        self._column.activate()  # The layout is restored at the size that it was saved at.
        self._stage.give_back(self)
        self._explore.source.setFocus()

    def as_shown(self) -> tuple[Page, list[TraceEntry]]:
        """A page for whatever is on show, in a lesson or not, with the traces that it needs."""
        explore, session = self._explore, self._explore.session
        if self.lesson and self.page and self.exhibit:
            return self.exhibit.as_shown(self.page), self.lesson.entries(self.page)
        if session.trace is None:
            raise BeamscopeError("There is nothing to make a page of. Translate a sentence first.")
        entries = [
            TraceEntry(trace, 0, role) for role, trace in session.sentences[session.index].traces.items()
        ]
        return TracePage(view=replace(current_view(explore), segment=0)), entries

    def shut_down(self) -> None:
        while self._exhibits:
            _, exhibit = self._exhibits.popitem()
            exhibit.shut_down()
            exhibit.deleteLater()

    def _replay(self, page: Page, entries: list[TraceEntry]) -> None:
        explore, session = self._explore, self._explore.session
        session.choices, session.steers = Choices(), Steers()
        explore.steering.put_away()
        explore.show_recording("This page", entries, preload=False)
        explore.notice.hide()  # The lesson's bar says that this is a recording.
        segments = list(dict.fromkeys(entry.segment for entry in entries))
        session.inspect(segments.index(page.view.segment), page.view.role)
        show_selection(explore, page.view)
        show_switches(explore, page.view)

    def _show_exhibit(self, kind: type[Page]) -> None:
        if kind is not TracePage and kind not in self._exhibits:
            self._exhibits[kind] = _new_exhibit(kind, self._explore)
            self._exhibits[kind].hide()
            self._column.addWidget(self._exhibits[kind], 1)
            put_before(self._explore.toolbar.mode, stops_within(self._exhibits[kind]))
        before, self.exhibit = self.exhibit or self._explore, self._exhibits.get(kind)
        if before is not (after := self.exhibit or self._explore):
            before.hide()
            after.show()
            after.setFocus()

    def _display(self, exhibit: Exhibit, page: Page, *, again: bool = False) -> None:
        try:
            exhibit.display(page, again=again)
        except BeamscopeError as error:
            self.failed.emit(str(error))
