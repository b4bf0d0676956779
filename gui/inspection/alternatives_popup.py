"""The list of a word's alternatives, which opens under it and leaves the keyboard in the editor."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QAction, QColor, QKeyEvent
from PySide6.QtWidgets import (
    QFrame,
    QHeaderView,
    QToolButton,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from beamscope.engine.analysis.alternative import Alternative
from beamscope.engine.analysis.narration import percent
from beamscope.gui.widgets.layouts import hbox
from beamscope.gui.widgets.naming import described
from beamscope.gui.widgets.text import ElidedLabel, scaled, tooltip
from beamscope.gui.widgets.theme import appearance

FIRST_COUNT = 6  # Alternatives listed at first: the word itself and five others.
FULL_COUNT = 16  # After the user asks for more.
_KEYS = {
    Qt.Key.Key_Up: -1,
    Qt.Key.Key_Down: 1,
    Qt.Key.Key_Return: 0,
    Qt.Key.Key_Enter: 0,
    Qt.Key.Key_Escape: 0,
}
_CONTEXT = 20  # Characters of a preview before its word.


class AlternativesPopup(QFrame):
    chosen = Signal(object)  # An Alternative.
    more_wanted = Signal()
    closed = Signal()

    def __init__(self, host: QWidget) -> None:
        super().__init__(host)
        self.setObjectName("popup")
        self.alternatives: Sequence[Alternative] = ()
        self._editor: QWidget | None = None
        self._word, self._anchor = "", QPoint()
        self.caption = ElidedLabel("muted")
        self.rows = described(QTreeWidget(), "Alternatives")
        self.rows.setToolTip("")
        self.rows.setColumnCount(3)
        self.rows.setHeaderHidden(True)
        self.rows.setRootIsDecorated(False)
        self.rows.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.rows.setMouseTracking(True)
        self.rows.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.rows.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.rows.header().setSectionResizeMode(2, QHeaderView.ResizeMode.Stretch)
        self.rows.itemEntered.connect(self.rows.setCurrentItem)
        self.rows.itemClicked.connect(self._take)
        column = QVBoxLayout(self)
        column.setContentsMargins(8, 6, 8, 6)
        column.setSpacing(3)
        self._heading = hbox((self.caption, 1))
        column.addLayout(self._heading)
        column.addWidget(self.rows)
        self.hide()

    def add_action(self, action: QAction) -> None:
        """A button beside the caption, which closes the list."""
        button = QToolButton()
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.setDefaultAction(action)
        button.setStyleSheet("QToolButton { padding: 0 4px; border: none; color: palette(link); }")
        action.triggered.connect(self.close_list)
        self._heading.addWidget(button)

    def open_at(self, editor: QWidget, point: QPoint, word: str) -> None:
        """`point` is global: the word's lower left corner."""
        self.close_list()
        self._editor, self._word, self._anchor = editor, word, point
        editor.installEventFilter(self)
        self.say("Looking for alternatives…")
        self.show()
        self.raise_()

    def close_list(self) -> None:
        if self._editor:
            self._editor.removeEventFilter(self)
            self._editor = None
            self.hide()
            self.closed.emit()

    def say(self, message: str) -> None:
        self.alternatives = ()
        self.rows.clear()
        self.caption.setText(message)
        self._fit()

    def offer(self, alternatives: Sequence[Alternative], *, more: bool) -> None:
        current, colours = self.rows.currentIndex().row(), appearance().colours
        self.alternatives = alternatives
        self.caption.setText(f"In place of “{self._word}”: the word, its probability, and how it might go on")
        self.rows.clear()
        for each in alternatives:
            skip = each.preview.rfind(" ", 0, max(each.span[0] - _CONTEXT, 0)) + 1
            before, after = "…" if skip else "", "" if each.is_complete else "…"
            preview = before + " ".join(each.preview[skip:].split()) + after
            word = f"{each.word} ✓" if each.word == self._word else each.word
            item = QTreeWidgetItem(self.rows, [word, percent(each.log_prob), preview])
            item.setFont(0, scaled(self.font(), 1.0, bold=True))
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            item.setForeground(2, QColor(colours.muted))
            item.setToolTip(2, tooltip(each.preview))
        if more:
            QTreeWidgetItem(self.rows, ["More…"]).setForeground(0, QColor(colours.accent))
        self._go_to(current)
        self._fit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FocusOut, QEvent.Type.Hide):
            self.close_list()
        if not isinstance(event, QKeyEvent) or event.type() == QEvent.Type.KeyRelease:
            return False
        key = Qt.Key(event.key())
        if key not in _KEYS or event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier:
            if event.type() == QEvent.Type.KeyPress and (
                event.text() or key in (Qt.Key.Key_Left, Qt.Key.Key_Right)
            ):
                self.close_list()
            return False
        event.accept()  # For a ShortcutOverride, this claims the key from the window's own Escape.
        if event.type() == QEvent.Type.KeyPress:
            if _KEYS[key]:
                row = self.rows.currentIndex().row() + _KEYS[key]
                self._go_to(row % max(self.rows.topLevelItemCount(), 1))
            elif key != Qt.Key.Key_Escape and (item := self.rows.currentItem()):
                self._take(item)
            else:
                self.close_list()
        return True

    def _go_to(self, row: int) -> None:
        if item := self.rows.topLevelItem(row):
            self.rows.setCurrentItem(item)

    def _take(self, item: QTreeWidgetItem) -> None:
        row = self.rows.indexOfTopLevelItem(item)
        if row == len(self.alternatives):
            self.more_wanted.emit()
            return
        alternative = self.alternatives[row]
        self.close_list()
        self.chosen.emit(alternative)

    def _fit(self) -> None:
        host, count, em = self.parentWidget(), self.rows.topLevelItemCount(), self.fontMetrics().height()
        assert host is not None
        corner = host.mapFromGlobal(self._anchor)
        self.rows.setVisible(count > 0)
        width = min(em * (38 if count else 24), host.width() - 16)
        height = em + 14 + (count and count * self.rows.sizeHintForRow(0) + 8)
        below = host.height() - corner.y() - 8
        if height > below and corner.y() > below:
            height = min(height, corner.y() - 2 * em)
            corner.setY(corner.y() - height - round(1.6 * em))
        else:
            height = min(height, below)
        self.setGeometry(
            max(min(corner.x() - em, host.width() - width - 8), 8), corner.y() + 3, width, height
        )
