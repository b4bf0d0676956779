"""What a required term does to BLEU, and how soon a word's alternatives show."""

import argparse
import random
import statistics
import time
from pathlib import Path

import regex
from sacrebleu.metrics.bleu import BLEU

from beamscope.engine import Decoding, Trace, Translator
from beamscope.engine.analysis.units import Branch
from beamscope.engine.inference.job import Job
from beamscope.engine.inference.suggesting import alternatives
from beamscope.engine.models.loading import load_model
from beamscope.engine.registry.info import STARTER_MODEL
from beamscope.engine.storage.parallel import read_parallel

_CONTENT_WORD = regex.compile(r"(?<=\w )\p{Lu}\p{Ll}{3,}\b(?!-)|(?<= )\p{Ll}{7,}\b(?!-)")
"""In German: a noun or a name, or a long word."""


def terms(pairs: list[tuple[str, ...]]) -> None:
    translator, rng = Translator.load(device="cpu"), random.Random(1)
    usable = [(source, reference) for source, reference in pairs if _CONTENT_WORD.search(reference)]
    sources, references = zip(*rng.sample(usable, 200), strict=True)
    words = [rng.choice(_CONTENT_WORD.findall(reference)) for reference in references]
    plain = [trace.best.text for trace in translator.translate_many(sources, target="de")]
    steered = [
        translator.translate(
            source, target="de", decoding=Decoding(require=(word,)), capture="result"
        ).best.text
        for source, word in zip(sources, words, strict=True)
    ]
    for name, outputs in (("plain", plain), ("required", steered)):
        present = [regex.search(rf"\b{word}\b", text) for word, text in zip(words, outputs, strict=True)]
        last = sum(
            regex.fullmatch(r"\W*", found.string[found.end() :]) is not None for found in present if found
        )
        bleu = BLEU().corpus_score(outputs, [references]).score
        print(f"{name}: BLEU {bleu:.2f}; the word is in {sum(map(bool, present))} of 200, and last in {last}")
    ending = sum(bool(regex.search(rf"\b{w}\W*$", r)) for w, r in zip(words, references, strict=True))
    print(
        f"In the references it is last in {ending}. Missing:",
        *(w for w, t in zip(words, steered, strict=True) if w not in t),
    )


def words(pairs: list[tuple[str, ...]]) -> None:
    job, rng = Job(load_model(STARTER_MODEL, "cpu", "exact"), "en", "de", None, "full"), random.Random(1)
    ratios = []
    for source, _ in pairs[:41]:
        began = time.perf_counter()
        trace = Trace.from_events(job.stream(source))
        translating = time.perf_counter() - began
        word = rng.choice([unit for unit in Branch(trace, trace.best.node).units(False) if unit.span])
        before = [token.id for token in trace.best.tokens[: word.tokens[0]]]
        began = time.perf_counter()
        times = [time.perf_counter() - began for _ in alternatives(job, source, before, 6)]
        ratios.append((times[0] / translating, times[-1] / translating))
    for name, each in zip(("the words", "their previews"), zip(*ratios[1:], strict=True), strict=True):
        print(f"{name}: median {statistics.median(each):.2f} of a translation's time, worst {max(each):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    measures = {each.__name__: each for each in (terms, words)}
    parser.add_argument("measure", choices=measures)
    parser.add_argument("data", type=Path)
    arguments = parser.parse_args()
    files = [arguments.data / f"wmt/newstest2013.en-de.{side}" for side in ("en", "de")]
    measures[arguments.measure](read_parallel(files))


if __name__ == "__main__":
    main()
