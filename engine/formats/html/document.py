"""HTML and XHTML: a unit for each run of text between blocks, and for each attribute that a reader sees."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from beamscope.engine import languages
from beamscope.engine.formats.document import Document, Source, Translation, Unit
from beamscope.engine.formats.html.charset import decode_page
from beamscope.engine.formats.html.runs import Run, attribute_text, escaped, runs
from beamscope.engine.formats.html.scopes import Scoped, with_scopes
from beamscope.engine.formats.html.tokens import Attribute, Token, tokenize
from beamscope.engine.formats.splicing import Edit, spliced
from beamscope.engine.formats.text import require_writable
from beamscope.engine.storage.cancelling import cancellable
from beamscope.engine.storage.plaintext import skim
from beamscope.engine.text.tagged import require_plain

_SHOWN = ("alt", "title", "placeholder", "aria-label", "aria-description", "aria-placeholder")
_SHOWN_BY_ELEMENT = {"optgroup": "label", "option": "label", "track": "label", "th": "abbr"}
_DESCRIPTIONS = re.compile(r"keywords|description|(?:og|twitter):(?:title|description|image:alt)")
_CONTROLS = r"\x01-\x08\x0b\x0e-\x1f"
_PLACES = {"title": "Page title", "button": "Button", "option": "Option", "th": "Table heading"} | {
    f"h{level}": "Heading" for level in range(1, 7)
}


class _Value(NamedTuple):
    """An attribute to translate."""

    attribute: Attribute
    markup: dict[str, str]  # By tag.


class HtmlDocument(Document):
    def __init__(self, file: Source) -> None:
        super().__init__(file)
        self._file, note = decode_page(file)
        page = self._page = require_plain(self._file.text)
        is_xml = page.startswith("<?xml") or file.name.lower().endswith(".xhtml")
        tokens = list(with_scopes(cancellable(tokenize(page, is_xml=is_xml)), file.source, is_xml=is_xml))
        starts = (each for each in tokens if each.token.kind == "start")
        # The title of a frame or of code is no code itself.
        tags = [token for token, scope in starts if scope._replace(is_code=False).is_translated]
        self._language_edits = [edit for tag in tags for edit in self._language_of(tag)]
        self._runs: dict[str, Run] = {}
        self._values: dict[str, _Value] = {}
        self._add_units(list(runs(page, tokens)), tags)
        self.notes += filter(None, [note, *self._kept(tokens)])

    @classmethod
    def languages(cls, data: bytes) -> tuple[str, str]:
        root = next((token for token in tokenize(skim(data)) if token.kind == "start"), None)
        return (root.get("lang") or root.get("xml:lang") if root and root.name == "html" else ""), ""

    def markup(self, unit: Unit) -> dict[str, str]:
        if unit.key in self._values:
            return dict(self._values[unit.key].markup)
        return {tag: self._page[start:end] for tag, (start, end) in self._runs[unit.key].tags.items()}

    def write(self, translations: Mapping[str, Translation]) -> bytes:
        if not translations:
            return self.file.data
        for unit in self.units:
            if unit.key in translations:
                require_writable(translations[unit.key].text, unit.place.lower(), also=_CONTROLS)
        space = {"\xa0": "&nbsp;" if "&nbsp;" in self._page else "&#160;"}
        in_tags = sorted([*self._language_edits, *self._value_edits(translations, space)])
        used: set[Edit] = set()
        edits = []
        for key, run in cancellable(self._runs.items()):
            if key in translations:
                markup = {}
                for tag, (start, end) in run.tags.items():
                    own = in_tags[bisect_left(in_tags, (start,)) : bisect_left(in_tags, (end,))]
                    markup[tag] = spliced(self._page, own, start, end)
                    used.update(own)
                text = escaped(translations[key].text, markup, space | {"\n": self._file.line_end})
                edits.append(Edit(*run.span, text))
        edits += [edit for edit in in_tags if edit not in used]
        return self._file.encode(spliced(self._page, edits), "xmlcharrefreplace")

    def _add_units(self, found: list[Run], tags: list[Token]) -> None:
        starts: list[tuple[int, str, Run | Attribute]] = [
            (run.span[0], _PLACES.get(run.block, ""), run) for run in found
        ]
        for tag in tags:
            for name in _shown_attributes(tag):
                starts.append((tag.attributes[name].start, f"<{tag.name} {name}>", tag.attributes[name]))
        line, position = 1, 0
        for start, what, part in sorted(starts, key=lambda each: each[0]):
            line, position = line + self._page.count("\n", position, start), start
            key, place = str(len(self.units) + 1), " · ".join(filter(None, [f"Line {line:,}", what]))
            if isinstance(part, Run):
                self._runs[key] = part
                self.units.append(Unit(key, part.source, part.codes, place))
                continue
            source, codes, markup = attribute_text(part.value)
            if any(map(str.isalpha, source)):
                self._values[key] = _Value(part, markup)
                self.units.append(Unit(key, source, codes, place))

    def _value_edits(self, translations: Mapping[str, Translation], also: dict[str, str]) -> Iterator[Edit]:
        for key, (attribute, markup) in self._values.items():
            if key in translations:
                quote, reference = ("'", "&#39;") if self._page[attribute.start] == "'" else ('"', "&quot;")
                text = escaped(translations[key].text, markup, also | {quote: reference})
                yield Edit(attribute.start, attribute.end, quote + text + quote)

    def _language_of(self, tag: Token) -> Iterator[Edit]:
        """Edits that make a tag name the target's language and direction in place of the source's."""
        direction = "rtl" if languages.is_right_to_left(self.file.target) else "ltr"
        turns = languages.is_right_to_left(self.file.source) != (direction == "rtl")
        wanted = {name: self.file.target for name in ("lang", "xml:lang") if tag.get(name)}
        if tag.get("http-equiv") == "content-language" and tag.get("content"):
            wanted["content"] = self.file.target
        if turns and tag.name in ("html", "body") and tag.get("dir"):
            wanted["dir"] = direction
        for name, value in wanted.items():
            yield Edit(tag.attributes[name].start, tag.attributes[name].end, f'"{value}"')
        if tag.name == "html":
            added = "" if "lang" in tag.attributes else f' lang="{self.file.target}"'
            if direction == "rtl" and "dir" not in tag.attributes:
                added += ' dir="rtl"'
            yield Edit(tag.start + len("<html"), tag.start + len("<html"), added)

    def _kept(self, tokens: list[Scoped]) -> Iterator[str]:
        """Notes on text that a reader sees, and that is not translated."""
        scopes = {
            scope
            for token, scope in tokens
            if token.kind == "text" and any(map(str.isalpha, self._page[token.start : token.end]))
        }
        if any(scope.block == "pre" for scope in scopes):
            yield "Preformatted text (<pre>) is taken for code, and is not translated."
        if any(scope.in_other_language for scope in scopes):
            yield "Text that the page marks as being in another language is not translated."
        if any(scope.is_foreign for scope in scopes):
            yield "Text in drawings (<svg>) and formulas (<math>) is not translated."


def _shown_attributes(tag: Token) -> list[str]:
    if not tag.attributes or tag.name in ("link", "style"):  # Their title names a style sheet.
        return []
    names = [*_SHOWN, _SHOWN_BY_ELEMENT.get(tag.name, "")]
    if tag.name == "meta" and _DESCRIPTIONS.fullmatch(tag.get("name") or tag.get("property")):
        names.append("content")
    # A server is sent the value of a named submit button, and may depend on it.
    is_label = tag.get("type") in ("button", "reset") or (tag.get("type") == "submit" and not tag.get("name"))
    if tag.name == "input" and is_label:
        names.append("value")
    return [name for name in names if name in tag.attributes]
