"""A project: one versioned SQLite file, saved as the work goes. See docs/formats.md."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import date
from itertools import count
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar

import msgspec

from beamscope.engine.errors import BeamscopeError, first_line
from beamscope.engine.storage.atomic import drafting, is_read_only
from beamscope.engine.storage.cancelling import check_cancelled, close_on_failure, commit
from beamscope.engine.storage.locking import WriterLock
from beamscope.engine.storage.versioned import upgrades_due

SUFFIX = ".beamproject"
_APPLICATION = 0x4265616D  # "Beam"
T = TypeVar("T")


class Store:
    """A subclass names its kind and its tables. A change is on disk when its transaction ends."""

    KIND: ClassVar[str]
    SCHEMA: ClassVar[str]
    NOUN: ClassVar[str] = "project"
    IS_SHARED: ClassVar[bool] = False  # It takes no lock, so SQLite lets several writers take turns.
    UPGRADES: ClassVar[tuple[Callable[[sqlite3.Connection], None], ...]] = ()
    """The first takes a file from version 1 to version 2, and so on."""

    def __init__(self, path: Path, *, snapshot: bool = False, lock: WriterLock | None = None) -> None:
        """Opens the project as its only writer, under `lock` if that is held already, and upgrades it.

        A `snapshot` is a copy in memory. It needs no lock, and no change to it reaches the file. A file that
        cannot be written is read that way too, and refuses changes.
        """
        self.path = path
        self.replaced: Path | None = None  # Where the project that this one took the place of is now.
        with ExitStack() as resources, _explaining("open", path, self.NOUN):
            if lock:
                resources.callback(lock.release)
            if (kind := kind_of(path, self.NOUN)) != self.KIND:
                raise BeamscopeError(f"{path} is a project for a {kind}, not for a {self.KIND}.")
            self.is_read_only = is_read_only(path) or not os.access(path.resolve().parent, os.W_OK)
            self.is_writer = not (snapshot or self.is_read_only)
            if self.is_writer and not (lock or self.IS_SHARED):
                resources.callback(WriterLock(path).release)
            connect = _connect if self.is_writer else _copy_in_memory
            self._database = resources.enter_context(closing(connect(path)))
            self._require_types()
            self.opened_version = self._upgrade()
            self._resources = resources.pop_all()
        close_on_failure(self.close)

    @classmethod
    def _create(cls, path: Path, fill: Callable[[sqlite3.Connection], None], **facts: str) -> Self:
        """A file at `path` is set aside, under the name that `replaced` gives, once the new one is whole."""
        with ExitStack() as failing, _explaining("write", path), drafting(real := path.resolve()) as draft:
            failing.callback((lock := WriterLock(path)).release)
            with closing(_connect(draft)) as database, database:
                database.executescript(
                    "PRAGMA journal_mode = OFF;"
                    f"PRAGMA application_id = {_APPLICATION}; PRAGMA user_version = {len(cls.UPGRADES) + 1};"
                    f"CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL); {cls.SCHEMA}"
                )
                database.executemany("INSERT INTO facts VALUES (?, ?)", {"kind": cls.KIND, **facts}.items())
                fill(database)
            commit()
            replaced = _set_aside(real)
            draft.replace(real)
            failing.pop_all()
        project = cls(path, lock=lock)
        project.replaced = replaced
        return project

    def close(self) -> None:
        self._resources.close()

    def on_close(self, close: Callable[[], object]) -> None:
        """For something that is open for as long as this file is."""
        self._resources.callback(close)

    def fact(self, name: str) -> str:
        return next(
            (str(value) for (value,) in self.select("SELECT value FROM facts WHERE name = ?", name)), ""
        )

    def set_fact(self, name: str, value: str) -> None:
        with self.transaction() as database:
            database.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", (name, value))

    def select(self, query: str, *values: object) -> list[Any]:
        check_cancelled()
        with _explaining("read", self.path, self.NOUN):
            return self._database.execute(query, values).fetchall()

    def read(self, text: str, kind: type[T]) -> T:
        """From the JSON in a column."""
        try:
            return msgspec.json.decode(text, type=kind)
        except (ValueError, TypeError, RecursionError) as error:
            raise self.damaged(first_line(error)) from error

    def damaged(self, cause: str) -> BeamscopeError:
        return BeamscopeError(f"The {self.NOUN} {self.path} is damaged ({cause}).")

    @contextmanager
    def transaction(self, *, is_migration: bool = False) -> Iterator[sqlite3.Connection]:
        """A migration is repeated at the next opening, so it may also change a read-only project's copy."""
        if self.is_read_only and not is_migration:
            raise BeamscopeError(f"Cannot save to {self.path}: it or its folder is read-only.")
        if not is_migration:
            commit()
        with _explaining("save to", self.path, self.NOUN), self._database:
            yield self._database

    def _require_types(self) -> None:
        """SQLite keeps any value in any column, so a damaged file could give bytes in place of a text."""
        for (table,) in self.select("SELECT name FROM sqlite_master WHERE type = 'table'"):
            columns = self.select('SELECT name, type, "notnull" OR pk FROM pragma_table_info(?)', table)
            faults = [
                f"typeof({_quoted(name)}) NOT IN ('{kind.lower()}', '{'' if is_required else 'null'}')"
                for name, kind, is_required in columns
                if kind in ("TEXT", "INTEGER", "REAL", "BLOB")
            ]
            if faults and self.select(f"SELECT 1 FROM {_quoted(table)} WHERE {' OR '.join(faults)} LIMIT 1"):
                raise self.damaged(f"a value in its table {table} is of the wrong type")

    def _upgrade(self) -> int:
        """Bring the file to the current version in one transaction, and return the version that it had."""
        version = int(self.select("PRAGMA user_version")[0][0])
        if upgrades := upgrades_due(self.UPGRADES, version, self.path, self.NOUN):
            with self.transaction(is_migration=True) as database:
                database.execute("BEGIN")
                try:
                    for upgrade in upgrades:
                        upgrade(database)
                except (ValueError, TypeError, RecursionError) as error:
                    raise self.damaged(first_line(error)) from error
                database.execute(f"PRAGMA user_version = {len(self.UPGRADES) + 1}")
        return version


def as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def kind_of(path: Path, noun: str = "project") -> str:
    with _explaining("open", path, noun):
        path.open("rb").close()  # SQLite would make a missing file, and its messages do not name the cause.
        with closing(_connect(path)) as database:
            if database.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
                raise BeamscopeError(f"{path} is not a Beamscope {noun}.")
            return str(database.execute("SELECT min(value) FROM facts WHERE name = 'kind'").fetchone()[0])


def _quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))


def _connect(path: Path | str) -> sqlite3.Connection:
    """By its plain path: SQLite refuses a `file:` URI with a host, which a Windows share has."""
    name = path.absolute() if isinstance(path, Path) else path
    database = sqlite3.connect(name, timeout=2, check_same_thread=False)  # A thread may hand it to another.
    database.execute("PRAGMA trusted_schema = OFF")
    database.execute("PRAGMA foreign_keys = ON")
    return database


def _copy_in_memory(path: Path) -> sqlite3.Connection:
    copy = _connect(":memory:")
    with closing(_connect(path)) as database:
        database.backup(copy)
    return copy


def _set_aside(path: Path) -> Path | None:
    """Move a project out of the way, with any journal that a crash has left, which would damage another."""
    journal = Path(f"{path}-journal")
    if not path.is_file():
        journal.unlink(missing_ok=True)
        return None
    aside = path.replace(_name_aside(path))
    if journal.exists():
        journal.replace(f"{aside}-journal")
    return aside


def _name_aside(path: Path) -> Path:
    endings = ("" if number == 1 else f"-{number}" for number in count(1))
    names = (path.with_name(f"{path.stem}.before-{date.today()}{end}{SUFFIX}") for end in endings)
    return next(name for name in names if not os.path.lexists(name))


@contextmanager
def _explaining(verb: str, path: Path, noun: str = "project") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BeamscopeError(f"Cannot {verb} {path}: {error.strerror}.") from error
    except (sqlite3.Error, UnicodeError) as error:
        raise BeamscopeError(f"Cannot {verb} the {noun} {path}: {first_line(error)}.") from error
