"""Corpus scoring: each output's statistics first, then each metric's corpus scores and significance tests."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.evaluation import results
from beamscope.engine.evaluation.measures import DISTANCES, MetricColumn, ScoredSegment, Settings, Tally
from beamscope.engine.evaluation.records import METRICS
from beamscope.engine.evaluation.results import MetricChoices, Results
from beamscope.engine.evaluation.sheet import Sheet
from beamscope.engine.events import Array

_BATCH_SIZE = 512  # Outputs.


@dataclass(frozen=True)
class ScoringBatch:
    """Outputs whose statistics are wanted for one metric."""

    metric: str
    segments: tuple[ScoredSegment, ...]
    places: Sequence[tuple[int, int]]  # The system and the segment number of each.
    done: int  # The metric's outputs before this batch, and in all.
    total: int


@dataclass(frozen=True)
class Bootstrap:
    """A metric whose statistics are complete, to be given to `significance.summarise`."""

    metric: str
    tallies: dict[int, Tally]  # By system.
    references: frozenset[int]  # The numbers of references that the scored segments have.
    stamp: str  # The state of the sheet that the tallies describe.


class CorpusScores:
    """Keeps a sheet's scores up to date. The caller computes each `next_step` and hands the result back."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet, self.choices, self.results = sheet, MetricChoices(), Results()
        with suppress(BeamscopeError):  # Saving will fail too, and say why.
            self.choices, self.results = results.load(sheet, MetricChoices), results.load(sheet, Results)
        self.restart()

    @property
    def settings(self) -> Settings:
        return self.choices.settings(self.sheet.target_language)

    @property
    def references_changed(self) -> bool:
        """If so, steps that were begun are void, and `restart` must be called."""
        return len(self.sheet.references) != self._reference_files

    def restart(self) -> None:
        """Forget the statistics, and count each segment's references again."""
        self._tallies: dict[tuple[str, int], Tally] = {}  # By metric and system.
        self._reference_files = len(self.sheet.references)
        self._reference_counts: Array = np.zeros(len(self.sheet.sources), int)
        for texts in self.sheet.references:
            self._reference_counts += np.fromiter(map(bool, texts), bool)

    def choose(self, choices: MetricChoices) -> bool:
        """Save the choices. Scores that were made with another tokeniser are dropped; says whether so."""
        changed = [metric for metric in METRICS if choices.option(metric) != self.choices.option(metric)]
        for metric in changed:
            for system, outputs in self.sheet.systems.items():
                self._tallies.pop((metric, system), None)
                scored = np.flatnonzero(~np.isnan(outputs.numbers[metric])).tolist()
                self.sheet.save_scores(system, metric, dict.fromkeys(scored, np.nan))
        results.save(self.sheet, choices)
        self.choices = choices
        return bool(changed)

    def next_step(
        self, is_possible: Callable[[str], bool], *, bootstrap: bool = True
    ) -> ScoringBatch | Bootstrap | None:
        """The next work for the chosen metrics that are possible, chrF first. None if there is none."""
        fresh = {column.metric for column in self.results.fresh(self.sheet, self.choices)}
        for metric in sorted(
            filter(is_possible, self.choices.columns(self.sheet)), key=lambda name: name != "chrf"
        ):
            if batch := self._batch(metric, is_stale=metric not in fresh):
                return batch
            if bootstrap and metric not in fresh and self.sheet.systems:
                return self._bootstrap(metric)
        return None

    def add_scores(
        self, batch: ScoringBatch, statistics: Sequence[Sequence[float]], scores: Sequence[float]
    ) -> bool:
        """Take the results for a batch's first outputs, or for all. Says whether any score was new."""
        metric, is_new = batch.metric, False
        for system, outputs in self.sheet.systems.items():
            rows = {n: row for row, (s, n) in enumerate(batch.places[: len(scores)]) if s == system}
            if not rows:
                continue
            tally = self._tally(metric, system)
            if not tally.statistics.size:
                tally = Tally(tally.known, np.zeros((len(tally.known), len(statistics[0]))))
                self._tallies[metric, system] = tally
            tally.statistics[list(rows)] = [statistics[row] for row in rows.values()]
            tally.known[list(rows)] = True
            if metric in METRICS and np.isnan(outputs.numbers[metric][list(rows)]).any():
                self.sheet.save_scores(system, metric, {n: scores[row] for n, row in rows.items()})
                is_new = True
        return is_new

    def add_column(self, step: Bootstrap, column: MetricColumn) -> None:
        self.results = Results(self.results.columns | {step.metric: (step.stamp, column)})
        results.save(self.sheet, self.results)

    def _tally(self, metric: str, system: int) -> Tally:
        """A mean needs only the saved scores. Other statistics are kept for as long as the sheet is open."""
        size = len(self.sheet.sources)
        if metric in ("rouge", *DISTANCES):
            scores = self.sheet.systems[system].numbers[metric]
            return Tally(~np.isnan(scores), np.column_stack([scores, np.ones(size)]))
        return self._tallies.get((metric, system)) or Tally(np.zeros(size, bool), np.zeros((size, 0)))

    def _batch(self, metric: str, *, is_stale: bool) -> ScoringBatch | None:
        """Outputs without a saved score, and if the corpus result is stale, those without statistics."""
        sheet, systems, total = self.sheet, list(self.sheet.systems), 0
        wanted = np.zeros((len(sheet.sources), len(systems)), bool)
        for column, (system, outputs) in enumerate(sheet.systems.items()):
            possible = outputs.present & (self._reference_counts > 0)
            unsaved = np.isnan(outputs.numbers[metric]) if metric in METRICS else False
            wanted[:, column] = possible & (unsaved | (is_stale & ~self._tally(metric, system).known))
            total += int(possible.sum())
        # Segment by segment, so that neighbours share their references.
        places = [(systems[column], n) for n, column in np.argwhere(wanted)[:_BATCH_SIZE].tolist()]
        segments = tuple(
            ScoredSegment(
                sheet.sources[n], sheet.systems[system].texts[n] or "", tuple(sheet.references_of(n))
            )
            for system, n in places
        )
        return ScoringBatch(metric, segments, places, total - int(wanted.sum()), total) if places else None

    def _bootstrap(self, metric: str) -> Bootstrap:
        tallies = {system: self._tally(metric, system) for system in self.sheet.systems}
        scored = np.any([each.known for each in tallies.values()], axis=0)
        counts = frozenset(np.unique(self._reference_counts[scored]).tolist())
        return Bootstrap(metric, tallies, counts, self.choices.stamp(self.sheet, metric))
