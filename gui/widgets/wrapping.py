"""Wrapped plain text for a painter, with the words that differ from another text marked."""

from collections.abc import Sequence
from typing import Literal

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QFont, QTextCharFormat, QTextLayout, QTextOption

from beamscope.engine.events import Span
from beamscope.gui.widgets.text import Offsets
from beamscope.gui.widgets.theme import appearance

Style = Literal["underlined", "strong", "tinted", "struck", "muted"]
Styled = tuple[Span, Style]


def with_carets(text: str, changes: Sequence[Span]) -> tuple[str, list[Span]]:
    """The text with ‸ at each empty span, and the spans to mark in that."""
    marks: list[Span] = []
    for start, end in reversed(changes):
        if start == end:
            text = text[:start] + "‸" + text[start:]
            marks = [(a + 1, b + 1) for a, b in marks]
        marks.insert(0, (start, max(end, start + 1)))
    return text, marks


def wrapped(
    text: str,
    font: QFont,
    width: float,
    marks: Sequence[Span] = (),
    *,
    styles: Sequence[Styled] = (),
    backwards: bool = False,
    right: bool = False,
) -> QTextLayout:
    """The text laid out in lines. `marks` are underlined."""
    offsets, ranges = Offsets(text), []
    underlined: list[Styled] = [(span, "underlined") for span in marks]
    for (start, end), style in (*underlined, *styles):
        ranges.append(marked := QTextLayout.FormatRange())
        marked.start, marked.length = offsets.to_qt(start), offsets.to_qt(end) - offsets.to_qt(start)
        marked.format = _format(style)
    option = QTextOption(Qt.AlignmentFlag.AlignRight if right or backwards else Qt.AlignmentFlag.AlignLeft)
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    option.setTextDirection(Qt.LayoutDirection.RightToLeft if backwards else Qt.LayoutDirection.LeftToRight)
    face = QFont(font)
    face.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)  # Widths as in an exported SVG.
    layout = QTextLayout(text.replace("\n", "\u2028"), face)
    layout.setTextOption(option)
    layout.setFormats(ranges)
    layout.beginLayout()
    top = 0.0
    while (line := layout.createLine()).isValid():
        line.setLineWidth(width)
        line.setPosition(QPointF(0, top))
        top += line.height()
    layout.endLayout()
    return layout


def _format(style: Style) -> QTextCharFormat:
    colours, result = appearance().colours, QTextCharFormat()
    result.setForeground(QColor(colours.muted if style in ("struck", "muted") else colours.selected))
    result.setFontUnderline(style == "underlined")
    result.setFontStrikeOut(style == "struck")
    if style in ("strong", "tinted"):
        result.setFontWeight(QFont.Weight.DemiBold)
    if style in ("tinted", "struck"):
        result.setBackground(colours.tint(colours.selected, 0.2 if style == "tinted" else 0.1))
    return result
