"""The IBM Model 1 window: its panels, and how they are wired together."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QProgressBar, QSplitter, QWidget

from beamscope.engine.worker.requests import QueryIbm1
from beamscope.gui.ibm1.comparison import LinkComparison, compare
from beamscope.gui.ibm1.corpus_bar import CorpusBar
from beamscope.gui.ibm1.likelihood_view import LikelihoodView
from beamscope.gui.ibm1.links_view import LinksView
from beamscope.gui.ibm1.table_view import TableView
from beamscope.gui.ibm1.trainer import Trainer
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.widgets.banner import Banner
from beamscope.gui.widgets.canvas import RIGHT
from beamscope.gui.widgets.card import card
from beamscope.gui.widgets.layouts import hbox
from beamscope.gui.widgets.naming import described
from beamscope.gui.widgets.refresher import Refresher
from beamscope.gui.widgets.side_window import SideWindow
from beamscope.gui.widgets.text import ElidedLabel, plain_label
from beamscope.gui.widgets.theme import appearance


class Ibm1Window(SideWindow):
    """Closing it keeps the model, or lets the training go on."""

    def __init__(self, inspection: Inspection, parent: QWidget) -> None:
        super().__init__(parent, "IBM Model 1", QSize(1400, 820))
        self._inspection = inspection
        self._wants_example = True
        self.trainer, self.refresher = Trainer(self), Refresher(self)
        self.bar = CorpusBar(self.trainer)
        self.problem = Banner(problem=True)
        self.status, self.agreement = ElidedLabel("muted"), ElidedLabel("muted")
        self.agreement.setAlignment(RIGHT)
        self.progress = described(QProgressBar(textVisible=False), "Training progress")
        self.progress.setMaximumSize(200, 10)
        self.likelihood, self.links = LikelihoodView(), LinksView()
        self.tables = source, target = TableView("source"), TableView("target")
        self._lay_out()

        source.followed.connect(target.word.setText)
        target.followed.connect(source.word.setText)
        self.links.chosen.connect(lambda side, word: self.tables[side].word.setText(word))
        for signal in (source.word.textChanged, target.word.textChanged, inspection.changed):
            signal.connect(self._request_words)
        self.trainer.changed.connect(self._refresh)
        appearance().changed.connect(self._refresh)

    def bring_up(self) -> None:
        super().bring_up()
        self._refresh()
        self.refresher.flush()

    def shut_down(self) -> None:
        self.trainer.link.shut_down()
        self.close()

    def _lay_out(self) -> None:
        upper, both = QSplitter(), QSplitter(Qt.Orientation.Vertical)
        upper.addWidget(card(self.likelihood, "Log-likelihood", plain_label("nats per word", "muted")))
        for title, table in zip(("t(target | source)", "t(source | target)"), self.tables, strict=True):
            upper.addWidget(card(table, title, table.word, table.null, fill=True))
        both.addWidget(upper)
        both.addWidget(card(self.links, "Word links", self.agreement, fill=True))
        for splitter, sizes in ((upper, [2800, 3600, 3600]), (both, [5600, 4400])):
            splitter.setChildrenCollapsible(False)
            splitter.setHandleWidth(6)
            splitter.setSizes(sizes)
        status = hbox(self.progress, (self.status, 1))
        self.column.addWidget(self.bar)
        self.column.addLayout(status)
        self.column.addWidget(self.problem)
        self.column.addWidget(both, 1)

    def _refresh(self) -> None:
        trainer = self.trainer
        planned = trainer.job.iterations if trainer.job else 0
        self.bar.refresh()
        self.problem.say(trainer.problem)
        self.status.setText(_status(trainer))
        self.progress.setVisible(trainer.is_training)
        self.progress.setRange(0, planned if trainer.iterations else 0)
        self.progress.setValue(len(trainer.iterations) - 1)
        self.likelihood.display(trainer.iterations, planned)
        self._request_words()

    def _request_words(self) -> None:
        if self.isVisible():
            self.refresher.request(self._show_words)

    def _show_words(self) -> None:
        trainer, answer = self.trainer, self.trainer.answer
        comparison = compare(self._inspection, answer)
        if self._wants_example and comparison and comparison.ibm1:
            self._wants_example = False
            self._give_example(comparison, comparison.ibm1.pairs)
        words = self.tables[0].word.text().strip(), self.tables[1].word.text().strip()
        trainer.ask(QueryIbm1(words, comparison.sentences if comparison else ((), ())))
        waiting = "" if trainer.trained else "Training…" if trainer.job else "Train on a corpus to see {}."
        for side, (name, table) in enumerate(zip(("source", "target"), self.tables, strict=True)):
            if answer:
                lacking = (
                    f"The {name} file lacks “{answer.question.words[side]}”. Type or click another word."
                )
                table.display(answer.tables[side], lacking)
            else:
                table.display(None, waiting.format(f"how it translates any {name} word"))
        self.links.display(comparison, words, waiting.format("its links"))
        self.agreement.setText(comparison.summary() if comparison else "")

    def _give_example(self, comparison: LinkComparison, links: frozenset[tuple[int, int]]) -> None:
        """The first tables are those of two linked words, and long ones tend to be the most telling."""
        source, target = comparison.sentences
        pairs = [(source[i], target[j]) for i, j in sorted(links)]
        example = max(pairs, key=lambda pair: min(map(len, pair)), default=("", ""))
        for table, word in zip(self.tables, example, strict=True):
            table.word.setText(table.word.text() or word)


def _status(trainer: Trainer) -> str:
    job, trained = trainer.job, trainer.trained
    if job is None:
        return "Choose two text files in which each line translates the other's, then press Train."
    if trained is None:
        if not trainer.iterations:
            return "Reading the corpus…"
        return f"Iteration {min(len(trainer.iterations), job.iterations)} of {job.iterations}…"
    return (
        f"Trained on {job.source.name} and {job.target.name}. Sentence pairs: {trained.pairs:,}"
        + (f", after leaving out {trained.skipped:,} with an empty side" if trained.skipped else "")
        + ". Distinct words: {:,} and {:,}.".format(*trained.vocabularies)
    )
