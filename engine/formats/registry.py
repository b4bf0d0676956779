"""Which format reads which file."""

from importlib import import_module
from pathlib import Path, PurePath

from beamscope.engine import languages
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import Document, Source

LARGEST_FILE = 200 * 2**20

_FORMATS = {  # A module here, and its class. Their libraries are imported on demand.
    (".docx",): ("word", "WordDocument"),
    (".xlf", ".xliff"): ("xliff", "XliffDocument"),
    (".po", ".pot"): ("po", "PoDocument"),
    (".srt", ".vtt"): ("subtitles", "SubtitleDocument"),
    (".txt", ".text", ".md", ""): ("text", "TextDocument"),
}
SUFFIXES = tuple(suffix for suffixes in _FORMATS for suffix in suffixes if suffix)


def read_file(path: Path) -> bytes:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise BeamscopeError(f"{path} is larger than the 200 MB that a document may be. Split it.")
        return path.read_bytes()
    except OSError as error:
        raise BeamscopeError(f"Cannot read {path}: {error.strerror}.") from error


def declared_languages(name: str, data: bytes) -> tuple[str, str]:
    """As our codes. Either is empty if the file names none that we know."""
    source, target = map(_known, _format(name).languages(data))
    return source, target


def open_document(file: Source) -> Document:
    declared = declared_languages(file.name, file.data)[1]
    if declared and languages.base(declared) != languages.base(file.target):
        own, asked = map(languages.name, (declared, file.target))
        raise BeamscopeError(f"{file.name} is to be translated into {own}, not {asked}.")
    return _format(file.name)(file)


def _format(name: str) -> type[Document]:
    suffix = PurePath(name).suffix.lower()
    for suffixes, (module, kind) in _FORMATS.items():
        if suffix in suffixes:
            found: type[Document] = getattr(import_module(f"beamscope.engine.formats.{module}"), kind)
            return found
    raise BeamscopeError(f"{name} is in no format that Beamscope reads: {', '.join(SUFFIXES)}.")


def _known(code: str) -> str:
    try:
        return code and languages.resolve(code.replace("_", "-"))
    except BeamscopeError:
        return ""
