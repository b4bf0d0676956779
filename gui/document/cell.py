"""The editor of one segment's source or translation."""

from collections.abc import Mapping

from PySide6.QtCore import QByteArray, QEvent, QMimeData, QPoint, Qt, Signal
from PySide6.QtGui import QAction, QContextMenuEvent, QKeyEvent, QKeySequence, QMouseEvent, QTextCursor
from PySide6.QtWidgets import QWidget

from beamscope.engine.text.tagged import Code, plain
from beamscope.gui.document import chips
from beamscope.gui.widgets.marked_editor import MarkedEditor

MARGIN = 5
_TAGGED = "application/x-beamscope-tagged"
_MOVES = {
    Qt.Key.Key_Up: (-1, QTextCursor.MoveOperation.Up),
    Qt.Key.Key_Down: (1, QTextCursor.MoveOperation.Down),
}


class SegmentEditor(MarkedEditor):
    """A tag takes one position, so positions are those of the tagged text. Undo is the workbench's."""

    SCALE = 1.08
    double_clicked = Signal()
    left_by = Signal(int)  # An arrow key went past its first or last line.

    def __init__(self, name: str, parent: QWidget) -> None:
        super().__init__(name)
        self.setParent(parent)
        self.takes_lines = False
        self.commands: list[QAction] = []  # Under the right mouse button.
        self._codes: Mapping[int, Code] = {}
        self._loaded = ""
        self._is_loading = False
        self.setUndoRedoEnabled(False)
        self.setStyleSheet("QTextEdit { background: transparent; }")  # The table paints the current row.
        self.document().setDocumentMargin(MARGIN)
        for set_policy in (self.setVerticalScrollBarPolicy, self.setHorizontalScrollBarPolicy):
            set_policy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    @property
    def tagged(self) -> str:
        return chips.read(self.document())

    @property
    def selected(self) -> str:
        cursor = self.textCursor()
        return chips.read(self.document(), cursor.selectionStart(), cursor.selectionEnd())

    @property
    def is_edited(self) -> bool:
        return not self._is_loading and self.tagged != self._loaded

    def load(self, tagged: str, codes: Mapping[int, Code], *, editable: bool) -> None:
        self._is_loading, self._codes, caret = True, codes, self.caret
        cursor = QTextCursor(self.document())
        cursor.select(QTextCursor.SelectionType.Document)
        cursor.removeSelectedText()
        chips.insert(cursor, tagged, codes)
        self.caret = caret
        self.accept()
        flags = Qt.TextInteractionFlag
        reading = flags.TextSelectableByMouse | flags.TextSelectableByKeyboard
        self.setTextInteractionFlags(reading | flags.TextEditable if editable else reading)

    def accept(self) -> None:
        self._loaded, self._is_loading = self.tagged, False

    def put(self, tagged: str) -> None:
        """At the caret, as if typed."""
        if not self.isReadOnly():
            chips.insert(
                self.textCursor(),
                tagged if self.takes_lines else tagged.replace("\r\n", " ").replace("\n", " "),
                self._codes,
            )

    def createMimeDataFromSelection(self) -> QMimeData:
        tagged, data = self.selected, QMimeData()
        data.setText(plain(tagged))
        data.setData(_TAGGED, QByteArray(tagged.encode(errors="replace")))
        return data

    def insertFromMimeData(self, source: QMimeData) -> None:
        self.put(bytes(source.data(_TAGGED).data()).decode(errors="replace") or plain(source.text()))

    def event(self, event: QEvent) -> bool:
        keys = QKeySequence.StandardKey
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.ShortcutOverride
            and (event.matches(keys.Undo) or event.matches(keys.Redo))
        ):
            event.ignore()
            return False
        return super().event(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() == QContextMenuEvent.Reason.Mouse and not self.selected:
            self.setTextCursor(self.cursorForPosition(event.pos()))
        self.show_menu(event.globalPos())

    def show_menu(self, on_screen: QPoint) -> None:
        menu = self.createStandardContextMenu()
        for action in menu.actions():
            if action.objectName() in ("edit-undo", "edit-redo"):
                menu.removeAction(action)
        menu.insertActions(menu.insertSeparator(menu.actions()[0]), self.commands)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.popup(on_screen)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        super().mouseDoubleClickEvent(event)
        self.double_clicked.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        by, move = _MOVES.get(Qt.Key(event.key()), (0, None))
        if (
            move
            and not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
            and not self.textCursor().movePosition(move)
        ):
            self.left_by.emit(by)
        elif self.takes_lines or event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
