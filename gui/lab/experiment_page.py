"""One experiment: its question, its queue of runs, and its figure."""

from functools import cached_property, partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QPushButton, QSizePolicy, QSpinBox, QWidget

from beamscope.engine.analysis.experiment import Curve, ExperimentName
from beamscope.engine.training.experiments import EXPERIMENTS, Arm, find_run
from beamscope.engine.training.runs import Run
from beamscope.gui.export.dialog import ExportDialog
from beamscope.gui.lab.outcome_view import OutcomeView, curves_chart, outcome_caption
from beamscope.gui.lab.trainer import Trainer, Trial
from beamscope.gui.lab.wording import progress_text, recipe_text
from beamscope.gui.widgets.actions import Action, ActionButton
from beamscope.gui.widgets.card import card
from beamscope.gui.widgets.layouts import hbox, vbox
from beamscope.gui.widgets.naming import described, styled
from beamscope.gui.widgets.text import ElidedLabel, plain_label, tooltip

_ACROSS = 4  # Runs in a row of the queue.


class ExperimentPage(QWidget):
    run_chosen = Signal(object)  # A Run of the queue.
    complained = Signal(str)  # Why an export failed; empty when another begins.
    exported = Signal(str)  # A message that names the file.

    def __init__(self, trainer: Trainer, pause: QWidget, stop: QWidget) -> None:
        super().__init__()
        self._trainer = trainer
        self._name: ExperimentName = "bottleneck"
        self._runs: dict[Arm, Run | None] = {}
        self._title, self._question = plain_label(style="title"), plain_label(wrap=True)
        self.status = ElidedLabel("muted")
        self.seed = described(QSpinBox(maximum=9999, value=1), "Seed", "Each seed has its own runs")
        self.start = styled(QPushButton("Run"), "primary")
        self.export = Action(self, "Export the experiment's &figure…", self._export, picture="export")
        self.view = OutcomeView()
        self.queue = [QPushButton() for _ in range(max(len(each.arms) for each in EXPERIMENTS.values()))]
        grid = QGridLayout()
        for index, button in enumerate(self.queue):
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            button.clicked.connect(partial(self._choose, index))
            grid.addWidget(button, *divmod(index, _ACROSS))
        controls = plain_label("Seed"), self.seed, self.start, pause, stop, ActionButton(self.export)
        vbox(
            hbox(self._title, (self.status, 1), *controls, margins=(4, 0, 0, 0), spacing=8),
            hbox(self._question, margins=(4, 0, 0, 0)),
            (card(self.view), 1),
            grid,
            on=self,
            margins=0,
            spacing=6,
        )

    @property
    def trial(self) -> Trial:
        return self._name, self.seed.value()

    def display(self, name: ExperimentName) -> None:
        """The experiment as it now stands, on the chosen seed."""
        self._name, trainer, experiment = name, self._trainer, EXPERIMENTS[name]
        self._runs = {arm: find_run(arm, self.seed.value(), trainer.runs) for arm in experiment.arms}
        outcome = trainer.outcomes.get(self.trial)
        is_done = outcome is not None and not self._steps_left and trainer.trial != self.trial
        self._title.setText(experiment.title)
        self._question.setText(experiment.question)
        self.status.setText("" if is_done else self._status())
        self.start.setEnabled(not (is_done or trainer.busy or trainer.trial == self.trial))
        self.export.setEnabled(outcome is not None)
        self._show_queue()
        if outcome:
            self.view.display([outcome])
        else:
            self._show_curves()

    @property
    def _steps_left(self) -> int:
        return sum(
            arm.recipe.total_steps - (run.history.step if run else 0) for arm, run in self._runs.items()
        )

    def _status(self) -> str:
        trainer = self._trainer
        if trainer.busy and trainer.trial != self.trial:
            return "Another run is training. Pause it first."
        if left := self._steps_left:
            return f"{left:,} steps to train"
        return "Testing the models…" if trainer.busy else "Its models are trained already"

    def _show_queue(self) -> None:
        for index, button in enumerate(self.queue):
            button.setVisible(index < len(self._runs))
        is_queued = self._trainer.trial == self.trial
        for button, (arm, run) in zip(self.queue, self._runs.items(), strict=False):
            state = "Waiting" if is_queued else "Not trained"
            if run and run.history.is_finished:
                state = f"Trained, as {run.name}"
            elif run:
                state = progress_text(run.history, self._trainer.state_of(run))
            button.setText(f"{arm.name}\n{state}")
            button.setToolTip(tooltip(f"Watch {run.name}", recipe_text(run.history.recipe)) if run else "")
            button.setEnabled(run is not None)

    def _show_curves(self) -> None:
        arms = EXPERIMENTS[self._name].compared
        curves = [Curve(arm.name, run.history.learning_curve) for arm in arms if (run := self._runs[arm])]
        self.view.show_charts([curves_chart(curves, max(arm.recipe.total_steps for arm in arms))])
        if not curves:
            self.view.message = "Run trains the models below, one after another, and then tests them."

    def _choose(self, index: int) -> None:
        self.run_chosen.emit(list(self._runs.values())[index])

    @cached_property
    def dialog(self) -> ExportDialog:
        return ExportDialog(self, self.complained.emit)

    def _export(self) -> None:
        caption = outcome_caption([self._trainer.outcomes[self.trial]])
        if path := self.dialog.offer(lambda: caption, self.view):
            self.exported.emit(f"Exported {path}")
