import psutil
from PySide6.QtCore import Qt

from beamscope.gui.inspection.confidence_view import ConfidenceView
from beamscope.gui.inspection.next_token_view import NextTokenView
from beamscope.gui.inspection.utility_view import HypothesesPanel


def _plain(label):
    return label.replace("&", "").rstrip("…")


class Driver:
    """Uses a window as a person would, and waits for it."""

    def __init__(self, window, qtbot):
        self.window, self.qtbot = window, qtbot
        self.explore = window.explore
        self.session, self.inspection = self.explore.session, self.explore.inspection
        self.panels, self.toolbar = self.explore.panels, self.explore.toolbar
        self.ranking, self.next_token_view, self.confidence = map(
            self.panels.get, (HypothesesPanel, NextTokenView, ConfidenceView)
        )
        self.hypotheses = self.ranking.table
        self.source, self.target = self.explore.source.editor, self.explore.translation.editor

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=120_000)

    def settle(self):
        self.wait(
            lambda: not self.session.busy and not self.window.library.busy and self.explore.refresher.idle
        )

    def bring_forward(self, panel):
        """Choose the tab of a panel, since only those in front are redrawn."""
        self.panels.bring_forward(next(dock for dock in self.panels.docks if dock.content is panel))
        self.settle()

    def process(self, link):
        """It starts in the background, and psutil takes no pid to mean the tests' own process."""
        self.wait(lambda: link.pid)
        return psutil.Process(link.pid)

    def translate(self, text):
        self.source.replace_text(text)
        self.click(self.toolbar.translate)
        self.settle()
        return self.session.trace

    def click(self, widget, point=None):
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, pos=point or widget.rect().center())

    def menu(self, *path):
        """Choose an item by its menu's name and its own, without their "&" and "…"."""
        holder = self.window.menuBar()
        for name in path:
            (action,) = (a for a in holder.actions() if a.isVisible() and _plain(a.text()) == name)
            assert action.isEnabled(), name
            if holder := action.menu():
                holder.aboutToShow.emit()
        action.trigger()

    def press(self, banner, label):
        self.click(next(button for button in banner.buttons if button.text() == label))

    def pick(self, picker, typed):
        picker.lineEdit().selectAll()
        self.qtbot.keyClicks(picker, typed)
        picker.completer().popup().hide()
        self.qtbot.keyClick(picker, Qt.Key.Key_Return)
        self.settle()

    def choose(self, box, text):
        box.setCurrentIndex(box.findText(text, Qt.MatchFlag.MatchContains))
        box.activated.emit(box.currentIndex())
        self.settle()

    def column(self, number):
        rows = self.hypotheses.rows
        return [rows.index(row, number).data() for row in range(rows.rowCount())]

    @property
    def problem(self):
        return self.explore.problem.label.text() if self.explore.problem.isVisible() else ""
