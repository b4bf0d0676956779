"""A message across the top of a workspace, with buttons for what to do next."""

import logging
from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton

from beamscope.gui.widgets.actions import Action, ActionButton
from beamscope.gui.widgets.tabbing import put_before
from beamscope.gui.widgets.text import plain_label

Remedies = Mapping[str, Callable[[], object]]


class Banner(QFrame):
    dismissed = Signal()

    def __init__(self, *, problem: bool) -> None:
        super().__init__()
        self.setObjectName("problem" if problem else "notice")
        self.label = plain_label(wrap=True)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.buttons: list[QPushButton] = []
        self._remedies: Remedies = {}
        self._cause: object = None
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(10, 2, 4, 2)
        self._row.addWidget(self.label, 1)
        self._dismiss = ActionButton(Action(self, "Dismiss", self.hide, picture="close"))
        self._dismiss.triggered.connect(self.dismissed)
        self._row.addWidget(self._dismiss)
        self.hide()

    def say(self, message: str, remedies: Remedies | None = None, *, cause: object = None) -> None:
        """An empty message hides the banner. One that was dismissed stays so until it changes.

        `cause` names the message for `withdraw`.
        """
        remedies, self._cause = remedies or {}, cause
        unchanged = message == self.label.text() and list(remedies) == list(self._remedies)
        self._remedies = remedies
        if unchanged:
            return
        if message and self.objectName() == "problem":
            logging.getLogger(__name__).info("A problem was shown.")
        self.label.setText(message)
        for button in self.buttons:
            self._row.removeWidget(button)
            button.hide()
            button.deleteLater()
        self.buttons = [self._button(label) for label in remedies]
        put_before(self._dismiss, self.buttons)
        self.setVisible(bool(message))

    def withdraw(self, cause: object) -> None:
        """Take back the message if it has this cause, and leave any other."""
        if cause == self._cause:
            self.say("")

    def _button(self, label: str) -> QPushButton:
        button = QPushButton(label.replace("&", "&&"))
        button.clicked.connect(lambda: self._remedies[label]())
        self._row.insertWidget(self._row.count() - 1, button)
        return button
