"""An experiment's figure: its charts side by side, over one test sentence as each system translated it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from statistics import fmean

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter

from beamscope.engine.analysis.experiment import ChartName, Curve, ExperimentName, Outcome, Result
from beamscope.engine.training import experiments
from beamscope.gui.export.figure import Caption
from beamscope.gui.lab.charts import Bars, Chart, Lines, Map, Tips
from beamscope.gui.widgets.canvas import LEFT, RIGHT, Canvas, text_width, write
from beamscope.gui.widgets.text import scaled, tooltip
from beamscope.gui.widgets.wrapping import wrapped

_FIGURES: dict[ExperimentName, tuple[ChartName, ...]] = {
    "bottleneck": ("length", "curves"),
    "reversal": ("length", "curves"),
    "multilingual": ("sharing", "start", "curves"),
    "zero-shot": ("right", "wrong-language", "map"),
}
_STARTS = (experiments.BILINGUAL, experiments.FROM_MULTILINGUAL, experiments.FROM_DENOISER)
_LEAST_CHARTS = 13  # Ems of height that the charts keep. The example is left out before they shrink further.


def curves_chart(curves: Iterable[Curve], last: int = 0) -> Lines:
    """A system may have a curve for each seed. The axis reaches at least step `last`."""
    series: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for curve in curves:
        for step, share in curve.points:
            series[curve.system][step].append(share)
            last = max(last, step)
    return Lines("Held-out sentences wholly right, while it learns", "Training steps", series, last)


def chart_of(name: ChartName, outcomes: Sequence[Outcome]) -> Chart | None:
    """None for a map that the outcomes lack. A map is the first seed's, since each seed has its own space."""
    first = outcomes[0]

    def shares(system: str, value: Callable[[Result], float], length: int | None = None) -> list[float]:
        return [fmean(map(value, found)) for each in outcomes if (found := each.of(system, length))]

    def bars(systems: Iterable[str], field: str = "right") -> dict[str, list[float]]:
        return {each: shares(each, attrgetter(field)) for each in systems if first.of(each)}

    match name:
        case "length":
            series = {
                system: {
                    each.length: shares(system, attrgetter("right"), each.length) for each in first.of(system)
                }
                for system in first.systems
            }
            longest = max(each.length for each in first.results)
            return Lines("Fresh lists wholly right, by length", "Numbers in the list", series, longest, True)
        case "curves":
            return curves_chart(curve for each in outcomes for curve in each.curves)
        case "sharing":
            return Bars(
                "Unseen numbers right, by what is learnt together",
                bars(arm.name for arm in experiments.SHARING),
            )
        case "start":
            return Bars("Unseen numbers right, by where training starts", bars(arm.name for arm in _STARTS))
        case "right":
            return Bars("German to French and back: wholly right", bars(first.systems))
        case "wrong-language":
            return Bars("With a subword in the wrong language", bars(first.systems, "wrong_language"), True)
        case "map":
            title = f"Sentence vectors: {experiments.ALL_OTHER_PAIRS.name.lower()}, seed {first.seed}"
            return Map(title, first.map) if first.map else None


def outcome_caption(outcomes: Sequence[Outcome]) -> Caption:
    experiment = experiments.EXPERIMENTS[outcomes[0].experiment]
    lines = (
        f"Seed {each.seed}: " + "; ".join(f"{arm}: {run}" for arm, run in each.runs.items())
        for each in outcomes
    )
    return Caption(experiment.title, [experiment.question], "\n".join(lines))


class OutcomeView(Canvas):
    PAGE = (62, 27)

    def __init__(self) -> None:
        super().__init__()
        self.charts: list[Chart] = []
        self.example: list[tuple[str, str]] = []  # Labels and texts.
        self._note = ""
        self._tips: Tips = []
        self.setAccessibleName("Figure of the experiment")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def display(self, outcomes: Sequence[Outcome], names: Sequence[ChartName] = ()) -> None:
        """One experiment, on one seed or several. With no `names`, all the charts of its figure."""
        first = outcomes[0]
        charts = [
            chart for name in names or _FIGURES[first.experiment] if (chart := chart_of(name, outcomes))
        ]
        systems = dict.fromkeys(name for each in charts if not isinstance(each, Map) for name in each.series)
        results = [max(found, key=attrgetter("length")) for each in systems if (found := first.of(each))]
        note = f"The mean of {len(outcomes)} seeds. Thin lines and dots are single seeds."
        self.show_charts(charts, _example(results), note if len(outcomes) > 1 and systems else "")

    def show_charts(
        self, charts: Sequence[Chart], example: Sequence[tuple[str, str]] = (), note: str = ""
    ) -> None:
        self.charts, self.example, self._note, self.message = list(charts), list(example), note, ""
        self.rearrange()

    def arrange(self) -> QSizeF:
        return self.room

    def draw(self, painter: QPainter) -> None:
        em = self.em
        area = QRectF(QPointF(em * 0.6, em * 0.3), self.room - QSizeF(em * 0.6, em * 0.3))
        painter.setFont(scaled(self.font(), 0.9))
        if self._note:
            write(
                painter,
                QRectF(area.left(), area.bottom() - em, area.width(), em),
                self._note,
                self.colours.muted,
                RIGHT,
            )
            area.adjust(0, 0, 0, -em)
        area.adjust(0, 0, 0, -self._draw_example(painter, area))
        self._tips = []
        for chart, box in zip(self.charts, _boxes(area, self.charts, em), strict=True):
            painter.setFont(scaled(self.font(), 1.0, bold=True))
            write(
                painter, QRectF(box.topLeft(), QSizeF(box.width(), em)), chart.title, self.colours.text, LEFT
            )
            painter.setFont(scaled(self.font(), 0.9))
            if isinstance(chart, Map) or chart.series:
                self._tips += chart.draw(painter, box.adjusted(0, em * 1.3, 0, 0))

    def describe(self, point: QPointF) -> str:
        near = [(away, text) for at, text in self._tips if (away := (at - point).manhattanLength()) < self.em]
        return tooltip(*(text for _, text in sorted(near)[:3])) if near else ""

    def _draw_example(self, painter: QPainter, area: QRectF) -> float:
        """Along the bottom, in two columns if its texts are short. It returns the height that it took."""
        em, font = self.em, painter.font()
        labels = text_width(font, [label for label, _ in self.example]) + em * 0.6
        is_short = labels + text_width(font, [text for _, text in self.example]) + em < area.width() / 2
        columns = 2 if is_short else 1
        width = area.width() / columns
        texts = [wrapped(text, font, max(width - labels, em)) for _, text in self.example]
        rows = -(-len(texts) // columns)
        heights = [each.boundingRect().height() for each in texts]
        height = sum(heights[:rows])
        if not texts or area.height() - height < em * _LEAST_CHARTS:
            return 0
        for index, ((label, _), text) in enumerate(zip(self.example, texts, strict=True)):
            column, row = divmod(index, rows)
            corner = QPointF(area.left() + width * column, area.bottom() - height + sum(heights[:row]))
            line = QSizeF(labels - em * 0.5, painter.fontMetrics().height())
            write(painter, QRectF(corner, line), label, self.colours.muted, RIGHT)
            painter.setPen(QColor(self.colours.text))
            text.draw(painter, corner + QPointF(labels, 0))
        return height + em * 0.8


def _example(results: Sequence[Result]) -> list[tuple[str, str]]:
    if not results:
        return []
    outputs = (
        (each.system, f"{each.output or '(empty)'}  {'✓' if each.output == each.reference else '✗'}")
        for each in results
    )
    return [("Source", results[0].source), ("Reference", results[0].reference), *outputs]


def _boxes(area: QRectF, charts: Sequence[Chart], em: float) -> list[QRectF]:
    """Side by side, except that the first two of three share a column."""
    columns = min(len(charts), 2) or 1
    width = (area.width() - em * 1.5 * (columns - 1)) / columns
    left, right = (QRectF(x, area.top(), width, area.height()) for x in (area.left(), area.right() - width))
    if len(charts) < 3:
        return [left, right][: len(charts)]
    height = (area.height() + em * 0.6) / (len(charts) - 1)
    stacked = (
        QRectF(left.left(), left.top() + height * row, width, height - em * 0.6)
        for row in range(len(charts) - 1)
    )
    return [*stacked, right]
