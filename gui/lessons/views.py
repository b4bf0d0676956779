"""Reading what Explore shows as a lesson's view, and showing a view again."""

from beamscope.engine.alignment.attention import attention_shape
from beamscope.engine.lessonfile import View, node_ids
from beamscope.gui.explore.workspace import Explore
from beamscope.gui.inspection.head_panel import HeadPanel


def enlarged_panel(explore: Explore) -> str | None:
    dock = explore.panels.enlarged
    return dock.objectName() if dock else None


def current_view(explore: Explore) -> View:
    session, inspection, panels = explore.session, explore.inspection, explore.panels
    nodes = node_ids(session.trace) if session.trace else set()
    token = inspection.focus.id if inspection.focus and inspection.has_chosen_token else None
    attention, drawing = panels.attention.shown_as
    head_kind, source_token = panels.get(HeadPanel).shown_as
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
        pruned=panels.search.rejected.isChecked(),
        detail=panels.search.detail,
        fit=panels.search.fit.isChecked(),
        attention=attention,
        drawing=drawing,
        method=inspection.method,
        rival=inspection.rival,
        layer=inspection.layer if has_heads else None,
        head=inspection.head if has_heads else None,
        head_kind=head_kind,
        source_token=source_token,
    )


def show_selection(explore: Explore, view: View) -> None:
    """Select the view's step, hypothesis and token in the trace that the session inspects."""
    inspection = explore.inspection
    inspection.show(None)
    inspection.show(explore.session.trace)
    if view.hypothesis is not None:
        inspection.choose(view.hypothesis)
    if view.step is not None:
        inspection.seek(view.step)
    if view.token is not None:
        inspection.choose_token(view.token)
    inspection.set_rival(view.rival)


def show_switches(explore: Explore, view: View) -> None:
    """Apply the view's drawing options. Call it after `show_selection`."""
    inspection, search = explore.inspection, explore.panels.search
    explore.subwords.setChecked(view.subwords)
    inspection.set_subwords(view.subwords)
    inspection.set_method(view.method)
    inspection.choose_head(view.layer, view.head)
    explore.panels.attention.show_as(view.attention, view.drawing)
    explore.panels.get(HeadPanel).show_as(view.head_kind, view.source_token)
    search.rejected.setChecked(view.pruned)
    search.show_as(view.detail, fit=view.fit)
