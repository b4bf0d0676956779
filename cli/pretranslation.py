"""Pre-translation with the files and models that the command line names."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from beamscope.cli.options import warn
from beamscope.cli.progress import counting_bar
from beamscope.cli.route import LoadedLeg, plan_legs
from beamscope.engine.decoding import Decoding
from beamscope.engine.document.drafts import Order
from beamscope.engine.document.jobs import JobPlan, read_aids
from beamscope.engine.document.pretranslation import Drafted, draft_route, pretranslate
from beamscope.engine.document.rows import Row
from beamscope.engine.formats.document import Document
from beamscope.engine.text.identify import SAMPLE, mismatch_hint, other_language
from beamscope.engine.text.tagged import plain
from beamscope.engine.trace import Trace


@dataclass
class Pretranslation:
    arguments: argparse.Namespace
    stops: list[str]
    decoding: Decoding
    model: str = ""  # The one that drafted, if one did so alone.

    @property
    def plan(self) -> JobPlan:
        given = self.arguments
        return JobPlan(
            given.input or Path(),
            (self.stops[0], self.stops[-1]),
            output=given.output,
            project=given.project,
            glossary=given.glossary,
            memory=given.memory,
            client=given.client,
            encodings=given.encodings,
            format=given.format or "",
            keeps_lines=given.keep_lines,
            model="" if given.via else given.model or "",
            drafted_by=lambda: self.model,
        )

    @property
    def translator(self) -> Callable[[list[Order]], list[Drafted]] | None:
        """It loads the model, so none is loaded unless one is needed."""
        return None if self.arguments.no_model else self._translate

    def fill(self, document: Document, rows: Sequence[Row]) -> list[tuple[Row, tuple[Trace, ...]]]:
        aids = read_aids(self.plan)
        for note in aids.notes:
            warn(note)
        glossary, memory, is_lines = aids.glossary, aids.memory, self.arguments.lines
        return pretranslate(
            [document], rows, glossary, memory, self.decoding, self.translator, prefix_each=is_lines
        )

    def _translate(self, orders: list[Order]) -> list[Drafted]:
        legs = plan_legs(self.arguments, self.stops)
        self.model = legs[0].translator.info.name if len(legs) == 1 else ""
        sample = " ".join(plain(order.source) for order in orders[:SAMPLE])
        if found := other_language(sample, self.stops[0]):
            warn(f"{mismatch_hint(found, self.stops[0])} If so, add --from {found}.")
        with counting_bar(len(orders) * len(legs)) as bar:
            return draft_route([partial(self._leg, leg, bar.update) for leg in legs], orders, self.decoding)

    def _leg(
        self, leg: LoadedLeg, tick: Callable[[], object], decoding: Decoding, orders: list[Order]
    ) -> Iterator[Drafted]:
        from beamscope.engine.document.drafting import draft_all
        from beamscope.engine.translator import job_for

        job = job_for(leg.translator, leg.source, leg.target, decoding, template=leg.template)
        is_reported = self.arguments.json or decoding.strategy == "exact"
        for draft, trace in draft_all(job, orders):
            tick()
            yield draft, (trace,) if trace and is_reported else ()
