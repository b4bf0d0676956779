"""The token tree: panning, zooming and choosing nodes."""

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter

from beamscope.engine.analysis.units import Branch
from beamscope.engine.events import Fate, Node
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.inspection.search_canvas import SearchCanvas, describe_node
from beamscope.gui.inspection.tree_layout import TreeLayout
from beamscope.gui.inspection.tree_painter import Emphasis, TreePainter
from beamscope.gui.widgets.canvas import NO_PEN, pen, write
from beamscope.gui.widgets.column_labels import ColumnLabels
from beamscope.gui.widgets.key import Key
from beamscope.gui.widgets.text import scaled, tooltip

_ROOMY_PITCH = 1.9  # Ems for a row of two lines, at a stretch of 1.


class TreeView(SearchCanvas):
    def __init__(self, inspection: Inspection) -> None:
        super().__init__(inspection, "Token tree")
        self.tree: TreeLayout | None = None
        self.is_fitted = False  # Whether all of it is squeezed into the view.
        # Stretch, and pitch in ems. None keeps the text legible.
        self._zoom: tuple[float, float] | None = None
        self._header = 0.0
        self._shown_steps = 0
        self.emphasis = Emphasis((), (), None)
        self._followed: tuple[int, int | None] = (0, None)

    def set_fitted(self, is_fitted: bool) -> None:
        self.is_fitted, self._zoom, self._followed = is_fitted, None, (0, None)

    def refresh(self) -> None:
        inspection, trace = self._inspection, self._inspection.trace
        self.message = self.why_empty()
        if trace is None or self.message:
            self.tree = None
            self.rearrange()
            return
        fresh = TreeLayout(trace, self.font(), inspection.subwords, self.shows_rejected)
        if self.tree is None or self.tree.key != fresh.key:
            self.tree, self._followed = fresh, (0, None)
        self.tree.catch_up()
        self._shown_steps = inspection.cursor
        # Until the end it is the leader, so that stepping through does not give the result away.
        tips = (
            [trace.best.node] if inspection.is_final else [each.node.id for each in inspection.standings[:1]]
        )
        best = {node.id for tip in tips for node in trace.path(tip)}
        shown = (
            {node.id for node in inspection.branch.nodes if self.tree.place(node.id)}
            if inspection.branch
            else set()
        )
        self.emphasis = Emphasis(best, shown, inspection.focus.id if inspection.focus else None)
        self.rearrange()
        self._follow()

    def arrange(self) -> QSizeF:
        tree, em = self.tree, self.em
        if tree is None:
            return QSizeF(0, 0)
        self._header = em * 1.1
        wide = (self.room.width() - 4) / tree.natural_width()
        tall = (self.room.height() - self._header - em * 1.2) / tree.rows / em
        if self.is_fitted:
            stretch, pitch = min(wide, 1.4), min(tall, 2.6)
        elif self._zoom:
            stretch, pitch = self._zoom
        elif tall >= 1.45:
            # A live search keeps one scale, or the columns would shift with every step.
            largest = max(min(tall / _ROOMY_PITCH, 2.0), 1.4)
            stretch = min(max(wide, 0.84), largest) if tree.trace.finished else 0.9
            pitch = min(tall, max(stretch * _ROOMY_PITCH, 2.6))
        else:
            stretch, pitch = 1.5, max(tall, 0.98)  # Too low for two lines: the numbers go beside the tokens.
        tree.stretch, tree.pitch = stretch, pitch * em
        if self._painter(tree).as_dots:
            self._header = em * 3.6
            if self.is_fitted:
                tree.pitch = max(
                    min(tree.pitch, (self.room.height() - self._header - em * 1.2) / tree.rows), 1.0
                )
        return QSizeF(tree.natural_width() * stretch + 4, self._header + tree.rows * tree.pitch + em * 1.2)

    def draw(self, painter: QPainter) -> None:
        tree, area, colours = self.tree, self.area, self.colours
        if tree is None:
            return
        artist = self._painter(tree)
        visible = area.translated(self._to_tree(QPointF(0, 0)))
        columns = range(
            max(tree.column_at(visible.left()), 0),
            min(tree.column_at(visible.right()) + 1, self._depth(tree)),
        )
        painter.save()
        painter.translate(-visible.topLeft())
        artist.draw(painter, columns, visible, self._shown_steps)
        painter.restore()

        painter.fillRect(QRectF(0, 0, area.width(), self._header - 3), QColor(colours.surface))
        self._draw_header(painter, tree, columns, artist.as_dots)
        self._draw_footer(painter, tree, artist)

    def describe(self, point: QPointF) -> str:
        node = self.node_at(point)
        return (
            tooltip(*describe_node(Branch(self.tree.trace, node.id)))
            if node and self.tree and node.id in self.tree.trace
            else ""
        )

    def node_at(self, point: QPointF) -> Node | None:
        inside = self._header <= point.y() < self.area.height() - self.em * 1.2
        return self.tree.node_at(self._to_tree(point), self._shown_steps) if self.tree and inside else None

    def centre_of(self, node: int) -> QPointF:
        assert self.tree is not None
        return self.tree.cell(node).center() - self._to_tree(QPointF(0, 0))

    def zoom_by(self, factor: float, anchor: QPointF | None = None) -> None:
        tree = self.tree
        if (
            tree is None
            or self.is_fitted
            or (factor < 1 and (not self._zoom or self._zoom[0] * factor < 0.8))
        ):
            super().zoom_by(factor)
            return
        anchor = self.area.center() if anchor is None else anchor
        held, stretch, pitch = self._to_tree(anchor), tree.stretch, tree.pitch
        self._zoom = min(max(stretch * factor, 0.03), 3.0), min(max(pitch / tree.em * factor, 0.1), 5.5)
        self.rearrange()
        moved = QPointF(held.x() * tree.stretch / stretch, held.y() * tree.pitch / pitch)
        self.scroll_to(moved - anchor + QPointF(0, self._header))

    def stepped(self, across: int, down: int) -> bool:
        tree, focus, branch = self.tree, self._inspection.focus, self._inspection.branch
        place = tree.place(focus.id) if tree and focus else None
        if tree is None or focus is None or branch is None or place is None:
            return False
        column = place[0]
        if down:
            nodes = tree.shown(column, self._shown_steps)
            options = nodes[nodes.index(focus) + down :][:1] if focus in nodes[down < 0 :] else []
        elif across < 0:
            options = branch.nodes[: focus.depth - 1][-1:]
        else:
            following = tree.shown(column + 1, self._shown_steps)
            options = branch.nodes[focus.depth :] or [node for node in following if node.parent == focus.id]
        if options:
            self._inspection.choose_token(options[0].id)
        return True

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_0:
            self._zoom = None
            self.rearrange()
        else:
            super().keyPressEvent(event)

    def _depth(self, tree: TreeLayout) -> int:
        """How many columns have something to show."""
        depths = range(len(tree.columns), 0, -1)
        return next((depth for depth in depths if tree.shown(depth - 1, self._shown_steps)), 0)

    def _painter(self, tree: TreeLayout) -> TreePainter:
        return TreePainter(tree, self.font(), self.colours, self.emphasis)

    def _to_tree(self, point: QPointF) -> QPointF:
        return point + self.offset - QPointF(0, self._header)

    def _follow(self) -> None:
        """Bring the token on show into view, but only when it or the cursor has moved."""
        tree, focus = self.tree, self.emphasis.focus
        if tree is None or (self._shown_steps, focus) == self._followed:
            return
        self._followed = self._shown_steps, focus
        if focus is None or tree.place(focus) is None:
            self.scroll_to(QPointF(0, 0) if focus is None else self.offset)
            return
        cell, area = tree.cell(focus), self.area
        # In a finished search, what follows a token matters as much as what went before.
        margin = (area.width() - cell.width()) / 3 if self._inspection.is_final else self.em * 2
        height = area.height() - self._header - self.em * 1.2
        x = max(min(self.offset.x(), cell.left() - margin), cell.right() + margin - area.width())
        self.scroll_to(QPointF(x, max(min(self.offset.y(), cell.top()), cell.bottom() - height)))

    def _draw_footer(self, painter: QPainter, tree: TreeLayout, artist: TreePainter) -> None:
        colours, decoding = self.colours, tree.trace.signature.decoding
        footer = QRectF(0, self.area.height() - self.em * 1.2, self.area.width(), self.em * 1.2)
        painter.fillRect(footer, QColor(colours.surface))
        meanings = {
            Fate.KEPT: "kept, with its running score",
            Fate.PRUNED: "pruned, by this margin" if decoding.seed is None else "not drawn",
            Fate.FINISHED: "finished",
        }
        if any(node.fate is Fate.BANNED for column in tree.columns for node in column[-1:]):
            meanings[Fate.BANNED] = "banned"
        if decoding.strategy == "mbr":
            del meanings[Fate.PRUNED]
        if tree.trace.given:
            meanings[Fate.GIVEN] = "yours"
        key = [
            (QColor(colours.accent), NO_PEN, "winner" if self._inspection.is_final else "leader"),
            *((*artist.styles[fate], meaning) for fate, meaning in meanings.items()),
            (QColor(colours.surface), pen(colours.selected, 1.8), "on show"),
        ]
        Key(self, painter, footer.adjusted(6, 0, 0, 0)).boxes(key)

    def _draw_header(self, painter: QPainter, tree: TreeLayout, columns: range, with_words: bool) -> None:
        font = scaled(self.font(), 0.8)
        painter.setFont(font)
        width = tree.natural_width() * tree.stretch / max(len(tree.columns), 1)
        every = next((n for n in (1, 2, 5, 10, 20, 50) if n * width >= self.em * 1.4), 100)
        branch = self._inspection.branch
        units = (
            branch.units(self._inspection.subwords)
            if branch and with_words and width >= self.em * 0.4
            else []
        )
        words = {unit.tokens[0]: unit.label for unit in units if len(unit.label) > 1 or width > self.em}
        labels = ColumnLabels(list(words.values()) or [""], font, width * 0.8, self.em * 2.8)
        for column in columns:
            x = (tree.left(column) + tree.gap + tree.left(column + 1)) / 2 - self.offset.x()
            if (column + 1) % every == 0:
                write(painter, QRectF(x - 30, 0, 60, self.em * 0.9), str(column + 1), self.colours.muted)
            if column in words:
                labels.draw(painter, QPointF(x, self._header - 2), words[column], self.colours.text)
