"""Every metric for one sentence."""

from PySide6.QtCore import QSize, QTimer
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import (
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QTabWidget,
)

from beamscope.engine import languages
from beamscope.engine.evaluation.measures import ABOUT, TITLES, Examination, ScoredSegment
from beamscope.engine.evaluation.results import MetricChoices
from beamscope.engine.evaluation.tables import figure, heading
from beamscope.engine.worker.messages import Failure
from beamscope.engine.worker.requests import ExplainMetrics
from beamscope.gui.context import Context
from beamscope.gui.export.dialog import ExportDialog
from beamscope.gui.export.figure import Caption, quoted
from beamscope.gui.metrics import supplies
from beamscope.gui.metrics.bleu_view import BleuView
from beamscope.gui.metrics.transport_view import TransportView
from beamscope.gui.tasks.engine_link import EngineLink
from beamscope.gui.widgets.actions import Action
from beamscope.gui.widgets.banner import Banner
from beamscope.gui.widgets.layouts import vbox
from beamscope.gui.widgets.naming import styled
from beamscope.gui.widgets.side_window import SideWindow
from beamscope.gui.widgets.text import ElidedLabel, plain_label, tooltip
from beamscope.gui.widgets.theme import appearance

LONGEST = 10_000  # Characters of one text.
_TYPING_MS = 250
_DIED = "Scoring stopped, perhaps for lack of memory."
_MOST_REFERENCE_LINES = 4
_TABS = {"bleu": "&BLEU explained", "wmd": "&WMD to the reference", "wmd-source": "WMD to the &source"}


class SentenceWindow(SideWindow):
    """Follows the hypothesis that Explore shows, whenever that changes. Closing it frees its models."""

    def __init__(self, context: Context) -> None:
        super().__init__(context.parent, "Metrics for one sentence", QSize(1200, 680))
        self._context, self._inspection = context, context.inspection
        self._source, self._languages = "", ("en", "de")
        self._followed: object = None
        self._typed: dict[str, str] = {}  # The references of earlier sources.
        self._asked: ExplainMetrics | None = None
        self.found = Examination()
        self.link, self._typing = EngineLink(self, _DIED), QTimer(self, singleShot=True, interval=_TYPING_MS)
        self.source, self.output = ElidedLabel(), QLineEdit()
        self.references = QPlainTextEdit(tabChangesFocus=True)
        self.output.setPlaceholderText("Translate a sentence in Explore, or type a translation here")
        self.references.setPlaceholderText("Type one or more human translations, one a line")
        self.tokeniser = supplies.tokeniser_picker()
        self.supplies, self.problem = supplies.Supplies(context.library), Banner(problem=True)
        self.values: dict[str, QLabel] = {metric: plain_label("–", "title") for metric in TITLES}
        self.bleu = BleuView()
        self.plans = {"wmd": TransportView("Reference"), "wmd-source": TransportView("Source")}
        self.tabs, self.export = QTabWidget(), QPushButton("E&xport…")
        self.dialog = ExportDialog(self, self.problem.say)
        self._lay_out()
        self.addAction(Action(self, "Export", self._export, keys="Ctrl+Shift+E"))
        self.export.clicked.connect(self._export)
        self._typing.timeout.connect(self._ask)
        self.tokeniser.activated.connect(self._ask)
        self._inspection.changed.connect(self._follow)
        self.supplies.changed.connect(self._ask)
        for signal in (self.references.textChanged, appearance().changed):
            signal.connect(self._fit_references)
        for editor in (self.output, self.references):
            editor.textChanged.connect(lambda *_: self._typing.start())

    @property
    def busy(self) -> bool:
        answered = self.found.scores.keys() | self.found.problems.keys()
        return self._typing.isActive() or bool(self._asked and set(self._asked.metrics) - answered)

    @property
    def _metric(self) -> str:
        """That of the tab on show."""
        return list(_TABS)[self.tabs.currentIndex()]

    def bring_up(self) -> None:
        super().bring_up()
        self.references.setFocus()
        self._context.library.survey()
        self._follow()
        self._ask()

    def set_sentence(self, source: str, output: str, references: str | None, pair: tuple[str, str]) -> None:
        """Without references, those that were last typed for this source come back."""
        self._typed[self._source] = self.references.toPlainText()
        if references is not None or (self._source and source != self._source):
            self.references.setPlainText(self._typed.get(source, "") if references is None else references)
        self._source, self._languages = source, pair
        self.source.setText(" ".join(source.split()))
        self.output.setText(" ".join(output.split()))
        self.output.setCursorPosition(0)
        self._typing.start()

    def shut_down(self) -> None:
        self.close()
        self.link.shut_down()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.link.end()
        self._asked = self._followed = None

    def _lay_out(self) -> None:
        texts, cards, tools = QFormLayout(), QHBoxLayout(), QHBoxLayout()
        self._fit_references()
        for name, field in (
            ("Source", self.source),
            ("&Output", self.output),
            ("&References", self.references),
        ):
            texts.addRow(name, field)
            field.setAccessibleName(name.replace("&", ""))
        for metric, value in self.values.items():
            card = styled(QFrame(), "card")
            vbox(plain_label(heading(metric), "muted"), value, on=card, margins=(10, 4, 10, 4), spacing=0)
            cards.addWidget(card, 1)
        for title, view in zip(_TABS.values(), (self.bleu, *self.plans.values()), strict=True):
            self.tabs.addTab(view, title)
        self.signature, self.note = ElidedLabel("muted"), ElidedLabel("muted")
        self.tabs.currentChanged.connect(self._turned)
        tools.addWidget(self.signature, 2)
        tools.addWidget(self.note, 1)
        tools.addWidget(label := plain_label("&Tokeniser", "muted"))
        tools.addWidget(self.tokeniser)
        label.setBuddy(self.tokeniser)
        tools.addWidget(self.export)
        column = self.column
        column.addLayout(texts)
        column.addLayout(cards)
        for widget in (self.problem, self.supplies, self.tabs):
            column.addWidget(widget, widget is self.tabs)
        column.addLayout(tools)

    def _fit_references(self) -> None:
        lines = min(max(self.references.document().lineCount(), 1), _MOST_REFERENCE_LINES)
        self.references.setFixedHeight(self.references.fontMetrics().lineSpacing() * lines + 14)

    def _follow(self) -> None:
        if not self.isVisible() or (trace := self._inspection.trace) is None or not trace.finished:
            return
        setup, started = self._context.session.setup, trace.started
        pair = started.source_language or setup.source, started.target_language or setup.target
        branch = self._inspection.branch if trace.steps else None
        if self._followed != (shown := (trace.source, branch.text if branch else trace.best.text, pair)):
            self._followed = shown
            self.set_sentence(*shown[:2], None, pair)

    def _ask(self) -> None:
        self._typing.stop()
        if not self.isVisible():
            return
        settings = MetricChoices(tokenize=self.tokeniser.currentData()).settings(self._languages[1])
        references = tuple(filter(None, map(str.strip, self.references.toPlainText().split("\n"))))
        segment = ScoredSegment(self._source, self.output.text().strip(), references)
        self.supplies.offer([self._metric])
        metrics = tuple(m for m in TITLES if not self._why_not(m, segment))
        request = ExplainMetrics(settings, metrics, segment)
        if request != self._asked:
            self._asked, self.found = request, Examination()
            if metrics:
                self.link.run(request, self._receive, self._fail)
            else:
                self.link.cancel()
            self._show()

    def _why_not(self, metric: str, segment: ScoredSegment) -> str:
        if max(map(len, (segment.source, segment.output, *segment.references))) > LONGEST:
            return f"This window takes texts of up to {LONGEST:,} characters. Use beamscope evaluate."
        if not (segment.source or segment.output) or (metric == "wmd-source" and not segment.source):
            return "Translate a sentence in Explore first."
        if metric != "wmd-source" and not segment.references:
            return "Type a reference above."
        return "The WMD tabs offer the model that this needs." if self.supplies.lacks([metric]) else ""

    def _receive(self, found: Examination) -> None:
        self.found = found
        self._show()

    def _fail(self, failure: Failure) -> None:
        for metric in self._asked.metrics if self._asked else ():
            if metric not in self.found.scores:
                self.found.problems[metric] = failure.message
        self._show()

    def _show(self) -> None:
        if (asked := self._asked) is None:
            return
        found = self.found
        self.note.setText("")
        why = {m: found.problems.get(m) or self._why_not(m, asked.segment) for m in TITLES}
        for metric, value in self.values.items():
            score = found.scores.get(metric)
            value.setText(("–" if why[metric] else "…") if score is None else figure(metric, score))
            value.setAccessibleName(f"{TITLES[metric]} {value.text()}")
            value.setToolTip(
                tooltip(TITLES[metric], ABOUT[metric], found.signatures.get(metric, why[metric]))
            )
        source, target = map(languages.is_right_to_left, self._languages)
        self.bleu.display(found.bleu, why["bleu"] or "Scoring…", right_to_left=target)
        for (metric, view), other in zip(self.plans.items(), (target, source), strict=True):
            view.display(found.transports.get(metric), why[metric] or "Scoring…", (target, other))
        self.signature.setText(found.signatures.get(self._metric, ""))
        remedies = self.link.remedies(self._retry) or {"Try again": self._retry}
        self.problem.say(" ".join(dict.fromkeys(found.problems.values())), remedies)

    def _turned(self) -> None:
        self._ask()
        self._show()

    def _retry(self) -> None:
        self._asked = None
        self._ask()

    def caption(self) -> Caption:
        """Of the view on show."""
        metric, title = self._metric, _TABS[self._metric]
        source, output, references = self._asked.segment if self._asked else ScoredSegment("", "", ())
        others = (
            [quoted("Source", source)]
            if metric == "wmd-source"
            else [quoted("Reference", t) for t in references]
        )
        return Caption(title.replace("&", ""), [quoted("Output", output), *others], self.signature.text())

    def _export(self) -> None:
        if path := self.dialog.offer(self.caption, self.tabs.currentWidget()):
            self.note.setText(f"Exported {path}")
