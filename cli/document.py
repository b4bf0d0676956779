"""`translate` for a client's file, and for any text that has a glossary or a memory."""

import argparse
import sys
from collections.abc import Mapping, Sequence

from beamscope.cli import options
from beamscope.cli.output import destination
from beamscope.cli.pretranslation import Pretranslation
from beamscope.cli.report import json_line, row_report, row_warnings
from beamscope.engine import languages
from beamscope.engine.decoding import Decoding
from beamscope.engine.document.delivery import missing_characters
from beamscope.engine.document.rows import Row, rows_of, translations
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import Document, Source, Translation, Unit
from beamscope.engine.formats.registry import (
    ARCHIVES,
    FORMATS,
    by_suffix,
    declared_languages,
    open_document,
    require_suffix,
)
from beamscope.engine.text.line_breaks import unwrapped
from beamscope.engine.text.segments import Segment, separator
from beamscope.engine.text.tagged import require_plain


def translate_file(arguments: argparse.Namespace, name: str, data: bytes, format: str) -> int:
    output, kind = arguments.output, FORMATS[format].title
    refuse_options(arguments, f"{kind} files")
    for flag, is_given in (("--join-lines", arguments.join_lines), ("--keep-lines", arguments.keep_lines)):
        if is_given and (format, flag) != ("markdown", "--join-lines"):  # Its paragraphs are joined anyway.
            raise BeamscopeError(f"{flag} is for plain text, not for {kind} files.")
    keeps_both = bool(output) and by_suffix(output.suffix) == format
    if output and (by_suffix(output.suffix) or not arguments.json):
        require_suffix(Source(name, data, "", "", format=format), output)
    if format in ARCHIVES and not (output or arguments.json) and sys.stdout.isatty():
        raise BeamscopeError(f"{name} cannot be shown in a terminal. Name a file with --output.")
    source = declare_languages(arguments, name, data, format)
    stops, decoding = options.read_languages(arguments), options.read_decoding(arguments)
    document = open_document(
        Source(name, data, stops[0], stops[-1], arguments.encodings.get(arguments.file), format)
    )
    if source and languages.base(source) != languages.base(stops[0]):
        options.warn(f"{name} says that it is in {languages.name(source)}. --from overrides that.")
    rows = list(rows_of(document))
    if not any(row.state == "new" for row in rows):
        options.warn(f"{name} has nothing left to translate.")
    return _run(Pretranslation(arguments, stops, decoding), document, rows, keeps_both=keeps_both)


def declare_languages(arguments: argparse.Namespace, name: str, data: bytes, format: str) -> str:
    """Take the languages that were not given from the file, and return the source language that it names."""
    source, target = declared_languages(name, data, format)
    arguments.source = (source or "en") if arguments.source is None else arguments.source
    arguments.target = (target or None) if arguments.target is None else arguments.target
    return source


def translate_text(
    arguments: argparse.Namespace, stops: list[str], decoding: Decoding, segments: Sequence[Segment]
) -> int:
    given = next(name for name in ("glossary", "memory", "client", "no_model") if getattr(arguments, name))
    refuse_options(arguments, f"--{given.replace('_', '-')}")
    ends_line = arguments.lines or arguments.output is None
    document = _Segments(Source("", b"", stops[0], stops[-1]), segments, ends_line=ends_line)
    rows = [
        Row(number, 0, unit.source, state="new" if unit.source else "confirmed")
        for number, unit in enumerate(document.units)
        if unit.source or arguments.lines
    ]
    return _run(Pretranslation(arguments, stops, decoding), document, rows, keeps_both=False)


def refuse_options(arguments: argparse.Namespace, what: str) -> None:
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
    with destination(arguments.output) as file:
        for note in notes:
            options.warn(note)
        filled = work.fill(document, rows)
        objects = [
            json_line(row_report(row, document.units[row.unit].codes, traces))
            for row, traces in (filled if arguments.json else ())
        ]
        if lacking := missing_characters([row for row, _ in filled]):
            options.warn(lacking)
        if arguments.json and not keeps_both:
            file.write("".join(objects).encode())
            return 0
        for number, (row, traces) in enumerate(() if arguments.json else filled, 1):
            place = " ".join(document.units[row.unit].place.split())
            where = f" ({place if len(place) <= 40 else place[:39] + '…'})" if place else ""
            for message in row_warnings(row, traces):
                options.warn(f"{'line' if arguments.lines else 'segment'} {number}{where}: {message}")
        file.write(document.write(translations(document, [row for row, _ in filled])))
    for note in document.notes[len(notes) :]:
        options.warn(note)
    sys.stdout.writelines(objects)
    return 0


class _Segments(Document):
    """A text that is cut into segments already, as it would be without a glossary."""

    def __init__(self, file: Source, segments: Sequence[Segment], *, ends_line: bool) -> None:
        super().__init__(file)
        self._segments, self._ends_line = segments, ends_line
        self.units = [
            Unit(str(index), require_plain(unwrapped(each.text, file.source)))
            for index, each in enumerate(segments)
        ]

    def write(self, translations: Mapping[str, Translation]) -> bytes:
        parts = []
        for index, segment in enumerate(self._segments):
            found = translations.get(str(index))
            text = " ".join(found.text.splitlines()) if found else segment.text
            parts.append(separator(segment, index, self.file.target) + text + segment.after)
        is_open = bool(parts) and self._ends_line and not parts[-1].endswith(("\n", "\r"))
        return ("".join(parts) + ("\n" if is_open else "")).encode()
