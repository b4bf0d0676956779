"""BLEU, worked through for one sentence."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen

from beamscope.engine.evaluation.measures import BleuExplained, Fate, Precision
from beamscope.engine.text.counting import counted
from beamscope.gui.widgets.canvas import LEFT, Canvas, pen, text_width, write
from beamscope.gui.widgets.key import Key
from beamscope.gui.widgets.text import scaled, tooltip
from beamscope.gui.widgets.theme import appearance

_MEANINGS: dict[Fate, str] = {
    "matched": "matched",
    "clipped": "clipped: more often than in any one reference",
    "unmatched": "not matched",
}
# Of the text. The first that needs no scrolling is used.
_SIZES = (1.4, 1.3, 1.2, 1.1, 1.0, 0.92, 0.85, 0.78, 0.72, 0.66)
_SMALLEST = 0.78  # Of the normal text size.
_LONGEST_FITTED = 60  # Tokens.


class BleuView(Canvas):
    """The arithmetic, and then a row of chips for each reference and each order of n-grams."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("BLEU explained")
        self.explained: BleuExplained | None = None
        self._is_right_to_left = False
        self._chips: list[tuple[QRectF, str, Fate]] = []
        self._labels: list[tuple[QRectF, str, bool]] = []  # The last says whether it is stressed.
        self._key, self._font = QRectF(), self.font()
        appearance().changed.connect(self.rearrange)

    def display(
        self, explained: BleuExplained | None, message: str = "", *, right_to_left: bool = False
    ) -> None:
        self.explained, self._is_right_to_left = explained, right_to_left
        self.message = "" if explained else message or " "
        self.setAccessibleDescription(" ".join(arithmetic(explained)) if explained else message)
        self.rearrange()

    def arrange(self) -> QSizeF:
        if self.explained is None:
            self._chips, self._labels = [], []
            return QSizeF()
        is_long = self.explained.length > _LONGEST_FITTED
        if self.is_exporting or is_long:
            return self._lay_out(self.explained, 1.0)
        for size in (each for each in _SIZES if each * appearance().zoom >= _SMALLEST or each == 1):
            needed = self._lay_out(self.explained, size)
            if needed.height() <= self.room.height() and needed.width() <= self.room.width():
                break
        return needed

    def _lay_out(self, found: BleuExplained, size: float) -> QSizeF:
        self._chips, self._labels, self._font = [], [], scaled(self.font(), size)
        em, bold = self.em * size, scaled(self._font, 1, bold=True)
        shares = [_share(each) for each in found.precisions]
        sum_left = text_width(self._font, ["Brevity penalty"]) + em * 1.2
        name_width = (
            text_width(self._font, ["Reference 00" if len(found.references) > 1 else "Reference"]) + em * 1.2
        )
        left = name_width + text_width(bold, [*shares, "000 tokens"]) + em * 0.5
        right, y = max(self.room.width(), left + em * 12), em * 0.4
        widest = right
        for name, text in zip(("BLEU", "Brevity penalty"), arithmetic(found)[::-1], strict=True):
            width = text_width(bold, [text])
            self._labels.append((QRectF(em * 0.5, y, sum_left, em * 1.25), name, False))
            self._labels.append((QRectF(sum_left, y, width, em * 1.25), text, name == "BLEU"))
            y, widest = y + em * 1.3, max(widest, sum_left + width)
        rows: list[tuple[str, str, Sequence[tuple[str, Fate]]]] = [
            (
                f"Reference {number}" if len(found.references) > 1 else "Reference",
                counted(len(tokens), "token"),
                [(token, "matched" if used else "unmatched") for token, used in tokens],
            )
            for number, tokens in enumerate(found.references, 1)
        ]
        rows += [(f"{n}-grams", shares[n - 1], each.ngrams) for n, each in enumerate(found.precisions, 1)]
        for index, (name, share, chips) in enumerate(rows):
            if index in (0, len(found.references)):
                y += em * 0.4
            self._labels.append((QRectF(em * 0.5, y, name_width, em * 1.25), name, False))
            self._labels.append((QRectF(name_width, y, left - name_width, em * 1.25), share, "gram" in name))
            y = self._flow(chips, left, right, y, em) + em * 0.3
        self._key = QRectF(em * 0.5, y, max(right, self.em * 40), self.em * 1.2)
        return QSizeF(widest, self._key.bottom())

    def draw(self, painter: QPainter) -> None:
        colours = self.colours
        painter.save()
        painter.translate(-self.offset)
        for area, text, stressed in self._labels:
            painter.setFont(scaled(self._font, 1, bold=stressed))
            write(painter, area, text, colours.text if stressed else colours.muted, LEFT)
        for area, text, fate in self._chips:
            fill, outline = self._look(fate)
            painter.setBrush(fill)
            painter.setPen(outline)
            painter.drawRoundedRect(area, 4, 4)
            font = QFont(self._font)
            font.setStrikeOut(fate == "clipped")
            painter.setFont(font)
            write(painter, area, text, colours.muted if fate == "unmatched" else colours.text)
        Key(self, painter, self._key).boxes([(*self._look(fate), text) for fate, text in _MEANINGS.items()])
        painter.restore()

    def describe(self, point: QPointF) -> str:
        under = (
            tooltip(t, _MEANINGS[fate]) for area, t, fate in self._chips if area.contains(point + self.offset)
        )
        return next(under, "")

    def _flow(
        self, chips: Sequence[tuple[str, Fate]], left: float, right: float, y: float, em: float
    ) -> float:
        """Returns where the last line ends."""
        x = left
        for text, fate in chips:
            width = min(text_width(self._font, [text]) + em * 0.6, right - left)
            if x + width > right:
                x, y = left, y + em * 1.45
            start = left + right - x - width if self._is_right_to_left else x
            self._chips.append((QRectF(start, y, width, em * 1.25), text, fate))
            x += width + em * 0.25
        return y + em * 1.25

    def _look(self, fate: Fate) -> tuple[QColor, QPen]:
        colours = self.colours
        if fate == "matched":
            return colours.tint(colours.finished, 0.22), pen(colours.finished, 1.6)
        if fate == "clipped":
            return colours.tint(colours.doubt, 0.28), pen(colours.doubt, 1.6, Qt.PenStyle.DashLine)
        return QColor(colours.surface), pen(colours.tint(colours.muted, 0.5))


def arithmetic(found: BleuExplained) -> tuple[str, str]:
    """How the brevity penalty and the score come about."""
    ours, theirs = found.length, found.reference_length
    if not ours:
        return "0, as the output is empty", "0"
    brevity = f"1, as the output ({ours}) is not shorter than the closest reference ({theirs})"
    if ours < theirs:
        brevity = f"exp(1 − {theirs}/{ours}) = {found.brevity_penalty:.3f}, as the output is too short"
    if not found.precisions[0].matched:
        return brevity, "0, as nothing is matched"
    used = [f"{each.percent:.1f}" for each in found.precisions if each.ngrams]
    mean = f"({' × '.join(used)})" + ("", "^(1/2)", "^(1/3)", "^(1/4)")[len(used) - 1]
    return brevity, f"{found.brevity_penalty:.3g} × {mean} = {found.score:.1f}"


def _share(precision: Precision) -> str:
    if not precision.ngrams:
        return "none: left out"
    link = "=" if precision.matched or not precision.percent else "smoothed to"
    return f"{precision.matched}/{len(precision.ngrams)} {link} {precision.percent:.1f}%"
