"""The playback bar, with a sentence on what the step did."""

from PySide6.QtCore import QPointF, QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QComboBox, QSlider, QStyle, QStyleOptionSlider, QToolBar

from beamscope.engine.analysis.narration import narrate, narrate_token
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.widgets.actions import Action, ActionButton
from beamscope.gui.widgets.canvas import pen
from beamscope.gui.widgets.naming import described
from beamscope.gui.widgets.paragraph import WrappedLabel
from beamscope.gui.widgets.text import plain_label
from beamscope.gui.widgets.theme import appearance

_STEP_MS = 900
_SPEEDS = (0.25, 0.5, 1, 2, 4, 8)


class StepSlider(QSlider):
    """It has a dot over the step of each key moment."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.marks: list[int] = []
        self.setMinimumHeight(26)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        self.initStyleOption(option := QStyleOptionSlider())
        handle = self.style().pixelMetric(QStyle.PixelMetric.PM_SliderLength, option, self)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(pen(appearance().colours.text, 4))
            for step in self.marks:
                x = QStyle.sliderPositionFromValue(0, self.maximum(), step, self.width() - handle)
                painter.drawPoint(QPointF(x + handle / 2, self.height() / 2 - 10))


class Playback(QToolBar):
    def __init__(self, inspection: Inspection) -> None:
        super().__init__("Playback", movable=False)
        self.setObjectName("playback")
        self._inspection = inspection
        self._trace = inspection.trace
        self._timer = QTimer(self, interval=_STEP_MS)
        self._timer.timeout.connect(self._tick)
        self.play = Action(self, "&Play", self._toggle, keys="F5", picture="play")
        self.commands = [
            Action(self, "Go to &start", lambda: self._seek(0), keys="Shift+F7"),
            Action(self, "Step &back", lambda: self._seek(inspection.cursor - 1), keys="F7", picture="back"),
            self.play,
            Action(
                self, "Step &forward", lambda: self._seek(inspection.cursor + 1), keys="F8", picture="forward"
            ),
            Action(self, "Go to &end", lambda: self._seek(inspection.steps), keys="Shift+F8"),
        ]
        self.jumps = [
            Action(self, "Pre&vious key moment", lambda: self._jump(-1), keys="Shift+F6"),
            Action(self, "Next key &moment", lambda: self._jump(1), keys="F6", picture="flag"),
        ]
        self.slider = described(StepSlider(), "Step")
        self.slider.setPageStep(5)
        self.slider.setFixedWidth(170)
        self.slider.valueChanged.connect(self._seek)
        self.position = plain_label(style="muted")
        self.speed = described(QComboBox(), "Playback speed")
        self.speed.addItems([f"{speed:g}×" for speed in _SPEEDS])
        self.speed.setCurrentText("1×")
        self.speed.currentIndexChanged.connect(
            lambda index: self._timer.setInterval(round(_STEP_MS / _SPEEDS[index]))
        )
        self.narration = WrappedLabel("What this step did", lines=2)
        self.narration.label.setContentsMargins(10, 0, 0, 0)
        for command in (*self.commands[1:-1], self.jumps[1]):  # The slider reaches either end.
            self.addWidget(ActionButton(command))
        self._usual = [self.addWidget(self.speed), self.addWidget(self.slider)]
        self.addWidget(self.position)
        self.addWidget(self.narration)
        self.set_presenting(False)

    def set_presenting(self, presenting: bool) -> None:
        """Large text needs the room of the slider and the speed for the narration."""
        for slot in self._usual:
            slot.setVisible(not presenting)

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    def refresh(self) -> None:
        inspection = self._inspection
        if inspection.trace is not self._trace:
            self._trace = inspection.trace
            self._set_playing(False)
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, inspection.steps)
            self.slider.setValue(inspection.cursor)
        self.slider.setEnabled(inspection.steps > 0)
        for command in self.commands:
            command.setEnabled(inspection.steps > 0)
        for jump in self.jumps:
            jump.setEnabled(bool(inspection.moments))
        self.slider.marks = [moment.step for moment in inspection.moments]
        self.slider.update()
        self.position.setMinimumWidth(self.position.fontMetrics().horizontalAdvance("Step 00 of 00 "))
        self.position.setText(f"Step {inspection.cursor} of {inspection.steps}" if inspection.steps else "")
        self.narration.setText(self._sentence())

    def _sentence(self) -> str:
        """It is about the key moment or the token that the user chose, and else about the step."""
        inspection, trace = self._inspection, self._inspection.trace
        if inspection.moment:
            return inspection.moment.sentence
        if trace is None or trace.started.capture != "full":
            return ""
        if inspection.has_chosen_token and inspection.focus:
            return narrate_token(trace, inspection.cursor, inspection.focus)
        return narrate(trace, inspection.cursor)

    def _seek(self, step: int) -> None:
        self._set_playing(False)
        self._inspection.seek(step)

    def _jump(self, by: int) -> None:
        """Go to the next or the previous key moment, and round again from the last."""
        inspection, moments = self._inspection, self._inspection.moments[::by]
        if inspection.moment:
            later = moments[moments.index(inspection.moment) + 1 :]
        else:
            later = [moment for moment in moments if (moment.step - inspection.cursor) * by > 0]
        self._set_playing(False)
        if moments:
            inspection.choose_moment((later or moments)[0], rewind=True)

    def _toggle(self) -> None:
        if not self.playing and self._inspection.cursor == self._inspection.steps:
            self._inspection.seek(0)
        self._set_playing(not self.playing)

    def _tick(self) -> None:
        self._inspection.seek(self._inspection.cursor + 1)
        self._set_playing(self._inspection.cursor < self._inspection.steps)

    def _set_playing(self, playing: bool) -> None:
        if playing != self.playing:
            self._timer.start() if playing else self._timer.stop()
            self.play.relabel(*(("&Pause", "pause") if playing else ("&Play", "play")))
