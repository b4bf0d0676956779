"""What the Layers and Head panels share."""

from collections.abc import Sequence

from beamscope.engine.analysis.units import Branch
from beamscope.engine.events import Piece
from beamscope.engine.text.spelling import subword_label, word_label
from beamscope.gui.inspection.inspection import Inspection


def finished_branch(inspection: Inspection) -> Branch | None:
    """The hypothesis on show, continued to its end if it has one, so that stepping asks nothing anew."""
    branch = inspection.branch
    if branch is None or not branch.nodes:
        return None
    trace = branch.trace
    ends = [inspection.chosen, *(each.node for each in trace.hypotheses)]
    for end in ends:
        if end is not None and end in trace and any(node.id == branch.tip for node in trace.path(end)):
            return branch if end == branch.tip else Branch(trace, end)
    return branch


def token_label(piece: Piece, before: Sequence[Piece], subwords: bool) -> str:
    return subword_label(piece) if subwords else word_label(piece, before)


def precision_note(inspection: Inspection) -> str:
    """Empty unless the search ran with rounded weights, whose numbers differ a little from these."""
    is_rounded = inspection.trace is not None and inspection.trace.signature.precision != "exact"
    return "from the exact weights; the search used rounded ones" if is_rounded else ""
