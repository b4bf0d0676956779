"""Which files in a client's folder are not meant for translation, though their extensions have readers."""

import json
from collections.abc import Collection, Iterator
from pathlib import PurePath

import regex

from beamscope.engine import languages
from beamscope.engine.formats.registry import by_suffix
from beamscope.engine.storage.plaintext import skim

_BILINGUAL = ("xliff", "po", "qt")  # These are named after their target language.
_CODE = regex.compile(r"(?<![^/._-])[a-z]{2}(?:[-_][A-Z][A-Za-z]{1,3})?(?=[/.])")
_TOOLS_FILE = regex.compile(
    r"(?:package|composer|bower|deno|manifest|project|[jt]sconfig)(?:[.-].+)?\.json|.+\.(?:config|schema)\.json"
)
_LOCALE_WORD = regex.compile(
    r"(?<![a-z])(?:i18n|l10n|intl|locales?|lang|languages?|messages|strings|translations?)(?![a-z])"
)
_NEAREST = 3  # Parts of a path that may say what a file is for, as in locales/en/common.json.
_PHRASE = regex.compile(
    r"\p{Lu}[^ ]*+ \S|[^\P{L}\p{ASCII}]"
)  # A capital and two words, or a letter beyond ASCII.


def other_languages(names: Collection[str], source: str) -> dict[str, str]:
    """The files that are another language's edition of a source file, as fr/a.html is of en/a.html.

    For each, the name of that source file.
    """
    places = [place for name in names for place in _codes_in(name)]
    sources = {rest: name for name, code, rest in places if code == languages.base(source)}
    named = set(sources.values())
    return {name: sources[rest] for name, _, rest in places if rest in sources and name not in named}


def reason_to_leave_out(path: PurePath, data: bytes, source: str) -> str:
    """The rest of a sentence that begins with the file's name. Empty for a file to translate.

    `path` begins with the job's own folder, since those above it say nothing of the file.
    """
    suffix = path.suffix.lower()
    if suffix == ".ts" and not skim(data).lstrip().startswith("<"):
        return "is not a Qt translation file"
    if suffix == ".json" and not _is_resource_file(path, skim(data), source):
        return "looks like settings or data. To translate it all the same, open it by itself"
    return ""


def _codes_in(name: str) -> Iterator[tuple[str, str, tuple[str, str]]]:
    """For each language code in a name: the name, the language, and what stands before and after the code."""
    if by_suffix(PurePath(name).suffix) not in _BILINGUAL:
        for found in _CODE.finditer(name):
            if languages.is_named(code := found[0][:2]):
                yield name, code, (name[: found.start()], name[found.end() :])


def _is_resource_file(path: PurePath, text: str, source: str) -> bool:
    """By its place, or else by holding nothing but strings under keys, of which half are phrases."""
    if _TOOLS_FILE.fullmatch(path.name.lower()):
        return False
    place = "/".join(path.parts[-_NEAREST:])
    if _LOCALE_WORD.search(place.lower()) or any(
        code == languages.base(source) for _, code, _ in _codes_in(place)
    ):
        return True
    try:
        values = [value for value in _values(json.loads(text)) if value not in (None, "")]
    except (ValueError, RecursionError):  # Settings may have comments. The reader names any other fault.
        return not regex.search(r"(?m)^\s*+/[/*]", text)
    strings = [value for value in values if isinstance(value, str)]
    phrases = sum(bool(_PHRASE.search(each)) for each in strings)
    return len(strings) == len(values) and 2 * phrases >= len(strings) > 0


def _values(node: object) -> Iterator[object]:
    """Those under a tree of keys. A list is one value, unless it holds only strings."""
    if isinstance(node, dict):
        for child in node.values():
            yield from _values(child)
    elif isinstance(node, list) and all(isinstance(each, str) for each in node):
        yield from node
    else:
        yield node
