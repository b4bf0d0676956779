"""The IBM Model 1 window: its panels, and how they are wired together."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLineEdit, QProgressBar, QSplitter, QVBoxLayout, QWidget

from beamscope.engine.worker.messages import AskIbm1
from beamscope.gui.explore.inspection import Inspection
from beamscope.gui.ibm1.comparison import Comparison, compare
from beamscope.gui.ibm1.corpus_bar import CorpusBar
from beamscope.gui.ibm1.likelihood_view import LikelihoodView
from beamscope.gui.ibm1.links_view import LinksView
from beamscope.gui.ibm1.table_view import TableView
from beamscope.gui.ibm1.trainer import Trainer
from beamscope.gui.theme import appearance
from beamscope.gui.widgets.actions import Action
from beamscope.gui.widgets.banner import Banner
from beamscope.gui.widgets.canvas import RIGHT
from beamscope.gui.widgets.naming import described, styled
from beamscope.gui.widgets.refresher import Refresher
from beamscope.gui.widgets.text import ElidedLabel, plain_label


class Ibm1Window(QWidget):
    """Closing it keeps the model, or lets the training go on."""

    def __init__(self, inspection: Inspection, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("IBM Model 1")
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
        self.addAction(Action(self, "Close", self.close, keys=QKeySequence.StandardKey.Close))

        source.followed.connect(target.word.setText)
        target.followed.connect(source.word.setText)
        self.links.chosen.connect(lambda side, word: self.tables[side].word.setText(word))
        for signal in (source.word.textChanged, target.word.textChanged, inspection.changed):
            signal.connect(self._request_words)
        self.trainer.changed.connect(self._refresh)
        appearance().changed.connect(self._refresh)

    def bring_up(self) -> None:
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.show()
        self.raise_()
        self.activateWindow()
        self._refresh()
        self.refresher.flush()

    def shut_down(self) -> None:
        self.trainer.link.shut_down()
        self.close()

    def _lay_out(self) -> None:
        upper, both = QSplitter(), QSplitter(Qt.Orientation.Vertical)
        upper.addWidget(_card("Log-likelihood", self.likelihood, plain_label("nats per word", "muted")))
        for title, table in zip(("t(target | source)", "t(source | target)"), self.tables, strict=True):
            upper.addWidget(_card(title, table, table.word, table.null))
        both.addWidget(upper)
        both.addWidget(_card("Word links", self.links, self.agreement))
        for splitter, sizes in ((upper, [2800, 3600, 3600]), (both, [5200, 4800])):
            splitter.setChildrenCollapsible(False)
            splitter.setHandleWidth(6)
            splitter.setSizes(sizes)
        status = QHBoxLayout()
        status.addWidget(self.progress)
        status.addWidget(self.status, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(8, 8, 8, 8)
        column.addWidget(self.bar)
        column.addLayout(status)
        column.addWidget(self.problem)
        column.addWidget(both, 1)
        self.resize((self.screen().availableSize() * 0.93).boundedTo(QSize(1400, 820) * appearance().zoom))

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
        trainer.ask(AskIbm1(words, comparison.sentences if comparison else ((), ())))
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

    def _give_example(self, comparison: Comparison, links: frozenset[tuple[int, int]]) -> None:
        """The first tables are those of two linked words, and long ones tend to be the most telling."""
        source, target = comparison.sentences
        pairs = [(source[i], target[j]) for i, j in sorted(links)]
        example = max(pairs, key=lambda pair: min(map(len, pair)), default=("", ""))
        for table, word in zip(self.tables, example, strict=True):
            table.word.setText(table.word.text() or word)


def _card(title: str, content: QWidget, *controls: QWidget) -> QFrame:
    content.setAccessibleName(title)
    heading = QHBoxLayout()
    heading.setContentsMargins(6, 2, 4, 0)
    heading.setSpacing(8)
    heading.addStrut(QLineEdit().sizeHint().height())  # Titles line up, with or without controls.
    heading.addWidget(plain_label(title, "title"))
    for index, control in enumerate(controls):
        heading.addWidget(control, int(index == 0))
    card = styled(QFrame(), "card")
    column = QVBoxLayout(card)
    column.setContentsMargins(4, 4, 4, 4)
    column.addLayout(heading)
    column.addWidget(content, 1)
    return card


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
        + f", after leaving out {trained.skipped:,} with an empty side" * bool(trained.skipped)
        + ". Distinct words: {:,} and {:,}.".format(*trained.vocabularies)
    )
