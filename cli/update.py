"""Take a revised file or folder into a document project, and keep the work. Needs no model."""

import argparse
from contextlib import closing
from pathlib import Path

from beamscope.cli.encodings import add_encoding_argument, encodings_of
from beamscope.cli.job import files_of
from beamscope.cli.options import warn
from beamscope.engine.document.revision import revise_project
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.text.counting import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT", help="a .beamproject file")
    parser.add_argument(
        "--input",
        type=Path,
        required=True,
        metavar="FILE|FOLDER",
        help="the next version of one of the project's files, or of its whole folder",
    )
    add_encoding_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    encodings = encodings_of(arguments, files_of(arguments.input))
    bench = revise_project(arguments.project, [arguments.input], encodings)
    with closing(bench.project):
        print("\n".join(bench.notes))
        for each in bench.skipped:
            warn(f"Not taken: {each.message}")
        if problem := bench.references.problem:
            warn(problem)
    if failed := sum(each.is_fault for each in bench.skipped):
        raise BeamscopeError(f"{counted(failed, 'file')} could not be read. Any earlier version is kept.")
    return 0
