"""The Lab: the list of runs, beside the form for a new one, the run on show, or an experiment."""

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QKeySequence, QShowEvent
from PySide6.QtWidgets import QFrame, QListWidget, QMenu, QScrollArea, QStackedWidget, QWidget

from beamscope.engine.analysis.experiment import ExperimentName
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.training.experiments import EXPERIMENTS
from beamscope.engine.training.runs import Run
from beamscope.engine.worker.messages import Task
from beamscope.gui.context import Context
from beamscope.gui.lab.curves import MOST_RUNS
from beamscope.gui.lab.experiment_page import ExperimentPage
from beamscope.gui.lab.form import RunForm
from beamscope.gui.lab.run_list import RunList
from beamscope.gui.lab.trainer import Trainer
from beamscope.gui.lab.watch_page import WatchPage
from beamscope.gui.lab.wording import recipe_text, size_text
from beamscope.gui.widgets.actions import Action, ActionButton, add_items
from beamscope.gui.widgets.asking import confirmed
from beamscope.gui.widgets.banner import Banner
from beamscope.gui.widgets.card import card
from beamscope.gui.widgets.layouts import STRETCH, hbox, vbox
from beamscope.gui.widgets.naming import described
from beamscope.gui.widgets.text import ElidedLabel, plain_label
from beamscope.gui.widgets.theme import appearance

_REDRAW_MS = 500  # Between two drawings of a run in training, which has to share the processor.
_LIST_EMS, _FORM_EMS = 13, 40


class Lab(QWidget):
    def __init__(self, context: Context, menu: QMenu) -> None:
        super().__init__()
        self._context = context
        self.run: Run | None = None  # The one on show. None while the form or an experiment is.
        self.experiment: ExperimentName | None = None
        self._is_submitted = False  # Whether the last request to the trainer came from the form.
        self.trainer = Trainer(context.parent)
        self.problem, self.notice = Banner(problem=True), Banner(problem=False)
        self.new = Action(
            self, "&New run", self._show_form, keys=QKeySequence.StandardKey.New, picture="plus"
        )
        self.pause = Action(self, "&Pause", self._pause_or_resume, keys="Ctrl+P", picture="pause")
        self.stop = Action(self, "&Stop", self.trainer.stop, picture="stop")
        self.explore = Action(
            self, "Open in &Explore", self._open_in_explore, keys="Ctrl+Return", picture="inspect"
        )
        self.delete = Action(self, "&Delete…", self._delete, picture="close")
        self.list, self.form = (
            RunList(),
            RunForm((context.session.setup.source, context.session.setup.target)),
        )
        self._title, self._recipe = plain_label(style="title"), ElidedLabel("muted")
        buttons = (
            ActionButton(each, labelled=True) for each in (self.pause, self.stop, self.explore, self.delete)
        )
        self.watch = WatchPage(
            hbox(self._title, (self._recipe, 1), *buttons, margins=(4, 0, 0, 0), spacing=8)
        )
        self.experiments = described(QListWidget(), "Experiments")
        self.experiments.addItems([each.title for each in EXPERIMENTS.values()])
        self.experiment_page = ExperimentPage(
            self.trainer, ActionButton(self.pause, labelled=True), ActionButton(self.stop, labelled=True)
        )
        self._pages, self._form_page = QStackedWidget(), _centred(self.form)
        self._redraw = QTimer(self, singleShot=True, interval=_REDRAW_MS)
        self._lay_out()
        add_items(menu, self.new, None, self.pause, self.stop, None, self.explore, self.delete, None)
        add_items(menu, *self.watch.exports.values(), self.experiment_page.export)
        self._connect()
        self.trainer.load()
        self.show_run(self.trainer.runs[-1] if self.trainer.runs else None)

    def show_run(self, run: Run | None) -> None:
        """None shows the form."""
        self.run, self.experiment = run, None
        self._refresh()

    def show_experiment(self, name: ExperimentName) -> None:
        self.run, self.experiment = None, name
        self._refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _lay_out(self) -> None:
        self._hint = plain_label("Tick runs to compare their curves.", "muted", wrap=True)
        vbox((self.list, 1), self._hint, on=(listed := QWidget()), margins=(2, 0, 2, 4))
        self._side = QWidget()
        runs = card(listed, "Runs", ActionButton(self.new, labelled=True))
        vbox(card(self.experiments, "Experiments"), (runs, 1), on=self._side, margins=0, spacing=6)
        self.experiments.setSpacing(2)
        self.experiments.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for page in (self._form_page, self.watch, self.experiment_page):
            self._pages.addWidget(page)
        body = hbox(self._side, (self._pages, 1), spacing=6)
        vbox(self.problem, self.notice, (body, 1), on=self, margins=(8, 2, 8, 8), spacing=6)
        self._fit_to_font()

    def _fit_to_font(self) -> None:
        em = self.fontMetrics().height()
        self._side.setFixedWidth(em * _LIST_EMS)
        self.experiments.setFixedHeight((self.experiments.sizeHintForRow(0) + 4) * len(EXPERIMENTS) + 6)
        self.form.setMaximumWidth(em * _FORM_EMS)

    def _connect(self) -> None:
        trainer = self.trainer
        trainer.changed.connect(self._runs_changed)
        trainer.began.connect(self.show_run)
        trainer.advanced.connect(self._advanced)
        trainer.models_changed.connect(self._context.library.survey)
        trainer.failed.connect(self._training_failed)
        self.form.edited.connect(lambda: self.problem.withdraw(self.form))
        for failed in (self.watch.complained, self.experiment_page.complained):
            failed.connect(self.problem.say)
        for exported in (self.watch.exported, self.experiment_page.exported):
            exported.connect(self._context.notify)
        self.experiments.itemSelectionChanged.connect(self._follow_experiments)
        self.experiment_page.start.clicked.connect(self._run_experiment)
        self.experiment_page.seed.valueChanged.connect(lambda: self._refresh())
        self.experiment_page.run_chosen.connect(self.show_run)
        self._redraw.timeout.connect(self._refresh)
        self.list.chosen.connect(self.show_run)
        self.list.itemChanged.connect(lambda: self._refresh())
        self.form.submitted.connect(self._train)
        self.form.cancelled.connect(trainer.stop)
        appearance().changed.connect(self._fit_to_font)

    def _follow_experiments(self) -> None:
        for item in self.experiments.selectedItems():
            self.show_experiment(list(EXPERIMENTS)[self.experiments.row(item)])

    def _advanced(self) -> None:
        if self.isVisible() and not self._redraw.isActive():
            self._redraw.start()

    def _training_failed(self, message: str) -> None:
        """A run that never began was refused for what the form says, and its message goes with that."""
        is_refused = self._is_submitted and self.trainer.current is None
        self.problem.say(message, cause=self.form if is_refused else None)
        self._is_submitted = False

    def _runs_changed(self) -> None:
        runs = self.trainer.runs
        if self.run and self.run not in runs:
            self.run = runs[-1] if runs else None
        self.form.offer_runs(runs)
        self._refresh()

    def _refresh(self) -> None:
        trainer, run = self.trainer, self.run
        self.list.display(trainer.runs, run, trainer.state_of)
        others = [each for each in self.list.ticked if each is not run]
        self._hint.setVisible(len(trainer.runs) > 1)
        self._hint.setText(
            "Tick runs to compare their curves."
            if len(others) < MOST_RUNS
            else f"The plots show only {MOST_RUNS} runs. Untick some."
        )
        self.notice.say(" ".join(run.history.notes) if run else "")
        if run or self.experiment:
            self.problem.withdraw(self.form)
        if run:
            self._title.setText(run.name)
            self._recipe.setText(f"{recipe_text(run.history.recipe)} · {size_text(run.history)}")
            self.watch.display(run, others[: MOST_RUNS - 1])
        with QSignalBlocker(self.experiments):
            for row, name in enumerate(EXPERIMENTS):
                self.experiments.item(row).setSelected(name == self.experiment)
                if name == self.experiment:
                    self.experiments.setCurrentRow(row)
        if self.experiment:
            self.experiment_page.display(self.experiment)
            self._pages.setCurrentWidget(self.experiment_page)
        else:
            self._pages.setCurrentWidget(self.watch if run else self._form_page)
        self._enable_commands()

    def _enable_commands(self) -> None:
        trainer = self.trainer
        state = trainer.state_of(self.run) if self.run else None
        is_at_rest = state in ("paused", "stopped", "finished")
        if self.experiment and trainer.trial == self.experiment_page.trial:
            state = trainer.state
        can_resume = state in ("paused", "stopped")
        if can_resume != (self.pause.text() == "&Resume"):
            self.pause.relabel(*(("&Resume", "play") if can_resume else ("&Pause", "pause")))
        self.pause.setEnabled(state == "training" or (can_resume and not trainer.busy))
        self.stop.setEnabled(state in ("preparing", "training", "paused"))
        for action in (self.explore, self.delete):
            action.setEnabled(is_at_rest)
        for action in self.watch.exports.values():
            action.setEnabled(self.run is not None)
        self.experiment_page.export.setVisible(self.experiment is not None)
        if trainer.busy and trainer.current:
            self.form.show_wait(f"{trainer.current.name} is training. Pause it first.", can_cancel=False)
        else:
            self.form.show_wait("Preparing the data…" if trainer.busy else "", can_cancel=trainer.busy)

    def _show_form(self) -> None:
        self.show_run(None)
        self.form.architecture.setFocus()

    def _train(self) -> None:
        self.problem.say("")
        self._is_submitted = True
        try:
            self.trainer.start(self.form.recipe(), self._context.session.setup.device)
        except BeamscopeError as error:
            self.problem.say(str(error), cause=self.form)

    def _run_experiment(self) -> None:
        self.problem.say("")
        self._is_submitted = False
        self.trainer.run_experiment(self.experiment_page.trial, self._context.session.setup.device)

    def _pause_or_resume(self) -> None:
        if self.trainer.busy:
            self.trainer.pause()
        elif self.experiment:
            self._run_experiment()
        elif self.run:
            self.problem.say("")
            self.trainer.resume(self.run, self._context.session.setup.device)

    def _open_in_explore(self) -> None:
        if self.run is None:
            return
        context, probe, name = self._context, self.watch.probe, str(self.run.folder)
        if context.library.inventory.get(name) is None:
            context.library.downloads.start(name)  # For a folder, that only lists it.
        setup = context.session.setup
        context.show_in_explore(Task(setup.choice(name), probe.source, *probe.direction, setup.decoding), "")

    def _delete(self) -> None:
        run = self.run
        if run and confirmed(self, f"Delete {run.name} and its model for good?\n\n{run.folder}", "Delete"):
            self.problem.say("")
            self.trainer.delete(run)


def _centred(form: QWidget) -> QScrollArea:
    """It scrolls if the window is too low for it."""
    page, area = QWidget(), QScrollArea(widgetResizable=True)
    row = hbox((QWidget(), 1), (form, 100), (QWidget(), 1))
    vbox(row, STRETCH, on=page, margins=(0, 24, 0, 0))
    area.setWidget(page)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return area
