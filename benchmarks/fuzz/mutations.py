"""Damaging a file at random. A container stays sound around the damage, so that the reader gets that far."""

import copy
import io
import json
import re
import sqlite3
import zipfile
from collections.abc import Iterator
from contextlib import closing, suppress
from random import Random
from typing import Any

import msgspec
from lxml import etree

_MARKUP = r"""< > </ /> & &amp; &#0; &#x110000; &#xD800; &#1048579; <!-- --> <![CDATA[ ]]> <b> </b> <br> <p>
    <a href=" <c.x> <v " ' '' \ \u \ud800 \n \x { } {0} {{ }} {n,plural,one{ other{#}} {g,select, % %s %1 %n
    %(a)s %2$d $ # [ ] ( ) ![ ]( [^1] * ** _ ` ``` --- | ; , : = @ - -1 0 1e999 NaN 00:00:00,000 msgid msgstr
    msgstr[9] msgid_plural #~ #, nplurals=0; plural=n/0;"""
_CHARACTERS = "\0\t\n\r \x0b\x1f\x85\xa0\xad²٣ßİ\u0301\u200f\u2028\ufeff\uffff🙂\U00100003"
_PIECES = [each.encode() for each in (*_MARKUP.split(), *_CHARACTERS, "\n\n", "\r\n", "9" * 5000)]
_VALUES: list[Any] = [
    None, True, -1, 0, 1, 2, 255, 4096, 10**9, 2**62, 0.5, -1e308, "", " ", "x", "0", "-1", "²", "9" * 5000,
    "../x", "\0", "\U00100003", "\U0010ffff", [], [[]], [0], {},
]  # fmt: skip
_TOKEN = re.compile(rb"\w+|\W")
_UNREAD_PARTS = re.compile(r"theme|docProps|fontTable|media|Layout|Master|[sS]ettings|Thumbnails|Props|/$")


def mutated(data: bytes, random: Random) -> bytes:
    if data.startswith(b"PK\3\4") and random.random() < 0.95:
        return _in_archive(data, random)
    if data.startswith(b"SQLite format") and random.random() < 0.9:
        return _in_database(data, random)
    if random.random() < 0.7:
        with suppress(ValueError):
            return json.dumps(_in_values(json.loads(data), random), ensure_ascii=False).encode()
        with suppress(etree.XMLSyntaxError):
            return _in_xml(data, random)
    return _in_bytes(data, random)


def _in_bytes(data: bytes, random: Random) -> bytes:
    for _ in range(random.randint(1, 4)):
        parts = data.splitlines(keepends=True) if random.random() < 0.3 else _TOKEN.findall(data)
        if not parts:
            break
        at = random.randrange(len(parts))
        part, piece = parts[at], random.choice(_PIECES)
        choices = b"", part * 2, random.choice(parts), piece, piece + part, bytes([random.randrange(256)])
        parts[at] = random.choice(choices)
        if (chance := random.random()) < 0.04:  # For deep recursion, and for time that grows with the square.
            parts[at] = random.choice([part, piece, piece + part])[:40] * 3000
        elif chance < 0.07:
            del parts[at:]
        data = b"".join(parts)
    return data


def _in_values(tree: Any, random: Random) -> Any:
    """A walk from the root picks the place, so that a long list does not draw all the changes."""
    holder: Any = (root := [tree])
    key: Any = 0
    while isinstance(holder[key], dict | list) and holder[key] and random.random() < 0.93:
        holder = holder[key]
        key = random.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
    value, chance = holder[key], random.random()
    if chance < 0.15 and holder is not root:
        del holder[key]
    elif chance < 0.7 and isinstance(value, str):
        holder[key] = _in_bytes(value.encode(errors="replace"), random).decode(errors="replace")
    elif chance < 0.7 and isinstance(value, bytes):
        holder[key] = b"\xff" * len(value)  # As float32, these are NaN.
    elif chance < 0.7 and type(value) in (int, float):
        holder[key] = random.choice([value + 1, value - 1, -value, 0, 4096, 10**9])
    elif chance < 0.7 and isinstance(value, list):
        holder[key] = random.choice([value * 2, value[::-1], value[1:], []])
    else:
        holder[key] = random.choice(_VALUES)
    return root[0]


def _in_xml(data: bytes, random: Random) -> bytes:
    root = etree.fromstring(data, etree.XMLParser(resolve_entities=False))
    for _ in range(random.randint(1, 4)):
        elements = list(root.iter(etree.Element))
        one, other, chance = random.choice(elements), random.choice(elements), random.random()
        with suppress(ValueError):  # XML cannot hold the text.
            if chance < 0.35 and one.attrib:
                name = random.choice(one.keys())
                value = random.choice([*map(str, _VALUES), *list(map(str, other.values())) * 5])
                one.attrib.pop(name) if chance < 0.12 else one.set(name, value)
            elif chance < 0.5:
                one.text = _in_bytes((one.text or "word").encode(), random).decode(errors="replace")
            elif chance < 0.6:
                one.tag = other.tag
            elif chance < 0.7 or (parent := one.getparent()) is None:
                one.insert(random.randint(0, len(one)), copy.deepcopy(other))
            elif chance < 0.85:
                one.addnext(copy.deepcopy(one))
            else:
                parent.remove(one)
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True)


def _in_archive(data: bytes, random: Random) -> bytes:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    name = random.choices(list(members), [0.05 if _UNREAD_PARTS.search(each) else 1 for each in members])[0]
    if random.random() < 0.03:
        del members[name]
    elif name.endswith(".msgpack"):
        members[name] = msgspec.msgpack.encode(_in_values(msgspec.msgpack.decode(members[name]), random))
    else:
        members[name] = mutated(members[name], random)
    with zipfile.ZipFile(written := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return written.getvalue()


def _in_database(data: bytes, random: Random) -> bytes:
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as database:
        database.deserialize(data)
        table, row, column, value = random.choice(list(_cells(database)))
        if isinstance(value, str | bytes) and random.random() < 0.75:
            changed = mutated(value.encode() if isinstance(value, str) else value, random)
            value = changed.decode(errors="replace") if isinstance(value, str) else changed
        else:
            value = random.choice([b"\xff", *(each for each in _VALUES if not isinstance(each, list | dict))])
        with suppress(sqlite3.IntegrityError):
            if random.random() < 0.1:
                database.execute(f"DELETE FROM {table} WHERE rowid = ?", (row,))
            else:
                database.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", (value, row))
        return database.serialize()


def _cells(database: sqlite3.Connection) -> Iterator[tuple[str, int, str, object]]:
    for (table,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
        rows = database.execute(f"SELECT rowid, * FROM {table}")
        for row, *values in rows:
            for (column, *_), value in zip(rows.description[1:], values, strict=True):
                yield table, row, column, value
