"""The reranking window: its parts, and how they are wired together."""

from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QFrame, QPushButton

from beamscope.engine import languages
from beamscope.engine.analysis.reranking import Weights, rerank
from beamscope.engine.trace import Trace
from beamscope.gui.context import Context
from beamscope.gui.ibm1.feature import Ibm1Launcher
from beamscope.gui.models.offers import IBM1, channel_models, language_models
from beamscope.gui.rerank.cards import ModelCard, WeightCard
from beamscope.gui.rerank.scoring import RerankScoring
from beamscope.gui.rerank.table import RerankTable
from beamscope.gui.rerank.terms import SYMBOLS, ScoreTerm, formula_text, gather, why_not
from beamscope.gui.widgets.banner import Banner
from beamscope.gui.widgets.layouts import hbox, vbox
from beamscope.gui.widgets.naming import styled
from beamscope.gui.widgets.refresher import Refresher
from beamscope.gui.widgets.side_window import SideWindow
from beamscope.gui.widgets.text import ElidedLabel, plain_label
from beamscope.gui.widgets.theme import appearance

PRESETS = {
    "Direct &only": Weights(1, 0, 0, 0),
    "&Bayes' rule": Weights(0, 1, 1, 0),
    "&Mixed": Weights(1, 1, 0.3, 0),
}


class RerankWindow(SideWindow):
    """Follows the search that Explore inspects. Closing it frees its models."""

    def __init__(self, context: Context, ibm1: Ibm1Launcher) -> None:
        super().__init__(context.parent, "Noisy-channel reranking", QSize(1200, 680))
        self._context, self._inspection, self._ibm1 = context, context.inspection, ibm1
        self._trace: Trace | None = None  # The finished search in the table.
        self._terms: list[ScoreTerm] = []
        self._download_failure = ""
        self._follows_ibm1 = False
        self.scoring, self.refresher = RerankScoring(self), Refresher(self)
        self.channel = ModelCard("&Reverse model", SYMBOLS[1])
        self.fluency = ModelCard("&Language model", SYMBOLS[2])
        self.cards = (
            WeightCard("&Direct model", SYMBOLS[0], "The model that made the list: y given the source x."),
            self.channel,
            self.fluency,
            WeightCard("Len&gth", SYMBOLS[3], "Nats for each token. Above 0 favours longer ones.", (-3, 3)),
        )
        self.presets = [QPushButton(name) for name in PRESETS]
        self.problem, self.table = Banner(problem=True), RerankTable()
        self.pair, self.source, self.formula = plain_label(style="title"), ElidedLabel(), ElidedLabel()
        self.notes = plain_label(style="muted", wrap=True)
        self.set_weights(PRESETS["&Mixed"])
        self._lay_out()

        for card in self.cards:
            card.moved.connect(self._rank)
        for button, weights in zip(self.presets, PRESETS.values(), strict=True):
            button.clicked.connect(partial(self.set_weights, weights))
        self.table.chosen.connect(self._use)
        self.channel.chosen.connect(self._channel_chosen)
        library = context.library
        library.downloads.failed.connect(self._download_failed)
        for signal in (
            *(self.fluency.chosen, self.scoring.changed, self._inspection.changed, appearance().changed),
            *(library.changed, library.surveyed, library.downloads.changed),
        ):
            signal.connect(self._request_refresh)

    @property
    def weights(self) -> Weights:
        return Weights(*(card.weight for card in self.cards))

    def set_weights(self, weights: Weights) -> None:
        for card, weight in zip(self.cards, weights, strict=True):
            card.set_weight(weight)

    def bring_up(self) -> None:
        super().bring_up()
        self._context.library.survey()
        self._refresh()

    def shut_down(self) -> None:
        self.close()
        self.scoring.link.shut_down()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.scoring.rest()

    def _lay_out(self) -> None:
        cards = hbox(*zip(self.cards, (2, 3, 3, 2), strict=True))
        formula = hbox((self.formula, 1), *self.presets, margins=(10, 0, 0, 0))
        heading = hbox(self.pair, (self.source, 1), spacing=12)
        result = styled(QFrame(), "card")
        vbox(heading, (self.table, 1), self.notes, on=result)
        self.column.addLayout(cards)
        self.column.addLayout(formula)
        self.column.addWidget(self.problem)
        self.column.addWidget(result, 1)

    def _request_refresh(self) -> None:
        self.refresher.request(self._refresh)

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        context, shown = self._context, self._inspection.trace
        if self._ibm1.window and not self._follows_ibm1:
            self._follows_ibm1 = True
            self._ibm1.window.trainer.changed.connect(self._request_refresh)
        setup, inventory = context.session.setup, context.library.inventory
        # A pivot's leg has languages of its own.
        source = (shown and shown.started.source_language) or setup.source
        target = (shown and shown.started.target_language) or setup.target
        self.channel.offer(channel_models(inventory, source, target))
        self.fluency.offer(language_models(inventory, target))
        trace = self._trace = None if why_not(shown) else shown
        self._terms = gather(context, self._ibm1, self.scoring, trace, self.channel.model, self.fluency.model)
        for card, term in zip((self.channel, self.fluency), self._terms, strict=True):
            card.display(term.state)
        if context.library.downloads.queue:
            self._download_failure = ""
        failures = [each.message for each in self.scoring.failures.values()]
        self.problem.say(" ".join(filter(None, [*failures, self._download_failure])))
        self.pair.setText(f"{languages.name(source)} to {languages.name(target)}")
        self.source.setText(f"x = {' '.join(shown.source.split())}" if shown else "")
        notes = [note for term in self._terms for note in term.notes]
        if trace and len(trace.hypotheses) == 1:
            notes.insert(0, "One hypothesis cannot be reranked. Use beam search, with an n-best above 1.")
        self.notes.setText(" ".join(notes))
        self.notes.setVisible(bool(notes))
        self.table.is_right_to_left = languages.is_right_to_left(target)
        self._rank()

    def _rank(self) -> None:
        trace, (channel, fluency) = self._trace, (term.values for term in self._terms)
        if trace is None:
            self.table.display([], None, why_not(self._inspection.trace))
        else:
            picked = self._context.session.choices.picked(trace)
            ranked = rerank(trace.hypotheses, channel, fluency, self.weights)
            self.table.display(ranked, trace.best.node if picked is None else picked, "")
        counted = (True, bool(channel) or not trace, bool(fluency) or not trace, True)
        self.formula.setText(formula_text(self.weights, counted))

    def _use(self, node: int) -> None:
        if self._trace is self._inspection.trace:
            self._inspection.choose(node)

    def _channel_chosen(self) -> None:
        if self.channel.model == IBM1 and self._ibm1.window is None:
            self._ibm1.show()
        self._request_refresh()

    def _download_failed(self, model: str, message: str) -> None:
        if model in (self.channel.model, self.fluency.model):
            self._download_failure = message
            self._request_refresh()
