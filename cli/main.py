"""The entry point: a subcommand, or else the window."""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from beamscope.cli.display import require_display
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.heap import long_lived

COMMANDS = {
    "translate": "translate a text, a file or a folder",
    "update": "take a revised source into a project, and keep the work",
    "explain": "say why a given translation is not the model's output",
    "score": "judge given translations: probabilities, risks and flags",
    "align": "link the words of given translations to their sources",
    "attribute": "show which words made the model write each word",
    "lens": "show what the model would predict after each decoder layer",
    "head": "work through one attention head with the model's numbers",
    "evaluate": "score outputs against references: BLEU, chrF, TER and more",
    "probe": "test a model for gender bias",
    "teach": "teach a model your translations, and test whether it got better",
    "train": "train a small translation model of your own",
    "experiment": "train and compare small models, as the Lab's experiments do",
    "corrupt": "apply one of BART's five kinds of noise to a text",
    "export": "save a project's translation, or a trace as a web page or a figure",
    "review": "read a reviewer's Word table back into a project",
    "models": "list, download, add, remove, check and calibrate models",
    "desktop": "put Beamscope in the applications menu of a Linux desktop",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See '{self.prog} --help'.\n")


class _ShowVersion(argparse.Action):
    """argparse's own wants the version beforehand, and finding it would delay every start."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> NoReturn:
        print(f"beamscope {import_module('importlib.metadata').version('beamscope')}")
        parser.exit()


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:  # The process ends with the command.
        atexit.register(gc.freeze)  # Or Python's last collections would walk all of torch.
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    try:
        if arguments and arguments[0] in COMMANDS:
            return _run_command(arguments[0], arguments[1:])
        return _open_window(arguments)
    except BeamscopeError as error:
        print(f"beamscope: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # The reader, such as `head`, has all it wants.
        _abandon_output()
        return 141
    except OSError as error:  # Such as a full disk behind standard output.
        print(
            f"beamscope: {error.filename or 'Cannot write the output'}: {error.strerror or error}.",
            file=sys.stderr,
        )
        _abandon_output()
        return 1


def _abandon_output() -> None:
    """Or Python would try again to write what is left, as it exits."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _run_command(name: str, arguments: list[str]) -> int:
    command = import_module(f"beamscope.cli.{name}")
    # An abbreviation that works today would break when a later flag shares its start.
    parser = _Parser(prog=f"beamscope {name}", description=command.__doc__, allow_abbrev=False)
    command.add_arguments(parser)
    code = int(command.run(parser.parse_args(arguments)))
    sys.stdout.flush()
    return code


def _open_window(arguments: list[str]) -> int:
    parser = _Parser(
        prog="beamscope",
        usage="beamscope [FILE]\n       beamscope COMMAND [options]",
        description="A translator that shows its work. Without a command, it opens the window.",
        epilog="commands:\n" + "\n".join(f"  {name:<12}{text}" for name, text in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument(
        "file", nargs="?", type=Path, metavar="FILE", help="a trace, lesson, project or document to open"
    )
    parser.add_argument(
        "--version", action=_ShowVersion, nargs=0, default=argparse.SUPPRESS, help="show the version and exit"
    )
    if arguments and not arguments[0].startswith("-") and not Path(arguments[0]).exists():
        raise BeamscopeError(f"{arguments[0]} is neither a file nor a command ({', '.join(COMMANDS)}).")
    file = parser.parse_args(arguments).file
    require_display()
    with long_lived():
        _start_engine()

        from beamscope.gui.shell.app import run

    return run(file)


def _start_engine() -> None:
    """Its imports take several times as long as the window's, so they begin first."""
    from beamscope.engine.worker import starting

    if not starting.warm_up():
        from beamscope.engine.worker.client import start_spare

        start_spare()
