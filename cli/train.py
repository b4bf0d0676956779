"""Train a small translation model. The folder that it writes works as --model in every command."""

import argparse
import sys
from contextlib import closing
from pathlib import Path
from typing import get_args

from tqdm import tqdm

from beamscope.cli import options
from beamscope.cli.encodings import encodings_of
from beamscope.engine import languages
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.models.lab.config import Architecture
from beamscope.engine.registry.info import DEVICES
from beamscope.engine.text.noise import NOISES
from beamscope.engine.training.history import Checkpoint, History, Loss
from beamscope.engine.training.recipe import (
    BilingualFile,
    Data,
    ParallelFiles,
    Recipe,
    numbers_for,
    read_pairs,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--architecture", choices=get_args(Architecture), required=True)
    parser.add_argument("--output", type=Path, required=True, metavar="FOLDER", help="new or empty")
    parser.add_argument("--corpus", choices=["numbers"], help="the built-in corpus of spelled-out numbers")
    parser.add_argument("--pairs", metavar="en-de,en-fr,...", help="of that corpus; default: en-de")
    options.add_pair_arguments(parser, required=False)
    parser.add_argument("--memory", type=Path, metavar="FILE", help="a TMX memory, or a table of two columns")
    parser.add_argument("--from", dest="source", metavar="LANG", help="of your own files; default: en")
    parser.add_argument("--to", dest="target", metavar="LANG", help="of your own files")
    parser.add_argument("--reverse-source", action="store_true", help="for the recurrent architecture")
    parser.add_argument(
        "--noise",
        choices=NOISES,
        action="append",
        default=[],
        help="pre-train: learn to restore each side's text from this noise; may be repeated",
    )
    parser.add_argument("--start-from", type=Path, metavar="FOLDER", help="a trained model of the same kind")
    parser.add_argument("--steps", type=int, metavar="N", help="default: by architecture and data")
    parser.add_argument("--seed", type=int, default=1, metavar="N", help="default: 1")
    parser.add_argument("--resume", action="store_true", help="go on with the same command's run in --output")
    parser.add_argument("--device", choices=DEVICES, default="auto")


def run(arguments: argparse.Namespace) -> int:
    first = str(arguments.start_from.resolve()) if arguments.start_from else None
    recipe = Recipe(
        arguments.architecture,
        _data(arguments),
        arguments.reverse_source,
        first,
        arguments.steps,
        arguments.seed,
        tuple(dict.fromkeys(arguments.noise)),
    )

    from beamscope.engine.training.run import train

    events = train(recipe, arguments.output, device=arguments.device, resume=arguments.resume)
    with closing(events), tqdm(total=recipe.total_steps, unit=" steps", disable=None, leave=False) as bar:
        for event in events:
            if isinstance(event, History):
                for note in event.notes:
                    options.warn(note)
                summary = f"{event.parameters:,} parameters, {event.examples:,} pairs, {event.steps:,} steps"
                tqdm.write(f"{summary}, on {event.device}.", file=sys.stderr)
                tqdm.write(_line(event.checkpoints[-1]))
            elif isinstance(event, Loss):
                bar.update(event.step - bar.n)
            else:
                tqdm.write(_line(event))
                sys.stdout.flush()
    return 0


def _line(point: Checkpoint) -> str:
    return (
        f"step {point.step:>6,}  held-out loss {point.held_out_loss:.3f}  BLEU {point.bleu:5.1f}  "
        f"wholly right {point.exact:4.0%}  {point.seconds:.0f} s"
    )


def _data(arguments: argparse.Namespace) -> Data:
    files = [arguments.source_file, arguments.target_file]
    if sum(map(bool, (arguments.corpus, any(files), arguments.memory))) != 1 or any(files) != all(files):
        raise BeamscopeError("Give one of --corpus numbers, --source with --target, or --memory.")
    if arguments.corpus:
        if arguments.source or arguments.target:
            raise BeamscopeError("--corpus numbers takes its languages from --pairs, as in --pairs en-fr.")
        return numbers_for(read_pairs(arguments.pairs or "en-de"))
    if arguments.pairs:
        raise BeamscopeError(
            "--pairs is for --corpus numbers. Name your files' languages with --from and --to."
        )
    if arguments.target is None:
        raise BeamscopeError("Name the target language, as in --to German.")
    direction = languages.resolve(arguments.source or "en"), languages.resolve(arguments.target)
    encodings = encodings_of(arguments, [*files, arguments.memory])
    if arguments.memory:
        return BilingualFile(str(arguments.memory.resolve()), direction, encodings.get(arguments.memory))
    source, target = files
    named = encodings.get(source), encodings.get(target)
    return ParallelFiles(str(source.resolve()), str(target.resolve()), direction, named)
