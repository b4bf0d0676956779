"""Reading what Explore shows as a lesson's view, and showing a view again."""

from typing import get_args

from beamscope.engine.analysis.attention import Kind, attention_shape
from beamscope.engine.lessonfile import Drawing, View, node_ids
from beamscope.gui.explore.workspace import Explore

# In the order of the alignment panel's boxes.
_KINDS = (Kind.SOURCE, Kind.ENCODER, Kind.DECODER)
_DRAWINGS: tuple[Drawing, ...] = get_args(Drawing)


def enlarged_panel(explore: Explore) -> str | None:
    dock = explore.panels.enlarged
    return dock.objectName() if dock else None


def current_view(explore: Explore) -> View:
    session, inspection, panels = explore.session, explore.inspection, explore.panels
    nodes = node_ids(session.trace) if session.trace else set()
    token = inspection.focus.id if inspection.focus and inspection.has_chosen_token else None
    is_raw = inspection.raw or panels.attention.raw.isChecked()  # A model without word links is always raw.
    has_heads = inspection.branch is not None and attention_shape(inspection.branch) is not None
    return View(
        segment=session.index,
        role=session.role,
        step=None if inspection.cursor == inspection.steps else inspection.cursor,
        hypothesis=inspection.chosen if inspection.chosen in nodes else None,
        token=token if token in nodes else None,
        inspect=explore.inspect.isChecked(),
        panel=enlarged_panel(explore),
        subwords=inspection.subwords,
        pruned=panels.tree.rejected.isChecked(),
        fit=panels.tree.fit.isChecked(),
        attention=_KINDS[panels.attention.kind.currentIndex()] if is_raw else Kind.LINKS,
        drawing=_DRAWINGS[panels.attention.drawing.currentIndex()],
        layer=inspection.layer if has_heads else None,
        head=inspection.head if has_heads else None,
    )


def show_selection(explore: Explore, view: View) -> None:
    """The step, hypothesis and token, within the trace that the session inspects."""
    inspection = explore.inspection
    inspection.show(None)
    inspection.show(explore.session.trace)
    if view.hypothesis is not None:
        inspection.choose(view.hypothesis)
    if view.step is not None:
        inspection.seek(view.step)
    if view.token is not None:
        inspection.choose_token(view.token)


def show_switches(explore: Explore, view: View) -> None:
    """How the panels draw, whatever the trace."""
    inspection, tree, alignment = explore.inspection, explore.panels.tree, explore.panels.attention
    is_raw = view.attention is not Kind.LINKS
    explore.subwords.setChecked(view.subwords)
    inspection.set_subwords(view.subwords)
    inspection.set_raw(is_raw)
    inspection.choose_head(view.layer, view.head)
    alignment.raw.setChecked(is_raw)
    alignment.kind.setCurrentIndex(_KINDS.index(view.attention) if is_raw else 0)
    alignment.drawing.setCurrentIndex(_DRAWINGS.index(view.drawing))
    tree.rejected.setChecked(view.pruned)
    if tree.fit.isChecked() != view.fit:
        tree.fit.trigger()
