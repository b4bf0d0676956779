"""Every kind of file that Beamscope opens or writes, and the reader of each client's format."""

import json
import re
from dataclasses import replace
from importlib import import_module
from pathlib import PurePath
from typing import NamedTuple

from beamscope.engine import languages
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import Document, Source
from beamscope.engine.storage import store
from beamscope.engine.storage.plaintext import decode_text


class FileType(NamedTuple):
    """A kind of file, as dialogs and drop targets know it. A new file gets the first extension."""

    title: str
    suffixes: tuple[str, ...]

    @property
    def suffix(self) -> str:
        return self.suffixes[0]

    @property
    def filter(self) -> str:
        """For a file dialog, as in "Glossaries (*.tbx *.csv)"."""
        return f"{self.title} ({' '.join(f'*{suffix}' for suffix in self.suffixes)})"

    @property
    def save_filter(self) -> str:
        return f"{self.title} (*{self.suffix})"

    def matches(self, path: PurePath) -> bool:
        return path.suffix.lower() in self.suffixes


class Format(NamedTuple):
    title: str
    reader: str  # A module here and its class. Their libraries are imported on demand.
    suffixes: tuple[str, ...] = ()
    declares_encoding: bool = False


_XLIFF = (".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff")
FORMATS = {  # Projects store these names.
    "docx": Format("DOCX", "word.document.WordDocument", (".docx",), declares_encoding=True),
    "pptx": Format("PPTX", "powerpoint.document.PowerPointDocument", (".pptx",), declares_encoding=True),
    "xlsx": Format("XLSX", "excel.document.ExcelDocument", (".xlsx",), declares_encoding=True),
    "odt": Format("ODT", "opendocument.document.OpenDocumentText", (".odt",), declares_encoding=True),
    "xliff": Format("XLIFF", "xliff.document.XliffDocument", _XLIFF, declares_encoding=True),
    "po": Format("PO", "po.document.PoDocument", (".po", ".pot")),
    "qt": Format("Qt TS", "qt.document.QtDocument", (".ts",), declares_encoding=True),
    "json": Format("JSON", "json.document.JsonDocument", (".json", ".arb")),
    "html": Format("HTML", "html.document.HtmlDocument", (".html", ".htm", ".xhtml")),
    "srt": Format("SRT", "subtitles.document.SubtitleDocument", (".srt",)),
    "vtt": Format("WebVTT", "subtitles.document.SubtitleDocument", (".vtt",)),
    "markdown": Format("Markdown", "markdown.document.MarkdownDocument", (".md", ".markdown")),
    "text": Format("plain text", "text.TextDocument", (".txt", ".text")),
    "lines": Format("plain text, line by line", "text.LinesDocument"),
}
ARCHIVES = ("docx", "pptx", "xlsx", "odt")  # No editor or terminal shows these as text.
SUFFIXES = tuple(suffix for each in FORMATS.values() for suffix in each.suffixes)
TITLES = " or ".join(", ".join(each.title for each in FORMATS.values() if each.suffixes).rsplit(", ", 1))
"""For a sentence: "DOCX, XLIFF, … or plain text"."""

PROJECT = FileType("Projects", (store.SUFFIX,))
TRACE = FileType("Beamscope traces", (".beamtrace",))
LESSON = FileType("Beamscope lessons", (".beamlesson",))
OWN_TYPES = {"trace": TRACE, "lesson": LESSON, "project": PROJECT}
OWN = FileType("Beamscope files", tuple(each.suffix for each in OWN_TYPES.values()))
DOCUMENT = FileType("Documents and projects", (*SUFFIXES, PROJECT.suffix))
OPENED = FileType("All that Beamscope opens", (*OWN.suffixes, *SUFFIXES))

CSV = FileType("CSV", (".csv",))
TSV = FileType("TSV", (".tsv", ".tab"))
JSON_LINES = FileType("JSON Lines", (".jsonl", ".ndjson", ".json"))
TABLE = FileType("Tables", CSV.suffixes + TSV.suffixes)
MEMORY = FileType("Translation memories", (".tmx",))
TERMBASE = FileType("Termbases", (".tbx",))
GLOSSARY = FileType("Glossaries", (TERMBASE.suffix, CSV.suffix, TSV.suffix))
_TEXT_TABLES = (CSV.suffix, TSV.suffix, ".txt")
ANY_GLOSSARY = FileType(GLOSSARY.title, (TERMBASE.suffix, *_TEXT_TABLES))  # A dropped .txt is a document.
MQM = FileType("MQM files", _TEXT_TABLES)
WINOMT = FileType("WinoMT files", _TEXT_TABLES)
WEB_PAGE = FileType("Web pages", (".html", ".htm"))
REPORT = FileType("HTML report", (".html",))
REVIEW = FileType("Word documents", FORMATS["docx"].suffixes)
MQM_LABELS = FileType("MQM labels", (TSV.suffix,))
LATEX = FileType("LaTeX", (".tex", ".ltx"))
FIGURES = (
    FileType("SVG drawing", (".svg",)),
    FileType("PDF document", (".pdf",)),
    FileType("PNG image", (".png",)),
)
XML = FileType("XML", (".xml", MEMORY.suffix, TERMBASE.suffix, *_XLIFF, *FORMATS["qt"].suffixes))

_UNREAD = {
    "XML": ".xml .dita .resx .svg",
    "JSON Lines": ".jsonl",
    "a notebook": ".ipynb",
    "YAML": ".yaml .yml",
    LATEX.title: " ".join(LATEX.suffixes),
    "reStructuredText": ".rst",
    "AsciiDoc": ".adoc",
    "PDF": ".pdf",
    "RTF": ".rtf",
    "Word's old format": ".doc",
    "an OpenDocument spreadsheet or presentation": ".ods .odp",
    "PowerPoint's old format": ".ppt",
    "Excel's old format": ".xls",
    "an Office file with macros": ".docm .pptm .xlsm",
    "a table": ".csv .tsv",
    "a translation memory": MEMORY.suffix,
    "a termbase": TERMBASE.suffix,
    "a Beamscope file": " ".join(OWN.suffixes),
}
_OPENINGS = {  # How a text of each format begins, whatever its name says.
    "HTML": r"(?i:<!doctype html|<html[\s>])",
    "XLIFF": r"(?:<\?xml[^>]*>\s*)?<xliff\s",
    "Qt TS": r"(?:<\?xml[^>]*>\s*)?<(?:!DOCTYPE )?TS[\s>]",
    "XML": r"<\?xml\s",
    "RTF": r"\{\\rtf",
    "LaTeX": r"(?:%.*+\s*+)*+\\documentclass\b",
    "WebVTT": r"WEBVTT\s",
    "SRT": r"\d+\s+\d+:\d\d:\d\d[,.]\d+ --> ",
    "PO": r'(?:#.*+\s*+)*+msg(?:id|ctxt) "',
}
_NEVER_WRITTEN = (".doc", ".ppt", ".xls", ".pdf", ".rtf", MEMORY.suffix, *OWN.suffixes)
_SIGNATURES = {b"%PDF-": "PDF", b"PK\x03\x04": "a zip archive", b"\xd0\xcf\x11\xe0": "an old Office format"}


class UnknownFormatError(BeamscopeError):
    """A file with no reader, or not of the format that its name says. `cause` lacks the remedy."""

    def __init__(self, name: str, found: str = "") -> None:
        self.format = next((key for key, each in FORMATS.items() if each.title == found), "text")
        if self.format != "text":
            self.cause, remedy = f"{name} holds {found}, not plain text.", f"To read it as {found}"
        else:
            what = f"is {found}, which is not a format" if found else "is not a format"
            self.cause = f"{name} {what} that Beamscope reads ({', '.join(SUFFIXES)})."
            remedy = "To translate it as plain text, markup and all"
        super().__init__(f"{self.cause} {remedy}, add --format {self.format}.")


def format_of(name: str, data: bytes, source: str = "") -> str:
    """By the file's extension. That of a corpus in the `source` language, as in news.en, is plain text."""
    suffix = PurePath(name).suffix.lower()
    if found := by_suffix(suffix):
        if found != "text":
            return found
    elif found := unread(suffix):
        raise UnknownFormatError(name, found)
    elif suffix[1:] not in ("", source.lower(), source.partition("-")[0]) and not suffix[1:].isdecimal():
        raise UnknownFormatError(name)
    if found := _markup_in(data):
        raise UnknownFormatError(name, found)
    return "text"


def by_suffix(suffix: str) -> str:
    """The name of the format that has this extension. Empty if none has."""
    return next((key for key, each in FORMATS.items() if suffix.lower() in each.suffixes), "")


def unread(suffix: str) -> str:
    """What a well-known extension without a reader stands for. Empty for any other."""
    return next((title for title, suffixes in _UNREAD.items() if suffix.lower() in suffixes.split()), "")


def require_suffix(file: Source, output: PurePath) -> None:
    """Refuse a name for a file's translation that promises another format."""
    suffix, own = output.suffix.lower(), PurePath(file.name).suffix
    promised = by_suffix(suffix)
    if promised in ("text", "markdown"):  # An editor shows any other format as text.
        is_wrong = file.format in ARCHIVES
    else:
        is_wrong = promised not in ("", file.format) or suffix in _NEVER_WRITTEN
    if is_wrong and suffix != own.lower():
        title, suffixes = FORMATS[file.format].title, FORMATS[file.format].suffixes or (".txt",)
        raise BeamscopeError(
            f"{file.name} is written back as {title}, so {output.name} must end in {own or suffixes[0]}."
        )


def declared_languages(name: str, data: bytes, format: str = "") -> tuple[str, str]:
    """As our codes. Either is empty if the file names none that we know."""
    source, target = map(_known, _reader(format or format_of(name, data)).languages(data))
    return source, target


def open_document(file: Source) -> Document:
    file = replace(file, format=file.format or format_of(file.name, file.data, file.source))
    declared = declared_languages(file.name, file.data, file.format)[1]
    if declared and languages.base(declared) != languages.base(file.target):
        own, asked = map(languages.name, (declared, file.target))
        raise BeamscopeError(f"{file.name} is to be translated into {own}, not {asked}.")
    return _reader(file.format)(file)


def _reader(format: str) -> type[Document]:
    if format not in FORMATS:
        raise BeamscopeError(f"This Beamscope has no reader for the format “{format}”. Update Beamscope.")
    module, _, name = FORMATS[format].reader.rpartition(".")
    reader: type[Document] = getattr(import_module(f"beamscope.engine.formats.{module}"), name)
    return reader


def _markup_in(data: bytes) -> str:
    """The format of what is supposed to be plain text, if it plainly has one."""
    for signature, title in _SIGNATURES.items():
        if data.startswith(signature):
            return title
    try:
        text = decode_text(data, "", "latin-1").lstrip()  # Markup is ASCII in every code page.
    except BeamscopeError:  # Its reader says what is wrong with it.
        return ""
    for title, opening in _OPENINGS.items():
        if re.match(opening, text[:4000]):
            return title
    try:
        return "JSON" if text.startswith(("{", "[")) and '"' in text and json.loads(text) else ""
    except (ValueError, RecursionError):
        return ""


def _known(code: str) -> str:
    try:
        return code and languages.resolve(code.replace("_", "-"))
    except BeamscopeError:
        return ""
