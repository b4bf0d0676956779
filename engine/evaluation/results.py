"""The metrics chosen for a project, and their latest corpus results. Both are facts in its file."""

from dataclasses import dataclass, field
from typing import Literal, TypeVar

import msgspec

from beamscope.engine import languages
from beamscope.engine.evaluation.measures import MetricColumn, Settings, columns_for
from beamscope.engine.evaluation.sheet import Sheet
from beamscope.engine.evaluation.tables import MetricTable, corpus_table

T = TypeVar("T")


@dataclass(frozen=True)
class MetricChoices:
    metrics: tuple[str, ...] = ()  # Beside BLEU and chrF.
    baseline: int | None = None  # None, or a system that is gone, stands for the first.
    tokenize: str = ""
    version: Literal[1] = 1

    def columns(self, sheet: Sheet) -> list[str]:
        return columns_for(("bleu", "chrf", *self.metrics)) if sheet.references else []

    def baseline_in(self, sheet: Sheet) -> int | None:
        return self.baseline if self.baseline in sheet.systems else next(iter(sheet.systems), None)

    def settings(self, language: str) -> Settings:
        unspaced = not languages.writes_spaces(language)
        return Settings(language, self.tokenize, ter_asian=unspaced)

    def option(self, metric: str) -> str:
        """The choice that a metric's scores depend on."""
        return self.tokenize if metric == "bleu" else ""

    def stamp(self, sheet: Sheet, metric: str) -> str:
        """Changes whenever the metric's results do. Texts are only ever added, so their counts will do."""
        counts = [(system, int(each.present.sum())) for system, each in sheet.systems.items()]
        return f"{len(sheet.references)} {self.option(metric)} " + " ".join(
            f"{s}:{n}" for s, n in counts if n
        )


@dataclass(frozen=True)
class Results:
    columns: dict[str, tuple[str, MetricColumn]] = field(default_factory=dict)  # By metric, with its stamp.
    version: Literal[1] = 1

    def fresh(self, sheet: Sheet, choices: MetricChoices) -> list[MetricColumn]:
        kept = (self.columns[name] for name in choices.columns(sheet) if name in self.columns)
        return [column for stamp, column in kept if stamp == choices.stamp(sheet, column.metric)]


_FACTS: dict[type, str] = {MetricChoices: "metric-choices", Results: "metric-results"}


def load(sheet: Sheet, kind: type[T]) -> T:
    """Choices or Results. What is absent or cannot be read starts afresh, as all of it can be computed."""
    try:
        return msgspec.json.decode(sheet.project.fact(_FACTS[kind]), type=kind)
    except msgspec.DecodeError:
        return kind()


def save(sheet: Sheet, value: MetricChoices | Results) -> None:
    sheet.project.set_fact(_FACTS[type(value)], msgspec.json.encode(value).decode())


def table_of(sheet: Sheet, choices: MetricChoices, columns: list[MetricColumn]) -> MetricTable:
    names = {system: each.system.name for system, each in sheet.systems.items()}
    return corpus_table(names, columns, choices.baseline_in(sheet), len(sheet.sources))


def stored_table(sheet: Sheet) -> MetricTable | None:
    """None if the results are missing or stale."""
    choices = load(sheet, MetricChoices)
    columns = [each for each in load(sheet, Results).fresh(sheet, choices) if each.estimates]
    return table_of(sheet, choices, columns) if columns else None
