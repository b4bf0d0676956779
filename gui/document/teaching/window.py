"""The side window of a run: its name, its progress and its result."""

from PySide6.QtCore import QSize, Signal
from PySide6.QtWidgets import QFrame, QLineEdit, QProgressBar, QPushButton, QWidget

from beamscope.engine.text.counting import counted
from beamscope.engine.training.teaching.plan import Stepped, Working
from beamscope.gui.document.teaching.loss_plot import LossPlot
from beamscope.gui.document.teaching.results import Results
from beamscope.gui.document.teaching.teacher import Teacher
from beamscope.gui.widgets.banner import Banner
from beamscope.gui.widgets.layouts import hbox, vbox
from beamscope.gui.widgets.naming import described, styled
from beamscope.gui.widgets.side_window import SideWindow
from beamscope.gui.widgets.text import ElidedLabel, plain_label

_ABOUT = (
    "The model learns the terms and the style of these translations. Some are held out, to test whether it "
    "got better.\n\nThe result is a new model, which stays on this computer. It can repeat this client's "
    "text, so it is never used for another project unless you choose it there."
)
_STAGES = {
    "preparing": "Preparing the pairs…",
    "comparing": "Translating the held-out pairs, before and after…",
    "calibrating": "Calibrating word links…",
}


class TeachingWindow(SideWindow):
    start_wanted = Signal()

    def __init__(self, parent: QWidget, teacher: Teacher) -> None:
        super().__init__(parent, "Teach the model", QSize(820, 640))
        self._teacher = teacher
        self.title, self.detail = plain_label(style="title", wrap=True), plain_label(style="muted", wrap=True)
        self.alert, self.notice, self.status = Banner(problem=True), Banner(problem=False), ElidedLabel()
        self.name = described(QLineEdit(), "Name", "The taught model's name in the list of models")
        self.plot, self.results = LossPlot(), Results()
        self.bar = described(QProgressBar(textVisible=False), "Progress")
        self.bar.setFixedHeight(6)
        self.start = styled(QPushButton("&Teach"), "primary")
        self.pause, self.finish = QPushButton("&Pause"), QPushButton("&Finish now")
        self.finish.setToolTip("Stop learning, and judge what has been learnt so far")
        self._label = plain_label("&Name")
        self._label.setBuddy(self.name)
        self._cards = [styled(QFrame(), "card") for _ in range(2)]
        for card, part in zip(self._cards, (self.plot, self.results), strict=True):
            vbox(part, on=card, margins=4)
        controls = hbox(self._label, (self.name, 1), (self.status, 1), self.finish, self.pause, self.start)
        heading = self.title, self.detail, self.alert, self.notice
        parts = *heading, (self._cards[0], 2), (self._cards[1], 5), self.bar
        self.column.addLayout(vbox(*parts, controls, margins=4, spacing=8))
        self.name.returnPressed.connect(self.start_wanted)
        self.start.clicked.connect(self.start_wanted)
        self.pause.clicked.connect(self._toggle)
        self.finish.clicked.connect(teacher.finish)
        teacher.changed.connect(self._refresh)
        self._refresh()

    def _toggle(self) -> None:
        self.alert.say("")
        if self._teacher.state == "running":
            self._teacher.pause()
        else:
            self._teacher.resume()

    def _refresh(self) -> None:
        teacher = self._teacher
        state, begun, latest = teacher.state, teacher.begun, teacher.latest
        is_under_way = state in ("running", "paused")
        for widget in (self._label, self.name, self.start):
            widget.setVisible(state == "new")
        for control in (self.pause, self.finish, self.bar):
            control.setVisible(is_under_way)
        self.status.setVisible(state != "new")
        self._cards[1].setVisible(state == "ended")
        self.pause.setText("&Resume" if state == "paused" else "&Pause")
        self.finish.setEnabled(bool(teacher.losses) and not isinstance(latest, Working))
        self.results.display(teacher.outcome)
        self.plot.message = "" if begun else _ABOUT
        self.plot.display(begun.steps if begun else 1, teacher.losses, teacher.held_out_losses)
        if begun:
            self.detail.setText(
                " ".join([begun.summary, *begun.notes]) if is_under_way else " ".join(begun.notes)
            )
        self.detail.setVisible(bool(self.detail.text()))
        if is_under_way:
            self._show_progress()

    def _show_progress(self) -> None:
        teacher = self._teacher
        latest, steps = teacher.latest, teacher.begun.steps if teacher.begun else 1
        done, total, text = len(teacher.losses), steps, "Getting ready…"
        if isinstance(latest, Working):
            done, total, text = latest.done, latest.total, _STAGES[latest.stage]
        elif isinstance(latest, Stepped):
            text = f"Step {done:,} of {steps:,} · {time_left(latest.seconds_left)}"
        self.bar.setRange(0, total)
        self.bar.setValue(done)
        self.status.setText(f"Paused at step {len(teacher.losses):,}." if teacher.state == "paused" else text)


def time_left(seconds: float) -> str:
    if seconds < 55:
        return "under a minute left"
    minutes = round(seconds / 60)
    return (
        f"about {counted(minutes, 'minute') if minutes < 100 else counted(round(minutes / 60), 'hour')} left"
    )
