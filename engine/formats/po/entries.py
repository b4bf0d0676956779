"""The entries of a PO file, with the lines that they stand on.

polib writes the strings. It does not read the file, because it refuses some that gettext accepts (domains,
"#comment"), misreads numeric escapes, and drops comments when it saves.
"""

import codecs
import re
from dataclasses import dataclass, field

import polib

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.text import split_lines
from beamscope.engine.text.tagged import require_plain

_STRING = r'"((?:[^"\\]++|\\.)*+)"'
_LINE = re.compile(
    rf"(msgctxt|msgid_plural|msgid|msgstr(?:\s*\[\s*\d{{1,3}}\s*\])?)?\s*((?:{_STRING}\s*)*+)(?:#.*)?"
)
_STRINGS = re.compile(_STRING)
_ESCAPES = re.compile(r"(?:\\(?:[0-7]{1,3}|x[0-9a-fA-F]{1,2}))+|\\.")
_REMARK = "# Beamscope: "


@dataclass(slots=True)
class PoEntry:
    """Lines are counted from 0."""

    comments: list[int]
    start: int  # Of its first keyword.
    fields: dict[str, str] = field(default_factory=dict)  # By keyword.
    flags: list[str] = field(default_factory=list)
    first: int = 0  # Its translations are on the lines from `first` to `last`.
    last: int = 0

    @property
    def is_header(self) -> bool:
        return not self.fields["msgid"] and "msgctxt" not in self.fields

    @property
    def formats(self) -> tuple[str, ...]:
        return tuple(flag for flag in self.flags if flag.endswith("-format"))

    @property
    def targets(self) -> list[str]:
        return [text for keyword, text in self.fields.items() if keyword.startswith("msgstr")]


class Entries:
    def __init__(self, text: str, name: str, charset: str) -> None:
        self._name, self._charset = name, charset
        self.lines, self._ends = split_lines(text)
        self.line_end = self._ends[0] or "\n"
        self.has_escaped_bytes = False  # They would mean something else in another charset.
        self.all: list[PoEntry] = []
        comments: list[int] = []
        keyword = ""
        for index, line in enumerate(map(str.strip, self.lines)):
            if line.startswith("#~") or line.startswith(("domain ", "domain\t")):
                comments = []  # Those so far belong to an obsolete entry.
            elif line.startswith("#"):
                comments.append(index)
            elif line:
                found = _LINE.fullmatch(line)
                if not found or not (found[1] or keyword):
                    raise self._fault(index, "belongs to no message" if found else "is not valid PO")
                if found[1]:
                    following = "".join(found[1].split())
                    if following in ("msgctxt", "msgid") and (not keyword or keyword.startswith("msgstr")):
                        self.all.append(PoEntry(comments, index, flags=self._flags(comments)))
                    elif following not in _successors(keyword):
                        raise self._fault(index, f"has {following} where it does not belong")
                    keyword, comments = following, []
                    if keyword in ("msgstr", "msgstr[0]"):
                        self.all[-1].first = index
                entry = self.all[-1]
                entry.last = index
                entry.fields[keyword] = entry.fields.get(keyword, "") + "".join(_STRINGS.findall(found[2]))
        if keyword and not keyword.startswith("msgstr"):
            raise self._fault(self.all[-1].start, "begins a message that has no msgstr")
        for entry in self.all:
            for key, value in entry.fields.items():
                if "\\" in value:
                    entry.fields[key] = self._unescaped(value, entry)

    def copy(self) -> list[str]:
        return list(map(str.__add__, self.lines, self._ends))

    def put(
        self, lines: list[str], entry: PoEntry, texts: list[str], *, is_fuzzy: bool, remark: str = ""
    ) -> None:
        """Into a `copy`, whose indices stay as they are."""
        width = 0 if "no-wrap" in entry.flags or entry.is_header else 78
        if "msgid_plural" in entry.fields:
            made = polib.POEntry(msgid="-", msgid_plural="-", msgstr_plural=dict(enumerate(texts)))
        else:
            made = polib.POEntry(msgid="-", msgstr=texts[0])
        text = made.__unicode__(width)
        text = text[text.index("msgstr") :].rstrip("\n").replace("\n", self.line_end) + self._ends[entry.last]
        lines[entry.first : entry.last + 1] = [text] + [""] * (entry.last - entry.first)

        by_kind: dict[str, list[int]] = {"#,": [], "#|": []}
        for index in entry.comments:
            by_kind.get(self.lines[index].lstrip()[:2], []).append(index)
            if self.lines[index].startswith(_REMARK):
                lines[index] = ""
        if is_fuzzy != ("fuzzy" in entry.flags):
            flags = (["fuzzy"] if is_fuzzy else []) + [flag for flag in entry.flags if flag != "fuzzy"]
            for index in by_kind["#,"] + ([] if is_fuzzy else by_kind["#|"]):  # "#|" is a former source.
                lines[index] = ""
            if flags:
                index = [*by_kind["#,"], *by_kind["#|"], entry.start][0]
                lines[index] = f"#, {', '.join(flags)}{self.line_end}{lines[index]}"
        if remark:
            index = [*entry.comments, entry.start][0]
            lines[index] = _REMARK + remark + self.line_end + lines[index]

    def _flags(self, comments: list[int]) -> list[str]:
        lines = [line[2:] for index in comments if (line := self.lines[index].lstrip()).startswith("#,")]
        return [flag.strip() for line in lines for flag in line.split(",") if flag.strip()]

    def _unescaped(self, text: str, entry: PoEntry) -> str:
        def meaning(found: re.Match[str]) -> str:
            if found[0][1] not in "01234567x":
                return "\a" if found[0] == r"\a" else polib.unescape(found[0])
            data = codecs.decode(found[0], "unicode_escape").encode("latin-1")
            self.has_escaped_bytes |= not data.isascii()
            return data.decode(self._charset)

        try:
            return require_plain(_ESCAPES.sub(meaning, text))
        except UnicodeError as error:
            raise self._fault(
                entry.start, f"begins a message whose escapes are not {self._charset}"
            ) from error

    def _fault(self, index: int, what: str) -> BeamscopeError:
        return BeamscopeError(
            f"Line {index + 1:,} of {self._name} {what}: {self.lines[index].strip()[:60]!r}."
        )


def _successors(keyword: str) -> tuple[str, ...]:
    if keyword.startswith("msgstr["):
        return (f"msgstr[{int(keyword[7:-1]) + 1}]",)
    order = {"msgctxt": ("msgid",), "msgid": ("msgid_plural", "msgstr"), "msgid_plural": ("msgstr[0]",)}
    return order.get(keyword, ())
