"""What a panel says when it has nothing to draw."""

from beamscope.engine.alignment.attention import Kind, model_lacks
from beamscope.engine.alignment.links import reads_heads_off
from beamscope.engine.events import Stop
from beamscope.gui.inspection.inspection import Inspection


def why_empty(inspection: Inspection, invitation: str, *, at_start: bool = True) -> str:
    """Why a panel has nothing to draw, or "". With `at_start`, step 0 counts as nothing."""
    trace = inspection.trace
    if trace is None:
        return invitation
    if trace.finished and trace.finished.stop is Stop.COPIED:
        return "This segment was copied, not decoded."
    if trace.started.capture != "full":
        return "The search was not recorded for this sentence."
    if not trace.steps:
        return "Nothing has been decoded yet."
    return "Nothing has been decoded yet. Step forward." if at_start and inspection.cursor == 0 else ""


def why_no_links(inspection: Inspection) -> str:
    """Why the trace on show has no word links, or "" if it has them."""
    trace = inspection.trace
    if trace is None or not trace.started.source_tokens:
        return ""
    if trace.signature.task != "translate":
        return "A prompt has no word links."
    if model_lacks(trace, Kind.LINKS):
        return "Word links need attention, which this model lacks."
    if trace.started.calibration is None:
        return "Word links need a calibrated model."
    if trace.started.calibration.is_usable and reads_heads_off(trace.started):
        return "Word links need a head that is off in this run."
    return "" if trace.started.calibration.is_usable else "No head of this model links words reliably."
