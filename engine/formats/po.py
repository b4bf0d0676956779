"""Gettext's PO and POT files: a unit for each message, or for each plural form of the target language."""

import re
from collections import Counter
from collections.abc import Mapping

import polib

from beamscope.engine import languages
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats import po_header
from beamscope.engine.formats.document import Document, Source, Translation, Unit
from beamscope.engine.formats.po_entries import Entries, Entry
from beamscope.engine.formats.po_message import Message
from beamscope.engine.formats.po_syntax import directives, placeholder
from beamscope.engine.formats.text import require_writable
from beamscope.engine.text.tagged import plain, require_plain

_FEW = 4  # msgfmt lets a form leave the number out only if so few numbers take it.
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
        self._forms: list[tuple[Entry, dict[str, Message]]] = []  # By key.
        self._lossy: list[int] = []
        for number, entry in enumerate(messages, 1):
            self._add(str(number), entry)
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
        text = po_header.skim(data)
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
        for entry, forms in self._forms:
            if any(key in translations for key in forms):
                self._put(lines, entry, forms, translations)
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

    def _add(self, number: str, entry: Entry) -> None:
        flags, targets = _formats(entry), entry.targets
        singular = Message(entry.fields["msgid"], flags)
        forms = {number: (singular, "")}
        if "msgid_plural" in entry.fields:
            plural = Message(entry.fields["msgid_plural"], flags)
            forms = {
                f"{number}.{form}": (
                    singular if _takes_singular(numbers, singular, plural, flags) else plural,
                    f"Plural form {form + 1} of {len(self._plurals.numbers)}{_examples(numbers)}",
                )
                for form, numbers in enumerate(self._plurals.numbers)
            }
        self._forms.append((entry, {key: message for key, (message, _) in forms.items()}))
        comments = [self._entries.lines[index].strip() for index in entry.comments]
        notes = [line.lstrip("#.: ") for line in comments if not line.startswith(("#,", "#|"))]
        context = entry.fields.get("msgctxt") and f"Context: {entry.fields['msgctxt']}"
        is_lossy = any(targets[len(forms) :])
        for (key, (message, form)), given in zip(forms.items(), targets + [""] * len(forms), strict=False):
            target, has_lost = message.read(given) if given else (None, False)
            is_lossy |= has_lost
            if message.marked.source:
                access = message.access_key and f"Access key: {message.access_key}"
                place = " · ".join(filter(None, [form, context, access, *notes])).replace("\n", " ")
                is_final = "fuzzy" not in entry.flags
                self.units.append(
                    Unit(key, message.marked.source, message.marked.codes, place, target, is_final)
                )
        self._lossy += [entry.start] * is_lossy

    def _put(
        self,
        lines: list[str],
        entry: Entry,
        forms: dict[str, Message],
        translations: Mapping[str, Translation],
    ) -> None:
        texts, is_fuzzy, remark, flags = [], False, "", _formats(entry)
        what = f"the message at line {entry.start + 1:,}"
        for (key, message), text in zip(forms.items(), entry.targets + [""] * len(forms), strict=False):
            if translation := translations.get(key):
                require_writable(translation.text, what, also="\x04")  # It ends the context in an MO file.
                text = message.write(translation.text)
                is_fuzzy |= translation.state != "confirmed"
                if text and Counter(directives(text, flags)) != Counter(directives(message.text, flags)):
                    remark = "some of the text would be taken for a placeholder."
            elif text:
                is_fuzzy |= "fuzzy" in entry.flags
            if not text and "msgid_plural" in entry.fields:  # An empty form would be shown as nothing.
                text = message.text
                is_fuzzy |= bool(plain(message.marked.source).strip())
            texts.append(text)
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


def _formats(entry: Entry) -> tuple[str, ...]:
    return tuple(flag for flag in entry.flags if flag.endswith("-format"))


def _takes_singular(numbers: list[int], singular: Message, plural: Message, flags: tuple[str, ...]) -> bool:
    """Russian's first form is also for 21, so it cannot be made from "One file", which has no number."""
    if 1 not in numbers or 2 in numbers:
        return False
    one, many = (
        directives(each.text, flags) or [code.label for code in each.marked.codes.values() if code.is_word]
        for each in (singular, plural)
    )
    fixed, all_fixed = (
        [text for text in each if placeholder(text, is_date=False).is_fixed] for each in (one, many)
    )
    if set(one) == set(many) and fixed == all_fixed:
        return True
    omitted = set(many) - set(one)
    is_allowed = (
        not flags
        or (  # What msgfmt allows depends on the format.
            fixed == all_fixed[: len(fixed)]
            and not any("$" in text for text in one)  # C allows no gap among numbered arguments.
            and not (all_fixed and {"python-format", "ruby-format", "lua-format"} & set(flags))
            and ("qt-format" not in flags or omitted <= {"%n", "%Ln"})
        )
    )
    return len(numbers) <= _FEW and set(one) <= set(many) and len(omitted) <= 1 and is_allowed


def _examples(numbers: list[int]) -> str:
    return f", for {', '.join(map(str, numbers[:4]))}{', …' * (len(numbers) > 4)}" if numbers else ""
