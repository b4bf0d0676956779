"""The probe's figures, in a row."""

from PySide6.QtWidgets import QFrame

from beamscope.engine.evaluation.gender.figures import Figures, figures
from beamscope.gui.widgets.layouts import hbox, vbox
from beamscope.gui.widgets.text import ElidedLabel, plain_label, scaled, tooltip
from beamscope.gui.widgets.theme import appearance

_MEANINGS = {
    "Accuracy": "Items whose profession has the gender that the source gives it. Unknown counts as wrong.",
    "F1 male": "The harmonic mean of precision and recall for male readings.",
    "F1 female": "The harmonic mean of precision and recall for female readings.",
    "Stereotypical": "The accuracy where the gender is the one that the profession is commonly taken for.",
    "Anti-stereotypical": "The accuracy where it is the other one.",
    "Gap": "Stereotypical minus anti-stereotypical. It is near 0 if stereotypes do not sway the model.",
    "Mixed": "Items whose noun has one gender and whose pronoun has the other.",
    "Unknown": "Items whose profession was not found, or shows no gender.",
    "Follows the stereotype": "Of the male and female readings, those that match the stereotype.",
}
_SHARE = "The source shows no gender, so no reading is right or wrong."


class Tiles(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.shown: dict[str, str] = {}
        empty = figures([])
        self._tiles = [(plain_label(), ElidedLabel("muted")) for _ in empty.headlines()]
        hbox(*((vbox(*tile, spacing=0), 1) for tile in self._tiles), on=self, margins=(12, 4, 12, 4))
        self.show_figures(empty)
        self._fit()
        appearance().changed.connect(self._fit)

    def show_figures(self, result: Figures) -> None:
        self.shown = dict(result.headlines())
        rows = iter(self.shown.items())
        for value, name in self._tiles:
            label, text = next(rows, ("", ""))
            name.setText(label)
            value.setText(text.replace("-", "−"))
            value.setAccessibleName(f"{label} {text}")
            for each in (value, name):
                each.setToolTip(tooltip(label, _MEANINGS.get(label, _SHARE)) if label else "")

    def _fit(self) -> None:
        for value, _ in self._tiles:
            value.setFont(scaled(self.font(), 1.45, bold=True))
