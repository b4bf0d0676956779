"""What the map and the token tree share: choosing a node, going on from it, and describing it."""

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QAction, QContextMenuEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QMenu

from beamscope.engine.analysis.narration import filter_name, percent
from beamscope.engine.analysis.units import Branch
from beamscope.engine.events import Fate, Node
from beamscope.gui.inspection.empty import why_empty
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.widgets.canvas import Canvas
from beamscope.gui.widgets.text import number


class SearchCanvas(Canvas):
    detail_wanted = Signal(int)  # Zooming has passed this drawing's range: 1 is inwards, and -1 outwards.

    def __init__(self, inspection: Inspection, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._inspection = inspection
        self.shows_rejected = True
        self.token_actions: list[QAction] = []  # For the menu. A double click and Enter run the first.

    def refresh(self) -> None:
        raise NotImplementedError

    def node_at(self, point: QPointF) -> Node | None:
        raise NotImplementedError

    def why_empty(self) -> str:
        return why_empty(self._inspection, "The search grows here as the model decodes.", at_start=False)

    def clicked(self, point: QPointF) -> None:
        if node := self.node_at(point):
            self._inspection.choose_token(node.id)

    def zoom_by(self, factor: float, anchor: QPointF | None = None) -> None:
        if factor != 1:
            self.detail_wanted.emit(1 if factor > 1 else -1)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.token_actions:
            self.token_actions[0].trigger()
        else:
            super().keyPressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.token_actions and self.node_at(event.position()):
            self.clicked(event.position())
            self.token_actions[0].trigger()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.token_actions and self.node_at(QPointF(event.pos())):
            self.clicked(QPointF(event.pos()))
            QMenu.exec(self.token_actions, event.globalPos())


def describe_node(branch: Branch) -> list[str]:
    """The lines of a tooltip for the last node of a branch."""
    node = branch.nodes[-1]
    fate = {
        Fate.KEPT: "Kept",
        Fate.FINISHED: f"Cut off at the {node.reason}" if node.reason else "Finished",
        Fate.PRUNED: node.reason.capitalize() or f"Pruned: {number(node.margin or 0.0, 3)} short of the cut",
        Fate.BANNED: f"Removed by {filter_name(node.reason)}",
        Fate.GIVEN: f"Your token, which {filter_name(node.reason)} removes" if node.reason else "Your token",
    }[node.fate]
    unit = "depth" if branch.trace.signature.decoding.strategy == "exact" else "step"
    changed = abs(node.filtered_log_prob - node.log_prob) > 1e-4
    filtered = f", or {percent(node.filtered_log_prob)} after filters" if changed else ""
    return [
        f"…{branch.text[-60:]}" if len(branch.text) > 60 else branch.text or "(empty)",
        f"{fate}, at {unit} {node.depth}",
        node.note,
        f"This token: {percent(node.log_prob)}{filtered}",
        f"Log-probability of the path: {number(node.total_log_prob, 3)}",
        f"{'Final' if node.fate is Fate.FINISHED else 'Running'} score: {number(node.score, 3)}",
    ]
