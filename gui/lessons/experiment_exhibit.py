"""A lesson's page on one of the Lab's experiments."""

from PySide6.QtWidgets import QWidget

from beamscope.engine.lessonfile import ExperimentPage, Page
from beamscope.gui.export.figure import Caption
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.lab.outcome_view import OutcomeView, outcome_caption
from beamscope.gui.lessons.exhibit import Exhibit
from beamscope.gui.widgets.card import card
from beamscope.gui.widgets.layouts import vbox


class ExperimentExhibit(Exhibit):
    """It shows the page's own outcomes, and trains nothing."""

    AGAIN = "Open in the Lab"

    def __init__(self, inspection: Inspection) -> None:
        super().__init__()
        self._inspection = inspection
        self._caption = Caption("")
        self.view = OutcomeView()
        self.setFocusProxy(self.view)
        vbox(card(self.view), on=self, margins=(8, 0, 8, 8))

    def display(self, page: Page, *, again: bool = False) -> None:
        assert isinstance(page, ExperimentPage)
        self._caption = outcome_caption(page.outcomes)
        self.view.display(page.outcomes, page.charts)
        if again:
            self._inspection.experiment_wanted.emit(page.outcomes[0].experiment)

    def figure(self) -> tuple[Caption, list[QWidget]]:
        return self._caption, [self.view]
