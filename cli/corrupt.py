"""Corrupt a text with one of the five kinds of noise from BART's pre-training, and mark what changed."""

import argparse
from dataclasses import asdict

from beamscope.cli import options
from beamscope.cli.report import json_line
from beamscope.engine import languages
from beamscope.engine.text.noise import NOISES, WORD_RATE, Change, Corruption, corrupt, runs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", type=options.typed_text, metavar="TEXT")
    parser.add_argument("--noise", required=True, choices=NOISES)
    parser.add_argument(
        "--rate",
        type=float,
        metavar="X",
        help=f"from 0 to 1: the share of words (default: {WORD_RATE}), the share of sentences that are "
        "shuffled (1), or the chance of a rotation (1)",
    )
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")
    parser.add_argument(
        "--from", dest="language", default="en", metavar="LANG", help="for finding sentences (default: en)"
    )
    parser.add_argument("--separator", metavar="TEXT", help="what lies between sentences, such as ', '")
    parser.add_argument("--json", action="store_true", help="both texts and each change, as one object")


def run(arguments: argparse.Namespace) -> int:
    result = corrupt(
        arguments.text,
        arguments.noise,
        rate=arguments.rate,
        seed=arguments.seed,
        language=languages.resolve(arguments.language),
        separator=arguments.separator,
    )
    if arguments.json:
        print(json_line(asdict(result)), end="")
    else:
        print(f"Corrupted: {result.corrupted}\nChanges:   {_marked(result) if result.changes else 'none'}")
    return 0


def _marked(result: Corruption) -> str:
    return "".join(text if change is None else _mark(change) for text, change in runs(result))


def _mark(change: Change) -> str:
    """As `git diff --word-diff` marks words, and a move in {> <}."""
    if change.action == "move":
        return f"{{>{change.after}<}}"
    removed = f"[-{change.before}-]" if change.before else ""
    return removed + (f"{{+{change.after}+}}" if change.after else "")
