"""Opening, sorting and filtering 30,000 segments by 3 systems, in the real window. Linux only.

Each time is also given as a ratio to reading the project's outputs with plain sqlite3, run in turn with it.
"""

import argparse
import multiprocessing
import os
import random
import resource
import sqlite3
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from beamscope.engine.evaluation.project import Project
from beamscope.engine.evaluation.records import Corpus, Error, Label, Output
from beamscope.engine.events import Flag
from beamscope.engine.storage.parallel import read_parallel

SEGMENTS = 30_000


def build(path: Path, data: Path) -> None:
    """Real sentences. Outputs are the reference with words dropped; scores, flags and labels are seeded."""
    rng = random.Random(1)
    pairs = read_parallel([data / f"wmt/newstest2013.en-de.{side}" for side in ("en", "de")])
    sources, references = ([f"{pairs[n % len(pairs)][side]} {n}" for n in range(SEGMENTS)] for side in (0, 1))
    project = Project.create(
        path, Corpus(sources, [references], {n: [None] * SEGMENTS for n in "ABC"}), "en", "de"
    )
    for system in project.systems():
        texts = (" ".join(word for word in text.split() if rng.random() < 0.8) for text in references)
        flags = (Flag("omission", "Nothing in the translation seems to stand for “this”.", ((0, 4),)),)
        project.save_outputs(
            system.id,
            (
                Output(n, text, -rng.random(), rng.random(), flags * (n % 9 == 0), "model-error")
                for n, text in enumerate(texts)
            ),
        )
        for metric in ("bleu", "chrf"):
            project.save_scores(system.id, metric, {n: 100 * rng.random() for n in range(SEGMENTS)})
        project.save_labels(
            Label(system.id, n, "me", (Error("Other", "Minor"),)) for n in range(0, SEGMENTS, 60)
        )
    project.close()


def measure(path: Path) -> None:
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from beamscope.gui.shell.app import start

    application, window = QApplication([]), start()
    window.workspaces.go_to("Evaluate")
    page = window.projects.evaluate.segments
    filters = page.filters

    def plain() -> None:
        with closing(sqlite3.connect(path)) as database:
            for _ in database.execute("SELECT * FROM outputs"):
                pass

    def timed(work: Callable[[], object]) -> float:
        began = time.perf_counter()
        work()
        window.repaint()
        return time.perf_counter() - began

    def report(name: str, work: Callable[[], object], undo: Callable[[], object] = filters.clear) -> None:
        runs = []
        for _ in range(3):
            undo()
            application.processEvents()
            runs.append((timed(work), timed(plain)))
        ratio = statistics.median(own / other for own, other in runs)
        print(f"{name}: worst {1000 * max(runs)[0]:.0f} ms; {ratio:.2f}x a plain read; {page.count.text()}")

    def choose(box_name: str, index: int) -> None:
        getattr(filters, box_name).setCurrentIndex(index)
        filters.changed.emit()

    def search() -> None:
        filters.search.setText("regierung")
        filters.changed.emit()

    report("open", lambda: window.open_file(path))
    QTest.qWait(1000)  # In a user's first second, the texts are made ready for searching.
    for column in ("score", "risk", "length", "flags", "label", "source", "output"):
        report(f"sort by {column}", partial(filters.sort, column, True))
    filters.sort("score", False)
    for name in ("system", "flag", "label"):
        report(f"filter by {name}", partial(choose, name, 1))
    report("search", search)
    print(f"peak memory of the window {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")
    window.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["BEAMSCOPE_CONFIG"] = folder
        path = Path(folder) / "large.beamproject"
        builder = multiprocessing.get_context("spawn").Process(
            target=build, args=(path, parser.parse_args().data)
        )
        builder.start()
        builder.join()
        measure(path)


if __name__ == "__main__":
    main()
