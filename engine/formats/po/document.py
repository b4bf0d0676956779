"""Gettext's PO and POT files: a unit for each message, plural form or variant of an ICU message."""

import re
from collections import Counter
from collections.abc import Mapping

import polib

from beamscope.engine import languages
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import Span
from beamscope.engine.formats.document import Document, Source, Translation, Unit
from beamscope.engine.formats.icu.stored import stored_translation
from beamscope.engine.formats.icu.syntax import IcuError, has_choice
from beamscope.engine.formats.po import columns as po_columns
from beamscope.engine.formats.po import header as po_header
from beamscope.engine.formats.po.entries import Entries, PoEntry
from beamscope.engine.formats.po.forms import EntryForms, Form, icu_forms, plural_forms, single_form
from beamscope.engine.formats.po.message import Message
from beamscope.engine.formats.po.syntax import directives
from beamscope.engine.formats.text import require_writable
from beamscope.engine.storage.cancelling import cancellable
from beamscope.engine.storage.plaintext import skim
from beamscope.engine.text.tagged import plain, require_plain

_TRANSLATED = re.compile(r'msgstr\S*\s*(?:""\s*)*+"')  # The header is one such.


class PoDocument(Document):
    SHARES_REPEATS = False  # They are contexts, or the forms of a plural.

    def __init__(self, file: Source) -> None:
        super().__init__(file)
        text, self._charset = po_header.decode(file)
        self._entries = Entries(require_plain(text), file.name, self._charset)
        self._header = next((entry for entry in self._entries.all if entry.is_header), None)
        self._fields = self._header.targets[0] if self._header else ""
        messages = [entry for entry in self._entries.all if not entry.is_header]
        self._has_plurals = any("msgid_plural" in entry.fields for entry in messages)
        self._plurals = self._choose_plurals(is_empty=not any(any(entry.targets) for entry in messages))
        self._cuts = {str(number): self._cut(str(number), entry) for number, entry in enumerate(messages, 1)}
        self._messages: dict[str, Message] = {}  # By unit key.
        self._ambiguous: set[str] = set()
        self._lossy: list[int] = []
        for cut in cancellable(self._cuts.values()):
            self._add_units(cut.entry, cut.forms)
        if self._lossy:
            self.notes.append(
                "Editing a translation removes the codes and plural forms that its source lacks. "
                f"The file has {len(self._lossy):,} with such, the first at line {self._lossy[0] + 1:,}."
            )
        declared = po_header.declared_charset(self._fields)
        if declared and declared != self._charset:
            self.notes.append(f"The file declares {declared}, which it is not in. It is written as UTF-8.")
        elif declared and declared != "utf-8":
            self.notes.append(f"The file is written as UTF-8 if {self._charset} cannot hold a translation.")

    @classmethod
    def languages(cls, data: bytes) -> tuple[str, str]:
        text = skim(data)
        header = po_header.header_in(text)
        source, target = (
            po_header.language_code(po_header.value(header, name))
            for name in ("X-Source-Language", "Language")
        )
        if target in ("en", source) and len(_TRANSLATED.findall(text)) < 2:
            return source, ""  # Some tools give a template the language of its sources.
        return source, target

    def write(self, translations: Mapping[str, Translation]) -> bytes:
        if not translations:
            return self.file.data
        lines = self._entries.copy()
        for cut in cancellable(self._cuts.values()):
            if any(form.key in translations for form in cut.forms):
                self._put(lines, cut, translations)
        if self._charset == po_header.declared_charset(self._fields):
            try:
                return self._with_header(lines, is_recoded=False).encode(self._charset)
            except UnicodeEncodeError as error:
                if self._entries.has_escaped_bytes:
                    raise BeamscopeError(
                        f"{self._charset} cannot hold {error.object[error.start]!r}, and escaped bytes "
                        f"in {self.file.name} depend on it. Convert the file with msgconv -t UTF-8."
                    ) from error
        return self._with_header(lines, is_recoded=True).encode()

    def markup(self, unit: Unit) -> dict[str, str]:
        return dict(self._messages[unit.key].marked.written)

    def passages(self, unit: Unit) -> list[Span]:
        """The spans of a unit's source to translate. Padding and the names of options lie between them."""
        margin = self._messages[unit.key].marked.before.rpartition("\n")[2]
        return po_columns.passages(unit.source, margin if margin.isspace() else "")

    def is_ambiguous(self, unit: Unit) -> bool:
        """Whether another form of its message has the same source, as Polish "few" and "many" have."""
        return unit.key in self._ambiguous

    def recut(self, key: str, source: str, target: str) -> dict[str, str]:
        """An ICU message used to be one unit, with its syntax as tags."""
        cut = self._cuts.get(key)
        if cut is None or cut.icu is None:
            return {}
        whole = Message(cut.entry.fields["msgid"], cut.entry.formats)
        try:
            texts = cut.icu.split(whole.write(stored_translation(whole.marked.source, source, target)))
        except IcuError:
            return {}
        found = {form.key: form.message.read(text)[0] for form, text in zip(cut.forms, texts, strict=True)}
        return {key: text for key, text in found.items() if text and key in self._messages}

    def _choose_plurals(self, *, is_empty: bool) -> po_header.Plurals:
        own = po_header.read_plurals(po_header.value(self._fields, "Plural-Forms"))
        if own and not (is_empty and self.file.name.lower().endswith(".pot")):  # A template's may be English.
            return own
        if found := po_header.plurals_of(self.file.target) or own:
            return found
        if self._has_plurals:
            raise BeamscopeError(
                f"The plural forms of {languages.name(self.file.target)} are not known. "
                f"Give them as Plural-Forms in the header of {self.file.name}."
            )
        return po_header.Plurals("", [])

    def _cut(self, number: str, entry: PoEntry) -> EntryForms:
        if "msgid_plural" in entry.fields:
            return plural_forms(number, entry, self._plurals.numbers)
        if has_choice(entry.fields["msgid"]):
            try:
                return icu_forms(number, entry, self.file.source, self.file.target)
            except IcuError as error:
                self.notes.append(
                    f"The message at line {entry.start + 1:,}, or its translation, {error}. "
                    "It is one segment, with its syntax as tags, so check each branch."
                )
        return single_form(number, entry)

    def _add_units(self, entry: PoEntry, forms: list[Form]) -> None:
        comments = [self._entries.lines[index].strip() for index in entry.comments]
        notes = [line.lstrip("#.: ") for line in comments if not line.startswith(("#,", "#|"))]
        context = entry.fields.get("msgctxt") and f"Context: {entry.fields['msgctxt']}"
        is_lossy = any(entry.targets[len(forms) :])
        sources = Counter(form.message.marked.source for form in forms)
        for key, message, existing, description, needs_review in forms:
            target, has_lost = message.read(existing) if existing else (None, False)
            is_lossy |= has_lost
            marked = message.marked
            if not marked.source:
                continue
            access = message.access_key and f"Access key: {message.access_key}"
            place = " · ".join(filter(None, [description, context, access, *notes])).replace("\n", " ")
            is_final = "fuzzy" not in entry.flags and not needs_review
            self.units.append(Unit(key, marked.source, marked.codes, place, target, is_final))
            self._messages[key] = message
            if sources[marked.source] > 1:
                self._ambiguous.add(key)
        if is_lossy:
            self._lossy.append(entry.start)

    def _put(self, lines: list[str], cut: EntryForms, translations: Mapping[str, Translation]) -> None:
        entry = cut.entry
        texts, is_fuzzy, remark = [], False, ""
        what = f"the message at line {entry.start + 1:,}"
        for form in cut.forms:
            message, text = form.message, form.existing
            if translation := translations.get(form.key):
                require_writable(translation.text, what, also="\x04")  # It ends the context in an MO file.
                text = message.write(translation.text)
                is_fuzzy |= translation.state != "confirmed"
                written, wanted = (Counter(directives(each, message.flags)) for each in (text, message.text))
                if text and written != wanted:
                    remark = "some of the text would be taken for a placeholder."
            elif text:
                is_fuzzy |= "fuzzy" in entry.flags
            if not text and (cut.icu or "msgid_plural" in entry.fields):  # It would be shown as nothing.
                text = message.text
                is_fuzzy |= bool(plain(message.marked.source).strip())
            texts.append(text)
        if cut.icu:
            texts = [cut.icu.join(texts)]
        sources = entry.fields["msgid"], entry.fields.get("msgid_plural", entry.fields["msgid"])
        if len({(text.startswith("\n"), text.endswith("\n")) for text in sources}) > 1:
            remark = "msgid and msgid_plural must agree in the line breaks at their ends."
        self._entries.put(lines, entry, texts, is_fuzzy=is_fuzzy or bool(remark), remark=remark)

    def _with_header(self, lines: list[str], *, is_recoded: bool) -> str:
        """What a template leaves open is filled in."""
        header, wanted = self._fields, {}
        declared = po_header.language_code(po_header.value(header, "Language"))
        if languages.base(languages.canonical(declared) or "") != languages.base(self.file.target):
            wanted["Language"] = po_header.locale_name(self.file.target)
        for name, text in (("MIME-Version", "1.0"), ("Content-Transfer-Encoding", "8bit")):
            if po_header.value(header, name) in ("", "ENCODING"):
                wanted[name] = text
        if is_recoded:
            wanted["Content-Type"] = "text/plain; charset=UTF-8"
        if self._plurals.rule and (self._has_plurals or po_header.value(header, "Plural-Forms")):
            wanted["Plural-Forms"] = self._plurals.rule
        for name, text in wanted.items():
            if po_header.value(header, name) != text:
                header = po_header.with_value(header, name, text)
        if self._header is None:
            made = polib.POEntry(msgid="", msgstr=header).__unicode__(0) + "\n"
            return made.replace("\n", self._entries.line_end) + "".join(lines)
        if header != self._fields:
            lines = lines.copy()
            is_fuzzy = "fuzzy" in self._header.flags and "Language" not in wanted
            self._entries.put(lines, self._header, [header], is_fuzzy=is_fuzzy)
        return "".join(lines)
