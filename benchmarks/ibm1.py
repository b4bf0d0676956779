"""Time and peak memory of IBM Model 1, from two text files to both directions' tables. Linux only.

The public data has 6,003 English-German pairs. Repeating them would flatter the tables, which grow with the
number of distinct word pairs. So each line joins a real pair to the opening quarter of another, which gives
longer sentences, and each copy of the data respells the rare words, which grows the vocabulary.
"""

import argparse
import multiprocessing
import os
import random
import resource
import tempfile
import time
from collections import Counter
from pathlib import Path

from beamscope.engine.alignment.ibm1 import train
from beamscope.engine.alignment.ibm1_words import cut
from beamscope.engine.storage.parallel import read_parallel

_RARE = 3  # Occurrences in the real data, at most.


def write_corpus(data: Path, size: int, paths: list[Path]) -> None:
    real = [
        [cut(line) for line in pair]
        for year in (2013, 2014)
        for pair in read_parallel([data / "wmt" / f"newstest{year}.en-de.{code}" for code in ("en", "de")])
    ]
    extras = random.Random(0).choices(real, k=size)
    for side, path in enumerate(paths):
        counts = Counter(word for pair in real for word in pair[side])
        with path.open("w", encoding="utf-8") as file:
            for line, extra in enumerate(extras):
                copy, index = divmod(line, len(real))
                words = real[index][side] + extra[side][: len(extra[side]) // 4]
                print(*(f"{word}x{copy}" if counts[word] <= _RARE else word for word in words), file=file)


def measure(paths: list[Path], iterations: int) -> None:
    start = time.perf_counter()
    pairs = [(cut(source), cut(target)) for source, target in read_parallel(paths)]
    read = time.perf_counter()
    model = train(pairs, iterations)
    end = time.perf_counter()
    corpus, peak = model.corpus, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
    for name, side in (("Source", corpus.source), ("Target", corpus.target)):
        print(f"{name}: {len(side.tokens):,} words, {len(side.words):,} distinct")
    cells = sum(block.cells.size for block in corpus.blocks)
    print(f"{corpus.size:,} sentence pairs; {cells:,} word pairs, {len(corpus.keys):,} distinct")
    print(
        f"{end - start:.1f} s, of which reading {read - start:.1f} s; peak {peak:,.0f} MB",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=os.environ.get("BEAMSCOPE_TEST_DATA"))
    parser.add_argument("--pairs", type=int, default=100_000)
    parser.add_argument("--iterations", type=int, default=5)
    arguments = parser.parse_args()
    if arguments.data is None:
        parser.error("name the data's folder, or set BEAMSCOPE_TEST_DATA")
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, "source.txt"), Path(folder, "target.txt")]
        write_corpus(arguments.data, arguments.pairs, paths)
        # A fresh process, so that writing the corpus neither counts nor warms a cache.
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            pool.apply(measure, (paths, arguments.iterations))


if __name__ == "__main__":
    main()
