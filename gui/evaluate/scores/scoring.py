"""Keeps a sheet's scores and corpus results up to date, in a process of its own."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.evaluation import results
from beamscope.engine.evaluation.measures import DISTANCES, MetricColumn, ScoredSegment, Tally
from beamscope.engine.evaluation.records import METRICS
from beamscope.engine.evaluation.results import MetricChoices, Results
from beamscope.engine.evaluation.sheet import Sheet
from beamscope.engine.events import Array
from beamscope.engine.worker.messages import Died, Failed, Measure, Measured, Reply, Request, Summarise
from beamscope.gui.tasks.engine_link import EngineLink

_CHUNK = 512  # Outputs.
_CALM_MS = 1500  # While outputs keep coming, a corpus result would be stale before it was ready.
_IDLE_MS = 30_000


class CorpusScoring(QObject):
    """One request at a time. What it asks next follows from the sheet alone."""

    changed = Signal()
    saved = Signal()  # Scores of outputs.
    failed = Signal(str)
    choices: MetricChoices
    problems: dict[str, str]  # By metric.
    _too_large: set[tuple[str, str]]  # Metrics whose models were refused, each with `Choices.option`.
    _insisted: set[tuple[str, str]]  # Those whose models are to be loaded anyway.

    def __init__(self, parent: QObject, is_ready: Callable[[str], bool]) -> None:
        """`is_ready` says whether a metric's models are installed."""
        super().__init__(parent)
        self.link, self._is_ready = EngineLink(self), is_ready
        self._calm = QTimer(self, singleShot=True, interval=_CALM_MS)
        self._idle = QTimer(self, singleShot=True, interval=_IDLE_MS)
        self.link.replied.connect(self._receive)
        self._calm.timeout.connect(self.work)
        self._idle.timeout.connect(self.link.end)
        self._open(None)

    @property
    def busy(self) -> bool:
        return self._take is not None or self._calm.isActive()

    @property
    def retry_label(self) -> str:
        """For the button that calls `try_again`."""
        return "Load it anyway" if self._too_large else "Try again"

    def set_sheet(self, sheet: Sheet | None) -> None:
        self.link.end()
        self._calm.stop()
        self._open(sheet)
        self.work()

    def refresh(self) -> None:
        if self.sheet and len(self.sheet.references) != self._reference_files:
            self._abandon()
            self._count_references(self.sheet)
        self._calm.start()
        self.work()

    def choose(self, choices: MetricChoices) -> None:
        """Scores that were made with another tokeniser are dropped."""
        if (sheet := self.sheet) is None:
            return
        for metric in (each for each in METRICS if choices.option(each) != self.choices.option(each)):
            self._abandon()
            for system, outputs in sheet.systems.items():
                self._tallies.pop((metric, system), None)
                scored = np.flatnonzero(~np.isnan(outputs.numbers[metric])).tolist()
                sheet.save_scores(system, metric, dict.fromkeys(scored, np.nan))
            self.saved.emit()
        results.save(sheet, choices)
        self.choices = choices
        self.retry()

    def try_again(self) -> None:
        """A model that did not seem to fit is now loaded anyway."""
        self._insisted |= self._too_large
        self.retry()

    def retry(self) -> None:
        self.problems, self._too_large = {}, set()
        self.work()

    def work(self) -> None:
        if (sheet := self.sheet) and self._take is None:
            fresh = {column.metric for column in self.results.fresh(sheet, self.choices)}
            wanted = (m for m in self.choices.columns(sheet) if m not in self.problems and self._is_ready(m))
            for metric in sorted(wanted, key=lambda each: each != "chrf"):
                if self._measure(sheet, metric, is_stale=metric not in fresh):
                    break
                if metric not in fresh and sheet.systems and not self._calm.isActive():
                    self._summarise(sheet, metric)
                    break
            else:
                self._idle.start()
        self.changed.emit()

    def _open(self, sheet: Sheet | None) -> None:
        self.sheet, self.choices, self.results = sheet, MetricChoices(), Results()
        self.problems = {}
        self._too_large, self._insisted = set(), set()
        self.progress = "", 0, 0  # A metric, its outputs done, and in all. Both are 0 for the bootstrap.
        self._take: Callable[[Any], None] | None = None
        if sheet:
            self._count_references(sheet)
            with suppress(BeamscopeError):  # Saving will fail too, and say why.
                self.choices, self.results = results.load(sheet, MetricChoices), results.load(sheet, Results)

    def _count_references(self, sheet: Sheet) -> None:
        self._tallies: dict[tuple[str, int], Tally] = {}
        self._reference_files = len(sheet.references)
        self._references: Array = np.zeros(len(sheet.sources), int)
        for texts in sheet.references:
            self._references += np.fromiter(map(bool, texts), bool)

    def _tally(self, sheet: Sheet, metric: str, system: int) -> Tally:
        """A mean needs only the saved scores. Other statistics are kept for as long as the sheet is open."""
        size = len(sheet.sources)
        if metric in ("rouge", *DISTANCES):
            scores = sheet.systems[system].numbers[metric]
            return Tally(~np.isnan(scores), np.column_stack([scores, np.ones(size)]))
        return self._tallies.get((metric, system)) or Tally(np.zeros(size, bool), np.zeros((size, 0)))

    def _measure(self, sheet: Sheet, metric: str, *, is_stale: bool) -> bool:
        systems, total = list(sheet.systems), 0
        lacking = np.zeros((len(sheet.sources), len(systems)), bool)
        for place, (system, outputs) in enumerate(sheet.systems.items()):
            possible = outputs.present & (self._references > 0)
            unsaved = np.isnan(outputs.numbers[metric]) if metric in METRICS else False
            lacking[:, place] = possible & (unsaved | (is_stale & ~self._tally(sheet, metric, system).known))
            total += int(possible.sum())
        # Segment by segment, so that neighbours share their references.
        places = [(systems[place], segment) for segment, place in np.argwhere(lacking)[:_CHUNK].tolist()]
        segments = tuple(
            ScoredSegment(
                sheet.sources[n], sheet.systems[system].texts[n] or "", tuple(sheet.references_of(n))
            )
            for system, n in places
        )
        if segments:
            self.progress = metric, total - int(lacking.sum()), total
            insist = (metric, self.choices.option(metric)) in self._insisted
            request = Measure(self.choices.settings(sheet.target_language), metric, segments, insist)
            self._ask(request, partial(self._take_scores, sheet, metric, places))
        return bool(segments)

    def _take_scores(self, sheet: Sheet, metric: str, places: list[tuple[int, int]], reply: Measured) -> None:
        for system, outputs in sheet.systems.items():
            own = {n: row for row, (s, n) in enumerate(places[: len(reply.scores)]) if s == system}
            if not own:
                continue
            tally = self._tally(sheet, metric, system)
            if not tally.statistics.size:
                tally = Tally(tally.known, np.zeros((len(tally.known), len(reply.statistics[0]))))
                self._tallies[metric, system] = tally
            tally.statistics[list(own)] = [reply.statistics[row] for row in own.values()]
            tally.known[list(own)] = True
            if metric in METRICS and np.isnan(outputs.numbers[metric][list(own)]).any():
                sheet.save_scores(system, metric, {n: reply.scores[row] for n, row in own.items()})
                self.saved.emit()

    def _summarise(self, sheet: Sheet, metric: str) -> None:
        tallies = {system: self._tally(sheet, metric, system) for system in sheet.systems}
        scored = np.any([each.known for each in tallies.values()], axis=0)
        counts = frozenset(np.unique(self._references[scored]).tolist())
        stamp = self.choices.stamp(sheet, metric)

        def take(column: MetricColumn) -> None:
            self.results = Results(self.results.columns | {metric: (stamp, column)})
            results.save(sheet, self.results)

        self.progress = metric, 0, 0
        self._ask(Summarise(self.choices.settings(sheet.target_language), metric, tallies, counts), take)

    def _ask(self, request: Request, take: Callable[[Any], None]) -> None:
        self._take = take
        self._idle.stop()
        self.link.send(request)

    def _abandon(self) -> None:
        self._take, self.progress = None, ("", 0, 0)
        self.link.cancel()

    def _receive(self, reply: Reply) -> None:
        if self.sheet and len(self.sheet.references) != self._reference_files:
            self.refresh()  # The reply is for the earlier references.
            return
        take, metric = self._take, self.progress[0]
        self._take, self.progress = None, ("", 0, 0)
        if take and isinstance(reply, Failed):
            self.problems[metric] = reply.message
            if reply.kind == "too-large":
                self._too_large.add((metric, self.choices.option(metric)))
        elif take and isinstance(reply, Died):
            self.problems[metric] = "Scoring stopped unexpectedly, perhaps for lack of memory."
        elif take:
            try:
                take(reply)
            except BeamscopeError as error:
                self.problems[metric] = str(error)
        if take and metric in self.problems:
            self.failed.emit(self.problems[metric])
        self.work()
