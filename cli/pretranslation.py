"""Pre-translation with the files and models that the command line names."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from beamscope.cli.options import warn
from beamscope.cli.progress import counting_bar
from beamscope.cli.route import LoadedLeg, plan_legs
from beamscope.engine.decoding import Decoding
from beamscope.engine.document.drafts import Order
from beamscope.engine.document.memory import Memory, read_memory
from beamscope.engine.document.pretranslation import Drafted, draft_route, pretranslate
from beamscope.engine.document.rows import Row
from beamscope.engine.document.terminology.glossary import Glossary, read_glossary
from beamscope.engine.formats.document import Document
from beamscope.engine.text.identify import SAMPLE, mismatch_hint, other_language
from beamscope.engine.text.tagged import plain
from beamscope.engine.trace import Trace

_T = TypeVar("_T")


@dataclass
class Pretranslation:
    arguments: argparse.Namespace
    stops: list[str]
    decoding: Decoding

    def fill(self, document: Document, rows: Sequence[Row]) -> list[tuple[Row, tuple[Trace, ...]]]:
        """A model is loaded only if it is needed."""
        glossary = Glossary(self._read(self.arguments.glossary, read_glossary))
        memory = Memory(self._read(self.arguments.memory, read_memory))
        return pretranslate(
            document, rows, glossary, memory, self.decoding, self._translate, prefix_each=self.arguments.lines
        )

    def _read(
        self, path: Path | None, reader: Callable[[Path, str, str, str | None], tuple[list[_T], list[str]]]
    ) -> list[_T]:
        if path is None:
            return []
        found, notes = reader(path, self.stops[0], self.stops[-1], self.arguments.encodings.get(path))
        for note in notes:
            warn(note)
        return found

    def _translate(self, orders: list[Order]) -> list[Drafted]:
        legs = plan_legs(self.arguments, self.stops)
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
