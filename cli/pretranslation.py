"""Filling a document's rows from a memory and a model."""

import argparse
import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from beamscope.cli.options import warn
from beamscope.cli.progress import counting_bar
from beamscope.cli.route import LoadedLeg, plan_legs
from beamscope.engine.decoding import Decoding
from beamscope.engine.document.drafts import Draft, Order
from beamscope.engine.document.memory import Memory, read_memory
from beamscope.engine.document.rows import Key, Row, is_literal
from beamscope.engine.document.tags.raised import without_citations
from beamscope.engine.document.terminology.glossary import Glossary, read_glossary
from beamscope.engine.formats.document import Document
from beamscope.engine.quality.terms import term_flags
from beamscope.engine.text.identify import SAMPLE, mismatch_hint, other_language
from beamscope.engine.text.tagged import canonical, numbers_in, plain, renumbered
from beamscope.engine.trace import Trace

_T = TypeVar("_T")
Made = tuple[Draft, tuple[Trace, ...]]  # With a search for each leg, if they are to be reported.


@dataclass
class Pretranslation:
    arguments: argparse.Namespace
    stops: list[str]
    decoding: Decoding

    def fill(self, document: Document, rows: Sequence[Row]) -> list[tuple[Row, tuple[Trace, ...]]]:
        """Those that the file has translated stay as they are. A model is loaded only if it is needed."""
        glossary = Glossary(self._read(self.arguments.glossary, read_glossary))
        memory = Memory(self._read(self.arguments.memory, read_memory))
        keys: dict[Key, Hashable] = {}  # Rows that repeat each other have the same value.
        orders: dict[Hashable, Order] = {}
        remembered: dict[Hashable, Made] = {}
        for row in (row for row in rows if row.state == "new"):
            # A text has one beginning.
            prefix = self.decoding.prefix if self.arguments.lines or not keys else ""
            known = document.units[row.unit].codes
            codes = {new: known[old] for new, old in enumerate(numbers_in(row.source), 1) if old in known}
            source = canonical(row.source)
            is_copied = is_literal(document, row)
            takes_memory = not (is_copied or document.is_ambiguous(document.units[row.unit]))
            key = keys[row.key] = source, tuple(codes.items()), prefix, is_copied, takes_memory
            if key in orders or key in remembered:
                continue
            if takes_memory and (found := memory.exact(source, codes)) and found.startswith(prefix):
                remembered[key] = Draft(found, flags=tuple(term_flags(plain(found), self.decoding))), ()
            else:
                text = without_citations(source, codes)
                required, banned = glossary.required(text), glossary.banned(text)
                orders[key] = Order(source, codes, required, prefix, banned, is_copied, memory.accented_words)
        made = dict(zip(orders, self._translate(list(orders.values())), strict=True)) | remembered
        filled = []
        for row in rows:
            draft, traces = made[keys[row.key]] if row.key in keys else (Draft(""), ())
            new = replace(row, risk=draft.risk, flags=draft.flags, words=draft.words)
            if draft.target:
                new = replace(
                    new,
                    target=renumbered(draft.target, dict(enumerate(numbers_in(row.source), 1))),
                    state="machine",
                    origin="memory" if keys[row.key] in remembered else "model",
                )
            if new.target:
                source, target = (
                    without_citations(text, document.units[row.unit].codes)
                    for text in (row.source, new.target)
                )
                new = replace(new, flags=(*glossary.flags(source, target, new.words), *new.flags))
            filled.append((new, traces))
        return filled

    def _read(
        self, path: Path | None, reader: Callable[[Path, str, str, str | None], tuple[list[_T], list[str]]]
    ) -> list[_T]:
        if path is None:
            return []
        found, notes = reader(path, self.stops[0], self.stops[-1], self.arguments.encodings.get(path))
        for note in notes:
            warn(note)
        return found

    def _translate(self, orders: list[Order]) -> list[Made]:
        if not orders:
            return []
        legs = plan_legs(self.arguments, self.stops)
        sample = " ".join(plain(order.source) for order in orders[:SAMPLE])
        if found := other_language(sample, self.stops[0]):
            warn(f"{mismatch_hint(found, self.stops[0])} If so, add --from {found}.")
        last = replace(self.decoding, prefix="")
        with counting_bar(len(orders) * len(legs)) as bar:
            if len(legs) == 1:
                return list(self._leg(legs[0], last, orders, bar.update))
            bare = [Order(order.source, order.codes, is_literal=order.is_literal) for order in orders]
            first = list(self._leg(legs[0], replace(last, require=(), ban=()), bare, bar.update))
            onward = [
                replace(o, source=d.target) for o, (d, _) in zip(orders, first, strict=True) if d.target
            ]
            second = self._leg(legs[1], last, onward, bar.update)
            return [_chained(made, next(second)) if made[0].target else made for made in first]

    def _leg(
        self, leg: LoadedLeg, decoding: Decoding, orders: list[Order], tick: Callable[[], object]
    ) -> Iterator[Made]:
        from beamscope.engine.document.drafting import draft_all
        from beamscope.engine.translator import job_for

        job = job_for(leg.translator, leg.source, leg.target, decoding, template=leg.template)
        is_reported = self.arguments.json or decoding.strategy == "exact"
        for draft, trace in draft_all(job, orders):
            tick()
            yield draft, (trace,) if trace and is_reported else ()


def _chained(first: Made, second: Made) -> Made:
    """Two legs as one, without the spans that lie in the language between."""
    one, other = first[0], second[0]
    flags = [replace(flag, target_spans=()) for flag in one.flags]
    flags += [replace(flag, source_spans=()) for flag in other.flags]
    risks = [draft.risk for draft in (one, other) if draft.risk is not None]
    risk = 1 - math.prod(1 - each for each in risks) if risks else None
    words = tuple(replace(word, sources=()) for word in other.words)
    return Draft(other.target, risk, tuple(flags), words), first[1] + second[1]
