"""A test set's risks as they are shown."""

import math

from beamscope.engine.evaluation.sheet import Outputs, Sheet
from beamscope.engine.quality.risk_scale import is_measured, risk_label


def shown_risk(sheet: Sheet, outputs: Outputs, segment: int) -> str:
    """A percentage or a rank, by the model that gave it. Empty if there is none."""
    risk, model = outputs.numbers["risk"][segment], outputs.run.model if outputs.run else ""
    is_calibrated = is_measured(model, sheet.source_language, sheet.target_language)
    return "" if math.isnan(risk) else risk_label(risk, is_calibrated)
