"""An evaluation project's file."""

import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.evaluation.records import (
    METRICS,
    STORED_METRICS,
    Comparison,
    Corpus,
    Error,
    Label,
    Output,
    Rejudged,
    Run,
    System,
)
from beamscope.engine.events import Flag
from beamscope.engine.storage.store import Store, as_json

MOST_SEGMENTS = 1_000_000
_COLUMNS = {metric: metric.replace("-", "_") for metric in STORED_METRICS}

_OF_RUNS = "system IN (SELECT id FROM systems WHERE run IS NOT NULL)"
_OUTDATE = (
    "UPDATE outputs SET outdated = 1, verdict = replace(verdict, 'best-known', '') "
    f"WHERE {_OF_RUNS} AND verdict != 'search-error'"
)
"""For when a further translation becomes known. It cannot undo a search error, but may show one."""


def _compare_with_all_known(database: sqlite3.Connection) -> None:
    """Version 1 set an output against the first reference only, and called it a model error if it won."""
    database.execute("ALTER TABLE outputs ADD COLUMN comparison TEXT")
    database.execute("ALTER TABLE outputs ADD COLUMN outdated INTEGER NOT NULL DEFAULT 0")
    database.execute("UPDATE outputs SET verdict = 'best-known' WHERE verdict = 'model-error'")
    known = "SELECT segment FROM refs WHERE text != '' UNION ALL SELECT segment FROM outputs"
    having = f"segment IN (SELECT segment FROM ({known}) GROUP BY segment HAVING count(*) > ?)"
    database.execute(f"{_OUTDATE} AND {having}", (2,))  # More than itself and one reference.
    database.execute(f"{_OUTDATE} AND verdict = '' AND {having}", (1,))


class Project(Store):
    KIND = "test set"
    UPGRADES = (_compare_with_all_known,)
    SCHEMA = """
        CREATE TABLE segments (id INTEGER PRIMARY KEY, source TEXT NOT NULL, origin TEXT);
        CREATE TABLE refs (number INTEGER, segment INTEGER REFERENCES segments, text TEXT NOT NULL,
            PRIMARY KEY (number, segment));
        CREATE TABLE systems (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, run TEXT);
        CREATE TABLE outputs (system INTEGER REFERENCES systems ON DELETE CASCADE,
            segment INTEGER REFERENCES segments, text TEXT NOT NULL, confidence REAL, risk REAL, flags TEXT,
            verdict TEXT NOT NULL DEFAULT '', bleu REAL, chrf REAL, ter REAL, rouge REAL, wmd REAL,
            wmd_source REAL, comparison TEXT, outdated INTEGER NOT NULL DEFAULT 0,
            PRIMARY KEY (system, segment));
        CREATE TABLE labels (system INTEGER, segment INTEGER, rater TEXT, errors TEXT NOT NULL,
            adequacy INTEGER, fluency INTEGER, note TEXT NOT NULL, PRIMARY KEY (system, segment, rater),
            FOREIGN KEY (system, segment) REFERENCES outputs ON DELETE CASCADE);
    """

    @classmethod
    def create(cls, path: Path, corpus: Corpus, source: str, target: str) -> Self:
        count = len(corpus.sources)
        if not 0 < count <= MOST_SEGMENTS:
            raise BeamscopeError(f"A test set takes 1 to {MOST_SEGMENTS:,} segments, not {count:,}.")

        def fill(database: sqlite3.Connection) -> None:
            origins = map(as_json, corpus.origins) if corpus.origins else [None] * count
            rows = zip(range(count), corpus.sources, origins, strict=True)
            database.executemany("INSERT INTO segments VALUES (?, ?, ?)", rows)
            _add(database, count, corpus.references, corpus.outputs)

        return cls._create(path, fill, source=source, target=target)

    def add(self, references: Sequence[Sequence[str]], outputs: Mapping[str, Sequence[str | None]]) -> None:
        """A further reference drops the scores so far. Any further text makes verdicts out of date."""
        with self.transaction() as database:
            _add(
                database, database.execute("SELECT count(*) FROM segments").fetchone()[0], references, outputs
            )
            added = {n for texts in (*references, *outputs.values()) for n, text in enumerate(texts) if text}
            database.executemany(f"{_OUTDATE} AND segment = ?", ((segment,) for segment in added))
            if references:
                stale = (f"{_COLUMNS[metric]} = NULL" for metric in METRICS)
                database.execute(f"UPDATE outputs SET {', '.join(stale)}")

    def add_run(self, name: str, run: Run) -> System:
        with self.transaction() as database:
            return System(_add_system(database, name, run), name, run)

    def rename(self, system: int, name: str) -> None:
        with self.transaction() as database:
            _require_free(database, name)
            database.execute("UPDATE systems SET name = ? WHERE id = ?", (name, system))

    def remove(self, system: int) -> None:
        with self.transaction() as database:
            database.execute("DELETE FROM systems WHERE id = ?", (system,))

    def signature(self, system: int) -> str:
        """The settings that were in force when its model last ran. Empty for outputs from a file."""
        return self.fact(f"signature {system}")

    def set_signature(self, system: int, signature: str) -> None:
        if signature != self.signature(system):
            self.set_fact(f"signature {system}", signature)

    def checker(self, system: int) -> Run | None:
        """The model that gives risks and flags to outputs from a file."""
        return self.read(run, Run) if (run := self.fact(f"judge {system}")) else None

    def set_checker(self, system: int, run: Run) -> None:
        self.set_fact(f"judge {system}", as_json(run))

    def save_outputs(self, system: int, outputs: Iterable[Output]) -> None:
        """A new output makes the verdicts on other systems' different outputs out of date."""
        outputs = list(outputs)
        rows = (
            (
                system,
                *x[:4],
                as_json(x.flags) if x.flags else None,
                x.verdict,
                x.comparison and as_json(x.comparison),
            )
            for x in outputs
        )
        with self.transaction() as database:
            database.executemany(
                f"{_OUTDATE} AND segment = :segment AND text != :text AND NOT EXISTS "
                "(SELECT 1 FROM outputs WHERE system = :system AND segment = :segment)",
                ({"system": system, "segment": x.segment, "text": x.text} for x in outputs if x.text),
            )
            database.executemany(
                "INSERT INTO outputs (system, segment, text, confidence, risk, flags, verdict, comparison) "
                "VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET confidence = excluded.confidence, "
                "risk = excluded.risk, flags = excluded.flags, verdict = excluded.verdict",
                rows,
            )

    def save_verdicts(self, system: int, verdicts: Iterable[Rejudged]) -> None:
        with self.transaction() as database:
            database.executemany(
                "UPDATE outputs SET verdict = ?, comparison = ?, outdated = 0 "
                "WHERE system = ? AND segment = ?",
                ((each.verdict, as_json(each.comparison), system, each.segment) for each in verdicts),
            )

    def outdate_verdicts(self, system: int, segments: Iterable[int]) -> None:
        with self.transaction() as database:
            database.executemany(
                f"{_OUTDATE} AND system = ? AND segment = ?", ((system, segment) for segment in segments)
            )

    def verdicts(self, segments: Sequence[int]) -> list[tuple[int, int, str, bool]]:
        """For each run's output of these segments: system, segment, verdict, and whether that is outdated."""
        return self.select(
            f"SELECT system, segment, verdict, outdated FROM outputs WHERE {_OF_RUNS} "
            "AND segment IN (SELECT value FROM json_each(?))",
            as_json(segments),
        )

    def outdated(self, system: int) -> list[int]:
        """The segments whose output has not been set against every known translation."""
        return [
            n for (n,) in self.select("SELECT segment FROM outputs WHERE system = ? AND outdated", system)
        ]

    def comparison(self, system: int, segment: int) -> Comparison:
        rows = self.select("SELECT comparison FROM outputs WHERE system = ? AND segment = ?", system, segment)
        return self.read(rows[0][0], Comparison) if rows and rows[0][0] else Comparison()

    def save_scores(self, system: int, metric: str, scores: Mapping[int, float]) -> None:
        with self.transaction() as database:
            database.executemany(
                f"UPDATE outputs SET {_COLUMNS[metric]} = ? WHERE system = ? AND segment = ?",
                ((score, system, segment) for segment, score in scores.items()),
            )

    def save_labels(self, labels: Iterable[Label]) -> None:
        """Each replaces its rater's earlier one."""
        rows = (
            (x.system, x.segment, x.rater, as_json(x.errors), x.adequacy, x.fluency, x.note) for x in labels
        )
        with self.transaction() as database:
            database.executemany("INSERT OR REPLACE INTO labels VALUES (?, ?, ?, ?, ?, ?, ?)", rows)

    def remove_label(self, label: Label) -> None:
        with self.transaction() as database:
            key = label.system, label.segment, label.rater
            database.execute("DELETE FROM labels WHERE (system, segment, rater) = (?, ?, ?)", key)

    def sources(self) -> list[str]:
        return [text for (text,) in self.select("SELECT source FROM segments ORDER BY id")]

    def origins(self) -> list[tuple[str, ...] | None]:
        rows = self.select("SELECT origin FROM segments ORDER BY id")
        return [self.read(origin, tuple[str, ...]) if origin else None for (origin,) in rows]

    def references(self) -> list[list[str]]:
        query = "SELECT text FROM refs WHERE number = ? ORDER BY segment"
        numbers = self.select("SELECT DISTINCT number FROM refs ORDER BY number")
        references = [[text for (text,) in self.select(query, number)] for (number,) in numbers]
        ((count,),) = self.select("SELECT count(*) FROM segments")
        if any(len(each) != count for each in references):
            raise self.damaged("its references and its sources do not pair up")
        return references

    def systems(self) -> list[System]:
        rows = self.select("SELECT id, name, run FROM systems ORDER BY id")
        return [System(number, name, self.read(run, Run) if run else None) for number, name, run in rows]

    def outputs(self, system: int) -> list[tuple[Any, ...]]:
        """An Output's fields up to its verdict, then a score or None for each of the STORED_METRICS."""
        columns = ", ".join(("segment, text, confidence, risk, flags, verdict", *_COLUMNS.values()))
        rows = self.select(f"SELECT {columns} FROM outputs WHERE system = ?", system)
        return [(*row[:4], self.read(row[4], tuple[Flag, ...]) if row[4] else (), *row[5:]) for row in rows]

    def labels(self) -> list[Label]:
        rows = self.select("SELECT * FROM labels ORDER BY system, segment, rater")
        return [Label(r[0], r[1], r[2], self.read(r[3], tuple[Error, ...]), r[4], r[5], r[6]) for r in rows]


def _add(
    database: sqlite3.Connection,
    count: int,
    references: Sequence[Sequence[str]],
    outputs: Mapping[str, Sequence[str | None]],
) -> None:
    for name, texts in (*(("A reference", each) for each in references), *outputs.items()):
        if len(texts) != count:
            raise BeamscopeError(f"{name} has {len(texts):,} segments, but the source has {count:,}.")
    (first,) = database.execute("SELECT count(DISTINCT number) FROM refs").fetchone()
    for number, reference in enumerate(references, first):
        database.executemany(
            "INSERT INTO refs VALUES (?, ?, ?)", ((number, *row) for row in enumerate(reference))
        )
    for name, texts in outputs.items():
        system = _add_system(database, name, None)
        rows = ((system, segment, text) for segment, text in enumerate(texts) if text is not None)
        database.executemany("INSERT INTO outputs (system, segment, text) VALUES (?, ?, ?)", rows)


def _add_system(database: sqlite3.Connection, name: str, run: Run | None) -> int:
    _require_free(database, name)
    added = database.execute("INSERT INTO systems (name, run) VALUES (?, ?)", (name, run and as_json(run)))
    return added.lastrowid or 0


def _require_free(database: sqlite3.Connection, name: str) -> None:
    if not name.strip() or database.execute("SELECT 1 FROM systems WHERE name = ?", (name,)).fetchone():
        raise BeamscopeError(f"A system needs a name of its own, and “{name}” is empty or taken.")
