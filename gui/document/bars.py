"""Above and below the table: the commands in the order of a job, and how far it has come."""

from collections import Counter
from collections.abc import Sequence

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QMenu, QProgressBar, QPushButton, QWidget

from beamscope.engine.document.measured import has_calibrated_risks
from beamscope.gui.document.drafter import Drafter
from beamscope.gui.document.editing import VIEWS
from beamscope.gui.document.pretranslation import PretranslationControls
from beamscope.gui.inspection.doubt import DoubtKey
from beamscope.gui.widgets.actions import ActionButton, menu_button
from beamscope.gui.widgets.layouts import hbox
from beamscope.gui.widgets.naming import described, styled
from beamscope.gui.widgets.text import ElidedLabel, plain_label

_COUNTED = {"edited": "edited", "machine": "to review", "new": "untranslated"}


class DocumentToolbar(QWidget):
    def __init__(
        self,
        pretranslation: PretranslationControls,
        editing: Sequence[QAction],
        resources: QMenu,
        exports: QMenu,
    ) -> None:
        """The `editing` actions are shown as icons, and the first of them also has a label."""
        super().__init__()
        self.title, model = ElidedLabel("title"), pretranslation.picker
        self.view = described(QComboBox(), "Which segments, in what order")
        for key, text in VIEWS.items():
            self.view.addItem(text, key)
        self.run, self.export = QPushButton("Pre-translate"), menu_button("Export", exports)
        self.run.clicked.connect(pretranslation.toggle.trigger)
        menu = menu_button("Glossary and memory", resources)
        edits = [ActionButton(action, labelled=action is editing[0]) for action in editing]
        hbox((self.title, 1), menu, model, self.run, self.view, *edits, self.export, on=self, margins=0)

    def show_stage(self, *, is_running: bool, is_translated: bool) -> None:
        """The primary button is the next one to press. Neither moves its neighbours when it changes."""
        self.run.setText("Stop" if is_running else "Pre-translate")
        self.run.setEnabled(is_running or not is_translated)
        for button, text in ((self.run, "Pre-translate"), (self.export, "Export")):
            button.setFixedWidth(round(self.fontMetrics().horizontalAdvance(text) * 1.15) + 40)
            style = "primary" if (button is self.run) == self.run.isEnabled() else ""
            if button.objectName() != style:
                self.style().unpolish(button)
                self.style().polish(styled(button, style))


class StatusLine(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.progress = described(QProgressBar(textVisible=False), "Progress")
        self.progress.setMaximumSize(160, 10)
        self.label = ElidedLabel("muted")
        self._hint = plain_label("Double-click a word for alternatives, or right-click for more", "muted")
        self.remark, self._key = plain_label("", "title"), DoubtKey()
        for label in (self._hint, self.remark):
            label.setMinimumWidth(1)
        hbox(
            self.progress, (self.label, 1), self.remark, self._hint, self._key, on=self, margins=0, spacing=12
        )

    def display(self, states: Counter[str], drafter: Drafter, remark: str, is_outdated: bool) -> None:
        total, done = states.total(), states["confirmed"]
        self.progress.setRange(0, total)
        self.progress.setValue(total - states["new"] if drafter.is_running else done)
        counts = (f"{states[state]:,} {name}" for state, name in _COUNTED.items() if states[state])
        parts = (drafter.activity, f"{done:,} of {total:,} confirmed", *counts)
        outlook = "the source has changed" if is_outdated else "ready to export" if done == total else ""
        self.label.setText(" · ".join(filter(None, (*parts, outlook))))
        is_reviewing = states["machine"] + states["edited"] > 0
        self.remark.setText(remark)
        self._hint.setVisible(is_reviewing and not (drafter.activity or remark))
        self._key.setVisible(is_reviewing)
        self._key.show_scale(
            by_risk=True, is_calibrated=bool(drafter.bench and has_calibrated_risks(drafter.bench))
        )
