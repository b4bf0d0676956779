"""`--encoding`, which names the encoding of one file, or of all that a command reads."""

import argparse
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.registry import XML
from beamscope.engine.storage.atomic import is_same_file
from beamscope.engine.storage.plaintext import BYTE_ORDER_MARKS, STANDARD_INPUT, read_file

STDIN = Path("-")


class _Collect(argparse.Action):
    """Into a dictionary by file. The key is None for a name without a file."""

    def __call__(
        self, parser: Any, arguments: argparse.Namespace, value: Any, flag: str | None = None
    ) -> None:
        file, _, name = value.rpartition("=")
        arguments.encoding = (arguments.encoding or {}) | {Path(file) if file else None: name}


def add_encoding_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--encoding",
        action=_Collect,
        metavar="[FILE=]NAME",
        help="of that file, or of all without a byte-order mark; repeatable; default: UTF-8",
    )


def encodings_of(
    arguments: argparse.Namespace, files: Iterable[Path | None], stdin: bytes | None = None
) -> dict[Path, str]:
    """The named encodings of all the files that a command reads. `stdin` is the content of STDIN."""
    paths, named = [path for path in files if path], dict(arguments.encoding or {})
    shared, found = named.pop(None, None), dict[Path, str]()
    for file, name in named.items():
        own = [p for p in paths if is_same_file(p, file)] or [p for p in paths if p.name == str(file)]
        if not own:
            raise BeamscopeError(f"--encoding names {file}, which is not among this command's files.")
        found |= dict.fromkeys(own, name)
    for path in [path for path in paths if path not in found] if shared else ():
        if not XML.matches(path):  # Its own declaration comes first.
            _require_other_than_utf8(path, stdin if path == STDIN and stdin is not None else None, shared)
        found[path] = shared
    return found


def _require_other_than_utf8(path: Path, content: bytes | None, encoding: str) -> None:
    """A code page reads any bytes, so one that was meant for another file would garble this one unseen."""
    if content is None and not path.is_file():  # A pipe can be read only once.
        return
    data = read_file(path) if content is None else content
    try:
        text = data.decode()
        is_garbled = "\0" not in text and not data.isascii() and data.decode(encoding, "replace") != text
    except (UnicodeError, LookupError):  # Its reader names an unknown encoding.
        return
    if is_garbled and not data.startswith(BYTE_ORDER_MARKS):
        name = STANDARD_INPUT if path == STDIN else path
        raise BeamscopeError(
            f"{name} is UTF-8, and --encoding {encoding} would garble it. "
            f"Name the file that is meant, as in --encoding FILE={encoding}."
        )
