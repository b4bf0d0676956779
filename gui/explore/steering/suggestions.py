"""Asking for a word's alternatives, and steering by the one chosen."""

from dataclasses import replace

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from beamscope.engine.analysis.alternative import Alternative
from beamscope.engine.tracefile import Role
from beamscope.engine.worker.requests import SuggestWords
from beamscope.gui.explore.steering.corrections import with_alternative
from beamscope.gui.explore.translation_pane import TranslationPane
from beamscope.gui.inspection.alternatives_popup import FIRST_COUNT, FULL_COUNT, AlternativesPopup
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.session.session import Session
from beamscope.gui.session.steers import Steer
from beamscope.gui.tasks.engine_link import Call


class Suggestions(QObject):
    def __init__(
        self, host: QWidget, pane: TranslationPane, session: Session, inspection: Inspection
    ) -> None:
        super().__init__(host)
        self._pane, self._session, self._inspection = pane, session, inspection
        self._call: Call[list[Alternative]] | None = None
        self._before: tuple[int, ...] = ()
        self._about: object = None
        self._sentence, self._word = "", (0, 0)
        self._offered: dict[Alternative, Steer] = {}  # What choosing each would make of the steering.
        self.popup = AlternativesPopup(host)
        self.popup.chosen.connect(self._choose)
        self.popup.more_wanted.connect(lambda: self._ask(FULL_COUNT))
        self.popup.closed.connect(self._withdraw)
        pane.editor.clicked.connect(self.open_at)
        pane.resized.connect(self.popup.close_list)
        inspection.changed.connect(self._close_if_stale)

    def open_at(self, position: int | None) -> None:
        self.popup.close_list()
        session, branch, pane = self._session, self._inspection.branch, self._pane
        if position is None or branch is None or session.role is not Role.TRANSLATION or pane.is_edited:
            return
        index, offset = pane.passage.locate(position)
        words = [(unit, unit.span) for unit in branch.units(False) if unit.span and index == session.index]
        hit = next((each for each in words[::-1] if each[1][0] <= offset <= each[1][1]), None)
        if hit and self._inspection.is_final:
            word, span = hit
            self._before = tuple(node.piece.id for node in branch.nodes[: word.tokens[0]])
            self._about = branch.trace, branch.tip
            self._sentence, self._word = branch.text, span
            self.popup.open_at(pane.editor, pane.editor.below(position - offset + span[0]), word.label)
            self._ask(FIRST_COUNT)

    def _ask(self, count: int) -> None:
        def show(found: list[Alternative]) -> None:
            self._offered = dict(map(self._outcome, found))
            self.popup.offer(list(self._offered), more=len(found) == count < FULL_COUNT)

        self._withdraw()
        if task := self._session.task:
            self._call = self._session.ask(
                SuggestWords(task, self._before, count),
                show,
                lambda failure: self.popup.say(failure.message),
                urgent=True,
            )

    def _outcome(self, alternative: Alternative) -> tuple[Alternative, Steer]:
        """The alternative, previewed with the corrections that it keeps, and the steering that it gives."""
        steer = with_alternative(self._session.steer(), self._sentence, self._word, alternative)
        if steer.prefix != alternative.prefix or steer.ends:
            alternative = replace(alternative, preview=steer.prefix, is_complete=steer.ends)
        return alternative, steer

    def _withdraw(self) -> None:
        call, self._call = self._call, None
        if call:
            self._session.withdraw(call)

    def _choose(self, alternative: Alternative) -> None:
        self._session.set_steer(self._offered[alternative])

    def _close_if_stale(self) -> None:
        branch = self._inspection.branch
        if self.popup.isVisible() and (branch is None or (branch.trace, branch.tip) != self._about):
            self.popup.close_list()
