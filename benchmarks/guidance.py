"""What a memory adds at once: chrF, time beside plain translation, and edits saved from an empty memory."""

import argparse
import random
import statistics
import tempfile
import time
from pathlib import Path

import sacrebleu
from rapidfuzz.distance import Levenshtein

from beamscope.engine import Decoding, Translator
from beamscope.engine.document.drafting import draft_all
from beamscope.engine.document.drafts import Draft
from beamscope.engine.document.memory import Memory, Pair
from beamscope.engine.document.pretranslation import pretranslate
from beamscope.engine.document.project import ClientFile, DocumentProject
from beamscope.engine.document.refreshing import Refreshing
from beamscope.engine.document.rows import Row, rows_of
from beamscope.engine.document.terminology.glossary import Glossary
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.formats.document import Document, Source
from beamscope.engine.formats.registry import open_document
from beamscope.engine.inference.job import Job
from beamscope.engine.registry.info import STARTER_MODEL
from beamscope.engine.translator import job_for
from benchmarks.guidance_data import Pairs, read_pairs


def as_document(test: Pairs) -> Document:
    text = "\n".join(source for source, _ in test)
    return open_document(Source("test.txt", text.encode(), "en", "de", format="lines"))


def by_line(rows: list[Row]) -> list[str]:
    lines: dict[int, list[str]] = {}
    for row in rows:
        lines.setdefault(row.unit, []).append(row.target or "")
    return [" ".join(each) for each in lines.values()]


def translate(job: Job, test: Pairs, memory: Memory) -> tuple[float, float, float]:
    """chrF, BLEU and seconds, by the function behind `translate --memory`."""
    began, document = time.perf_counter(), as_document(test)
    filled = pretranslate(
        [document],
        list(rows_of(document)),
        Glossary([]),
        memory,
        Decoding(),
        lambda orders: [(draft, ()) for draft, _ in draft_all(job, orders)],
    )
    seconds, outputs = time.perf_counter() - began, by_line([row for row, _ in filled])
    references = [[reference for _, reference in test]]
    return (
        sacrebleu.corpus_chrf(outputs, references).score,
        sacrebleu.corpus_bleu(outputs, references).score,
        seconds,
    )


def compare(translator: Translator, test: Pairs, memories: dict[str, Pairs], rounds: int) -> None:
    """Each memory beside none. Its index is built once, and that time is given apart."""
    ready = {"no memory": Memory([])}
    for name, pairs in memories.items():
        began = time.perf_counter()
        ready[name] = Memory(Pair(*pair) for pair in pairs)
        _ = ready[name].similar, ready[name].accented_words
        print(f"{name}: indexed in {time.perf_counter() - began:.1f} s")
    translate(job_for(translator, "en", "de"), test[:150], ready["no memory"])  # It loads the word lists.
    runs = [  # A new job has read no pair yet.
        {name: translate(job_for(translator, "en", "de"), test, memory) for name, memory in ready.items()}
        for _ in range(rounds)
    ]
    for name, (chrf, bleu, seconds) in runs[0].items():
        ratio = statistics.median(run[name][2] / run["no memory"][2] for run in runs)
        print(f"{name}: chrF {chrf:.2f}, BLEU {bleu:.1f}; {seconds:.1f} s, {ratio:.2f} times plain")


def enlarged(memory: Pairs, size: int) -> Pairs:
    """With other real pairs, and then with two of those joined at a time."""
    others, chance = read_pairs("multi30k/train") + read_pairs("wmt/newstest2013.en-de"), random.Random(1)
    twos = (chance.sample(others, 2) for _ in range(size - len(memory) - len(others)))
    return [*others, *((f"{a[0]} {b[0]}", f"{a[1]} {b[1]}") for a, b in twos), *memory]


def replay(job: Job, test: Pairs) -> None:
    """Pre-translate with no memory, then correct and confirm each segment in turn, as Document does."""
    with tempfile.TemporaryDirectory() as folder:
        file = ClientFile(as_document(test), Path(folder, "test.txt"))
        bench = Workbench(DocumentProject.create(Path(folder, "replay.beamproject"), [file]))

        def drafts(rows: list[Row]) -> list[tuple[Row, Draft]]:
            return list(zip(rows, (d for d, _ in draft_all(job, list(map(bench.order, rows)))), strict=True))

        bench.take(drafts(list(bench.rows)), "model")
        first, seen, refreshing = by_line(bench.rows), [], Refreshing(bench)
        for unit, (_, reference) in enumerate(test):
            rows = [row for row in bench.rows if row.unit == unit]
            seen += by_line(rows)
            if len(rows) == 1:  # The reference of several sentences cannot be cut to fit.
                if rows[0].target != reference:
                    bench.edit(rows[0], reference)
                bench.edit(row := bench.row(rows[0].key), reference, "confirmed")
                refreshing.note_confirmed(row)
            while rows := refreshing.next_batch():
                refreshing.take(drafts(rows))
        bench.project.close()
    before, after = (
        sum(
            Levenshtein.distance(draft.split(), pair[1].split())
            for draft, pair in zip(each, test, strict=True)
        )
        for each in (first, seen)
    )
    print(f"Word edits: {before} without learning, {after} with; {1 - after / before:.0%} saved")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", choices=["domain", "news", "replay"])
    parser.add_argument(
        "--model", default=STARTER_MODEL, help="a taught model gives the gain of both together"
    )
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    translator = Translator.load(arguments.model, device="cpu")
    memory, test = read_pairs("domain/postgresql-memory"), read_pairs("domain/postgresql-test")
    if arguments.work == "domain":
        memories = {"the domain's": memory, "100,000 pairs": enlarged(memory, 100_000)}
        compare(translator, test, memories, arguments.rounds)
    elif arguments.work == "news":
        news = {"news": read_pairs("wmt/newstest2013.en-de")}
        compare(translator, read_pairs("wmt/newstest2014.en-de")[::5], news, 1)
    else:
        replay(job_for(translator, "en", "de"), test)


if __name__ == "__main__":
    main()
