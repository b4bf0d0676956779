"""Ranked hypotheses as lines of styled text. Each is worked out when first seen, since a beam may be wide."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from beamscope.engine.analysis.contrast import Difference, Wording, contrast
from beamscope.engine.analysis.excerpt import excerpt
from beamscope.engine.analysis.units import Branch
from beamscope.engine.events import Span
from beamscope.engine.trace import Trace
from beamscope.gui.widgets.wrapping import Style, Styled

_LONGEST_STRUCK = 24  # Characters. A longer omission is only marked, and can be read in the best row.
_BREAKS = str.maketrans("\n\r\t", "⏎⏎⇥")


@dataclass(frozen=True)
class _Mark:
    span: Span
    node: int
    style: Style
    omitted: str = ""  # What the best has, where the span is empty.


@dataclass
class Line:
    text: str = ""
    styles: list[Styled] = field(default_factory=list)
    forks: list[tuple[Span, int]] = field(default_factory=list)  # Each difference, and its first token.

    def add(self, text: str, style: Style | None = None, fork: int | None = None) -> None:
        span = len(self.text), len(self.text) + len(text)
        self.text += text.translate(_BREAKS)
        if style:
            self.styles.append((span, style))
        if fork is not None:
            self.forks.append((span, fork))


class HypothesisLines:
    def __init__(self, trace: Trace | None, tips: Sequence[int], rivals: int) -> None:
        """The best row shows its side of the differences of the next `rivals` rows, and of the chosen one."""
        self._trace, self._tips, self._rivals = trace, tips, rivals
        self._compared = 1
        self._wordings: dict[int, Wording] = {}
        self._differences: dict[int, list[Difference]] = {}

    def compare_with(self, row: int) -> None:
        """Name the row whose differences stand out in the best row."""
        self._compared = row

    def wording(self, row: int) -> Wording:
        if row not in self._wordings:
            assert self._trace is not None
            self._wordings[row] = Wording(Branch(self._trace, self._tips[row]))
        return self._wordings[row]

    def differences(self, row: int) -> list[Difference]:
        if row not in self._differences:
            self._differences[row] = contrast(self.wording(row), self.wording(0))
        return self._differences[row]

    def line(self, row: int, context: int | None) -> Line:
        """A row, with `context` words on either side of each difference. None keeps all."""
        text, line = self.wording(row).text, Line()
        if not text:
            return Line("(empty)")
        marks = self._own_marks(row) if row else self._best_marks()
        for part in excerpt(text, [mark.span for mark in marks], context if marks else None):
            if part.mark is not None:
                _add_mark(line, text, marks[part.mark])
            elif part.kind == "elided":
                line.add("…", "muted")
            else:
                line.add(text[slice(*part.span)])
        if notes := dict.fromkeys(each.note for each in self.differences(row) if each.note):
            line.add(f"  \u2066({'; '.join(notes)})\u2069", "muted")
        return line

    def _own_marks(self, row: int) -> list[_Mark]:
        best = self.wording(0).text
        return [
            _Mark(each.own.span, each.own.node, "tinted", best[slice(*each.other.span)])
            for each in self.differences(row)
        ]

    def _best_marks(self) -> list[_Mark]:
        """The best's side of the others' differences. Where they overlap, the higher row's goes first."""
        rows = [row for row in (self._compared, *range(1, self._rivals + 1)) if row < len(self._tips)]
        marks: dict[Span, _Mark] = {}
        for row in dict.fromkeys(rows):
            style: Style = "tinted" if row == self._compared else "strong"
            for each in self.differences(row):
                for span in _uncovered(each.other.span, sorted(marks)):
                    marks[span] = _Mark(span, each.other.node, style)
        return [marks[span] for span in sorted(marks)]


def _uncovered(span: Span, covered: Sequence[Span]) -> list[Span]:
    """The parts of a span outside those that are covered, which are in order."""
    start, end = span
    if start == end:
        return [] if any(a <= start <= b for a, b in covered) else [span]
    parts = []
    for a, b in covered:
        if start <= b and a < end:
            parts.append((start, a))
            start = b
    return [(a, b) for a, b in (*parts, (start, end)) if a < b]


def _add_mark(line: Line, text: str, mark: _Mark) -> None:
    start, end = mark.span
    if start < end:
        own = text[start:end]
        line.add(_spaces_shown(own) if mark.style == "tinted" else own, mark.style, mark.node)
    elif any(each.isalnum() for each in mark.omitted) and len(mark.omitted) <= _LONGEST_STRUCK:
        if mark.omitted[0].isalnum() and line.text[-1:].strip():
            line.add(" ")
        line.add(mark.omitted, "struck", mark.node)
        if text[start : start + 1].isalnum():
            line.add(" ")
    elif mark.style == "tinted":
        line.add("\u00a0‸\u00a0", mark.style, mark.node)  # Padded, or it passes for a comma.


def _spaces_shown(text: str) -> str:
    """A difference that is only spaces would be invisible."""
    text = text.translate(_BREAKS)
    return "␣" * len(text) if text.isspace() else text
