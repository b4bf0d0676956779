"""Before and after: the scores, and the sentences that changed most."""

from html import escape

from PySide6.QtWidgets import QFrame, QTextBrowser

from beamscope.engine.analysis.differences import differences
from beamscope.engine.registry.taught import SIGNIFICANT
from beamscope.engine.training.teaching.plan import Change, Outcome
from beamscope.gui.widgets.text import number
from beamscope.gui.widgets.theme import appearance


class Results(QTextBrowser):
    def __init__(self) -> None:
        super().__init__()
        self._outcome: Outcome | None = None
        self.setAccessibleName("Before and after")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.document().setDocumentMargin(10)
        appearance().changed.connect(self._write)

    def display(self, outcome: Outcome | None) -> None:
        if outcome is not self._outcome:
            self._outcome = outcome
            self._write()

    def _write(self) -> None:
        if (outcome := self._outcome) is None:
            self.clear()
            return
        rows = "".join(map(_change, outcome.changes))
        changes = (
            f"<p><b>The held-out sentences that changed most</b></p><table cellspacing='0'>{rows}</table>"
        )
        self.setHtml(_scores(outcome) + (changes if rows else "<p>No held-out translation changed.</p>"))


def _scores(outcome: Outcome) -> str:
    rows = [["", *map(_muted, ("Before", "After", "Change")), ""]]
    for title, metric in (("chrF", "chrf"), ("BLEU", "bleu")):
        before, after, p = (
            getattr(each, metric) for each in (outcome.before, outcome.after, outcome.p_values)
        )
        test = f"{'significant' if p < SIGNIFICANT else 'may be chance'}, p = {p:.3f}"
        rows.append([title, f"{before:.1f}", f"<b>{after:.1f}</b>", _signed(after - before, 1), _muted(test)])
    cells = (
        "".join(f"<td align='right' style='padding-right: 22px'>{cell}</td>" for cell in row) for row in rows
    )
    return f"<table>{''.join(f'<tr>{each}</tr>' for each in cells)}</table>"


def _change(change: Change) -> str:
    lines = [
        (f"{_signed(change.gain, 0)} chrF", f"<b>{escape(change.source)}</b>"),
        (_muted("Yours"), escape(change.reference)),
        (_muted("Before"), _marked(change.before, change.reference)),
        (_muted("After"), _marked(change.after, change.reference)),
    ]
    return "".join(
        f"<tr><td style='padding: {top}px 14px 0 0; white-space: pre'>{label}</td>"
        f"<td style='padding-top: {top}px'>{text}</td></tr>"
        for top, (label, text) in zip((10, 1, 1, 1), lines, strict=True)
    )


def _marked(text: str, reference: str) -> str:
    """The words that the reference lacks are tinted."""
    colours, parts, position = appearance().colours, [], 0
    tint = colours.tint(colours.doubt, 0.3).name()
    for start, end in differences(text, reference):
        parts += [
            escape(text[position:start]),
            f"<span style='background: {tint}'>{escape(text[start:end])}</span>",
        ]
        position = end
    return "".join(parts) + escape(text[position:])


def _signed(value: float, digits: int) -> str:
    colours = appearance().colours
    if round(value, digits) == 0:
        return number(value, digits)
    colour, sign = (colours.finished, "+") if value > 0 else (colours.alert, "")
    return f"<span style='color: {colour}'>{sign}{number(value, digits)}</span>"


def _muted(text: str) -> str:
    return f"<span style='color: {appearance().colours.muted}'>{text}</span>"
