"""Drawing the map: the winner in phrases, its notes, and the key moments."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen

from beamscope.engine import languages
from beamscope.engine.analysis.decision_map import DecisionMap
from beamscope.engine.analysis.folding import Strand
from beamscope.engine.analysis.moments import Moment
from beamscope.gui.inspection.inspection import Highlight
from beamscope.gui.inspection.map_layout import MapLayout
from beamscope.gui.inspection.map_notes import Remark, RemarkPainter
from beamscope.gui.widgets.canvas import LEFT, NO_PEN, pen, write
from beamscope.gui.widgets.text import scaled
from beamscope.gui.widgets.theme import LIGHT, Colours


class MapPainter:
    def __init__(
        self,
        decisions: DecisionMap,
        places: MapLayout[Remark],
        font: QFont,
        remarks: RemarkPainter,
        colours: Colours,
    ) -> None:
        self._decisions, self._places, self._font = decisions, places, font
        self._remarks, self._colours = remarks, colours
        self._em = QFontMetricsF(font).height()
        self._is_backwards = languages.is_right_to_left(decisions.trace.started.target_language)
        self._leading, self._trailing = colours.tint(colours.accent, 0.27), colours.tint(colours.accent, 0.09)

    def draw(
        self,
        painter: QPainter,
        visible: QRectF,
        moments: Sequence[Moment],
        selected: Sequence[QRectF],
        highlight: Highlight,
    ) -> None:
        colours, decisions, pad = self._colours, self._decisions, self._em * 0.12
        notes = [(note, box) for note, box in self._places.notes if box.intersects(visible)]
        for note, box in sorted(notes, key=lambda each: -each[1].top()):
            above = self._places.words[note.word]
            x = above.right() - pad * 2 if self._is_backwards else above.left() + pad * 2
            painter.setPen(pen(self._remarks.styles[note.item.style][2], 1.2))
            if isinstance(note.item.subject, Strand) and note not in self._places.detached:
                painter.drawLine(QLineF(x, above.bottom(), x, box.top()))
        painter.setPen(NO_PEN)
        for box, is_behind in self._phrases():
            painter.setBrush(self._trailing if is_behind else self._leading)
            painter.drawRoundedRect(box.adjusted(-pad, 0, pad, 0), 4, 4)
        reached = {number: m for number, m in enumerate(moments, 1) if m.node in decisions.path}
        places = {number: decisions.word_at(moment.node.depth - 1) for number, moment in reached.items()}
        doubted = [places[number] for number, moment in reached.items() if moment.title == "Least sure word"]
        painter.setFont(self._font)
        for index, (word, box) in enumerate(zip(decisions.words, self._places.words, strict=True)):
            is_lit = highlight.touches("target", word.word.span)
            if is_lit or index in doubted:
                painter.setPen(NO_PEN)
                painter.setBrush(QColor(colours.accent) if is_lit else colours.tint(colours.doubt, 0.8))
                painter.drawRoundedRect(box.adjusted(-pad, 0, pad, 0), 4, 4)
            ink = colours.text if word.word.span else colours.muted
            if index in doubted:
                ink = LIGHT.text  # Its tint is bright in either theme.
            write(painter, box, word.word.label, colours.on_accent if is_lit else ink)
        for note, box in notes:
            self._remarks.draw(painter, note.item, box, backwards=self._is_backwards)
        painter.setPen(pen(colours.selected, 2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for box in selected:
            painter.drawRoundedRect(box.adjusted(-pad, 0, pad, 0), 4, 4)
        last = QPointF()
        for number, index in places.items():
            corner = self._places.words[index].topLeft()
            if corner.y() == last.y() and abs(corner.x() - last.x()) < self._em * 1.4:
                corner.setX(last.x() + self._em * 0.7)
            self._badge(painter, last := corner, number, self._font)

    def draw_moments(
        self, painter: QPainter, strip: QRectF, moments: Sequence[Moment]
    ) -> list[tuple[Moment, QRectF]]:
        """One line that names them, in the painter's font. Returns where each stands."""
        base, colours = painter.font(), self._colours
        em = QFontMetricsF(base).height()
        for size in (0.95, 0.85):
            plain, bold = scaled(base, size), scaled(base, size, bold=True)
            measure, measure_bold = (
                QFontMetricsF(plain).horizontalAdvance,
                QFontMetricsF(bold).horizontalAdvance,
            )
            fixed = [measure(f"{each.title}  {each.figure}") + em * 1.7 for each in moments]
            words = [measure_bold(each.word) + 1 for each in moments]
            if (spare := strip.width() - sum(fixed)) >= sum(words):
                break
        boxes, x = [], strip.left()
        for number, (moment, own, word) in enumerate(zip(moments, fixed, words, strict=True), 1):
            word *= min(max(spare, 0) / sum(words), 1)
            boxes.append((moment, box := QRectF(x, strip.top(), own + word, strip.height())))
            self._badge(painter, QPointF(x + em * 0.35, strip.center().y()), number, base)
            title = box.adjusted(em * 0.9, 0, 0, 0)
            named = QRectF(title.left() + measure(f"{moment.title} "), box.top(), word, box.height())
            painter.setFont(plain)
            write(painter, title, moment.title, colours.muted, LEFT)
            write(
                painter,
                title.adjusted(named.right() - title.left(), 0, 0, 0),
                f" {moment.figure}",
                colours.muted,
                LEFT,
            )
            painter.setFont(bold)
            write(painter, named, moment.word, colours.text, LEFT)
            x = box.right()
        return boxes

    def key(self, is_final: bool, is_exported: bool) -> list[tuple[QColor, QPen, str]]:
        decisions, remarks = self._decisions, [note.item for note, _ in self._places.notes]
        decoding, name = decisions.trace.signature.decoding, "winner" if is_final else "leader"
        key = [(self._leading, NO_PEN, name)]
        if any(word.behind > 0 for word in decisions.words):
            key.append((self._trailing, NO_PEN, "while behind"))
        is_drawn = decoding.seed is not None and decisions.race.is_single
        meanings = {
            "finished": "finished, and how far behind",
            "live": "live, and how far behind",
            "dropped": "not drawn, and its margin" if is_drawn else "dropped, with its margin in nats",
        }
        used = {remark.style for remark in remarks}
        key += [(*self._remarks.styles[style][:2], text) for style, text in meanings.items() if style in used]
        shown = {id(remark.subject) for remark in remarks}
        is_beam = (decoding.beams or 1) > 1
        if hidden := sum(
            id(each) not in shown and (each.was_kept or not is_beam) for each in decisions.rivals
        ):
            advice = "not shown" if is_exported else "on zooming in"
            key.append((QColor(Qt.GlobalColor.transparent), NO_PEN, f"{hidden:,} more {advice}"))
        return key

    def _phrases(self) -> Iterator[tuple[QRectF, bool]]:
        """Each stretch of a line in which nothing on the map happens, and whether the winner was behind."""
        forks = {note.word for note, _ in self._places.notes}
        stretch, was_behind = QRectF(), False
        for index, (word, box) in enumerate(zip(self._decisions.words, self._places.words, strict=True)):
            is_behind = word.behind > 0
            if index and (index in forks or is_behind != was_behind or box.top() != stretch.top()):
                yield stretch, was_behind
                stretch = QRectF()
            stretch, was_behind = stretch.united(box), is_behind
        if not stretch.isNull():
            yield stretch, was_behind

    def _badge(self, painter: QPainter, centre: QPointF, number: int, font: QFont) -> None:
        radius = QFontMetricsF(font).height() * 0.34
        painter.setPen(NO_PEN)
        painter.setBrush(QColor(self._colours.text))
        painter.drawEllipse(centre, radius, radius)
        painter.setFont(scaled(font, 0.7, bold=True))
        box = QRectF(centre.x() - radius, centre.y() - radius, radius * 2, radius * 2)
        write(painter, box, str(number), self._colours.surface)
