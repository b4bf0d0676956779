"""A lesson's page on the noisy channel."""

from msgspec.structs import replace
from PySide6.QtWidgets import QWidget

from beamscope.engine import languages
from beamscope.engine.analysis.reranking import Weights, rerank
from beamscope.engine.lessonfile import Page, RerankPage
from beamscope.gui.export.figure import Caption
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.lessons.exhibit import Exhibit
from beamscope.gui.models.library import short_name
from beamscope.gui.rerank.cards import WeightCard
from beamscope.gui.rerank.table import RerankTable
from beamscope.gui.rerank.terms import SYMBOLS, formula_text
from beamscope.gui.widgets.card import card
from beamscope.gui.widgets.layouts import hbox, vbox
from beamscope.gui.widgets.text import ElidedLabel, plain_label


class RerankExhibit(Exhibit):
    """It ranks the recording's n-best list by the page's own scores, and needs no model."""

    AGAIN = "Restore the weights"

    def __init__(self, inspection: Inspection) -> None:
        super().__init__()
        self._inspection = inspection
        self._page: RerankPage | None = None
        self.cards = (
            WeightCard("Direct", SYMBOLS[0], ""),
            WeightCard("Channel", SYMBOLS[1], ""),
            WeightCard("Language model", SYMBOLS[2], ""),
            WeightCard("Length", SYMBOLS[3], "", (-3, 3)),
        )
        self.table, self.source = RerankTable(), plain_label(style="title", wrap=True)
        self.formula, self.models = ElidedLabel(), ElidedLabel("muted")
        self.setFocusProxy(self.table)
        ranking = QWidget()
        vbox(self.source, self.formula, (self.table, 1), self.models, on=ranking, margins=6)
        vbox(hbox(*self.cards), (card(ranking), 1), on=self, margins=(8, 0, 8, 8))
        for each in self.cards:
            each.moved.connect(self._rank)

    @property
    def weights(self) -> Weights:
        return Weights(*(each.weight for each in self.cards))

    def display(self, page: Page, *, again: bool = False) -> None:
        assert isinstance(page, RerankPage)
        self._page, trace = page, self._inspection.trace
        assert trace is not None
        self.source.setText(f"x = {trace.source}")
        models = map(short_name, (trace.signature.model, page.channel_model, page.language_model))
        self.models.setText(
            "Recorded: {} translates, {} translates back, and {} is the language model.".format(*models)
        )
        self.table.is_right_to_left = languages.is_right_to_left(trace.started.target_language)
        for each, weight in zip(self.cards, page.weights, strict=True):
            each.set_weight(weight)
        self._rank()

    def figure(self) -> tuple[Caption, list[QWidget]]:
        lines = [self.source.text(), self.formula.text()]
        return Caption("Noisy-channel reranking", lines, self.models.text()), [self.table]

    def as_shown(self, page: Page) -> Page:
        return replace(page, weights=self.weights)

    def _rank(self) -> None:
        if (page := self._page) and (trace := self._inspection.trace):
            ranked = rerank(trace.hypotheses, page.channel, page.fluency, self.weights)
            self.table.display(ranked, ranked[0].hypothesis.node, "")
            self.formula.setText(formula_text(self.weights))
