"""The strings of a JSON text, each with its path and its place."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import Span
from beamscope.engine.storage.cancelling import cancellable

KeyPath: TypeAlias = tuple[str | int, ...]

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[{}\[\],]')
_DEEPEST = 100


class Value(NamedTuple):
    path: KeyPath
    text: str
    span: Span  # With its quotes.
    key_span: Span  # Of the key just before it. It means nothing in an array.


def parse(text: str, name: str) -> Any:
    try:
        return json.loads(text, parse_int=str, parse_float=str)  # A long number is no reason to refuse.
    except json.JSONDecodeError as error:
        raise BeamscopeError(
            f"{name} is not valid JSON at line {error.lineno:,}, column {error.colno:,}: {error.msg}."
        ) from error
    except RecursionError as error:
        raise _too_deep(name) from error


def strings(text: str, name: str) -> Iterator[Value]:
    """Of a text that `parse` has accepted. Keys are not among them."""
    path: list[str | int] = []
    expects_key, key_span = False, (0, 0)
    for found in cancellable(_TOKEN.finditer(text)):
        token = found[0]
        if token in ("{", "["):
            expects_key = token == "{"
            path.append("" if expects_key else 0)
            if len(path) > _DEEPEST:
                raise _too_deep(name)
        elif token in ("}", "]"):
            path.pop()
        elif token == ",":
            expects_key = isinstance(path[-1], str)
            if isinstance(path[-1], int):
                path[-1] += 1
        elif expects_key:
            path[-1], key_span, expects_key = json.loads(token), found.span(), False
        else:
            yield Value(tuple(path), json.loads(token), found.span(), key_span)


def _too_deep(name: str) -> BeamscopeError:
    return BeamscopeError(f"{name} is nested more than {_DEEPEST} levels deep, which is the limit.")
