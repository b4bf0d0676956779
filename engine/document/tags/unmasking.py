"""From what a model says about the texts that it was shown, to what holds for the tagged ones."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from beamscope.engine.analysis.alternative import Alternative
from beamscope.engine.document.drafts import Draft, Order
from beamscope.engine.document.tags.masking import Carrier, Masked, mask
from beamscope.engine.events import Flag, Review, Span
from beamscope.engine.text.tagged import plain


def unmasked(source: Masked, text: str, target: str, review: Review | None, flags: Iterable[Flag]) -> Draft:
    """`text` is the model's, and `target` is the same with its tags."""
    bare = plain(target)
    left = Carrier(source.text, plain(source.tagged), source.stand_ins)
    right = Carrier(text, bare, [span for span, _ in source.find(text)])
    words = tuple(
        replace(word, text=bare[slice(*span)], span=span, sources=left.spans(word.sources))
        for word in (review.words if review else ())
        for span in right.spans([word.span])
    )
    kept = []
    for flag in flags:
        new = Flag(flag.kind, flag.message, left.spans(flag.source_spans), right.spans(flag.target_spans))
        if flag.kind == "tag":
            kept.append(new)
        elif new.source_spans or new.target_spans or not (flag.source_spans or flag.target_spans):
            kept.append(replace(new, message=source.readable(flag.message)))  # Else it is about a stand-in.
    return Draft(target, review.risk if review else None, tuple(kept), words)


def labelled(source: Masked, alternatives: Sequence[Alternative]) -> list[Alternative]:
    """Their previews show placeholders as they are written."""
    found = []
    for each in alternatives:
        start, end = each.span
        names = source.find(each.preview)
        for (first, last), _ in names:
            if first < end and start < last:
                start, end = min(start, first), max(end, last)
        growth = [(span[1], len(source.label(tag)) - (span[1] - span[0])) for span, tag in names]
        start, end = (at + sum(more for last, more in growth if last <= at) for at in (start, end))
        span: Span = (start, end)
        found.append(replace(each, preview=source.readable(each.preview), span=span))
    return found


def continued(order: Order, word: str) -> str:
    """The order's prefix and a chosen alternative, in which a placeholder's label becomes its tag again."""
    source = mask(order.source, order.codes)
    for tag in sorted(source.names, key=lambda tag: -len(source.label(tag))):
        if tag not in order.prefix and source.label(tag):
            word = word.replace(source.label(tag), tag, 1)
    return order.prefix + word
