"""Text files whose lines belong together."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.storage.plaintext import read_text


def read_parallel(
    paths: Sequence[Path], encodings: Mapping[Path, str] | None = None
) -> list[tuple[str, ...]]:
    """Line i of each file, trimmed. Blank lines at a file's end do not make it longer than the others."""
    files = [_lines(read_text(path, (encodings or {}).get(path))) for path in paths]
    shortest = min(map(len, files))
    for path, lines in zip(paths, files, strict=True):
        if any(lines[shortest:]):
            other = next(other for other, own in zip(paths, files, strict=True) if len(own) == shortest)
            raise BeamscopeError(
                f"{path} has {len(lines):,} lines, but {other} has {shortest:,}. They must pair up."
            )
    return list(zip(*files, strict=False))


def with_line_feeds(text: str) -> str:
    """With LF at each line's end. As in sacrebleu, a lone CR is text, unless CR ends every line."""
    body = text.removesuffix("\n")
    ends_with_cr = "\n" not in body and (body == text or body.rstrip("\r").count("\r") > 1)
    text = text.replace("\r\n", "\n")
    return text.replace("\r", "\n") if ends_with_cr else text


def _lines(text: str) -> list[str]:
    """`splitlines` would also break at characters that editors and other tools leave within a line."""
    lines = with_line_feeds(text).split("\n")
    return [line.strip() for line in (lines if lines[-1] else lines[:-1])]
