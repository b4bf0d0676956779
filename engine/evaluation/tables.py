"""The table of systems by metrics, and its forms for a terminal or a paper."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import regex

from beamscope.engine.evaluation.measures import DISTANCES, LOWER_IS_BETTER, TITLES, MetricColumn
from beamscope.engine.evaluation.significance import RESAMPLES, SEED
from beamscope.engine.storage.table import delimited

LEVEL = 0.05
FEW = 30  # Segments.
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "±": r"$\pm$", "↑": r"$\uparrow$", "↓": r"$\downarrow$",
    "–": "--", "[": "{[}", "*": "{*}",
}  # fmt: skip


@dataclass(frozen=True)
class MetricTable:
    rows: list[list[str]]  # The first holds the headings.
    best: set[tuple[int, int]]  # Row and column.
    signatures: list[str]
    method: str
    caveat: str  # What the scores leave out, or why they do not compare.

    @property
    def notes(self) -> list[str]:
        return [note for note in (self.caveat, self.method, *self.signatures) if note]


def figure(metric: str, value: float) -> str:
    return f"{value:z.{3 if metric in DISTANCES else 1}f}"


def heading(metric: str) -> str:
    return f"{TITLES[metric]} {'↓' if metric in LOWER_IS_BETTER else '↑'}"


def corpus_table(
    names: Mapping[int, str], columns: Sequence[MetricColumn], baseline: int | None, size: int
) -> MetricTable:
    """`size` is the number of segments in the test set."""
    tested = len(names) > 1
    rows, best = [["System", "Segments", *(heading(each.metric) for each in columns)]], set()
    for system, name in names.items():
        counts = dict.fromkeys(c.estimates[system].segments for c in columns if system in c.estimates)
        row = [" ".join(name.split()) + (" (baseline)" if tested and system == baseline else "")]
        row.append(" / ".join(f"{count:,}" for count in counts) or "–")
        rows.append(row + [_cell(column, system, baseline) for column in columns])
    for place, column in enumerate(columns, 2):
        if len(column.estimates) > 1 and column.same_segments:
            scores = {system: each.score for system, each in column.estimates.items()}
            top = (min if column.metric in LOWER_IS_BETTER else max)(scores.values())
            best |= {(row, place) for row, system in enumerate(names, 1) if scores.get(system) == top}
    caveat, least = "", min((e.segments for c in columns for e in c.estimates.values()), default=size)
    if not all(column.same_segments for column in columns):
        caveat = (
            "The systems cover different segments, so their scores cannot be compared directly. "
            "Each p-value uses only the segments that the system shares with the baseline."
        )
    elif least < size:
        caveat = f"{size - least:,} of the {size:,} segments lack an output or a reference, and are left out."
    if least < FEW:
        caveat = f"{caveat} With fewer than {FEW} segments, intervals and p-values mean little.".strip()
    method = f"± is half the 95% bootstrap interval ({RESAMPLES:,} resamples, seed {SEED})."
    if tested:
        method += f" p is from a paired bootstrap test against the baseline, and * marks p < {LEVEL}."
    return MetricTable(rows, best, [f"{TITLES[c.metric]}: {c.signature}" for c in columns], method, caveat)


def _cell(column: MetricColumn, system: int, baseline: int | None) -> str:
    if (estimate := column.estimates.get(system)) is None:
        return "–"
    text = f"{figure(column.metric, estimate.score)} ± {figure(column.metric, estimate.margin)}"
    p = None if baseline is None else column.p_values.get(baseline, {}).get(system)
    return text if p is None else f"{text} (p = {p:.3f}){'*' if p < LEVEL else ''}"


def as_text(table: MetricTable) -> str:
    widths = [max(map(len, column)) for column in zip(*table.rows, strict=True)]
    lines = ["   ".join(map(str.ljust, row, widths)).rstrip() for row in table.rows]
    return "\n".join([*lines, "", *table.notes, ""])


def as_markdown(table: MetricTable) -> str:
    def escaped(text: str) -> str:
        return regex.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", text)

    head, *body = (f"| {' | '.join(row)} |" for row in _marked(table, escaped, "**{}**"))
    rule = "|---" * len(table.rows[0]) + "|"
    return "\n".join([head, rule, *body, "", *(f"- {escaped(note)}" for note in table.notes), ""])


def as_latex(table: MetricTable) -> str:
    def escaped(text: str) -> str:
        return "".join(_LATEX.get(character, character) for character in text)

    head, *body = (" & ".join(row) + r" \\" for row in _marked(table, escaped, r"\textbf{{{}}}"))
    lines = [
        r"% Needs \usepackage{booktabs}",
        *(f"% {signature}" for signature in table.signatures),
        r"\begin{table*}",
        r"\centering\small",
        rf"\begin{{tabular}}{{lr{'l' * (len(table.rows[0]) - 2)}}}",
        *(r"\toprule", head, r"\midrule", *body, r"\bottomrule"),
        r"\end{tabular}",
        rf"\caption{{{escaped(f'{table.caveat} {table.method}'.strip())}}}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"


def as_tsv(table: MetricTable) -> str:
    return delimited([*table.rows, [], *([note] for note in table.notes)], "\t").replace("\r\n", "\n")


def _marked(table: MetricTable, escaped: Callable[[str], str], bold: str) -> list[list[str]]:
    return [
        [(bold if (r, c) in table.best else "{}").format(escaped(cell)) for c, cell in enumerate(row)]
        for r, row in enumerate(table.rows)
    ]


FORMS = {"text": as_text, "latex": as_latex, "markdown": as_markdown, "tsv": as_tsv}
