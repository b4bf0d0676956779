"""Keys that work only while certain widgets have the focus, and the list of those for labelling."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import QEvent, QKeyCombination, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QGridLayout, QWidget

from beamscope.gui.widgets.actions import key_hint
from beamscope.gui.widgets.text import plain_label

HINT = "←→ word · Shift extend · M major · N minor · 0 no errors · 1–5 rate · ↑↓ output · ? all keys"
_HELP = {
    "← →, Home, End": "Select a word; with Shift, extend the selection",
    "S": "Switch between the output and the source",
    "X": "Select nothing, for an error with no span",
    "M, N": "Mark a major or a minor error",
    "E": "Go to the next error",
    "Enter, Delete": "Edit or remove that error",
    "0": "No errors",
    "1 to 5": "Rate adequacy, and then fluency",
    "A, F": "Choose adequacy or fluency; − clears it",
    "T": "Type a note",
    "U, {undo}": "Undo",
    "↑ ↓": "Previous or next output",
    "Page Up, Page Down": "Scroll the texts",
    "O, B": "Open in Explore, or show the metrics",
    "W": "Show the evidence for the marked word, and keep it with the error",
    "Esc": "Back to the table",
}


class Keys(QObject):
    """These come before the window's shortcuts, which Qt would otherwise find ambiguous."""

    def __init__(
        self, parent: QObject, widgets: Sequence[QWidget], keys: Mapping[str, Callable[[], object]]
    ) -> None:
        super().__init__(parent)
        self._keys = {QKeySequence(name).toString(): run for name, run in keys.items()}
        for widget in widgets:
            widget.installEventFilter(self)
            for name, run in keys.items():
                if len(name) == 1:  # A shortcut also finds its key on a Cyrillic or an AZERTY keyboard.
                    shortcut = QShortcut(QKeySequence(name), widget)
                    shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)
                    shortcut.activated.connect(run)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() == QEvent.Type.KeyRelease:
            return False
        modifiers = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        run = self._keys.get(QKeySequence(QKeyCombination(modifiers, Qt.Key(event.key()))).toString())
        if run is None:
            return False
        event.accept()
        if event.type() == QEvent.Type.KeyPress:
            run()
        return True


class KeyList(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Labelling keys")
        grid = QGridLayout(self)
        grid.setHorizontalSpacing(18)
        for row, (keys, meaning) in enumerate(_HELP.items()):
            grid.addWidget(plain_label(keys.format(undo=key_hint("Ctrl+Z")), "title"), row, 0)
            grid.addWidget(plain_label(meaning), row, 1)
