"""The prose in a message that is laid out in columns, as the output of --help is."""

import regex

from beamscope.engine.events import Span
from beamscope.engine.text.tagged import TAG, plain

# Two spaces within a phrase are a slip of the keyboard, unless the line is indented.
_PADDING = regex.compile(r"( *\t[ \t]*| {3,}|(?<!\p{Ll},?)  |  (?!\p{Ll}))")
_INDENTED_PADDING = regex.compile(r"( *\t[ \t]*| {2,})")
_OPTION = rf"--?[\w?][\w-]*(?:\[?=\S+| (?:[A-Z_]{{2,}}\b|[<{{\[]|{TAG.pattern})\S*)?"
_OPTIONS = regex.compile(rf"{_OPTION}(?:(?:, ?| ?\| ?| ){_OPTION})*:?(?: |$)")
_COMMAND = regex.compile(r"[a-z][\w.-]*(?:, [a-z][\w.-]*)*|[A-Z]+_[A-Z_]+")


def passages(source: str, indent: str) -> list[Span]:
    """The spans of a tagged source to translate, each on its own. `indent` is that of its first line.

    Between them lie padding, indentation, and the names of options and commands. A description that runs on
    in the same column is one span. A text without columns is one span too.
    """
    spans: list[Span] = []
    position = -len(indent)
    column = None  # Where the last line's last cell begins, if that line had several or ran on.
    is_table = False
    for line in (indent + source).split("\n"):
        cells = _prose_cells(line)
        margin = len(line) - len(line.lstrip())
        is_whole = cells == [(margin, len(line.rstrip()))]
        is_table |= bool(line.strip()) and not is_whole
        if is_whole and column is not None and column <= len(line[:margin].expandtabs()) <= column + 4:
            spans[-1] = (spans[-1][0], position + cells[0][1])
        else:
            spans += [(position + start, position + end) for start, end in cells]
            column = len(line[: cells[-1][0]].expandtabs()) if cells and not is_whole else None
        position += len(line) + 1
    return spans if is_table and spans else [(0, len(source))]


def _prose_cells(line: str) -> list[Span]:
    text = line.strip()
    start = len(line) - len(line.lstrip())
    is_indented, options = start > 0, _OPTIONS.match(text)
    pieces = (_INDENTED_PADDING if is_indented or options else _PADDING).split(text)  # Cell, padding, cell…
    cells = []
    for index, piece in enumerate(pieces):
        skipped = 0
        if (is_option := _OPTIONS.match(piece)) and (index == 0 or options):
            skipped = len(piece) if index + 1 < len(pieces) else is_option.end()
        elif index == 0 and is_indented and len(pieces) > 1 and _COMMAND.fullmatch(piece):
            skipped = len(piece)
        if plain(piece[skipped:]).strip():
            cells.append((start + skipped, start + len(piece)))
        start += len(piece)
    return cells
