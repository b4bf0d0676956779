"""Run one of the Lab's experiments. Runs that the folder already holds are used again, or resumed."""

import argparse
import sys
from contextlib import closing
from pathlib import Path

import msgspec
from tqdm import tqdm

from beamscope.cli.report import json_line
from beamscope.engine.analysis.experiment import Outcome
from beamscope.engine.registry.info import DEVICES
from beamscope.engine.training.experiments import EXPERIMENTS, Turn
from beamscope.engine.training.history import History, Loss


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", choices=EXPERIMENTS)
    parser.add_argument("--output", type=Path, required=True, metavar="FOLDER", help="for runs and outcomes")
    parser.add_argument("--seed", type=int, default=1, metavar="N", help="default: 1")
    parser.add_argument("--device", choices=DEVICES, default="auto")
    parser.add_argument("--json", action="store_true", help="with the learning curves, and any map")


def run(arguments: argparse.Namespace) -> int:
    from beamscope.engine.training.experimenting import run_experiment

    events = run_experiment(arguments.name, arguments.output, seed=arguments.seed, device=arguments.device)
    with closing(events), tqdm(unit=" steps", disable=None, leave=False) as bar:
        for event in events:
            if isinstance(event, Turn):
                name = f"{event.arm} ({event.folder.name})"
            elif isinstance(event, History):
                work = "trained already" if event.is_finished else f"{event.steps - event.step:,} steps to go"
                tqdm.write(f"{name}: {work}.", file=sys.stderr)
                bar.reset(event.steps)
            elif isinstance(event, Loss):
                bar.update(event.step - bar.n)
            elif isinstance(event, Outcome):
                outcome = event
    print(json_line(msgspec.to_builtins(outcome)) if arguments.json else _table(outcome), end="")
    return 0


def _table(outcome: Outcome) -> str:
    width = max(map(len, outcome.systems))
    lines = [f"{'':{width}}  pair   numbers  wholly right   chrF  wrong language"]
    lines += [
        f"{each.system:{width}}  {'-'.join(each.direction)}  {each.length:7}  {each.right:12.1%}  "
        f"{each.chrf:5.1f}  {each.wrong_language:14.1%}"
        for each in outcome.results
    ]
    if outcome.map:
        lines.append(
            f"Sentences whose nearest vector is their translation: {outcome.map.beside_translation:.0%}"
        )
    return "\n".join(lines) + "\n"
