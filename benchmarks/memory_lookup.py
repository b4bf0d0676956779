"""A fuzzy look-up (target: 100 ms) and concordance among 100,000 units; finding terms among 50,000."""

import random
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import TypeVar

from beamscope.engine.document.concordance import concordance
from beamscope.engine.document.memory import Memory, Pair, read_memory, write_memory
from beamscope.engine.document.project import ClientFile, DocumentProject
from beamscope.engine.document.terminology.glossary import Entry, Glossary
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.formats.document import Source
from beamscope.engine.formats.registry import open_document

_UNITS, _TERMS, _WORDS, _QUERIES = 100_000, 50_000, 30_000, 100
_LETTERS = "eeeeeetttttaaaaoooiiiinnnnsssrrrhhllddcumfpgwybvk"  # About as often as in English.
T = TypeVar("T")


def timed(label: str, work: Callable[[], T]) -> T:
    start = time.perf_counter()
    result = work()
    print(f"{label}: {time.perf_counter() - start:.2f} s")
    return result


def each_timed(label: str, work: Callable[[str], object], texts: list[str]) -> float:
    """Returns the longest time, in ms."""
    times = []
    for text in texts:
        start = time.perf_counter()
        work(text)
        times.append(1000 * (time.perf_counter() - start))
    print(f"{label}: median {statistics.median(times):.1f} ms, longest {max(times):.1f} ms")
    return max(times)


def time_concordance(pairs: list[Pair], phrases: list[str]) -> None:
    document = open_document(Source("job.txt", b"One segment.", "en", "de"))
    with tempfile.TemporaryDirectory() as folder:
        files = [ClientFile(document, Path(folder))]
        with closing(DocumentProject.create(Path(folder, "job.beamproject"), files)) as project:
            bench = Workbench(project)
            bench.set_resource("memory", "memory.tmx", pairs)
            timed("First concordance search", partial(concordance, bench, phrases[0]))
            each_timed("Concordance search", partial(concordance, bench), phrases)


def main() -> None:
    """Sentences have 3 to 40 words, by Zipf's law. Half the queries are a unit with one more word."""
    draw = random.Random(0)
    words = ["".join(draw.choices(_LETTERS, k=draw.randint(2, 4 if n < 50 else 9))) for n in range(_WORDS)]
    weights = list(accumulate(1 / (n + 1) for n in range(_WORDS)))

    def text(fewest: int = 3, most: int = 40) -> str:
        return " ".join(draw.choices(words, cum_weights=weights, k=draw.randint(fewest, most)))

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "memory.tmx")
        write_memory(path, [(Pair(text(), text()), {}) for _ in range(_UNITS)], "en", "de")
        pairs, _ = timed(f"Read {_UNITS:,} units", partial(read_memory, path, "en", "de"))
    memory = timed("Build the memory", partial(Memory, pairs))
    queries = [f"{draw.choice(pairs).source} {text(1, 1)}" if n % 2 else text() for n in range(_QUERIES)]
    longest = each_timed("Fuzzy look-up", partial(memory.fuzzy, count=4), queries)
    time_concordance(pairs, [text(1, 2) for _ in range(_QUERIES)])
    entries = [Entry(f"{text(0, 2)} {draw.choice(words)}".strip(), (text(1, 2),)) for _ in range(_TERMS)]
    glossary = timed(f"Build a glossary of {_TERMS:,} terms", partial(Glossary, entries))
    each_timed("Find a segment's terms", glossary.find, queries)
    if longest > 100:
        raise SystemExit("A fuzzy look-up took more than 100 ms.")


if __name__ == "__main__":
    main()
