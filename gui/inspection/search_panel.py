"""The search panel. Zooming in unfolds the map, and then gives the token tree."""

from typing import get_args

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QStackedWidget, QWidget

from beamscope.engine.lessonfile import SearchDetail
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.inspection.map_view import MapView
from beamscope.gui.inspection.panel import DockSpec, Panel
from beamscope.gui.inspection.search_canvas import SearchCanvas
from beamscope.gui.inspection.tree_view import TreeView
from beamscope.gui.widgets.actions import Action, ActionButton
from beamscope.gui.widgets.canvas import ZOOM_STEP
from beamscope.gui.widgets.naming import described

_DETAILS: tuple[SearchDetail, ...] = get_args(SearchDetail)


class SearchPanel(QStackedWidget, Panel):
    DOCK = DockSpec("tree", "Search", row=0, column=0, width=0.64)

    def __init__(self, inspection: Inspection) -> None:
        super().__init__()
        self.detail: SearchDetail = "map"
        self.map, self.tree = MapView(inspection), TreeView(inspection)
        for canvas in (self.map, self.tree):
            self.addWidget(canvas)
            canvas.detail_wanted.connect(self._change_detail)
        self.rejected = described(QCheckBox("Pruned"), "Show candidates that were rejected at once")
        self.rejected.setChecked(True)
        self.rejected.toggled.connect(self.refresh)
        self.fit = Action(
            self, "Fit the whole token tree", self._fit, keys="Ctrl+F", picture="fit", checked=False
        )
        self.zoom_out = Action(
            self, "Zoom out: fold", lambda: self.canvas.zoom_by(1 / ZOOM_STEP), picture="minus"
        )
        self.zoom_in = Action(self, "Zoom in: unfold", lambda: self.canvas.zoom_by(ZOOM_STEP), picture="plus")
        self._fit_button = ActionButton(self.fit)
        self.controls: list[QWidget] = [self.rejected, self._fit_button]
        self.controls += map(ActionButton, (self.zoom_out, self.zoom_in))

    @property
    def canvas(self) -> SearchCanvas:
        return self.tree if self.detail == "tokens" else self.map

    def offer(self, onward: QAction) -> None:
        """Continuing from the selected token gets a menu, a double click and Enter."""
        self.map.token_actions = self.tree.token_actions = [onward]

    def show_as(self, detail: SearchDetail, *, fit: bool = False) -> None:
        had_focus = self.canvas.hasFocus()
        self.detail = detail
        self.fit.setChecked(fit and detail == "tokens")
        self.tree.set_fitted(self.fit.isChecked())
        self.map.is_unfolded = detail == "unfolded"
        self.refresh()
        if had_focus:
            self.canvas.setFocus()

    def prepare(self) -> bool:
        return self.canvas is self.map and self.map.prepare()

    def refresh(self) -> None:
        self.setCurrentWidget(self.canvas)
        self.setFocusProxy(self.canvas)
        self.zoom_out.setEnabled(self.detail != "map")
        if self._fit_button.parent():  # An export has no dock to hold it.
            self._fit_button.setVisible(self.detail == "tokens")
            self.rejected.setVisible(self.detail != "map")
        self.canvas.shows_rejected = self.rejected.isChecked()
        self.canvas.refresh()

    def _fit(self) -> None:
        self.show_as("tokens", fit=self.fit.isChecked())

    def _change_detail(self, by: int) -> None:
        self.show_as(_DETAILS[min(max(_DETAILS.index(self.detail) + by, 0), len(_DETAILS) - 1)])
