"""List, download, add, remove, check and calibrate models."""

import argparse
import sys
from collections.abc import Sequence

from beamscope.cli import calibration, options
from beamscope.cli.progress import download_bar
from beamscope.cli.report import json_line
from beamscope.engine import languages
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import TaskName
from beamscope.engine.models.adding import add_model
from beamscope.engine.registry import manage
from beamscope.engine.registry.catalogue import recommendations, size_text
from beamscope.engine.registry.info import DEVICES
from beamscope.engine.registry.overview import COLUMNS, overview

_SAMPLE = "The museum opens at nine, and the tickets are sold at the door."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)

    def action(name: str, text: str, *, pair: bool = False) -> argparse.ArgumentParser:
        made = actions.add_parser(name, help=text, description=text, allow_abbrev=False)
        if pair:
            made.add_argument("--from", dest="source", default="en", metavar="LANG", help="default: en")
            made.add_argument("--to", dest="target", metavar="LANG")
        return made

    listing = action(
        "list", "installed models, then the catalogue; with --to, a pair's, best first", pair=True
    )
    listing.add_argument("--installed", action="store_true", help="leave the catalogue out")
    listing.add_argument("--json", action="store_true", help="one object per model")
    download = action("download", "fetch a model, or with --to the best for a pair", pair=True)
    download.add_argument("model", nargs="?", metavar="ID")
    action("add", "list a model's folder as installed").add_argument("model", metavar="FOLDER")
    action("remove", "delete a download, or take a folder off the list").add_argument(
        "model", metavar="ID|FOLDER"
    )
    check = action("check", "test a model's weights, and compare with transformers' generate()", pair=True)
    check.add_argument("model", metavar="ID|FOLDER")
    check.add_argument(
        "--text", type=options.typed_text, default=_SAMPLE, help="the source; without --to, a prompt as typed"
    )
    check.add_argument("--device", choices=DEVICES, default="auto")
    options.add_memory_argument(check)
    calibration.add_arguments(
        action("calibrate", "choose the heads that link words, alone or on gold links", pair=True)
    )


def run(arguments: argparse.Namespace) -> int:
    if "target" in arguments and not arguments.target and arguments.source != "en":
        options.warn("--from has no effect without --to.")
    if arguments.action == "list":
        _list(arguments)
    elif arguments.action == "remove":
        freed = manage.remove(arguments.model)
        print(
            f"Removed {arguments.model}: "
            + (f"{size_text(freed / 1e6)} freed." if freed else "its files are kept.")
        )
    elif arguments.action == "check":
        return _check(arguments)
    elif arguments.action == "calibrate":
        calibration.run(arguments)
    else:
        if arguments.model and getattr(arguments, "target", None):
            options.warn("--to has no effect when a model is named.")
        model = arguments.model or _recommended(arguments)
        with download_bar(model) as progress:
            name = add_model(model, progress)
        print(f"{name} is installed.")
    return 0


def _pair(arguments: argparse.Namespace) -> tuple[str, str] | None:
    if arguments.target is None:
        return None
    return languages.resolve(arguments.source), languages.resolve(arguments.target)


def _recommended(arguments: argparse.Namespace) -> str:
    if (pair := _pair(arguments)) is None:
        raise BeamscopeError("Name a model, or give --to for the best model for a pair.")
    best = next((each for each in recommendations(*pair) if not each.coverage.is_open), None)
    if best is None:
        raise BeamscopeError("The catalogue has no model for {} to {}.".format(*map(languages.name, pair)))
    print(f"{best.name}: {size_text(best.download_mb)}; licence: {best.terms}", file=sys.stderr)
    return best.name


def _list(arguments: argparse.Namespace) -> None:
    inventory = manage.survey()
    rows = [row for row in overview(inventory, _pair(arguments)) if row.installed or not arguments.installed]
    if arguments.json:
        sys.stdout.writelines(json_line(row.as_json()) for row in rows)
        return
    _print_table([COLUMNS, *(row.cells() for row in rows)])
    print(f"\nInstalled models take {size_text(sum(each.size for each in inventory.models) / 1e6)}.")


def _print_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def _check(arguments: argparse.Namespace) -> int:
    from beamscope.engine.inference.check import check

    model = calibration.load_exact(arguments)
    task: TaskName = "translate" if arguments.target else "prompt"
    findings = list(check(model, arguments.text, arguments.source, arguments.target, task))
    print(f"{model.info.name}: {model.info.family}")
    _print_table([(each.verdict, each.subject, " ".join(each.detail.split())) for each in findings])
    return 0 if all(each.passed for each in findings) else 1
