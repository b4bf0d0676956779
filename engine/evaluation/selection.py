"""Which outputs a table shows, and in what order."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from beamscope.engine.evaluation.records import VERDICTS
from beamscope.engine.evaluation.sheet import Outputs, Sheet
from beamscope.engine.events import Array

ANY, NONE, FAULTY = "*any", "*none", "*faulty"
"""For a flag or a label: any at all, or none. For a label also: one that marks an error."""
_SORTED_BY = 64  # Bytes of a text: about what a cell shows. Whole texts take three times as long.


@dataclass(frozen=True)
class Query:
    system: int | None = None  # None for all.
    metric: str = "chrf"
    baseline: int | None = None  # The system that `difference` is taken from.
    text: str = ""
    flag: str = ""  # A kind.
    verdict: str = ""
    label: str = ""  # A category, with those below it.
    within: Mapping[int, Collection[int]] | None = field(default=None, compare=False)  # Segments by system.
    order: str = "segment"
    descending: bool = False


class Selector:
    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._folded: dict[object, tuple[object, list[str]]] = {}

    def rows(self, query: Query) -> Array:
        """[rows, 2]: a system's id and a segment. Rows that lack the value sorted by come last."""
        systems = [each for key, each in self._sheet.systems.items() if query.system in (None, key)]
        if not systems:
            return np.zeros((0, 2), int)
        shared = np.any([self._found(query.text, *each) for each in self._shared()], axis=0)
        kept = [np.flatnonzero(self._mask(each, query, shared)) for each in systems]
        ids = np.repeat([each.system.id for each in systems], list(map(len, kept)))
        segments = np.concatenate(kept)
        if query.order == "output":
            keys = _ranks(s.texts[n] or "" for s, k in zip(systems, kept, strict=True) for n in k.tolist())
        elif query.order == "source":
            keys = _ranks(self._sheet.sources)[segments]
        else:
            keys = np.concatenate(
                [self.column(s, query.order, query)[k] for s, k in zip(systems, kept, strict=True)]
            )
        order = np.lexsort((ids, segments, -keys if query.descending else keys))
        return np.stack([ids[order], segments[order]], 1)

    def prepare(self) -> Iterator[None]:
        """Do a column at a time of what would otherwise delay the first search."""
        own = ((key, each.texts) for key, each in self._sheet.systems.items())
        columns: list[tuple[object, Sequence[str | None]]] = [*self._shared(), *own]
        for key, texts in columns:
            self._fold(key, texts)
            yield

    def column(self, outputs: Outputs, name: str, query: Query) -> Array:
        """A number for each segment."""
        sheet, count = self._sheet, len(self._sheet.sources)
        if name == "difference":
            other = sheet.systems.get(query.baseline or 0, outputs)
            return outputs.numbers[query.metric] - (
                np.nan if other is outputs else other.numbers[query.metric]
            )
        if name == "flags":
            return _spread({segment: len(flags) for segment, flags in outputs.flags.items()}, count, 0)
        if name == "label":
            errors = {s: sum(len(each.errors) for each in own.values()) for s, own in outputs.labels.items()}
            return _spread(errors, count, np.nan)
        if name == "verdict":
            return np.select([outputs.verdicts == each for each in VERDICTS], range(len(VERDICTS)), np.nan)
        plain = {
            "segment": np.arange(count),
            "system": np.full(count, outputs.system.id),
            "length": sheet.lengths,
        }
        return plain[name] if name in plain else outputs.numbers[query.metric if name == "score" else name]

    def _shared(self) -> list[tuple[object, list[str]]]:
        """The texts that all systems have in common, each with its key."""
        return [
            (f"shared {n}", each) for n, each in enumerate([self._sheet.sources, *self._sheet.references])
        ]

    def _mask(self, outputs: Outputs, query: Query, found: Array) -> Array:
        mask, count = outputs.present.copy(), len(found)
        if query.text:
            mask &= found | self._found(query.text, outputs.system.id, outputs.texts)
        if query.within is not None:
            mask &= _marked(query.within.get(outputs.system.id, ()), count)
        if query.flag:
            kinds = (
                s for s, own in outputs.flags.items() if query.flag in (ANY, NONE, *(f.kind for f in own))
            )
            mask &= _marked(list(kinds), count) ^ (query.flag == NONE)
        if query.verdict:
            mask &= outputs.verdicts == query.verdict
        if query.label:
            mask &= _marked([s for s in outputs.labels if _has(outputs, s, query.label)], count) ^ (
                query.label == NONE
            )
        return mask

    def _found(self, text: str, key: object, texts: Sequence[str | None]) -> Array:
        if not text:
            return np.zeros(len(texts), bool)
        wanted = text.casefold()
        return np.fromiter((wanted in each for each in self._fold(key, texts)), bool, len(texts))

    def _fold(self, key: object, texts: Sequence[str | None]) -> list[str]:
        """An output never changes once it is there, so the count of missing ones dates the copy."""
        state = id(texts), texts.count(None) if isinstance(key, int) else 0
        if self._folded.get(key, (None,))[0] != state:
            self._folded[key] = state, [(each or "").casefold() for each in texts]
        return self._folded[key][1]


def _has(outputs: Outputs, segment: int, wanted: str) -> bool:
    categories = (error.category for label in outputs.labels[segment].values() for error in label.errors)
    return wanted in (ANY, NONE) or any(
        wanted == FAULTY or f"{c}/".startswith(f"{wanted}/") for c in categories
    )


def _marked(segments: Collection[int], count: int) -> Array:
    mask = np.zeros(count, bool)
    mask[np.fromiter(segments, int)] = True
    return mask


def _spread(values: Mapping[int, int], count: int, rest: float) -> Array:
    column = np.full(count, rest, float)
    column[list(values)] = list(values.values())
    return column


def _ranks(texts: Iterable[str]) -> Array:
    beginnings = np.array([text[:_SORTED_BY].casefold().encode() for text in texts], f"S{_SORTED_BY}")
    order = np.argsort(beginnings, kind="stable")
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order))
    return ranks
