"""A lesson on the arithmetic of one attention head. Layers and heads count from 0 here."""

import math

from beamscope.engine.findings import AttentionHead, HeadKind, HeadQuestion, Lens, LensQuestion
from benchmarks.lessons.studio import Studio, claim, nats, token_of


def queries_keys_and_values(studio: Studio) -> None:
    """Queries, keys and values"""
    trace = studio.record("I have read the book.", strategy="greedy")
    claim(trace.best.text == "Ich habe das Buch gelesen.")
    tokens = tuple(token.id for token in trace.best.tokens)
    chosen: dict[HeadKind, tuple[int, int]] = {"cross": (4, 5), "encoder": (0, 7), "decoder": (4, 3)}
    heads: dict[HeadKind, AttentionHead] = {
        kind: studio.ask(trace, HeadQuestion(tokens, kind, *place)) for kind, place in chosen.items()
    }
    lens: Lens = studio.ask(trace, LensQuestion(tokens))

    def page(kind: HeadKind, word: str, caption: str, source_token: int | None = None) -> None:
        layer, head = chosen[kind]
        place = {"layer": layer, "head": head, "source_token": source_token}
        studio.page(trace, "head", caption, head_kind=kind, token=token_of(trace, word), **place)

    cross = heads["cross"].numbers
    noun, verb = (_at(heads["cross"], *pair) for pair in (("Buch", "book"), ("gelesen", "read")))
    second, first = sorted(cross.products[noun[0]])[-2:]
    claim(cross.queries.shape[1] == 64, cross.products[noun] == first, cross.weights[noun] > 0.9)
    page(
        "cross",
        "Buch",
        "To write “Buch”, the decoder makes a query of 64 numbers. Each source token offers a key. Multiply "
        f"the two, number by number, and add up: “book” matches best, with {nats(first)}.",
    )
    claim(cross.scale == 1, cross.bias is None)
    page(
        "cross",
        "Buch",
        "The softmax turns the matches for “Buch” into weights that sum to 1. "
        f"A lead of {nats(first - second, 1)} makes "
        f"“book” {math.exp(first - second):.0f} times as heavy as the next key. "
        "Point at a row to see its sums.",
    )
    claim(cross.weights[verb] > 0.9)
    page(
        "cross",
        "gelesen",
        f"For “gelesen” the keys are the same, but the query is new, and “read” gets "
        f"{cross.weights[verb]:.2f}. The output mixes the values by weight, so it is nearly "
        "a copy of the value of “read”.",
    )
    encoder, ahead = heads["encoder"].numbers, _at(heads["encoder"], "read", "the")
    assert encoder.bias is not None
    row = ahead[0]
    claim(encoder.weights[row].argmax() == ahead[1] == encoder.bias[row].argmax() == row + 1)
    claim(encoder.products[row].argmin() == ahead[1])
    page(
        "encoder",
        "gelesen",
        "In the encoder, queries and keys both come from the source. T5 adds a bias for their distance. "
        f"“the” is the worst match for “read”, but it comes next, and wins with a bias of "
        f"{nats(encoder.bias[ahead])}.",
        source_token=row,
    )
    decoder, future = heads["decoder"].numbers, _at(heads["decoder"], "das", "Buch")
    claim(decoder.scores[future[0]].argmax() == future[1], decoder.weights[future] == 0)
    page(
        "decoder",
        "das",
        "In training, the decoder has the whole translation. To write “das”, this head would look at “Buch” "
        "most. The mask adds −∞ before the softmax, so the future gets a weight of exactly 0.",
    )
    book = lens.tokens[noun[0]]
    assert book.decided is not None
    claim(book.layers[0].rank > 1, book.layers[0].top[0].text == " das", len(book.layers) == 6)
    studio.page(
        trace,
        "lens",
        "Each head's output is added to the decoder's state. Read that state after each layer: first it "
        f"echoes the input, “das”, and from layer {book.decided + 1} it says “Buch”.",
        token=token_of(trace, "Buch"),
    )


def _at(head: AttentionHead, query: str, key: str) -> tuple[int, int]:
    """The row and the column of two tokens."""
    rows, columns = (
        [each.data.decode().strip() for each in side] for side in (head.query_tokens, head.key_tokens)
    )
    return rows.index(query), columns.index(key)
