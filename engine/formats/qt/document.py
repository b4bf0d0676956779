"""Qt's .ts files: a unit for each message, or for each of its plural forms."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from lxml import etree

from beamscope.engine import languages
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import Span
from beamscope.engine.formats import safe_xml
from beamscope.engine.formats.document import Document, Source, Translation, Unit
from beamscope.engine.formats.po.header import language_code, locale_name
from beamscope.engine.formats.po.message import Message
from beamscope.engine.formats.qt.elements import append, set_text, text_of
from beamscope.engine.formats.qt.messages import QtMessage, is_shortcut, numerus_forms
from beamscope.engine.formats.qt.numerus import numbers_by_form
from beamscope.engine.formats.text import require_writable
from beamscope.engine.formats.xml_editing import Element, XmlEditor
from beamscope.engine.storage.cancelling import cancellable
from beamscope.engine.storage.plaintext import skim
from beamscope.engine.text.tagged import require_plain

_PACKET = 188  # Bytes in a packet of an MPEG transport stream. Each begins with "G".
_REMARKS = ("comment", "extracomment", "translatorcomment")


class QtDocument(Document):
    SHARES_REPEATS = False  # They are contexts, or the forms of a plural.

    def __init__(self, file: Source) -> None:
        super().__init__(file)
        root = _parse(file).getroot()
        declared = languages.canonical(_languages(root)[1]) or ""
        self._is_declared = languages.base(declared) == languages.base(file.target)
        self._numbers = numbers_by_form(declared if self._is_declared else file.target)
        self._forms: dict[int, dict[str, Message]] = {}  # By the message's number, and the unit's key.
        self._messages: dict[str, Message] = {}
        self._ambiguous: set[str] = set()
        self._lossy = 0
        for number, message in _current(root):
            self._add_units(number, message)
        if self._lossy:
            self.notes.append(
                "Editing a translation removes the codes that its source lacks. "
                f"The file has {self._lossy:,} with such."
            )
        if count := sum(not text_of(message.find("source")) for _, message in _current(root)):
            self.notes.append(f"Messages without a source text are left as they are ({count:,} in all).")

    @classmethod
    def languages(cls, data: bytes) -> tuple[str, str]:
        try:
            return _languages(safe_xml.parse(data, "").getroot())
        except BeamscopeError:
            return "", ""  # Opening it says why, with its name.

    def markup(self, unit: Unit) -> dict[str, str]:
        return dict(self._messages[unit.key].marked.written)

    def passages(self, unit: Unit) -> list[Span]:
        return [] if is_shortcut(unit.source) else super().passages(unit)

    def is_ambiguous(self, unit: Unit) -> bool:
        """Whether another plural form of its message has the same source."""
        return unit.key in self._ambiguous

    def write(self, translations: Mapping[str, Translation]) -> bytes:
        if not translations:
            return self.file.data
        tree = _parse(self.file)
        editor = XmlEditor(self.file, tree)
        for number, message in _current(tree.getroot()):
            if not translations.keys().isdisjoint(self._forms[number]):
                _put(message, self._forms[number], translations)
        if not self._is_declared:  # lrelease chooses the plural rule by it.
            tree.getroot().set("language", locale_name(self.file.target).replace("@latin", "_Latn"))
        return editor.write()

    def _add_units(self, number: int, element: Element) -> None:
        source = require_plain(text_of(element.find("source")))
        if element.get("numerus") == "yes":
            forms = numerus_forms(source, self._numbers)
            self._forms[number] = {f"{number}.{index}": form for index, form in enumerate(forms)}
            names = [_form_name(index, self._numbers) for index in range(len(forms))]
        else:
            self._forms[number], names = {str(number): QtMessage(source)}, [""]
        existing = dict(enumerate(map(text_of, _holders(element))))
        sources = Counter(message.marked.source for message in self._forms[number].values())
        for index, (key, message) in enumerate(self._forms[number].items()):
            if not (marked := message.marked).source:
                continue
            given = require_plain(existing.get(index, ""))
            target, has_lost = message.read(given) if given.strip() else (None, False)
            self._lossy += has_lost
            access = message.access_key and f"Access key: {message.access_key}"
            place = " · ".join(filter(None, [names[index], *_remarks(element), access]))
            is_final = target is None or not _is_unfinished(element)
            self.units.append(Unit(key, marked.source, marked.codes, place, target, is_final))
            self._messages[key] = message
            if sources[marked.source] > 1:
                self._ambiguous.add(key)


def _parse(file: Source) -> etree._ElementTree:
    refusal = f"{file.name} is not a Qt translation file"
    if file.data[: 3 * _PACKET : _PACKET] == b"GGG":
        raise BeamscopeError(f"{refusal}: it is a video (an MPEG transport stream).")
    if not re.match(r"[\s\0]*+(?:<|\Z)", skim(file.data)):
        raise BeamscopeError(f"{refusal}: it is not XML, and may be TypeScript.")
    tree = safe_xml.parse(file.data, file.name, encoding=file.encoding)
    if (name := tree.getroot().tag) != "TS":
        raise BeamscopeError(f"{refusal}: its root element is <{etree.QName(name).localname}>.")
    if (inner := tree.find(".//message//message")) is not None:
        raise BeamscopeError(f"{file.name} is damaged: the message at line {inner.sourceline} is in another.")
    return tree


def _languages(root: Element) -> tuple[str, str]:
    source, target = (language_code(root.get(name, "")) for name in ("sourcelanguage", "language"))
    is_sources = languages.base(target) == languages.base(source or "en")
    if is_sources and not any(text_of(each).strip() for _, own in _current(root) for each in _holders(own)):
        return source, ""  # lupdate gives a template the language of its sources.
    return source, target


def _current(root: Element) -> Iterator[tuple[int, Element]]:
    """The messages that the program still has, each with its number among all."""
    for number, message in cancellable(enumerate(root.iter("message"), 1)):
        if _state(message) not in ("vanished", "obsolete"):
            yield number, message


def _state(message: Element) -> str:
    translation = message.find("translation")
    return "" if translation is None else translation.get("type", "")


def _is_unfinished(message: Element) -> bool:
    return _state(message) == "unfinished"


def _holders(message: Element) -> list[Element]:
    """The elements that hold its translations."""
    return message.findall("translation/numerusform" if message.get("numerus") == "yes" else "translation")


def _remarks(message: Element) -> list[str]:
    context = next(message.iterancestors()).find("name")
    return [" ".join(text_of(each).split()) for each in (context, *map(message.find, _REMARKS))]


def _form_name(index: int, numbers: list[list[int]]) -> str:
    examples = ", ".join(map(str, numbers[index][:4])) + (", …" if len(numbers[index]) > 4 else "")
    return f"Plural form {index + 1} of {len(numbers)}, for {examples}"


def _put(element: Element, forms: Mapping[str, Message], translations: Mapping[str, Translation]) -> None:
    was_unfinished, is_finished = _is_unfinished(element), True
    translation = element.find("translation")
    if translation is None:
        translation = append(element, "translation", "")
    for _ in range(len(forms) - len(_holders(element))):
        append(translation, "numerusform", element.text or "")
    for (key, message), holder in zip(forms.items(), _holders(element), strict=False):
        if key in translations:
            require_writable(translations[key].text, f"the message at line {element.sourceline}")
            set_text(holder, message.write(translations[key].text))
            is_finished &= translations[key].state == "confirmed"
        elif text_of(holder).strip():
            is_finished &= not was_unfinished
        else:  # An empty plural form would be shown as nothing.
            set_text(holder, message.text)
            is_finished = False
    if is_finished:
        translation.attrib.pop("type", "")
    else:
        translation.set("type", "unfinished")
