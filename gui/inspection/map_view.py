"""The search as a map of decisions: the winner as running text, with its rivals below their forks."""

import math
from collections.abc import Iterator
from dataclasses import replace

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QFontMetricsF, QPainter

from beamscope.engine import languages
from beamscope.engine.analysis.decision_map import DecisionMap
from beamscope.engine.analysis.folding import Strand
from beamscope.engine.analysis.moments import Moment
from beamscope.engine.analysis.narration import gap_text, margin_text, percent
from beamscope.engine.analysis.phrases import Phraser
from beamscope.engine.analysis.race import Overtaking
from beamscope.engine.analysis.units import Branch
from beamscope.engine.events import Node
from beamscope.engine.text.counting import counted
from beamscope.gui.inspection import map_layout
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.inspection.map_layout import MapLayout, Measures, Note
from beamscope.gui.inspection.map_notes import Remark, RemarkPainter, of_overtaking, of_rival
from beamscope.gui.inspection.map_painter import MapPainter
from beamscope.gui.inspection.search_canvas import SearchCanvas, describe_node
from beamscope.gui.widgets.key import Key
from beamscope.gui.widgets.text import scaled, tooltip
from beamscope.gui.widgets.word_rows import flow

# Text sizes, largest first, each with the rows of notes that must fit under every line.
_SIZES = ((1.6, 4), (1.4, 4), (1.2, 3), (1.0, 2), (0.92, 2), (1.0, 1), (0.92, 1))
_MOST_ROWS, _EXPORTED_ROWS = 6, 4
_TRIED_PER_ROW = 10  # How many rivals the folded map seeks a place for, for each row under a line.
# While a search grows it tries those of one row only, since each takes a millisecond to word.
_WORDED_AT_ONCE = 15
_MOST_LIVE = 15  # Of a wider beam, the others are counted in the key.
_MOST_UNDER_A_WORD = 16  # When it is unfolded.
_NOTABLE_DEFICIT = 0.25  # Nats. Lesser overtakings show in the shading alone, until the map is unfolded.
_GROWTH = 1.15  # How much longer than its source a translation is expected to be.
_MARGIN = 8


class MapView(SearchCanvas):
    PAGE = (42, 22)

    def __init__(self, inspection: Inspection) -> None:
        super().__init__(inspection, "Map of the search")
        self.is_unfolded = False
        self.decisions: DecisionMap | None = None
        self.places: MapLayout[Remark] = MapLayout()  # Relative to the drawing's top left corner.
        self._phraser: Phraser | None = None
        self._final: DecisionMap | None = None  # As the search ended, if it has.
        self._unworded: list[Strand] = []  # Its rivals that `prepare` has not reached.
        self._size = 1.0
        self._moments: list[tuple[Moment, QRectF]] = []
        self._followed: tuple[object, ...] = ()
        inspection.highlight_changed.connect(self.viewport().update)

    def prepare(self) -> bool:
        """Fold a finished search, or word a few of its rivals. False once that is all done."""
        if self.why_empty() or not self._inspection.is_final:
            return False
        if self._read_trace():
            return True
        rivals, self._unworded = self._unworded[:_WORDED_AT_ONCE], self._unworded[_WORDED_AT_ONCE:]
        if self._final:
            for rival in rivals:
                self._final.phrase(rival)
        return bool(rivals)

    def refresh(self) -> None:
        inspection, trace = self._inspection, self._inspection.trace
        self.message, self.decisions = self.why_empty(), None
        if trace and not self.message:
            self._read_trace()
            assert self._phraser is not None
            is_final = inspection.is_final
            self.decisions = self._final if is_final else DecisionMap(self._phraser, inspection.cursor)
        self.rearrange()
        self._follow()

    def arrange(self) -> QSizeF:
        if (decisions := self.decisions) is None:
            return QSizeF(0, 0)
        self._size, rows, leading = self._fit(decisions)
        measures = replace(self._measures(self._size), leading=leading)
        widths, spaces = self._word_widths(decisions, self._size)
        sizer, required = self._remark_painter(), _still_live(decisions)

        def lay_out(remarks: Iterator[Remark]) -> MapLayout[Remark]:
            notes = (
                Note(each, decisions.word_at(each.token), sizer.width(each), each.subject in required)
                for each in remarks
            )
            if self.is_unfolded:
                return map_layout.unfolded(widths, spaces, notes, measures)
            return map_layout.folded(widths, spaces, notes, measures, rows, trim=self.is_exporting)

        remarks = (
            self._all_remarks(decisions) if self.is_unfolded else self._notable_remarks(decisions, None, rows)
        )
        self.places = lay_out(remarks)
        if (shown := self._shown_rival()) and self._box_of(shown.tip.id) is None:
            self.places = lay_out(self._notable_remarks(decisions, shown, rows))
        is_backwards = languages.is_right_to_left(decisions.trace.started.target_language)
        for box in (*self.places.words, *(box for _, box in self.places.notes)):
            box.moveLeft(_MARGIN + (measures.width - box.right() if is_backwards else box.left()))
            box.translate(0, self._header)
        return QSizeF(0, self._header + self.places.height + self._footer)

    def draw(self, painter: QPainter) -> None:
        if self.decisions is None:
            return
        inspection, area = self._inspection, self.area
        moments = inspection.moments if inspection.is_final or inspection.moment else []
        font = scaled(self.font(), self._size)
        artist = MapPainter(self.decisions, self.places, font, self._remark_painter(), self.colours)
        painter.save()
        painter.translate(-self.offset)
        artist.draw(painter, area.translated(self.offset), moments, self._selected(), inspection.highlight)
        painter.restore()
        header = QRectF(0, 0, area.width(), self.em * 1.12)
        footer = QRectF(0, area.height() - self._footer, area.width(), self._footer)
        for strip in (header, footer):
            painter.fillRect(strip, self.colours.tint(self.colours.surface, 0))
        painter.setFont(self.font())
        self._moments = artist.draw_moments(painter, header.adjusted(_MARGIN, 0, -2, 0), moments)
        key = artist.key(inspection.is_final, self.is_exporting)
        Key(self, painter, footer.adjusted(_MARGIN, 0, 0, 0)).boxes(key)

    def node_at(self, point: QPointF) -> Node | None:
        if self.decisions is None:
            return None
        if remark := self._remark_at(point):
            subject = remark.subject
            return self.decisions.first_own_token(subject) if isinstance(subject, Strand) else subject.node
        index = self._word_at(point)
        return None if index is None else min(self.decisions.words[index].nodes, key=lambda n: n.log_prob)

    def centre_of(self, node: int) -> QPointF:
        """Of the winner's word or the rival's note that holds a node."""
        box = self._box_of(node)
        assert box is not None
        return box.center() - self.offset

    def clicked(self, point: QPointF) -> None:
        if self.decisions is None or self.decisions.trace is not self._inspection.trace:
            return
        remark, node = self._remark_at(point), self.node_at(point)
        if moment := self._moment_at(point):
            self._inspection.choose_moment(moment)
        elif remark and node and isinstance(remark.subject, Strand):
            self._inspection.choose(remark.subject.tip.id, node.id)
        elif node:
            self._choose_on_winner(node)

    def hovered(self, point: QPointF | None) -> None:
        index, branch = None if point is None else self._word_at(point), self._inspection.branch
        span = None
        if self.decisions and index is not None and branch and branch.tip == self.decisions.path[-1].id:
            span = self.decisions.words[index].word.span
        self._inspection.hover("target", span[0] if span else None)

    def describe(self, point: QPointF) -> str:
        if self.decisions is None or self.decisions.trace is not self._inspection.trace:
            return ""
        if moment := self._moment_at(point):
            return tooltip(moment.sentence)
        if remark := self._remark_at(point):
            return tooltip(*_about_remark(self.decisions, remark))
        index = self._word_at(point)
        return "" if index is None else tooltip(*_about_word(self.decisions, index))

    def stepped(self, across: int, down: int) -> bool:
        """Left and right move along the words; down and up through the rivals, in reading order."""
        if not down or self.decisions is None or (focus := self._inspection.focus) is None:
            return self._inspection.move_focus(across)
        notes = sorted(self.places.notes, key=lambda each: (each[0].word, each[1].top()))
        rivals = [(n.word, n.item.subject) for n, _ in notes if isinstance(n.item.subject, Strand)]
        if (shown := self._shown_rival()) in (strands := [strand for _, strand in rivals]):
            assert shown is not None
            place = strands.index(shown) + down
        else:
            word = self.decisions.word_at(focus.depth - 1)
            place = sum(each < word for each, _ in rivals) + min(down, 0)
        if 0 <= place < len(strands):
            self._inspection.choose(strands[place].tip.id, self.decisions.first_own_token(strands[place]).id)
        elif shown:
            self._choose_on_winner(self.decisions.path[min(shown.shared, len(self.decisions.path) - 1)])
        return True

    def _read_trace(self) -> bool:
        """Keep up with the trace on show, and say whether a finished search had to be folded."""
        inspection, trace = self._inspection, self._inspection.trace
        assert trace is not None
        if not (self._phraser and self._phraser.serves(trace, inspection.subwords)):
            self._phraser, self._final = Phraser(trace, inspection.subwords), None
        if self._final or not trace.finished:
            return False
        self._final = DecisionMap(self._phraser, inspection.steps)
        self._unworded = self._final.notable()[: _TRIED_PER_ROW * (_MOST_ROWS + 1)]
        return True

    @property
    def _header(self) -> float:
        return self.em * (1.12 + 0.38 * self._size)

    @property
    def _footer(self) -> float:
        return self.em * 1.1

    def _measures(self, size: float) -> Measures:
        em = self.em * size
        return Measures(self.room.width() - _MARGIN * 1.5, em * 1.14, em * 1.05, em * 0.22)

    def _remark_painter(self) -> RemarkPainter:
        font = scaled(self.font(), self._size * 0.93)
        return RemarkPainter(font, self.colours, self._measures(self._size).width)

    def _word_widths(self, decisions: DecisionMap, size: float) -> tuple[list[float], list[float]]:
        metrics, em, line = (
            QFontMetricsF(scaled(self.font(), size)),
            self.em * size,
            self._measures(size).width,
        )
        widths = [min(metrics.horizontalAdvance(each.word.label), line) for each in decisions.words]
        return widths, [em * (0.36 if each.is_spaced else 0.12) for each in decisions.words]

    def _fit(self, decisions: DecisionMap) -> tuple[float, int, float]:
        """The text's size, the rows of notes under a line, and the room left between lines.

        They go by the whole translation, or while that is unknown by the source, so that the map holds still.
        """
        if self.is_exporting or self.is_unfolded:
            return 1.0, _EXPORTED_ROWS, self.em * 0.5
        source = decisions.trace.source
        expected = (
            self.fontMetrics().horizontalAdvance(source) + self.em * 0.2 * len(source.split())
        ) * _GROWTH
        for size, wanted in _SIZES:
            self._size, measures = size, self._measures(size)
            lines = max(self._count_lines(each, size) for each in (decisions, self._final or decisions))
            if self._final is None:
                lines = max(lines, math.ceil(expected * size / measures.width))
            share = (self.room.height() + 9 - self._header - self._footer) / lines
            spare = share - measures.word_height - 2 * measures.gap
            if (rows := int(spare // measures.row_height)) >= wanted:
                break
        rows = min(max(rows, 1), _MOST_ROWS)
        return size, rows, min(max(spare - rows * measures.row_height, 0.0), self.em)

    def _count_lines(self, decisions: DecisionMap, size: float) -> int:
        widths, spaces = self._word_widths(decisions, size)
        places = flow(widths, self._measures(size).width, spaces)
        return places[-1][0] + 1 if places else 1

    def _notable_remarks(self, decisions: DecisionMap, wanted: Strand | None, rows: int) -> Iterator[Remark]:
        """A `wanted` rival comes first, and then those still live and the key moments."""
        moments = self._inspection.moments if self._inspection.is_final else []
        close = (decisions.strand_of(moment.rival.id) for moment in moments if moment.rival)
        notable = decisions.notable()[: _TRIED_PER_ROW * (rows + 1 if decisions.trace.finished else 1)]
        first = list(dict.fromkeys(filter(None, [wanted, *_still_live(decisions), *close, *notable[:1]])))
        overtakings = sorted(decisions.overtakings, key=lambda each: -each.deficit)
        yield from (of_rival(decisions, rival) for rival in first)
        yield from map(of_overtaking, overtakings[:1])
        for rival in notable:
            if rival not in first and (rival.rank or rival.ending == "live" or decisions.phrase(rival).parts):
                yield of_rival(decisions, rival)
        yield from (of_overtaking(each) for each in overtakings[1:] if each.deficit >= _NOTABLE_DEFICIT)

    def _all_remarks(self, decisions: DecisionMap) -> Iterator[Remark]:
        yield from map(of_overtaking, decisions.overtakings)
        counts, shown = [0] * len(decisions.words), self._shown_rival()
        for rival in decisions.in_tree_order():
            word = decisions.word_at(rival.shared)
            is_wanted = rival.was_kept or (self.shows_rejected and rival.parent is decisions.strands[0])
            if rival is shown or (is_wanted and counts[word] < _MOST_UNDER_A_WORD):
                counts[word] += 1
                yield of_rival(decisions, rival, nested=True)

    def _shown_rival(self) -> Strand | None:
        branch = self._inspection.branch
        strand = self.decisions.strand_of(branch.tip) if self.decisions and branch else None
        return strand if strand and strand.parent else None

    def _selected(self) -> list[QRectF]:
        """The boxes of the token on show, and of its hypothesis if that is a rival."""
        focus, shown = self._inspection.focus, self._shown_rival()
        boxes = self._box_of(focus.id) if focus else None, self._box_of(shown.tip.id) if shown else None
        if focus and shown and focus.depth > shown.shared:
            boxes = None, boxes[1]
        return list(filter(None, boxes))

    def _box_of(self, node: int) -> QRectF | None:
        if self.decisions is None or (strand := self.decisions.strand_of(node)) is None:
            return None
        if strand.parent is None:
            depth = next(each.depth for each in strand.nodes if each.id == node)
            return self.places.words[self.decisions.word_at(depth - 1)]
        return next((box for note, box in self.places.notes if note.item.subject is strand), None)

    def _follow(self) -> None:
        """Bring the selection into view, but only when it has moved."""
        inspection = self._inspection
        state = inspection.focus, inspection.cursor, self.is_unfolded
        if state != self._followed and (boxes := self._selected()):
            lowest = boxes[0].bottom() + self.em * 2 + self._footer - self.area.height()
            highest = boxes[0].top() - self._header
            self.scroll_to(QPointF(0, min(max(self.offset.y(), lowest), highest)))
        self._followed = state

    def _choose_on_winner(self, node: Node) -> None:
        """The hypothesis on show stays, if it has that token."""
        branch = self._inspection.branch
        if self.decisions and not (branch and node in branch.nodes):
            self._inspection.choose(self.decisions.path[-1].id, node.id)
        else:
            self._inspection.choose_token(node.id)

    def _inside(self, point: QPointF) -> QPointF | None:
        is_inside = self._header - 3 <= point.y() < self.area.height() - self._footer
        return point + self.offset if is_inside else None

    def _word_at(self, point: QPointF) -> int | None:
        inside, boxes = self._inside(point), enumerate(self.places.words)
        return next((i for i, box in boxes if inside and box.adjusted(-2, 0, 2, 0).contains(inside)), None)

    def _remark_at(self, point: QPointF) -> Remark | None:
        inside = self._inside(point)
        return next((note.item for note, box in self.places.notes if inside and box.contains(inside)), None)

    def _moment_at(self, point: QPointF) -> Moment | None:
        return next((moment for moment, box in self._moments if box.contains(point)), None)


def _still_live(decisions: DecisionMap) -> list[Strand]:
    """The rivals that were in the beam at the step that a finished search is rewound to, best first."""
    live = [each for each in decisions.rivals if each.ending == "live"]
    return live[:_MOST_LIVE] if decisions.trace.finished else []


def _about_word(decisions: DecisionMap, index: int) -> list[str]:
    word = decisions.words[index]
    first, last = word.nodes[0].depth, word.nodes[-1].depth
    forks = sum(rival.was_kept and decisions.word_at(rival.shared) == index for rival in decisions.rivals)
    return [
        word.word.label,
        f"Probability {percent(sum(node.log_prob for node in word.nodes))}, as "
        + (f"token {first}" if first == last else f"tokens {first} to {last}"),
        f"{margin_text(word.behind)} nats behind the leader here" if word.behind > 0 else "",
        f"{counted(forks, 'rival')} left it here. Zoom in to see all." if forks else "",
    ]


def _about_remark(decisions: DecisionMap, remark: Remark) -> list[str]:
    subject = remark.subject
    if isinstance(subject, Overtaking):
        steps, deficit = counted(subject.steps, "step"), margin_text(subject.deficit)
        return [f"It takes the lead at step {subject.node.depth}, after {steps} up to {deficit} nats behind."]
    fork, margin = decisions.first_own_token(subject), margin_text(abs(subject.margin or 0.0))
    gap = gap_text(subject.margin or 0.0)
    outcome = {
        "finished": f"Finished, with a score {gap} behind the best",
        "live": f"Live, with a score {gap} behind the best",
        "unfinished": f"{margin} nats behind the leader when the search stopped",
        "pruned": f"Dropped, {margin} nats short of the cut",
    }.get(subject.ending if subject.margin is not None else "", "")
    return [
        decisions.phrase(subject).text or remark.parts[0].text,
        f"Forks at token {fork.depth}, which had {percent(fork.log_prob)}",
        outcome,
        *describe_node(Branch(decisions.trace, subject.tip.id)),
    ]
