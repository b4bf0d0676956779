"""What the labels say about each system."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from beamscope.engine.evaluation.records import Error, Label, System
from beamscope.engine.evaluation.sheet import Outputs, Sheet

METHOD = (
    "MQM is the mean penalty per labelled segment, so lower is better: major 5, minor 1, "
    "minor punctuation 0.1, non-translation 25, averaged over raters first."
)
ALL = "All errors"
_WEIGHTS = {"Critical": 5.0, "Major": 5.0, "Minor": 1.0, "Neutral": 0.0}


@dataclass(frozen=True)
class Summary:
    system: System
    penalties: dict[int, float]  # By labelled segment, as are the next two.
    adequacies: dict[int, float]
    fluencies: dict[int, float]
    errors: dict[tuple[str, str], Counter[int]]  # By category and severity, then by segment; of all raters.

    @property
    def mqm(self) -> float | None:
        return _mean(self.penalties.values())

    @property
    def adequacy(self) -> float | None:
        return _mean(self.adequacies.values())

    @property
    def fluency(self) -> float | None:
        return _mean(self.fluencies.values())


class SummaryRow(NamedTuple):
    """A row of the summary's table, with a text and the segments behind it for each system."""

    name: str
    texts: list[str]
    segments: list[list[int]]
    is_total: bool = True

    @property
    def is_count(self) -> bool:
        return self.name == ALL or not self.is_total


def weight(error: Error) -> float:
    """Freitag et al. (2021). They have no critical errors, which count as major here."""
    category, severity = error.category.casefold(), error.severity.capitalize()
    if category.startswith("non-translation") and severity != "Neutral":
        return 25.0
    return 0.1 if (category, severity) == ("fluency/punctuation", "Minor") else _WEIGHTS.get(severity, 0.0)


def penalty(label: Label) -> float:
    return sum(map(weight, label.errors))


def summarise(outputs: Outputs) -> Summary:
    def means(value: Callable[[Label], float | None]) -> dict[int, float]:
        found = {segment: _mean(map(value, own.values())) for segment, own in sorted(outputs.labels.items())}
        return {segment: mean for segment, mean in found.items() if mean is not None}

    errors: dict[tuple[str, str], Counter[int]] = defaultdict(Counter)
    for segment, labels in outputs.labels.items():
        for error in (error for label in labels.values() for error in label.errors):
            errors[error.category, error.severity.capitalize()][segment] += 1
    ratings = means(lambda label: label.adequacy), means(lambda label: label.fluency)
    return Summary(outputs.system, means(penalty), *ratings, dict(errors))


def summaries(sheet: Sheet) -> list[Summary]:
    """Of the systems that have labels, best first."""
    labelled = (summarise(outputs) for outputs in sheet.systems.values() if outputs.labels)
    return sorted(labelled, key=lambda summary: summary.mqm or 0)


def severities(found: Sequence[Summary]) -> list[str]:
    """Gravest first."""
    used = {"Major", "Minor", *(severity for summary in found for _, severity in summary.errors)}
    return [each for each in _WEIGHTS if each in used] + sorted(used - set(_WEIGHTS))


def caption(found: Sequence[Summary], shown: Sequence[str]) -> str:
    counts = f"Errors are counted over all raters: {' / '.join(shown).lower()}."
    unknown = [each for each in severities(found) if each not in _WEIGHTS]
    return f"{counts} {METHOD}" + (f" Without a weight: {', '.join(unknown)}." if unknown else "")


def lines(found: Sequence[Summary], shown: Sequence[str]) -> list[SummaryRow]:
    """The scores, then the errors of the severities shown, the commonest category first."""
    labelled = [list(each.penalties) for each in found]
    table = [SummaryRow("Labelled segments", [str(len(own)) for own in labelled], labelled)]
    for name, values, segments in (
        ("MQM score", [x.mqm for x in found], [[i for i, p in x.penalties.items() if p] for x in found]),
        ("Adequacy, 1 to 5", [x.adequacy for x in found], [list(x.adequacies) for x in found]),
        ("Fluency, 1 to 5", [x.fluency for x in found], [list(x.fluencies) for x in found]),
    ):
        if any(value is not None for value in values):
            table.append(
                SummaryRow(name, ["–" if value is None else f"{value:.2f}" for value in values], segments)
            )
    totals: Counter[str] = Counter()
    for summary in found:
        for (category, severity), counts in summary.errors.items():
            if severity in shown:
                totals[category] += counts.total()

    def counted(name: str, categories: Sequence[str], is_total: bool) -> SummaryRow:
        texts, segments = [], []
        for summary in found:
            own = [[summary.errors.get((c, severity), Counter()) for c in categories] for severity in shown]
            texts.append(" / ".join(str(sum(counts.total() for counts in each)) for each in own))
            segments.append(sorted({segment for each in own for counts in each for segment in counts}))
        return SummaryRow(name, texts, segments, is_total)

    ranked = sorted(totals, key=lambda category: (-totals[category], category))
    return [*table, counted(ALL, ranked, True), *(counted(each, [each], False) for each in ranked)]


def _mean(values: Iterable[float | None]) -> float | None:
    given = [value for value in values if value is not None]
    return fmean(given) if given else None
