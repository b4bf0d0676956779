"""Show what the model would predict after each decoder layer: the logit lens."""

import argparse
import sys

from beamscope.cli import options
from beamscope.cli.report import json_line
from beamscope.cli.route import plan_legs
from beamscope.engine.analysis.inside import decision_line
from beamscope.engine.analysis.narration import percent
from beamscope.engine.findings import LensToken
from beamscope.engine.text.spelling import subword_label


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", type=options.typed_text, metavar="SOURCE", help="one segment")
    parser.add_argument(
        "translation", nargs="?", type=options.typed_text, metavar="TRANSLATION", help="default: the model's"
    )
    parser.add_argument("--json", action="store_true", help="every token and layer, as one object")
    options.add_model_arguments(parser, routes=False)


def run(arguments: argparse.Namespace) -> int:
    stops = options.read_languages(arguments)
    (leg,) = plan_legs(arguments, stops)
    found = leg.translator.lens(
        arguments.text, arguments.translation, source=stops[0], target=stops[1], template=leg.template
    )
    if arguments.json:
        sys.stdout.write(json_line({"tokens": [_report(token) for token in found.tokens]}))
    else:
        print("\n\n".join(map(_table, found.tokens)))
    return 0


def _report(token: LensToken) -> dict[str, object]:
    layers = [
        {
            "log_prob": layer.log_prob,
            "rank": layer.rank,
            "top": [{"id": each.id, "text": each.text, "log_prob": each.log_prob} for each in layer.top],
        }
        for layer in token.layers
    ]
    return {"id": token.id, "text": token.text, "layers": layers}


def _table(token: LensToken) -> str:
    lines = [decision_line(token, subword_label(token.piece))]
    for number, layer in enumerate(token.layers, 1):
        top = "  ".join(f"{subword_label(each.piece)} {percent(each.log_prob)}" for each in layer.top[:3])
        lines.append(f"  layer {number:<3}rank {layer.rank:<8,}{percent(layer.log_prob):>6}   {top}")
    return "\n".join(lines)
