"""A project: one versioned SQLite file, saved as the work goes. See docs/formats.md."""

import os
import secrets
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar

import msgspec

from beamscope.engine.errors import BeamscopeError, first_line

SUFFIX = ".beamproject"
VERSION = 1
_APPLICATION = 0x4265616D  # "Beam"
T = TypeVar("T")


class Store:
    """A subclass names its kind and its tables. A change is on disk when its transaction ends."""

    KIND: ClassVar[str]
    SCHEMA: ClassVar[str]

    def __init__(self, path: Path) -> None:
        if (kind := kind_of(path)) != self.KIND:
            raise BeamscopeError(f"{path} is a project for a {kind}, not for a {self.KIND}.")
        self.path = path
        with _explaining("open", path):
            self._database = _connect(path)

    @classmethod
    def _create(cls, path: Path, fill: Callable[[sqlite3.Connection], None], **facts: str) -> Self:
        """Whatever is at `path` is replaced only once the new project is whole."""
        draft = path.with_name(f".{secrets.token_hex(6)}.part")
        try:
            with _explaining("write", path):
                draft.touch()
                with closing(_connect(draft)) as database, database:
                    database.executescript(
                        f"PRAGMA application_id = {_APPLICATION}; PRAGMA user_version = {VERSION};"
                        f"CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL); {cls.SCHEMA}"
                    )
                    database.executemany(
                        "INSERT INTO facts VALUES (?, ?)", {"kind": cls.KIND, **facts}.items()
                    )
                    fill(database)
                Path(f"{path}-journal").unlink(missing_ok=True)  # An older project's would damage this one.
                draft.replace(path)
        finally:
            if os.access(draft, os.F_OK):
                draft.unlink()
        return cls(path)

    def close(self) -> None:
        self._database.close()

    def fact(self, name: str) -> str:
        return next(
            (str(value) for (value,) in self.select("SELECT value FROM facts WHERE name = ?", name)), ""
        )

    def set_fact(self, name: str, value: str) -> None:
        with self.transaction() as database:
            database.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", (name, value))

    def select(self, query: str, *values: object) -> list[Any]:
        with _explaining("read", self.path):
            return self._database.execute(query, values).fetchall()

    def read(self, text: str, kind: type[T]) -> T:
        """From the JSON in a column."""
        try:
            return msgspec.json.decode(text, type=kind)
        except (ValueError, TypeError) as error:
            raise BeamscopeError(f"The project {self.path} is damaged ({first_line(error)}).") from error

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with _explaining("save to", self.path), self._database:
            yield self._database


def as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def kind_of(path: Path) -> str:
    with _explaining("open", path):
        path.open("rb").close()  # SQLite's own message does not name the cause.
        with closing(_connect(path)) as database:
            application, version = (
                database.execute(f"PRAGMA {name}").fetchone()[0]
                for name in ("application_id", "user_version")
            )
            if application != _APPLICATION:
                raise BeamscopeError(f"{path} is not a Beamscope project.")
            if version > VERSION:
                raise BeamscopeError(
                    f"{path} is a version {version} project, and this Beamscope reads up to "
                    f"version {VERSION}. Update Beamscope to open it."
                )
            return str(database.execute("SELECT min(value) FROM facts WHERE name = 'kind'").fetchone()[0])


def _connect(path: Path) -> sqlite3.Connection:
    """One thread may open a project and hand it to another."""
    database = sqlite3.connect(
        f"{path.resolve().as_uri()}?mode=rw", uri=True, timeout=2, check_same_thread=False
    )
    database.execute("PRAGMA trusted_schema = OFF")
    database.execute("PRAGMA foreign_keys = ON")
    return database


@contextmanager
def _explaining(verb: str, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BeamscopeError(f"Cannot {verb} {path}: {error.strerror}.") from error
    except (sqlite3.Error, UnicodeError) as error:
        raise BeamscopeError(f"Cannot {verb} the project {path}: {first_line(error)}.") from error
