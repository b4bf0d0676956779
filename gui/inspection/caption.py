"""The caption of an exported panel."""

from beamscope.engine.analysis.settings import signature_line
from beamscope.gui.export.figure import Caption, quoted
from beamscope.gui.inspection.inspection import Inspection


def caption_of(title: str, inspection: Inspection) -> Caption:
    """The title, with the source, hypothesis and signature of the search on show."""
    trace, branch = inspection.trace, inspection.branch
    if trace is None or branch is None:
        return Caption(title)
    if not inspection.is_final:
        title += f", after step {inspection.cursor}"
        if trace.finished:
            title += f" of {inspection.steps}"
    is_output = inspection.is_final and branch.tip == trace.best.node
    lines = [quoted("Source", trace.source), quoted("Output" if is_output else "On show", branch.text)]
    return Caption(title, lines, signature_line(trace))
