"""The page of corpus scores in the Evaluate workspace."""

from dataclasses import replace

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QCheckBox, QProgressBar, QWidget

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.evaluation.measures import ABOUT, TITLES
from beamscope.engine.evaluation.results import table_of
from beamscope.engine.evaluation.sheet import Sheet
from beamscope.engine.evaluation.tables import MetricTable
from beamscope.gui.evaluate.scores.score_table import ScoreTable
from beamscope.gui.evaluate.scores.scoring import CorpusScoring
from beamscope.gui.evaluate.table_forms import copy_button, copy_table
from beamscope.gui.metrics import supplies
from beamscope.gui.metrics.supplies import Supplies
from beamscope.gui.models.library import Library
from beamscope.gui.widgets.banner import Banner
from beamscope.gui.widgets.layouts import STRETCH, hbox, vbox
from beamscope.gui.widgets.naming import described
from beamscope.gui.widgets.picker import Picker
from beamscope.gui.widgets.text import ElidedLabel, plain_label
from beamscope.gui.widgets.theme import appearance

_OPTIONAL = {"ter": "TER", "rouge": "ROUGE", "wmd": "WMD"}
_SCORED_MS = 1000


class MetricsPage(QWidget):
    """It scores outputs whether or not it is on show."""

    scored = Signal()

    def __init__(self, library: Library) -> None:
        super().__init__()
        self.table: MetricTable | None = None
        self.supplies, self.problem, self.caveat = (
            Supplies(library),
            Banner(problem=True),
            Banner(problem=False),
        )
        self.scoring = CorpusScoring(self, lambda metric: not self.supplies.lacks([metric]))
        self.ticks = {m: described(QCheckBox(name), name, ABOUT[m]) for m, name in _OPTIONAL.items()}
        self.baseline = Picker("Baseline", "The system that the others are tested against.", 18)
        self.tokeniser = supplies.tokeniser_picker()
        self.scores, self.status = ScoreTable(), ElidedLabel("muted")
        self.progress = described(QProgressBar(textVisible=False), "Progress")
        self.copy_button = copy_button(self.copy)
        self._announcing = QTimer(self, singleShot=True, interval=_SCORED_MS)
        self._announcing.timeout.connect(self.scored)
        self._lay_out()
        for tick in self.ticks.values():
            tick.clicked.connect(self._choose)
        for picker in (self.baseline, self.tokeniser):
            picker.activated.connect(self._choose)
        self.scoring.saved.connect(self._announce)
        self.scoring.changed.connect(self._show)
        self.supplies.changed.connect(self.scoring.work)
        appearance().changed.connect(self._show)
        self._show()

    def set_sheet(self, sheet: Sheet | None) -> None:
        self._announcing.stop()
        self.scoring.set_sheet(sheet)

    def refresh(self) -> None:
        """After outputs, systems or references have changed."""
        self.scoring.refresh()

    def shut_down(self) -> None:
        self.set_sheet(None)
        self.scoring.link.shut_down()

    def copy(self, form: str) -> None:
        if self.table:
            self.status.setText(copy_table(self.table, form))

    def _lay_out(self) -> None:
        self.controls = QWidget()
        lead = plain_label("BLEU and chrF, and also", "muted")
        top = hbox(lead, *self.ticks.values(), STRETCH, on=self.controls, margins=0)
        for picker in (self.tokeniser, self.baseline):
            top.addSpacing(6)
            top.addWidget(label := plain_label(picker.accessibleName(), "muted"))
            top.addWidget(picker)
            label.setBuddy(picker)
        self.progress.setFixedSize(140, 10)
        bottom = hbox(self.progress, self.status, self.copy_button)
        messages = self.problem, self.supplies, self.caveat
        vbox(self.controls, *messages, (self.scores, 1), bottom, on=self, margins=0)

    def _announce(self) -> None:
        if not self._announcing.isActive():
            self._announcing.start()

    def _choose(self) -> None:
        choices = replace(
            self.scoring.choices,
            metrics=tuple(metric for metric, tick in self.ticks.items() if tick.isChecked()),
            baseline=self.baseline.currentData(),
            tokenize=self.tokeniser.currentData(),
        )
        try:
            self.scoring.choose(choices)
        except BeamscopeError as error:
            self._show()
            self.problem.say(str(error))

    def _show(self) -> None:
        scoring = self.scoring
        sheet, choices, kept = scoring.sheet, scoring.choices, scoring.results.columns
        wanted = choices.columns(sheet) if sheet else []
        fresh = [each.metric for each in scoring.results.fresh(sheet, choices)] if sheet else []
        # A stale column stays, in grey, only while its successor is on the way.
        coming = [m for m in wanted if m not in scoring.problems and not self.supplies.lacks([m])]
        columns = [kept[m][1] for m in wanted if m in kept and kept[m][1].estimates and m in fresh + coming]
        self.table = table_of(sheet, choices, columns) if sheet and sheet.systems and columns else None
        stale = [place for place, each in enumerate(columns, 2) if each.metric not in fresh]
        self._show_choices(sheet)
        self.scores.display(self.table, [each.metric for each in columns], stale)
        self.supplies.offer(wanted)
        problems = " ".join(dict.fromkeys(scoring.problems.values()))
        self.problem.say(problems, {scoring.retry_label: scoring.try_again})
        self.caveat.say(self.table.caveat if self.table else "")
        self.copy_button.setEnabled(self.table is not None and not stale)
        metric, done, total = scoring.progress
        doing = f"{done:,} of {total:,} outputs scored" if total else "resampling"
        waiting = (
            "Grey scores are out of date, and are renewed when the outputs stop changing." if stale else ""
        )
        self.status.setText(f"{TITLES[metric]}: {doing}…" if metric else waiting)
        self.progress.setVisible(bool(metric))
        self.progress.setRange(0, total)
        self.progress.setValue(done)
        self.scores.empty.setText(_why_empty(sheet, is_busy=scoring.busy and not scoring.problems))

    def _show_choices(self, sheet: Sheet | None) -> None:
        choices = self.scoring.choices
        self.controls.setEnabled(sheet is not None)
        for metric, tick in self.ticks.items():
            tick.setChecked(metric in choices.metrics)
        systems = sheet.systems.items() if sheet else ()
        self.baseline.offer({system: each.system.name for system, each in systems}, choices.baseline)
        self.tokeniser.offer(supplies.TOKENISER_LABELS, choices.tokenize)


def _why_empty(sheet: Sheet | None, *, is_busy: bool) -> str:
    if sheet is None:
        return "Open a test set to score its systems."
    if not any(each.present.any() for each in sheet.systems.values()):
        return "There are no outputs to score yet. Run a model, or add a system's outputs."
    if is_busy:
        return "Scoring…"
    if not sheet.references:
        return "This test set has no reference. Add one to score its systems."
    return "No output has been scored against a reference."
