"""Peak resident memory beside generate()'s, and how it grows with a file's length. Linux only."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.systems import Subject, subject_named
from benchmarks.workers import Worker


def peak(name: str, subject: Subject, works: list[list[str]], *, record: bool) -> float:
    worker = Worker(name, subject, "cpu", record=record)
    for lines in works:
        worker.run(lines)
    megabytes = worker.peak_megabytes()
    worker.close()
    return megabytes


def command_peak(lines: list[str]) -> float:
    """Of the whole `beamscope translate` command, with t5-small."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "source.txt")
        source.write_text("\n".join(lines), "utf-8")
        command = [sys.executable, "-m", "beamscope.cli", "translate", "--to", "de", "--precision", "fast"]
        files = ["--lines", "--input", str(source), "--output", f"{folder}/target.txt"]
        process = subprocess.Popen([*command, *files], stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError("The command failed")
    return usage.ru_maxrss * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", choices=["peak", "growth"])
    parser.add_argument("sentences", type=Path, help="English, one a line")
    parser.add_argument("--models", nargs="+", choices=["t5", "opus", "chat"], default=["t5", "opus"])
    arguments = parser.parse_args()
    lines = arguments.sentences.read_text("utf-8").splitlines()
    if arguments.work == "growth":
        short, long = (command_peak(lines[::3][:1000] * times) for times in (1, 10))
        print(f"1,000 lines: {short:.0f} MB; 10,000 lines: {long:.0f} MB; {long / short:.2f}x")
        return
    works = {"sentences": [[line] for line in lines[::300]], "file": [lines[::60]]}
    for model in arguments.models:
        subject = subject_named(model, arguments.sentences)
        for label, work in works.items():
            peaks = {
                name: peak(name, subject, work, record=label == "sentences")
                for name in ("generate", "exact", "fast")
            }
            shares = (
                f"{name} {each:.0f} MB ({each / peaks['generate']:.2f}x)" for name, each in peaks.items()
            )
            print(f"{model}, {label}:", ", ".join(shares))


if __name__ == "__main__":
    main()
