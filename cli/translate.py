"""Translate TEXT, a file, a folder or standard input."""

import argparse
import itertools
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from beamscope.cli import document, job, options
from beamscope.cli.encodings import STDIN, add_encoding_argument, encodings_of
from beamscope.cli.output import destination
from beamscope.cli.progress import counting_bar
from beamscope.cli.report import json_line, report, search_warnings
from beamscope.cli.route import LoadedLeg, plan_legs
from beamscope.engine import languages
from beamscope.engine.decoding import Decoding
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import Source
from beamscope.engine.formats.registry import FORMATS, TITLES, by_suffix, format_of, require_suffix
from beamscope.engine.inference.pivoting import translate_route
from beamscope.engine.storage.atomic import is_same_file, require_writable
from beamscope.engine.storage.plaintext import STANDARD_INPUT, decode_text, read_file
from beamscope.engine.text.identify import mismatch_hint, other_language
from beamscope.engine.text.segments import Segment, keep_whole, separator, split_lines, split_sentences
from beamscope.engine.trace import Trace, TraceEntry, write_entries
from beamscope.engine.tracefile import Role

MOST_TRACED = 1000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "text", nargs="?", type=options.typed_text, metavar="TEXT", help="default: standard input"
    )
    source.add_argument("--input", type=Path, metavar="FILE|FOLDER", help=TITLES)
    parser.add_argument(
        "--format",
        choices=[name for name, format in FORMATS.items() if format.suffixes],
        help="default: by the file's extension",
    )
    add_encoding_argument(parser)
    parser.add_argument("--output", type=Path, metavar="FILE|FOLDER", help="default: standard output")
    parser.add_argument(
        "--project", type=Path, metavar="NEW.beamproject", help="also keep the work as a project, for review"
    )
    splitting = parser.add_mutually_exclusive_group()
    splitting.add_argument("--lines", action="store_true", help="each line is one segment and gives one line")
    splitting.add_argument(
        "--join-lines", action="store_true", help="read every single line break as wrapping"
    )
    splitting.add_argument("--keep-lines", action="store_true", help="join no lines, even if they run on")
    parser.add_argument(
        "--json", action="store_true", help="one object per segment, with hypotheses and flags"
    )
    parser.add_argument(
        "--trace", type=Path, metavar="FILE", help="also record the searches in a .beamtrace file"
    )
    parser.add_argument("--glossary", type=Path, metavar="FILE", help="TBX, CSV or TSV: terms to enforce")
    parser.add_argument("--memory", type=Path, metavar="FILE", help="TMX: earlier translations to reuse")
    parser.add_argument("--client", default="", metavar="NAME", help="use this client's memory and glossary")
    parser.add_argument(
        "--no-model", action="store_true", help="fill in exact and close matches, and nothing else"
    )
    options.add_model_arguments(parser)
    parser.set_defaults(source=None)  # A document may name its own.
    options.add_decoding_arguments(parser)
    options.add_ablation_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    _require_distinct_files(arguments)
    if arguments.project or (arguments.input and arguments.input.is_dir()):
        return job.run(arguments)
    name, data = _read(arguments)
    arguments.file = arguments.input or (STDIN if arguments.text is None else None)
    arguments.encodings = encodings_of(
        arguments, [arguments.file, arguments.glossary, arguments.memory], data
    )
    if (format := _format_of(arguments, name, data)) != "text":
        return document.translate_file(arguments, name, data, format)
    if arguments.output and not (arguments.json or arguments.lines or arguments.format):
        require_suffix(Source(name, data, "", "", format=format), arguments.output)
    arguments.source = "en" if arguments.source is None else arguments.source
    stops = options.read_languages(arguments)
    decoding = options.read_decoding(arguments)
    text = arguments.text
    if text is None:
        text = decode_text(data, str(arguments.input or name), arguments.encodings.get(arguments.file))
    segments = _split(arguments, text, stops[0])
    if arguments.glossary or arguments.memory or arguments.client or arguments.no_model:
        return document.translate_text(arguments, stops, decoding, segments)
    _check_trace(arguments, len(segments))

    if decoding.require and len(segments) > 1 and not arguments.lines:
        options.warn(f"--require applies to each of the text's {len(segments):,} segments.")

    entries = []
    with _output(arguments.output) as write:
        with ThreadPoolExecutor(1) as pool:  # The identifier takes a second to unpack, on another core.
            guess = pool.submit(other_language, text if arguments.task == "translate" else "", stops[0])
            route = plan_legs(arguments, stops)
        if found := guess.result():
            options.warn(f"{mismatch_hint(found, stops[0])} If so, add --from {found}.")
        on_terminal = arguments.output is None and sys.stdout.isatty()
        with counting_bar(len(segments) * len(route)) as bar:
            results = _translate(arguments, route, segments, decoding, lambda _: bar.update())
            for index, (segment, legs) in enumerate(zip(segments, results, strict=True)):
                if on_terminal:  # From here the translations themselves show the progress.
                    bar.close()
                write(_format(arguments, segment, index, legs))
                for message in () if arguments.json else _warnings(legs):
                    options.warn(f"{'line' if arguments.lines else 'segment'} {index + 1}: {message}")
                if arguments.trace:
                    for trace, role in zip(legs[::-1], (Role.TRANSLATION, Role.FIRST_LEG), strict=False):
                        entries.append(TraceEntry(trace, index, role, segment.before, segment.after))
        wants_newline = arguments.lines or arguments.output is None
        if segments and wants_newline and not arguments.json and not text.endswith(("\n", "\r")):
            write("\n")
    if arguments.trace:
        write_entries(arguments.trace, entries)
    return 0


def _warnings(legs: Sequence[Trace]) -> Iterator[str]:
    for trace in legs:
        yield from search_warnings(trace)
        yield from (flag.message for flag in trace.flags)


def _split(arguments: argparse.Namespace, text: str, language: str) -> list[Segment]:
    if arguments.lines:
        return split_lines(text)
    if arguments.task == "prompt":
        return keep_whole(text)
    return split_sentences(text, language, join_lines=arguments.join_lines, keep_lines=arguments.keep_lines)


def _translate(
    arguments: argparse.Namespace,
    legs: list[LoadedLeg],
    segments: list[Segment],
    decoding: Decoding,
    progress: Callable[[int], None],
) -> Iterator[tuple[Trace, ...]]:
    """For each segment, a trace per leg."""
    translators = [
        partial(
            leg.translator.translate_many,
            source=leg.source,
            target=leg.target,
            capture="full" if arguments.trace else "result",
            task=arguments.task,
            template=leg.template,
            progress=progress,
        )
        for leg in legs
    ]
    texts = [segment.text for segment in segments]
    return translate_route(translators, texts, decoding, prefix_each=arguments.lines)


def _read(arguments: argparse.Namespace) -> tuple[str, bytes]:
    """The source's name and content."""
    if arguments.text is not None:
        return "The text", arguments.text.encode()
    if arguments.input is None:
        if arguments.target is None and arguments.task != "prompt" and not arguments.format:
            raise BeamscopeError("Name the target language, as in --to German.")  # Before any typing.
        return STANDARD_INPUT, sys.stdin.buffer.read()
    return arguments.input.name, read_file(arguments.input)


def _format_of(arguments: argparse.Namespace, name: str, data: bytes) -> str:
    if arguments.format:
        if arguments.lines and arguments.format != "text":
            raise BeamscopeError(f"--lines is for plain text, not for {FORMATS[arguments.format].title}.")
        return str(arguments.format)
    is_prompt = arguments.task == "prompt" and by_suffix(Path(name).suffix) in ("", "text", "markdown")
    if arguments.lines or is_prompt or arguments.text is not None:
        return "text"
    return format_of(name, data, languages.resolve(arguments.source or "en"))


def _require_distinct_files(arguments: argparse.Namespace) -> None:
    files = {name: getattr(arguments, name) for name in ("input", "glossary", "memory", "output", "trace")}
    for (first, one), (second, other) in itertools.combinations(files.items(), 2):
        if one and other and second in ("output", "trace") and is_same_file(one, other):
            raise BeamscopeError(f"--{first} and --{second} must name different files.")


def _check_trace(arguments: argparse.Namespace, segments: int) -> None:
    if arguments.trace and not 0 < segments <= MOST_TRACED:
        raise BeamscopeError(
            f"--trace records 1 to {MOST_TRACED:,} segments, and this text has {segments:,}."
        )
    if arguments.trace:
        require_writable(arguments.trace)


def _format(arguments: argparse.Namespace, segment: Segment, index: int, legs: Sequence[Trace]) -> str:
    trace = legs[-1]
    if arguments.json:
        return json_line(report(legs)) if segment.text or arguments.lines else ""
    text = (
        " ".join(trace.best.text.splitlines()) if arguments.lines and trace.best.tokens else trace.best.text
    )
    return separator(segment, index, trace.started.target_language) + text + segment.after


@contextmanager
def _output(path: Path | None) -> Iterator[Callable[[str], object]]:
    if path is None:
        yield lambda text: print(text, end="", flush=True)
        return
    with destination(path) as file:
        yield lambda text: file.write(text.encode())
