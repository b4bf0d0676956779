"""What is kept under a client's name from job to job: one file for each client and language pair."""

import hashlib
import os
import unicodedata
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import Self

import platformdirs
import regex

from beamscope.engine.document.memory import Pair
from beamscope.engine.document.resources import RESOURCES_TABLE, ResourceStore
from beamscope.engine.errors import BeamscopeError

_SUFFIX = ".beamclient"


class Client(ResourceStore):
    """Several windows may work for one client at once. Each pair names the project that confirmed it."""

    KIND = "client"
    NOUN = "client's file"
    IS_SHARED = True
    SCHEMA = f"""
        CREATE TABLE pairs (project TEXT, source TEXT, target TEXT, PRIMARY KEY (project, source, target));
        {RESOURCES_TABLE}
    """

    @classmethod
    def find(cls, name: str, pair: tuple[str, str], *, snapshot: bool = False) -> Self | None:
        """None if nothing is kept under this name for these languages. Letter case does not count."""
        path = client_path(name, pair)
        return cls(path, snapshot=snapshot) if os.path.lexists(path) else None

    @classmethod
    def find_or_create(cls, name: str, pair: tuple[str, str]) -> Self:
        if found := cls.find(name, pair):
            return found
        path = client_path(name, pair)
        with suppress(OSError):  # Writing the file reports the cause.
            path.parent.mkdir(parents=True, exist_ok=True)
        cls._create(path, lambda _: None, name=tidy_name(name), source=pair[0], target=pair[1]).close()
        return cls(path)

    @property
    def name(self) -> str:
        return self.fact("name")

    def pairs(self, *, except_project: str = "") -> list[Pair]:
        """The confirmed segments, oldest first."""
        found = self.select(
            "SELECT source, target FROM pairs WHERE project != ? ORDER BY rowid", except_project
        )
        return [Pair(*each) for each in found]

    def pairs_of(self, project: str) -> set[Pair]:
        return {
            Pair(*each) for each in self.select("SELECT source, target FROM pairs WHERE project = ?", project)
        }

    def record(self, project: str, gone: Iterable[Pair], come: Iterable[Pair]) -> None:
        """Take back what a project no longer confirms, and add what it does."""
        with self.transaction() as database:
            database.executemany(
                "DELETE FROM pairs WHERE (project, source, target) = (?, ?, ?)", ((project, *p) for p in gone)
            )
            database.executemany(
                "INSERT OR REPLACE INTO pairs VALUES (?, ?, ?)", ((project, *p) for p in come)
            )


def clients_folder() -> Path:
    base = os.environ.get("BEAMSCOPE_CONFIG") or platformdirs.user_data_path("beamscope", False)
    return Path(base) / "clients"


def tidy_name(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())


def client_path(name: str, pair: tuple[str, str]) -> Path:
    """The digest keeps apart names such as "A/B" and "A B", which have the same letters."""
    folded = tidy_name(name).casefold()
    letters = "-".join(regex.findall("[a-z0-9]+", folded))[:40] or "client"
    digest = hashlib.sha256(folded.encode(errors="surrogatepass")).hexdigest()[:12]
    return clients_folder() / f"{letters}-{digest}.{pair[0]}.{pair[1]}{_SUFFIX}"


def client_names() -> list[str]:
    """Of any language pair. A file that cannot be read says why when its client is chosen by name."""
    names = {}
    for path in sorted(clients_folder().glob(f"*{_SUFFIX}")):
        with suppress(BeamscopeError), closing(Client(path)) as client:
            names[client.name.casefold()] = client.name
    return [names[folded] for folded in sorted(names)]
