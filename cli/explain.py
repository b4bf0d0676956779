"""Say why a given translation is not the model's output: a search error, or a model error."""

import argparse
import math
import sys
from dataclasses import asdict

from beamscope.cli import options
from beamscope.cli.report import json_line
from beamscope.cli.route import plan_legs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", type=options.typed_text, metavar="SOURCE", help="one segment")
    parser.add_argument(
        "translation",
        type=options.typed_text,
        metavar="TRANSLATION",
        help="the translation that you expected",
    )
    parser.add_argument("--json", action="store_true", help="the verdict and its figures, as one object")
    options.add_model_arguments(parser, routes=False)
    options.add_decoding_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    stops, decoding = options.read_languages(arguments), options.read_decoding(arguments)
    (leg,) = plan_legs(arguments, stops)
    found = leg.translator.explain(
        arguments.text,
        arguments.translation,
        source=stops[0],
        target=stops[1],
        decoding=decoding,
        template=leg.template,
    )
    if not arguments.json:
        print(f"Output: {found.output}\n{found.message}")
        return 0
    report = {
        "verdict": found.verdict,
        "message": found.message,
        "output": found.output,
        "log_prob": found.log_prob,
        "score": found.score if math.isfinite(found.score) else None,
        "best_score": found.best_score,
        "lost_at_step": found.lost_at_step,
        "margin": found.margin,
        "width": found.width,
        "tokens": [asdict(token) for token in found.tokens],
    }
    sys.stdout.write(json_line(report))
    return 0
