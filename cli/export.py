"""Save a document project's translation, or a trace as a web page or a figure. Needs no model."""

import argparse
import os
import sys
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path

from beamscope.cli.display import require_display
from beamscope.cli.options import warn
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.registry import FIGURES, WEB_PAGE
from beamscope.engine.storage.store import SUFFIX
from beamscope.engine.trace import Trace, TraceEntry, read_entries
from beamscope.engine.tracefile import Role

_PLACE = ("segment", "role", "step")
_SHOWN = (*_PLACE, "hypothesis", "token", "subwords")
_VIEWS = {  # With the options that each one uses.
    "tree": (*_SHOWN, "detail", "no_pruned", "fit"),
    "race": _SHOWN,
    "evidence": ("segment", "role", "hypothesis", "token"),
    "probabilities": _SHOWN,
    "alignment": (*_SHOWN, "drawing", "attention", "layer", "head"),
    "hypotheses": _PLACE,
    "confidence": _SHOWN,
    "next-token": _SHOWN,
    "utility": ("segment", "role", "hypothesis"),
    "lens": _SHOWN,
    "head": (*_SHOWN, "attention", "layer", "head", "source_token"),
    "runs": (),
}
_OPTIONS = tuple(dict.fromkeys(name for names in _VIEWS.values() for name in names))
_SMALLEST_SCALE, _LARGEST_SCALE = 0.25, 8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("trace", type=Path, metavar="PROJECT|TRACE", help="a .beamproject or .beamtrace file")
    parser.add_argument(
        "--outdated", action="store_true", help="export a project though its source file has changed since"
    )
    parser.add_argument("--review", action="store_true", help="write a project's Word table for a reviewer")
    parser.add_argument(
        "--dictionaries",
        type=Path,
        metavar="FOLDER",
        help="check a project's spelling with a dictionary here",
    )
    parser.add_argument(
        "--view",
        choices=_VIEWS,
        default="tree",
        help="probabilities is confidence above next-token; runs sets the file's searches side by side",
    )
    parser.add_argument(
        "--output",
        type=Path,
        required=True,
        metavar="FILE|FOLDER",
        help="for a project, a file in its format, a .tmx or a folder; "
        "for a trace, .html for all its searches, or .svg, .pdf or .png for one view",
    )
    parser.add_argument("--theme", choices=("light", "dark"), default="light")
    parser.add_argument(
        "--scale", type=float, metavar="X", help="a PNG's pixels per screen pixel; default: 2"
    )

    group = parser.add_argument_group("what is shown", "Numbers count from 1.")
    group.add_argument("--segment", type=int, metavar="N", help="which sentence of the file; default: 1")
    group.add_argument("--role", choices=list(map(str, Role)), help="which of the sentence's searches")
    group.add_argument("--step", type=int, metavar="N", help="the search after this step; default: its end")
    group.add_argument("--hypothesis", type=int, metavar="N", help="by rank; default: 1")
    group.add_argument(
        "--token", type=int, metavar="N", help="of the hypothesis; default: of the least sure word"
    )
    group.add_argument("--subwords", action="store_true", help="label with subwords in place of words")

    group = parser.add_argument_group("tree")
    group.add_argument(
        "--detail",
        choices=("map", "unfolded", "tokens"),
        help="the main decisions, every hypothesis, or the token tree; default: map",
    )
    group.add_argument("--no-pruned", action="store_true", help="leave out pruned and banned candidates")
    group.add_argument(
        "--fit", action="store_true", help="shrink the token tree to one screen, as dots if need be"
    )

    group = parser.add_argument_group(
        "alignment and head", "For head, the default is one that the trace holds."
    )
    group.add_argument("--drawing", choices=("lines", "heatmap", "heads", "evidence"), help="default: lines")
    group.add_argument(
        "--attention",
        choices=("links", "cross", "encoder", "decoder"),
        help="word links, or raw attention; default: links if the trace has them",
    )
    for name in ("layer", "head"):
        group.add_argument(f"--{name}", type=int, metavar="N", help="of raw attention; default: their mean")
    group.add_argument("--source-token", type=int, metavar="N", help="the query of an encoder's head")


def run(arguments: argparse.Namespace) -> int:
    if arguments.trace.suffix.lower() == SUFFIX:
        return _export_project(arguments)
    _check(arguments)
    entries = read_entries(arguments.trace)
    if sys.platform != "win32":  # There, Qt finds no fonts off screen, and there is always a display.
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        os.environ.pop("QT_QPA_PLATFORMTHEME", None)  # GTK's would open the display.
    require_display()

    from PySide6.QtWidgets import QWidget

    from beamscope.gui.compare.runs_view import RunsView
    from beamscope.gui.export.figure import export
    from beamscope.gui.inspection import headless

    if WEB_PAGE.matches(arguments.output):
        _export_page(entries, arguments)
        return 0
    if arguments.view == "runs":
        headless.start(arguments.theme, entries[0].trace)
        runs = RunsView()
        runs.show_runs(_finished(entries))
        export(arguments.output, runs.caption(), runs, scale=arguments.scale)
        return 0
    trace = _chosen(entries, arguments)
    headless.start(arguments.theme, trace)
    wanted = {field.name: getattr(arguments, field.name) for field in fields(headless.Selection)}
    owner = QWidget()
    caption, views = headless.figure(trace, arguments.view, headless.Selection(**wanted), owner)
    export(arguments.output, caption, *views, scale=arguments.scale)
    return 0


def _export_page(entries: list[TraceEntry], arguments: argparse.Namespace) -> None:
    from beamscope.engine.sharing.page import MOST_DRAWN, Drawings, write_page
    from beamscope.gui.inspection.headless import page_figures

    entries = _wanted(entries, arguments.segment, arguments.role)
    if len(entries) > MOST_DRAWN:
        warn(f"The page has all {len(entries):,} searches, and figures for the first {MOST_DRAWN}.")
    write_page(arguments.output, entries, lambda trace: Drawings(*page_figures(trace)))


def _export_project(arguments: argparse.Namespace) -> int:
    from beamscope.engine.document.checks.checker import Checked
    from beamscope.engine.document.delivery import OutdatedError, export_project
    from beamscope.engine.document.review import export_stored_review

    def report(checked: Checked) -> None:
        for line in checked.lines():
            warn(line)
        if not checked.dictionary:
            warn(f"{checked.note} Name a folder that has one with --dictionaries.")
        elif any(problem.word for problem in checked.problems):
            warn(checked.note)

    _drop_options(arguments, ("scale", *_OPTIONS), "a project")
    if arguments.review:
        export_stored_review(arguments.trace, arguments.output)
        return 0
    try:
        warnings = export_project(
            arguments.trace,
            arguments.output,
            outdated=arguments.outdated,
            warn=warn,
            checked=report,
            dictionaries=arguments.dictionaries,
        )
    except OutdatedError as error:
        raise BeamscopeError(
            f"{error} Take the new one with 'beamscope update', or add --outdated."
        ) from error
    for message in warnings:
        warn(message)
    return 0


def _drop_options(arguments: argparse.Namespace, names: Iterable[str], reason: str) -> None:
    for name in names:
        if (value := getattr(arguments, name)) is not None and value is not False:
            warn(f"--{name.replace('_', '-')} has no effect with {reason}.")
            setattr(arguments, name, False if value is True else None)


def _check(arguments: argparse.Namespace) -> None:
    names = ("outdated", "review", "dictionaries", *_OPTIONS)
    if WEB_PAGE.matches(arguments.output):
        _drop_options(arguments, (n for n in (*names, "scale") if n not in ("segment", "role")), "a web page")
        if (arguments.view, arguments.theme) != ("tree", "light"):
            warn("--view and --theme have no effect with a web page.")
        return
    if not any(each.matches(arguments.output) for each in FIGURES):
        raise BeamscopeError(
            f"Cannot tell the format of {arguments.output.name}. End its name in .html, .svg, .pdf or .png."
        )
    unused = [name for name in names if name not in _VIEWS[arguments.view]]
    _drop_options(arguments, unused, f"--view {arguments.view}")
    is_one_head = (arguments.layer, arguments.head) != (None, None)
    if arguments.attention == "links" and (
        is_one_head or arguments.drawing == "heads" or arguments.view == "head"
    ):
        raise BeamscopeError("Word links have no layers or heads. Use --attention cross.")
    if arguments.scale is not None:
        if not _SMALLEST_SCALE <= arguments.scale <= _LARGEST_SCALE:
            raise BeamscopeError(
                f"--scale must be from {_SMALLEST_SCALE} to {_LARGEST_SCALE}, not {arguments.scale}."
            )
        if arguments.output.suffix.lower() != ".png":
            warn("--scale has no effect unless the output is a PNG.")


def _finished(entries: list[TraceEntry]) -> list[Trace]:
    if any(entry.trace.finished is None for entry in entries):
        raise BeamscopeError("A search in this file was stopped early, so it has no output to compare.")
    return [entry.trace for entry in entries]


def _chosen(entries: list[TraceEntry], arguments: argparse.Namespace) -> Trace:
    """The one search that a figure shows: by default the first segment's translation."""
    count = len({entry.segment for entry in entries})
    if arguments.segment is None and count > 1:
        warn(f"This file holds {count} segments. Exporting the first; choose with --segment.")
    wanted = _wanted(entries, 1 if arguments.segment is None else arguments.segment, arguments.role)
    return next((entry for entry in wanted if entry.role is Role.TRANSLATION), wanted[0]).trace


def _wanted(entries: list[TraceEntry], number: int | None, role: str | None) -> list[TraceEntry]:
    """Those of one segment, counted from 1, and with one role. None allows any."""
    from beamscope.gui.inspection.headless import index_of

    if number is not None:
        segments = list(dict.fromkeys(entry.segment for entry in entries))
        segment = segments[index_of("segment", number, len(segments))]
        entries = [entry for entry in entries if entry.segment == segment]
    roles = dict.fromkeys(entry.role for entry in entries)
    if role and role not in roles:
        place = "This file" if number is None else f"Segment {number}"
        raise BeamscopeError(f"{place} has no {role} search. It has: {', '.join(roles)}.")
    return [entry for entry in entries if role in (None, entry.role)]
