"""A lesson's page on switching off attention heads."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from beamscope.engine.ablation import named_heads
from beamscope.engine.alignment.attention import head_shapes
from beamscope.engine.lessonfile import Page
from beamscope.engine.trace import Trace
from beamscope.gui.compare.head_grid import HeadGrid
from beamscope.gui.compare.runs_view import RunsView, shared_source
from beamscope.gui.compare.what_if_page import what_if_caption
from beamscope.gui.explore.workspace import Explore
from beamscope.gui.export.figure import Caption
from beamscope.gui.lessons.exhibit import Exhibit
from beamscope.gui.widgets.card import card
from beamscope.gui.widgets.layouts import vbox
from beamscope.gui.widgets.text import plain_label


class WhatIfExhibit(Exhibit):
    """It shows the recording that the player has put into Explore."""

    AGAIN = "Try other heads"

    def __init__(self, explore: Explore) -> None:
        super().__init__()
        self._explore = explore
        self._shown: list[Trace] = []
        self.grid, self.runs, self.source = HeadGrid(read_only=True), RunsView(), plain_label(wrap=True)
        self.source.setContentsMargins(6, 0, 0, 0)
        self.setFocusProxy(self.runs)
        vbox(card(self.grid), self.source, (card(self.runs), 1), on=self, margins=(8, 0, 8, 8))

    def display(self, page: Page, *, again: bool = False) -> None:
        self._shown = runs = [entry.trace for entry in self._explore.session.entries()]
        names, shapes = runs[-1].signature.decoding.heads_off, head_shapes(runs[-1])
        self.grid.display(shapes, named_heads(names, shapes))
        self.runs.show_runs(runs)
        self.source.setText(shared_source(runs))
        self._fit_grid()
        if again:
            self._explore.inspection.what_if_wanted.emit(names)

    def figure(self) -> tuple[Caption, list[QWidget]]:
        return what_if_caption(self._shown), [self.grid, self.runs]

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_grid()

    def _fit_grid(self) -> None:
        self.grid.setFixedHeight(min(round(self.grid.needed_height), self.height() * 2 // 5))
