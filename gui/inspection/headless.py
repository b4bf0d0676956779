"""The window's views of a trace, made without the window."""

from dataclasses import dataclass
from typing import Any

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication, QWidget

from beamscope.engine.alignment.attention import Kind, attention_shape
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.lessonfile import Drawing, SearchDetail
from beamscope.engine.trace import Trace
from beamscope.gui.export.figure import Caption
from beamscope.gui.inspection.attention_panel import AttentionPanel
from beamscope.gui.inspection.caption import caption_of
from beamscope.gui.inspection.confidence_view import ConfidenceView
from beamscope.gui.inspection.empty import why_empty, why_no_links
from beamscope.gui.inspection.hypotheses_table import HypothesesTable
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.inspection.next_token_view import NextTokenView
from beamscope.gui.inspection.race_view import RaceView
from beamscope.gui.inspection.search_panel import SearchPanel
from beamscope.gui.inspection.utility_view import HypothesesPanel
from beamscope.gui.widgets.fonts import fallback_faces
from beamscope.gui.widgets.theme import appearance


@dataclass(frozen=True)
class Selection:
    """What the window's controls would choose. Numbers count from 1, and None is the window's default."""

    step: int | None = None
    hypothesis: int | None = None
    token: int | None = None
    subwords: bool = False
    no_pruned: bool = False
    detail: SearchDetail | None = None
    fit: bool = False
    drawing: Drawing | None = None
    attention: str | None = None
    layer: int | None = None
    head: int | None = None


_TITLES = {
    "tree": "Search",
    "race": "Race",
    "hypotheses": "Hypotheses",
    "probabilities": "Probabilities",
    "confidence": "Confidence",
    "next-token": "Next token",
    "alignment": "Alignment",
    "utility": "Utility matrix",
}
_RAW = {"cross": Kind.SOURCE, "encoder": Kind.ENCODER, "decoder": Kind.DECODER}


def start(theme: str, trace: Trace) -> QApplication:
    application = QApplication.instance() or QApplication(["beamscope"])
    assert isinstance(application, QApplication)
    if not QFontDatabase.families():
        raise BeamscopeError("No font is installed to write the labels in. Install one, such as Noto Sans.")
    appearance().apply(theme, 1.0)
    appearance().prefer_faces(fallback_faces(trace.started.target_language, trace.started.source_language))
    return application


def figure(trace: Trace, view: str, selection: Selection, owner: QWidget) -> tuple[Caption, list[QWidget]]:
    inspection = Inspection(owner)
    inspection.show(trace)
    if reason := why_empty(inspection, ""):
        raise BeamscopeError(f"There is nothing to export. {reason}")
    _select(inspection, selection)
    views: list[Any]
    if view == "tree":
        search = SearchPanel(inspection)
        search.rejected.setChecked(not selection.no_pruned)
        search.show_as("tokens" if selection.fit else selection.detail or "map", fit=selection.fit)
        views = [search]
    elif view == "race":
        views = [RaceView(inspection)]
    elif view == "alignment":
        views = [_alignment(inspection, selection, owner)]
    elif view == "hypotheses":
        views = [HypothesesTable(inspection)]
    elif view == "utility":
        if not (trace.finished and trace.finished.utilities):
            raise BeamscopeError("Only a finished minimum Bayes risk search has a utility matrix.")
        views = [HypothesesPanel(inspection)]
    else:
        views = [] if view == "next-token" else [ConfidenceView(inspection)]
        views += [] if view == "confidence" else [NextTokenView(inspection)]
    for each in views:
        each.refresh()
    return caption_of(_TITLES[view], inspection), list(views)


def index_of(flag: str, number: int, count: int) -> int:
    if not 1 <= number <= count:
        raise BeamscopeError(f"--{flag} must be from 1 to {count} for this trace, not {number}.")
    return number - 1


def _select(inspection: Inspection, selection: Selection) -> None:
    inspection.set_subwords(selection.subwords)
    if selection.step is not None:
        inspection.seek(index_of("step", selection.step, inspection.steps) + 1)
    if selection.hypothesis is not None:
        standings = inspection.standings
        inspection.choose(standings[index_of("hypothesis", selection.hypothesis, len(standings))].node.id)
    if selection.token is not None and (branch := inspection.branch):
        inspection.choose_token(branch.nodes[index_of("token", selection.token, len(branch.nodes))].id)


def _alignment(inspection: Inspection, selection: Selection, owner: QWidget) -> AttentionPanel:
    chosen = selection.layer, selection.head
    if selection.attention == "links" and (reason := why_no_links(inspection)):
        raise BeamscopeError(f"{reason} Use --attention cross.")
    if inspection.branch and (shape := attention_shape(inspection.branch)):
        layer, head = (
            None if number is None else index_of(flag, number, count)
            for flag, number, count in zip(("layer", "head"), chosen, shape, strict=True)
        )
        inspection.choose_head(layer, head)
    panel, unnamed = AttentionPanel(inspection), Kind.LINKS if chosen == (None, None) else Kind.SOURCE
    for control in panel.controls:
        control.setParent(owner)  # With no dock to hold it, it would be shown as a window.
    panel.show_as(_RAW.get(selection.attention or "", unnamed), selection.drawing or "lines")
    return panel
