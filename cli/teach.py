"""Teach a model your translations. The folder that it writes works as --model in every command."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import msgspec
from tqdm import tqdm

from beamscope.cli import options, route
from beamscope.cli.encodings import encodings_of
from beamscope.cli.report import json_line
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.registry.taught import RECORD_FILE
from beamscope.engine.training.recipe import read_pairs
from beamscope.engine.training.teaching.plan import (
    Begun,
    Checked,
    Material,
    Outcome,
    Plan,
    Stepped,
    TeachingEvent,
)

_SHOWN_CHANGES = 5
_BAR = "{desc}: {percentage:3.0f}%|{bar}|{postfix}"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--memory",
        type=Path,
        nargs="+",
        action="extend",
        metavar="FILE",
        help="TMX memories, or tables of two columns",
    )
    options.add_pair_arguments(parser, required=False)
    parser.add_argument(
        "--pairs", metavar="en-de,en-fr,...", help="several at once, from memories; in place of --to"
    )
    parser.add_argument("--output", type=Path, required=True, metavar="FOLDER", help="new or empty")
    parser.add_argument(
        "--epochs", type=float, metavar="X", help="at most; default: 1 to 3, fewer for more text"
    )
    parser.add_argument("--seed", type=int, default=1, metavar="N", help="default: 1")
    parser.add_argument("--resume", action="store_true", help="go on with the same command's run in --output")
    parser.add_argument(
        "--finish", action="store_true", help="resume it only to judge what it has learnt so far"
    )
    parser.add_argument("--json", action="store_true", help="the result as one object")
    options.add_model_arguments(parser, routes=False)


def run(arguments: argparse.Namespace) -> int:
    material = _material(arguments)
    model = route.choose_model(arguments, *material.directions[0])
    route.require_loadable(model, arguments, material.directions[0])
    plan = Plan(
        model,
        material,
        arguments.seed,
        arguments.epochs,
        arguments.template,
        arguments.device,
        arguments.precision,
    )

    from beamscope.engine.training.teaching.run import teaching

    resume, finish = arguments.resume or arguments.finish, arguments.finish
    try:
        with closing(teaching(plan, arguments.output, resume=resume, finish=finish)) as events:
            outcome = _follow(events)
    except KeyboardInterrupt:
        if (arguments.output / RECORD_FILE).is_file():
            print("Paused. Add --resume to the same command to go on.", file=sys.stderr)
        raise
    sys.stdout.write(json_line(_as_json(outcome)) if arguments.json else _report(outcome))
    if outcome.improved:
        print(f"To use it, add --model {arguments.output}. It is never chosen unasked.", file=sys.stderr)
    else:
        options.warn(f"{arguments.output} is not put on the list of models, as it is not clearly better.")
    return 0


def _material(arguments: argparse.Namespace) -> Material:
    files, memories = (arguments.source_file, arguments.target_file), tuple(arguments.memory or ())
    if any(files) != all(files) or not (memories or all(files)):
        raise BeamscopeError("Give --memory, or --source with --target.")
    if arguments.pairs and arguments.target:
        raise BeamscopeError("Name the languages with --to or with --pairs, not both.")
    if arguments.pairs:
        directions = read_pairs(arguments.pairs)
    else:
        source, target = options.read_languages(arguments)
        directions = ((source, target),)
    encodings = encodings_of(arguments, [*files, *memories])
    return Material(directions, memories, files if all(files) else None, encodings=encodings)


def _follow(events: Iterator[TeachingEvent]) -> Outcome:
    """Tell of the run on stderr. The bar is drawn only on a terminal."""
    steps = 0
    with tqdm(total=1, desc="Loading", bar_format=_BAR, disable=None, leave=False) as bar:

        def show(stage: str, share: float, detail: str = "") -> None:
            bar.set_description_str(stage, refresh=False)
            bar.set_postfix_str(detail, refresh=False)
            bar.update(share - bar.n)

        for event in events:
            if isinstance(event, Outcome):
                return event
            if isinstance(event, Begun):
                steps = event.steps
                for note in event.notes:
                    options.warn(note)
                tqdm.write(event.summary, file=sys.stderr)
            elif isinstance(event, Checked):
                tqdm.write(
                    f"step {event.loss.step:>6,}  held-out loss {event.loss.value:.3f}", file=sys.stderr
                )
            elif isinstance(event, Stepped):
                left = tqdm.format_interval(event.seconds_left)
                show("Teaching", event.loss.step / steps, f"loss {event.loss.value:.2f}, {left} left")
            else:
                show(event.stage.capitalize(), event.done / event.total)
    raise AssertionError("A run ends with its outcome.")


def _as_json(outcome: Outcome) -> dict[str, Any]:
    return {**msgspec.to_builtins(outcome), "improved": outcome.improved}


def _report(outcome: Outcome) -> str:
    lines = [outcome.verdict, "", "      Before   After       p"]
    for title, metric in (("chrF", "chrf"), ("BLEU", "bleu")):
        before, after, p = (
            getattr(each, metric) for each in (outcome.before, outcome.after, outcome.p_values)
        )
        lines.append(f"{title}  {before:6.1f}  {after:6.1f}  {p:6.3f}")
    for each in outcome.changes[:_SHOWN_CHANGES]:
        texts = {"yours": each.reference, "before": each.before, "after": each.after}
        lines += [
            "",
            f"{each.gain:+.0f} chrF: {each.source}",
            *(f"  {k:<7}{text}" for k, text in texts.items()),
        ]
    return "\n".join(lines) + "\n"
