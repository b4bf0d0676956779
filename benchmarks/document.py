"""Opening and scrolling a DOCX of 2,000 and of 20,000 segments, in the real window. Linux only.

Each size runs in a process of its own, in turn, so that the ratios show how time and memory grow.
"""

import argparse
import os
import resource
import statistics
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

import docx
from docx.enum.style import WD_STYLE_TYPE

from beamscope.engine.storage.parallel import read_parallel

SIZES = (2_000, 20_000)


@cache
def _sentences(data: Path) -> list[str]:
    return [
        line
        for (line,) in read_parallel([data / "wmt/newstest2013.en-de.en"])
        if line.count(".") == 1 and line[-1] == "." and line[0].isupper()
    ]


def paragraphs(data: Path, size: int, start: int = 0) -> Iterator[str]:
    """`size` news sentences that are numbered from `start`, four to a paragraph."""
    lines = _sentences(data)
    for first in range(start, start + size, 4):
        yield " ".join(f"{lines[n % len(lines)][:-1]} {n} times." for n in range(first, first + 4))


def build(path: Path, data: Path, size: int, start: int = 0, style: str = "") -> None:
    """A DOCX of those paragraphs, each with a bold word. A `style` is added to those of its template."""
    document = docx.Document()
    if style:
        document.styles.add_style(style, WD_STYLE_TYPE.PARAGRAPH)
    end = document.add_paragraph()
    for text in paragraphs(data, size, start):
        word, rest = text.split(" ", 1)
        paragraph = end.insert_paragraph_before()
        paragraph.add_run(word).bold = True
        paragraph.add_run(" " + rest)
    document.save(str(path))


def measure(path: Path) -> dict[str, float]:
    from PySide6.QtWidgets import QApplication

    from beamscope.engine.document.drafts import Draft
    from beamscope.gui.shell.app import start

    with tempfile.TemporaryDirectory() as folder:
        os.environ["BEAMSCOPE_CONFIG"] = folder
        application, window = QApplication([]), start()
        window.explore.session.link.shut_down()
        window.workspaces.go_to("Document")
        desk, figures = window.projects.document, {}
        application.processEvents()
        idle, began = _megabytes(), time.perf_counter()
        window.open_file(path)
        desk.dialog.project.setText(f"{folder}/work")
        desk.dialog.start.click()
        application.processEvents()
        figures["first opening, s"] = time.perf_counter() - began
        assert desk.bench is not None
        desk.bench.take([(row, Draft(row.source, 0.1)) for row in desk.bench.rows], "model")
        began = time.perf_counter()
        window.open_file(desk.bench.project.path)
        application.processEvents()
        figures["reopening, s"] = time.perf_counter() - began
        bar, gaps = desk.table.verticalScrollBar(), []
        for step in range(200):  # By the wheel, and in jumps.
            began = time.perf_counter()
            bar.setValue(bar.value() + 120 if step % 10 else bar.maximum() * step // 200)
            application.processEvents()
            gaps.append(1000 * (time.perf_counter() - began))
        began = time.perf_counter()
        desk.delivery.export(Path(folder) / "out.docx")
        figures |= {"export, s": time.perf_counter() - began, "longest gap in scrolling, ms": max(gaps)}
        figures |= {
            "memory above the empty window, MB": _megabytes() - idle,
            "segments": len(desk.bench.rows),
        }
        window.close()
    return figures


def _megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        paths = [Path(folder) / f"{size}.docx" for size in SIZES]
        for path, size in zip(paths, SIZES, strict=True):
            pool.submit(build, path, data, size).result()
        rounds = [[pool.submit(measure, path).result() for path in paths] for _ in range(3)]
    for name in rounds[0][0]:
        small, large = (statistics.median(each[side][name] for each in rounds) for side in (0, 1))
        ratio = statistics.median(b[name] / a[name] for a, b in rounds)
        print(f"{name}: {small:.2f} and {large:.2f}; {ratio:.1f}x")


if __name__ == "__main__":
    main()
