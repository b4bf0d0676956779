"""The line under the pages: how far the models have come, or what was last done."""

from PySide6.QtWidgets import QProgressBar, QPushButton, QWidget

from beamscope.gui.evaluate.runner import Runner
from beamscope.gui.widgets.actions import Action
from beamscope.gui.widgets.layouts import hbox
from beamscope.gui.widgets.naming import described
from beamscope.gui.widgets.text import ElidedLabel


class RunBar(QWidget):
    def __init__(self, runner: Runner, footer: QWidget) -> None:
        super().__init__()
        self._runner = runner
        self.resume = Action(self, "Res&ume the run", self._toggle)
        self.button, self.status = QPushButton("Resume"), ElidedLabel("muted")
        self.progress = described(QProgressBar(textVisible=False), "Progress")
        self.progress.setMaximumSize(160, 10)
        row = hbox(self.progress, self.button, (self.status, 1), footer, on=self, margins=0)
        row.addStrut(self.button.sizeHint().height())
        self.button.clicked.connect(self.resume.trigger)
        runner.changed.connect(self.refresh)
        runner.saved.connect(self.refresh)
        runner.finished.connect(
            lambda: self.status.setText(f"Finished: {runner.progress[0]:,} outputs saved")
        )

    def refresh(self) -> None:
        """This also takes away the last message."""
        (done, total), activity = self._runner.progress, self._runner.activity
        self.progress.setRange(0, max(total, 1))
        self.progress.setValue(done)
        self.resume.relabel("St&op the run" if activity else "Res&ume the run", None)
        outdated = self._runner.outdated
        self.resume.setEnabled(done < total or outdated > 0)
        self.button.setText("Stop" if activity else "Resume")
        self.progress.setVisible(done < total)
        self.button.setVisible(done < total or outdated > 0)
        if done < total:
            self.status.setText(f"{activity or 'Stopped'}: {done:,} of {total:,} outputs saved")
        elif outdated:
            self.status.setText(f"{activity or 'Stopped'}. Verdicts to renew: {outdated:,}")
        else:
            self.status.setText("")

    def _toggle(self) -> None:
        if self._runner.activity:
            self._runner.stop()
        else:
            self._runner.start()
