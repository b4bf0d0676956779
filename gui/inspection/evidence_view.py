"""The evidence for the selected word, drawn on the source and on the words before it."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from beamscope.engine import languages
from beamscope.engine.analysis import attribution
from beamscope.engine.analysis.attribution import METHODS, AskedWords, signed
from beamscope.engine.analysis.units import TokenGroup
from beamscope.engine.findings import Attribution, WordEvidence
from beamscope.gui.inspection.finding_canvas import FindingCanvas
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.widgets.canvas import CENTRE, LEFT, NO_PEN, pen, text_width, write
from beamscope.gui.widgets.key import STRIP, Key
from beamscope.gui.widgets.text import scaled, tooltip
from beamscope.gui.widgets.theme import Colours
from beamscope.gui.widgets.word_rows import flow, row_height, set_direction

_SIZES = (1.7, 1.45, 1.2, 1.0, 0.92)  # Of the text. The largest that fits is taken.
_MOST_FIGURES, _LEAST_FIGURE = 8, 0.12  # So many words carry their number, from this share of the largest.
_STRONGEST = 0.9
_FAINT = 0.5  # Nats. Weaker evidence never gets the full colour.
_MARGIN = 6


@dataclass
class EvidenceWord:
    word: TokenGroup
    is_source: bool
    value: float | None  # None for the word that is asked about, and those after it.
    is_asked: bool = False
    figure: str = ""
    box: QRectF | None = None


def evidence_colour(colours: Colours, share: float) -> QColor:
    """From −1, strongly against, to 1, strongly for."""
    return colours.tint(colours.accent if share > 0 else colours.alert, _STRONGEST * min(abs(share), 1.0))


class EvidenceView(FindingCanvas):
    PAGE = (44, 10)

    def __init__(self, inspection: Inspection) -> None:
        super().__init__(inspection)
        self.setAccessibleName("Evidence for the selected word")
        self.words: list[EvidenceWord] = []
        self.headline = self.reliance = self._caption = ""
        self._ceiling, self._font = _FAINT, self.font()
        self._sides: list[tuple[str, float]] = []  # Each text's name and top.

    def refresh(self) -> None:
        if self.is_ready("Which words made the model write a word appears here."):
            asked = self._inspection.asked_words()
            if asked is None:
                self.message = "This token is no part of the text. Select a word."
            elif found := self.ask(self._inspection.attribution_question(asked), Attribution):
                self._show(
                    asked, found, next(each for each in found.words if each.index == asked.question.word)
                )
        self.rearrange()

    def arrange(self) -> QSizeF:
        room = self.room.height() + 10 - self.em * STRIP
        for size in (1.0,) if self.is_exporting else _SIZES:
            if (height := self._place(size)) <= room and (size <= 1 or self._heading_fits()):
                break
        return QSizeF(0, height + self.em * STRIP)

    def draw(self, painter: QPainter) -> None:
        colours, line = self.colours, row_height(self._font)
        painter.save()
        painter.translate(-self.offset)
        strip = QRectF(_MARGIN, 0, self.area.width() - 2 * _MARGIN, line * 1.3)
        painter.setFont(bold := scaled(self._font, 1, bold=True))
        write(painter, strip, self.headline, colours.text, LEFT)
        painter.setFont(scaled(self._font, 0.92))
        beside = strip.adjusted(text_width(bold, [self.headline]) + line * 0.5, 0, 0, 0)
        write(painter, beside, self.reliance, colours.muted, LEFT)
        painter.setFont(scaled(self._font, 0.85))
        for name, top in self._sides:
            write(painter, QRectF(_MARGIN, top, line * 5, line * 1.2), name, colours.muted, LEFT)
        for each in self.words:
            self._draw_word(painter, each)
        painter.restore()
        key = Key(self, painter)
        stops = (
            (f"against, {signed(-self._ceiling)}", -1),
            ("0", 0),
            (f"{signed(self._ceiling)} nats, for", 1),
        )
        key.ramp([(label, evidence_colour(colours, share)) for label, share in stops])
        key.say(self._caption)

    def describe(self, point: QPointF) -> str:
        if (each := self._word_at(point)) is None or each.value is None:
            return tooltip(self.headline, self.reliance)
        return tooltip(each.word.label, f"{each.value:+.3f} nats".replace("-", "−"))

    def clicked(self, point: QPointF) -> None:
        if (each := self._word_at(point)) and not each.is_source:
            self._inspection.choose_unit(each.word)

    def stepped(self, across: int, down: int) -> bool:
        return bool(across) and self._inspection.move_focus(across)

    def _show(self, asked: AskedWords, found: Attribution, evidence: WordEvidence) -> None:
        branch, word = self._inspection.branch, asked.target[evidence.index]
        assert branch is not None
        later = [each for each in attribution.words_of(branch) if each.tokens[0] > word.tokens[-1]]
        self.words = [
            *(
                EvidenceWord(each, True, value)
                for each, value in zip(asked.source, evidence.source, strict=True)
            ),
            *(
                EvidenceWord(each, False, value)
                for each, value in zip(asked.target, evidence.prefix, strict=False)
            ),
            EvidenceWord(word, False, None, is_asked=True),
            *(EvidenceWord(each, False, None) for each in later),
        ]
        strongest = sorted(self.words, key=lambda each: -abs(each.value or 0.0))[:_MOST_FIGURES]
        largest = abs(strongest[0].value or 0.0)
        self._ceiling = max(largest, _FAINT)
        for each in strongest:
            if each.value and abs(each.value) >= _LEAST_FIGURE * largest:
                each.figure = signed(each.value)
        self.headline, self.reliance = (
            attribution.headline(asked, found, evidence),
            attribution.reliance(evidence),
        )
        self._caption = METHODS[found.question.method]
        if evidence.completeness_error is not None:
            self._caption += f", with a completeness error of {abs(evidence.completeness_error):.1%}"
        self.setAccessibleDescription(
            attribution.summary(asked, found, evidence, branch.trace.signature.model)
        )

    def _place(self, size: float) -> float:
        """Give each word its box, and return the height of all."""
        self._font = scaled(self.font(), size)
        metrics, line = QFontMetricsF(self._font), row_height(self._font)
        left = _MARGIN + text_width(scaled(self._font, 0.85), ["Translation"]) + line * 0.4
        top, self._sides = line * 1.5, []
        for name, is_source in (("Source", True), ("Translation", False)):
            words = [each for each in self.words if each.is_source == is_source]
            widths = [
                metrics.horizontalAdvance(each.word.label) + self._figure_width(each) + line * 0.4
                for each in words
            ]
            places = flow(widths, self.room.width() - left, backwards=self._is_backwards(is_source))
            for each, width, (row, x) in zip(words, widths, places, strict=True):
                each.box = QRectF(left + x, top + row * line * 1.3, width - 1, line * 1.2)
            self._sides.append((name, top))
            top += (places[-1][0] + 1 if places else 1) * line * 1.3 + line * 0.35
        return top - line * 0.35

    def _heading_fits(self) -> bool:
        headline = text_width(scaled(self._font, 1, bold=True), [self.headline])
        reliance = text_width(scaled(self._font, 0.92), [self.reliance])
        return headline + row_height(self._font) * 0.5 + reliance <= self.room.width() - _MARGIN

    def _figure_width(self, each: EvidenceWord) -> float:
        return text_width(scaled(self._font, 0.82, bold=True), [f" {each.figure}"]) if each.figure else 0.0

    def _is_backwards(self, is_source: bool) -> bool:
        started = self._inspection.trace.started if self._inspection.trace else None
        language = (
            "" if started is None else started.source_language if is_source else started.target_language
        )
        return bool(language) and languages.is_right_to_left(language)

    def _draw_word(self, painter: QPainter, each: EvidenceWord) -> None:
        colours, box, share = self.colours, each.box or QRectF(), (each.value or 0.0) / self._ceiling
        painter.setPen(pen(colours.selected, 2) if each.is_asked else NO_PEN)
        painter.setBrush(evidence_colour(colours, share) if each.value else Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(box, 3, 3)
        ink = colours.on_accent if abs(share) > 0.62 else colours.text
        if each.value is None and not each.is_asked:
            ink = colours.tint(colours.muted, 0.7).name()
        label = box.adjusted(0, 0, -self._figure_width(each), 0)
        painter.setFont(self._font)
        set_direction(painter, backwards=self._is_backwards(each.is_source))
        write(painter, label, each.word.label, ink, CENTRE)
        set_direction(painter, backwards=False)
        painter.setFont(scaled(self._font, 0.82, bold=True))
        write(painter, box.adjusted(label.width() - 1, 0, 1, 0), each.figure, ink, LEFT)

    def _word_at(self, point: QPointF) -> EvidenceWord | None:
        return next(
            (each for each in self.words if each.box and each.box.contains(point + self.offset)), None
        )
