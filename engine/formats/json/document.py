"""JSON resource files, such as i18next's, Flutter's ARB and a browser extension's messages.json."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import Document, Source, Translation, Unit
from beamscope.engine.formats.icu.syntax import IcuError, has_choice
from beamscope.engine.formats.json.entries import Entry, Form, icu_entry, plural_entries
from beamscope.engine.formats.json.messages import ArbMessage, ChromeMessage, JsonMessage, SimpleIcuMessage
from beamscope.engine.formats.json.values import KeyPath, Value, parse, strings
from beamscope.engine.formats.po.message import Message
from beamscope.engine.formats.splicing import Edit, decode, spliced
from beamscope.engine.formats.text import require_writable
from beamscope.engine.storage.cancelling import cancellable
from beamscope.engine.storage.plaintext import skim
from beamscope.engine.text.tagged import require_plain

_LOCALE = "@@locale"
_MESSAGE_FIELDS = ("message", "defaultMessage")  # A browser extension's, and FormatJS's.
_ABOUT_FIELDS = {"description", "placeholders", "id", "meaning", "file", "start", "end", "line", "col"}
_NO_PROSE = re.compile(r"(?:\w+://|mailto:|data:|\.{0,2}/)\S*|#[0-9a-fA-F]{3,8}")  # An address or a colour.


class JsonDocument(Document):
    SHARES_REPEATS = False  # Keys with equal texts stand for different contexts.

    def __init__(self, file: Source) -> None:
        super().__init__(file)
        self._file = decode(file, file.encoding)
        root = parse(self._file.text, file.name)
        values = list(strings(self._file.text, file.name))
        self._by_path = {value.path: value for value in values}
        self._field = _message_field(root)
        self._is_arb = file.name.lower().endswith(".arb") or (_LOCALE,) in self._by_path
        self._kind = self._message_kind(values)
        self._entries: list[tuple[Entry, list[str]]] = []  # With a unit's key for each form.
        self._messages: dict[str, Message] = {}
        self._alike: dict[str, list[str]] = {}  # By key, the keys of its message's forms with its source.
        self._groups: dict[tuple[KeyPath, str], list[str]] = defaultdict(list)
        seen: Counter[str] = Counter()
        for value in filter(self._is_message, values):
            self._add_units(self._entries_of(value), seen)
        if added := sum(bool(entry.new_key) for entry, _ in self._entries):
            self.notes.append(f"The plural keys that the target language needs are added ({added:,} in all).")

    @classmethod
    def languages(cls, data: bytes) -> tuple[str, str]:
        found = re.search(rf'"{_LOCALE}"\s*:\s*"([\w-]+)"', skim(data))
        return found[1] if found else "", ""

    def markup(self, unit: Unit) -> dict[str, str]:
        return dict(self._messages[unit.key].marked.written)

    def is_ambiguous(self, unit: Unit) -> bool:
        """Whether another form of its message has the same source, as Polish "few" and "many" have."""
        return len(self._alike[unit.key]) > 1

    def write(self, translations: Mapping[str, Translation]) -> bytes:
        if not translations:
            return self.file.data
        text = self._file.text
        # A file that escapes its other characters is kept to ASCII, as is one in a code page.
        is_ascii = (text.isascii() and "\\u" in text) or not self._file.codec.startswith("utf")
        edits = []
        for entry, keys in cancellable(self._entries):
            if not translations.keys().isdisjoint(keys):
                written = json.dumps(_translated(entry, keys, translations), ensure_ascii=is_ascii)
                edits.append(
                    self._added(entry, written) if entry.new_key else Edit(*entry.value.span, written)
                )
        if locale := self._by_path.get((_LOCALE,)):
            name = self.file.target.replace("-", "_")
            edits.append(Edit(*locale.span, json.dumps(name)))
        return self._file.encode(spliced(text, edits))

    def _message_kind(self, values: list[Value]) -> type[JsonMessage]:
        if self._is_arb:
            return ArbMessage
        if self._field == "defaultMessage" or any(has_choice(value.text) for value in values):
            return SimpleIcuMessage
        return ChromeMessage if self._field else JsonMessage

    def _is_message(self, value: Value) -> bool:
        if self._field and value.path[1:] != (self._field,):
            return False
        if self._is_arb and value.path and str(value.path[0]).startswith("@"):
            return False
        return not _NO_PROSE.fullmatch(value.text)

    def _entries_of(self, value: Value) -> list[Entry]:
        if re.search(r"[\ud800-\udfff]", require_plain(value.text)):
            raise BeamscopeError(f"In {self.file.name}, {_shown(value.path)} has half of a surrogate pair.")
        if has_choice(value.text):
            try:
                return [icu_entry(value, self.file.source, self.file.target, is_arb=self._is_arb)]
            except IcuError as error:
                self.notes.append(
                    f"The message {_shown(value.path)} {error}. "
                    "It is one segment, with its syntax as tags, so check each branch."
                )
        elif self._kind is JsonMessage and (found := plural_entries(value, self._by_path, self.file.target)):
            return found
        return [Entry(value, [Form(self._kind(value.text))])]

    def _add_units(self, entries: list[Entry], seen: Counter[str]) -> None:
        """The entries come from one string. `seen` counts names, since a file may repeat a key."""
        for entry in entries:
            path = (*entry.value.path[:-1], entry.new_key) if entry.new_key else entry.value.path
            name = _shown(path[:1] if self._field else path)
            seen[name] += 1
            keys = [f"{seen[name]}:{form.case}:{name}" for form in entry.forms]
            self._entries.append((entry, keys))
            for key, (message, _, description) in zip(keys, entry.forms, strict=True):
                if any(map(str.isalpha, source := message.marked.source)):
                    place = " · ".join(filter(None, [name, description, *self._description(path)]))
                    self.units.append(Unit(key, source, message.marked.codes, place))
                    self._messages[key] = message
                    self._alike[key] = self._groups[(*path[:-1], entry.stem or name), source]
                    self._alike[key].append(key)

    def _description(self, path: KeyPath) -> Iterator[str]:
        if path and (self._field or self._is_arb):
            holder = f"@{path[0]}" if self._is_arb else path[0]
            if found := self._by_path.get((holder, "description")):
                yield " ".join(found.text.split())

    def _added(self, entry: Entry, written: str) -> Edit:
        """A new member, laid out as the one that it stands before."""
        text, (start, end) = self._file.text, entry.value.key_span
        indent = start
        while text[indent - 1].isspace():
            indent -= 1
        key = json.dumps(entry.new_key, ensure_ascii=text[start:end].isascii())
        return Edit(start, start, f"{key}{text[end : entry.value.span[0]]}{written},{text[indent:start]}")


def _translated(entry: Entry, keys: list[str], translations: Mapping[str, Translation]) -> str:
    """A form without a translation keeps its source."""
    texts, name = [], _shown(entry.value.path)
    for key, form in zip(keys, entry.forms, strict=True):
        text = translations[key].text if key in translations else ""
        require_writable(text, name)
        try:
            texts.append(form.message.write(text) or form.message.text)
        except BeamscopeError as error:
            raise BeamscopeError(f"The translation of {name} cannot be written. {error}") from error
    return entry.join(texts)


def _message_field(root: Any) -> str:
    """If each member is an object with a message and what describes it, the key of that message."""
    members = list(root.values() if isinstance(root, dict) else root if isinstance(root, list) else ())
    for name in _MESSAGE_FIELDS if members else ():
        known = _ABOUT_FIELDS | {name}
        if all(isinstance(each, dict) and name in each and known.issuperset(each) for each in members):
            return name
    return ""


def _shown(path: KeyPath) -> str:
    name = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")
    return name.encode(errors="backslashreplace").decode()  # A key may hold half of a surrogate pair.
