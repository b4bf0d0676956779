"""`translate` for a client's file, and for any text that has a glossary or a memory."""

import argparse
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from beamscope.cli import options
from beamscope.cli.pretranslation import Pretranslation
from beamscope.cli.report import json_line, row_report, search_warnings
from beamscope.engine import languages
from beamscope.engine.decoding import Decoding
from beamscope.engine.documents.atomic import replacing
from beamscope.engine.documents.segments import Segment, separator
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import Document, Source, Translation, Unit
from beamscope.engine.formats.registry import declared_languages, open_document, read_file
from beamscope.engine.jobs.rows import Row, rows_of, translations
from beamscope.engine.text.tagged import require_plain

FORMATS = {
    ".docx": "DOCX",
    ".xlf": "XLIFF",
    ".xliff": "XLIFF",
    ".po": "PO",
    ".pot": "PO",
    ".srt": "SRT",
    ".vtt": "WebVTT",
}
UNREAD = (".doc", ".odt", ".pdf", ".rtf", ".tmx")


def translate_file(arguments: argparse.Namespace) -> int:
    path, output = arguments.input, arguments.output
    kind, suffix = FORMATS[path.suffix.lower()], output.suffix.lower() if output else ""
    _refuse_options(arguments, f"{kind} files")
    if arguments.join_lines:
        raise BeamscopeError(f"--join-lines is for plain text, not for {kind} files.")
    if FORMATS.get(suffix, kind) != kind or suffix in UNREAD:
        raise BeamscopeError(f"{path} is written back as {kind}. Give --output the extension {path.suffix}.")
    if kind == "DOCX" and not (output or arguments.json) and sys.stdout.isatty():
        raise BeamscopeError("A DOCX file cannot be shown in a terminal. Name a file with --output.")
    data = read_file(path)
    source, target = declared_languages(path.name, data)
    arguments.source = (source or "en") if arguments.source is None else arguments.source
    arguments.target = (target or None) if arguments.target is None else arguments.target
    stops, decoding = options.read_languages(arguments), options.read_decoding(arguments)
    document = open_document(Source(path.name, data, stops[0], stops[-1], arguments.encoding))
    if source and languages.base(source) != languages.base(stops[0]):
        options.warn(f"{path.name} says that it is in {languages.name(source)}. --from overrides that.")
    rows = list(rows_of(document))
    if not any(row.state == "new" for row in rows):
        options.warn(f"{path.name} has nothing left to translate.")
    return _run(Pretranslation(arguments, stops, decoding), document, rows, keeps_both=suffix in FORMATS)


def translate_text(
    arguments: argparse.Namespace, stops: list[str], decoding: Decoding, segments: Sequence[Segment]
) -> int:
    _refuse_options(arguments, "--glossary" if arguments.glossary else "--memory")
    ends_line = arguments.lines or arguments.output is None
    document = _Segments(Source("", b"", stops[0], stops[-1]), segments, ends_line=ends_line)
    rows = [
        Row(number, 0, unit.source, state="new" if unit.source else "confirmed")
        for number, unit in enumerate(document.units)
        if unit.source or arguments.lines
    ]
    return _run(Pretranslation(arguments, stops, decoding), document, rows, keeps_both=False)


def _refuse_options(arguments: argparse.Namespace, what: str) -> None:
    for flag, is_given in (("--trace", arguments.trace), ("--task prompt", arguments.task == "prompt")):
        if is_given:
            raise BeamscopeError(f"{flag} cannot be used with {what}. Leave it out.")
    if arguments.strategy != "beam" and (arguments.glossary or arguments.require):
        flag = "--glossary" if arguments.glossary else "--require"
        raise BeamscopeError(f"{flag} needs --strategy beam, not {arguments.strategy}.")


def _run(work: Pretranslation, document: Document, rows: list[Row], *, keeps_both: bool) -> int:
    """With `keeps_both` and --json, the document goes to --output and the objects to standard output."""
    arguments, notes = work.arguments, list(document.notes)
    if work.decoding.require and len(rows) > 1 and not arguments.lines:
        options.warn(f"--require applies to each of the text's {len(rows):,} segments.")
    with _destination(arguments.output) as file:
        for note in notes:
            options.warn(note)
        filled = work.fill(document, rows)
        objects = [
            json_line(row_report(row, document.units[row.unit].codes, traces))
            for row, traces in (filled if arguments.json else ())
        ]
        if arguments.json and not keeps_both:
            file.write("".join(objects).encode())
            return 0
        for number, (row, traces) in enumerate(() if arguments.json else filled, 1):
            messages = [message for trace in traces for message in search_warnings(trace)]
            messages += [flag.message for flag in row.flags]
            messages += ["It is left untranslated."] * (row.state == "new")
            place = " ".join(document.units[row.unit].place.split())
            where = f" ({place if len(place) <= 40 else place[:39] + '…'})" * bool(place)
            for message in messages:
                options.warn(f"{'line' if arguments.lines else 'segment'} {number}{where}: {message}")
        file.write(document.write(translations(document, [row for row, _ in filled])))
    for note in document.notes[len(notes) :]:
        options.warn(note)
    sys.stdout.writelines(objects)
    return 0


@contextmanager
def _destination(path: Path | None) -> Iterator[BinaryIO]:
    if path is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    with replacing(path) as file:
        yield file


class _Segments(Document):
    """A text that is cut into segments already, as it would be without a glossary."""

    def __init__(self, file: Source, segments: Sequence[Segment], *, ends_line: bool) -> None:
        super().__init__(file)
        self._segments, self._ends_line = segments, ends_line
        self.units = [Unit(str(index), require_plain(each.text)) for index, each in enumerate(segments)]

    def write(self, translations: Mapping[str, Translation]) -> bytes:
        parts = []
        for index, segment in enumerate(self._segments):
            found = translations.get(str(index))
            text = " ".join(found.text.splitlines()) if found else segment.text
            parts.append(separator(segment, index, self.file.target) + text + segment.after)
        is_open = bool(parts) and self._ends_line and not parts[-1].endswith(("\n", "\r"))
        return ("".join(parts) + "\n" * is_open).encode()
