"""Typing into the translation: what stands before the caret is kept, and the model writes the rest.

Deleting what the model wrote there ends the sentence.
"""

from dataclasses import replace

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QKeySequence

from beamscope.engine.tracefile import Role
from beamscope.gui.explore.steering.corrections import Edit, after_edit, single_spaced
from beamscope.gui.explore.translation_pane import TranslationPane
from beamscope.gui.inspection.pane import TYPING_PAUSE_MS
from beamscope.gui.session.session import Session


class Completion(QObject):
    def __init__(self, pane: TranslationPane, session: Session) -> None:
        super().__init__(pane)
        self._pane, self._session = pane, session
        self._caret = 0  # After the last edit.
        self._has_inserted = False  # Whether the last edit added characters.
        self._is_cut = False  # Whether the edits since the last pause deleted text that was on show.
        self._pause = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MS)
        self._pause.timeout.connect(self.commit)
        pane.editor.document().contentsChange.connect(self._note_change)
        pane.editor.textChanged.connect(self._edited)
        pane.editor.installEventFilter(self)

    def commit(self) -> None:
        self._pause.stop()
        pane, session = self._pane, self._session
        old, new = pane.rendered, pane.editor.text
        if old == new:
            return
        edit = Edit.between(old, new, self._caret)
        index, offset = pane.passage.locate(edit.start)
        start = edit.start - offset
        pane.accept_edit(start + len(single_spaced(new[start : self._caret])))
        if index >= min(len(session.sentences), len(pane.passage.shown)):
            return
        steer, shown, trace = session.steer(index), pane.passage.shown[index].text, pane.passage.traces[index]
        edit = replace(edit, start=min(offset, len(shown)), end=min(edit.end - start, len(shown)))
        # While the search catches up only the user's words are on show, and deleting the last is no end.
        is_cut = self._is_cut and (edit.end > len(steer.prefix) or bool(trace and trace.finished))
        if edit.inserted or edit.start < edit.end:  # Otherwise only the gap between two sentences went.
            steer = after_edit(steer, shown, edit, is_cut=is_cut)
        session.inspect(index, Role.TRANSLATION)
        session.set_steer(steer)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:
            self.commit()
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

    def _note_change(self, position: int, removed: int, added: int) -> None:
        self._has_inserted = added > 0

    def _edited(self) -> None:
        if self._pane.is_edited:
            caret = self._pane.editor.caret
            takes_back_typing = self._pause.isActive() and not self._is_cut and caret < self._caret
            self._is_cut = not (self._has_inserted or takes_back_typing)
            self._caret = caret
            self._pause.start()
