"""Work through one attention head with the model's numbers: products, scores, mask and weights."""

import argparse
import sys
from typing import get_args

import numpy as np

from beamscope.cli import options
from beamscope.cli.report import json_line
from beamscope.cli.route import plan_legs
from beamscope.engine.analysis.inside import formula
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import Piece
from beamscope.engine.findings import AttentionHead, HeadKind
from beamscope.engine.text.spelling import subword_label

_KEYS_LISTED = 5  # For each query, when all are shown.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", type=options.typed_text, metavar="SOURCE", help="one segment")
    parser.add_argument(
        "translation", nargs="?", type=options.typed_text, metavar="TRANSLATION", help="default: the model's"
    )
    parser.add_argument("--json", action="store_true", help="all the numbers, vectors too, as one object")
    group = parser.add_argument_group("which head", "Numbers count from 1.")
    group.add_argument(
        "--attention", choices=get_args(HeadKind), help="default: cross, or decoder if that is all there is"
    )
    for name in ("layer", "head"):
        group.add_argument(
            f"--{name}", type=int, metavar="N", help="default: a head that links words, or the first"
        )
    group.add_argument("--token", type=int, metavar="N", help="only this token's query, with every key")
    options.add_model_arguments(parser, routes=False)


def run(arguments: argparse.Namespace) -> int:
    stops = options.read_languages(arguments)
    for name in ("layer", "head", "token"):
        if (number := getattr(arguments, name)) is not None and number < 1:
            raise BeamscopeError(f"--{name} counts from 1, so it cannot be {number}.")
    (leg,) = plan_legs(arguments, stops)
    layer, head = (None if number is None else number - 1 for number in (arguments.layer, arguments.head))
    found = leg.translator.attention_head(
        arguments.text,
        arguments.translation,
        source=stops[0],
        target=stops[1],
        kind=arguments.attention,
        layer=layer,
        head=head,
        template=leg.template,
    )
    count = len(found.query_tokens)
    if (arguments.token or 0) > count:
        raise BeamscopeError(f"--token must be from 1 to {count} for this text, not {arguments.token}.")
    rows = [arguments.token - 1] if arguments.token else list(range(count))
    if arguments.json:
        sys.stdout.write(json_line(_report(found, rows)))
        return 0
    asked = found.question
    print(f"Layer {asked.layer + 1}, head {asked.head + 1}, {asked.kind} attention: {formula(found.numbers)}")
    for row in rows:
        print(_table(found, row, None if arguments.token else _KEYS_LISTED))
    return 0


def _named(piece: Piece) -> dict[str, object]:
    return {"id": piece.id, "text": piece.data.decode(errors="replace")}


def _report(found: AttentionHead, rows: list[int]) -> dict[str, object]:
    numbers, asked, scores = found.numbers, found.question, found.numbers.scores
    keys = [
        {**_named(piece), "key": key.tolist(), "value": value.tolist()}
        for piece, key, value in zip(found.key_tokens, numbers.keys, numbers.values, strict=True)
    ]
    queries = [
        {
            **_named(found.query_tokens[row]),
            "query": numbers.queries[row].tolist(),
            "products": numbers.products[row].tolist(),
            "bias": None if numbers.bias is None else numbers.bias[row].tolist(),
            "scores": scores[row].tolist(),
            "masked": np.isinf(numbers.mask[row]).tolist(),
            "weights": numbers.weights[row].tolist(),
            "output": numbers.outputs[row].tolist(),
        }
        for row in rows
    ]
    which = {"attention": asked.kind, "layer": asked.layer + 1, "head": asked.head + 1}
    return {**which, "formula": formula(numbers), "scale": numbers.scale, "keys": keys, "queries": queries}


def _table(found: AttentionHead, row: int, most: int | None) -> str:
    numbers, weights = found.numbers, found.numbers.weights[row]
    listed = sorted(np.argsort(-weights, kind="stable")[:most])
    scores = numbers.scores[row] + numbers.mask[row]
    lines = [
        f"\nQuery {row + 1}: {subword_label(found.query_tokens[row])}",
        f"  {'product':>9}{'bias':>9}{'score':>9}{'weight':>9}  key",
    ]
    for key in listed:
        bias = "" if numbers.bias is None else f"{numbers.bias[row, key]:.2f}"
        figures = f"{numbers.products[row, key]:9.2f}{bias:>9}{scores[key]:9.2f}{weights[key]:9.3f}"
        lines.append(f"  {figures}  {subword_label(found.key_tokens[key])}")
    if others := len(weights) - len(listed):
        lines.append(f"  {np.delete(weights, listed).sum():36.3f}  the other {others}")
    return "\n".join(lines)
