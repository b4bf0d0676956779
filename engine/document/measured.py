"""Whether all of a document's risks come from a model for which they were measured as chances."""

from beamscope.engine.document.workbench import Workbench
from beamscope.engine.quality.risk_scale import is_measured

_FACT = "risks are calibrated"


def has_calibrated_risks(bench: Workbench) -> bool:
    return bool(bench.project.fact(_FACT))


def note_model(bench: Workbench, model: str, *, is_only: bool = False) -> None:
    """Record whether all risks will be calibrated probabilities. Call it before `model` adds any.

    Or call it afterwards, with `is_only`, if no other model has added any.
    """
    was_calibrated = has_calibrated_risks(bench)
    is_calibrated = is_measured(model, *bench.pair) and (
        is_only or was_calibrated or all(row.risk is None for row in bench.rows)
    )
    if is_calibrated != was_calibrated:
        bench.project.set_fact(_FACT, "yes" if is_calibrated else "")
