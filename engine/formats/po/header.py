"""What the header of a PO file says: charset, language and plural forms."""

import codecs
import gettext
import re
from typing import NamedTuple

from babel.messages.plurals import PLURALS, get_plural
from babel.plural import to_gettext

from beamscope.engine import languages
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import Source
from beamscope.engine.storage.plaintext import BYTE_ORDER_MARKS, decode_text, skim

_HEADER = re.compile(r'(?<![^\r\n])[ \t]*msgid\s*""\s*msgstr((?:\s*"[^\r\n]*)+)')
_CHARSET = re.compile(r"charset=\s*([^\s;]*)", re.IGNORECASE)
_SCRIPTS = {"latin": "Latn", "cyrillic": "Cyrl"}


class Plurals(NamedTuple):
    rule: str  # As the header gives it.
    numbers: list[list[int]]  # For each form, those up to 1,000 that take it.


def header_in(text: str) -> str:
    found = _HEADER.search(text)
    return "".join(line.strip()[1:-1] for line in found[1].splitlines()).replace(r"\n", "\n") if found else ""


def value(header: str, name: str) -> str:
    found = re.search(rf"(?im)^{name}:(.*)", header)
    return found[1].strip() if found else ""


def with_value(header: str, name: str, text: str) -> str:
    line = f"{name}: {text}"
    header, count = re.subn(rf"(?im)^{name}:.*", lambda _: line, header)
    return header if count else "".join(f"{each}\n" for each in (header.rstrip("\n"), line) if each)


def declared_charset(header: str) -> str:
    """Python's name for it. Empty for a template's "CHARSET", and for any that no PO file can be in."""
    found = _CHARSET.search(header)
    try:
        return codecs.lookup(found[1]).name if found and "msgid".encode(found[1]) == b"msgid" else ""
    except (LookupError, ValueError):
        return ""


def decode(file: Source) -> tuple[str, str]:
    """The text, and its true charset. Text in another charset is next to never valid UTF-8 as well."""
    declared = declared_charset(header_in(skim(file.data)))
    if file.data.startswith(BYTE_ORDER_MARKS):
        return decode_text(file.data, file.name), "utf-8"
    if file.encoding:
        text = decode_text(file.data, file.name, file.encoding)
        return text, declared_charset(f"charset={file.encoding}") or "utf-8"
    try:
        return decode_text(file.data, file.name), (file.data.isascii() and declared) or "utf-8"
    except BeamscopeError:
        if declared in ("", "utf-8"):
            raise
        return decode_text(file.data, file.name, declared), declared


def language_code(name: str) -> str:
    """From gettext's form, such as sr_RS@latin or de_DE.UTF-8."""
    locale, _, variant = name.partition("@")
    language, *rest = re.split("[-_]", locale.partition(".")[0])
    return "-".join(filter(None, [language, _SCRIPTS.get(variant), *rest]))


def locale_name(code: str) -> str:
    known = {"zh": "zh_CN", "zh-Hans": "zh_CN", "zh-Hant": "zh_TW", "sr-Latn": "sr@latin"}
    return known.get(code) or code.replace("-", "_")


def read_plurals(rule: str) -> Plurals | None:
    """None for a template's "nplurals=INTEGER", and for a rule that does not work."""
    found = re.search(r"nplurals\s*=\s*([1-9]\d?)\s*;\s*plural\s*=([^;]+)", rule)
    if not found:
        return None
    numbers: dict[int, list[int]] = {form: [] for form in range(int(found[1]))}
    try:
        form_of = gettext.c2py(found[2].strip())
        for number in range(1001):
            numbers[form_of(number)].append(number)
    except (ValueError, SyntaxError, ArithmeticError, KeyError):
        return None
    return Plurals(rule, list(numbers.values()))


def plurals_of(language: str) -> Plurals | None:
    """By gettext's custom where Babel lists one, else by CLDR."""
    locale = languages.locale(language) or languages.locale(languages.base(language))
    if locale is None:
        return None
    if locale.language in PLURALS:
        return read_plurals(get_plural(locale).plural_forms)
    return read_plurals(to_gettext(locale.plural_form))
