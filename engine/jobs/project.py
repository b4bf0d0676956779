"""A document project's file. It holds the client's file too, so the original is not needed again."""

import sqlite3
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self, TypeVar

from beamscope.engine.documents.store import Store, as_json
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import Document, Source
from beamscope.engine.jobs.rows import Row, rows_of

MOST_SEGMENTS = 500_000
T = TypeVar("T")


class DocumentProject(Store):
    KIND = "document"
    SCHEMA = """
        CREATE TABLE original (name TEXT NOT NULL, encoding TEXT, data BLOB NOT NULL);
        CREATE TABLE units (id INTEGER PRIMARY KEY, key TEXT NOT NULL);
        CREATE TABLE segments (unit INTEGER REFERENCES units, start INTEGER, record TEXT NOT NULL,
            PRIMARY KEY (unit, start));
        CREATE TABLE resources (kind TEXT, name TEXT, entries TEXT NOT NULL, PRIMARY KEY (kind, name));
    """

    @classmethod
    def create(cls, path: Path, document: Document, origin: Path) -> Self:
        file, rows = document.file, list(rows_of(document))
        if not 0 < len(rows) <= MOST_SEGMENTS:
            count = (
                f"{len(rows):,} segments, and the limit is {MOST_SEGMENTS:,}"
                if rows
                else "no text to translate"
            )
            raise BeamscopeError(f"{file.name} has {count}.")

        def fill(database: sqlite3.Connection) -> None:
            database.execute("INSERT INTO original VALUES (?, ?, ?)", (file.name, file.encoding, file.data))
            database.executemany(
                "INSERT INTO units VALUES (?, ?)", enumerate(unit.key for unit in document.units)
            )
            _insert(database, rows)

        return cls._create(path, fill, source=file.source, target=file.target, origin=str(origin.resolve()))

    def original(self) -> Source:
        ((name, encoding, data),) = self.select("SELECT * FROM original")
        return Source(name, data, self.fact("source"), self.fact("target"), encoding)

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

    def resources(self, kind: str, entry: type[T]) -> dict[str, list[T]]:
        """The entries of each glossary or memory, by its file's name, oldest first."""
        found = self.select("SELECT name, entries FROM resources WHERE kind = ? ORDER BY rowid", kind)
        return {name: self.read(entries, list[entry]) for name, entries in found}  # type: ignore[valid-type]

    def set_resource(self, kind: str, name: str, entries: Sequence[object] | None) -> None:
        """None removes it."""
        with self.transaction() as database:
            database.execute("DELETE FROM resources WHERE (kind, name) = (?, ?)", (kind, name))
            if entries is not None:
                database.execute("INSERT INTO resources VALUES (?, ?, ?)", (kind, name, as_json(entries)))


def _insert(database: sqlite3.Connection, rows: Iterable[Row]) -> None:
    database.executemany("INSERT INTO segments VALUES (?, ?, ?)", ((*row.key, as_json(row)) for row in rows))
