"""XLIFF 1.1, 1.2 and 2.x, and the dialects of 1.2. Targets are written into the file's own tree."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from lxml import etree

from beamscope.engine import languages
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats import safe_xml
from beamscope.engine.formats.document import Document, Source, Translation, Unit
from beamscope.engine.formats.icu.syntax import IcuError
from beamscope.engine.formats.xliff.content import Scope
from beamscope.engine.formats.xliff.copies import names_among
from beamscope.engine.formats.xliff.icu import XliffMessage, is_message
from beamscope.engine.formats.xliff.marks import LANG, Element, local
from beamscope.engine.formats.xliff.units import UnitPart, Written, XmlUnit, base, remarks_of, walk, within
from beamscope.engine.formats.xliff.version_1 import TransUnit
from beamscope.engine.formats.xliff.version_2 import SegmentedUnit
from beamscope.engine.formats.xml_editing import XmlEditor
from beamscope.engine.storage.cancelling import cancellable

_Found = tuple[Element, Scope, list[str]]


class XliffDocument(Document):
    """A key is the place of a unit in the file and of a segment in it, as ids may repeat or be absent.

    The key of a branch of an ICU message goes on with its cases, as in "3.1:female/one".
    """

    def __init__(self, file: Source) -> None:
        super().__init__(file)
        root = self._tree().getroot()
        files = _files(root)
        self._chosen = self._choose(files)
        troubles: dict[str, list[str]] = defaultdict(list)
        self._markup: dict[str, dict[str, str]] = {}
        self._messages: dict[str, XliffMessage] = {}  # By the key of their segment.
        self._ambiguous: set[str] = set()
        copies: set[str] = set()
        for number, parent, found in self._walk(root):
            unit = self._unit(found)
            name = f"Unit {unit.name or number}"
            where = [parent.get("original") or parent.get("id") or ""] if len(files) > 1 else []
            for key, part in self._parts(number, unit):
                content = part.content
                place = " · ".join(filter(None, [*where, name, part.name, *unit.remarks]))
                is_final = part.is_final or content.target is None
                if content.codes:
                    self._markup[key] = content.markup()
                if part.is_copy:
                    copies.add(key)
                self.units.append(
                    Unit(
                        key,
                        content.source,
                        content.codes,
                        place,
                        content.target,
                        is_final,
                        content.is_locked,
                        part.is_segment,
                    )
                )
                if content.loses_codes and content.target is not None and not content.is_locked:
                    unit.notes.append("The translation has tags that the source lacks. Editing it drops them")
            for note in dict.fromkeys(unit.notes):
                troubles[note].append(unit.name or str(number))
        self._settle_copies(copies)
        self.notes += [f"{note}: {_some(names)}." for note, names in troubles.items()]
        self.notes += dict.fromkeys(note for index in sorted(self._chosen) for note in _notes(files[index]))

    @classmethod
    def languages(cls, data: bytes) -> tuple[str, str]:
        try:
            files = _files(safe_xml.parse(data, "").getroot())
        except BeamscopeError:
            return "", ""  # Opening it says why, with its name.
        sources, targets = ({_declared(file)[side] for file in files} - {""} for side in (0, 1))
        source, target = (min(own) if len(set(map(_short, own))) == 1 else "" for own in (sources, targets))
        return source, target

    def markup(self, unit: Unit) -> dict[str, str]:
        return self._markup.get(unit.key, {})

    def is_ambiguous(self, unit: Unit) -> bool:
        """Whether another branch of its message has the same source, as Polish "few" and "many" have."""
        return unit.key in self._ambiguous

    def recut(self, key: str, source: str, target: str) -> dict[str, str]:
        """An ICU message used to be one unit, with its syntax as tags."""
        found = self._messages[key].recut(source, target) if key in self._messages else {}
        return {f"{key}:{cases}": text for cases, text in found.items()}

    def write(self, translations: Mapping[str, Translation]) -> bytes:
        wanted: dict[int, dict[str, dict[str, Translation]]] = defaultdict(
            dict
        )  # By unit, segment and cases.
        for own in cancellable(self.units):
            if own.key in translations and not own.is_locked:
                key, _, cases = own.key.partition(":")
                wanted[int(key.partition(".")[0])].setdefault(key, {})[cases] = translations[own.key]
        if not wanted:
            return self.file.data
        tree = self._tree()
        root, editor = tree.getroot(), XmlEditor(self.file, tree)
        targets = {file: _declared(file)[1] or self.file.target for file in _files(root)}
        for number, file, found in self._walk(root):
            if number in wanted:
                unit = self._unit(found)
                try:
                    unit.write(dict(self._written(unit, wanted[number])), targets[file])
                except BeamscopeError as error:
                    raise BeamscopeError(
                        f"The translation of unit {unit.name or number} cannot be written. {error}"
                    ) from error
                holder, name = (file, "target-language") if isinstance(unit, TransUnit) else (root, "trgLang")
                holder.set(name, targets[file])
        return editor.write()

    def _parts(self, number: int, unit: XmlUnit) -> Iterator[tuple[str, UnitPart]]:
        """Those that have words, by key. An ICU message gives one for each of its branches."""
        for index, part in enumerate(unit.parts, 1):
            key = f"{number}.{index}"
            if part.content.is_empty:
                continue
            if is_message(part.content):
                try:
                    message = self._messages[key] = XliffMessage(part, self.file.source, self.file.target)
                except IcuError as error:
                    unit.notes.append(
                        f"The message, or its translation, {error}. "
                        "It is one segment, with its syntax as tags, so check each branch"
                    )
                else:
                    parts = {f"{key}:{cases}": own for cases, own in message.parts().items()}
                    sources = Counter(own.content.source for own in parts.values())
                    self._ambiguous |= {
                        name for name, own in parts.items() if sources[own.content.source] > 1
                    }
                    yield from parts.items()
                    continue
            yield key, part

    def _written(
        self, unit: XmlUnit, wanted: Mapping[str, Mapping[str, Translation]]
    ) -> Iterator[tuple[int, Written]]:
        """The new targets of a unit, by index in its parts."""
        for key, by_cases in wanted.items():
            index = int(key.partition(".")[2]) - 1
            if message := self._messages.get(key):
                ids = {element.get("id", "") for element in unit.element.iter("{*}*")}
                yield index, message.written(by_cases, ids if isinstance(unit, SegmentedUnit) else None)
            else:
                text, state = by_cases[""]
                yield index, Written(unit.parts[index].content.tokens_for(text), state)

    def _settle_copies(self, copies: set[str]) -> None:
        """The units with these keys are untranslated, unless they seem to be names, which need review."""
        unlocked = [unit for unit in self.units if unit.key in copies and not unit.is_locked]
        names = names_among(unlocked, (u for u in self.units if u.key not in copies)) if unlocked else set()
        untranslated = copies - names
        self.units = [
            replace(unit, target=None, is_final=True) if unit.key in untranslated else unit
            for unit in self.units
        ]
        if count := len(unlocked) - len(names):
            self.notes.append(
                f"Targets that only copy their source count as untranslated ({count:,} in all)."
            )

    def _tree(self) -> etree._ElementTree:
        name = self.file.name
        tree = safe_xml.parse(self.file.data, name, encoding=self.file.encoding, keep_cdata=True)
        root = tree.getroot()
        if local(root) != "xliff":
            raise BeamscopeError(f"{name} is not XLIFF: its root element is <{local(root)}>.")
        if (version := root.get("version", "1.2")).partition(".")[0] not in ("1", "2"):
            raise BeamscopeError(f"{name} is XLIFF {version!r}. Beamscope reads 1.1, 1.2 and 2.x.")
        if not _files(root):
            raise BeamscopeError(f"{name} has no <file> element, so there is nothing to translate.")
        return tree

    def _walk(self, root: Element) -> Iterator[tuple[int, Element, _Found]]:
        number = 0
        for index, file in enumerate(_files(root)):
            for found in walk(file, within(within(Scope(), root), file), []):
                number += 1
                if index in self._chosen:
                    yield number, file, found

    def _unit(self, found: _Found) -> XmlUnit:
        try:
            return (SegmentedUnit if local(found[0]) == "unit" else TransUnit)(*found)
        except BeamscopeError as error:
            raise BeamscopeError(f"Cannot read {self.file.name}. {error}") from error

    def _choose(self, files: list[Element]) -> set[int]:
        """The <file> elements that are in the languages of this job. The rest are left, with a note."""
        chosen = set(range(len(files)))
        declared = list(map(_declared, files))
        for side, word, asked in ((1, "into", self.file.target), (0, "from", self.file.source)):
            codes = {index: _short(declared[index][side]) for index in chosen if declared[index][side]}
            named = set(codes.values())
            if len(named) < 2 and not (side and any(languages.is_named(code) for code in named)):
                if side and named:
                    self.notes.append(
                        f"The file names an unknown target language, {min(named)}, and keeps it."
                    )
                continue
            fitting = named & {_short(asked)} or {code for code in named if _serves(code, asked)}
            if len(fitting) != 1:
                wish = "Choose one of them." if len(named) > 1 else "Choose that."
                raise BeamscopeError(
                    f"{self.file.name} is to be translated {word} {languages.listing(named)}, "
                    f"not {languages.name(asked)}. {wish}"
                )
            chosen -= {index for index, code in codes.items() if code not in fitting}
            if others := named - fitting:
                self.notes.append(
                    f"The parts to be translated {word} {languages.listing(others)} are left as they are."
                )
        return chosen


def _files(root: Element) -> list[Element]:
    return [child for child in root if local(child) == "file"]


def _declared(file: Element) -> tuple[str, str]:
    root = next(file.iterancestors())
    source = file.get("source-language") or root.get("srcLang") or ""
    target = file.get("target-language") or root.get("trgLang") or ""
    if not target:
        first = file.find(".//{*}trans-unit/{*}target")
        target = "" if first is None else first.get(LANG, "")
    return source.strip(), target.strip()


def _short(code: str) -> str:
    return languages.canonical(code) or code.lower()


def _serves(code: str, asked: str) -> bool:
    return base(code) == base(asked) and languages.script(code) == languages.script(asked)


def _notes(file: Element) -> Iterator[str]:
    namespace = file.tag.removesuffix("file")
    for holder in (file, *file.iterchildren(namespace + "header")):
        yield from (f"The file says: {remark}" for remark in remarks_of(holder, namespace))
    if next(file.iter(namespace + "bin-unit"), None) is not None:
        yield "Binary units, such as pictures, are kept as they are."


def _some(names: list[str]) -> str:
    more = f" and {len(names) - 5:,} more" if len(names) > 5 else ""
    return f"{'units' if len(names) > 1 else 'unit'} {', '.join(names[:5])}{more}"
