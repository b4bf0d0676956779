"""Wrapped plain text for a painter, with the words that differ from another text marked."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QFont, QTextCharFormat, QTextLayout, QTextOption

from beamscope.engine.events import Span
from beamscope.gui.widgets.text import Offsets
from beamscope.gui.widgets.theme import appearance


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
    backwards: bool = False,
    right: bool = False,
) -> QTextLayout:
    offsets, style = Offsets(text), QTextCharFormat()
    style.setForeground(QColor(appearance().colours.selected))
    style.setFontUnderline(True)
    ranges = []
    for start, end in marks:
        ranges.append(marked := QTextLayout.FormatRange())
        marked.start, marked.length = offsets.to_qt(start), offsets.to_qt(end) - offsets.to_qt(start)
        marked.format = style
    option = QTextOption(Qt.AlignmentFlag.AlignTrailing if right else Qt.AlignmentFlag.AlignLeading)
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
