"""Typing into the translation: what stands before the caret is kept, and the model writes the rest."""

import os

import regex
from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QKeySequence

from beamscope.engine.tracefile import Role
from beamscope.gui.explore.pane import TYPING_PAUSE_MS
from beamscope.gui.explore.session import Session
from beamscope.gui.explore.translation_pane import TranslationPane


class Completion(QObject):
    def __init__(self, pane: TranslationPane, session: Session) -> None:
        super().__init__(pane)
        self._pane, self._session = pane, session
        self._caret = 0  # After the last edit.
        self._pause = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MS)
        self._pause.timeout.connect(self.commit)
        pane.editor.textChanged.connect(self._edited)
        pane.editor.installEventFilter(self)

    def commit(self) -> None:
        self._pause.stop()
        pane, session = self._pane, self._session
        old, new = pane.rendered, pane.editor.text
        if old == new:
            return
        first = min(len(os.path.commonprefix([old, new])), self._caret)  # noqa: RUF071
        index, offset = pane.passage.locate(first)
        start, steer = first - offset, session.steer(index)
        # An edit within the user's own words keeps those that follow it.
        own_end = start + len(steer.prefix) + len(new) - len(old)
        end = max(self._caret, own_end if offset < len(steer.prefix) else 0)
        prefix, before_caret = (
            regex.sub(r"\s+", " ", new[start:stop]).lstrip() for stop in (end, self._caret)
        )
        pane.accept_edit(start + len(before_caret))
        if index < len(session.sentences):
            session.inspect(index, Role.TRANSLATION)
            session.set_steer(steer.beginning(prefix))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress):
            return False
        moves = {QKeySequence.StandardKey.Undo: -1, QKeySequence.StandardKey.Redo: 1}
        move = next((by for keys, by in moves.items() if event.matches(keys)), 0)
        if not move and event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            return False
        self.commit()
        if move:
            self._session.move_in_history(move)
        return True

    def _edited(self) -> None:
        if self._pane.is_edited:
            self._caret = self._pane.editor.caret
            self._pause.start()
