"""Fuzz the readers. Anything but success or a BeamscopeError is a fault, and so is a failed round trip.

Inputs come from tests/fixtures, the built-in lessons, and the `formats` folder of BEAMSCOPE_TEST_DATA if that
is set. Each may take 5 s of the processor and 1 GB of memory. A seed, a reader and a number fix an input, and
the first input of each kind of fault is kept. It needs Linux.
"""

import argparse
import faulthandler
import multiprocessing
import os
import resource
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from importlib import import_module
from itertools import count
from multiprocessing.connection import Connection
from pathlib import Path

import psutil

from benchmarks.fuzz.inputs import outcome_of, seeds_of, write_input
from benchmarks.fuzz.readers import READERS

SECONDS, BYTES = 5, 2**30


def _work(name: str, seed: int, first: int, seconds: float, folder: Path, results: Connection) -> None:
    """In a child, which the system ends if an input takes too long."""
    seeds, end = seeds_of(name), time.process_time() + seconds
    cap = psutil.Process().memory_info().vms + BYTES
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    faulthandler.enable()
    faulthandler.register(signal.SIGPROF, chain=True)
    for number in count(first):
        path = write_input(seeds, f"{seed} {name} {number}", folder)
        signal.setitimer(signal.ITIMER_PROF, SECONDS)
        results.send(outcome_of(name, path))
        signal.setitimer(signal.ITIMER_PROF, 0)
        if time.process_time() > end:
            return


def fuzz(name: str, seed: int, seconds: float, folder: Path) -> list[str]:
    """The outcome of each input in turn."""
    for library in READERS[name].libraries:
        import_module(library)
    outcomes: list[str] = []
    while seconds > 0:
        results, theirs = multiprocessing.Pipe(duplex=False)
        job = name, seed, len(outcomes), seconds, folder, theirs
        child = multiprocessing.get_context("fork").Process(target=_work, args=job)
        before = sum(os.times()[2:4])
        child.start()
        theirs.close()
        with suppress(EOFError):
            while True:
                outcomes.append(results.recv())
        child.join()
        if not child.exitcode:
            break
        outcomes.append("Over the cap on time" if child.exitcode == -signal.SIGPROF else "The process died")
        seconds -= sum(os.times()[2:4]) - before
    return outcomes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--readers", nargs="+", choices=READERS, default=list(READERS))
    parser.add_argument("--seconds", type=float, default=20, help="of the processor, for each reader")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--keep", type=Path, default=Path("build/fuzzed"), help="the folder for faulty inputs"
    )
    arguments, totals = parser.parse_args(), Counter[str]()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(BEAMSCOPE_CONFIG=folder, HF_HUB_OFFLINE="1", OMP_NUM_THREADS="1")
        for name in filter(seeds_of, arguments.readers):
            outcomes = fuzz(name, arguments.seed, arguments.seconds, Path(folder, "input"))
            counts = Counter(outcomes)
            read, refused = counts.pop("read", 0), counts.pop("refused", 0)
            totals.update(read=read, refused=refused, faulty=counts.total())
            print(f"{name}: {read:,} read, {refused:,} refused, {counts.total():,} faulty", flush=True)
            for fault, times in counts.items():
                key = f"{arguments.seed} {name} {outcomes.index(fault)}"
                kept = write_input(seeds_of(name), key, arguments.keep / key.replace(" ", "-"))
                print(f"  {times} x {fault}: {kept}", flush=True)
    print(f"{totals.total():,} inputs:", ", ".join(f"{number:,} {what}" for what, number in totals.items()))
    return int(totals["faulty"] > 0)


if __name__ == "__main__":
    sys.exit(main())
