"""The glossaries, memories and word lists that a project's file or a client's file holds."""

import sqlite3
from collections.abc import Sequence
from typing import TypeVar

from beamscope.engine.storage.store import Store, as_json

T = TypeVar("T")
RESOURCES_TABLE = (
    "CREATE TABLE resources (kind TEXT, name TEXT, entries TEXT NOT NULL, PRIMARY KEY (kind, name));"
)
EARLIER = "Earlier translations"
"""The memory that takes the translations whose segments are gone."""


class ResourceStore(Store):
    """A resource is a list of entries, under a kind ("glossary", "memory" or "words") and a name."""

    def resources(self, kind: str, entry: type[T]) -> dict[str, list[T]]:
        """The entries of each resource of a kind, by its name, oldest first."""
        found = self.select("SELECT name, entries FROM resources WHERE kind = ? ORDER BY rowid", kind)
        return {name: self.read(entries, list[entry]) for name, entries in found}  # type: ignore[valid-type]

    def set_resource(self, kind: str, name: str, entries: Sequence[object] | None) -> None:
        """None removes it."""
        with self.transaction() as database:
            put_resource(database, kind, name, entries)


def put_resource(
    database: sqlite3.Connection, kind: str, name: str, entries: Sequence[object] | None
) -> None:
    database.execute("DELETE FROM resources WHERE (kind, name) = (?, ?)", (kind, name))
    if entries is not None:
        database.execute("INSERT INTO resources VALUES (?, ?, ?)", (kind, name, as_json(entries)))
