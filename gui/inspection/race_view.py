"""The race: each hypothesis's score behind the leader, step by step."""

import math
from collections.abc import Iterable, Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from beamscope.engine.analysis.race import GreedyPath, Race
from beamscope.engine.analysis.units import Branch
from beamscope.engine.events import ROOT, Fate, Node
from beamscope.engine.text.spelling import word_label
from beamscope.gui.inspection.empty import why_empty
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.inspection.panel import DockSpec, Panel
from beamscope.gui.inspection.search_canvas import describe_node
from beamscope.gui.widgets.canvas import LEFT, NO_PEN, RIGHT, Canvas, pen, write
from beamscope.gui.widgets.key import Key
from beamscope.gui.widgets.text import number, scaled, tooltip

_DEPTHS = (1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0)  # The ranges of the axis, in nats.
_USUAL_DEPTH = 4.0
_STEPS_AHEAD = 1.6  # While a search runs, the axis has room for this many steps per source token.


class RaceView(Canvas, Panel):
    DOCK = DockSpec("race", "Race", row=1, column=1, width=0.79, tab=1)
    PAGE = (44, 14)

    def __init__(self, inspection: Inspection) -> None:
        super().__init__()
        self._inspection = inspection
        self.race: Race | None = None
        self.winner: list[Node] = []  # The leader, until the search has ended.
        self.runner_up: list[Node] = []
        self.greedy = GreedyPath((), None, None)
        self._points: dict[int, QPointF] = {}
        self._plot = QRectF()
        self._steps, self._deepest = 1, _USUAL_DEPTH

    def refresh(self) -> None:
        inspection, trace = self._inspection, self._inspection.trace
        self.message = why_empty(inspection, "How far each hypothesis is behind the leader appears here.")
        self.race = None
        if trace and not self.message:
            self.race = race = Race(trace, inspection.cursor)
            paths = [trace.path(each.node.id) for each in inspection.standings[:2]]
            self.winner = paths[0] if paths else []
            self.runner_up = paths[1] if inspection.is_final and len(paths) > 1 else []
            self.greedy = race.greedy_path(self.winner)
            longest = max((node.depth for step in trace.steps for node in step.nodes), default=1)
            planned = round(len(trace.started.source_tokens) * _STEPS_AHEAD)
            self._steps = longest if trace.finished else planned * math.ceil(longest / max(planned, 1))
            needed = max(map(race.behind, self.winner + self.runner_up), default=0.0)
            self._deepest = next((each for each in _DEPTHS if each >= max(needed, _USUAL_DEPTH)), needed)
        self.rearrange()

    def arrange(self) -> QSizeF:
        em, room = self.em, self.room
        height = room.height() if self.is_exporting else self.area.height()
        self._plot = QRectF(em * 3.2, em * 1.35, room.width() - em * 3.6, max(height - em * 3.5, em))
        self._points = {ROOT: self._plot.topLeft()}
        if race := self.race:
            self._points |= {node.id: self._point(node.depth, race.behind(node)) for node in race.nodes}
        return QSizeF(0, 0)

    def draw(self, painter: QPainter) -> None:
        if (race := self.race) is None:
            return
        colours, weight, branch = self.colours, max(self.em / 18, 1.0), self._inspection.branch
        self._draw_axes(painter)
        is_winner_shown = not (branch and self.winner) or branch.tip == self.winner[-1].id
        shown = [] if is_winner_shown or branch is None else branch.nodes
        greedy = self.greedy.nodes[self.greedy.parting :] if self.greedy.parting is not None else ()
        others = [node for node in race.nodes if node.fate is not Fate.PRUNED]
        series: list[tuple[Sequence[Node], QPen, str]] = [
            (others, pen(colours.tint(colours.muted, 0.55), 0), "" if race.is_single else "other hypotheses"),
            (self.runner_up, pen(colours.finished, 1.8 * weight), "runner-up"),
            (shown, pen(colours.selected, 2 * weight), "on show"),
            (
                self.winner,
                pen(colours.accent, 2.6 * weight),
                "winner" if self._inspection.is_final else "leader",
            ),
            (
                () if race.is_single else greedy,
                pen(colours.alert, 1.8 * weight, Qt.PenStyle.DashLine),
                "greedy search",
            ),
        ]
        painter.save()
        painter.setClipRect(self._plot.adjusted(-6, -6, 6, 0))
        for nodes, stroke, _ in series:
            painter.setPen(stroke)
            painter.drawLines(self._lines(nodes))
        parents = {node.parent for node in others}
        ends = [node for node in race.nodes if node.id not in parents]
        for is_finished, colour in ((False, colours.muted), (True, colours.finished)):
            painter.setPen(pen(colour, (6 if is_finished else 3.5) * weight))
            painter.drawPoints([self._points[n.id] for n in ends if (n.fate is Fate.FINISHED) == is_finished])
        painter.restore()
        self._draw_labels(painter)
        key = [(stroke.color(), NO_PEN, name) for nodes, stroke, name in series[::-1] if nodes and name]
        dots = "dots: tokens not taken" if race.is_single else "a dot ends a hypothesis"
        if self.greedy.parting is None and self._inspection.is_final and not race.is_single:
            dots += ". Greedy search finds the same winner"
        key.append((QColor(Qt.GlobalColor.transparent), NO_PEN, dots))
        Key(self, painter).boxes(key)

    def node_at(self, point: QPointF) -> Node | None:
        """The nearest. The winner's, where several coincide."""
        if self.race is None or self.race.trace is not self._inspection.trace:
            return None
        near = {node: self._points[node.id] - point for node in (*self.winner, *self.race.nodes)}
        nearest = min(near, key=lambda node: near[node].manhattanLength(), default=None)
        return nearest if nearest and near[nearest].manhattanLength() < self.em * 1.5 else None

    def centre_of(self, node: int) -> QPointF:
        return self._points[node]

    def clicked(self, point: QPointF) -> None:
        if node := self.node_at(point):
            self._inspection.choose_token(node.id)

    def describe(self, point: QPointF) -> str:
        if self.race is None or (node := self.node_at(point)) is None:
            return ""
        text, *lines = describe_node(Branch(self.race.trace, node.id))
        behind = self.race.behind(node)
        return tooltip(
            text, f"{number(behind, 3)} nats behind the leader" if behind else "The leader", *lines
        )

    def stepped(self, across: int, down: int) -> bool:
        return bool(across) and self._inspection.move_focus(across)

    def _point(self, depth: float, behind: float) -> QPointF:
        plot = self._plot
        return plot.topLeft() + QPointF(
            depth / self._steps * plot.width(), behind / self._deepest * plot.height()
        )

    def _lines(self, nodes: Iterable[Node]) -> list[QLineF]:
        points = self._points
        return [
            QLineF(points[n.parent], points[n.id]) for n in nodes if n.id in points and n.parent in points
        ]

    def _draw_axes(self, painter: QPainter) -> None:
        colours, em, plot = self.colours, self.em, self._plot
        painter.setFont(scaled(self.font(), 0.85))
        for share in (0, 0.5, 1):
            y = plot.top() + share * plot.height()
            painter.setPen(pen(colours.border, 0))
            painter.drawLine(QLineF(plot.left(), y, plot.right(), y))
            label = f"−{share * self._deepest:.3g} nats" if share else "leader"
            write(painter, QRectF(0, y - em / 2, plot.left() - 6, em), label, colours.muted, RIGHT)
        pitch = plot.width() / self._steps
        every = next((n for n in (1, 2, 5, 10, 20, 50, 100) if n * pitch >= em * 3), 500)
        for step in range(every, self._steps + 1, every):
            box = QRectF(self._point(step, 0).x() - em * 2, plot.bottom(), em * 4, em * 0.9)
            write(painter, box, f"token {step}" if step == every else str(step), colours.muted)

    def _about_greedy(self) -> str:
        greedy, race = self.greedy, self.race
        if race is None or greedy.choice is None or greedy.parting is None:
            return ""
        words = Branch(race.trace, self.winner[-1].id).units(False)
        own = next(word.label for word in words if greedy.parting in word.tokens)
        theirs = word_label(greedy.choice.piece, [node.piece for node in self.winner[: greedy.parting]])
        if theirs == "␣" and (
            onward := greedy.nodes[greedy.parting + 1 :]
        ):  # The word that the space begins.
            path = Branch(race.trace, onward[-1].id).units(False)
            theirs = next(word.label for word in path if greedy.parting + 1 in word.tokens)
        theirs = "a space" if theirs == "␣" else f"“\u2068{theirs}\u2069”"
        return f"greedy takes {theirs}, not “\u2068{own}\u2069”"

    def _draw_labels(self, painter: QPainter) -> None:
        """Above the plot: where greedy search parts from the winner, and the token on show."""
        colours, focus, branch = self.colours, self._inspection.focus, self._inspection.branch
        labels: list[tuple[int, str, str]] = []
        if self.greedy.parting is not None:
            labels.append((self.greedy.parting + 1, self._about_greedy(), colours.alert))
        if focus and branch:
            word = next(each.label for each in branch.units(False) if focus.depth - 1 in each.tokens)
            labels.append((focus.depth, word, colours.selected))
        painter.setFont(scaled(self.font(), 0.92))
        labels.sort()
        widths = [painter.fontMetrics().horizontalAdvance(text) + self.em * 0.5 for _, text, _ in labels]
        free = 4.0
        for index, (depth, text, colour) in enumerate(labels):
            x = self._point(depth, 0).x()
            painter.setPen(pen(colour, 1, Qt.PenStyle.DotLine))
            painter.drawLine(QLineF(x, self.em, x, self._plot.bottom()))
            left = max(min(x - widths[index] / 2, self.area.width() - sum(widths[index:])), free)
            write(painter, QRectF(left, 0, widths[index], self.em), text, colour, LEFT)
            free = left + widths[index]
