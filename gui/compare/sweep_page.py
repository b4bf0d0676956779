"""The sweep: its controls, its plot and the text at each value."""

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QPushButton, QSplitter, QWidget

from beamscope.engine.analysis.settings import signature_line, worded
from beamscope.engine.analysis.sweep import MEASURES, read_values, strategy_for, sweepable, usual_values
from beamscope.engine.decoding import OPTIONS, STRATEGIES
from beamscope.engine.errors import BeamscopeError
from beamscope.gui.compare.runs_view import figure, text_cell
from beamscope.gui.compare.sweep import Point, Sweep
from beamscope.gui.compare.sweep_plot import SweepPlot, letters, value_label
from beamscope.gui.export.figure import Caption, quoted
from beamscope.gui.session.session import Session
from beamscope.gui.widgets.actions import Action, ActionButton
from beamscope.gui.widgets.card import card
from beamscope.gui.widgets.grid import Cell, Grid
from beamscope.gui.widgets.layouts import hbox, vbox
from beamscope.gui.widgets.naming import described, styled
from beamscope.gui.widgets.text import ElidedLabel, plain_label

_KEY = (
    "Underlined words differ from the output above; ‸ marks words left out. "
    "log p is in nats, length in tokens and time in seconds."
)


class SweepPage(QWidget):
    complained = Signal(str)
    pin_wanted = Signal(object)  # A Task.

    def __init__(self, session: Session, export: Action) -> None:
        super().__init__()
        self._session = session
        self._typed: dict[str, str] = {}  # The user's own values, by option.
        self.sweep = Sweep(session, self)
        adjusting = QComboBox.SizeAdjustPolicy.AdjustToContents
        self.option = described(QComboBox(sizeAdjustPolicy=adjusting), "The option to vary")
        self.values = described(QLineEdit(), "Its values", "Its values, such as 1, 2, 4")
        self.measure = described(QComboBox(), "What is plotted")
        self.measure.addItems([measure.label for measure in MEASURES])
        self.run = styled(QPushButton("Sweep"), "primary")
        self.stop = Action(self, "Stop", self.sweep.stop, picture="stop")
        self.pin = Action(self, "Pin this value", self._pin, picture="pin")
        self.status = ElidedLabel("muted")
        self.plot, self.table = SweepPlot(), Grid()
        self.table.setAccessibleName("The output at each value")
        self._lay_out(export)

        self.run.clicked.connect(self.start)
        self.values.returnPressed.connect(self.start)
        self.values.textEdited.connect(lambda text: self._typed.update({self.option.currentData(): text}))
        self.option.currentIndexChanged.connect(self._offer_values)
        self.plot.chosen.connect(self.table.choose)
        self.table.opened.connect(self.pin.trigger)
        self.table.chosen.connect(self.refresh_controls)
        for signal in (self.sweep.changed, self.measure.currentIndexChanged):
            signal.connect(self.refresh)

    def start(self) -> None:
        self.complained.emit("")
        if task := self._session.task:
            option = self.option.currentData()
            try:
                self.sweep.start(task, option, read_values(option, self.values.text()))
            except BeamscopeError as error:
                self.complained.emit(str(error))

    def caption(self) -> Caption:
        sweep = self.sweep
        if not sweep.traces:
            return Caption("Sweep")
        title = f"The effect of {OPTIONS[sweep.option].label.lower()}"
        return Caption(title, [quoted("Source", sweep.source)], signature_line(*sweep.traces))

    def refresh(self) -> None:
        sweep = self.sweep
        label = OPTIONS[sweep.option].label if sweep.points else ""
        if not sweep.points:
            message = "Choose an option and press Sweep. The sentence is translated once for each value."
        elif sweep.traces:
            message = ""
        else:
            message = "Searching…" if sweep.is_running else "No value gave an output. The table says why."
        self.plot.display(sweep.points, label, MEASURES[self.measure.currentIndex()], message)
        self.table.message = "" if sweep.points else "The output at each value appears here."
        self.table.display(_rows(label, sweep.points) if sweep.points else (), [2], _KEY)
        self.refresh_controls()

    def refresh_controls(self) -> None:
        sweep, task = self.sweep, self._session.task
        names = sweepable(task.decoding if task else self._session.setup.decoding)
        if names != [self.option.itemData(index) for index in range(self.option.count())]:
            kept = self.option.currentData()
            with QSignalBlocker(self.option):
                self.option.clear()
                for name in names:
                    self.option.addItem(OPTIONS[name].label, name)
                self.option.setCurrentIndex(max(self.option.findData(kept), 0))
            self._offer_values()
            return
        self.run.setEnabled(task is not None)
        self.stop.setEnabled(sweep.is_running)
        self.pin.setEnabled(self._chosen() is not None)
        if sweep.is_running:
            done = sum(not point.is_waiting for point in sweep.points)
            self.status.setText(f"Searching: {done} of {len(sweep.points)} values done…")
        elif task:
            strategy = STRATEGIES[strategy_for(self.option.currentData(), task.decoding)].label
            self.status.setText(f"with {strategy.lower()} on “\u2068{' '.join(task.text.split())}\u2069”")
        else:
            self.status.setText("Translate a sentence in the main window first.")

    def _lay_out(self, export: Action) -> None:
        choice = plain_label("Vary"), self.option, plain_label("over"), (self.values, 1)
        buttons = [ActionButton(action, labelled=True) for action in (self.stop, export)]
        bar = hbox(*choice, (self.status, 2), self.run, *buttons)
        both = QSplitter(childrenCollapsible=False, handleWidth=6)
        both.addWidget(card(self.plot, "Effect", self.measure))
        both.addWidget(card(self.table, "Outputs", ActionButton(self.pin, labelled=True)))
        both.setSizes([4000, 6000])
        vbox(bar, (both, 1), on=self, margins=0)

    def _offer_values(self) -> None:
        name, task = self.option.currentData(), self._session.task
        usual = usual_values(name, task.decoding if task else self._session.setup.decoding)
        self.values.setText(self._typed.get(name) or ", ".join(map(worded, usual)))
        self.refresh_controls()

    def _chosen(self) -> Point | None:
        point = None if self.table.current is None else self.sweep.points[self.table.current]
        return point if point and point.trace else None

    def _pin(self) -> None:
        if point := self._chosen():
            self.pin_wanted.emit(point.task)


def _rows(label: str, points: list[Point]) -> list[list[Cell]]:
    names = [Cell(measure.label, "muted", right=True) for measure in MEASURES]
    rows = [[Cell("Value", "muted", right=True, tip=label), Cell(""), Cell("Output", "muted"), *names]]
    above = None
    for point, letter in zip(points, letters(points), strict=True):
        if trace := point.trace:
            text = trace.best.text
            output = text_cell(text, text if above is None else above, trace.started.target_language, 1.1)
            output = Cell("as above", "muted") if text == above else output
            figures = [Cell(figure(each.of(trace), each.digits), right=True) for each in MEASURES]
            above = text
        else:
            output = Cell(point.problem or "Waiting…", "alert" if point.problem else "muted")
            figures, above = [Cell("")] * len(MEASURES), None
        rows.append(
            [Cell(value_label(point), right=True), Cell(letter, "accent", bold=True), output, *figures]
        )
    return rows
