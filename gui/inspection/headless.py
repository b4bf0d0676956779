"""The window's views of a trace, made without the window."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication, QWidget

from beamscope.engine.alignment.attention import Kind, attention_shape
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.findings import Attribution, HeadQuestion, LensQuestion
from beamscope.engine.lessonfile import Drawing, SearchDetail
from beamscope.engine.sharing.arrays import KINDS
from beamscope.engine.trace import Trace
from beamscope.gui.export.figure import Caption, render
from beamscope.gui.inspection.attention_panel import AttentionPanel
from beamscope.gui.inspection.caption import caption_of
from beamscope.gui.inspection.confidence_view import ConfidenceView
from beamscope.gui.inspection.empty import why_empty, why_no_links
from beamscope.gui.inspection.evidence_view import EvidenceView
from beamscope.gui.inspection.head_panel import HeadPanel
from beamscope.gui.inspection.hypotheses_table import HypothesesTable
from beamscope.gui.inspection.inside import finished_branch
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.inspection.lens_view import LensView
from beamscope.gui.inspection.next_token_view import NextTokenView
from beamscope.gui.inspection.race_view import RaceView
from beamscope.gui.inspection.search_panel import SearchPanel
from beamscope.gui.inspection.utility_view import HypothesesPanel
from beamscope.gui.widgets.fonts import fallback_faces
from beamscope.gui.widgets.theme import appearance

Q = TypeVar("Q", LensQuestion, HeadQuestion)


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
    source_token: int | None = None


_TITLES = {
    "tree": "Search",
    "race": "Race",
    "evidence": "Evidence",
    "hypotheses": "Hypotheses",
    "probabilities": "Probabilities",
    "confidence": "Confidence",
    "next-token": "Next token",
    "alignment": "Alignment",
    "utility": "Utility matrix",
    "lens": "Layers",
    "head": "Head",
}
_ON_A_PAGE = ("tree", "alignment", "utility", "evidence", "lens", "head")  # Those that a trace holds.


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
    elif view == "evidence":
        _select_evidence(inspection, selection)
        views = [EvidenceView(inspection)]
    elif view == "race":
        views = [RaceView(inspection)]
    elif view == "alignment":
        views = [_alignment(inspection, selection, owner)]
    elif view == "lens":
        _held(inspection, LensQuestion, view)
        views = [LensView(inspection)]
    elif view == "head":
        views = [_head(inspection, selection, owner)]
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


def page_figures(trace: Trace) -> tuple[dict[str, bytes], str]:
    """A web page's figures as SVG by their titles, and if there are none, the reason."""
    start("light", trace)
    owner, figures = QWidget(), {}
    inspection = Inspection(owner)
    inspection.show(trace)
    if reason := why_empty(inspection, ""):
        return {}, reason
    for view in _ON_A_PAGE:
        with suppress(BeamscopeError):
            figures[_TITLES[view]] = render(".svg", Caption(""), *figure(trace, view, Selection(), owner)[1])
    return figures, ""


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


def _stored_attributions(inspection: Inspection, *, whole: bool = False) -> list[Attribution]:
    """Those about the hypothesis on show, oldest first. With `whole`, those about all its words."""
    branch = inspection.branch
    tokens = tuple(node.piece.id for node in branch.nodes) if branch else ()
    found = [
        each
        for each in (branch.trace.findings.values() if branch else ())
        if isinstance(each, Attribution)
        and each.question.tokens == tokens[: len(each.question.tokens)]
        and not (whole and each.question.word is not None)
    ]
    if not found:
        raise BeamscopeError(
            "This trace holds no such evidence. Show it in the window, and save the trace again."
        )
    return found


def _select_evidence(inspection: Inspection, selection: Selection) -> None:
    """The newest question about the chosen token's word, or with no token chosen, about any."""
    for question in (each.question for each in _stored_attributions(inspection)[::-1]):
        word = None if question.word is None else question.target_words[question.word]
        if word is None or selection.token is None or selection.token - 1 in word:
            inspection.set_method(question.method)
            if word and inspection.branch:
                token = word[-1] if isinstance(question.rival, tuple) else word[0]
                inspection.choose_token(inspection.branch.nodes[token].id)
                inspection.set_rival(question.rival)
            return
    raise BeamscopeError(f"This trace holds no evidence for token {selection.token}.")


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
    if selection.drawing == "evidence":
        inspection.set_method(_stored_attributions(inspection, whole=True)[-1].question.method)
    panel, unnamed = AttentionPanel(inspection), Kind.LINKS if chosen == (None, None) else Kind.SOURCE
    for control in panel.controls:
        control.setParent(owner)  # With no dock to hold it, it would be shown as a window.
    panel.show_as(KINDS.get(selection.attention or "", unnamed), selection.drawing or "lines")
    return panel


def _held(inspection: Inspection, kind: type[Q], view: str) -> list[Q]:
    """The questions of a kind about the hypothesis on show, to which the trace holds the answer."""
    branch = finished_branch(inspection)
    tokens = tuple(node.piece.id for node in branch.nodes) if branch else ()
    answered = branch.trace.findings if branch else {}
    if held := [each for each in answered if isinstance(each, kind) and each.tokens == tokens]:
        return held
    raise BeamscopeError(
        f"This trace holds no {view} for this hypothesis. Open it in the window, show the {_TITLES[view]} "
        "panel, and save it again."
    )


def _head(inspection: Inspection, selection: Selection, owner: QWidget) -> HeadPanel:
    """The last head that the trace holds, of those that the selection allows."""
    held, wanted = (
        _held(inspection, HeadQuestion, "head"),
        (selection.attention, selection.layer, selection.head),
    )
    named = {(each.kind, each.layer + 1, each.head + 1): each for each in held}
    allowed = [name for name in named if all(a in (None, b) for a, b in zip(wanted, name, strict=True))]
    if not allowed:
        listed = "; ".join(f"{kind}, layer {layer}, head {head}" for kind, layer, head in named)
        raise BeamscopeError(f"This trace does not hold that head. It has: {listed}.")
    question, query = named[allowed[-1]], selection.source_token
    if query is not None and inspection.trace:
        if question.kind != "encoder":
            raise BeamscopeError("--source-token needs --attention encoder. The decoder's query is --token.")
        query = index_of("source-token", query, len(inspection.trace.started.source_tokens))
    inspection.choose_head(question.layer, question.head)
    panel = HeadPanel(inspection)
    for control in panel.controls:
        control.setParent(owner)
    panel.show_as(question.kind, query)
    return panel
