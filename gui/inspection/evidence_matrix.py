"""The evidence for every word, as a further drawing of the Alignment panel."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter

from beamscope.engine.alignment.attention import AttentionMap, Kind
from beamscope.engine.analysis.attribution import METHODS, about_all, signed
from beamscope.engine.analysis.units import TokenGroup
from beamscope.engine.findings import Attribution
from beamscope.gui.inspection.attention_heatmap import AttentionHeatmap
from beamscope.gui.inspection.evidence_view import evidence_colour
from beamscope.gui.widgets.key import Key
from beamscope.gui.widgets.text import tooltip

# The last two columns: the sum over the earlier words, and the source reliance.
_SUMS = [TokenGroup("⟨prefix⟩", None, ()), TokenGroup("⟨source⟩", None, ())]


class EvidenceMatrix(AttentionHeatmap):
    _scale = 1.0  # The nats that get the full colour: the median of the rows' strongest source words.

    def refresh(self) -> None:
        inspection, found = self.inspection, None
        if self.is_ready("The evidence for every word appears here.") and inspection.branch:
            asked = about_all(inspection.branch, inspection.method)
            if not (asked.target and asked.source):
                self.message = "No word has been written yet."
            else:
                found = self.ask(asked.question, Attribution)
        if found is None:
            self.display(None, self.message)
            return
        rows = np.array([[*each.source, sum(each.prefix), each.source_reliance] for each in found.words])
        self._scale = max(float(np.median(np.abs(rows[:, : -len(_SUMS)]).max(1))), 0.1)
        caption = f"⟨prefix⟩ sums the earlier words; ⟨source⟩ is all of it. {METHODS[inspection.method]}"
        errors = [abs(each.completeness_error) for each in found.words if each.completeness_error is not None]
        if errors:
            caption += (
                f", with a completeness error of {np.median(errors):.1%} (median), at most {max(errors):.1%}"
            )
        self.display(AttentionMap(Kind.SOURCE, asked.target, asked.source + _SUMS, rows), caption)

    def shades(self, ceiling: float) -> list[tuple[float, QColor]]:
        return [(share * self._scale, evidence_colour(self.colours, share)) for share in (-1, 0, 1)]

    def figure(self, weight: float) -> tuple[str, bool]:
        share = abs(weight) / self._scale
        return signed(weight) if share >= 0.3 else "", share > 0.62

    def draw_footer(self, painter: QPainter, ceiling: float, *, hatched: bool = False) -> None:
        key, labels = Key(self, painter), ("against, {}", "0", "{} nats or more, for")
        stops = zip(labels, self.shades(ceiling), strict=True)
        key.ramp([(label.format(signed(value)), shade) for label, (value, shade) in stops])
        key.say(self.caption)

    def describe(self, point: QPointF) -> str:
        row, column = self._indices_at(point)
        if self.map is None or row is None or column is None:
            return ""
        cause, word = (f"\u2068{each.label}\u2069" for each in (self.map.columns[column], self.map.rows[row]))
        return tooltip(f"{cause} for {word}", f"{signed(self.map.weights[row, column])} nats")
