"""A document project's file. It holds the client's files too, so the originals are not needed again."""

import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PurePath
from typing import NamedTuple, Self, TypeAlias
from uuid import uuid4

import msgspec

from beamscope.engine import languages
from beamscope.engine.document.resources import RESOURCES_TABLE, ResourceStore, put_resource
from beamscope.engine.document.rows import Row, rows_of
from beamscope.engine.document.terminology.glossary import Entry, cleaned
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import Document, Source
from beamscope.engine.formats.registry import by_suffix
from beamscope.engine.storage.store import as_json

MOST_SEGMENTS = 500_000
Resources: TypeAlias = Mapping[tuple[str, str], Sequence[object]]
"""Entries, by the kind and the name of their resource."""

_FILES_TABLE = """CREATE TABLE files (id INTEGER PRIMARY KEY, name TEXT NOT NULL, format TEXT NOT NULL,
    encoding TEXT, origin TEXT NOT NULL, keys TEXT NOT NULL, data BLOB NOT NULL);"""
_SEGMENTS_TABLE = """CREATE TABLE segments (file INTEGER REFERENCES files, unit INTEGER, start INTEGER,
    record TEXT NOT NULL, PRIMARY KEY (file, unit, start));"""


class ClientFile(NamedTuple):
    """One of a project's files. Its name is its path in the job's tree, with forward slashes."""

    document: Document
    origin: Path  # Where it lay when it was read.

    @property
    def name(self) -> str:
        return self.document.file.name


def _name_the_format(database: sqlite3.Connection) -> None:
    """Version 1 read text and Markdown line by line. Translations of such lines fit no other reading."""
    ((name,),) = database.execute("SELECT name FROM original")
    format = by_suffix(PurePath(name).suffix)
    if format not in ("docx", "xliff", "po", "srt", "vtt", "markdown"):  # Version 1 had no other reader.
        format = "text"
    translated = database.execute("SELECT 1 FROM segments WHERE json_extract(record, '$.target') IS NOT NULL")
    if translated.fetchall() and format in ("text", "markdown"):
        format = "lines"
    database.execute("INSERT INTO facts VALUES ('format', ?)", (format,))


def _to_version_2(database: sqlite3.Connection) -> None:
    _name_the_format(database)
    # Version 1 took cells such as "n/a" for terms.
    for name, stored in database.execute(
        "SELECT name, entries FROM resources WHERE kind = 'glossary'"
    ).fetchall():
        put_resource(database, "glossary", name, cleaned(msgspec.json.decode(stored, type=list[Entry]))[0])


def _to_version_3(database: sqlite3.Connection) -> None:
    """Version 2 held one file, which becomes file 0."""
    facts = dict(database.execute("SELECT name, value FROM facts"))
    keys = [key for (key,) in database.execute("SELECT key FROM units ORDER BY id")]
    database.execute("ALTER TABLE segments RENAME TO old_segments")
    database.execute(_FILES_TABLE)
    database.execute(_SEGMENTS_TABLE)
    database.execute(
        "INSERT INTO files SELECT 0, name, ?, encoding, ?, ?, data FROM original",
        (facts.get("format", ""), facts.get("origin", ""), as_json(keys)),
    )
    database.execute("INSERT INTO segments SELECT 0, unit, start, record FROM old_segments")
    for table in ("old_segments", "units", "original"):
        database.execute(f"DROP TABLE {table}")
    database.execute("DELETE FROM facts WHERE name IN ('format', 'origin')")
    database.execute("INSERT INTO facts VALUES ('id', ?)", (uuid4().hex,))


class DocumentProject(ResourceStore):
    KIND = "document"
    UPGRADES = (_to_version_2, _to_version_3)
    SCHEMA = _FILES_TABLE + _SEGMENTS_TABLE + RESOURCES_TABLE

    @classmethod
    def create(
        cls,
        path: Path,
        files: Sequence[ClientFile],
        rows: Sequence[Row] | None = None,
        resources: Resources | None = None,
        **facts: str,
    ) -> Self:
        rows = fresh_rows(files) if rows is None else rows
        require_size(files[0].name if len(files) == 1 else "This job", len(rows))

        def fill(database: sqlite3.Connection) -> None:
            _insert_files(database, files, 0)
            _insert(database, rows)
            for (kind, name), entries in (resources or {}).items():
                put_resource(database, kind, name, entries)

        first = files[0].document.file
        return cls._create(
            path, fill, **{"id": uuid4().hex, "source": first.source, "target": first.target} | facts
        )

    @property
    def pair(self) -> tuple[str, str]:
        pair = self.fact("source"), self.fact("target")
        if not all(map(languages.canonical, pair)):
            raise self.damaged("its languages are not known")
        return pair

    def facts(self) -> dict[str, str]:
        return dict(self.select("SELECT name, value FROM facts"))

    def originals(self) -> list[Source]:
        pair, files = self.pair, self.select("SELECT name, data, encoding, format FROM files ORDER BY id")
        return [Source(name, data, *pair, encoding, format) for name, data, encoding, format in files]

    def origins(self) -> list[Path]:
        return [Path(origin) for (origin,) in self.select("SELECT origin FROM files ORDER BY id")]

    def keys(self) -> list[list[str]]:
        """For each file, the keys of its units when its rows were stored."""
        return [self.read(keys, list[str]) for (keys,) in self.select("SELECT keys FROM files ORDER BY id")]

    def rows(self) -> list[Row]:
        records = self.select("SELECT record FROM segments ORDER BY file, unit, start")
        return self.read(f"[{','.join(record for (record,) in records)}]", list[Row])

    def replace(self, old: Iterable[Row], new: Iterable[Row]) -> None:
        with self.transaction() as database:
            database.executemany(
                "DELETE FROM segments WHERE (file, unit, start) = (?, ?, ?)", (row.key for row in old)
            )
            _insert(database, new)

    def append(self, files: Sequence[ClientFile]) -> list[Row]:
        """Add files after the others, and return their rows."""
        ((first, held),) = self.select("SELECT (SELECT count(*) FROM files), count(*) FROM segments")
        rows = fresh_rows(files, first)
        require_size("With these files, the project", held + len(rows))
        with self.transaction() as database:
            _insert_files(database, files, first)
            _insert(database, rows)
        return rows

    def refit(self, number: int, document: Document, rows: Sequence[Row], resources: Resources) -> None:
        """Replace one file's keys and rows, and these resources, in one change."""
        with self.transaction(is_migration=True) as database:
            database.execute("DELETE FROM segments WHERE file = ?", (number,))
            database.execute("UPDATE files SET keys = ? WHERE id = ?", (_keys(document), number))
            _insert(database, rows)
            for (kind, name), entries in resources.items():
                put_resource(database, kind, name, entries)


def fresh_rows(files: Sequence[ClientFile], first: int = 0) -> list[Row]:
    """The rows of files that are numbered from `first`."""
    return [row for number, file in enumerate(files, first) for row in rows_of(file.document, number)]


def require_size(name: str, segments: int) -> None:
    if not segments:
        raise BeamscopeError(f"{name} has no text to translate.")
    if segments > MOST_SEGMENTS:
        raise BeamscopeError(f"{name} has {segments:,} segments, and the limit is {MOST_SEGMENTS:,}.")


def _keys(document: Document) -> str:
    return as_json([unit.key for unit in document.units])


def _insert_files(database: sqlite3.Connection, files: Sequence[ClientFile], first: int) -> None:
    for number, (document, origin) in enumerate(files, first):
        file = document.file
        values = (
            number,
            file.name,
            file.format,
            file.encoding,
            str(origin.absolute()),
            _keys(document),
            file.data,
        )
        database.execute("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?)", values)


def _insert(database: sqlite3.Connection, rows: Iterable[Row]) -> None:
    database.executemany(
        "INSERT INTO segments VALUES (?, ?, ?, ?)", ((*row.key, as_json(row)) for row in rows)
    )
