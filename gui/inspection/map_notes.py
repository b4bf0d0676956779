"""The notes under the map's words: what each says, and how it is drawn."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen

from beamscope.engine.analysis.decision_map import DecisionMap
from beamscope.engine.analysis.folding import Strand
from beamscope.engine.analysis.narration import gap_text, margin_text
from beamscope.engine.analysis.phrases import PhrasePart
from beamscope.engine.analysis.race import Overtaking
from beamscope.engine.text.spelling import subword_label
from beamscope.gui.widgets.canvas import LEFT, NO_PEN, RIGHT, pen, write
from beamscope.gui.widgets.text import scaled
from beamscope.gui.widgets.theme import Colours

_LONGEST_RESULT, _LONGEST_DROPPED = 22, 8  # The room for a phrase, in ems.


@dataclass(frozen=True)
class Remark:
    subject: Strand | Overtaking
    token: int  # Of the winner.
    parts: tuple[PhrasePart, ...]
    before: str  # A result's rank.
    after: str  # The margin.
    style: str  # A key of `styles`.


def styles(colours: Colours) -> dict[str, tuple[QColor, QPen, str]]:
    """Each kind of note's fill, outline and ink."""
    return {
        "finished": (colours.tint(colours.finished, 0.13), pen(colours.finished, 1.2), colours.finished),
        "live": (QColor(colours.surface), pen(colours.accent, 1.2), colours.accent),
        "dropped": (colours.tint(colours.muted, 0.13), NO_PEN, colours.muted),
        "banned": (colours.tint(colours.alert, 0.1), NO_PEN, colours.alert),
        "given": (
            QColor(colours.surface),
            pen(colours.selected, 1.4, Qt.PenStyle.DashLine),
            colours.selected,
        ),
        "overtaking": (QColor(colours.surface), NO_PEN, colours.accent),
    }


def of_rival(decisions: DecisionMap, rival: Strand, *, nested: bool = False) -> Remark:
    """With `nested`, one that forks from another rival says only how it differs from that."""
    phrase = decisions.phrase(rival)
    is_variation = nested and rival.parent is not decisions.strands[0]
    parts = tuple(map(_legible, decisions.variation(rival).parts if is_variation else phrase.parts))
    parts = parts or (PhrasePart(_without_words(rival), "shared"),)
    if is_variation:
        parts = PhrasePart("↳", "shared"), *parts
    margin = "" if rival.margin is None else _figure(rival.margin)
    below = "" if rival.margin is None else ("−" if rival.margin >= 0 else "+") + gap_text(abs(rival.margin))
    before, after, style = "", f"out by {margin}" if margin else "out", "dropped"
    match rival.ending:
        case "finished" | "cut off":
            before = {None: rival.ending, 2: "runner-up"}.get(rival.rank, f"#{rival.rank}")
            after, style = below, "finished"
        case "live":
            after, style = below, "live"
        case "unfinished":
            after = f"stopped −{margin}"
        case "not drawn" if rival.margin is not None and rival.margin < 0:
            after = f"likelier by {margin}"
        case "banned":
            after, style = "banned", "banned"
        case "given":
            before, after, style = "yours", after if margin else "", "given"
    return Remark(rival, phrase.token, parts, before, after, style)


def of_overtaking(overtaking: Overtaking) -> Remark:
    text = f"▲ from {_figure(overtaking.deficit)} behind"
    return Remark(overtaking, overtaking.node.depth - 1, (), text, "", "overtaking")


def _legible(part: PhrasePart) -> PhrasePart:
    """A struck comma cannot be read, and an added word would pass for a replacement."""
    if part.kind == "added":
        return PhrasePart(f"+ {part.text}")
    is_mark = part.kind == "omitted" and not any(map(str.isalnum, part.text))
    return PhrasePart(f"without {part.text}") if is_mark else part


def _without_words(rival: Strand) -> str:
    """For a rival whose words do not differ, so far."""
    if rival.tip.piece.kind == "end":
        return "same text, other tokens"
    return subword_label(rival.nodes[0].piece).strip("▁") or "a new word"


def _figure(margin: float) -> str:
    return margin_text(abs(margin)) if abs(margin) >= 0.001 else gap_text(abs(margin))


class RemarkPainter:
    def __init__(self, font: QFont, colours: Colours, line_width: float) -> None:
        self._colours, self._line_width = colours, line_width
        self.styles = styles(colours)
        self._font, self._small, self._bold = font, scaled(font, 0.9), scaled(font, 0.9, bold=True)
        self._struck = QFont(font)
        self._struck.setStrikeOut(True)
        self._metrics = QFontMetricsF(font)
        self._small_metrics, self._bold_metrics = QFontMetricsF(self._small), QFontMetricsF(self._bold)
        self._space = self._metrics.height() * 0.25

    def width(self, remark: Remark) -> float:
        longest = _LONGEST_DROPPED if remark.style in ("dropped", "banned") else _LONGEST_RESULT
        phrase = sum(self._metrics.horizontalAdvance(part.text) + self._space for part in remark.parts)
        phrase = min(phrase, longest * self._metrics.height())
        return min(phrase + sum(self._ends(remark)) + self._space, self._line_width)

    def draw(self, painter: QPainter, remark: Remark, box: QRectF, *, backwards: bool) -> None:
        fill, outline, ink = self.styles[remark.style]
        painter.setBrush(fill)
        painter.setPen(outline)
        painter.drawRoundedRect(box, 4, 4)
        before, after = self._ends(remark)
        inner = box.adjusted(self._space, 0, -self._space, 0)
        painter.setFont(self._bold)
        write(painter, inner, remark.before, ink, LEFT)
        painter.setFont(self._small)
        write(painter, inner, remark.after, ink, RIGHT)
        room = inner.adjusted(before, 0, -after, 0)
        for part in self._fitting(remark.parts, room.width()):
            painter.setFont(self._struck if part.kind == "omitted" else self._font)
            colour = self._colours.text if part.kind == "own" else self._colours.muted
            write(
                painter,
                room,
                f"\u200f{part.text}\u200f" if backwards else part.text,
                colour,
                RIGHT if backwards else LEFT,
            )
            used = self._metrics.horizontalAdvance(part.text) + self._space
            room = room.adjusted(0, 0, -used, 0) if backwards else room.adjusted(used, 0, 0, 0)

    def _fitting(self, parts: tuple[PhrasePart, ...], room: float) -> Iterator[PhrasePart]:
        """The last ends in an ellipsis if there is more."""
        measure = self._metrics.horizontalAdvance
        for index, part in enumerate(parts):
            rest = sum(measure(each.text) + self._space for each in parts[index:]) - self._space
            if rest > room + 1 and measure(f"{part.text}  … …") > room:
                text = " ".join(each.text for each in parts[index:])
                yield replace(part, text=self._metrics.elidedText(text, Qt.TextElideMode.ElideRight, room))
                return
            yield part
            room -= measure(part.text) + self._space

    def _ends(self, remark: Remark) -> tuple[float, float]:
        """The room for what stands before the phrase, and after it."""
        before = self._bold_metrics.horizontalAdvance(remark.before) + self._space if remark.before else 0.0
        after = (
            self._small_metrics.horizontalAdvance(remark.after) + self._space * 1.5 if remark.after else 0.0
        )
        return before, after
