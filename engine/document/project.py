"""A document project's file. It holds the client's file too, so the original is not needed again."""

import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PurePath
from typing import Self, TypeVar

import msgspec

from beamscope.engine.document.rows import Row, rows_of
from beamscope.engine.document.terminology.glossary import Entry, cleaned
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import Document, Source
from beamscope.engine.formats.registry import by_suffix
from beamscope.engine.storage.store import Store, as_json

MOST_SEGMENTS = 500_000
T = TypeVar("T")


def _name_the_format(database: sqlite3.Connection) -> None:
    """Version 1 read text and Markdown line by line. Translations of such lines fit no other reading."""
    ((name,),) = database.execute("SELECT name FROM original")
    format = by_suffix(PurePath(name).suffix) or "text"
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
        _put_resource(database, "glossary", name, cleaned(msgspec.json.decode(stored, type=list[Entry]))[0])


class DocumentProject(Store):
    KIND = "document"
    UPGRADES = (_to_version_2,)
    SCHEMA = """
        CREATE TABLE original (name TEXT NOT NULL, encoding TEXT, data BLOB NOT NULL);
        CREATE TABLE units (id INTEGER PRIMARY KEY, key TEXT NOT NULL);
        CREATE TABLE segments (unit INTEGER REFERENCES units, start INTEGER, record TEXT NOT NULL,
            PRIMARY KEY (unit, start));
        CREATE TABLE resources (kind TEXT, name TEXT, entries TEXT NOT NULL, PRIMARY KEY (kind, name));
    """

    @classmethod
    def create(
        cls,
        path: Path,
        document: Document,
        origin: Path,
        rows: Sequence[Row] | None = None,
        resources: Mapping[tuple[str, str], Sequence[object]] | None = None,
        **facts: str,
    ) -> Self:
        """`origin` is where the client's file lies. `resources` are by kind and name."""
        file, rows = document.file, list(rows_of(document)) if rows is None else rows
        if not 0 < len(rows) <= MOST_SEGMENTS:
            count = (
                f"{len(rows):,} segments, and the limit is {MOST_SEGMENTS:,}"
                if rows
                else "no text to translate"
            )
            raise BeamscopeError(f"{file.name} has {count}.")

        def fill(database: sqlite3.Connection) -> None:
            database.execute("INSERT INTO original VALUES (?, ?, ?)", (file.name, file.encoding, file.data))
            _insert_all(database, document, rows)
            for (kind, name), entries in (resources or {}).items():
                _put_resource(database, kind, name, entries)

        facts |= {"source": file.source, "target": file.target, "format": file.format}
        return cls._create(path, fill, origin=str(origin.resolve()), **facts)

    def original(self) -> Source:
        ((name, encoding, data),) = self.select("SELECT * FROM original")
        return Source(name, data, self.fact("source"), self.fact("target"), encoding, self.fact("format"))

    def keys(self) -> list[str]:
        return [key for (key,) in self.select("SELECT key FROM units ORDER BY id")]

    def rows(self) -> list[Row]:
        records = self.select("SELECT record FROM segments ORDER BY unit, start")
        return self.read(f"[{','.join(record for (record,) in records)}]", list[Row])

    def replace(self, old: Iterable[Row], new: Iterable[Row]) -> None:
        with self.transaction() as database:
            database.executemany(
                "DELETE FROM segments WHERE (unit, start) = (?, ?)", (row.key for row in old)
            )
            _insert(database, new)

    def refit(
        self, document: Document, rows: Sequence[Row], resources: Mapping[tuple[str, str], Sequence[object]]
    ) -> None:
        """Replace all units and rows, and these resources, in one change."""
        with self.transaction(is_migration=True) as database:
            for table in ("segments", "units"):
                database.execute(f"DELETE FROM {table}")
            _insert_all(database, document, rows)
            for (kind, name), entries in resources.items():
                _put_resource(database, kind, name, entries)

    def resources(self, kind: str, entry: type[T]) -> dict[str, list[T]]:
        """The entries of each glossary or memory, by its file's name, oldest first."""
        found = self.select("SELECT name, entries FROM resources WHERE kind = ? ORDER BY rowid", kind)
        return {name: self.read(entries, list[entry]) for name, entries in found}  # type: ignore[valid-type]

    def set_resource(self, kind: str, name: str, entries: Sequence[object] | None) -> None:
        """None removes it."""
        with self.transaction() as database:
            _put_resource(database, kind, name, entries)


def _put_resource(
    database: sqlite3.Connection, kind: str, name: str, entries: Sequence[object] | None
) -> None:
    database.execute("DELETE FROM resources WHERE (kind, name) = (?, ?)", (kind, name))
    if entries is not None:
        database.execute("INSERT INTO resources VALUES (?, ?, ?)", (kind, name, as_json(entries)))


def _insert_all(database: sqlite3.Connection, document: Document, rows: Iterable[Row]) -> None:
    database.executemany("INSERT INTO units VALUES (?, ?)", enumerate(unit.key for unit in document.units))
    _insert(database, rows)


def _insert(database: sqlite3.Connection, rows: Iterable[Row]) -> None:
    database.executemany("INSERT INTO segments VALUES (?, ?, ?)", ((*row.key, as_json(row)) for row in rows))
