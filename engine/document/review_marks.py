"""How a review table shows tagged text, and names each segment so that it is found again."""

from collections import Counter
from collections.abc import Iterator
from hashlib import sha256

import regex

from beamscope.engine.document.rows import Row
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.formats.office.writing import LINE_ENDS
from beamscope.engine.formats.word.table import Run
from beamscope.engine.text.tagged import MOST_TAGS, TAG, Side, Tag

CODE = regex.compile(r"\b(?P<id>[0-9a-f]{12})-(?P<target>[0-9a-f]{8})-(?P<comment>[0-9a-f]{4})\b")
"""A segment's id, and digests of the translation and the comment that the reviewer was given."""

_REST = r"(?:/[1-9][0-9]{0,4}|[1-9][0-9]{0,4}/?)>"  # Of a tag, after its "<".
_LOOKALIKE = regex.compile(rf"(?<!<)<++(?={_REST}|{TAG.pattern})")
_WRITTEN = regex.compile(rf"(?<!<)(<++)({_REST})")
_PICTURES = {code: 0x2400 + code for code in range(32) if chr(code) not in "\t\n"}  # XML lacks most.
_NO_CHARACTERS = regex.compile(r"[\ud800-\udfff\ufffe\uffff]")


def runs_of(tagged: str) -> list[Run]:
    """Tags become <1>, </1> and <2/>. Where the text itself looks like that, its "<" is doubled."""
    text = regex.sub(LINE_ENDS, "\n", tagged.strip().translate(_PICTURES))
    text = _LOOKALIKE.sub(lambda found: found[0] * 2, _NO_CHARACTERS.sub("\ufffd", text))
    return [
        Run(Tag.of(part).typed, "tag") if index % 2 else Run(part)
        for index, part in enumerate(regex.split(f"({TAG.pattern})", text))
        if part
    ]


def shown(tagged: str | None) -> str:
    return "".join(run.text for run in runs_of(tagged or ""))


def parsed(text: str, earlier: str) -> str:
    """The tagged text that is shown so. It has the outer spaces and control characters of `earlier`."""

    def tag(found: regex.Match[str]) -> str:
        (pairs, is_tag), rest = divmod(len(found[1]), 2), found[2]
        number = int(rest.strip("/>"))
        if not is_tag or number > MOST_TAGS:
            return "<" * (pairs + is_tag) + rest
        side = Side.CLOSE if rest.startswith("/") else Side.ALONE if "/" in rest else Side.OPEN
        return "<" * pairs + str(Tag(number, side))

    controls = {picture: code for code, picture in _PICTURES.items() if chr(code) in earlier}
    before, after = earlier.removesuffix(earlier.lstrip()), earlier.removeprefix(earlier.rstrip())
    return before + _WRITTEN.sub(tag, text).translate(controls) + after


def code_of(segment_id: str, row: Row) -> str:
    return f"{segment_id}-{digest(shown(row.target), 8)}-{digest(shown(row.comment), 4)}"


def digest(text: str, length: int) -> str:
    return sha256(text.encode(errors="surrogatepass")).hexdigest()[:length]


def identified(bench: Workbench, *, as_lone_file: bool = False) -> Iterator[tuple[str, Row]]:
    """Each row after its id, which stands for its file's name and its source, wherever that has moved to.

    Repeats are told apart by their order, so their ids change if one is added or removed.
    `as_lone_file` gives the ids of a table that was made before the project became a folder.
    """
    totals, seen = Counter((row.file, row.source) for row in bench.rows), Counter[tuple[int, str]]()
    for row in bench.rows:
        seen[same := (row.file, row.source)] += 1
        is_named = row.file or (bench.folder and not as_lone_file)  # A lone file may come back renamed.
        name = bench.files[row.file].name if is_named else ""
        yield digest(f"{name}\0{row.source}\0{seen[same]}/{totals[same]}", 12), row
