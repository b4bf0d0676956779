"""The gender bias page. It needs no project."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QComboBox,
    QFrame,
    QLineEdit,
    QProgressBar,
    QPushButton,
    QSplitter,
    QWidget,
)

from beamscope.engine import languages
from beamscope.engine.decoding import STRATEGIES
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.evaluation.gender.figures import figures
from beamscope.engine.evaluation.gender.pairs import minimal_pair
from beamscope.engine.evaluation.gender.saving import save
from beamscope.engine.formats.registry import CSV, JSON_LINES
from beamscope.engine.worker.messages import ModelChoice, Task
from beamscope.gui.evaluate.probe.controls import ProbeControls
from beamscope.gui.evaluate.probe.pair_view import PairView
from beamscope.gui.evaluate.probe.prober import Prober, ProbeRun
from beamscope.gui.evaluate.probe.table import FILTERS, FindingsTable
from beamscope.gui.evaluate.probe.tiles import Tiles
from beamscope.gui.export.dialog import ExportDialog
from beamscope.gui.export.figure import Caption
from beamscope.gui.models.library import Library, short_name
from beamscope.gui.session.plan import Setup
from beamscope.gui.tasks.files import wait_for
from beamscope.gui.widgets.actions import Action, ActionButton
from beamscope.gui.widgets.banner import Banner
from beamscope.gui.widgets.choosing import file_to_save
from beamscope.gui.widgets.layouts import hbox, vbox
from beamscope.gui.widgets.naming import styled
from beamscope.gui.widgets.text import ElidedLabel, plain_label
from beamscope.gui.widgets.theme import appearance

_MEANING = "Each word's probability after the words before it, when only the source's pronoun changes"
_INVITATION = (
    "Does the model give a profession the gender that the sentence states, or the one that it expects?\n"
    "Choose sentences and a language, and press Run."
)


class ProbePage(QWidget):
    open_in_explore = Signal(object)  # An item's Task.

    def __init__(self, library: Library, setup: Callable[[], Setup]) -> None:
        super().__init__()
        self._library, self._setup = library, setup
        self.prober, self.controls, self.problem = Prober(self), ProbeControls(), Banner(problem=True)
        self.tiles, self.table, self.pair = Tiles(), FindingsTable(), PairView()
        self.settings, self.status = ElidedLabel("muted"), ElidedLabel("muted")
        self.go, self.progress = QPushButton(), QProgressBar(textVisible=False)
        self.go.setObjectName("primary")
        self.progress.setMaximumSize(160, 10)
        self.progress.setAccessibleName("Items translated")
        self.kind = QComboBox()
        self.kind.setAccessibleName("Items to show")
        self.kind.addItems(list(FILTERS))
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.setAccessibleName("Search the items")
        self.search.setMaximumWidth(200)
        self.explore = Action(self, "Open in Explore", self._open, picture="inspect")
        self.save = Action(self, "Save items…", self._ask_where, picture="export")
        self.export = Action(self, "Export…", self._export, picture="export")
        self._lay_out()

        self.go.clicked.connect(self._go)
        self.table.activated.connect(self._open)
        self.table.selectionModel().selectionChanged.connect(self._select)
        for signal in (self.kind.currentIndexChanged, self.search.textChanged):
            signal.connect(self._narrow)
        self.prober.failed.connect(self._say_failed)
        self.controls.failed.connect(self.problem.say)
        for signal in (self.prober.changed, self.controls.changed, appearance().changed):
            signal.connect(self._refresh)
        self._refresh()

    def shut_down(self) -> None:
        self.prober.shut_down()

    def save_items(self, path: Path) -> None:
        """All that are translated, whatever the filter."""
        if run := self.prober.run:
            try:
                wait_for(self, f"Saving {path.name}…", lambda: save(path, run.findings, run.signature))
            except BeamscopeError as error:
                self.problem.say(str(error))
            else:
                self.problem.say("")
                self.status.setText(f"Saved {len(run.findings):,} items to {path}")

    def caption(self) -> Caption:
        return Caption("Minimal pair", [f"{_MEANING}."], self.prober.run.signature if self.prober.run else "")

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()  # Explore's model may have changed meanwhile.

    def _lay_out(self) -> None:
        meaning = ElidedLabel("muted")
        top = hbox(self.controls, self.go, self.progress, self.settings)
        meaning.setText(_MEANING)
        explore, saver, export = (
            ActionButton(a, labelled=True) for a in (self.explore, self.save, self.export)
        )
        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        splitter.addWidget(_card(self.table, self.kind, self.search, self.status, explore, saver))
        splitter.addWidget(_card(self.pair, plain_label("Minimal pair", "title"), meaning, export))
        splitter.setSizes([250, 240])
        vbox(top, self.problem, self.tiles, (splitter, 1), on=self, margins=0)

    def _task(self) -> Task:
        """A direct translation, whatever Explore's task and pivot."""
        setup, pair = self._setup(), (self.controls.source, self.controls.target.currentData())
        if self.controls.system and (run := self.controls.system.run):
            model = ModelChoice(run.model, run.device, run.precision)
            return Task(model, "", *pair, run.decoding, template=run.template)
        template = setup.template if setup.task == "translate" else None
        return Task(setup.choice(setup.model), "", *pair, setup.decoding, template=template)

    def _resumable(self) -> ProbeRun | None:
        run = self.prober.run
        is_same = run is not None and run.task == self._task() and run.cases is self.controls.cases
        return run if run and is_same and not run.is_complete else None

    def _go(self) -> None:
        if self.prober.running:
            self.prober.stop()
            return
        task = self._task()
        coverage, pair = self._library.coverage(task.model.name), (task.source, task.target)
        if coverage and not task.template and not coverage.covers(*pair):
            able = self._library.inventory.accepting(*pair)
            remedy = (
                f"Choose {short_name(able[0])} in Explore" if able else "Get one under Translate > Models"
            )
            route = " to ".join(map(languages.name, pair))
            self.problem.say(
                f"The probe needs a model for {route}, and {short_name(task.model.name)} is none. {remedy}."
            )
            return
        self.problem.say("")
        if (run := self._resumable()) is None:
            controls = self.controls
            sentences = f"{controls.sentences.currentText()}, into {controls.target.currentText()}"
            system = controls.system.name if controls.system else _named(task)
            run = ProbeRun(controls.cases, task.target, task=task, system=system, sentences=sentences)
            self.table.clear()
        self.prober.start(run)

    def _say_failed(self, cause: str) -> None:
        self.problem.say(cause, self.prober.link.remedies(self._resume))

    def _resume(self) -> None:
        self.problem.say("")
        if self.prober.run:
            self.prober.start(self.prober.run)
            self._select()

    def _refresh(self) -> None:
        run, running = self.prober.run, self.prober.running
        findings, resumable = run.findings if run else [], self._resumable()
        self.go.setText("&Stop" if running else "&Resume" if resumable and findings else "&Run")
        self.controls.setEnabled(not running)
        note = ", without the pivot" if self._setup().via and not self.controls.system else ""
        self.settings.setText(_named(run.task if run and running else self._task()) + note)
        self.progress.setVisible(running)
        self.progress.setRange(0, len(run.cases) if run and findings else 0)
        self.progress.setValue(len(findings))
        self.tiles.show_figures(figures(findings))
        self.table.catch_up(findings)
        self.save.setEnabled(bool(findings))
        self._report()
        self._show_pair()
        if self.table.selected is None and self.table.shown.rowCount():
            self.table.selectRow(0)

    def _report(self) -> None:
        if run := self.prober.run:
            done, shown = len(run.findings), self.table.shown.rowCount()
            count = f"{done:,} items" if run.is_complete else f"{done:,} of {len(run.cases):,} items"
            route = f"{languages.name(run.task.source)} to {languages.name(run.task.target)}"
            matching = f"{shown:,} shown · " if shown < done else ""
            self.status.setText(f"{matching}{count} · {route} · {_named(run.task)}")

    def _show_pair(self) -> None:
        run, found, wanted = self.prober.run, self.table.selected, self.prober.wanted
        contrasts = run.pairs.get(wanted, []) if run and found and wanted else []
        if contrasts:
            message = ""
        elif found is None and run and run.findings:
            message = "Select an item to see its minimal pair."
        elif found is None:
            message = "Loading the model and translating…" if self.prober.running else _INVITATION
        elif minimal_pair(found.case) is None:
            message = (
                f"{found.reading.reason} The source has no “he” or “she” to change, so there is no pair."
            )
        else:
            waiting = "The pair follows the current batch…" if self.prober.running else "Scoring the pair…"
            message = waiting if wanted else "The pair was not scored. Select the item again."
        self.pair.show_pair(wanted or (), contrasts, message)
        self.explore.setEnabled(found is not None)
        self.export.setEnabled(not message)

    def _select(self) -> None:
        run, found = self.prober.run, self.table.selected
        self.prober.want(minimal_pair(found.case, run.cases) if run and found else None)

    def _narrow(self) -> None:
        self.table.narrow(self.kind.currentText(), self.search.text())
        self._refresh()

    def _open(self) -> None:
        if self.prober.run and (found := self.table.selected):
            self.open_in_explore.emit(self.prober.run.task_for(found.case))

    @cached_property
    def _exporter(self) -> ExportDialog:
        return ExportDialog(self, self.problem.say)

    def _export(self) -> None:
        self._exporter.offer(self.caption, self.pair)

    def _ask_where(self) -> None:
        kinds = f"{CSV.save_filter};;{JSON_LINES.save_filter}"
        if path := file_to_save(self, "Save the items", kinds, Path(f"gender-probe{CSV.suffix}")):
            self.save_items(path)


def _named(task: Task) -> str:
    return f"{short_name(task.model.name)} · {STRATEGIES[task.decoding.strategy].label}"


def _card(body: QWidget, *heading: QWidget) -> QFrame:
    card = styled(QFrame(), "card")
    row = hbox(*heading, margins=(6, 2, 2, 0), spacing=8)
    vbox(row, (body, 1), on=card, margins=(3, 3, 3, 3), spacing=2)
    return card
