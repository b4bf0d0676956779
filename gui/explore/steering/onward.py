"""Going on from a node of the search tree, without losing the corrections that stand after it."""

from dataclasses import dataclass

from PySide6.QtCore import QObject, Qt

from beamscope.engine.analysis.units import Branch
from beamscope.engine.tracefile import Role
from beamscope.gui.explore.steering.corrections import with_turn
from beamscope.gui.session.session import Session
from beamscope.gui.session.steers import Steer


@dataclass(frozen=True)
class _Turn:
    before: Steer
    shown: str  # The sentence as `before` made it.
    taken: Steer


class Onward(QObject):
    """A node may be part of a word, so the model goes on from it first. Then the corrections are put back."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._turn: _Turn | None = None
        session.changed.connect(self._restore_corrections, Qt.ConnectionType.QueuedConnection)

    def go_on_from(self, branch: Branch) -> None:
        session, before = self._session, self._session.steer()
        shown = session.choices.output(branch.trace) or before.prefix
        tokens = tuple(node.piece.id for node in branch.nodes)
        taken = before.beginning(branch.text, tokens, branch.trace.signature.model)
        # Going on from the sentence's own words is a request to write the rest again.
        turns_off = not shown.startswith(branch.text)
        self._turn = _Turn(before, shown, taken) if turns_off and before.corrections else None
        session.set_steer(taken)

    def _restore_corrections(self) -> None:
        session, turn = self._session, self._turn
        if turn is None or session.steer() != turn.taken:
            return
        trace = session.sentences[session.index].traces.get(Role.TRANSLATION)
        if trace and trace.finished:
            self._turn = None
            session.amend_steer(with_turn(turn.before, turn.shown, turn.taken, trace.best.text))
