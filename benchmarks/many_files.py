"""Opening a job of many files against one file of the same size, and against a job of a tenth of the size.

Each job is opened and reopened in processes of their own, in turn, so that nothing read is still cached.
Times are processor time, so other load matters little. Linux only.
"""

import argparse
import gc
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import psutil

from beamscope.engine.document.intake import Intake
from beamscope.engine.document.revision import start_project
from beamscope.engine.document.workbench import Workbench
from benchmarks.document import build, paragraphs

JOBS = {
    "one file": (1, 20_000),
    "200 files": (200, 100),
    "20 files": (20, 100),
}  # Files, and segments in each.
COMPARED = (("200 files", "one file", 1.5), ("200 files", "20 files", 12))  # With the highest ratio allowed.


def build_job(folder: Path, suffix: str, data: Path, files: int, size: int, *, own_styles: bool) -> None:
    folder.mkdir()
    for number in range(files):
        path = folder / f"{number}{suffix}"
        if suffix == ".docx":
            build(path, data, size, number * size, f"Style {number}" if own_styles else "")
        else:
            path.write_text("\n\n".join(paragraphs(data, size, number * size)), "utf-8")


def measure(folder: Path, sample: Path, *, is_new: bool) -> dict[str, float]:
    """Start the folder's project, or open it again.

    The `sample` is opened first, so that importing the reader does not count.
    """
    with tempfile.TemporaryDirectory() as scratch:
        start_project(Path(scratch) / "sample", Intake([sample]).read(("en", "de"), {}).files).project.close()
    gc.disable()  # As in the window, which opens files in a thread.
    path, process = folder.with_suffix(".beamproject"), psutil.Process()
    if is_new:
        path.unlink(missing_ok=True)
    idle, began = process.memory_info().rss, time.process_time()
    if is_new:
        bench = start_project(path, Intake([folder]).read(("en", "de"), {}).files, folder)
    else:
        bench = Workbench.open(path)
    seconds, megabytes = time.process_time() - began, (process.memory_info().rss - idle) / 2**20
    bench.project.close()
    if not is_new:
        return {"reopening, s": seconds}
    return {"first opening, s": seconds, "memory, MB": megabytes, "segments": len(bench.rows)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--suffix", choices=(".docx", ".md", ".txt"), default=".docx")
    parser.add_argument("--own-styles", action="store_true", help="no two DOCX files have the same styles")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root, suffix = Path(scratch), arguments.suffix
        for name, shape in (JOBS | {"sample": (1, 4)}).items():
            build_job(root / name, suffix, arguments.data, *shape, own_styles=arguments.own_styles)
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:

            def run(name: str) -> dict[str, float]:
                first, again = (
                    pool.submit(measure, root / name, root / "sample", is_new=is_new).result()
                    for is_new in (True, False)
                )
                return first | again

            rounds = [{name: run(name) for name in JOBS} for _ in range(arguments.rounds)]
    for job, base, target in COMPARED:
        print(f"{job} against {base}; target {target}x")
        for figure in rounds[0][job]:
            own, other = (statistics.median(each[name][figure] for each in rounds) for name in (job, base))
            ratio = statistics.median(each[job][figure] / each[base][figure] for each in rounds)
            print(f"  {figure}: {own:.2f} and {other:.2f}; {ratio:.2f}x")


if __name__ == "__main__":
    main()
