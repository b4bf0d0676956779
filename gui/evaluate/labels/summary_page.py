"""The labels summed up for each system. Any cell leads to the segments behind it."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFrame, QVBoxLayout, QWidget

from beamscope.engine.evaluation import summary
from beamscope.engine.evaluation.sheet import Sheet
from beamscope.engine.evaluation.tables import MetricTable
from beamscope.gui.evaluate.labels.cell_grid import CellGrid
from beamscope.gui.evaluate.table_forms import copy_button, copy_table
from beamscope.gui.widgets.grid import Cell
from beamscope.gui.widgets.layouts import hbox, vbox
from beamscope.gui.widgets.naming import described, styled
from beamscope.gui.widgets.text import ElidedLabel, plain_label

_INVITATION = "No segment is labelled yet.\nChoose a segment and mark its errors, or import an MQM file."
_HINT = "Double-click a number, or a row’s name, to see its segments."


class LabelsPage(QWidget):
    selected = Signal(str, object)  # A description, and the segments by system id.

    def __init__(self) -> None:
        super().__init__()
        self._sheet: Sheet | None = None
        self._found: list[summary.Summary] = []
        self._lines: list[summary.SummaryRow] = []
        self.grid, self.hint = CellGrid(), ElidedLabel("muted")
        self.grid.setAccessibleName("Errors by system")
        self.method = plain_label(style="muted", wrap=True)
        self.severity = described(QComboBox(), "Severity", "Which errors are counted")
        self.severity.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.copy_button = copy_button(self.copy)
        bar = hbox(self.severity, self.hint, self.copy_button)
        card = styled(QFrame(), "card")
        QVBoxLayout(card).addWidget(self.grid)
        vbox(bar, (card, 1), self.method, on=self, margins=0)
        self.severity.activated.connect(lambda: self._display())
        self.grid.opened.connect(self._open)
        self.refresh()

    def set_sheet(self, sheet: Sheet | None) -> None:
        self._sheet, self.grid.current = sheet, None
        self.refresh()

    def refresh(self) -> None:
        self._found = summary.summaries(self._sheet) if self._sheet else []
        chosen = self.severity.currentText()
        self.severity.clear()
        self.severity.addItems(["All severities", *summary.severities(self._found)])
        self.severity.setCurrentText(chosen)
        for widget in (self.severity, self.copy_button):
            widget.setVisible(bool(self._found))
        self._display()

    def _shown(self) -> list[str]:
        return (
            [self.severity.currentText()] if self.severity.currentIndex() else summary.severities(self._found)
        )

    def _display(self) -> None:
        found, shown = self._found, self._shown()
        self._lines = summary.lines(found, shown)
        corner = Cell(f"Errors: {' / '.join(shown).lower()}", "muted")
        rows = [[corner, *(Cell(each.system.name, bold=True, right=True) for each in found)]]
        for name, texts, segments, is_total in self._lines:
            cells = [
                Cell(
                    text,
                    "text" if own else "muted",
                    bold=is_total,
                    right=True,
                    tip=f"{name} in {each.system.name}: {len(own):,} segments",
                )
                for text, own, each in zip(texts, segments, found, strict=True)
            ]
            rows.append([Cell(name, bold=is_total), *cells])
        self.grid.line = min(self.grid.line, len(self._lines) - 1)
        self.grid.message = "" if found else _INVITATION
        self.grid.display(rows if found else ())
        self.hint.setText(_HINT if found else "")
        self.method.setText(summary.caption(found, shown) if found else "")

    def _open(self) -> None:
        if (column := self.grid.current) is None:
            return
        line = self._lines[self.grid.line]
        columns = range(len(self._found)) if column < 0 else [column]
        segments = {self._found[i].system.id: line.segments[i] for i in columns if line.segments[i]}
        if not segments:
            self.hint.setText("No segment is behind this cell.")
            return
        severity = (
            f", {self.severity.currentText().lower()}"
            if line.is_count and self.severity.currentIndex()
            else ""
        )
        system = "" if column < 0 else f" in {self._found[column].system.name}"
        self.hint.setText(_HINT)
        self.selected.emit(line.name + severity + system, segments)

    def copy(self, form: str) -> None:
        """As it is shown. But a spreadsheet takes “3 / 4” for a date, so in TSV each severity has a row."""
        rows = [["", *(each.system.name for each in self._found)]]
        if form == "tsv":
            rows += [[line.name, *line.texts] for line in self._lines if not line.is_count]
            for severity in self._shown():
                counts = (line for line in summary.lines(self._found, [severity]) if line.is_count)
                rows += [[f"{line.name}, {severity.lower()}", *line.texts] for line in counts]
        else:
            rows += [[line.name, *line.texts] for line in self._lines]
        self.hint.setText(copy_table(MetricTable(rows, set(), [], self.method.text(), ""), form))
