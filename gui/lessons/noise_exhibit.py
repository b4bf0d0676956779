"""A lesson's page on BART's noise."""

from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QWidget

from beamscope.engine.lessonfile import NoisePage, Page
from beamscope.gui.export.figure import Caption
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.lessons.exhibit import Exhibit
from beamscope.gui.noise.rows import noise_caption, noise_rows
from beamscope.gui.noise.view import NoiseView
from beamscope.gui.widgets.card import card
from beamscope.gui.widgets.layouts import vbox


class NoiseExhibit(Exhibit):
    """It shows the page's own reconstructions, and needs no model."""

    AGAIN = "Try your own text"

    def __init__(self, inspection: Inspection) -> None:
        super().__init__()
        self._inspection = inspection
        self._caption = Caption("")
        self.view = NoiseView(opens=False)
        self.setFocusProxy(self.view)
        vbox(card(self.view), on=self, margins=(8, 0, 8, 8))

    def display(self, page: Page, *, again: bool = False) -> None:
        assert isinstance(page, NoisePage)
        rows = noise_rows(page.corruptions, page.reconstructions)
        self._caption = noise_caption(page.corruptions, rows)
        self.view.display(rows)
        self.view.scroll_to(QPointF())
        self.view.select(next((index for index, row in enumerate(rows) if row.noise == page.selected), None))
        if again:
            self._inspection.noise_wanted.emit(page.corruptions[0])

    def figure(self) -> tuple[Caption, list[QWidget]]:
        return self._caption, [self.view]
