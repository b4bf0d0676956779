"""`translate` for a folder, and for a file whose work is kept as a project."""

import argparse
import sys
from pathlib import Path

from beamscope.cli import options
from beamscope.cli.document import declare_languages, refuse_options
from beamscope.cli.encodings import encodings_of
from beamscope.cli.pretranslation import Pretranslation
from beamscope.cli.report import json_line, row_report, row_warnings
from beamscope.engine import languages
from beamscope.engine.document.delivery import missing_characters
from beamscope.engine.document.gathering import list_folder
from beamscope.engine.document.jobs import JobResult, translate_job
from beamscope.engine.document.rows import translations
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.registry import ARCHIVES, format_of
from beamscope.engine.storage.plaintext import read_file
from beamscope.engine.text.counting import counted


def run(arguments: argparse.Namespace) -> int:
    is_folder = _check(arguments)
    arguments.encodings = encodings_of(
        arguments, [*files_of(arguments.input), arguments.glossary, arguments.memory]
    )
    if not is_folder:
        name, data = arguments.input.name, read_file(arguments.input)
        source = languages.resolve(arguments.source or "en")
        declare_languages(arguments, name, data, arguments.format or format_of(name, data, source))
    arguments.source = "en" if arguments.source is None else arguments.source
    work = Pretranslation(arguments, options.read_languages(arguments), options.read_decoding(arguments))
    result = translate_job(work.plan, work.decoding, work.translator)
    if arguments.json:
        _write_objects(result)
    elif not (is_folder or arguments.output):
        _write_translation(result)
    _warn(result, with_flags=not arguments.json)
    if failed := result.failed:
        done = len(result.translated)
        raise BeamscopeError(f"Translated {done:,} of {counted(done + len(failed), 'file')}.")
    return 0


def files_of(path: Path) -> list[Path]:
    """The file itself, or those in a folder that have a reader."""
    return [each.path for each in list_folder(path).found] if path.is_dir() else [path]


def _check(arguments: argparse.Namespace) -> bool:
    """Refuse the options that do not apply, and return whether the input is a folder."""
    if arguments.input is None:
        raise BeamscopeError("--project needs a file or a folder. Name it with --input.")
    is_folder: bool = arguments.input.is_dir()
    what = "a folder" if is_folder else "--project"
    refuse_options(arguments, what)
    flags = {"--lines": arguments.lines, "--join-lines": arguments.join_lines}
    for flag, is_given in (flags | {"--format": is_folder and arguments.format}).items():
        if is_given:
            raise BeamscopeError(f"{flag} cannot be used with {what}. Leave it out.")
    if not (arguments.output or arguments.project or arguments.json):
        raise BeamscopeError("Name a folder for the translations with --output, or a project with --project.")
    return is_folder


def _write_objects(result: JobResult) -> None:
    for row, traces in zip(result.rows, result.traces, strict=True):
        file = result.files[row.file]
        fields = row_report(row, file.document.units[row.unit].codes, traces)
        sys.stdout.write(json_line({"file": file.name} | fields))


def _write_translation(result: JobResult) -> None:
    """To standard output, as without --project, unless the format is a zip archive."""
    document = result.files[0].document
    if document.file.format not in ARCHIVES:
        sys.stdout.buffer.write(document.write(translations(document, result.rows)))
        sys.stdout.buffer.flush()


def _warn(result: JobResult, *, with_flags: bool) -> None:
    """The files that were left out come last, where they are seen."""
    for note in result.notes:
        options.warn(note)
    for number, (row, traces) in enumerate(zip(result.rows, result.traces, strict=True), 1):
        for message in row_warnings(row, traces) if with_flags else ():
            options.warn(f"{result.files[row.file].name}, segment {number}: {message}")
    if lacking := missing_characters(result.rows):
        options.warn(lacking)
    for each in result.skipped:
        options.warn(f"Not translated: {each.message}")
