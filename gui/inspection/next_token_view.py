"""The distribution that the token on show was chosen from, before and after the filters."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QFontMetricsF, QPainter
from PySide6.QtWidgets import QMenu

from beamscope.engine.analysis.attribution import token_rival
from beamscope.engine.analysis.narration import filter_name, percent
from beamscope.engine.analysis.units import Branch
from beamscope.engine.events import Candidate, Expansion, Node, SimilarPair, Span
from beamscope.engine.quality.risk_scale import about_pair
from beamscope.engine.text.spelling import subword_label, word_label
from beamscope.engine.trace import Trace
from beamscope.gui.inspection.empty import why_empty
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.inspection.panel import DockSpec, Panel
from beamscope.gui.widgets.canvas import LEFT, NO_PEN, RIGHT, Canvas, text_width, write
from beamscope.gui.widgets.key import Key
from beamscope.gui.widgets.text import number, scaled, tooltip
from beamscope.gui.widgets.wrapping import Styled, wrapped

_HEADER, _FOOTER, _LOWEST_ROW = 2.2, 1.2, 0.95  # In ems.
_MIXING = "mixing"
_CONTEXT = 22  # Characters of the text before the token.


@dataclass(frozen=True)
class TokenBar:
    label: str
    log_prob: float
    filtered: float | None  # None where it is not known.
    removed_by: str = ""
    node: int | None = None  # In the tree, if it got there.
    taken: bool = False
    piece: int | None = None
    memory: float = 0.0  # Its probability by the similar pairs alone.
    pair: SimilarPair | None = None  # The one that speaks for it most.


class NextTokenView(Canvas, Panel):
    DOCK = DockSpec("next-token", "Next token", row=1, column=0, width=0.21)
    PAGE = (36, 18)

    def __init__(self, inspection: Inspection) -> None:
        super().__init__()
        self._inspection = inspection
        self.bars: list[TokenBar] = []  # Every recorded candidate, then all others.
        self.shown: list[TokenBar] = []  # Those that fit.
        self.word = ""  # That the token belongs to.
        self.reason = ""  # Why the token was selected, if the user did not choose it.
        self._token: Span = (0, 0)  # Within the word.
        self.heading = ""
        self._entropy = ""
        self._filters = ""  # Empty if they changed nothing.
        self.memory_share = 0.0  # Of the mixture.
        self._pitch = 1.0
        self._footer = 0.0  # The height of the key. A small panel has one only to tell two bars apart.

    def refresh(self) -> None:
        inspection = self._inspection
        self.message = why_empty(inspection, "The candidates for each token appear here.")
        trace, focus = inspection.trace, inspection.focus
        expansion = trace.expansion(focus.parent) if trace and focus else None
        self.bars = []
        if trace and focus and expansion and not self.message:
            before = _last_words(Branch(trace, focus.parent).text)
            noun = "Token" if trace.signature.decoding.budget else "Step"  # Depth first, the two differ.
            self.heading = f"{noun} {focus.depth}, " + (
                f"after “\u2068{before}\u2069”" if before else "at the start"
            )
            self.word, self._token = _word_of(inspection.branch or Branch(trace, focus.id), focus)
            self.reason = inspection.focus_reason
            self._entropy = f"entropy {number(expansion.entropy)} nats"
            self._filters = _filters(trace, expansion)
            self.memory_share = sum(vote.share for vote in expansion.votes)
            if self.memory_share:
                self.heading = f"Memory’s weight {self.memory_share:.0%}. {self.heading}"
            self.bars = _bars(trace, focus, expansion, inspection.subwords)
        self.rearrange()

    def arrange(self) -> QSizeF:
        em = self.em
        height = self.room.height() if self.is_exporting else self.maximumViewportSize().height()
        is_roomy = height >= em * (_HEADER + _FOOTER + len(self.bars) * _LOWEST_ROW)
        self._footer = em * _FOOTER if self._filters or is_roomy or self.is_exporting else 0.0
        room = height - em * _HEADER - self._footer
        rows = len(self.bars) if self.is_exporting else int(room // (em * _LOWEST_ROW))
        self.shown = fitted(self.bars, rows) if self.bars else []
        self._pitch = min(max(room / max(len(self.shown), 1), em * _LOWEST_ROW), em * 2.2)
        return QSizeF(0, em * _HEADER + self._footer + len(self.shown) * self._pitch)

    def draw(self, painter: QPainter) -> None:
        area, em, colours = self.area.adjusted(6, 0, -6, 0), self.em, self.colours
        font = scaled(self.font(), min(max(self._pitch / em * 0.75, 0.88), 1.25))
        labels = min(
            text_width(scaled(font, 1, bold=True), [bar.label for bar in self.shown]) + 6, area.width() * 0.4
        )
        figures = text_width(font, [self._figure(bar) for bar in self.shown]) + 6
        longest = max(
            (math.exp(p) for bar in self.shown for p in (bar.log_prob, bar.filtered) if p is not None),
            default=1.0,
        )
        longest = max([longest, *(bar.memory for bar in self.shown)])
        scale = max(area.width() - labels - figures - 4, 10) / longest
        model_fill = colours.tint(colours.muted, 0.5) if self._filters else colours.tint(colours.accent, 0.55)
        for index, bar in enumerate(self.shown):
            top = em * _HEADER + index * self._pitch - self.offset.y()
            row = QRectF(area.left(), top, area.width(), self._pitch)
            if bar.taken:
                painter.fillRect(row.adjusted(-4, 0, 4, 0), colours.tint(colours.selected, 0.13))
            ink = colours.muted if bar.removed_by or bar is self.shown[-1] else colours.text
            face = scaled(font, 1, bold=bar.taken)
            face.setStrikeOut(bool(bar.removed_by))
            painter.setFont(face)
            write(painter, QRectF(row.left(), row.top(), labels - 5, row.height()), bar.label, ink, RIGHT)
            painter.setFont(font)
            write(painter, row, self._figure(bar), ink, RIGHT)
            series = [(bar.log_prob, model_fill)]
            if self.memory_share:
                series.append((_log(bar.memory), QColor(colours.finished)))
            if self._filters:
                series.append((-math.inf if bar.filtered is None else bar.filtered, QColor(colours.accent)))
            elif bar is self.shown[-1]:  # Grey, so that it does not pass for the likeliest candidate.
                series = [(bar.log_prob, colours.tint(colours.muted, 0.3))]
            height = row.height() * 0.72 / len(series)
            for level, (log_prob, fill) in enumerate(series):
                length = max(math.exp(log_prob) * scale, float(log_prob > -math.inf))
                painter.fillRect(
                    QRectF(
                        row.left() + labels, row.top() + row.height() * 0.14 + level * height, length, height
                    ),
                    fill,
                )
        self._draw_frame(painter, area, model_fill)

    def describe(self, point: QPointF) -> str:
        bar = self._bar_at(point)
        if bar is None:
            return tooltip(self.word, self.reason, self.heading, self._entropy)
        after = (
            ""
            if bar.filtered is None or not self._filters
            else f"After {self._filters}: {percent(bar.filtered)}"
        )
        own = f"The model: {percent(bar.log_prob)}, log-probability {number(bar.log_prob, 3)}"
        memory = (
            f"The memory: {bar.memory:.0%}, at a weight of {self.memory_share:.0%}"
            if self.memory_share
            else ""
        )
        after = f"Removed by {filter_name(bar.removed_by)}" if bar.removed_by else after
        return tooltip(bar.label, own, memory, after, *(about_pair(bar.pair) if bar.pair else ()))

    def clicked(self, point: QPointF) -> None:
        self._choose(self._bar_at(point))

    def stepped(self, across: int, down: int) -> bool:
        in_tree = [bar for bar in self.bars if bar.node is not None]
        wanted = next((index for index, bar in enumerate(in_tree) if bar.taken), 0) + down
        if down and 0 <= wanted < len(in_tree):
            self._choose(in_tree[wanted])
            return True
        return bool(across) and self._inspection.move_focus(across)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if (bar := self._bar_at(QPointF(event.pos()))) and bar.piece is not None and not bar.taken:
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addAction(f"Why not “{bar.label.replace('&', '&&')}”?", lambda: self.set_against(bar))
            menu.popup(event.globalPos())

    def set_against(self, bar: TokenBar) -> None:
        """Ask for the evidence for the token on show against this candidate."""
        inspection = self._inspection
        if inspection.branch and inspection.focus and bar.piece is not None:
            inspection.set_rival(token_rival(inspection.branch, inspection.focus.depth - 1, bar.piece))
            inspection.rival_chosen.emit()

    def _choose(self, bar: TokenBar | None) -> None:
        if bar and bar.node is not None:
            self._inspection.choose_token(bar.node)

    def _draw_frame(self, painter: QPainter, area: QRectF, model_fill: QColor) -> None:
        em, colours = self.em, self.colours
        header = QRectF(area.left(), 0, area.width(), em * _HEADER)
        footer = QRectF(area.left(), area.bottom() - self._footer, area.width(), self._footer)
        for strip in (header, footer):
            painter.fillRect(strip.adjusted(-6, 0, 6, 0), QColor(colours.surface))
        self._draw_word(painter, QRectF(area.left(), 0, area.width(), em * 1.15))
        painter.setFont(scaled(self.font(), 0.9))
        write(painter, header.adjusted(0, em * 1.1, 0, -em * 0.1), self.heading, colours.muted, LEFT)
        key = [(model_fill, NO_PEN, "model" if self._filters else f"probability; {self._entropy}")]
        if self.memory_share:
            key.append((QColor(colours.finished), NO_PEN, "memory"))
        if self._filters:
            key.append(
                (
                    QColor(colours.accent),
                    NO_PEN,
                    "mixture" if self._filters == _MIXING else f"after {self._filters}",
                )
            )
        if self._footer:
            Key(self, painter, footer).boxes(key)

    def _draw_word(self, painter: QPainter, line: QRectF) -> None:
        """The reason, then the word with its token marked. The word is the last to be cut short."""
        font, small = scaled(self.font(), 1, bold=True), scaled(self.font(), 0.9)
        word = QFontMetricsF(font).elidedText(self.word, Qt.TextElideMode.ElideRight, line.width())
        start, end = (min(edge, len(word)) for edge in self._token)
        styles: list[Styled] = [((start, end), "tinted")]
        lead = (self.reason or ("In the word" if end - start < len(word) else "Selected")) + ": "
        width = min(text_width(small, [lead]), max(line.width() - text_width(font, [word]), 0))
        painter.setFont(small)
        write(painter, QRectF(line.left(), line.top(), width, line.height()), lead, self.colours.muted, LEFT)
        layout = wrapped(word, font, 1e4, styles=styles)
        top = line.center().y() - layout.boundingRect().height() / 2
        painter.setPen(QColor(self.colours.text))
        layout.draw(painter, QPointF(line.left() + width, top))

    def _figure(self, bar: TokenBar) -> str:
        if not self._filters or bar.filtered is None:
            return percent(bar.log_prob)
        return f"{percent(bar.log_prob)} → {percent(bar.filtered)}"

    def _bar_at(self, point: QPointF) -> TokenBar | None:
        row = (point.y() + self.offset.y() - self.em * _HEADER) // self._pitch
        return self.shown[int(row)] if 0 <= row < len(self.shown) else None


def _bars(trace: Trace, focus: Node, expansion: Expansion, subwords: bool) -> list[TokenBar]:
    before = [node.piece for node in trace.path(focus.parent)]
    siblings = {node.piece.id: node.id for node in (*trace.children(focus.parent), focus)}
    votes = {vote.token: vote for vote in expansion.votes}

    def bar(candidate: Candidate) -> TokenBar:
        piece = candidate.piece
        label = subword_label(piece) if subwords else word_label(piece, before)
        node, vote = siblings.get(piece.id), votes.get(piece.id)
        return TokenBar(
            label,
            candidate.log_prob,
            candidate.filtered_log_prob,
            candidate.removed_by,
            node,
            node == focus.id,
            piece.id,
            vote.share / sum(each.share for each in votes.values()) if vote else 0.0,
            trace.started.similar[vote.pair] if vote else None,
        )

    rest, decoding = None, trace.signature.decoding
    if not (decoding.beams or decoding.budget):  # Beam and exact search do not normalise after their filters.
        rest = _log(1 - sum(math.exp(candidate.filtered_log_prob) for candidate in expansion.candidates))
    return [*map(bar, expansion.candidates), TokenBar("all others", _log(expansion.remaining_mass), rest)]


def fitted(bars: Sequence[TokenBar], rows: int) -> list[TokenBar]:
    """The chosen bar, the memory's and the first others that fit. "All others" takes on the rest."""
    *candidates, rest = bars
    by_need = sorted(
        range(len(candidates)), key=lambda index: (not candidates[index].taken, -candidates[index].memory)
    )
    kept = by_need[: max(rows - 1, 1)]
    folded = [bar for index, bar in enumerate(candidates) if index not in kept]
    if folded:
        filtered = None if rest.filtered is None else _log_sum(bar.filtered for bar in (rest, *folded))
        rest = replace(rest, memory=sum(bar.memory for bar in folded))
        rest = replace(rest, log_prob=_log_sum(bar.log_prob for bar in (rest, *folded)), filtered=filtered)
    return [*(candidates[index] for index in sorted(kept)), rest]


def _word_of(branch: Branch, focus: Node) -> tuple[str, Span]:
    """The word that a token belongs to, and the token's span within it."""
    index = focus.depth - 1
    unit = next(unit for unit in branch.units(subwords=False) if index in unit.tokens)
    span = branch.spelling.spans[index]
    if unit.span is None or span is None:
        return unit.label, (0, len(unit.label))
    start, end = (min(max(edge - unit.span[0], 0), len(unit.label)) for edge in span)
    if start == end == 0:  # The token is only the space before the word.
        return f"␣{unit.label}", (0, 1)
    return unit.label, (start, end)


def _last_words(text: str) -> str:
    words = text.split()[-3:]
    while len(words) > 1 and len(" ".join(words)) > _CONTEXT:
        del words[0]
    last = " ".join(words)
    return last if len(last) <= _CONTEXT else f"…{last[-_CONTEXT:]}"


def _log_sum(log_probs: Iterable[float | None]) -> float:
    return _log(sum(math.exp(each) for each in log_probs if each is not None))


def _log(mass: float) -> float:
    """The log of the remaining probability mass. Less than a millionth is lost in rounding."""
    return math.log(mass) if mass > 1e-6 else -math.inf


def _filters(trace: Trace, expansion: Expansion) -> str:
    if not expansion.votes and all(
        abs(each.filtered_log_prob - each.log_prob) < 1e-3 for each in expansion.candidates
    ):
        return ""
    decoding = trace.signature.decoding
    names = [_MIXING] if expansion.votes else []
    names += [
        each.removed_by for each in expansion.candidates if each.removed_by not in ("", "top-k", "top-p")
    ]
    if decoding.repetition_penalty not in (None, 1.0):
        names.append("repetition penalty")
    if decoding.temperature not in (None, 1.0):
        names.append(f"temperature {decoding.temperature}")
    if decoding.top_k is not None:
        names.append(f"top-k {decoding.top_k}")
    if decoding.top_p is not None:
        names.append(f"top-p {decoding.top_p}")
    return ", ".join(dict.fromkeys(names)) or "filters"
