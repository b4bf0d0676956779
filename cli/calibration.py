"""Choosing anew the heads that link words: by the model alone, or on gold links."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from beamscope.cli import options
from beamscope.cli.encodings import encodings_of
from beamscope.cli.progress import calibration_bar, download_bar
from beamscope.engine.alignment.gold import read_gold
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.models.installing import locate
from beamscope.engine.registry.info import DEVICES
from beamscope.engine.storage.parallel import read_parallel

if TYPE_CHECKING:
    from beamscope.engine.models.loading import Model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="ID|FOLDER")
    options.add_pair_arguments(parser, required=False)
    parser.add_argument("--gold", type=Path, metavar="FILE", help="their true links, as i-j")
    parser.add_argument("--template", type=options.typed_text, metavar="TEXT", help="as for translate")
    parser.add_argument("--device", choices=DEVICES, default="auto")
    options.add_memory_argument(parser)


def load_exact(arguments: argparse.Namespace) -> "Model":
    """The model that the arguments name, in exact precision. Its notes are printed as warnings."""
    from beamscope.engine.models.loading import load_model
    from beamscope.engine.models.memory import require_memory

    with download_bar(arguments.model) as progress:
        folder = locate(arguments.model, progress)
    if not arguments.ignore_memory:
        require_memory(arguments.model, folder, arguments.device)
    model = load_model(arguments.model, arguments.device, "exact")
    for note in model.info.notes:
        options.warn(note)
    return model


def run(arguments: argparse.Namespace) -> None:
    files = [arguments.source_file, arguments.target_file, arguments.gold]
    if any(files) and not (all(files) and arguments.target):
        raise BeamscopeError("Calibration on gold links needs --source, --target, --gold and --to together.")
    if not arguments.gold and (arguments.target or arguments.template):
        options.warn("--to and --template have no effect without --gold.")
    rows = read_parallel(files, encodings_of(arguments, files)) if arguments.gold else []
    golds = read_gold(rows, str(arguments.gold)) if arguments.gold else []

    from beamscope.engine.inference.calibrating import Calibrator
    from beamscope.engine.inference.job import Job

    model = load_exact(arguments)
    with calibration_bar(arguments.model) as progress:
        if golds:
            job = Job(model, arguments.source, arguments.target, None, "result", template=arguments.template)
            found = Calibrator(model).on_gold(job, rows, golds, progress)
        else:
            found = Calibrator(model).afresh(progress)
    for when, heads in (("on time", found.on_time), ("one step late", found.late)):
        print(f"Read {when} (layer.head):", *(f"{layer + 1}.{head + 1}" for layer, head in sorted(heads)))
    verdict = "" if found.is_usable else " That is too few, so this model gets no word links."
    print(f"The strongest link is right for {found.agreement:.0%} of the words whose link is known.{verdict}")
