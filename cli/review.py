"""Read a reviewer's edits and comments into a project, from the Word table that `export --review` made."""

import argparse
from contextlib import closing
from pathlib import Path

from beamscope.cli.options import warn


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT", help="a .beamproject file")
    parser.add_argument("table", type=Path, metavar="TABLE", help="the .docx file that came back")


def run(arguments: argparse.Namespace) -> int:
    from beamscope.engine.document.review import import_review
    from beamscope.engine.document.workbench import Workbench

    bench = Workbench.open(arguments.project)
    with closing(bench.project):
        review = import_review(bench, arguments.table)
    for problem in review.problems:
        warn(problem)
    print(review.summary)
    return 0
