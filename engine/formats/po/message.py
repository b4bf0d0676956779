"""One string of a program as a sentence with tags, and its translation as the program needs it."""

import copy
import textwrap
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Self

import regex

from beamscope.engine.formats.icu import syntax as icu_syntax
from beamscope.engine.formats.icu.variants import Variant
from beamscope.engine.formats.plural_samples import with_samples
from beamscope.engine.formats.po import syntax as po_syntax
from beamscope.engine.formats.written_codes import Marked, WrittenCode, element, mark
from beamscope.engine.text.tagged import TAG, Code, plain

_SPECIAL = regex.compile(r"[%$@!#~'<&{}_\n]")
_ENTITIES = {"&amp;": "&", "&lt;": "<", "&gt;": ">"}
_BARE = regex.compile(r"&(?!#?\w+;)|<(?![/\w])")
_LIKELY_PRINTF = regex.compile(po_syntax.LIKELY_PRINTF)
_ICU = regex.compile(po_syntax.ICU)
# Other names in angle brackets, such as <file>, are words unless they are closed or have attributes.
_UNCLOSED = {
    "a",
    "b",
    "br",
    "div",
    "em",
    "hr",
    "html",
    "i",
    "li",
    "ol",
    "p",
    "qt",
    "span",
    "strong",
    "u",
    "ul",
}
_WRAP = regex.compile(r"\n(?<=[^\n]{39}[\w,] ?\n)(?=\p{Ll})")
_COLUMNS = regex.compile(r"\t|   |\n ")
_BETWEEN_TAGS = regex.compile(rf"(?:(?!{TAG.pattern}).)+", regex.DOTALL)
_LONGEST_LABEL = 80
_ACCESS_KEY = regex.compile(
    r"(?<!&|\p{Lu}(?=&\p{Lu})|[?=]\w*)&(?=[\p{L}\d](?!\w*[;=]))"  # Not R&D, an entity or an address.
    r"|(?:^|(?<=^\p{Lu}.*[ (-]))[_~](?=\p{L}(?:\p{Ll}*|K)\b)"  # Not _NAME or ~/folder.
    r"|(?<=\b\p{Lu}\p{Ll}*)[_~](?=\p{Ll}+\b)"  # Not file_name.
)
_NO_KEY = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]")


class Message:
    def __init__(self, text: str, flags: tuple[str, ...]) -> None:
        self.text, self.flags = text, flags
        self.access_key = ""  # With its marker, as in "&F".
        self._width = 0  # Of its lines, if it is a wrapped paragraph.
        self._doubled = po_syntax.syntax_of(flags).doubled
        self._is_html = False
        if not _SPECIAL.search(text):
            self.marked = mark([text])
            return
        if "%" in text and not po_syntax.directives(text, flags) and "%" not in self._doubled:
            rest, count = _LIKELY_PRINTF.subn("", text.replace("%%", ""))
            if count > 0 and "%" not in rest:
                self._doubled += "%"
        if "\n" in text and _WRAP.search(text) and not _COLUMNS.search(text):
            self._width = max(map(len, text.splitlines()))
            text = _WRAP.sub(" ", text.replace(" \n", "\n"))
        if ("<" in text or "&" in text) and not _BARE.search(text):
            pieces = list(self._pieces(text))
            self._is_html = any(entity in text for entity in _ENTITIES) or any(
                isinstance(piece, WrittenCode) and piece.name for piece in pieces
            )
            self._is_html &= not any(isinstance(piece, str) and "<" in piece for piece in pieces)
        self.marked = self._without_key(mark(self._pieces(text)))

    def with_samples(self, samples: Mapping[str, str]) -> Self:
        """A copy in which these tags' placeholders are shown to a model as these numbers."""
        codes = with_samples(self.marked.source, self.marked.codes, samples)
        message = copy.copy(self)
        message.marked = replace(self.marked, codes=codes)
        return message

    def read(self, target: str) -> tuple[str, bool]:
        """An existing translation with the source's tags, and whether it had codes that the source lacks."""
        if not _SPECIAL.search(target):
            return target.strip(), False
        before, after = self.marked.before.strip(), self.marked.after.strip()
        target = target.strip()
        if target.startswith(before) and target.endswith(after):
            target = target.removeprefix(before).removesuffix(after)
        unused: dict[str, deque[str]] = defaultdict(deque)
        for tag, written in self.marked.written.items():
            for spelling in self._spellings(written):
                unused[spelling].append(tag)
        in_order = [(tag, text) for tag, text in self.marked.written.items() if text.startswith("%")]
        for position, (tag, written) in enumerate(in_order, 1):
            unused[f"%{position}${written[1:]}"].append(tag)
        parts, used, has_lost = [], set(), False
        for piece in self._pieces(target):
            if isinstance(piece, str):
                parts.append(piece)
            elif unused[piece.text] and (tag := unused[piece.text].popleft()) not in used:
                parts.append(tag)
                used.add(tag)
            else:
                has_lost = True
        return "".join(parts).strip(), has_lost

    def write(self, translation: str) -> str:
        """With the source's own white space at its ends, as msgfmt demands of line breaks."""
        text = translation.strip()
        if not text:
            return ""
        if self._width:
            wrapper = textwrap.TextWrapper(
                self._width,
                expand_tabs=False,
                replace_whitespace=False,
                break_long_words=False,
                break_on_hyphens=False,
            )
            text = "\n".join(map(wrapper.fill, text.split("\n")))
        escapes = {character: character * 2 for character in self._doubled}
        if self._is_html:
            escapes |= {"&": "&amp;", "<": "&lt;"} | ({">": "&gt;"} if "&gt;" in self.text else {})
        text = (
            text.translate(str.maketrans(escapes)) if not self.access_key else self._with_key(text, escapes)
        )
        return self.marked.before + self.marked.restore(self._quoted(text)) + self.marked.after

    def _spellings(self, written: str) -> list[str]:
        """The ways in which a translation may write one of the source's codes."""
        return [written]

    def _quoted(self, tagged: str) -> str:
        """A translation with any escapes that depend on what stands beside a character."""
        return tagged

    def _scanner(self, text: str) -> regex.Pattern[str]:
        return po_syntax.scanner(self.flags, self._doubled, is_icu=bool(_ICU.search(text)))

    def _pieces(self, text: str) -> Iterator[str | WrittenCode]:
        position, lower = 0, text.lower()
        is_date = bool(po_syntax.DATE.search(text)) and not po_syntax.directives(text, self.flags)
        for found in self._scanner(text).finditer(text):
            yield text[position : found.start()]
            position, written, name = found.end(), found[0], found["name"]
            if found["doubled"]:
                yield written[0]
            elif found.lastgroup == "quoted":
                yield icu_syntax.unquote(written)
            elif found["entity"]:
                is_known = self._is_html and written in _ENTITIES
                yield (
                    _ENTITIES[written]
                    if is_known
                    else WrittenCode(written, Code(written, is_word=len(written) > 8))
                )
            elif not name:
                yield WrittenCode(written, po_syntax.placeholder(written, is_date=is_date))
            elif (
                written == f"<{name}>" and name.lower() not in _UNCLOSED and f"</{name.lower()}>" not in lower
            ):
                yield written
            else:  # An attribute may hold a placeholder.
                inner = po_syntax.directives(written, self.flags) or _LIKELY_PRINTF.findall(written)
                is_fixed = any(po_syntax.placeholder(each, is_date=False).is_fixed for each in inner)
                yield element(written, name, is_fixed=is_fixed)
        yield text[position:]

    def _without_key(self, marked: Marked) -> Marked:
        """The marker would split a word for the model."""
        text = marked.source
        if len(text) > _LONGEST_LABEL or not regex.search("[&_~]", text):
            return marked
        keys = [key for key in _ACCESS_KEY.finditer(text) if not (self._is_html and key[0] == "&")]
        if len(keys) != 1 or (keys[0][0] != "&" and text.count(keys[0][0]) > 1):
            return marked
        start = keys[0].start()
        self.access_key = text[start : start + 2]
        if text[start - 1 : start + 3] == f"({self.access_key})":  # As Chinese and Japanese write it.
            text = text[: start - 1] + text[start + 3 :]
        else:
            text = text[:start] + text[start + 1 :]
        return Marked(marked.before, text, marked.after, marked.codes, marked.written)

    def _with_key(self, text: str, escapes: dict[str, str]) -> str:
        """A marker that the translator typed stays. Else it goes to the same letter, or to the first."""
        marker, letter = self.access_key[0], self.access_key[1]
        if marker == "&":
            text = regex.sub(r"(?<!&)&(?![&\w])", "&&", text)
        if not regex.search(rf"(?<!{marker}){marker}\w", text):
            places = [rf"(?i)\b{letter}", rf"(?i){letter}"]
            if not _NO_KEY.search(plain(text)):
                places.append(r"[\p{L}\d]")
            if found := next(filter(None, (regex.search(place, text) for place in places)), None):
                text = text[: found.start()] + marker + text[found.start() :]
            else:
                end = len(text.rstrip(".…:："))
                text = f"{text[:end]}({marker}{letter.upper()}){text[end:]}"
        return text.translate(str.maketrans(escapes))


class VariantMessage(Message):
    """One variant of an ICU message, which has ICU's placeholders and quoting."""

    def __init__(self, variant: Variant, flags: tuple[str, ...]) -> None:
        self._variant = variant
        super().__init__(variant.source, flags)
        samples = variant.samples()
        # Every ICU placeholder has a name, "#" too, so all may change places.
        codes = {n: replace(c, is_fixed=False) if c.label == "#" else c for n, c in self.marked.codes.items()}
        self.marked = replace(self.marked, codes=codes)
        own = {tag: samples[text] for tag, text in self.marked.written.items() if text in samples}
        self.marked = self.with_samples(own).marked

    def _spellings(self, written: str) -> list[str]:
        return next((group for group in self._variant.synonyms() if written in group), [written])

    def _quoted(self, tagged: str) -> str:
        return _BETWEEN_TAGS.sub(
            lambda text: icu_syntax.quote(text[0], in_plural=self._variant.in_plural), tagged
        )

    def _scanner(self, text: str) -> regex.Pattern[str]:
        tokens = icu_syntax.token_pattern(in_plural=self._variant.in_plural)
        return po_syntax.scanner(self.flags, self._doubled, is_icu=False, first=tokens)
