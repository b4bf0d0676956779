"""Runs side by side, each set against the first."""

from collections.abc import Callable, Sequence

from beamscope.engine import languages
from beamscope.engine.analysis.differences import differences
from beamscope.engine.analysis.narration import percent
from beamscope.engine.analysis.runs import TokenChoice, effort, fork
from beamscope.engine.analysis.settings import differing, signature_line
from beamscope.engine.decoding import STRATEGIES
from beamscope.engine.events import Stop
from beamscope.engine.text.counting import counted
from beamscope.engine.trace import Trace
from beamscope.gui.export.figure import Caption, quoted
from beamscope.gui.widgets.grid import Cell, Grid
from beamscope.gui.widgets.text import number

_INVITATION = (
    "Pin a run, change the strategy, a setting, the model or the text, and pin again. "
    "The runs stand side by side here."
)
_KEY = (
    "What is underlined differs from run 1; ‸ marks words left out. log p is in nats. "
    "Brackets give the change from run 1, where model, input and measure are the same."
)
_VERDICTS = {Stop.PROVEN: "proven the most probable", Stop.BUDGET: "not proven: the budget ran out"}


class RunsView(Grid):
    def __init__(self) -> None:
        super().__init__(by_column=True)
        self._runs: Sequence[Trace] = ()
        self.setAccessibleName("Pinned runs")

    def show_runs(self, runs: Sequence[Trace], invitation: str = _INVITATION) -> None:
        self._runs, self.message = list(runs), "" if runs else invitation
        self.display(_rows(runs) if runs else (), range(1, len(runs) + 1), _KEY)

    def caption(self) -> Caption:
        source = shared_source(self._runs)
        shared = signature_line(*self._runs) if self._runs else ""
        return Caption("Runs side by side", [source] if source else [], shared and f"In every run: {shared}")


def shared_source(runs: Sequence[Trace]) -> str:
    """A line that quotes the source, if all have the same."""
    return quoted("Source", runs[0].source) if len({run.source for run in runs}) == 1 else ""


def figure(value: float, digits: int) -> str:
    """Format a number, with more digits for a score that a strong length penalty has made tiny."""
    return f"{value:.2g}".replace("-", "−") if digits > 2 and 0 < abs(value) < 0.01 else number(value, digits)


def text_cell(text: str, reference: str, language: str, size: float = 1.0) -> Cell:
    """A text, with what the reference does not have marked."""
    text = " ".join(text.split())
    backwards = bool(language) and languages.is_right_to_left(language)
    changes = differences(text, reference) if text else ()
    return Cell(text or "(empty)", size=size, changes=changes, backwards=backwards)


def _rows(runs: Sequence[Trace]) -> list[list[Cell]]:
    first = runs[0]

    def row(name: str, tip: str, cell: Callable[[Trace], Cell | str]) -> list[Cell]:
        cells = (each if isinstance(each, Cell) else Cell(each) for each in map(cell, runs))
        return [Cell(name, "muted", tip=tip), *cells]

    titles = [f"{n}  {_title(run)}" for n, run in enumerate(runs, 1)]
    apart = {label: values for label, values in differing(runs).items() if label != "Strategy"}
    rows = [
        [Cell("Run", "muted"), *(Cell(title, size=1.1, bold=True) for title in titles)],
        [Cell("Settings that differ", "muted"), *(_settings(apart, index) for index in range(len(runs)))],
        row(
            "Source",
            "",
            lambda run: (
                ""
                if shared_source(runs)
                else text_cell(run.source, first.source, run.started.source_language)
            ),
        ),
        row(
            "Output",
            "",
            lambda run: text_cell(run.best.text, first.best.text, run.started.target_language, 1.2),
        ),
        row(
            "Diverges",
            "The first word that differs from run 1, with each word's probability in its own run.",
            lambda run: Cell("the baseline", "muted") if run is first else _divergence(run, first),
        ),
        row(
            "log p",
            "The model's own log-probability of the output, in nats.",
            lambda run: _against(run.best.log_prob, first.best.log_prob, 2, _same_question(run, first)),
        ),
        row(
            "Score",
            "What the run's strategy ranks by. Scores of different strategies or penalties do not compare.",
            lambda run: _against(run.best.score, first.best.score, 3, _same_ranking(run, first)),
        ),
        row("Length", "With the end of the sentence.", lambda run: _counted(len(run.best.tokens), "token")),
        row(
            "Candidates evaluated",
            "The beginnings for which the model scored every next token. Each is one row of its work.",
            _evaluated,
        ),
        row(
            "Nodes in the tree",
            "Kept, finished, pruned and banned.",
            lambda run: f"{spent.nodes:,}" if (spent := effort(run)) else "",
        ),
        row("Optimum", "", lambda run: _VERDICTS.get(run.finished.stop, "") if run.finished else ""),
        row(
            "Time",
            "Of one run, with its recording. It varies with what else the computer is doing.",
            lambda run: f"{number(run.finished.seconds)} s" if run.finished else "",
        ),
    ]
    return [cells for cells in rows if any(cell.text for cell in cells[1:])]


def _title(run: Trace) -> str:
    decoding = run.signature.decoding
    return STRATEGIES[decoding.strategy].label + (", heads off" if decoding.heads_off else "")


def _same_question(run: Trace, first: Trace) -> bool:
    """Other heads make another model. What that changes shows only in the probability of the same text."""
    a, b = ((t.signature.model, t.started.model_input, t.started.target_language) for t in (run, first))
    has_same_heads = run.signature.decoding.heads_off == first.signature.decoding.heads_off
    return run is not first and a == b and (has_same_heads or run.best.text == first.best.text)


def _same_ranking(run: Trace, first: Trace) -> bool:
    """Whether two runs' scores can be compared. Only the beam width is known not to affect that."""
    return _same_question(run, first) and differing([run, first]).keys() <= {"Width", "N-best"}


def _against(value: float, baseline: float, digits: int, compares: bool) -> str:
    if not compares:
        return figure(value, digits)
    change = round(value - baseline, digits)
    return f"{figure(value, digits)}  ({'+' if change > 0 else ''}{number(change, digits)})"


def _divergence(run: Trace, first: Trace) -> Cell | str:
    found = fork(run.best, first.best)
    if found is None:
        return Cell("nowhere: the same words", "muted")
    return f"at word {found.shared + 1}: {_choice(found.ours)} in place of {_choice(found.theirs)}"


def _choice(choice: TokenChoice | None) -> str:
    return f"“\u2068{choice.text}\u2069”\xa0({percent(choice.log_prob)})" if choice else "the end"


def _evaluated(run: Trace) -> Cell | str:
    spent = effort(run)
    if spent is None:
        return Cell("not recorded", "muted")
    return f"{spent.extended:,} in {_counted(spent.steps, 'step')}"


def _counted(count: int, noun: str) -> str:
    return counted(count, noun).replace(" ", "\xa0", 1)  # A cell's text wraps.


def _settings(apart: dict[str, list[str | None]], index: int) -> Cell:
    """A run's settings, one to a line, marked where the first run has another value."""
    lines, changes, start = [], [], 0
    for label, values in apart.items():
        if values[index] is not None:
            lines.append(line := f"{label}: {values[index]}")
            if values[index] != values[0]:
                changes.append((start + len(label) + 2, start + len(line)))
            start += len(line) + 1
    return Cell("\n".join(lines), changes=changes)
