"""Pre-translation: giving a document's new rows a first translation, from a memory or a model.

`pretranslate` does a whole document at once. A `Workbench` takes the same steps batch by batch, so that the
translator can work meanwhile.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Literal, TypeAlias

from beamscope.engine.decoding import Decoding
from beamscope.engine.document.drafts import Draft, Order
from beamscope.engine.document.matches import close_match, is_very_close, match_draft
from beamscope.engine.document.memory import Memory
from beamscope.engine.document.rows import Key, Row, copied_to, is_literal
from beamscope.engine.document.similar import most_similar
from beamscope.engine.document.tags.raised import without_citations
from beamscope.engine.document.terminology.glossary import Glossary
from beamscope.engine.events import Flag
from beamscope.engine.formats.document import Document
from beamscope.engine.inference.pivoting import Quality, joined, unsteered
from beamscope.engine.quality.terms import term_flags
from beamscope.engine.text.tagged import canonical, numbers_in, plain
from beamscope.engine.trace import Trace

Drafted: TypeAlias = tuple[Draft, tuple[Trace, ...]]
"""A draft with the searches that made it, one for each leg. A caller may leave them out to save memory."""

DraftLeg: TypeAlias = Callable[[Decoding, list[Order]], Iterator[Drafted]]
"""One leg's model, which drafts each order in turn."""

BATCH_SIZE = 32
_LOOKAHEAD = 4  # Batches. Only so many are sorted by length, so that the document fills from the top.


def pretranslate(
    documents: Sequence[Document],
    rows: Sequence[Row],
    glossary: Glossary,
    memory: Memory,
    decoding: Decoding,
    translate: Callable[[list[Order]], Iterable[Drafted]] | None,
    *,
    prefix_each: bool = False,
) -> list[tuple[Row, tuple[Trace, ...]]]:
    """All the rows, each with its searches. Those that the file has translated keep their text.

    `translate` is given each distinct segment that the memory lacks, and is not called if there is none.
    If it is None, close matches are filled in as they are, and the other segments stay new.
    Without `prefix_each`, only the first new row must begin with the decoding's prefix.
    """
    firsts: dict[Hashable, Row] = {}
    originals: dict[Key, Row] = {}  # For each new row, the first that it repeats, or else itself.
    orders: dict[Key, Order] = {}
    remembered: dict[Key, Drafted] = {}
    scores: dict[Key, int | None] = {}
    for row in (row for row in rows if row.state == "new"):
        document = documents[row.file]
        prefix = decoding.prefix if prefix_each or not originals else ""
        originals[row.key] = firsts.setdefault((_likeness(document, row), prefix), row)
        if originals[row.key] is not row:
            continue
        scores[row.key], draft = recall(document, row, memory, has_model=translate is not None)
        if draft and draft.target.startswith(prefix):
            flags = (*draft.flags, *term_flags(plain(draft.target), decoding))
            remembered[row.key] = replace(draft, flags=flags), ()
        elif translate is None:
            remembered[row.key] = Draft(""), ()
        else:
            order = order_for(document, row, glossary, memory, prefix)
            orders[row.key] = replace(order, similar=most_similar(row.source, memory.similar))
    drafted = translate(list(orders.values())) if translate and orders else ()
    drafts = dict(zip(orders, drafted, strict=True)) | remembered

    def filled(row: Row) -> tuple[Row, tuple[Trace, ...]]:
        traces: tuple[Trace, ...] = ()
        if original := originals.get(row.key):
            draft, traces = drafts[original.key]
            origin: Literal["model", "memory"] = "memory" if original.key in remembered else "model"
            row = copied_to(with_draft(replace(original, match=scores[original.key]), draft, origin), row)
        return replace(row, flags=(*glossary_flags(documents[row.file], row, glossary), *row.flags)), traces

    return list(map(filled, rows))


def draft_route(legs: Sequence[DraftLeg], orders: list[Order], decoding: Decoding) -> list[Drafted]:
    """A draft for each order, through one leg or two. What the first leg refuses goes no further."""
    decoding = replace(decoding, prefix="")  # Each order has its own.
    if len(legs) == 1:
        return list(legs[0](decoding, orders))
    bare = [Order(order.source, order.codes, is_literal=order.is_literal) for order in orders]
    first = list(legs[0](unsteered(decoding), bare))
    onward = [
        replace(o, source=d.target, similar=()) for o, (d, _) in zip(orders, first, strict=True) if d.target
    ]
    second = legs[1](decoding, onward)
    return [_joined(each, next(second)) if each[0].target else each for each in first]


def order_for(document: Document, row: Row, glossary: Glossary, memory: Memory, prefix: str = "") -> Order:
    """What a model is asked for a row: its source and tags, with the glossary's terms for it."""
    codes = document.units[row.unit].codes
    used = {number: codes[number] for number in numbers_in(row.source) if number in codes}
    text = without_citations(row.source, codes)
    required, banned = glossary.required(text), glossary.banned(text)
    return Order(row.source, used, required, prefix, banned, is_literal(document, row), memory.accented_words)


def exact_match(document: Document, row: Row, memory: Memory) -> str | None:
    """The memory's translation of a row, unless the row is copied or its meaning depends on its place."""
    unit = document.units[row.unit]
    if document.is_ambiguous(unit) or is_literal(document, row):
        return None
    return memory.exact(row.source, unit.codes)


def recall(
    document: Document, row: Row, memory: Memory, *others: Memory, has_model: bool
) -> tuple[int | None, Draft | None]:
    """The score of a row's closest match, and that match as a draft unless it is left to the model.

    The `others` give only close matches. A model is better than a match that differs in a word or a number.
    """
    if exact := exact_match(document, row, memory):
        return 100, Draft(exact)
    match = close_match(document, row, *others, memory)
    if match and (not has_model or is_very_close(document, row, match)):
        return match.score, match_draft(document, row, match)
    return match.score if match else None, None


def with_draft(row: Row, draft: Draft, origin: Literal["model", "memory"]) -> Row:
    """An empty draft was refused: the row stays new, with the flag that says why."""
    new = replace(row.cleared(), risk=draft.risk, flags=draft.flags, words=draft.words)
    return replace(new, target=draft.target, state="machine", origin=origin) if draft.target else new


def glossary_flags(document: Document, row: Row, glossary: Glossary) -> tuple[Flag, ...]:
    """Where a row's translation departs from the glossary."""
    if not row.target:
        return ()
    codes = document.units[row.unit].codes
    source, target = without_citations(row.source, codes), without_citations(row.target, codes)
    return tuple(glossary.flags(source, target, row.words))


def next_batch(rows: Iterable[Row]) -> list[Row]:
    """The first untranslated row and others of similar length, without repeats. Empty when none is left.

    A new row that has a flag was refused by the model, and is not offered again.
    """
    distinct: dict[str, Row] = {}
    for row in rows:
        if row.state == "new" and not row.flags:
            distinct.setdefault(canonical(row.source), row)
            if len(distinct) == _LOOKAHEAD * BATCH_SIZE:
                break
    if not distinct:
        return []
    by_length = sorted(distinct.values(), key=lambda row: len(plain(row.source)))
    start = by_length.index(next(iter(distinct.values()))) // BATCH_SIZE * BATCH_SIZE
    return by_length[start : start + BATCH_SIZE]


def _likeness(document: Document, row: Row) -> Hashable:
    """Equal for rows that would get the same draft, but for the numbers of their tags."""
    unit = document.units[row.unit]
    codes = tuple(unit.codes.get(number) for number in numbers_in(row.source))
    is_copied = is_literal(document, row)
    return canonical(row.source), codes, is_copied, is_copied or document.is_ambiguous(unit)


def _joined(first: Drafted, second: Drafted) -> Drafted:
    quality = joined(*(Quality(draft.risk, draft.flags, draft.words) for draft, _ in (first, second)))
    return Draft(second[0].target, quality.risk, quality.flags, quality.words), first[1] + second[1]
